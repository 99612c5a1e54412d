"""What a user built on a shipped game or library goes on working after that has changed."""

import subprocess
import sys
from pathlib import Path

import pytest

import rulesrun
from rulesrun_dsl import RulesError, load_rulebook
from rulesrun_dsl.loading import editions
from tests.storage.sample_games import DUEL, ON_THE_LIBRARY, VARIANT

GAME, LIBRARY = "games/duel.rules", "library/prizes.rules"
EXAMPLE = 'example "Three cards":\n  expect count(hand of 1) is 3\n'


@pytest.fixture(autouse=True)
def mine(desk, package):
    Path("duel.rules").unlink()
    desk.write("mine.rules", VARIANT)


@pytest.mark.parametrize(
    ("text", "change"),
    [(VARIANT, ("deal 3", "deal 4", GAME)), (ON_THE_LIBRARY, ("gets a prize", "is lucky", LIBRARY))],
    ids=["variant", "game on a library"],
)
def test_playthroughs_hold_under_their_edition_until_they_are_updated(desk, package, text, change):
    desk.write("mine.rules", text)
    desk.run("test --update")
    released = desk.recorded()
    heads = b"format 1\nplayers", b"format 3\nedition 1\n", b"format 4\nedition 1\n"
    assert all(content.startswith(heads) for content in released.values())

    package.edit(*change)
    said = desk.run("test").stdout
    assert f"Tested with edition 1 of `{Path(change[2]).stem}`. There is a newer one" in said
    assert "rulesrun test mine.rules --update" in said and desk.recorded() == released

    assert "Moved from edition 1 of the shipped files to edition 2." in desk.run("test --update").stdout
    assert all(content.splitlines()[1] == b"edition 2" for content in desk.recorded().values())
    assert "edition" not in desk.run("test").stdout

    editions.keep()
    package.edit(change[1], change[1].replace("4", "2").replace("lucky", "glad"), change[2])
    assert "Tested with edition 2" in desk.run("test").stdout


def test_an_edition_keeps_rules_and_sheets_and_nothing_else_that_lies_beside_them(package):
    for name in (
        "duel.csv",
        "duel.examples",
        "duel.de.po",
        "duel.learnt",
        "__snapshots__/duel/a.playthrough",
    ):
        package.write(f"games/{name}", "")
    kept = {path.name for path in editions.keep().rglob("*") if path.is_file()}
    assert kept == {"duel.rules", "duel.csv", "prizes.rules"}


def test_a_release_that_changes_nothing_is_no_newer_edition(desk):
    desk.run("test --update")
    recorded = desk.recorded()
    desk.run("play mine.rules --seats random --engine python --save game.json")
    editions.keep()
    for command in ("test", "test --update", "replay game.json", "check mine.rules"):
        assert "edition" not in desk.run(command).output
    assert desk.recorded() == recorded


def test_an_edit_to_the_variant_still_shows_under_its_edition(desk, package):
    desk.run("test --update")
    package.edit("deal 3", "deal 4", GAME)
    desk.edit("bonus = 10", "bonus = 20", "mine.rules")
    assert "now  player 1 scores 21" in desk.run("test", status=1).stdout


def test_a_variant_that_has_come_to_need_the_newer_edition_is_tested_with_it(desk, package):
    desk.run("test --update")
    package.write(GAME, DUEL + "define ten = 10\n")
    desk.edit("bonus = 10", "bonus = ten", "mine.rules")
    assert "edition" not in desk.run("test").stdout


def test_a_shipped_games_own_playthroughs_are_held_against_todays_text(desk, package):
    desk.run("test duel --update")
    package.edit("deal 3", "deal 4", GAME)
    desk.run("test duel", status=1)


def test_examples_alone_hold_under_the_edition_that_they_fit(desk, package):
    desk.write("mine.examples", EXAMPLE)
    package.edit("deal 3", "deal 4", GAME)
    assert "Tested with edition 1" in desk.run("test").stdout
    desk.edit("is 3", "is 4", "mine.examples")
    assert "edition" not in desk.run("test").stdout
    desk.edit("is 4", "is 5", "mine.examples")
    desk.run("test", status=1)


def test_a_playthrough_of_an_unknown_edition_asks_for_an_upgrade(desk):
    desk.run("test --update")
    desk.edit("edition 1", "edition 3", next(iter(desk.recorded())))
    assert "has editions up to 2" in desk.run("test", status=1).stderr


