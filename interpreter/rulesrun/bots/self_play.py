"""The kernel of training: the network plays all seats, and the gradient of what each seat gained is added up.

This is policy gradient with a learnt baseline and generalised advantage estimation. A stretch of play ends
with the game, with a deal, or when `on` is full. The game in `s` goes on in the next call.
"""

# ruff: noqa: F821

from rulesrun.bots import network, traits
from rulesrun.bots.inputs.sight import LOTS, NOTED, ROOM, clear_trail, hear
from rulesrun.bots.manners import role
from rulesrun.bots.network import ENTRY, ESTIMATE_BITS, SCORE_BITS, estimate, inputs_in, learnt_move
from rulesrun.bots.standing import is_new_deal, lots_drawn, score_of, scores_digest, standing
from rulesrun.ir.kernels import Array, apply, begin, legal, lowest_bit
from rulesrun.ir.kernels.chance import below
from rulesrun.ir.kernels.lanes import GRADIENT_ROW, ROW, add_to_rows, back_from_dot, lane_of, scaled
from rulesrun.ir.kernels.picking import nth_move
from rulesrun.machine import ACTION_SHIFT, ASKING, FAULT, WINNERS

PLAYERS: int
SEATS: int
COOPERATIVE: int
SCORING: int
ZEROS_AT: int
SCORES_ROW: int
VALUE_ROWS_AT: int
VALUE_ROW: int
MARKS_AT: int  # in `gradients`: for each input, how often it has been on

# The job: what is asked, what goes on from call to call, and what is counted. The set-ups follow it, as the
# addresses of the open options and then their values in each.
QUOTA, UNIT, SPREAD, WIN, ENTROPY, TRACE, CURIOSITY, PATIENCE, SHARPNESS, OPTIONS, SET_UPS = range(11)
MOVES_MADE, FIRST_SCORES, SET_UP, STINT_LEFT = range(11, 15)
WORK, CHOICES, GAMES, WON, POINTS, GAINED, DEALS, ADVANTAGES, RETURNS, DOUBT = range(15, 25)
HEADER = 25

ONE = 1 << 12  # of a slope, and of the job's fractions
DISCOUNT = ONE - ONE // 400
LONGEST_GAME = 2000
RESERVE = 20_000  # of `on`, for one more record
_STINT = 20_000  # of work on one set-up, so that those which are lost at once get their share
_CHOICES_A_PULL = 8
_SLOPE = network.MOVE_ODDS
_LEAST_SLOPE = ONE // 16
_MOVE_WORK = 20  # about as long as so many inputs take
_SLOPES_AT = 2 * ROW  # after the network's scratch
_SUMS_AT = _SLOPES_AT + GRADIENT_ROW
_LATER_AT = _SUMS_AT + GRADIENT_ROW  # for each player: standing, estimate and advantage at their next choice
SCRATCH = _LATER_AT
LATER = 3
_UNKNOWN = -1 << 62


def price(move: int, win: int) -> int:
    return win // traits.COSTLY_SHARE if role(move) == traits.COSTLY else 0


def seats_points(s: Array) -> int:
    total = 0
    for seat in range(SEATS):
        total += score_of(s, seat)
    return total


def start_game(job: Array, s: Array, x: Array) -> None:
    if job[STINT_LEFT] <= 0:
        job[SET_UP], job[STINT_LEFT] = below(x, LOTS, job[SET_UPS]), _STINT
    values = HEADER + job[OPTIONS] * (1 + job[SET_UP])
    for option in range(job[OPTIONS]):
        s[job[HEADER + option]] = job[values + option]
    begin(
        s, below(x, LOTS, 1 << 31) | below(x, LOTS, 1 << 30) << 31 | 1 << 62
    )  # apart from seeds that people type
    clear_trail(s)
    job[MOVES_MADE], job[FIRST_SCORES] = 0, seats_points(s)


def mark(gradients: Array, on: Array, first: int, end: int) -> None:
    for index in range(first, end):
        gradients[MARKS_AT + on[index]] += 1


