"""Prose, translations, strategies, measures and learnt files, as the release that brought them read them."""

import json
import zlib
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from rulesrun.engines import choose_engine
from tests.promises.support import SECOND_RELEASE, read_json, run, short_name, stored

MELDS, FEN = "groups/melds.rules", "sheets/fen.rules"
needs_native_code = pytest.mark.skipif(choose_engine() != "native", reason="llvmlite cannot run here")


@pytest.fixture(autouse=True)
def in_a_users_folder(copy_of, monkeypatch):
    monkeypatch.chdir(copy_of(SECOND_RELEASE / "rules"))


def shown(*arguments):
    return " ".join(run(*arguments).output.split())


def test_prose_is_filled_in_for_the_set_up():
    usual = shown("rulebook", MELDS)
    assert "Meld for 2 turns, and keep little deadwood." in usual
    assert "A meld is two or three cards of one rank, or a run in one suit." in usual
    assert "The two of you take turns." in usual and "The first to meld is the declarer." in usual
    assert "Deadwood" in usual and "60" in usual
    other = shown("rulebook", MELDS, "--players", 3, "--set", "rounds=1")
    assert "Play goes to the left." in other
    assert "The two of you" not in other and "Deadwood" not in other


@pytest.mark.slow
def test_a_variant_edits_the_prose_of_a_shipped_game():
    changes = shown("rulebook", "variants/mild-hearts.rules", "--changes")
    assert "Take few hearts, in 4 hands." in changes and "loses 5 of them." in changes


def test_a_translation_is_used_in_play_and_in_the_rulebook():
    told = shown(FEN, "--language", "de", "--seats", "random", "--seed", 1, "--engine", "python")
    assert "beschwört Moorhexe" in told and "Auf Moorhexe steht: Verursache 3 Schaden." in told
    assert "In der Truhe liegen 1003 Münzen" in told
    book = shown("rulebook", FEN, "--language", "de_AT")
    assert "Beschwört je 4 Karten" in book and "Groschen" in book and "Pfennig" not in book


@pytest.mark.parametrize("path", stored("rules/*/*.de.po"), ids=short_name)
def test_no_entry_of_a_translation_is_lost_or_outdated(path, copy_of):
    def entries():
        with copy.open("rb") as file:
            return {
                (each.context, each.id, each.string) for each in read_po(file) if each.id and not each.fuzzy
            }

    copy = copy_of(path.parent) / path.name
    before = entries()
    run("translate", copy.with_name(path.name.replace(".de.po", ".rules")), "--language", "de")
    assert entries() >= before


def test_a_strategy_keeps_the_moves_that_its_lines_prefer():
    """The hand also has shorter and dearer melds, and a two to swap."""
    title = "Several melds"
    with Path(MELDS).open("a", encoding="utf-8") as file:
        file.write(f'example "{title}":\n  given hand of 1: clubs 2, clubs 3, clubs 4, clubs 5\n')
        file.write("  expect count(pile) is 0\n")
    told = shown(MELDS, "--from", title, "--seats", "eager,idle", "--engine", "python")
    assert "Player 1 melds clubs 2, clubs 3, clubs 4 " in told
    assert "Player 2 holds back" in told and "Player 2 melds" not in told


def test_measures_are_read_when_a_game_is_over():
    flags = ("--seats", "idle", "--games", 4, "--skill", 0, "--pieces", 0, "--engine", "python", "--jobs", 1)
    [report] = json.loads(run("simulate", MELDS, *flags, "--json").stdout)["runs"]
    means = {each["name"]: each["mean"]["value"] for each in report["measures"]}
    assert means == {"melded": 0, "cards": 20, "won": 0.5}


def trained_on(learnt):
    """What the command says, and the file that it leaves."""
    said = shown("train", learnt.with_suffix(".rules"), "--games", 1, "--jobs", 1)
    return said, read_json(learnt)


@needs_native_code
@pytest.mark.parametrize("path", stored("rules/*/*.learnt"), ids=short_name)
def test_training_goes_on_from_a_learnt_file_and_its_weights(path, copy_of):
    before, copy = read_json(path), copy_of(path.parent) / path.name
    said, after = trained_on(copy)
    assert f"{path.name}: {before['games']:,} games." in said
    assert after["games"] > before["games"] and after["commands"][:-1] == before["commands"]

    nothing = bytes(len(zlib.decompress(b64decode(before["weights"]))))
    copy.write_text(json.dumps(before | {"weights": b64encode(zlib.compress(nothing)).decode()}))
    assert trained_on(copy)[1]["weights"] != after["weights"]


@needs_native_code
@pytest.mark.slow
@pytest.mark.usefixtures("learning")
@pytest.mark.parametrize("path", stored("rules/*/*.learnt"), ids=short_name)
def test_smart_finds_a_learnt_file_and_knows_which_rules_it_is_for(path, copy_of):
    rules = copy_of(path.parent) / f"{path.stem}.rules"
    assert path.name not in shown(rules, "--seats", "smart", "--seed", 1)
    rules.write_text(rules.read_text(encoding="utf-8") + "# edited\n", encoding="utf-8")
    assert "was learnt before the rules changed" in shown(rules, "--seats", "smart", "--seed", 1)
