"""Forms that designers reach for and the language lacks, each with the way to say the same thing."""

from __future__ import annotations

import re
from typing import NamedTuple

from rulesrun_dsl.diagnostics import Diagnostic
from rulesrun_dsl.parser.faulty_line import FaultyLine


class Wish(NamedTuple):
    """`pattern` matches the end of the line's words, up to and including the one that does not fit."""

    pattern: str
    title: str
    message: str
    hint: str


_WISHES = (
    Wish(
        r"(?<!\S)every \(",
        "Not a question",
        "`every` lists all the values of a type. It does not test them.",
        "Ask for the exceptions: `no(c in ... where not ...)`.",
    ),
    Wish(
        r"[\w)] \[ [^\[\](),]+ ,",
        "Two numbers for one place",
        "A place has one number. A grid counts its places from 1, row by row.",
        "With 7 columns, row `r` and column `c` are at `[(r - 1) * 7 + c]`.",
    ),
    Wish(
        r"(?<!\S)per \S+ (\.\. \S+ )?per",
        "Two owners",
        "A zone or variable is kept per one thing only.",
        "Keep a set for each, as in `variable used: set of box per player`, or declare several.",
    ),
    Wish(
        r"^piece \S+ for each .* ,",
        "One name too many",
        "A piece's table goes through one name.",
        "Put the second range in a cell, as in `| a | a..6 |`. It makes a piece for each value.",
    ),
    Wish(
        r"^for each player (?!from$|where$)\w+",
        "Player without a collection",
        "`for each` needs a name and what to go through.",
        "Write `for each p in players:`, or `each player:` and then `you`.",
    ),
    Wish(
        r"(?<!\S)(is|in|move|reveal|[:,]) \d+ \d+",
        "Two numbers in a row",
        "Nothing joins these numbers.",
        "If they name one piece, put its kind first, as in `tile 5 6`. Otherwise put a comma between them.",
    ),
)
_LONGEST_MATCHED = 100


def unavailable_form(line: FaultyLine) -> Diagnostic | None:
    index = line.stuck.index
    if index < _LONGEST_MATCHED:
        words = " ".join(token.text for token in line.tokens[: index + 1])
        for wish in _WISHES:
            if re.search(wish.pattern + "$", words):
                return line.report(index, index + 1, wish.title, wish.message, wish.hint)
    return None
