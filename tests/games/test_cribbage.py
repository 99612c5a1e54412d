"""Whole games of Cribbage against a scorer that shares nothing with the rules file."""

import random
from itertools import combinations

import pytest

import rulesrun

ORDER = ["ace", *range(2, 11), "jack", "queen", "king"]


def height(card):
    return ORDER.index(card["rank"]) + 1


def pips(cards):
    return sum(min(10, height(card)) for card in cards)


def is_run(cards):
    heights = sorted(map(height, cards))
    return heights == list(range(heights[0], heights[0] + len(cards)))


def show(hand, starter, is_crib):
    five = [*hand, starter]
    groups = [group for size in range(2, 6) for group in combinations(five, size)]
    runs = [len(group) for group in groups if len(group) > 2 and is_run(group)]
    points = 2 * sum(pips(group) == 15 for group in groups)
    points += 2 * sum(height(a) == height(b) for a, b in combinations(five, 2))
    points += sum(length for length in runs if length == max(runs))
    points += sum(card["rank"] == "jack" and card["suit"] == starter["suit"] for card in hand)
    if len({card["suit"] for card in five}) == 1:
        return points + 5
    return points + 4 * (len({card["suit"] for card in hand}) == 1 and not is_crib)


def pegged(pile):
    tails = [pile[-size:] for size in range(1, len(pile) + 1)]
    alike = max(len(tail) for tail in tails if len(set(map(height, tail))) == 1)
    run = max((len(tail) for tail in tails if len(tail) > 2 and is_run(tail)), default=0)
    return alike * (alike - 1) + run + 2 * (pips(pile) in (15, 31))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_deal_scores_as_the_rules_of_cribbage_say(players):
    game = rulesrun.load("cribbage", players=players, options={"deals": 1})
    seats = range(1, players + 1)
    for seed in range(60):
        chance, state = random.Random(seed), game.start(seed)
        while not state.zone("starter"):
            state.apply(chance.choice(state.legal_actions()))
        (starter,) = state.zone("starter")
        hands = {seat: state.zone("hand", seat) for seat in seats}
        points = {seat: show(hands[seat], starter, False) for seat in seats}
        points[players] += show(state.zone("crib"), starter, True) + 2 * (starter["rank"] == "jack")
        pile, seat = [], players
        while any(hands.values()):
            seat = seat % players + 1
            fitting = [card for card in hands[seat] if pips([*pile, card]) <= 31]
            if fitting:
                assert state.player == seat
                assert sorted(map(str, state.legal_actions())) == sorted(f"play {card}" for card in fitting)
                pile.append(chance.choice(fitting))
                hands[seat].remove(pile[-1])
                state.apply(f"play {pile[-1]}")
                points[seat] += pegged(pile)
                if all(pips([*pile, card]) > 31 for hand in hands.values() for card in hand):
                    points[seat] += pips(pile) < 31
                    pile = []
        if players == 4:
            points = {seat: points[seat] + points[(seat + 1) % 4 + 1] for seat in seats}
        assert state.outcome.scores == points
