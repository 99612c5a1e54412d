"""The network's inputs tell a seat nothing that it cannot see, and both engines compute alike."""

from __future__ import annotations

import random
from array import array

import numpy as np
import pytest

from rulesrun.bots import network, self_play
from rulesrun.bots.inputs import sight
from rulesrun.bots.inputs.trail import trail_of
from rulesrun.bots.learnt import words
from rulesrun.bots.training import Course, Trainer
from rulesrun.bots.wiring import Wiring
from rulesrun.engines import choose_engine
from rulesrun.ir.kernels.lanes import LANES
from tests.bots.checks import SHIPPED, random_positions, shipped

QUICK = ("hanabi", "leduc-poker")


class Reader:
    """Lists the inputs that are on, as self-play does: from the whole state."""

    def __init__(self, game):
        self.wiring = Wiring(game.machine)
        self.engine = self.wiring.engine(network, ["legal", "learnt_move"], "python")
        self.net = words(np.zeros((self.wiring.rows, LANES), np.int16))

    def inputs(self, state, view):
        """Of the position, and of each move by its code."""
        engine, actor = self.engine, view.moves[0].actor - 1
        s = [*state.position.array, *trail_of(view, self.wiring.inputs)]
        out = engine.zeros(self.wiring.machine.out_size)
        twin, trial, x, on = self.wiring.workspace(engine, 30_000)
        x[sight.LOTS] = 1
        engine["learnt_move"](
            self.net, s, actor, engine["legal"](s, actor, out), out, twin, trial, x, on, 0, 1
        )
        names, first = self.wiring.inputs.names, on[network.INPUTS_END]
        found = {None: sorted(names[row] for row in on[on[network.INPUTS_AT] : first])}
        for entry in range(network.HEADER, network.HEADER + network.ENTRY * on[network.MOVES], network.ENTRY):
            found[on[entry + network.MOVE]] = sorted(
                names[row] for row in on[first : on[entry + network.MOVE_END]]
            )
            first = on[entry + network.MOVE_END]
        return found


def without_holdings(inputs):
    """Who owns what in a deck-builder is open, but a sample forgets it once the decks are shuffled."""
    return {move: [name for name in names if " owned[" not in name] for move, names in inputs.items()}


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in SHIPPED]
)
def test_worlds_that_a_seat_cannot_tell_apart_have_the_same_inputs(name):
    game = shipped(name)
    reader = Reader(game)
    choices = [state for state in random_positions(game, 3, 60) if state.view(state.to_move[0]).moves[1:]]
    for state in random.Random(1).sample(choices, min(8, len(choices))):
        view = state.view(state.to_move[0])
        sampled, true = (reader.inputs(world, view) for world in (view.sample(5), state))
        assert without_holdings(sampled) == without_holdings(true)


def test_a_hint_shows_in_the_inputs_of_the_card_that_it_told_of():
    game = shipped("hanabi")
    state = next(s for seed in range(50) if (s := game.start(seed)).zone("hand", 2)[4]["rank"] == 1)
    state.apply("hint_rank 2 1")
    view = state.view(2)
    inputs = Reader(game).inputs(state, view)[next(move.code for move in view.moves if move.text == "play 5")]
    assert "move play 1 by its tokens may be one that is next in firework all" in inputs
    assert any("told told_rank by hint_rank" in name for name in inputs)


def test_the_slopes_of_a_choice_add_up_to_nothing():
    """Else all scores drift alike, which no result ever corrects."""
    wiring, lots = Wiring(shipped("leduc-poker").machine), random.Random(1)
    engine = wiring.engine(self_play, ["find_slopes"], "python")
    job = [0] * self_play.HEADER
    job[self_play.CURIOSITY], job[self_play.ENTROPY] = 41, 77
    _, _, x, on = wiring.workspace(engine, 1000)
    entries = range(network.HEADER, network.HEADER + 7 * network.ENTRY, network.ENTRY)
    for advantage in (-9000, -30, 30, 9000):
        for entry in entries:
            on[entry + network.SCORE] = lots.randrange(-900, 900)
            on[entry + network.MOVE_ODDS] = lots.randrange(1, 1 << 20)
        on[network.MOVES], on[network.CHOSEN] = len(entries), entries[2]
        on[network.ODDS_SUM] = sum(on[entry + network.MOVE_ODDS] for entry in entries)
        engine["find_slopes"](job, x, on, 0, advantage)
        slopes = [on[entry + network.MOVE_ODDS] for entry in entries]
        assert sum(slopes) == 0
        assert abs(advantage) < 100 or slopes[2] * advantage > 0


class OverArrays:
    """The Python engine, which works on lists, in the place of the native one that training is made for."""

    def __init__(self, wiring):
        self.engine = wiring.engine(self_play, ["practise"], "python")

    def zeros(self, size):
        return array("q", bytes(8 * size))

    def __getitem__(self, name):
        def entry(*arrays):
            lists = [list(each) for each in arrays]
            self.engine[name](*lists)
            for each, values in zip(arrays, lists, strict=True):
                each[:] = array("q", values)

        return entry


@pytest.mark.skipif(choose_engine() != "native", reason="llvmlite cannot run here")
@pytest.mark.slow
def test_both_engines_find_the_same_gradients():
    wiring = Wiring(shipped("leduc-poker").machine)
    trainer = Trainer([Course(wiring)], None)
    for _ in range(3):
        trainer.step(0, 0)
    table = trainer.tables[0]
    table.job[self_play.QUOTA] = table.job[self_play.WORK] + 3000
    native = trainer.courses[0].play(table, trainer.nets[0])
    python = Course(wiring, OverArrays(wiring)).play(table, trainer.nets[0])
    assert native.gradients.any()
    assert np.array_equal(native.gradients, python.gradients)
    assert (native.table.job, native.table.state) == (python.table.job, python.table.state)
