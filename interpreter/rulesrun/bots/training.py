"""Trains the network by self-play, one batch of choices after another.

The kernel works in whole numbers, and a step uses only operations that round alike on every machine. So the
result follows from the rules and the amount of training, however many cores share the work.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from math import isqrt, sqrt
from typing import cast

import numpy as np
from attrs import define, frozen
from numpy.typing import NDArray

from rulesrun.bots import self_play, traits
from rulesrun.bots.inputs import sight
from rulesrun.bots.learnt import Learnt, packed
from rulesrun.bots.self_play import ONE
from rulesrun.bots.standing import POINT
from rulesrun.bots.weights import Gradients, Rows, Weights
from rulesrun.bots.wiring import Wiring
from rulesrun.engines import Engine
from rulesrun.ir.kernels import chance
from rulesrun.ir.kernels.lanes import GRADIENT_ROW, ROW
from rulesrun.machine import Machine
from rulesrun_dsl import model

_RECORDS_ROOM = 400_000
_Arrays = tuple["array[int]", ...]  # what the native engine's memory is

# For the smallest batch. A longer training has larger batches, takes smaller steps, and explores less.
SMALLEST_BATCH, _LARGEST_BATCH = 4e5, 2e7
_BATCH_GROWTH = 30
_RATE = 0.012
_POSITION_PACE, _QUICKEST_POSITION_PACE = 0.25, 0.4
_ENTROPY, _LAST_ENTROPY = 0.04, 0.02
_CURIOSITY, _LAST_CURIOSITY = 0.15, 0.01
_CURIOUS_WORK = 300_000_000
_PATIENCE = 0.02
_TRACE, _TRACE_WITHOUT_SCORES, _TRACE_OF_BETS = 0.85, 0.93, 0.5


@frozen
class Table:
    """One game of self-play under way. `job`, `state` and `lots` are all that it keeps between batches."""

    course: int
    job: array[int]
    state: array[int]
    lots: int


@frozen
class Batch:
    table: Table
    rows: Rows
    gradients: NDArray[np.int32]
    counts: NDArray[np.int64]  # how often each row's input was on, if it is one of a position


class Course:
    """A compiled game to train on. Each set-up gives its open options their values."""

    def __init__(
        self, wiring: Wiring, engine: Engine | None = None, set_ups: Sequence[Sequence[int]] = ()
    ) -> None:
        self.wiring = wiring
        machine = wiring.machine
        addresses = [option.at for option in machine.open_options.values()]
        self.set_ups = set_ups or [[machine.initial[at] for at in addresses]]
        self.job = [0] * self_play.HEADER + addresses + [value for each in self.set_ups for value in each]
        self.job[self_play.OPTIONS], self.job[self_play.SET_UPS] = len(addresses), len(self.set_ups)
        self.job[self_play.MOVES_MADE], self.job[self_play.SHARPNESS] = -1, 1
        self.engine = engine or wiring.engine(self_play, ["practise"])
        self._spare: list[_Arrays] = []

    def table(self, course: int, seed: int) -> Table:
        state = array("q", bytes(8 * self.wiring.inputs.state_size))
        return Table(course, array("q", self.job), state, chance.mix(seed))

    def play(self, table: Table, net: array[int]) -> Batch:
        """Threads may call it at once."""
        engine, wiring = self.engine, self.wiring
        try:
            arrays = self._spare.pop()
        except IndexError:
            sizes = wiring.rows * GRADIENT_ROW + wiring.scores_row, wiring.machine.out_size
            arrays = cast(_Arrays, (*map(engine.zeros, sizes), *wiring.workspace(engine, _RECORDS_ROOM)))
        sums, out, twin, trial, x, on = arrays
        job, state, x[sight.LOTS] = table.job[:], table.state[:], table.lots
        engine["practise"](job, net, sums, state, out, twin, trial, x, on)
        flat, marks = np.split(np.frombuffer(sums, np.int64), [wiring.rows * GRADIENT_ROW])
        words, inputs = flat.reshape(-1, GRADIENT_ROW), np.flatnonzero(marks)
        of_position = marks[inputs[inputs < wiring.inputs.seat_size]]
        marks[inputs] = 0
        outputs = np.arange(wiring.scores_row, wiring.value_rows_at)
        of_estimate = inputs[inputs < wiring.inputs.seat_size] + wiring.value_rows_at
        rows = np.concatenate([inputs, outputs, of_estimate, [wiring.value_row]])
        between = np.zeros(len(rows) - 2 * len(of_position) - 1, np.int64)
        counts = np.concatenate([of_position, between, of_position, [0]])
        halves = (words[rows] + (1 << 31)).view(np.int32)
        words[rows] = 0
        lots = x[sight.LOTS]
        self._spare.append(arrays)
        lanes = np.concatenate([halves[:, ::2] ^ np.int32(-(1 << 31)), halves[:, 1::2]], axis=1)
        return Batch(Table(table.course, job, state, lots), rows, lanes, counts)


Play = Callable[[Sequence[Table], Sequence["array[int]"]], Iterable[Batch]]


@define
class Totals:
    """Of the latest step."""

    games: int = 0
    won: int = 0
    points: float = 0
    doubt: float = 0

    def in_words(self, rulebook: model.Rulebook) -> str:
        """Only without rivals does self-play's result say how well it plays."""
        if not self.games or not (rulebook.cooperative or rulebook.player_counts == (1,)):
            return ""
        return (
            f", lately {self.points / self.games:.1f} points"
            if self.points
            else f", lately {self.won / self.games:.0%} won"
        )


