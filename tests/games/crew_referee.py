"""A second statement of The Crew's missions, in plain Python, that shares nothing with the rules file.

It judges a whole list of tricks afresh, and tests token order by trying every order within each trick.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import permutations, product

Card = tuple[str, int]

# fmt: off
TASKS = dict(enumerate([
    1, 2, 2, 3, 0, 3, 3, 3, 0, 4,    4, 4, 0, 4, 4, 0, 2, 5, 5, 2,    5, 5, 5, 6, 6, 0, 3, 6, 0, 6,
    6, 7, 0, 0, 7, 7, 4, 8, 8, 8,    0, 9, 9, 0, 9, 0, 10, 3, 10, 0,
], 1))
# fmt: on
MISSIONS_BY_TOKENS = {
    "1": (11, 19),
    "1 2": (3, 21, 36),
    "1 2 3": (8, 31, 40),
    "1 2 3 4": (15,),
    "1 2 3 4 5": (23,),
    "> >>": (6, 25),
    "> >> >>>": (14, 30, 35, 39, 45, 49),
    "> >> >>> >>>>": (22,),
    "last": (7, 12, 48),
    "1 last": (28,),
}
TOKENS = {mission: text.split() for text, missions in MISSIONS_BY_TOKENS.items() for mission in missions}
DEAD_ZONE = {6, 14, 21, 25, 29, 39}
FIRST_TALK = {18: 2, 30: 2, 19: 3, 28: 3, 38: 3}
DECISION = {20, 27, 37}
DISTRIBUTION = {24, 32, 36, 43}


@dataclass(frozen=True)
class Trick:
    plays: tuple[tuple[int, Card], ...]

    @property
    def cards(self) -> list[Card]:
        return [card for _, card in self.plays]

    @property
    def best(self) -> tuple[int, Card]:
        suit = "rocket" if any(suit == "rocket" for suit, _ in self.cards) else self.cards[0][0]
        return max((play for play in self.plays if play[1][0] == suit), key=lambda play: play[1][1])


@dataclass
class Attempt:
    """What is settled before the first trick."""

    mission: int
    players: int
    deck: list[Card]
    commander: int
    owners: dict[Card, int]
    tokens: dict[Card, str]
    named: list[int] = field(default_factory=list)

    @property
    def length(self) -> int:
        return len(self.deck) // self.players

    def verdict(self, tricks: list[Trick]) -> str:
        """`won`, `lost` or `open`."""
        batches = [[card for card in trick.cards if card in self.owners] for trick in tricks]
        owned = all(
            self.owners[card] == trick.best[0]
            for trick, batch in zip(tricks, batches, strict=True)
            for card in batch
        )
        broken, met = self._special(tricks)
        if broken or not owned or not self._can_be_ordered(batches):
            return "lost"
        if met and sum(map(len, batches)) == len(self.owners):
            return "won"
        return "lost" if len(tricks) == self.length else "open"

    def _can_be_ordered(self, batches: list[list[Card]]) -> bool:
        """Whether the tasks done can begin an order of all tasks that satisfies every token."""
        done = {card for batch in batches for card in batch}
        rest = [self.tokens.get(card, "") for card in self.owners if card not in done]
        for orders in product(*map(permutations, batches)):
            start = [self.tokens.get(card, "") for order in orders for card in order]
            if any(_satisfies(start + list(end)) for end in _arrangements(rest)):
                return True
        return False

    def _special(self, tricks: list[Trick]) -> tuple[bool, bool]:
        """Whether the special condition is broken, and whether it is met."""
        over = len(tricks) == self.length
        winners = [trick.best[0] for trick in tricks]
        winning = [trick.best[1] for trick in tricks]
        unplayed = set(self.deck) - {card for trick in tricks for card in trick.cards}
        rockets = sorted(card for card in self.deck if card[0] == "rocket")
        counts = [winners.count(seat) for seat in range(1, self.players + 1)]
        uneven = max(counts) - min(counts) >= 2

        def taken_by(seat: int) -> set[int]:
            return {number for number, winner in enumerate(winners, 1) if winner == seat}

        def due(*numbers: int) -> set[int]:
            return {number for number in numbers if number <= len(tricks)}

        def by_rocket(seat: int) -> bool:
            return any(winning[number - 1][0] == "rocket" for number in taken_by(seat))

        def ones(cards: list[Card] | set[Card]) -> int:
            return sum(rank == 1 and suit != "rocket" for suit, rank in cards)

        match self.mission:
            case 5:
                return self.named[0] in winners, over
            case 9 | 26:
                needed = 1 if self.mission == 9 else 2
                return ones(winning) + ones(unplayed) < needed, ones(winning) >= needed
            case 13 | 44:
                won = [card for card in winning if card in rockets]
                wasted = any(card not in won and card not in unplayed for card in rockets)
                return wasted or (self.mission == 44 and won != rockets[: len(won)]), len(won) == len(rockets)
            case 16 | 17:
                return any(rank == 9 for _, rank in winning), over or all(rank != 9 for _, rank in unplayed)
            case 29:
                return uneven, over
            case 33:
                tricks_taken = len(taken_by(self.named[0]))
                return tricks_taken > 1 or by_rocket(self.named[0]), over and tricks_taken == 1
            case 34:
                return uneven or not due(1, self.length) <= taken_by(self.commander), over
            case 41:
                return taken_by(self.named[0]) != due(1, self.length) or by_rocket(self.named[0]), over
            case 46:
                takers = {trick.best[0] for trick in tricks for suit, _ in trick.cards if suit == "pink"}
                return bool(takers - {self.named[0]}), over or all(suit != "pink" for suit, _ in unplayed)
            case 48:
                [last] = self.tokens
                return last not in unplayed and not over, over
            case 50:
                opener, closer = self.named
                return taken_by(opener) != due(1, 2, 3, 4) or taken_by(closer) != due(self.length), over
        return False, True


def _arrangements(tokens: list[str]) -> list[tuple[str, ...]]:
    """Every distinct order."""
    if not any(tokens):
        return [tuple(tokens)]
    return [
        (token, *rest)
        for token in dict.fromkeys(tokens)
        for rest in _arrangements(tokens[: tokens.index(token)] + tokens[tokens.index(token) + 1 :])
    ]


def _satisfies(order: list[str]) -> bool:
    arrows = [token for token in order if token.startswith(">")]
    return (
        all(int(token) == position for position, token in enumerate(order, 1) if token.isdigit())
        and arrows == sorted(arrows, key=len)
        and "last" not in order[:-1]
    )
