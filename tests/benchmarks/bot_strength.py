"""Prints the tables of docs/bots.md: `python -m tests.benchmarks.bot_strength TABLE[:GAMES[:GAME]]...`

Each takes minutes, so none is part of `make bench`. Only the times depend on the machine.
Training uses seeds above 2**62, and the bot was tuned on seeds below 10,000.
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean, stdev

import rulesrun
from rulesrun.bots import seat_bot
from rulesrun.playtest.statistics import proportion
from rulesrun_dsl.loading import shipped
from tests.benchmarks.exact_yacht import ALL_OPEN, score_without_luck, solution

FIRST_SEED = 1_000_001
SMART = rulesrun.bot("smart")
BOTS = Path(__file__).parents[1] / "bots"


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def share(hits, count):
    estimate = proportion(hits, count)
    return f"{100 * estimate.value:.1f}% ({100 * estimate.low:.0f}-{100 * estimate.high:.0f})"


def average(values):
    return f"{mean(values):.2f} ± {1.96 * stdev(values) / len(values) ** 0.5:.2f}"


class Timed:
    def __init__(self, bot, seconds=None):
        self.bot, self.seconds = bot, [] if seconds is None else seconds

    def choose(self, view):
        started = time.process_time()
        move = self.bot.choose(view)
        if len(view.moves) > 1:
            self.seconds.append(time.process_time() - started)
        return move


def times(seconds):
    return f"{1000 * mean(seconds):.0f} ms, at most {1000 * max(seconds):.0f}"


def prepared(name, **settings):
    game = rulesrun.load(name, **settings)
    SMART.prepare(game)
    return game


def fly(mission, deals, names=("smart",) * 4):
    """How many were won, what was said, and how long the choices took."""
    game = prepared("crew", players=4, options={"mission": mission})
    counts, seconds = Counter(), []
    for seed in deals:
        state = game.start(seed)
        bots = [Timed(seat_bot(names[(seat + seed) % 4], seed, seat), seconds) for seat in range(1, 5)]
        while state.outcome is None:
            seat = state.to_move[0]
            move = bots[seat - 1].choose(state.view(seat))
            if move.name == "communicate":
                counts.update(kinds_of_signal(state, move))
            state.apply(move, seat)
        counts.update(won=bool(state.outcome.winners), distress=state.variable("distress") is not None)
    return counts, seconds


def kinds_of_signal(state, move):
    card, tasks = move.parts[0].piece, [task for seat in range(1, 5) for task in state.zone("tasks", seat)]
    of_colour = [task["rank"] for task in tasks if task["suit"] == card["suit"]]
    is_alone = sum(other["suit"] == card["suit"] for other in state.zone("hand", move.seat)) == 1
    yield "signals"
    yield "before the first trick" if state.variable("trick_number") == 0 else "later"
    if not of_colour:
        yield "without a task"
    else:
        yield "a task card" if card["rank"] in of_colour else "a singleton" if is_alone else "another card"


def crew(count=200, mission=10):
    counts, seconds = fly(int(mission), seeds(count))
    line(f"Mission {mission}", share(counts.pop("won"), count), times(seconds), dict(counts))


def missions(count=20):
    """Each has deals of its own."""
    won = {}
    for mission in range(1, 51):
        won[mission] = fly(mission, seeds(50 * count)[mission - 1 :: 50])[0]["won"]
        line(mission, f"{won[mission]} of {count}")
    line("All", share(sum(won.values()), 50 * count))


def mixed(count=300):
    for name in ("smart", "classic"):
        won = fly(10, seeds(count), (name, "classic", "classic", "classic"))[0]["won"]
        line(f"`{name}` beside three of `classic`", share(won, count))


def hanabi(count=200, players=None):
    for each in [int(players)] if players else (2, 3, 4, 5):
        game = prepared("hanabi", players=each)
        line(each, average([rulesrun.play(game.start(seed), "smart").scores[1] for seed in seeds(count)]))


def leduc(count=500):
    """Each game of ten hands is played twice, with the seats exchanged."""
    import pyspiel

    from tests.games.open_spiel_peers import Leduc

    theirs, game, lots = pyspiel.load_game("leduc_poker"), prepared("leduc-poker"), random.Random(1)
    solver = pyspiel.CFRPlusSolver(theirs)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()

    class Hand(Leduc):
        def in_turn(self, ours, seats=None):
            return super().in_turn(ours, (ours.player, 3 - ours.player))

    def chips(seed, seat):
        state, ours, peer = game.start(seed), seat_bot("smart", seed, seat), None
        while state.outcome is None:
            if peer is None or peer.state.is_terminal():
                peer = Hand(theirs, state)
            peer.settle_chance()
            if state.player == seat:
                action = ("fold", "call", "raise").index(ours.choose(state.view(seat)).text)
            else:
                actions, odds = zip(*policy.get_state_policy(peer.state), strict=True)
                (action,) = lots.choices(actions, odds)
            state.apply(peer.text(action, state.player))
            peer.state.apply_action(action)
        return state.outcome.scores[seat]

    line("Chips lost a hand", average([-(chips(seed, 1) + chips(seed, 2)) / 20 for seed in seeds(count)]))


def rivals(count=100, only=None):
    """The strategy plays a variant that declares it, in step, so that `smart` cannot learn from it."""
    for path in sorted((BOTS / "rivals").glob(f"{only or '*'}-rival.rules")):
        name = path.stem.removesuffix("-rival")
        plain = path.with_name(f"{name}.rules")
        players = 1 if name == "yacht" else None
        game, variant = (
            prepared(plain if plain.exists() else name, players=players),
            rulesrun.load(path, players=players),
        )
        results, seconds = [], []
        for seed in seeds(count):
            seat, states = 1 + seed % game.players, (game.start(seed), variant.start(seed))
            bots = {
                each: seat_bot("rival", seed, each, variant.rulebook) for each in range(1, game.players + 1)
            }
            bots[seat] = Timed(seat_bot("smart", seed, seat), seconds)
            while states[0].outcome is None:
                mover = states[0].to_move[0]
                text = bots[mover].choose(states[mover != seat].view(mover)).text
                for state in states:
                    state.apply(text, mover)
            results.append(result_of(states[0].outcome, [seat], game))
        line(name, game.players, *summary(results, game), times(seconds))


def yacht(count=100):
    games = {
        "smart": prepared("yacht", players=1),
        "rival": rulesrun.load(BOTS / "rivals" / "yacht-rival.rules", players=1),
    }
    for name, game in games.items():
        bots = {seed: seat_bot(name, seed, 1, game.rulebook) for seed in seeds(count)}
        line(name, average([score_without_luck(game.start(seed), bot) for seed, bot in bots.items()]))
    line("Perfect play", f"{solution().to_come[ALL_OPEN]:.2f}")


def result_of(outcome, side, game):
    """The side's share of the win, and its lead over the average rival. An unfinished game is a tie."""
    if outcome is None:
        return len(side) / game.players, 0
    scores, sign = outcome.scores, -1 if game.rulebook.scoring == "lowest" else 1
    theirs = [score for seat, score in scores.items() if seat not in side]
    lead = sign * (mean(scores[seat] for seat in side) - mean(theirs or [0])) if scores else 0
    return len(outcome.winners & set(side)) / max(len(outcome.winners), 1), lead


