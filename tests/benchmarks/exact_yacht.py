"""Solves Yacht for one player, so that a bot can be judged by its choices and not by its dice."""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np

BOXES = (
    *("ones", "twos", "threes", "fours", "fives", "sixes"),
    *("full_house", "four_of_a_kind", "little_straight", "big_straight", "choice", "yacht"),
)
ALL_OPEN = (1 << len(BOXES)) - 1
THROWS = list(combinations_with_replacement(range(1, 7), 5))
KEEPS = [kept for size in range(6) for kept in combinations_with_replacement(range(1, 7), size)]


def points_of(pips):
    counts = Counter(pips)
    commonest, most = counts.most_common(1)[0]
    return [
        *(n * counts[n] for n in range(1, 7)),
        sum(pips) * (sorted(counts.values()) == [2, 3]),
        4 * commonest * (most >= 4),
        30 * (pips == (1, 2, 3, 4, 5)),
        30 * (pips == (2, 3, 4, 5, 6)),
        sum(pips),
        50 * (most == 5),
    ]


class Solution:
    """`to_come` has the best mean score for each set of open boxes, as bits."""

    def __init__(self):
        self.points = np.array([points_of(pips) for pips in THROWS])
        self.chances = np.zeros((len(KEEPS), len(THROWS)))
        for row, kept in enumerate(KEEPS):
            for thrown in product(range(1, 7), repeat=5 - len(kept)):
                self.chances[row, THROWS.index(tuple(sorted(kept + thrown)))] += 6.0 ** -len(thrown)
        masks = list(product((0, 1), repeat=5))
        self.keeps = np.array(
            [[KEEPS.index(tuple(np.compress(mask, pips))) for mask in masks] for pips in THROWS]
        )
        self.to_come = np.zeros(ALL_OPEN + 1)
        for boxes in range(1, ALL_OPEN + 1):
            self.to_come[boxes] = self.chances[0] @ self.worths(boxes, 2)

    def filling(self, boxes, box):
        return self.points[:, box] + self.to_come[boxes ^ 1 << box]

    def worths(self, boxes, throws_left):
        """Of each throw."""
        if throws_left:
            return (self.chances @ self.worths(boxes, throws_left - 1))[self.keeps].max(axis=1)
        return np.max([self.filling(boxes, box) for box in range(len(BOXES)) if boxes >> box & 1], axis=0)


solution = cache(Solution)


def score_without_luck(state, bot):
    """Plays a game. Returns the best mean score, less what each of the bot's choices gave away."""
    exact, boxes = solution(), ALL_OPEN
    score = exact.to_come[boxes]
    while state.outcome is None:
        pips = tuple(sorted(die["pips"] for die in state.zone("tray")))
        throw, left, move = THROWS.index(pips), state.variable("throws_left"), bot.choose(state.view(1))
        name, *words = move.text.split()
        score -= exact.worths(boxes, left)[throw]
        if name == "fill":
            box = BOXES.index("_".join(words))
            score += exact.filling(boxes, box)[throw]
            boxes ^= 1 << box
        else:
            kept = tuple(sorted((Counter(pips) - Counter(map(int, words))).elements()))
            score += exact.chances[KEEPS.index(kept)] @ exact.worths(boxes, left - 1)
        state.apply(move, 1)
    return score
