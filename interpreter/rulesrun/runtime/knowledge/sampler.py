"""Draws worlds: a kernel that gives each unseen slot a piece which it may hold.

It finds one assignment by bipartite matching. From there it walks by random swaps and rotations, each kept
if the pieces still fit and the conditions are no further from holding. Every proposal is as likely as its
reverse, so the walk comes to visit all fitting worlds equally often. `worlds` lays out the array `w`.
"""

# ruff: noqa: F821

from rulesrun.compiler.ir import WORD_BITS
from rulesrun.compiler.kernels import Array, copy, legal, lowest_bit, reseed
from rulesrun.compiler.kernels.chance import below, mix
from rulesrun.compiler.kernels.picking import nth_move
from rulesrun.compiler.machine import FAULT

STATE_SIZE: int
SEALED_AT: int

# The header of `w`. Each part of the array runs from its own address to that of the next.
LOTS = 0  # the stream
SEALED = 1  # the players whose sealed moves are unknown, as bits
BREACH = 2  # how far the conditions are from holding
SLOTS_AT, HEAPS_AT, CONDITIONS_AT, TOKENS_AT, SCRATCH_AT = range(3, 8)
HEADER = 8

# A slot. Its cell is 0 in a set; its faces are the address of a set's words.
PIECE, ZONE, CELL, FACES, CAME_FROM = range(5)
SLOT = 5

# A heap: the slots, side by side, that trade pieces. Dice do not trade: each has `SIDES` of its own.
FIRST, END, DICE, SIDES, IS_TIGHT = range(5)
HEAP = 5

# The conditions, in postfix: TALLY least most faces n slot..., ALL n, ANY n.
TALLY, ALL, ANY = range(3)

# A word of a token on an unseen piece: slot, address for piece 0, stride, value.
TOKEN = 4

_WARM_UP = 12
_PATIENCE = 200


