"""Floors for `smart`'s play, well below the figures of docs/bots.md."""

from statistics import mean

import pytest

import rulesrun
from rulesrun.bots import network, seat_bot
from rulesrun.bots.search import Search
from rulesrun.engines import choose_engine
from rulesrun.ir.kernels.lanes import LANES, lane_of
from tests.benchmarks.bot_strength import BOTS, SMART, fly, prepared
from tests.benchmarks.exact_yacht import ALL_OPEN, score_without_luck, solution
from tests.bots.checks import random_positions

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(choose_engine() != "native", reason="llvmlite cannot run here"),
    pytest.mark.usefixtures("learning"),
]


def test_a_crew_wins_and_keeps_signals_for_later():
    counts, _ = fly(10, range(30))
    assert counts["won"] >= 23
    assert counts["later"] > counts["signals"] / 4
    assert counts["without a task"] == 0


@pytest.mark.parametrize(("name", "options"), [("crew", {"mission": 10}), ("hanabi", {})])
def test_a_shipped_network_is_far_from_overflowing(name, options):
    game, largest = prepared(name, options=options), 0
    for state in random_positions(game, 5, 40):
        view = state.view(state.to_move[0])
        on = Search(SMART.player(game), view, 1, 100).race.arrays[-1]
        sums = range(
            network.HEADER + network.SUM, network.HEADER + network.ENTRY * on[network.MOVES], network.ENTRY
        )
        largest = max(largest, *(abs(lane_of(on, at, lane)) for at in sums for lane in range(LANES)))
    assert 0 < largest < 3 << 13  # of 1 << 15


def test_yacht_is_played_better_than_by_the_rival():
    def score(game, name):
        return mean(
            score_without_luck(game.start(seed), seat_bot(name, seed, 1, game.rulebook)) for seed in range(20)
        )

    assert solution().to_come[ALL_OPEN] == pytest.approx(166.96, abs=0.01)
    rival = score(rulesrun.load(BOTS / "rivals" / "yacht-rival.rules", players=1), "rival")
    assert score(prepared("yacht", players=1), "smart") > rival
