"""Whatever the checker calls public has one value in all worlds that look alike.

The seeds of the game below differ only in cards that player 1 cannot see; `swapped` also changes the
cards that only player 1 sees. Formulas are drawn from a small grammar and really evaluated in each world.
"""

import contextlib
import random
import re

import pytest

import rulesrun
from rulesrun_dsl import RulesError, rulebook_from_text

GAME = """
game "Worlds"
players 3
option swapped = no "Whether player 1 sees other cards"
values suit: red, blue
piece card:
  | suit       | rank  |
  | every suit | 1..12 |
zone deck:  stack of every card, hidden
zone hand:  set of card per player, seen by owner
zone rack:  row of card per player, seen by others
zone board: grid 2 by 3 of card, hidden
zone pile:  row of card, public
variable mark = 0 per card
variable noted: card = red 9
action probe "Probe"
phase setup:
  move [red 1, blue 5] to pile
  move red 2 to board[2]
  move blue 7 to hand of 2
  flip up [red 2, blue 7]
  if swapped:
    move [red 3, blue 12] to hand of 1
    move [blue 1, red 10] to rack of 2
  else:
    move [red 10, blue 1] to hand of 1
    move [blue 12, red 3] to rack of 2
  shuffle deck
  deal 3 from deck to board
  deal 2 from deck to rack of 1
  deal 2 from deck to hand of 2
  deal 2 from deck to hand of 3
  board[1].mark = 1
  (rack of 1)[2].mark = 2
  each player: ask you: probe or skip
"""

FORMS = {
    "N": ["count(S)", "C.rank", "C.mark", "place(C)", "count(x in S where B)", "sum(x in S by N)", "2"],
    "B": [
        "C is C",
        "C is in S",
        "S is empty",
        "C is none",
        "N > N",
        "C matches C",
        "S is S",
        "C < C",
        "P is P",
    ],
    "C": ["X", "X", "S[1]", "S[2]", "the(S)", "highest(x in S by N)", "red 9", "noted", "top of deck"],
    "S": [
        *("deck", "board", "pile", "hand of P", "rack of P", "every hand", "every rack", "every card"),
        *(
            "face_up(S)",
            "face_down(S)",
            "S + S",
            "S - S",
            "S - C",
            "[C]",
            "those(x in S where B)",
            "top(deck, 2)",
        ),
    ],
    "P": ["you", "you.left", "players[2]", "holder of C", "the(p in others where B)"],
}


def formula(sort, chance, depth, bound=False):
    forms = [form for form in FORMS[sort] if bound or form != "X"]
    if depth <= 0:
        forms = [form for form in forms if not re.search("[NBS]", form)] or ["pile is empty"]
    form = chance.choice(forms)
    if form == "X":
        return "x"

    def part(found):
        inside = bound or (found[0] in "NB" and "x in" in form)
        return f"({formula(found[0], chance, depth - 1, inside)})"

    return re.sub("[NBCSP]", part, form)


def outcomes(line, swaps, observe):
    """What is observed in each world, or nothing if the checker refuses the line."""
    try:
        rulebook = rulebook_from_text(GAME + line)
    except RulesError as refusal:
        assert refusal.diagnostics[0].title in ("A secret would leak", "The player cannot know this"), line
        return []
    found = []
    for swapped in swaps:
        game = rulesrun.Game(rulebook, options={"swapped": swapped}, engine="python")
        for seed in range(5):
            with contextlib.suppress(RulesError):  # such as the rank of none
                found.append(observe(game.start(seed=seed)))
    return found


def after_probing(state):
    state.apply("probe")
    return state.variable("score", 1)


@pytest.mark.parametrize("rounds", [25, pytest.param(400, marks=pytest.mark.slow)])
def test_accepted_formulas_tell_nothing(rounds):
    chance, tried = random.Random(rounds), 0
    for _ in range(rounds):
        number, condition = formula("N", chance, 3), formula("B", chance, 3)
        line = f"after probe:\n  if {condition}: your score = 1\n"
        line = chance.choice([line, f"after probe: your score = {number}\n"])
        scores = outcomes(line, [False, True], after_probing)
        assert len(set(scores)) <= 1, line
        moves = outcomes(
            f'rule r on probe "No": {condition}\n', [False], lambda state: len(state.legal_actions())
        )
        assert len(set(moves)) <= 1, condition
        tried += bool(scores) + bool(moves)
    assert tried > rounds / 3


def test_the_worlds_do_tell_a_leak_apart(monkeypatch):
    monkeypatch.setattr("rulesrun_dsl.checker.check_secrecy", lambda rulebook, report: None)
    for secret in ("deck[1].rank", "the(your hand).rank", "(your rack)[1].rank", "position(holder of red 3)"):
        assert len(set(outcomes(f"after probe: your score = {secret}\n", [False, True], after_probing))) > 1
