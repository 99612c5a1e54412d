"""Classes, members and arguments, read from real objects."""

import inspect
from collections.abc import Mapping, Set
from functools import cache
from operator import attrgetter

import rulesrun
from tests.promises.support import FIRST_RELEASE, SECOND_RELEASE

_TYPES = (bool, int, float, str, bytes, tuple, list, Mapping, Set)
# As the manual lists them. A name in small letters is of a class that is not exported.
_MEMBERS = {
    "Game": "start title players options engine",
    "State": "player to_move legal_actions apply parse undo clone outcome history move_count seed game "
    "zone variable view",
    "Outcome": "winners scores reason",
    "Piece": "kind text attributes label short colour title rules image texts",
    "Move": "text name label description seat actor parts items",
    "part": "kind text label value piece zone owner members",
    "View": "game viewer seat moves legal_actions to_move move_count outcome scores phase phase_label "
    "players zones zone variables displays events event_count events_since sample to_json key cause",
    "player": "number name dummy team score to_move played_by score_is_screened",
    "zone": "name label per owner kind shape columns sight memory listed count tiles symbol colour "
    "back_symbol back_colour",
    "variable": "name label per owner symbol colour shown",
    "display": "name label owner symbol colour text",
    "tile": "piece face_up tokens",
    "token": "variable label shown",
    "shown": "type value label short colour",
    "spot": "zone owner place",
    "events.PhaseBegan": "fleeting phase",
    "events.Sealed": "fleeting actor move",
    "events.MoveMade": "fleeting move faces",
    "events.Moved": "fleeting piece source target",
    "events.Shuffled": "fleeting spot pieces",
    "events.Flipped": "fleeting piece spot up",
    "events.Revealed": "fleeting piece spot audience",
    "events.Rolled": "fleeting piece spot",
    "events.Changed": "fleeting variable owner before after spot piece screened",
    "events.Said": "fleeting text",
    "events.Announced": "fleeting about text",
    "events.Ended": "fleeting outcome",
    "Narrator": "lines",
    "line": "text lasting kind minor cause",
    "random bot": "choose",
    "classic bot": "choose",
    "smart bot": "choose prepare advise",
    "Advice": "move chance points playouts",
    "IllegalAction": "sentence rule",
    "RulesError": "diagnostics",
    "diagnostic": "title message hint",
    "Campaign": "next_game record games variables narration",
    "finished game": "options players seed winners reason",
    "rl.Batch": "agents tensors masks rewards terminated truncated seeds step reset random_actions encoding",
    "rl.Encoding": "actions parts inputs size legal mask move numbers tensor",
    "rl.Node": "lots state moves child after",
    "rl.Lot": "text probability",
}


def lines():
    for name in rulesrun.__all__:
        exported = getattr(rulesrun, name)
        if inspect.isfunction(exported) or name in ("Narrator", "Campaign"):
            yield from _arguments(name, exported)
        elif inspect.isclass(exported) and issubclass(exported, Exception):
            yield from (f"{name} is a kind of {base.__name__}" for base in exported.__mro__[1:-2])
    for name in ("Batch", "Encoding", "tree", "open_spiel_game", "pettingzoo_env"):
        yield from _arguments(f"rl.{name}", getattr(rulesrun.rl, name))
    for name, sample in _samples():
        if name not in _MEMBERS:  # a newer kind of event
            continue
        if name[0].isupper() or name.startswith(("events.", "rl.")):  # the other classes are not exported
            assert isinstance(sample, attrgetter(name)(rulesrun)), name
        yield from _members(name, sample)


@cache
def views():
    """Between them, these have every kind of event and every record within a view."""
    saves = ("own-game", "own-variant", "crew", "crew-two-players", "euchre")
    states = [rulesrun.resume(FIRST_RELEASE / "saves" / f"{name}.json", engine="python") for name in saves]
    later = (SECOND_RELEASE / "saves" / f"own-{name}.json" for name in ("fen", "melds", "relics"))
    states += [rulesrun.resume(save, engine="python") for save in later]
    return [state.view(viewer) for state in states for viewer in (state.player or 1, "referee")]


