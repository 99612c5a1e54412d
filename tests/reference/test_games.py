"""Every game and example under games/ and tests/language/ plays in lockstep with the reference."""

import random
from functools import cache
from pathlib import Path

import pytest

import rulesrun_dsl
from rulesrun import Game, RulesError
from rulesrun.engines import choose_engine
from rulesrun.playtest.examples.script import check_example
from rulesrun.runtime.settings import option_values
from rulesrun_dsl.loading.loader import load_draft
from tests.reference.examples import play_examples
from tests.reference.lockstep import play, play_campaign

ROOT = Path(__file__).parents[2]
PATHS = [
    path
    for folder in ("games", "tests/language")
    for path in sorted((ROOT / folder).rglob("*.rules"))
    if load_draft(path, examples=False).heading.kind != "library"
]
SLOW_IN_THE_REFERENCE = ("gin-rummy", "harbour", "dou-dizhu")
every_game = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
quick_games = pytest.mark.parametrize(
    "path", [path for path in PATHS if path.stem not in SLOW_IN_THE_REFERENCE], ids=lambda path: path.stem
)


@cache
def rulebook(path):
    return rulesrun_dsl.load_rulebook(path)


def varied(book, players, seed):
    """A set-up with some options drawn by lot, and the names of the others. Numbers stay near the default."""
    lots, usual = random.Random(seed), Game(book, players)
    options = {}
    for name, option in book.options.items():
        values = option_values(book, players, option)
        if option.type.family == "number":
            values = [n for n in range(usual.options[name] - 3, usual.options[name] + 3) if n in values]
        if lots.random() < 0.5:
            options[name] = lots.choice(values)
    try:
        return Game(book, players, options), book.options.keys() - options.keys()
    except RulesError:  # not every combination is allowed
        return usual, book.options


def example_groups(path):
    """The examples, in groups that share a compiled game."""
    groups = {}
    for example in rulebook(path).draft.examples:
        script = check_example(rulebook(path), example)
        groups.setdefault(script.set_up, []).append(script)
    return list(groups.values())


def test_the_search_finds_the_games():
    assert {"crew", "crew-two-players", "hearts", "courtship"} <= {path.stem for path in PATHS}


@quick_games
def test_game(path):
    book = rulebook(path)
    players = random.Random(path.stem).choice(book.player_counts)
    lockstep = play(Game(book, players), seed=1, limit=50, quiet=["python"], defaults=book.options)
    assert lockstep.status in ("open", "over")


@quick_games
def test_some_examples(path):
    for scripts in example_groups(path)[:1]:
        play_examples(rulebook(path), scripts)


def test_campaign():
    played = play_campaign(Game(rulebook(ROOT / "games/crew.rules"), 3), seed=2, games=3)
    assert [game.status for game in played] == ["over"] * 3


@pytest.mark.slow
@every_game
def test_game_at_every_player_count(path):
    book = rulebook(path)
    for players in book.player_counts:
        play(
            Game(book, players), players, limit=600, quiet=["python", choose_engine()], defaults=book.options
        )
        for seed in range(10 * players, 10 * players + 4):
            game, defaults = varied(book, players, seed)
            play(game, seed, limit=300, quiet=["python"], defaults=defaults)


@pytest.mark.slow
@pytest.mark.parametrize("mission", range(1, 51))
def test_crew_mission(mission):
    book = rulebook(ROOT / "games/crew.rules")
    for players in book.player_counts:
        game = Game(book, players, {"mission": mission})
        for seed in range(3):
            lockstep = play(game, 100 * mission + seed, limit=300, defaults=book.options.keys() - {"mission"})
            assert lockstep.status == "over"


@pytest.mark.slow
@every_game
def test_all_examples(path):
    for scripts in example_groups(path):
        play_examples(rulebook(path), scripts)
