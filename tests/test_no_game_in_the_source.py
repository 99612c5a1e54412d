"""Games live in rules files. The source does not even mention their words."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
GAME_WORDS = re.compile(
    r"\b(rocket|commander|mission|trump|suit|trick|stargaze|hanabi|cribbage)s?\b", re.IGNORECASE
)


def test_no_python_or_javascript_names_a_game():
    files = [
        path
        for root in ("dsl", "interpreter")
        for path in (ROOT / root).rglob("*")
        if path.suffix in (".py", ".js")
    ]
    assert len(files) > 100
    assert [path.name for path in files if GAME_WORDS.search(path.read_text(encoding="utf-8"))] == []