def _samples():
    for view in views():
        yield from _within(view)
    state = rulesrun.resume(FIRST_RELEASE / "saves" / "own-game.json", engine="python")
    yield "State", state
    yield "State", rulesrun.resume(FIRST_RELEASE / "saves" / "own-variant.json")
    yield "Game", state.game
    narrator, view = rulesrun.Narrator(state.game), state.view(state.player)
    yield "Narrator", narrator
    yield from (("line", line) for line in narrator.lines(view.events))
    yield "random bot", rulesrun.bot("random")
    yield "classic bot", rulesrun.bot("classic")
    smart = rulesrun.bot("smart", budget=2)
    yield "smart bot", smart
    yield from (("Advice", advice) for advice in smart.advise(view))
    penniless = state.game.start(1)
    for _ in penniless.to_move:
        penniless.apply(penniless.legal_actions()[0])
    yield "IllegalAction", _raised(penniless.apply, f"gamble 2 {penniless.player % 3 + 1}")
    error = _raised(rulesrun.load, "heart")
    yield "RulesError", error
    yield "diagnostic", error.diagnostics[0]
    yield from _campaigns_and_environments()


def _campaigns_and_environments():
    campaign = rulesrun.Campaign(FIRST_RELEASE / "rules" / "own" / "market.rules", engine="python", seed=1)
    state = campaign.next_game()
    rulesrun.play(state, "random")
    campaign.record(state)
    yield from [("Campaign", campaign), ("finished game", campaign.games[0])]
    game, rl = (
        rulesrun.load(SECOND_RELEASE / "rules" / "secrets" / "plot.rules", engine="python"),
        rulesrun.rl,
    )
    root = node = rl.tree(game)
    while node.lots:
        node = node.child(node.lots[0])
    yield from [("rl.Batch", rl.Batch(game, 1)), ("rl.Encoding", rl.Encoding(game))]
    yield from [("rl.Node", node), ("rl.Lot", root.lots[0])]


def _within(view):
    yield "View", view
    yield from (("player", player) for player in view.players)
    yield from (("display", display) for display in view.displays)
    for variable in view.variables:
        yield from [("variable", variable), ("shown", variable.shown)]
    for zone in view.zones:
        yield "zone", zone
        for tile in filter(None, zone.tiles[:3]):
            yield from [("tile", tile), *(("token", token) for token in tile.tokens)]
            yield from [("Piece", tile.piece)] if tile.piece else []
    for move in view.moves:
        yield from [("Move", move), *(("part", part) for part in move.parts)]
    for event in {(type(event), getattr(event, "piece", 0) is None): event for event in view.events}.values():
        yield f"events.{type(event).__name__}", event
        yield from [("spot", event.target)] if isinstance(event, rulesrun.events.Moved) else []
    yield from [("Outcome", view.outcome)] if view.outcome else []


def _raised(function, argument):
    try:
        function(argument)
    except (rulesrun.IllegalAction, rulesrun.RulesError) as error:
        return error
    raise AssertionError(f"{argument!r} was accepted")


def _members(owner, sample):
    for name in _MEMBERS[owner].split() + ["cause"] * owner.startswith("events."):
        if not hasattr(sample, name):
            continue
        member = getattr(sample, name)
        yield f"{owner}.{name}"
        if inspect.isroutine(member):
            yield from _arguments(f"{owner}.{name}", member)
        elif kind := next((each for each in _TYPES if isinstance(member, each)), None):
            yield f"{owner}.{name}: {kind.__name__}"


def _arguments(name, function):
    parameters = inspect.signature(function).parameters.values()
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    required = [each for each in named if each.default is each.empty]
    for count in range(len(positional) + 1):
        if all(each in positional[:count] for each in required):
            yield f"{name}({', '.join(each.name for each in positional[:count])})"
    for each in parameters:
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            yield f"{name} takes {each.name} by name"
        if each.default is not each.empty:
            yield f"{name} has the default {each.name}={each.default!r}"
