"""Works out from the rules which zones matter most, so that nobody has to lay a table out by hand."""

from __future__ import annotations

from collections.abc import Iterator

from rulesrun.compiler.machine import POINT
from rulesrun.runtime.view import View
from rulesrun_dsl import model
from rulesrun_dsl.walk import walk


def open_actions(view: View) -> list[model.Action]:
    """What is being asked, which all know, whether or not the player has a way to do it."""
    if view.outcome:
        return []
    machine = view.game.machine
    decision = machine.decisions[view.masked.array[POINT] - 1]
    return [machine.actions[index].declaration for index in decision.actions]


def zones_named(*nodes: model.Node) -> set[str]:
    return {node.zone for node in walk(*nodes) if isinstance(node, model.ZoneRef)}


def zones_handled(action: model.Action) -> set[str]:
    """Those it picks from or puts pieces into."""
    picked = zones_named(*(parameter.selector.source for parameter in action.parameters))
    return picked | {statement.destination.zone for statement in _transfers(*action.body)}


def side_zones(rulebook: model.Rulebook) -> set[str]:
    """Zones to which pieces are only tidied away: no action handles them, and nothing new turns up there."""
    central = {zone.name for zone in rulebook.zones.values() if zone.starts_full}
    central = central.union(*map(zones_handled, rulebook.actions.values()))
    for statement in _transfers(*rulebook.steps.values(), *rulebook.phases.values()):
        sources = zones_named(statement.source if isinstance(statement, model.Deal) else statement.pieces)
        if not sources or any(rulebook.zones[source].sight != "public" for source in sources):
            central.add(statement.destination.zone)
    return rulebook.zones.keys() - central


def _transfers(*nodes: model.Node) -> Iterator[model.Move | model.Deal]:
    return (node for node in walk(*nodes) if isinstance(node, model.Move | model.Deal))
