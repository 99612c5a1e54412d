"""What a rules expression is while it is being lowered: IR expressions, and what is known of them.

A single value is a `One`. A collection takes the cheapest of three forms, and `sets` converts on need.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve, frozen

from rulesrun.compiler import ir
from rulesrun.compiler.code import load
from rulesrun.compiler.fold import binary
from rulesrun.compiler.kernels.zones import GRID, ROW, SET, STACK
from rulesrun.compiler.machine import Zone

SHAPES = {"set": SET, "row": ROW, "stack": STACK, "grid": GRID}


@frozen
class Home:
    """A zone whose owner may be known only at run time. `like` is the first zone of its name."""

    like: Zone
    index: ir.Expr
    at: ir.Expr

    @property
    def shape(self) -> int:
        return SHAPES[self.like.declaration.shape]

    @property
    def words(self) -> tuple[ir.Expr, ...]:
        return tuple(load(binary("+", self.at, word)) for word in range(self.like.kind.words))

    @property
    def count_at(self) -> ir.Expr:
        return binary("+", self.at, self.like.kind.words)

    @property
    def places(self) -> ir.Expr:
        """How many places a row, stack or grid has at present."""
        return self.like.capacity if self.shape == GRID else load(self.count_at)

    def piece_at(self, place: ir.Expr) -> ir.Expr:
        cell = binary("-", binary("+", self.places, 1), place) if self.shape == STACK else place
        return load(binary("+", self.count_at, cell))


@frozen
class One:
    """A value within bounds, which spare most checks for overflow and for `none`.

    A piece remembers the zone it was found in. It may have left since, so that is only where to look first.
    """

    code: ir.Expr
    low: int
    high: int
    home: Home | None = None


@frozen
class Bits:
    """A set of indexes under `size`, in their own order or else in that of their `home`.

    `fresh` members are certain to lie there still, and `whole` ones are all that do.
    """

    words: tuple[ir.Expr, ...]
    size: int
    home: Home | None = None
    fresh: bool = False
    whole: bool = False

    def part(self, words: tuple[ir.Expr, ...]) -> Bits:
        return Bits(words, self.size, self.home, self.fresh)


@frozen
class Listed:
    """Values in a written order, each with the test of whether it is present."""

    items: tuple[tuple[One, ir.Expr], ...]


@frozen
class Interval:
    first: One
    last: One


Many = Bits | Listed | Interval
Value = One | Many


def known(value: int) -> One:
    return One(value, value, value)


def bounded(code: ir.Expr, low: int, high: int, home: Home | None = None) -> One:
    return One(code, code, code, home) if isinstance(code, int) else One(code, low, high, home)


def truth(code: ir.Expr) -> One:
    return bounded(code, 0, 1)


def transform(value: Value, change: Callable[[ir.Expr], ir.Expr]) -> Value:
    """The same value with `change` applied to each of its IR expressions."""

    def home(zone: Home | None) -> Home | None:
        return zone and Home(zone.like, change(zone.index), change(zone.at))

    def one(single: One) -> One:
        return bounded(change(single.code), single.low, single.high, home(single.home))

    match value:
        case One():
            return one(value)
        case Bits():
            return evolve(value, words=tuple(map(change, value.words)), home=home(value.home))
        case Listed():
            items = ((one(item), change(present)) for item, present in value.items)
            return Listed(tuple((item, present) for item, present in items if present != 0))
        case Interval():
            return Interval(one(value.first), one(value.last))
