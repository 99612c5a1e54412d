"""Ways for a test to use rulesrun as a person does: through pipes, or on a real pseudo-terminal."""

from __future__ import annotations

import os
import re
import select
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from click.testing import CliRunner, Result

from rulesrun.cli import main

CLEAR, ENTER_ALTERNATE, LEAVE_ALTERNATE = "\x1b[2J", "\x1b[?1049h", "\x1b[?1049l"
_ESCAPES = re.compile(r"\x1b\[[?0-9;]*[a-zA-Z]|\r")
_PATIENCE = 120  # seconds; only a failing test waits that long

# Player 1 holds red 1 and blue 1, player 2 red 2 and blue 2, and red must be played first.
DUEL = """\
game "Duel"
about "Two cards each"
players 2
highest score wins
option bonus: 0..2 = 0 "Points to start with"
values colour: red, blue
piece card:
  | colour    | rank |
  | red, blue | 1..2 |
zone deck: set of every card, hidden
zone hand: set of card per player, seen by owner
zone pile: row of card, public
look red: symbol "■", colour "red"
look blue: symbol "●", colour "blue"
action boast "Say that you will win"
action play(c in your hand) "Play a card":
  move c to pile
  add position(c.rank) to your score
rule red_first on play(c) "Red goes first":
  if able: c.colour is red
phase dealing:
  move those(c in deck where c.rank is 1) to hand of 1
  move deck to hand of 2
  score of 1 = bonus
phase playing:
  ask 1: boast or skip
  repeat 2 times:
    each player: ask you: play
  end game "All cards are played"
"""


def rules_file(folder: Path, text: str = DUEL, name: str = "duel.rules") -> str:
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)


def run(*arguments: object, typed: Sequence[str] = ()) -> Result:
    """In this process, with pipes. An exception that would be a traceback fails the test."""
    lines = "".join(f"{line}\n" for line in typed)
    unstyled = {"COLUMNS": None, "FORCE_COLOR": None, "TTY_COMPATIBLE": None}
    return CliRunner(env=unstyled).invoke(main, list(map(str, arguments)), lines, catch_exceptions=False)


def plain(output: str) -> str:
    return _ESCAPES.sub("", output)


class Terminal:
    """rulesrun in a window of 80 by 24. `output` is all that it has written."""

    def __init__(self, *arguments: object, **environment: str) -> None:
        import fcntl
        import pty
        import termios

        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "rulesrun", *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | environment,
            start_new_session=True,
        )
        os.close(slave)
        self._bytes = b""

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    @property
    def output(self) -> str:
        return self._bytes.decode(errors="replace")

    @property
    def screen(self) -> str:
        """What has been written since the screen was last cleared."""
        return plain(self.output.rpartition(CLEAR)[2])

    def prompt(self, after: int = 0) -> str | None:
        """Waits for a prompt and returns it; None if the program ends instead."""
        deadline = time.monotonic() + _PATIENCE
        while not (b"\n" in self._bytes[after:] and self.screen.endswith("> ")):
            assert select.select([self._master], [], [], max(0, deadline - time.monotonic()))[0], self.screen
            if not self._read():
                return None
        return self.screen.splitlines()[-1]

    def type(self, line: str) -> str | None:
        """Returns the next prompt."""
        written = len(self._bytes)
        os.write(self._master, f"{line}\n".encode())
        return self.prompt(written)

    def finish(self) -> int:
        while select.select([self._master], [], [], _PATIENCE)[0] and self._read():
            pass
        return self.process.wait(_PATIENCE)

    def _read(self) -> bytes:
        try:
            chunk = os.read(self._master, 65536)
        except OSError:  # Linux's way of saying that the other end has closed
            chunk = b""
        self._bytes += chunk
        return chunk
