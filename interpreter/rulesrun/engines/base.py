"""What the two engines have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, MutableSequence
from typing import Literal, Protocol

EngineName = Literal["python", "native"]
Memory = MutableSequence[int]
Entry = Callable[..., int]


class Engine(Protocol):
    """A program that is ready to run. It keeps no state of its own, so threads may share it."""

    @property
    def name(self) -> EngineName: ...

    def __getitem__(self, entry: str) -> Entry:
        """An entry point. In the Python engine it takes a listener as an optional last argument."""

    def array(self, values: Iterable[int]) -> Memory:
        """A copy of the values that this engine's entry points accept as an array."""

    def zeros(self, size: int) -> Memory: ...
