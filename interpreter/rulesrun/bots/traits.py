"""What a bot reads from the rules themselves: which moves only tell, and where memory counts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from rulesrun.machine import Action, Machine
from rulesrun_dsl import model
from rulesrun_dsl.model.effects import Effects, Reference, references, referred_to
from rulesrun_dsl.model.traversal import walk

PLAIN, SIGNAL, WORD, NAMING, COSTLY = range(5)
COSTLY_SHARE = 2  # the price of such a move is a win divided by this


def role_of(machine: Machine, action: Action) -> int:
    """What an action means among partners.

    A `WORD` is a label that is said and changes nothing, and a `NAMING` picks a player. What is `COSTLY` sets
    a variable that the campaign reads, so its price is paid outside the game.
    """
    rulebook, families = machine.rulebook, [argument.type.family for argument in action.arguments]
    if not rulebook.cooperative:
        return PLAIN
    if is_signal(machine, action):
        return SIGNAL
    effects = Effects(rulebook)
    does = effects.of(*action.declaration.body)
    if rulebook.campaign and does.names("assign") & effects.of(*rulebook.campaign.body).names(
        "read variable"
    ) - {"score"}:
        return COSTLY
    if families in (["yes_no"], ["values"]) and does.only("say"):
        return WORD
    return NAMING if families == ["player"] else PLAIN


@lru_cache(maxsize=64)
def is_signal(machine: Machine, action: Action) -> bool:
    """Whether the action shows a piece that only its holder sees, and changes nothing that lies anywhere."""
    zones = machine.rulebook.zones
    from_hand = any(
        argument.zone and not argument.by_place and zones[argument.zone].sight == "owner"
        for argument in action.arguments
    )
    does = Effects(machine.rulebook).of(*action.declaration.body)
    only_tells = does.only("reveal", "flip up", "say", "announce", "assign", "draw")
    return from_hand and only_tells and does.has("reveal", "flip up")


def scoring_sign(rulebook: model.Rulebook) -> int:
    return {"highest": 1, "lowest": -1, None: int(rulebook.cooperative)}[rulebook.scoring]


def keeps_score(rulebook: model.Rulebook) -> bool:
    return "score" in Effects(rulebook).of(*rulebook.phases.values()).names("assign")


def memory_zones(machine: Machine) -> list[int]:
    """Those in which pieces lie face down to be remembered."""
    return [
        index
        for index, zone in enumerate(machine.zones)
        if zone.declaration.memory and zone.declaration.sight != "public"
    ]


def is_memory_game(machine: Machine) -> bool:
    """Whether players pick such pieces by their places. The network has no memory, so it is no use there."""
    names = {machine.zones[index].declaration.name for index in memory_zones(machine)}
    return any(
        each.by_place and each.zone in names for action in machine.actions for each in action.arguments
    )


def hinges_on_inference(machine: Machine) -> bool:
    """Whether what counts most about the hidden pieces is what the others' choices say of them.

    Sampled worlds know nothing of that, so a search in them misleads. It is so where players cannot see their
    own pieces, and where what they hold in secret never limits their moves, as in betting.
    """
    zones = machine.rulebook.zones
    if any(zone.sight == "others" for zone in zones.values()):
        return True
    held = {zone.kind for zone in zones.values() if zone.sight == "owner"}
    declared = [action.declaration for action in machine.actions]
    limits = [
        part for action in declared for part in (*action.rules, *(p.selector for p in action.parameters))
    ]
    named = [argument.type for action in machine.actions for argument in action.arguments]
    read = [node.owner.type for node in _reached(machine.rulebook, limits) if isinstance(node, model.Member)]
    return bool(held) and held.isdisjoint(type.name for type in (*named, *read) if type.family == "piece")


def _reached(rulebook: model.Rulebook, roots: Sequence[model.Node]) -> list[model.Node]:
    """All that stands in them, and in what they refer to."""
    nodes = list(walk(*roots))
    seen: set[Reference] = set()
    for node in nodes:
        for reference in set(references(rulebook, node)) - seen:
            seen.add(reference)
            nodes += walk(*referred_to(rulebook, reference))
    return nodes
