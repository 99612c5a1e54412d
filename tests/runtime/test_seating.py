"""Seating built-in bots and one's own."""

from __future__ import annotations

import pytest

import rulesrun
from tests.runtime.sample_games import sample


class Last:
    def __init__(self):
        self.seats = set()

    def choose(self, view):
        self.seats.add(view.seat)
        return view.moves[-1].text


def test_the_games_seed_fixes_the_bots_too():
    def moves(seed):
        state = sample("passing").start(seed)
        rulesrun.play(state, "random")
        return state.history

    assert moves(5) == moves(5) != moves(6)


def test_a_bot_of_ones_own_gets_its_own_seats_view():
    mine, state = Last(), sample("passing").start(1)
    assert (
        rulesrun.play(state, ["random", mine, rulesrun.bot("random", seed=-3)]) is state.outcome is not None
    )
    assert mine.seats == {2}


def test_play_stops_for_a_seat_without_a_bot_and_at_the_limit():
    state = sample("passing").start(1)
    assert (rulesrun.play(state, {2: "random", 3: "random"}), state.to_move) == (None, (1,))
    assert (rulesrun.play(state, Last(), move_limit=2), state.move_count) == (None, 4)


@pytest.mark.parametrize(
    ("bots", "said"),
    [("randon", "Did you mean `random`"), (["random"], "seats 1 to 3"), ({4: "random"}, "seats 1 to 3")],
)
def test_wrong_seats_are_explained(bots, said):
    with pytest.raises(rulesrun.SetupError, match=said):
        rulesrun.play(sample("passing").start(1), bots)
