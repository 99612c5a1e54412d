"""The weights under training, and how gradients change them: RMSProp.

Sums across rows are taken in whole numbers, since the order of a sum of floats differs between machines.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from rulesrun.bots.learnt import Learnt
from rulesrun.bots.wiring import Wiring
from rulesrun.ir.kernels.lanes import LANES, ONE_BITS

Rows = NDArray[np.intp]
_real = np.float32

_LARGEST_WEIGHT = 6.0
_FIRST_SIZES = {"move": 0.15, "position": 0.015, "score": 0.3, "estimate": 0.01}
_MEMORY = _real(0.98)
_FAINT = _real(600)  # a gradient far below this moves a weight at less than full pace
_BLURS = 2
_FIXED_POINT = 1 << 24


@frozen
class Gradients:
    """`counts` tells how often each row's input was on, if it is one of a position."""

    rows: Rows
    values: NDArray[np.int32]
    counts: NDArray[np.int64]


class Weights:
    """One row for each name in any of the wirings or the base. `rows` has those of each wiring."""

    def __init__(self, wirings: Sequence[Wiring], base: Learnt | None) -> None:
        names = [*(name for wiring in wirings for name in wiring.names), *(base.names if base else ())]
        self.names = list(dict.fromkeys(names))
        number = {name: row for row, name in enumerate(self.names)}
        self.rows = [np.array([number[name] for name in wiring.names]) for wiring in wirings]
        self._of_policy, self._of_estimate, is_score = np.zeros((3, len(self.names)), bool)
        for wiring, rows in zip(wirings, self.rows, strict=True):
            self._of_policy[rows[: wiring.inputs.seat_size]] = True
            self._of_estimate[rows[wiring.value_rows_at :]] = True
            is_score[rows[wiring.scores_row : wiring.value_rows_at]] = True
        self._estimate_row = number["estimate"]
        self._biases = (number["always"], self._of_policy), (number["estimate always"], self._of_estimate)
        self._is_position = self._of_policy | self._of_estimate
        self._before, self._after = self._neighbours(wirings)
        self.values = self._first_values(base, is_score)
        self.is_used = np.zeros(len(self.names), bool) if base is None else np.array(self.values.any(axis=1))
        self._seen = np.zeros(len(self.names), _real)
        self._sums, self._power = np.zeros((2, *self.values.shape), _real)

    def _first_values(self, base: Learnt | None, is_score: NDArray[np.bool_]) -> NDArray[np.float32]:
        sizes = np.full(len(self.names), _FIRST_SIZES["move"] / 1000, _real)
        sizes[self._is_position], sizes[is_score] = (
            _FIRST_SIZES["position"] / 1000,
            _FIRST_SIZES["score"] / 1000,
        )
        sizes[self._estimate_row] = _FIRST_SIZES["estimate"] / 1000
        lots = np.random.RandomState(1).randint(-1000, 1001, (len(self.names), LANES)).astype(_real)
        drawn: NDArray[np.float32] = lots * sizes[:, None]
        if base is None:
            return drawn
        known = base.rows(self.names).astype(_real) / _real(1 << ONE_BITS)
        is_new = is_score & ~known.any(axis=1)
        known[is_new] = drawn[is_new]
        return known

    def _neighbours(self, wirings: Sequence[Wiring]) -> tuple[Rows, Rows]:
        """The row before and after each in its scale, or else itself."""
        before, after = np.arange(len(self.names)), np.arange(len(self.names))
        for wiring, rows in zip(wirings, self.rows, strict=True):
            for part in (part for part in wiring.inputs.parts if part.scale):
                for shift in (0, wiring.value_rows_at)[: 1 + (part.end <= wiring.inputs.seat_size)]:
                    scale = rows[shift + part.first : shift + part.end]
                    before[scale[1:]], after[scale[:-1]] = scale[:-1], scale[1:]
        return before, after

    def climb(self, batches: Sequence[Gradients], rate: float, position_pace: float) -> Rows:
        """Returns the rows that have changed.

        A position's inputs are centred: what they all push alike is left to the input that is always on.
        Otherwise their steps would add up, and switch the hidden layer off for good.
        """
        sums, is_touched, counts = (
            self._sums,
            np.zeros(len(self.names), bool),
            np.zeros(len(self.names), _real),
        )
        for batch in batches:
            sums[batch.rows] += batch.values.astype(_real)
            counts[batch.rows] += batch.counts
            is_touched[batch.rows] = True
        centred = []
        for bias, is_in_net in self._biases:
            rows = np.flatnonzero(is_in_net & (counts > 0))
            rows = rows[rows != bias]
            shares = (counts[rows] / max(counts[bias], _real(1)))[:, None]
            sums[rows] -= shares * sums[bias]
            centred.append((bias, rows, shares, self.values[rows]))
        changed = self._blur(is_touched)
        self._move(changed, np.where(self._is_position[changed], _real(rate * position_pace), _real(rate)))
        for bias, rows, shares, earlier in centred:
            drift = np.rint((self.values[rows] - earlier) * shares * _real(_FIXED_POINT)).astype(np.int64)
            self.values[bias] -= (drift.sum(axis=0) / _FIXED_POINT).astype(_real)
        return changed

    def _blur(self, is_touched: NDArray[np.bool_]) -> Rows:
        """What is learnt of a number rubs off on those beside it."""
        sums, before, after = self._sums, self._before, self._after
        for _ in range(_BLURS):
            is_touched = is_touched | is_touched[before] | is_touched[after]
            rows = np.flatnonzero(is_touched & (before != after))
            sums[rows] = sums[rows] * _real(0.6) + (sums[before[rows]] + sums[after[rows]]) * _real(0.2)
        return np.flatnonzero(is_touched)

    def _move(self, rows: Rows, rates: NDArray[np.float32]) -> None:
        steps = self._sums[rows]
        self._sums[rows] = 0
        power = self._power[rows] = self._power[rows] * _MEMORY + steps * steps
        seen = self._seen[rows] = self._seen[rows] * _MEMORY + _real(1)
        steps *= rates[:, None] / (np.sqrt(power / seen[:, None]) + _FAINT)
        steps += self.values[rows]
        self.values[rows] = steps.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT, out=steps)
        self.is_used[rows] = True

    def scale_estimate(self, factor: float) -> Rows:
        self.values[self._estimate_row] *= _real(factor)
        return np.array([self._estimate_row])

    def lanes(self, rows: Rows) -> NDArray[np.int16]:
        return np.asarray(np.rint(self.values[rows] * _real(1 << ONE_BITS)), np.int16)
