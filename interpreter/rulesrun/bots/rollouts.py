"""The kernel of `smart`'s search: plays moves out in sampled worlds, with the network in every seat.

All moves under comparison meet the same worlds and the same luck. A rollout runs until the game or the deal
ends. At the horizon, or after so many throws of fresh luck, the network's estimate stands for the rest.

The array `job` has the header below, then each plan's moves, and last the trail.
"""

# ruff: noqa: F821

from rulesrun.bots import network, traits
from rulesrun.bots.inputs.sight import LOTS, TRAIL, hear
from rulesrun.bots.jobs import (
    ACTOR,
    HORIZON,
    NO_MOVE,
    OWN,
    PLAN,
    PLANS,
    POINTS,
    RESULT,
    SEAT,
    SPENT,
    UNDECIDED,
    WON,
    WORLDS,
)
from rulesrun.bots.manners import is_tactful, role
from rulesrun.bots.network import (
    ENTRY,
    ESTIMATE_BITS,
    MOST_MOVES,
    estimate,
    learnt_move,
    open_record,
    score_moves,
)
from rulesrun.bots.standing import is_new_deal, lots_drawn, score_of, scores_digest, standing
from rulesrun.ir.kernels import Array, apply, copy, legal, lowest_bit
from rulesrun.ir.kernels.chance import mix
from rulesrun.ir.kernels.picking import is_listed, nth_move
from rulesrun.machine import ASKING, FAULT, WINNERS
from rulesrun.runtime.knowledge import sampler
from rulesrun.runtime.knowledge.sampler import next_world

STATE_SIZE: int
RUNS_AT: int
PLAYERS: int
SCORING: int
COOPERATIVE: int

THROWS, SHARPNESS, UNIT, WIN, HEADER = range(OWN, OWN + 5)
MOVE_WORK = 20  # the work is counted in inputs, and a move takes about as long as so many


def only_extras(out: Array) -> int:
    """Whether there is nothing to do but decline, signal or pay a price. A rollout declines."""
    first, last = role(out[RUNS_AT + 2]), role(out[RUNS_AT + 2 * out[0] - 2])
    return out[RUNS_AT] == 0 and first == last and (first == traits.SIGNAL or first == traits.COSTLY)


def roll_out(
    job: Array, net: Array, s: Array, out: Array, twin: Array, trial: Array, x: Array, on: Array, plan: int
) -> int:
    """Makes the plan's moves for as long as they are the actor's and legal. Returns the worth."""
    seat, actor, move = job[SEAT], job[ACTOR], job[plan]
    start_score, choices, throws, rest, planned = score_of(s, seat), 0, 0, 0, plan + 1
    for _ in range(8 * job[HORIZON]):
        lots, scores = lots_drawn(s), scores_digest(s)
        hear(s, actor, move)
        apply(s, actor, move)
        job[SPENT] += MOVE_WORK
        throws += lots_drawn(s) != lots
        if s[FAULT] or s[ASKING] == 0 or SCORING and is_new_deal(s, lots, scores):
            break
        actor = lowest_bit(s[ASKING])
        count = legal(s, actor, out)
        if count == 0 or s[FAULT]:
            break
        move = job[planned] if planned < plan + PLAN else NO_MOVE
        if move != NO_MOVE and actor == job[ACTOR] and is_listed(out, move):
            planned += 1
            continue
        planned = plan + PLAN
        if count == 1 or COOPERATIVE and only_extras(out):
            move = nth_move(out, 0)
            continue
        if (choices >= job[HORIZON] or throws >= job[THROWS]) and (COOPERATIVE or actor == job[ACTOR]):
            open_record(s, actor, x, on, 0, 0)
            network.note_offers(out, x, on, 0)
            rest = estimate(net, x, on, 0) * job[UNIT] >> ESTIMATE_BITS
            break
        move = learnt_move(net, s, actor, count, out, twin, trial, x, on, 0, job[SHARPNESS])
        job[SPENT] += network.inputs_in(x, on, 0)
        choices += 1
    job[WON] = s[WINNERS] >> seat & 1 if s[ASKING] == 0 and not s[FAULT] else UNDECIDED
    job[POINTS] = score_of(s, seat) - start_score
    return standing(s, seat, job[WIN]) + rest


def draw_world(job: Array, w: Array, blanked: Array, world: Array, out: Array, x: Array) -> None:
    next_world(w, blanked, world, out)
    job[SPENT] += 4 * (w[sampler.HEAPS_AT] - w[sampler.SLOTS_AT]) // sampler.SLOT
    for word in range(TRAIL * PLAYERS):
        world[STATE_SIZE + word] = job[HEADER + PLAN * job[PLANS] + word]
    x[LOTS] = mix(w[sampler.LOTS] ^ 1)


def compare(
    job: Array,
    w: Array,
    blanked: Array,
    world: Array,
    s: Array,
    out: Array,
    net: Array,
    twin: Array,
    trial: Array,
    x: Array,
    on: Array,
    results: Array,
    worlds: int,
    spend: int,
) -> None:
    """Plays every plan out in one world after another, until there are enough or the work is spent."""
    while job[WORLDS] < worlds and job[SPENT] < spend:
        draw_world(job, w, blanked, world, out, x)
        lots = x[LOTS]
        for plan in range(job[PLANS]):
            x[LOTS] = lots
            copy(s, world, STATE_SIZE + TRAIL * PLAYERS)
            at = RESULT * (job[WORLDS] * job[PLANS] + plan)
            results[at] = roll_out(job, net, s, out, twin, trial, x, on, HEADER + PLAN * plan)
            results[at + 1], results[at + 2] = job[WON], job[POINTS]
        job[WORLDS] += 1


def rate(
    job: Array,
    w: Array,
    blanked: Array,
    world: Array,
    s: Array,
    out: Array,
    net: Array,
    twin: Array,
    trial: Array,
    x: Array,
    on: Array,
    results: Array,
    worlds: int,
    spend: int,
) -> None:
    """For each plan's first move: the network's score, and whether it is tactful."""
    draw_world(job, w, blanked, world, out, x)
    lots = x[LOTS]
    for first in range(0, job[PLANS], MOST_MOVES):
        moves = min(job[PLANS] - first, MOST_MOVES)
        x[LOTS] = lots
        legal(world, job[ACTOR], out)
        open_record(world, job[ACTOR], x, on, 0, moves)
        network.note_offers(out, x, on, 0)
        on[network.MOVES] = moves
        for n in range(moves):
            move = job[HEADER + PLAN * (first + n)]
            on[network.HEADER + ENTRY * n + network.MOVE] = move
            results[2 * (first + n) + 1] = not COOPERATIVE or is_tactful(world, job[ACTOR], x, move)
        score_moves(net, world, out, twin, trial, x, on, 0)
        for n in range(moves):
            results[2 * (first + n)] = on[network.HEADER + ENTRY * n + network.SCORE]
    job[WORLDS] = 1