def summary(results, game):
    wins, leads = zip(*results, strict=True)
    even = f"{100 / (game.machine.teams or game.players):.0f}%"
    return average([100 * each for each in wins]), even, average(leads) if any(leads) else "-"


def against(game, name, others, count):
    """One seat or team is `name`. Each deal is played from every side."""
    results, seconds, sides = [], [], game.machine.teams or game.players
    for number in range(count):
        seed, seats = FIRST_SEED + number // sides, range(1, game.players + 1)
        side = [seat for seat in seats if (seat - 1) % sides == number % sides]
        ours = {seat: Timed(seat_bot(name, seed, seat), seconds) for seat in side}
        outcome = rulesrun.play(game.start(seed), dict.fromkeys(seats, others) | ours, move_limit=3000)
        results.append(result_of(outcome, side, game))
    return results, seconds


def classics(count=60, only=None):
    """Against `classic`. A game with the option `deals` lasts one deal."""
    for name in only.split(",") if only else shipped.games():
        game = rulesrun.load(name)
        if game.rulebook.cooperative or game.rulebook.draft.heading.kind != "game":
            continue
        game = prepared(name, options={"deals": 1} if "deals" in game.options else {})
        rulesrun.bot("classic").prepare(game)
        results, seconds = against(game, "smart", "classic", count)
        line(name, game.players, count, *summary(results, game), times(seconds))


def recall(count=10):
    """How many clusters were in the sets that were kept."""
    game = rulesrun.load("stargaze", players=2)
    for name in ("classic", "smart", "smart:recall=all"):
        sizes = Counter()
        for seed in seeds(count):
            state, held = game.start(seed), 0
            while state.outcome is None:
                rulesrun.play(state, name, move_limit=1)
                before, held = held, sum(len(state.zone("kept", seat)) for seat in (1, 2))
                sizes.update([held - before] * (held > before))
        line(name, dict(sorted(sizes.items())))


if __name__ == "__main__":
    tables = {
        each.__name__: each
        for each in (crew, missions, mixed, hanabi, leduc, rivals, yacht, classics, recall)
    }
    for argument in sys.argv[1:] or tables:
        name, *rest = argument.split(":")
        tables[name](*map(int, rest[:1]), *rest[1:])
