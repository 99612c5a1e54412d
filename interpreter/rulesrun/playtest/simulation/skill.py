"""Measures how far skill beats luck: the same seats on the same deals, played well and played at random.

In a competitive game one side plays well against random opponents, each side for an equal share of the
deals. In a cooperative game the whole table does.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import Factory, define, evolve

from rulesrun.playtest.simulation.job import Job
from rulesrun.playtest.simulation.measures import Contrast, Skill, side_masks, wins
from rulesrun.playtest.simulation.playouts import Measure
from rulesrun.playtest.simulation.tally import Tally
from rulesrun.playtest.statistics import Estimate, Moments, difference, proportion

_USUAL_GAMES = range(20, 201)
_USUAL_DECISIONS = 4000


def usual_games(job: Job, tally: Tally) -> int:
    """As many games as a fixed number of decisions allows, so that long games take no longer."""
    sides = 1 if job.game.rulebook.cooperative else len(side_masks(job.game.machine))
    games = _USUAL_DECISIONS * sides * tally.games // max(sum(tally.choices[2:]), 1)
    return min(max(games, _USUAL_GAMES[0]), _USUAL_GAMES[-1], tally.games)


@define
class _Results:
    games: int = 0
    won: int = 0
    scores: Moments = Factory(Moments)

    def add(self, tally: Tally, side: int, seats: int) -> None:
        self.games += tally.games
        self.won += wins(tally, seats)
        self.scores += tally[Measure.SCORE + side].moments


def measure_skill(job: Job, seeds: range, play: Callable[[Job, range], Tally]) -> Skill:
    bot = next((name for name in job.seats if name != "random"), "smart")
    seats = range(len(job.seats))
    masks = [(1 << len(seats)) - 1] if job.game.rulebook.cooperative else side_masks(job.game.machine)
    smart, random = _Results(), _Results()
    for side, mask in enumerate(masks):
        share = seeds[len(seeds) * side // len(masks) : len(seeds) * (side + 1) // len(masks)]
        skilled = tuple(bot if mask >> seat & 1 else "random" for seat in seats)
        smart.add(play(evolve(job, seats=skilled), share), side, mask)
        random.add(play(evolve(job, seats=("random",) * len(seats)), share), side, mask)
    win_rate = _contrast(proportion(smart.won, smart.games), proportion(random.won, random.games))
    scored = smart.scores.squares or random.scores.squares
    return Skill(
        bot, len(seeds), win_rate, _contrast(smart.scores.mean(), random.scores.mean()) if scored else None
    )


def _contrast(smart: Estimate, random: Estimate) -> Contrast:
    return Contrast(smart, random, difference(random, smart))
