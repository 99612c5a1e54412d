"""Saves, logbooks and rules files that a release wrote or accepted must open whole for ever."""

import re
import shutil

import pytest

import rulesrun
from tests.promises.support import (
    HERE,
    cases,
    contents,
    expected_for,
    position,
    read_json,
    release_of,
    run,
    short_name,
    stored,
)

FORMAT_1 = HERE / "format-1"
QUICK_SAVES = {
    *("crew", "hearts-sealed-choices", "liars-dice", "dou-dizhu", "werewolf"),
    *("own-game", "own-variant", "own-variant-of-fen", "own-melds", "own-plot"),
}
SLOW_RULES = {"short-duel", "mild-hearts", "gentle-relics"}


def is_quick(save):
    return save.stem in QUICK_SAVES


def holds_rules(case):
    return "held_rules" in read_json(case.values[0])


@pytest.mark.parametrize("save", cases("saves/*.json", is_quick))
def test_a_save_opens_as_it_was_left(save, copy_of):
    if "shipped" not in read_json(save)["rules"]:
        copy_of(release_of(save) / "rules")
    state = rulesrun.resume(copy_of(save.parent) / save.name)
    assert position(state) == expected_for(save)


@pytest.mark.parametrize("save", list(filter(holds_rules, cases("saves/own-*.json", is_quick))))
def test_a_save_that_holds_its_rules_opens_without_their_files(save, copy_of):
    assert position(rulesrun.resume(copy_of(save.parent) / save.name)) == expected_for(save)


@pytest.mark.parametrize("save", stored("saves/go-fish*.json"), ids=short_name)
def test_a_save_is_narrated_to_its_end(save, copy_of):
    copy = copy_of(save.parent) / save.name
    assert len(run("replay", copy).stdout.splitlines()) > len(read_json(save)["moves"])
    assert contents(copy.parent) == contents(save.parent)


@pytest.mark.parametrize("save", stored("data/unfinished/*.json"), ids=short_name)
def test_the_game_left_unfinished_is_found_and_played_on(save, data_folder):
    shutil.copytree(save.parents[1], data_folder)
    expected = expected_for(save)
    move = expected["legal_moves"][str(expected["to_move"][0])].split(", ")[0]
    run("resume", typed=[move, "quit"])
    state = rulesrun.resume(data_folder / "unfinished" / save.name)
    assert state.undo().text == move
    assert position(state) == expected


@pytest.mark.parametrize("logbook", stored("data/logbooks/*.json"), ids=short_name)
def test_a_campaign_goes_on_in_the_middle_of_its_game(logbook, copy_of, monkeypatch):
    data_folder = copy_of(logbook.parents[1])
    monkeypatch.setenv("RULESRUN_DATA", str(data_folder))
    monkeypatch.chdir(copy_of(release_of(logbook) / "rules"))
    expected = expected_for(logbook)
    run(*expected["command"], typed=expected["typed"])
    after = read_json(data_folder / "logbooks" / logbook.name)
    assert after["variables"] == expected["variables"]
    assert after["due"] == expected["due"]
    for game, promised in zip(after["games"], expected["games"], strict=True):
        assert {key: game[key] for key in promised} == promised


@pytest.mark.parametrize("rules", cases("rules/*/*.rules", lambda rules: rules.stem not in SLOW_RULES))
def test_a_users_examples_and_playthroughs_still_hold(rules, copy_of):
    copy = copy_of(rules.parent)
    playthroughs = sum(map(games_in, (copy / "__snapshots__" / rules.stem).iterdir()))
    assert re.search(rf"\b{playthroughs} playthroughs? holds?\b", run("test", copy / rules.name).stdout)
    assert contents(copy) == contents(rules.parent)


def games_in(path):
    in_brief = re.findall("^--players ", path.read_text(encoding="utf-8"), re.MULTILINE)
    return len(in_brief) or 1


def test_a_save_with_shuffles_sealed_choices_and_lots(copy_of):
    outcome = rulesrun.resume(copy_of(FORMAT_1) / "crew-save.json").outcome
    assert outcome.winners == set()
    assert "took pink 1 in trick 2" in outcome.reason


def test_a_save_with_dice(copy_of):
    assert rulesrun.resume(copy_of(FORMAT_1) / "liars-dice-save.json").outcome.winners == {2}


def test_a_logbook_between_games(copy_of):
    path = copy_of(FORMAT_1) / "crew-logbook.json"
    before = read_json(path)
    shown = run("crew", "--campaign", "--save", path, "--seats", "human", typed=["take green 1", "quit"])
    for mission, attempts in [(1, 5), (2, 2), (3, 21), (4, 26)]:
        assert re.search(rf"^{mission}\b.* {attempts} ", shown.stdout, re.MULTILINE)
    after = read_json(path)
    assert after["variables"] == before["variables"]
    assert len(after["games"]) == len(before["games"])
    [game] = after["unfinished"]
    assert (game["options"]["mission"], game["moves"]) == (4, ["1: take green 1"])