def find_slopes(job: Array, x: Array, on: Array, at: int, advantage: int) -> None:
    """Writes each move's slope in the place of its odds.

    They must add up to exactly 0. Raising all scores alike changes no choice, so nothing would push back
    against an error of rounding, and the weights would grow until their sums overflow.
    """
    entries, end = at + network.HEADER, at + network.HEADER + ENTRY * on[at + network.MOVES]
    total, chosen, mean, rest = on[at + network.ODDS_SUM], on[at + network.CHOSEN], 0, 0
    for entry in range(entries, end, ENTRY):
        mean += on[entry + network.MOVE_ODDS] * on[entry + network.SCORE]
    mean //= total
    job[DOUBT] += ONE - on[chosen + network.MOVE_ODDS] * ONE // total
    curiosity = job[CURIOSITY] // on[at + network.MOVES]
    for entry in range(entries, end, ENTRY):
        pull = advantage + job[CURIOSITY] + (job[ENTROPY] * (on[entry + network.SCORE] - mean) >> SCORE_BITS)
        slope = (
            0 if entry == chosen else curiosity - (on[entry + network.MOVE_ODDS] * pull + total // 2) // total
        )
        if abs(slope) < _LEAST_SLOPE:  # most are tiny, so they are rounded by lot to save their work
            is_kept = below(x, LOTS, _LEAST_SLOPE) < abs(slope)
            slope = is_kept * (_LEAST_SLOPE if slope > 0 else -_LEAST_SLOPE)
        on[entry + _SLOPE] = slope
        rest -= slope
    on[chosen + _SLOPE] = rest


def push_policy(net: Array, gradients: Array, x: Array, on: Array, at: int) -> None:
    """Follows `find_slopes`."""
    entries, end = at + network.HEADER, at + network.HEADER + ENTRY * on[at + network.MOVES]
    slopes, sums = ZEROS_AT + _SLOPES_AT, ZEROS_AT + _SUMS_AT
    for word in range(GRADIENT_ROW):
        x[sums + word] = 0
    first, is_pushed = on[at + network.INPUTS_END], 0
    for entry in range(entries, end, ENTRY):
        slope, last = on[entry + _SLOPE], on[entry + network.MOVE_END]
        if slope:
            is_pushed = 1
            mark(gradients, on, first, last)
            row = SCORES_ROW + (on[entry + network.MOVE] >> ACTION_SHIFT)
            back_from_dot(
                x, slopes, on, entry + network.SUM, net, row * ROW, slope, gradients, row * GRADIENT_ROW
            )
            add_to_rows(gradients, 0, on, first, last, x, slopes)
            for word in range(GRADIENT_ROW):
                x[sums + word] += x[slopes + word]
        first = last
    if is_pushed:
        add_to_rows(gradients, 0, on, on[at + network.INPUTS_AT], on[at + network.INPUTS_END], x, sums)


def pull_to_zero(gradients: Array, x: Array, on: Array, at: int) -> None:
    """A faint pull on the chosen move's hidden layer. A unit that drifts far from 0 is always on or off."""
    slopes, chosen = ZEROS_AT + _SLOPES_AT, on[at + network.CHOSEN]
    for word in range(GRADIENT_ROW):
        low = lane_of(on, chosen + network.SUM, word)
        high = lane_of(on, chosen + network.SUM, GRADIENT_ROW + word)
        x[slopes + word] = scaled(-1, low) + (scaled(-1, high) << 32)
    position_end, end = on[at + network.INPUTS_END], on[chosen + network.MOVE_END]
    first = position_end if chosen == at + network.HEADER else on[chosen - ENTRY + network.MOVE_END]
    mark(gradients, on, first, end)
    add_to_rows(gradients, 0, on, first, end, x, slopes)
    add_to_rows(gradients, 0, on, on[at + network.INPUTS_AT], position_end, x, slopes)


def push_estimate(net: Array, gradients: Array, x: Array, on: Array, at: int, slope: int) -> None:
    slopes = ZEROS_AT + _SLOPES_AT
    back_from_dot(
        x,
        slopes,
        on,
        at + network.ESTIMATE_SUM,
        net,
        VALUE_ROW * ROW,
        slope,
        gradients,
        VALUE_ROW * GRADIENT_ROW,
    )
    first, end = on[at + network.INPUTS_AT], on[at + network.INPUTS_END]
    mark(gradients, on, first, end)
    add_to_rows(gradients, VALUE_ROWS_AT * GRADIENT_ROW, on, first, end, x, slopes)


def learn(
    job: Array, net: Array, gradients: Array, s: Array, x: Array, on: Array, at: int, is_closed: int
) -> None:
    """Goes back through the records from the one at `at`. Partners share one chain of estimates."""
    for player in range(PLAYERS):
        later = ZEROS_AT + _LATER_AT + LATER * player
        x[later] = standing(s, player, job[WIN]) if is_closed else _UNKNOWN
        x[later + 1], x[later + 2] = 0, 0
    while at >= 0:
        later = ZEROS_AT + _LATER_AT + (0 if COOPERATIVE else LATER * on[at + network.ACTOR])
        stood, expected, advantage = on[at + network.STANDING], on[at + network.ESTIMATE], 0
        if x[later] != _UNKNOWN:
            move = on[on[at + network.CHOSEN] + network.MOVE]
            gain = x[later] - stood - price(move, job[WIN])
            ahead = x[later + 1] + x[later + 2] * job[TRACE] // ONE
            advantage = gain + ahead * DISCOUNT // ONE - expected
            slope = advantage * ONE // job[SPREAD]
            job[CHOICES] += 1
            job[ADVANTAGES] += square(slope)
            job[RETURNS] += square((advantage + expected) * ONE // job[UNIT])
            slope = max(-6 * ONE, min(slope, 6 * ONE))
            # A signal must beat waiting by a margin. A price would be the same now and later.
            find_slopes(job, x, on, at, slope - (role(move) == traits.SIGNAL) * job[PATIENCE])
            push_policy(net, gradients, x, on, at)
            if job[CHOICES] % _CHOICES_A_PULL == 0:
                pull_to_zero(gradients, x, on, at)
            push_estimate(net, gradients, x, on, at, slope)
        x[later], x[later + 1], x[later + 2] = stood, expected, advantage
        at = on[at + network.EARLIER]


def square(fraction: int) -> int:
    bounded = min(abs(fraction), 1 << 24)
    return bounded * bounded // ONE


def play_stretch(
    job: Array,
    net: Array,
    gradients: Array,
    s: Array,
    out: Array,
    twin: Array,
    trial: Array,
    x: Array,
    on: Array,
) -> None:
    at, latest, is_closed = 0, -1, 0
    while (
        s[ASKING]
        and not s[FAULT]
        and not is_closed
        and at < x[ROOM] - RESERVE
        and job[MOVES_MADE] < LONGEST_GAME
    ):
        actor = lowest_bit(s[ASKING])
        count = legal(s, actor, out)
        if count == 0 or s[FAULT]:
            job[MOVES_MADE] = LONGEST_GAME
            break
        if count == 1:
            move = nth_move(out, 0)
        else:
            move = learnt_move(net, s, actor, count, out, twin, trial, x, on, at, job[SHARPNESS])
            job[WORK] += inputs_in(x, on, at)
            if on[at + network.MOVES]:
                on[at + network.ESTIMATE] = estimate(net, x, on, at) * job[UNIT] >> ESTIMATE_BITS
                on[at + network.STANDING] = standing(s, 0 if COOPERATIVE else actor, job[WIN])
                on[at + network.EARLIER], latest, at = latest, at, x[NOTED]
        lots, scores = lots_drawn(s), scores_digest(s)
        hear(s, actor, move)
        apply(s, actor, move)
        job[MOVES_MADE] += 1
        job[WORK] += _MOVE_WORK
        is_closed = s[ASKING] == 0 or SCORING and is_new_deal(s, lots, scores)
    job[WORK] += _MOVE_WORK
    job[DEALS] += is_closed and s[ASKING] != 0
    learn(job, net, gradients, s, x, on, latest, is_closed and not s[FAULT])


def practise(
    job: Array,
    net: Array,
    gradients: Array,
    s: Array,
    out: Array,
    twin: Array,
    trial: Array,
    x: Array,
    on: Array,
) -> None:
    while job[WORK] < job[QUOTA]:
        if job[MOVES_MADE] < 0:
            start_game(job, s, x)
        work = job[WORK]
        play_stretch(job, net, gradients, s, out, twin, trial, x, on)
        job[STINT_LEFT] -= job[WORK] - work
        if s[ASKING] == 0 or s[FAULT] or job[MOVES_MADE] >= LONGEST_GAME:
            job[GAMES] += 1
            job[WON] += s[WINNERS] != 0
            job[POINTS] += seats_points(s)
            job[GAINED] += seats_points(s) - job[FIRST_SCORES]
            job[MOVES_MADE] = -1
