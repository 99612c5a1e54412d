"""The `smart` bot beside OpenSpiel's information-set Monte Carlo tree search, on single deals of Hearts."""

import time
from statistics import mean, median, stdev

import pytest

import rulesrun
from rulesrun.bots.classic.search import Search
from rulesrun.bots.race import Plan
from rulesrun.runtime.knowledge.tracking import knowledge_of
from tests.benchmarks.bot_strength import SMART, Timed, seeds
from tests.games.open_spiel_peers import Hearts

pyspiel = pytest.importorskip("pyspiel")

EXPLORATION = 10.0  # for rewards from 0 to 26


@pytest.fixture(scope="module")
def hearts():
    return rulesrun.load("hearts", options={"deals": 1, "passing": False})


def deal(game, seed):
    state = game.start(seed)
    peer = Hearts(pyspiel.load_game("hearts(pass_cards=false)"), state)
    peer.settle_chance()
    return state, peer


def ismcts(simulations, seed=1):
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    policy = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    return pyspiel.ISMCTSBot(seed, evaluator, EXPLORATION, simulations, -1, policy, False, False)


def play(game, seed, our_seats, ours, theirs, their_seconds):
    """Both programs follow the same deal. Returns the mean penalty points of our seats and of theirs."""
    state, peer = deal(game, seed)
    while state.outcome is None:
        seat = state.player
        actions = peer.moves(seat)
        if seat in our_seats or len(actions) == 1:
            text = ours.choose(state.view(seat)).text
        else:
            started = time.process_time()
            action = theirs.step(peer.state)
            their_seconds.append(time.process_time() - started)
            text = peer.text(action, seat)
        state.apply(text)
        peer.state.apply_action(actions[text])
    scores = state.outcome.scores
    return [mean(scores[seat] for seat in scores if (seat in our_seats) == side) for side in (True, False)]


def test_playouts_beside_ismcts_simulations(hearts, row):
    """From the same positions, early in a deal. Ours count all that a decision costs, sampling included."""
    ours, theirs = [], []
    rulesrun.bot("classic").prepare(hearts)
    for seed in seeds(15):
        state, peer = deal(hearts, seed)
        while state.move_count < 4:
            move = state.apply(state.legal_actions()[0])
            peer.state.apply_action(peer.moves(move.seat)[move.text])
        started = time.process_time()
        view = state.view(state.player)
        search = Search(view, knowledge_of(view), SMART.policy, 10_000, seed)
        search.compare([Plan(move) for move in view.moves])
        ours.append(search.played / (time.process_time() - started))
        started = time.process_time()
        ismcts(300).step(peer.state)
        theirs.append(300 / (time.process_time() - started))
    row("Hearts playouts, sampling included", median(ours), median(theirs), unit="a second", goal=5)


@pytest.mark.parametrize(("budget", "deals"), [(SMART.budget, 150), (10 * SMART.budget, 30)])
def test_hearts_against_ismcts_at_equal_time(hearts, row, budget, deals, learning):
    """Two seats each. Every deal is played twice, with the seats exchanged."""
    SMART.prepare(hearts)
    ours, simulations = Timed(rulesrun.bot("smart", budget=budget)), 50
    for _ in range(2):
        their_seconds = []
        for seed in range(3):
            play(hearts, seed, (1, 3), ours, ismcts(simulations), their_seconds)
        simulations = round(1.1 * simulations * mean(ours.seconds) / mean(their_seconds))
    ours, theirs, their_seconds = Timed(ours.bot), ismcts(simulations), []
    pairs = [
        [play(hearts, seed, seats, ours, theirs, their_seconds) for seats in ((1, 3), (2, 4))]
        for seed in seeds(deals)
    ]
    points = [mean(game[side] for pair in pairs for game in pair) for side in (0, 1)]
    gaps = [mean(their - our for our, their in pair) for pair in pairs]
    print(
        f"\nsmart:{budget}: {points[0]:.2f} points at {1000 * mean(ours.seconds):.1f} ms a move; "
        f"ISMCTS with {simulations} simulations: {points[1]:.2f} at {1000 * mean(their_seconds):.1f} ms; "
        f"difference {mean(gaps):.2f} ± {1.96 * stdev(gaps) / deals**0.5:.2f}"
    )
    row(f"Hearts, smart:{budget} against ISMCTS", points[0], unit="points", goal=round(points[1], 2))


@pytest.mark.parametrize(("name", "options"), [("gin-rummy", {"deals": 1}), ("dou-dizhu", {})])
def test_a_move_among_groups(name, options, row, learning):
    game, timed = rulesrun.load(name, options=options), Timed(SMART)
    SMART.prepare(game)
    for seed in seeds(5):
        rulesrun.play(game.start(seed), timed)
    row(f"smart in {name}, slowest move of five deals", max(timed.seconds), unit="s", goal=0.3)
