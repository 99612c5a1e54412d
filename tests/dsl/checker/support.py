"""A small game to which the checker's tests add a few lines."""

from __future__ import annotations

from pathlib import Path
from textwrap import dedent

from rulesrun_dsl import Diagnostic, RulesError, rulebook_from_text
from rulesrun_dsl.model import Rulebook

COMPONENTS = """
game "Test"
players 2..4
use standard_deck
zone deck:  stack of every card, hidden
zone hand:  set of card per player, seen by owner
zone rack:  row of card per player, seen by others
zone board: grid 2 by 3 of card, hidden
zone pile:  stack of card, public
variable total = 0
variable dealer: player
variable mark = 0 per card
phase setup: total = count(every hand + every rack + board + pile) + position(dealer) + pile[1].mark
"""


def complete(lines: str) -> str:
    lines = dedent(lines).strip("\n") + "\n"
    return lines if lines.startswith("game ") else COMPONENTS.lstrip() + lines


def checked(lines: str) -> Rulebook:
    return rulebook_from_text(complete(lines))


def diagnostics(lines: str) -> tuple[Diagnostic, ...]:
    try:
        return checked(lines).warnings
    except RulesError as error:
        return error.diagnostics


def errors(lines: str) -> list[Diagnostic]:
    return [found for found in diagnostics(lines) if found.severity == "error"]


def cases(file_name: str) -> dict[str, str]:
    """A file of cases, each under a line `=== its name`."""
    parts = ("\n" + (Path(__file__).parent / file_name).read_text(encoding="utf-8")).split("\n=== ")[1:]
    found = dict(part.split("\n", 1) for part in parts)
    assert len(found) == len(parts), "two cases share a name"
    return found