def has_face(w: Array, faces: int, piece: int) -> int:
    return w[faces + piece // WORD_BITS] >> piece % WORD_BITS & 1


def fits(w: Array, slot: int, piece: int) -> int:
    return has_face(w, w[slot + FACES], piece)


def breach(w: Array) -> int:
    """0 if the conditions hold, else a count of the pieces that would have to change."""
    at = w[CONDITIONS_AT]
    top = w[SCRATCH_AT]
    w[top] = 0
    while at < w[TOKENS_AT]:
        if w[at] == TALLY:
            count = 0
            for listed in range(at + 5, at + 5 + w[at + 4]):
                count += has_face(w, w[at + 3], w[w[listed] + PIECE])
            top += 1
            w[top] = max(w[at + 1] - count, count - w[at + 2], 0)
            at += 5 + w[at + 4]
        else:
            for _ in range(1, w[at + 1]):
                top -= 1
                w[top] = w[top] + w[top + 1] if w[at] == ALL else min(w[top], w[top + 1])
            at += 2
    return w[top]


def is_no_worse(w: Array) -> int:
    if w[CONDITIONS_AT] == w[TOKENS_AT]:
        return 1
    now = breach(w)
    if now > w[BREACH]:
        return 0
    w[BREACH] = now
    return 1


def refit(w: Array, first: int, end: int, misfit: int) -> int:
    """Passes pieces along the shortest chain of slots that makes one more of them fit, if there is one."""
    for slot in range(first, end, SLOT):
        w[slot + CAME_FROM] = 0
    head = w[SCRATCH_AT]
    tail = head + 1
    w[head] = misfit
    while head < tail:
        taker = w[head]
        head += 1
        for giver in range(first, end, SLOT):
            if w[giver + CAME_FROM] or not fits(w, taker, w[giver + PIECE]):
                continue
            w[giver + CAME_FROM] = taker
            if fits(w, giver, w[giver + PIECE]):
                w[tail] = giver
                tail += 1
                continue
            piece = w[giver + PIECE]
            w[giver + PIECE] = w[misfit + PIECE]
            while taker != misfit:
                w[taker + PIECE], piece = piece, w[taker + PIECE]
                taker = w[taker + CAME_FROM]
            w[misfit + PIECE] = piece
            return 1
    return 0


def scatter(w: Array) -> int:
    """Starts afresh, heeding faces but not conditions. Returns whether every slot got a piece that fits."""
    for heap in range(w[HEAPS_AT], w[CONDITIONS_AT], HEAP):
        first, end = w[heap + FIRST], w[heap + END]
        if w[heap + DICE]:
            continue
        for slot in range(first, end, SLOT):
            other = first + SLOT * below(w, LOTS, (slot - first) // SLOT + 1)
            w[slot + PIECE], w[other + PIECE] = w[other + PIECE], w[slot + PIECE]
        for slot in range(first, end, SLOT):
            if not fits(w, slot, w[slot + PIECE]) and not refit(w, first, end, slot):
                return 0
    return 1


def rotate(w: Array, one: int, two: int, three: int) -> None:
    """Each slot takes the next one's piece, if all allow it. With `three` the same as `two`, it is a swap."""
    a, b, c = w[one + PIECE], w[two + PIECE], w[three + PIECE]
    if fits(w, one, b) and fits(w, three, a) and (two == three or fits(w, two, c)):
        w[one + PIECE] = b
        w[two + PIECE] = c
        w[three + PIECE] = a
        if not is_no_worse(w):
            w[one + PIECE] = a
            w[two + PIECE] = b
            w[three + PIECE] = c


def turn_die(w: Array, slot: int, dice: int, sides: int) -> None:
    before = w[slot + PIECE]
    piece = below(w, LOTS, sides) * dice + before % dice
    if fits(w, slot, piece):
        w[slot + PIECE] = piece
        if not is_no_worse(w):
            w[slot + PIECE] = before


def stir(w: Array) -> None:
    """One round over all slots. Where nothing is known, that is a perfect shuffle."""
    for heap in range(w[HEAPS_AT], w[CONDITIONS_AT], HEAP):
        first = w[heap + FIRST]
        count = (w[heap + END] - first) // SLOT
        for n in range(count):
            slot = first + SLOT * n
            if w[heap + DICE]:
                turn_die(w, slot, w[heap + DICE], w[heap + SIDES])
                continue
            other = first + SLOT * below(w, LOTS, n + 1)
            if other != slot:
                rotate(w, slot, other, other)
            if w[heap + IS_TIGHT]:
                other = first + SLOT * below(w, LOTS, count)
                third = first + SLOT * below(w, LOTS, count)
                if slot != other and slot != third:
                    rotate(w, slot, other, third)


def first_world(w: Array) -> int:
    """Returns 0 if no world fits the faces. If it finds none for the conditions, it comes close."""
    for _ in range(3):
        if not scatter(w):
            return 0
        w[BREACH] = breach(w)
        for _ in range(_PATIENCE):
            if w[BREACH] == 0:
                for _ in range(_WARM_UP):
                    stir(w)
                return 1
            stir(w)
    return 1


def next_world(w: Array, blanked: Array, s: Array, out: Array) -> None:
    """Fills `s` with the blanked state and another draw of all that it lacks."""
    stir(w)
    copy(s, blanked, STATE_SIZE)
    for slot in range(w[SLOTS_AT], w[HEAPS_AT], SLOT):
        piece = w[slot + PIECE]
        s[w[slot + ZONE] + piece // WORD_BITS] |= 1 << piece % WORD_BITS
        if w[slot + CELL]:
            s[w[slot + CELL]] = piece
    for token in range(w[TOKENS_AT], w[SCRATCH_AT], TOKEN):
        s[w[token + 1] + w[token + 2] * w[w[token] + PIECE]] = w[token + 3]
    reseed(s, mix(w[LOTS]))
    below(w, LOTS, 1)
    waiting = w[SEALED]
    while waiting:
        player = lowest_bit(waiting)
        waiting &= waiting - 1
        count = legal(s, player, out)
        if count and not s[FAULT]:
            s[SEALED_AT + player] = nth_move(out, below(w, LOTS, count))