def test_pytest_passes_mentions_the_newer_edition_and_moves_on(desk, package):
    desk.run("test --update")
    package.edit("deal 3", "deal 4", GAME)
    desk.write(
        "conftest.py",
        "from pathlib import Path\nfrom rulesrun_dsl.loading import shipped\n"
        "for name in ('games', 'library', 'editions'):\n"
        f"    setattr(shipped, name.upper() + '_FOLDER', Path({str(package.folder)!r}, name))\n",
    )

    def run_pytest(*arguments):
        plugins = ["--disable-plugin-autoload", "-p", "syrupy", "-p", "rulesrun.testing", "-W", "error"]
        done = subprocess.run([sys.executable, "-m", "pytest", *plugins, *arguments], capture_output=True)
        assert done.returncode == 0, done.stdout.decode()
        return done.stdout.decode()

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTEST_XDIST_WORKER", raising=False)
        assert "mine.rules: Tested with edition 1 of `duel`" in run_pytest()
        assert "edition 1" not in run_pytest("--snapshot-update")
    assert "edition" not in desk.run("test").stdout


def test_a_variant_that_no_longer_fits_builds_on_the_edition_that_it_does(desk, package):
    desk.run("test --update")
    package.write(
        GAME, DUEL.replace("worth(c: card)", "worth(c: card, n: number)").replace("h(c)", "h(c, 1)")
    )
    [warning] = load_rulebook("mine.rules").warnings
    assert "builds on edition 1 of `duel`" in warning.message and "same parameters" in warning.message
    assert str(warning.span) == "mine.rules:5"
    for command in ("test", "test --update"):
        assert "which it does not fit. To see why: rulesrun check mine.rules" in desk.run(command).stdout
    desk.run("simulate mine.rules --games 2 --seats random --engine python --jobs 1")


def test_a_fault_in_a_shipped_game_is_not_hidden_by_its_earlier_edition(package):
    package.edit("to pile", "to heap", GAME)
    with pytest.raises(RulesError, match="heap"):
        load_rulebook("duel")


def first_move(file="mine.rules", **options):
    state = rulesrun.load(file, 2, options).start(1)
    assert not [each for each in state.game.rulebook.warnings if "edition" in each.title]
    state.apply(state.legal_actions()[0])
    return state


@pytest.mark.parametrize(
    "gain",
    [
        "define bonus = 100",
        "variable bonus = 100",
        'option bonus = 100 "More"',
    ],
)
def test_a_name_that_a_shipped_game_gains_leaves_each_with_its_own(package, gain):
    before = first_move().view(1).scores[1]
    package.write(GAME, DUEL.replace("add worth(c)", "add worth(c) + bonus") + gain + "\n")
    assert first_move().view(1).scores[1] == before + 100


def test_a_step_that_a_library_gains_leaves_each_with_its_own(desk, package):
    desk.write("mine.rules", ON_THE_LIBRARY + "step cheer: add 1 to score of 1\nafter draw: do cheer\n")
    package.edit('  say "{p} gets a prize"', "  do cheer\nstep cheer: add 100 to score of 1", LIBRARY)
    assert first_move().view(1).scores[1] == 101


def test_a_gained_value_does_not_hide_the_users_label(desk, package):
    desk.write("mine.rules", VARIANT + "values mood: calm, wild\nvariable spirit = wild\n")
    package.write(GAME, DUEL + "define wild = 7\n")
    assert str(first_move().game.rulebook.variables["spirit"].type) == "mood"


def test_a_gained_look_or_setting_gives_way(desk, package):
    desk.write("mine.rules", VARIANT + 'look pile: label "Heap"\nprogress 20\n')
    package.write(GAME, DUEL + 'look pile, deck: label "Cards"\nprogress 50\n')
    game = first_move().game
    assert [game.catalogue.label(name) for name in ("pile", "deck")] == ["Heap", "Cards"]
    assert game.rulebook.progress.span.text == "20"


def test_a_gained_name_can_be_replaced_and_a_released_one_is_still_declared_twice(desk, package):
    package.write(GAME, DUEL.replace("add worth(c)", "add extra") + "define extra = 1\n")
    desk.write("mine.rules", 'variant "Mine" of "duel"\nreplace define extra = 7\n')
    assert first_move().view(1).scores[1] == 7
    desk.write("mine.rules", 'variant "Mine" of "duel"\nvariable round = 1\n')
    with pytest.raises(RulesError, match="Declared twice"):
        first_move()
