"""When Ctrl-C takes effect: never halfway through a move or its write, and always at a prompt."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_HELD = (signal.SIGINT, signal.SIGTERM)
_WAKE_SECONDS = 0.25


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes meanwhile takes effect at the end. A second one does so at once."""
    if threading.current_thread() is not threading.main_thread():
        yield  # signals go to the main thread
        return
    handlers = {number: handler for number in _HELD if (handler := signal.getsignal(number)) is not None}
    waiting: list[int] = []

    def release() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def hold(number: int, frame: object) -> None:
        waiting.append(number)
        release()

    try:
        for number in handlers:
            signal.signal(number, hold)
        yield
    finally:
        release()
        if waiting:
            signal.raise_signal(waiting[0])


@contextmanager
def wakeful() -> Iterator[None]:
    """Python misses a signal that comes just as a read begins, until the next one. So a timer sends more."""
    if sys.platform == "win32":
        yield
        return
    handler = signal.signal(signal.SIGALRM, lambda number, frame: None)
    try:
        signal.setitimer(signal.ITIMER_REAL, _WAKE_SECONDS, _WAKE_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
