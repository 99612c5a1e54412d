"""Small games that between them use every kind of zone, sight and decision."""

from __future__ import annotations

from functools import cache

import rulesrun
import rulesrun_dsl

PARTS = """
values colour: red, blue, grün
piece card:
  | colour       | rank |
  | every colour | 1..4 |
look red: colour "red", symbol "♥"
"""

# Each is dealt three cards, passes one in secret, and then all play them out.
PASSING = f"""
game "Passing"
players 2..4 usually 3
highest score wins
values speed: slow, very_fast
option pace: speed = slow "How fast"
option bonus: 0..9 = 0 "Added to each card"
option open_hands = no "Unused"
option starter: player "Who begins"
{PARTS}
zone deck: stack of every card, hidden
zone hand: set of card per player, seen by owner
zone outbox: set of card per player, seen by owner
zone pile: row of card, public
variable shown_by: player per card

define pile_size = count(pile)
look pile_size: label "Cards played"

action pass_card(c in your hand) "Pass a card": move c to your outbox
action play(c in your hand) "Play a card":
  move c to pile
  add c.rank + bonus to your score
action show(c in face_down(your hand), p in others) "Show a card, for a player's benefit":
  flip up c
  c.shown_by = p

rule follow on play(c) "Follow the colour":
  if able, when pile is not empty: c.colour is pile[1].colour

phase dealing:
  shuffle deck
  deal 3 from deck to each hand

phase passing:
  ask everyone at once: pass_card or skip
  each player: move your outbox to hand of you.left

phase playing:
  turns from 1 where your hand is not empty while every hand is not empty: ask you: play or show
"""

PAIRS = """
game "Pairs"
players 2
highest score wins
values picture: sun, moon, star
piece tile:
  | picture       | copies |
  | every picture | 2      |
zone board: grid 2 by 3 of every tile, hidden, memory
zone won: set of tile per player, public
zone box: set of tile, public, memory
variable coin = no per tile

action turn(t in face_down(board)) "Turn a tile": flip up t
action bet(t in face_down(board)) "Lay a coin on a tile": t.coin = yes
action peek(t in face_down(board)) "Look at a tile": reveal t to you
action discard(t in face_down(board)) "Put a tile in the box": move t to box

phase playing:
  shuffle board
  turns from 1 while count(board) > 1:
    ask you: turn or bet or peek or discard
    if chose turn:
      ask you: turn
      if alike(t in face_up(board) by t.picture):
        move face_up(board) to your won
        add 1 to your score
      else: flip down face_up(board)
"""

# Partners see each other's cards but not their own, and roll dice under a cup.
BLIND = f"""
game "Blind"
players 4
teams 2
highest score wins
{PARTS}
dice die: 4 showing pips 1..6
zone deck: set of every card, hidden
zone hand: row of card per player, seen by others
zone pile: set of card per team, public
zone tray: set of every die, public
zone cup: set of die per player, seen by owner

action play(c in your hand) "Play a card":
  move c to your pile
  add 1 to your score
action shake "Roll all dice again": roll every cup
action call(n in 1..3, sure in [yes, no]) "Call a number": say "{{you}} calls {{n}}"

phase playing:
  deal 2 from deck to each hand
  deal 1 from tray to each cup
  roll every cup
  repeat 2 times:
    each player: ask you: play or shake or call
"""

ROBOT = f"""
game "Robot"
players 2
cooperative
dummy robot played by pilot
{PARTS}
zone deck: stack of every card, hidden
zone hand: set of card per player, seen by owner
zone pile: set of card, hidden
variable pilot: player = 2

action drop(c in your hand) "Drop a card": move c to pile
action blame(p in others) "Blame somebody": everyone loses "It was {{p}}"

phase playing:
  shuffle deck
  deal 2 from deck to each hand
  ask everyone at once: drop
  ask robot: drop
  ask pilot: blame
"""

# Hidden hands are thrown in together, to be dealt again.
FOLDING = f"""
game "Folding"
players 3
highest score wins
{PARTS}
zone deck: stack of every card, hidden
zone hand: set of card per player, seen by owner
zone sleeve: row of card per player, hidden
zone muck: set of card, hidden

action throw_in "Throw all hands in": move every hand to muck
action gather "Gather and shuffle":
  move every hand + every sleeve + muck to deck
  shuffle deck
  do deal_out
action spy "Look at all sleeves": reveal every sleeve to you

step deal_out:
  deal 2 from deck to each hand
  deal 2 from deck to each sleeve

phase playing:
  shuffle deck
  do deal_out
  repeat 3 times:
    each player: ask you: throw_in or gather or spy
"""

ALL = {"folding": FOLDING, "passing": PASSING, "pairs": PAIRS, "blind": BLIND, "robot": ROBOT}


@cache
def sample(name: str) -> rulesrun.Game:
    return rulesrun.Game(rulesrun_dsl.rulebook_from_text(ALL[name], f"{name}.rules"))


def after_passing(seed: int = 1) -> rulesrun.State:
    """Nobody passed a card, and seat 1 is to play."""
    state = sample("passing").start(seed)
    for _ in range(3):
        state.apply("skip")
    return state
