"""A tally counts the very games that the runtime plays, however the work is split."""

from collections import Counter
from contextlib import closing

import pytest
from attrs import evolve

from rulesrun.bots import play, seat_bots
from rulesrun.playtest.simulation import batches, playouts, workers
from rulesrun.playtest.simulation.batches import play_batch
from rulesrun.playtest.simulation.job import Job, Rules
from rulesrun.playtest.simulation.playouts import Measure
from rulesrun.playtest.simulation.workers import LocalWorkers, simulate
from tests.playtest.simulation.sample_games import COINS, TROUBLE, saved

WIDE_SCORES = """game "Wide"
players 2
highest score wins
phase playing:
  each player: your score = 1000 * random(1..1000) + random(1..1000) - 500000
"""


def random_job(name, players, **settings):
    return Job(Rules.read(name), ("random",) * players, **settings)


@pytest.fixture(scope="module")
def hearts():
    """It has choices made at once, rules that bite, and scores."""
    return random_job("hearts", 4, options=(("deals", "2"),), record=True)


@pytest.mark.parametrize(
    ("name", "players", "options"),
    [
        ("hearts", 4, (("deals", "2"),)),
        ("crew-two-players", 2, (("mission", "4"),)),
        ("euchre", 4, (("deals", "1"),)),
    ],
)
def test_each_game_is_the_one_that_its_seed_plays(name, players, options):
    job = random_job(name, players, options=options, engine="python", record=True)
    tally = play_batch(job, range(5, 11))
    actions = Counter()
    for record, seed in zip(tally.records, range(5, 11), strict=True):
        state = job.game.start(seed)
        outcome = play(state, seat_bots(job.seats, seed))
        actions.update(move.name for move in state.history)
        assert (record.seed, record.winners, record.moves) == (seed, outcome.winners, state.move_count)
        assert record.scores == tuple(outcome.scores[side + 1] for side in range(len(record.scores)))
    uses = zip(job.game.machine.actions, tally.uses, strict=False)
    assert {action.declaration.name: use.times.total for action, use in uses if use.games} == actions


def test_engines_batches_and_slices_change_nothing(hearts, monkeypatch):
    whole = play_batch(hearts, range(12))
    assert play_batch(evolve(hearts, engine="python"), range(12)) == whole
    assert play_batch(hearts, range(5)) + play_batch(hearts, range(5, 12)) == whole
    monkeypatch.setattr(batches, "_FIRST_FUEL", 1)
    monkeypatch.setattr(batches, "SLICE_SECONDS", 1e-12)
    assert play_batch(hearts, range(12)) == whole


def test_threads_change_nothing_and_records_outlast_their_buffer(hearts):
    seeds = range(3 * playouts.RECORDS_SIZE // 8)
    with closing(LocalWorkers(3)) as three:
        tally = simulate(hearts, seeds, three)
    assert tally == play_batch(hearts, seeds)
    assert [record.seed for record in tally.records] == list(seeds)


def test_processes_change_nothing_and_need_no_files(tmp_path, monkeypatch):
    job = random_job(saved(tmp_path, COINS), 2, engine="python")
    (tmp_path / "game.rules").unlink()
    monkeypatch.setattr(workers, "_WORTH_PROCESSES_SECONDS", 0)
    with closing(LocalWorkers(2)) as two:
        assert simulate(job, range(500), two) == play_batch(job, range(500))
        assert two._processes


def test_games_between_bots_with_views_are_counted_alike(tmp_path, hearts):
    """`RANDOM` names the same bot, but is not known to play inside the kernel."""
    trouble = random_job(saved(tmp_path, TROUBLE), 1, engine="python", move_limit=20, record=True)
    for job, seeds in ((trouble, range(30)), (hearts, range(3))):
        assert play_batch(evolve(job, seats=("RANDOM",) * len(job.seats)), seeds) == play_batch(job, seeds)


def test_ever_new_scores_keep_exact_means_in_bounded_memory(tmp_path):
    job = random_job(saved(tmp_path, WIDE_SCORES), 2, record=True)
    tally = play_batch(job, range(20_000))
    scores, spread = [record.scores[0] for record in tally.records], tally[Measure.SCORE]
    assert (spread.moments.total, spread.extremes) == (sum(scores), (min(scores), max(scores)))
    assert spread.bins.total() == 20_000
    assert len(spread.bins) < len(set(scores)) * 0.8
