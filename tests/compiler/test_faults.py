"""What the compiler refuses and what goes wrong in play, as the designer reads it."""

import subprocess
import sys
from pathlib import Path

import pytest

import rulesrun
import rulesrun_dsl
from rulesrun.engines import build
from rulesrun.ir.link import link
from rulesrun.machine import ASKING, FAULT
from tests.dsl.checker.support import cases

COMPONENTS = """\
game "Test"
players 2..4
use standard_deck
zone deck:  stack of every card, hidden
zone hand:  set of card per player, seen by owner
zone board: grid 2 by 3 of card, hidden
zone pile:  stack of card, public
variable total = 0
variable dealer: player
"""
FAULTS = cases(Path(__file__).with_name("faults.txt"))


def quiet_end(machine, engine_name, seed):
    engine = build(link(machine.program, ["begin", "legal", "apply"]), engine_name)
    array, out = engine.zeros(len(machine.initial)), engine.zeros(machine.out_size)
    engine["begin"](array, seed)
    while array[ASKING] and not array[FAULT]:
        actor = array[ASKING].bit_length() - 1
        engine["legal"](array, actor, out)
        if not array[FAULT]:
            engine["apply"](array, actor, machine.moves(out)[0])
    return list(array)


@pytest.mark.parametrize("name", FAULTS)
def test_diagnostic(name, snapshot):
    rulebook = rulesrun_dsl.rulebook_from_text(COMPONENTS + FAULTS[name] + "\n")
    game = None
    with pytest.raises(rulesrun.RulesError) as raised:
        game = rulesrun.Game(rulebook)
        state = game.start(1)
        while state.outcome is None:
            state.apply(state.legal_actions()[0])
    assert raised.value.diagnostics[0].hint
    assert f"{FAULTS[name].strip()}\n\n{raised.value}" == snapshot
    if game and name not in ("nobody can move", "a dummy that plays itself"):  # the callers find these
        fault = quiet_end(game.machine, "native", 1)[FAULT]
        assert game.machine.faults[fault - 1].title == raised.value.diagnostics[0].title


def doubling(kind, line):
    return "".join(f"{kind} f{n}{line.format(f'f{n + 1}')}\n" for n in range(40))


TOO_MUCH = {
    "definitions": (
        "The rules grow too large",
        doubling("define", " = {0} + {0}") + "define f40 = total\nphase p: total = f0",
    ),
    "steps": (
        "The rules grow too large",
        doubling("step", ":\n  do {0}\n  do {0}") + "step f40: move deck to pile\nphase p: do f0",
    ),
    "lists": (
        "The rules grow too large",
        "phase p: total = count(" + ", ".join(f"n{n} in [1, 2, 3, 4, total]" for n in range(20)) + ")",
    ),
    "cases": (
        "The rules grow too large",
        doubling("define", ":\n  {0} if total > 0\n  otherwise {0}")
        + 'define f40 = pile\naction take(c in f0) "Take"\nphase p: ask 1: take',
    ),
    "joined lists": (
        "The rules grow too large",
        "phase p:\n  let l40 = [total]\n"
        + "".join(f"  let l{n - 1} = l{n} + l{n}\n" for n in range(40, 0, -1))
        + "  total = count(l0)",
    ),
    "compared lists": (
        "The rules grow too large",
        "phase p:\n  let l13 = [total]\n"
        + "".join(f"  let l{n - 1} = l{n} + l{n}\n" for n in range(13, 0, -1))
        + "  total = count(l0 - l0)",
    ),
    "actions": (
        "Too many actions",
        "".join(f'action a{n} "Act"\n' for n in range(2100)) + "phase p: ask 1: a0 or a2099",
    ),
    "wide sets": (
        "The rules grow too large",
        "replace define decks = 38\n"
        + doubling("define", " = {0} + {0}")
        + "define f40 = count(c in pile where c.rank is ace)\nphase p: total = f0",
    ),
    "state": (
        "The game is too large",
        "variable v: set of card per 1..10000\nreplace define decks = 38\nphase p: total = 1",
    ),
    "pieces": (
        "Too many pieces",
        "piece t:\n  | a | b | c |\n  | 1..999 | 1..999 | 1..999 |\n"
        "zone z: set of every t, public\nphase p: total = 1",
    ),
    "constant": (
        "This goes on too long",
        "replace define decks = count(a in 1..9999, b in 1..9999)\nphase p: total = 1",
    ),
    "empty loop": ("This goes on too long", "phase p:\n  repeat while total is 0: total = 0"),
    "moving loop": (
        "This goes on too long",
        "phase p:\n  repeat while total is 0:\n    move deck to pile\n    move pile to deck",
    ),
    "talking loop": ("This goes on too long", 'phase p:\n  repeat while total is 0: say "{every card}"'),
    "question": ("This goes on too long", "phase p: total = count(n in total..2000000000 where n < 0)"),
}

UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (500_000_000, 500_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
import rulesrun
try:
    rulesrun.load(sys.argv[1], engine="python").start(1)
except rulesrun.RulesError as error:
    print(error.diagnostics[0].title)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory and processor time")
@pytest.mark.parametrize("name", TOO_MUCH)
@pytest.mark.slow
def test_a_limit_refuses_under_a_cap_on_memory_and_time(name, tmp_path):
    title, text = TOO_MUCH[name]
    path = tmp_path / "game.rules"
    path.write_text(COMPONENTS + text, encoding="utf-8")
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, path], capture_output=True, text=True)
    assert (run.stderr, run.stdout) == ("", f"{title}\n")


def test_deeply_nested_loops_around_an_announcement_compile():
    loops = "".join("  " * depth + "repeat 1 times:\n" for depth in range(2, 40))
    text = "phase p:\n  deal 2 from deck to board\n  for each c in board:\n    total = announced pips(c)\n"
    rulebook = rulesrun_dsl.rulebook_from_text(f"{COMPONENTS}{text}{loops}{'  ' * 40}total = 0\n")
    assert rulesrun.Game(rulebook).start(1).variable("total") == 0
