"""What a change does to whole games: both versions play the same seeds, and the pairs are compared.

Pairing cancels the luck of the deal. The intervals of the changes hold for all measures together, so one
lucky measure among a dozen is not taken for an effect.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from attrs import evolve, frozen

from rulesrun.playtest.diff.divergence import Progress
from rulesrun.playtest.simulation.batches import play_batch
from rulesrun.playtest.simulation.job import Job
from rulesrun.playtest.simulation.tally import GameRecord, Tally
from rulesrun.playtest.simulation.workers import Workers, running_totals
from rulesrun.playtest.snapshots.playthrough import Setup
from rulesrun.playtest.statistics import Estimate, Moments, for_each_of, paired_difference, proportion

Verdict = Literal["higher", "lower", "within noise", "same"]
Pair = tuple[GameRecord, GameRecord]
_Reading = Callable[[GameRecord], int]

_TRIAL_GAMES = 4
_FEWEST_GAMES = 10
# Without a wish: the most games, and the most moves in them, that make for a short wait.
_USUAL = {"native": (2000, 10_000_000), "python": (1000, 200_000), "bots": (100, 5_000)}
_WORTH_OPTIMISING_MOVES = 1_000_000


@frozen
class Measure:
    """`same` means equal in every pair of games. A rate is a share of all games; other measures are means
    over the seeds that both versions finished.
    """

    name: str
    is_rate: bool
    old: Estimate
    new: Estimate
    change: Estimate
    verdict: Verdict


@frozen
class Effects:
    setup: Setup
    seats: tuple[str, ...]
    games: int
    differing: tuple[int, ...]  # the seeds whose games came out differently
    measures: tuple[Measure, ...]


def measure_effects(
    jobs: tuple[Job, Job], setup: Setup, seed: int, games: int | None, workers: Workers, progress: Progress
) -> Effects:
    hasty = [evolve(job, optimised=False) for job in jobs]
    trial = [
        record.moves
        for job in hasty
        for record in play_batch(job, range(seed, seed + (_TRIAL_GAMES if job.is_random else 1))).records
    ]
    length = max(1, sum(trial) // len(trial))
    most_games, most_moves = _USUAL[jobs[0].game.engine if jobs[0].is_random else "bots"]
    games = games or max(_FEWEST_GAMES, min(most_games, most_moves // length // 10 * 10))
    records = []
    for side, job in enumerate(jobs if games * length > _WORTH_OPTIMISING_MOVES else hasty):
        tally = Tally()
        for tally in running_totals(job, range(seed, seed + games), workers):
            progress("Measuring", side * games + tally.games, 2 * games)
        records.append(tally.records)
    pairs = list(zip(records[0], records[1], strict=True))
    differing = tuple(old.seed for old, new in pairs if _result(old, setup) != _result(new, setup))
    return Effects(setup, jobs[0].seats, games, differing, tuple(_measures(pairs, jobs)))


def _score(record: GameRecord, seat: int) -> int:
    return record.scores[(seat - 1) % len(record.scores)]


def _result(record: GameRecord, setup: Setup) -> object:
    scores = [_score(record, seat) for seat in range(1, setup.players + 1)]
    return record.winners, record.faulted, record.moves, scores


def _measures(pairs: Sequence[Pair], jobs: tuple[Job, Job]) -> Iterator[Measure]:
    finished = [pair for pair in pairs if None not in (pair[0].ending, pair[1].ending)]
    wanted = list(_readings(pairs, jobs))
    for name, is_rate, read in wanted:
        values = [(read(old), read(new)) for old, new in (pairs if is_rate else finished)]
        if not values:
            continue
        old, new = (
            proportion(sum(side), len(side)) if is_rate else Moments.of(side).mean()
            for side in zip(*values, strict=True)
        )
        change = paired_difference(values, for_each_of(len(wanted)))
        changed = sum(was != now for was, now in values)
        # So few pairs could all fall one way by chance, however narrow their interval looks.
        is_clear = change.excludes(0) and 0.5 ** (changed - 1) < 1 - for_each_of(len(wanted))
        verdict: Verdict = ("higher" if change.value > 0 else "lower") if is_clear else "within noise"
        yield Measure(name, is_rate, old, new, change, verdict if changed else "same")


def _readings(pairs: Sequence[Pair], jobs: tuple[Job, Job]) -> Iterator[tuple[str, bool, _Reading]]:
    old, new = (job.game.machine for job in jobs)
    teams = new.teams if old.teams == new.teams else 0
    sides = {
        seat: f" of {'team' if teams else 'player'} {seat}" for seat in range(1, (teams or new.seats) + 1)
    }
    together = old.rulebook.cooperative and new.rulebook.cooperative
    records = [record for pair in pairs for record in pair]

    def wins(seat: int) -> _Reading:
        return lambda record: seat in record.winners

    def scores(seat: int) -> _Reading:
        return lambda record: _score(record, seat)

    for seat, whose in ({1: ""} if together else sides).items():
        yield f"win rate{whose}", True, wins(seat)
    if any(any(record.scores) for record in records):
        is_shared = together and all(len(set(record.scores)) == 1 for record in records)
        for seat, whose in ({1: ""} if is_shared else sides).items():
            yield f"score{whose}", False, scores(seat)
        if not is_shared and len(sides) > 1:
            yield "total of the scores", False, lambda record: sum(_score(record, seat) for seat in sides)
    yield "length in moves", False, lambda record: record.moves
    if any(record.faulted for record in records):
        yield "games that fault", True, lambda record: record.faulted
    if any(record.ending is None and not record.faulted for record in records):
        yield "unfinished games", True, lambda record: record.ending is None and not record.faulted
