"""How the checker reports, and how it avoids reporting one mistake twice.

Code that finds a mistake raises `Mistake`. The nearest expression or statement catches it, files it
and goes on with a value of the type `UNKNOWN`, about which nothing more is ever said.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, cast

from rulesrun_dsl import model as m
from rulesrun_dsl.diagnostics import Diagnostic, Span
from rulesrun_dsl.spelling import suggest

UNKNOWN = m.Type(cast(m.Family, "unknown"))


class GiveUp(Exception):
    """Leaves a construct whose mistake is already on file."""


class Mistake(GiveUp):
    """Of several mistakes with one `topic`, such as uses of one misspelt name, only the first is told."""

    def __init__(
        self,
        span: Span | None,
        title: str,
        message: str,
        hint: str | None,
        *,
        related: Iterable[tuple[Span, str]] = (),
        topic: Hashable = None,
        severity: Literal["error", "warning"] = "error",
    ) -> None:
        self.diagnostic = Diagnostic(title, message, span, hint, tuple(related), severity)
        self.topic = (span, title) if topic is None else topic


class Report:
    def __init__(self) -> None:
        self._filed: dict[Hashable, Diagnostic] = {}
        self.muted = False

    def add(self, problem: GiveUp) -> None:
        if isinstance(problem, Mistake) and not self.muted:
            self._filed.setdefault(problem.topic, problem.diagnostic)

    def settle(self, topic: Hashable, like: Mistake) -> None:
        """Count later mistakes on this topic as told by `like`."""
        self._filed.setdefault(topic, like.diagnostic)

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except GiveUp as problem:
            self.add(problem)

    def diagnostics(self) -> list[Diagnostic]:
        """In reading order, file by file."""
        return sorted(
            dict.fromkeys(self._filed.values()),
            key=lambda told: (told.span.source.name, told.span.start) if told.span else ("", 0),
        )


def unknown(span: Span) -> m.Expr:
    return m.Constant(UNKNOWN, 0, span=span)


def known(*values: m.Expr | m.Type | None) -> None:
    """Give up unless all of these were understood."""
    for value in values:
        if (value.type if isinstance(value, m.Expr) else value) is UNKNOWN:
            raise GiveUp


def did_you_mean(word: str, candidates: Iterable[str], otherwise: str) -> str:
    closest = suggest(word, candidates)
    return f"Did you mean `{closest}`?" if closest else otherwise


def listed(words: Iterable[object], joint: str = "and") -> str:
    shown = [f"`{word}`" for word in words]
    if len(shown) > 12:
        return ", ".join(shown[:10]) + f" {joint} {len(shown) - 10} more"
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"


def quote(span: Span) -> str:
    """The designer's own words, short enough to stand in a sentence."""
    words = " ".join(span.text.split())
    return f"`{words if len(words) <= 48 else words[:45] + '...'}`"


def describe(type: m.Type) -> str:
    """A type as a designer would say it: "a suit", "a collection of cards"."""
    match type.family:
        case "yes_no":
            return "yes or no"
        case "text":
            return "text"
        case "row":
            return f"a row of `{type.name}`"
        case "many" if type.element.family == "row":
            return f"a collection of rows of `{type.element.name}`"
        case "many":
            item = str(type.element)
            return f"a collection of {item}{' values' if item[-1] in 'sxyho' else 's'}"
    return f"{'an' if str(type)[0] in 'aeio' else 'a'} {type}"
