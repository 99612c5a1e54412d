"""One suite for every game and variant under games/ and tests/language/, at every player count, and for
every Crew mission.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import pytest

import rulesrun_dsl
from rulesrun import Game, RulesError
from rulesrun.engines import choose_engine
from rulesrun_dsl.loading.loader import load_draft
from rulesrun_dsl.model import Rulebook
from tests.conformance.checks import check_engine, check_playthrough

GAMES = Path(__file__).parents[2] / "games"
FIXTURES = Path(__file__).parents[1] / "language"


@cache
def rulebook(path: Path) -> Rulebook:
    return rulesrun_dsl.load_rulebook(path, examples=False)


def player_counts(path: Path) -> tuple[int | None, ...]:
    """A file that does not load still gets a case, in which it fails alone."""
    try:
        return (
            () if load_draft(path, examples=False).heading.kind == "library" else rulebook(path).player_counts
        )
    except RulesError:
        return (None,)


SETUPS = [
    pytest.param(path, players, id=f"{path.stem}-{players}")
    for path in sorted([*GAMES.rglob("*.rules"), *FIXTURES.rglob("*.rules")])
    for players in player_counts(path)
]
MISSIONS = [(mission, players) for mission in range(1, 51) for players in (3, 4, 5)]


def is_for_the_quick_suite(path: Path, players: int | None) -> bool:
    return players is None or players in (rulebook(path).usual_players, rulebook(path).player_counts[-1])


def conform(game: Game, seeds: range, engines: list[str], move_limit: int, close_looks: int) -> None:
    played = [check_playthrough(game, seed, move_limit=move_limit, close_looks=close_looks) for seed in seeds]
    for engine in engines:
        if choose_engine(engine) != engine:
            pytest.skip("llvmlite cannot run here, so the engines were not compared")
        check_engine(game, engine, played)


def test_the_search_finds_the_shipped_games():
    wanted = {"crew-4", "stargaze-2", "hearts-4", "crew-two-players-2", "courtship-3"}
    assert wanted <= {setup.id for setup in SETUPS}


@pytest.mark.parametrize(
    ("path", "players"), [each for each in SETUPS if is_for_the_quick_suite(*each.values)]
)
def test_game(path, players):
    """Native builds take longest, so the quick suite makes them for the usual player count only."""
    engine = "native" if players == rulebook(path).usual_players else "python"
    conform(
        Game(rulebook(path), players), range(players, players + 1), [engine], move_limit=100, close_looks=2
    )


@pytest.mark.parametrize(("mission", "players"), [(mission, 3 + mission % 3) for mission in range(2, 51, 2)])
def test_crew_mission(mission, players):
    game = Game(rulebook(GAMES / "crew.rules"), players, {"mission": mission})
    conform(game, range(mission, mission + 1), [], move_limit=100, close_looks=1)


@pytest.mark.slow
@pytest.mark.parametrize(("path", "players"), SETUPS)
def test_game_at_length(path, players):
    conform(
        Game(rulebook(path), players), range(2, 12), ["python", "native"], move_limit=1500, close_looks=10
    )


@pytest.mark.slow
@pytest.mark.parametrize(("mission", "players"), MISSIONS)
def test_crew_mission_at_length(mission, players):
    game = Game(rulebook(GAMES / "crew.rules"), players, {"mission": mission})
    conform(game, range(100, 106), ["python", "native"], move_limit=300, close_looks=4)
