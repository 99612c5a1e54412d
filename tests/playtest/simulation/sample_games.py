"""Small games whose statistics can be worked out by hand, and a way to run the command on them."""

import json

from click.testing import CliRunner

from rulesrun.cli import main

# Whoever first calls heads wins. At random, seat 1 of two does so in two games of three.
COINS = """game "Coins"
players 2..3
option extra: 0..3 = 0 "Unused turns"
require not_three "Three is too many": extra < 3
variable called = no
action heads "A move": called = yes
action tails "A move": called = no
action edge "A move": called = no
rule rare on edge "A coin never lands on its edge": extra > 5
rule idle on tails "Anything goes": not called
phase playing:
  turns from 1:
    ask you: heads or tails or edge
    if called: you wins "Heads"
"""

# No choices. The lead goes to seat 1, is level, goes to seat 2 and goes back.
RACE = """game "Race"
players 2
highest score wins
action run "A move": add 0 to your score
phase playing:
  ask 1: run
  add 2 to score of 1
  ask 2: run
  add 2 to score of 2
  ask 2: run
  add 1 to score of 2
  ask 1: run
  add 1000003 to score of 1
"""

# Nothing to win or lose, only a score.
SOLO = """game "Solo"
players 1
highest score wins
option prize: 1..3 = 1 "The points"
action take "A move": add prize to your score
phase playing:
  ask 1: take
"""

# A quarter of the games each: a fault, a dead end, no end, and a win.
TROUBLE = """game "Trouble"
players 1
variable way = 0
action pick(n in 1..4) "A move": way = n
action wait "A move": way = way
rule stuck on wait "Not this way": way is not 2
phase playing:
  ask 1: pick
  score of 1 = 6 / (way - 1)
  ask 1: wait
  repeat while way is 3: ask 1: wait
  everyone wins "Done"
"""


def saved(folder, text, name="game.rules"):
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)


def simulate(*arguments):
    return CliRunner().invoke(main, ["simulate", *map(str, arguments)], catch_exceptions=False)


def results(*arguments):
    result = simulate(*arguments, "--json")
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def without_timing(data):
    return data | {"runs": [run | {"seconds": 0, "engine": ""} for run in data["runs"]]}
