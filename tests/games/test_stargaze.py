"""What Stargaze's examples cannot say: its components, and whole games beside an independent scorer."""

from __future__ import annotations

import random
from collections import Counter
from itertools import combinations

import pytest

import rulesrun

RING = ["ore", "ice", "gas", "crystal", "dust", "plasma", "water"]


def picture(marker: rulesrun.Piece) -> tuple[frozenset[str], str]:
    return frozenset(marker["resources"]), marker["drawing"]


def points(one: rulesrun.Piece, other: rulesrun.Piece, sought: str, *, by_symbol: bool = False) -> int:
    shared = picture(one)[0] & picture(other)[0]
    if sought not in shared:
        return 0
    if picture(one) == picture(other):
        return 5
    return min(4, 2 * len(shared)) if by_symbol else len(shared)


def test_the_components() -> None:
    state = rulesrun.load("stargaze").start(seed=1)
    assert list(Counter(cluster["design"] for cluster in state.zone("clusters")).values()) == [4] * 12
    assert sorted(star["resource"] for star in state.zone("stars")) == sorted(RING)
    assert Counter(map(picture, state.zone("markers"))) == {
        (frozenset((RING * 2)[first : first + size]), drawing): copies
        for first in range(7)
        for size, drawing, copies in [(1, "a", 2), (2, "a", 2), (4, "a", 1), (4, "b", 1)]
    }
    assert {points(*pair, "ore") for pair in combinations(state.zone("markers"), 2)} == {0, 1, 2, 3, 4, 5}
    assert [state.view(1).zone(name).columns for name in ("clusters", "markers")] == [8, 7]


def test_the_seed_picks_who_starts_unless_the_option_does() -> None:
    by_lot, fixed = rulesrun.load("stargaze", 3), rulesrun.load("stargaze", 3, {"first": 2})
    assert {by_lot.start(seed).player for seed in range(20)} == {1, 2, 3}
    assert {fixed.start(seed).player for seed in range(20)} == {2}


@pytest.mark.parametrize(
    ("name", "players"), [("stargaze", 2), ("stargaze", 6), ("stargaze-every-symbol", 3)]
)
def test_whole_games_score_as_an_independent_count(name: str, players: int) -> None:
    game = rulesrun.load(name, players)
    for seed in range(4):
        table = Table(game.start(seed), random.Random(seed), by_symbol=name != "stargaze")
        table.play()
        outcome = table.state.outcome
        assert outcome.scores == table.scores
        assert outcome.winners == {
            s for s, score in table.scores.items() if score == max(table.scores.values())
        }


class Table:
    """Peeks in order to find most pairs, and keeps its own account of whose turn it is and what is sought."""

    def __init__(self, state: rulesrun.State, chance: random.Random, *, by_symbol: bool) -> None:
        self.state, self.chance, self.by_symbol = state, chance, by_symbol
        self.clusters = dict(enumerate(state.zone("clusters"), 1))
        self.markers = dict(enumerate(state.zone("markers"), 1))
        self.stars = [star["resource"] for star in state.zone("stars")]
        self.scores = dict.fromkeys(range(1, state.game.players + 1), 0)
        self.sets: Counter[int] = Counter()

    def pairs(self) -> list[list[int]]:
        designs = dict.fromkeys(self.clusters.values())
        places = [[place for place, cluster in self.clusters.items() if cluster == d] for d in designs]
        return [group for group in places if len(group) > 1]

    def showing(self, resource: str) -> list[int]:
        return [place for place, marker in self.markers.items() if resource in marker["resources"]]

    def play(self) -> None:
        seat = self.state.player
        while self.pairs() or self.stars:
            if self.pairs():
                self.take_clusters(seat)
            for _ in range(self.sets[seat]):
                if self.stars:
                    self.search(seat)
            seat = seat % len(self.scores) + 1

    def take_clusters(self, seat: int) -> None:
        group = self.chance.choice(self.pairs())
        places = group[: self.chance.randint(2, len(group))]
        wrong = [place for place in self.clusters if place not in group]
        misses = bool(wrong) and len(places) < 4 and self.chance.random() < 0.3
        for place in places + wrong[:misses]:
            self.state.apply(f"flip_cluster {place}", seat)
        if misses:
            return
        if len(places) < min(4, len(self.clusters)):
            self.state.apply("keep", seat)
        self.scores[seat] += {2: 1, 3: 5, 4: 10}[len(places)]
        self.sets[seat] += 1
        for place in places:
            del self.clusters[place]

    def search(self, seat: int) -> None:
        sought = self.stars[0]
        assert [star["resource"] for star in self.state.zone("stars")] == self.stars
        places = self.chance.sample(
            self.showing(sought) if self.chance.random() < 0.5 else list(self.markers), 2
        )
        for place in places:
            self.state.apply(f"flip_marker {place}", seat)
        if won := points(*(self.markers[place] for place in places), sought, by_symbol=self.by_symbol):
            self.scores[seat] += won
            for place in places:
                del self.markers[place]
            self.stars = [star for star in [*self.stars[1:], sought] if len(self.showing(star)) >= 2]
