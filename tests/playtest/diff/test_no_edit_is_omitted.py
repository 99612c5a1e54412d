"""Applying the edits that `diff` lists to the old rules gives the new, and the report lists the same ones."""

import json
import random
import re
from itertools import permutations
from pathlib import Path

import pytest

from rulesrun.playtest.diff.comparison import Comparison
from rulesrun.playtest.diff.play.divergence import Divergence
from rulesrun.playtest.diff.report import export, page, terminal
from rulesrun.playtest.diff.text.changes import changes_between
from rulesrun.playtest.simulation.job import Rules
from rulesrun_dsl import RulesError
from rulesrun_dsl.loading import shipped
from rulesrun_dsl.loading.loader import draft_from_text
from tests.generated.generator.draft import Profile
from tests.generated.generator.games import generate
from tests.playtest.diff.applying import Texts, applied, meaning
from tests.playtest.diff.rewriting import rewritten
from tests.playtest.loop import DUEL

TESTS = Path(__file__).parents[2]
SHIPPED = shipped.games()
OTHERS = {
    f"{path.parent.name}/{path.stem}": path
    for path in sorted([*TESTS.glob("language/*.rules"), *TESTS.glob("promises/release-*/rules/*/*.rules")])
    if '.rules"' not in (text := path.read_text(encoding="utf-8")) and '\nlibrary "' not in f"\n{text}"
}

# The edits to a sheet cannot be applied to a text.
ON_SHEETS = ("duel", "harbour", "sheets/fen", "variants/short-duel")
GAMES = [name for name in (*SHIPPED, *OTHERS) if name not in ON_SHEETS]


def text_of(name):
    return re.sub(r'"\.\./([\w-]+)\.rules"', r'"\1"', (SHIPPED | OTHERS)[name].read_text(encoding="utf-8"))


def listed(old_text, new_text, beside=()):
    reader = Texts({**dict(beside), "old.rules": old_text, "new.rules": new_text})
    old, new = Rules.read("old.rules", reader), Rules.read("new.rules", reader)
    renamed, changes = changes_between(old, new)
    comparison = Comparison(renamed, new, changes, Divergence())
    return old.rulebook, new.rulebook, comparison, json.loads(export.to_json(comparison))["changes"]


def assert_complete(old_text, new_text, beside=()):
    old, new, comparison, changes = listed(old_text, new_text, beside)
    assert meaning(draft_from_text(applied("old.rules", old, changes))) == meaning(new.draft)
    assert marked_lines(comparison) == list(expected_lines(changes))
    sides = [
        (e["old"] and e["old"]["text"], e["new"] and e["new"]["text"]) for c in changes for e in c["edits"]
    ]
    rows = page.document(comparison).sections[0].table.rows if changes else ()
    assert [(row[1] or None, row[2] or None) for row in rows] == sides
    return changes


def marked_lines(comparison):
    """The headings and the marked lines of part 1, without their indentation."""
    lines = [line for _, line in terminal.lines(comparison)]
    part = lines[4 : lines.index("", 3)] if comparison.changes else []
    return [
        f"{line[4]} {line[5:].strip()}"
        if line[2] == " "
        else line.strip().rpartition(" (")[0].partition(", in ")[0]
        for line in part
        if line[2] != " " or line[4] in "-+~"
    ]


def expected_lines(changes):
    for change in changes:
        title = change["name"] if change["kind"] == change["name"] else f"{change['kind']} {change['name']}"
        if change["how"] == "renamed":
            yield f"{title}: renamed from {change['edits'][0]['old']['text']}"
            continue
        yield f"{title}: {change['how']}" + (f" after {change['after']}" if change["after"] else "")
        for edit in change["edits"]:
            old, new, column = edit["old"], edit["new"], edit["column"]
            if edit["row"] and old and new:
                rows = old["rows"] + new["rows"]
                values = (row["cells"][column] if column else quoted(row["title"]) for row in rows)
                yield f"~ row {edit['row']}: {column or 'title'} " + " → ".join(
                    v or "(blank)" for v in values
                )
                continue
            for sign, side in (("-", old), ("+", new)):
                for row in side["rows"] if side else ():
                    written = [*row["cells"].values(), quoted(row["title"]) or ""]
                    assert all(text.strip('"') in side["text"] for text in written)
                yield from (f"{sign} {line.strip()}" for line in (side["text"].split("\n") if side else ()))


def quoted(title):
    return title and f'"{title}"'.replace("{", "{{").replace("}", "}}")


def checked_edits_of_rewritings(text, seeds, beside=()):
    edits = 0
    for seed in seeds:
        chance = random.Random(seed)
        changed = rewritten(text, "new.rules", chance, chance.randint(1, 5), beside)
        edits += len(assert_complete(text, changed, beside) + assert_complete(changed, text, beside))
    return edits


def test_edits_to_a_small_game():
    assert checked_edits_of_rewritings(DUEL, range(12)) > 24


@pytest.mark.parametrize(
    ("name", "was", "now"),
    [
        ("groups/melds", "else: do fine(you, 2)", "else: do fine(you, 3)"),
        ("groups/melds", "else: do fine(you, 2)", "else:\n      if pile is empty: do fine(you, 2)"),
        ("secrets/plot", "secretly ask watchers: spy or skip", "secretly ask watchers: spy"),
    ],
)
def test_an_edit_to_the_else_of_an_ask_or_to_a_secret_ask(name, was, now):
    assert assert_complete(text_of(name), text_of(name).replace(was, now))


@pytest.mark.parametrize("name", ["hearts"])
def test_edits_to_a_shipped_game(name):
    assert checked_edits_of_rewritings(text_of(name), range(1))


@pytest.mark.parametrize(("old", "new"), [("crew", "crew-second-voyage"), ("crew-two-players", "stargaze")])
def test_between_different_games(old, new):
    assert_complete(text_of(old), text_of(new))


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_edits_to_every_game(name):
    assert checked_edits_of_rewritings(text_of(name), range(100, 103))


@pytest.mark.slow
def test_between_many_games():
    """`short-crew` declares names that its base has gained, so the two do not fit into one text."""
    games = [name for name in GAMES if name != "variants/short-crew"]
    for old, new in random.Random(0).sample(list(permutations(games, 2)), 40):
        assert_complete(text_of(old), text_of(new))


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 120), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_generated_games(seeds):
    """Each against a rewriting of itself, and against the one before."""
    edits, previous = 0, DUEL
    for seed in seeds:
        program = generate(random.Random(seed).randrange, Profile(sheets=0))
        try:
            program.rulebook()
        except RulesError:
            continue
        *beside, (_, text) = program.texts().items()
        edits += checked_edits_of_rewritings(text, [seed], beside)
        assert_complete(previous, text, beside)
        previous = previous if beside else text
    assert edits > len(seeds)


def test_the_check_notices_any_edit_that_is_left_out():
    old, new, _, changes = listed(DUEL, rewritten(DUEL, "new.rules", random.Random(3), 12))
    assert len(changes) > 3
    for change in changes:
        for edit in list(change["edits"]):
            fewer = [
                each | {"edits": [e for e in each["edits"] if e is not edit]}
                for each in changes
                if each["edits"] != [edit]
            ]
            with pytest.raises((AssertionError, RulesError, ValueError)):
                assert meaning(draft_from_text(applied("old.rules", old, fewer))) == meaning(new.draft)
