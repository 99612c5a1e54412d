"""In every shipped game a seat's knowledge keeps the truth, its samples fit, and secrets do not reach it."""

from __future__ import annotations

import random

import pytest

import rulesrun
from rulesrun import IllegalAction, PlayError, State
from rulesrun.runtime.knowledge import tracking, worlds
from rulesrun.runtime.knowledge.tracking import knowledge_of
from tests.bots.checks import SHIPPED, allows, random_positions, rulebook, shipped
from tests.conformance.checks import check_pieces
from tests.conformance.secrecy import _rename

HARD_SETUPS = [
    ("crew", 4, {"mission": 6}),
    ("crew", 3, {"mission": 12}),
    ("crew-two-players", 2, {"mission": 46}),
    ("crazy-eights", 7, {"big_deck": True, "specials": True}),
    ("hearts", 4, {"spare_the_queen": True, "any_club_opens": True}),
]
SETUPS = [(name, None, {}) for name in SHIPPED] + HARD_SETUPS
EVERY_SETUP = [(name, n, {}) for name in SHIPPED for n in rulebook(name).player_counts] + HARD_SETUPS


def label(setup):
    name, players, options = setup
    return "-".join(map(str, filter(None, [name, players, *options.values()])))


@pytest.fixture(autouse=True)
def never_loses_track(monkeypatch):
    """Starting afresh from the table would hide a wrong deduction."""
    for module in (tracking, worlds):
        monkeypatch.setattr(module, "at_a_glance", lambda view: pytest.fail("knowledge lost track"))


def check_game(setup, seed, moves, close_looks):
    name, players, options = setup
    game, lots = shipped(name, players, **options), random.Random(seed)
    positions = list(random_positions(game, seed, moves))
    for viewer in (1 + seed % game.players, "spectator"):
        for state in positions:
            assert allows(knowledge_of(state.view(viewer)), state), f"after {state.history}"
    for state in lots.sample(positions, min(close_looks, len(positions))):
        seat = state.to_move[-1]
        view, world = state.view(seat), state.view(seat).sample(seed)
        check_pieces(world)
        assert world.view(seat) == view
        assert allows(knowledge_of(view), world)
        twin = state.clone()
        twin.rewrite(world.array)
        bot = rulesrun.bot("smart", seed, budget=2)
        assert bot.choose(twin.view(seat)) == bot.choose(view)
        check_facts_follow_from_events(state.clone(), twin, seat, lots)


def check_facts_follow_from_events(state, twin, seat, lots):
    for _ in range(12):
        if state.outcome:
            return
        move = state.apply(lots.choice(state.legal_actions()))
        try:
            twin.apply(move.text, move.seat)
        except (IllegalAction, PlayError):
            return
        one, other = state.view(seat).log, twin.view(seat).log
        if one.latest != other.latest:
            return
        assert one.evidence == other.evidence, f"`{move}` tells seat {seat} more than its events do"


@pytest.mark.parametrize("setup", SETUPS, ids=label)
def test_game(setup):
    check_game(setup, seed=1, moves=70, close_looks=1)


@pytest.mark.slow
@pytest.mark.parametrize("setup", EVERY_SETUP, ids=label)
def test_game_at_length(setup):
    for seed in (2, 3):
        check_game(setup, seed, moves=300, close_looks=3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("crew", {"mission": 16}),
        ("crew", {"mission": 29}),
        ("hearts", {"passing": False}),
        ("spades", {}),
        ("hanabi", {}),
    ],
)
def test_a_sample_could_have_been_the_deal(name, options):
    """Dealt like the sample, the game allows the same moves and tells the seat the same, voids and all."""
    game = shipped(name, **options)
    for seed in range(3):
        positions = list(random_positions(game, seed, 36))
        start, state = positions[0], positions[-1]
        if any(move.name == "pass_card" for move in state.history):
            start = next(p for p in positions if p.move_count and len(p.to_move) == 1 and _has_passed(p))
        for seat in (1, 2):
            twin = _dealt_like(start, state, state.view(seat).sample(seed))
            for move in state.history[start.move_count :]:
                twin.apply(move.text, move.seat)
            assert twin.view(seat) == state.view(seat)


def _has_passed(state: State) -> bool:
    return state.history[-1].name == "pass_card" and state.legal_actions()[0].name != "pass_card"


def _dealt_like(start: State, now: State, world: State) -> State:
    machine, array = start.game.machine, start.array
    for kind in machine.kinds.values():
        names = {}
        for zone in (machine.zones[index] for index in kind.zones):
            true, drawn = zone.pieces(now.array), zone.pieces(world.array)
            if zone.declaration.shape == "set":
                true, drawn = [p for p in true if p not in drawn], [p for p in drawn if p not in true]
            names |= dict(zip(true, drawn, strict=True))
        _rename(machine, array, kind, {old: new for old, new in names.items() if old != new})
    twin = start.clone()
    twin.rewrite(array)
    return twin


def test_the_check_notices_a_false_belief():
    state = shipped("hearts").start(1)
    knowledge = knowledge_of(state.view(1))
    assert allows(knowledge, state)
    assert not allows(knowledge, shipped("hearts").start(2))