def _trace(machine: Machine) -> float:
    """How much of a later choice's surprise is put down to the choice before it."""
    rulebook = machine.rulebook
    keeps_score = traits.keeps_score(rulebook)
    if (
        not rulebook.cooperative
        and (keeps_score or rulebook.progress)
        and traits.hinges_on_inference(machine)
    ):
        return _TRACE_OF_BETS  # the luck of later showdowns would drown the worth of a bet
    return _TRACE if keeps_score else _TRACE_WITHOUT_SCORES


class Trainer:
    """`seating` has the course of each table. `play` plays a batch at each, with that course's weights."""

    def __init__(
        self,
        courses: Sequence[Course],
        base: Learnt | None,
        seating: Sequence[int] = (0,),
        play: Play | None = None,
    ) -> None:
        self.courses, self.play = courses, play or self._play_here
        self.weights = weights = Weights([course.wiring for course in courses], base)
        self._own_rows = [np.full(len(weights.names), -1) for _ in courses]
        for own, rows in zip(self._own_rows, weights.rows, strict=True):
            own[rows] = np.arange(len(rows))
        self._trace = _trace(courses[0].wiring.machine)
        self.unit, self.win, self._spread = (base.unit, base.win, base.spread) if base else (POINT,) * 3
        self.games, self.work = (base.games, base.work) if base else (0, 0)
        self._known, self._steps, self._gained = self.work, 0, [0, 0, 0]
        self.nets = [array("q", bytes(8 * ROW * len(rows))) for rows in weights.rows]
        self._publish(np.arange(len(weights.names)))
        self.tables = [courses[course].table(course, self.work + n) for n, course in enumerate(seating)]

    def _play_here(self, tables: Sequence[Table], nets: Sequence[array[int]]) -> Iterable[Batch]:
        return [self.courses[table.course].play(table, nets[table.course]) for table in tables]

    def step(self, done: float, planned: int) -> Totals:
        """`done` is the share of the training so far, and `planned` about how much work it is in all."""
        work = min(max(SMALLEST_BATCH, sqrt(planned) * _BATCH_GROWTH), _LARGEST_BATCH)
        novelty = max((planned + 1) / (planned + 1 + self._known), 0.1)
        length = sqrt(work / SMALLEST_BATCH)
        entropy = (_LAST_ENTROPY + _ENTROPY * novelty * (1 - done)) / length
        asked = {
            self_play.QUOTA: int(work) // len(self.tables),
            self_play.UNIT: self.unit,
            self_play.SPREAD: self._spread,
            self_play.WIN: self.win,
            self_play.ENTROPY: int(entropy * ONE),
            self_play.CURIOSITY: int(self._curiosity(done) * ONE),
            self_play.PATIENCE: int(_PATIENCE * ONE),
            self_play.TRACE: int(self._trace * ONE),
        }
        for table in self.tables:
            for at, value in (dict.fromkeys(range(self_play.WORK, self_play.HEADER), 0) | asked).items():
                table.job[at] = value
        batches = list(self.play(self.tables, self.nets))
        self.tables = [batch.table for batch in batches]
        total = [sum(table.job[at] for table in self.tables) for at in range(self_play.HEADER)]
        self.games += total[self_play.GAMES]
        self.work += total[self_play.WORK]
        if self._steps:  # the first batch only finds the scales
            rate = _RATE / sqrt(length) * sqrt(novelty) * min(1, 2 * (1.03 - done))
            found = [
                Gradients(self.weights.rows[b.table.course][b.rows], b.gradients, b.counts) for b in batches
            ]
            self._publish(
                self.weights.climb(found, rate, min(_POSITION_PACE * length, _QUICKEST_POSITION_PACE))
            )
        self._rescale(total)
        self._steps += 1
        points = sum(
            t.job[self_play.POINTS] / self.courses[t.course].wiring.machine.seats for t in self.tables
        )
        doubt = total[self_play.DOUBT] / ONE / max(total[self_play.CHOICES], 1)
        return Totals(total[self_play.GAMES], total[self_play.WON], points, doubt)

    def _curiosity(self, done: float) -> float:
        """A pull towards trying every move, so that what pays at once does not crowd out what pays late.

        Unlike entropy's, it holds when the network is sure. Without a little to the end, a long training
        grows ever surer, tries nothing new and stops learning.
        """
        return max(_LAST_CURIOSITY, _CURIOSITY * (1 - 1.5 * max(done, self.work / _CURIOUS_WORK)))

    def _rescale(self, total: list[int]) -> None:
        """Keeps estimates and slopes near 1, whatever the game's points are."""
        if choices := total[self_play.CHOICES]:
            memory = min(self._steps, 9)
            spread = isqrt(self._spread**2 * total[self_play.ADVANTAGES] // (ONE * choices))
            self._spread = max((memory * self._spread + spread) // (memory + 1), self.unit // 50, 10)
            unit = max(isqrt(self.unit**2 * total[self_play.RETURNS] // (ONE * choices)), POINT // 10)
            if not self.unit // 2 < unit < self.unit * 2:
                if self._steps or self._known:
                    self._publish(self.weights.scale_estimate(min(self.unit / unit, 2)))
                self.unit = unit
        machine = self.courses[0].wiring.machine
        counted = (
            total[self_play.GAINED] * POINT,
            total[self_play.GAMES] * machine.seats,
            total[self_play.DEALS] * machine.seats,
        )
        self._gained = [
            before * 15 // 16 + 256 * now for before, now in zip(self._gained, counted, strict=True)
        ]
        gained, games, deals = self._gained
        if games and machine.rulebook.scoring and not machine.rulebook.cooperative:
            self.win = max(abs(gained) // (games + deals) // 4, POINT // 10)

    def _publish(self, rows: Rows) -> None:
        words = packed(self.weights.lanes(rows))
        for net, own_rows in zip(self.nets, self._own_rows, strict=True):
            own = own_rows[rows]
            np.frombuffer(net, np.int64).reshape(-1, ROW)[own[own >= 0]] = words[own >= 0]

    @property
    def has_learnt(self) -> bool:
        return self._steps > 1

    def result(self) -> Learnt:
        rows = np.flatnonzero(self.weights.is_used)
        names = [self.weights.names[row] for row in rows]
        return Learnt(
            names, self.weights.lanes(rows), self.unit, self.win, self._spread, self.games, self.work
        )
