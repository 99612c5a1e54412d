"""What programs may rely on. `public-names.txt` may gain lines, and never lose one."""

import inspect
from pathlib import Path

import click
import pytest

import rulesrun
from tests.promises.offered import analyses, commands, outputs, python
from tests.promises.support import main_command, missing, short_name, stored

PROMISED = Path(__file__).with_name("public-names.txt").read_text(encoding="utf-8").splitlines()
LISTS = {
    "python": python.lines,
    "views": outputs.view_lines,
    "commands": commands.lines,
    "outputs": outputs.lines,
    "analyses": analyses.lines,
}
# The classes that a program makes itself.
CONSTRUCTED = {"Batch", "Campaign", "Encoding", "Narrator"}


def exports(module):
    for name in module.__all__:
        exported = getattr(module, name)
        yield f"{module.__name__}.{name}"
        if inspect.isfunction(exported) or name in CONSTRUCTED:
            for place, parameter in enumerate(inspect.signature(exported).parameters, 1):
                yield f"{module.__name__}.{name} argument {place}: {parameter}"


def public_names():
    yield from exports(rulesrun)
    yield from exports(rulesrun.rl)
    main = main_command()
    context = click.Context(main)
    for name in main.list_commands(context):
        yield f"rulesrun {name}"
        for parameter in main.get_command(context, name).params:
            yield from (f"rulesrun {name} {flag}" for flag in parameter.opts if flag.startswith("-"))


def test_every_promised_name_is_still_there_and_every_new_one_is_listed():
    assert sorted(public_names()) == sorted(line for line in PROMISED if line.startswith("rulesrun"))


def test_every_promised_member_is_still_there():
    """These lines were added between releases. `offered/python.txt` has the rest."""
    game = rulesrun.load(Path(__file__).parents[1] / "rl" / "kuhn.rules", engine="python")
    state, root = game.start(1), rulesrun.rl.tree(game)
    view = state.view(1)
    samples = [
        *(view, view.moves[0], view.events[0], state.zone("hand", 1)[0]),
        *(root, root.lots[0], rulesrun.rl.Encoding(game), rulesrun.rl.Batch(game, 1)),
    ]
    members = {kind.__name__: dir(each) for each in samples for kind in type(each).__mro__}
    members["Campaign"] = dir(rulesrun.Campaign)
    promised = [line.split(".") for line in PROMISED if not line.startswith("rulesrun")]
    assert [(owner, name) for owner, name in promised if name not in members[owner]] == []


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name == "analyses")) for name in LISTS]
)
def test_all_that_a_release_offered_is_still_there(name):
    offered = list(LISTS[name]())
    for promised in stored(f"offered/{name}.txt"):
        assert not missing(promised, offered), short_name(promised)
