"""A seat's legal moves, in the form from which a page clicks one together.

Each move is the index of its action followed by those of its parts. A part lists the spots on the table
that stand for it, as `ZONE:INDEX`; one without spots becomes a button.
"""

from __future__ import annotations

from rulesrun.runtime.moves import Part
from rulesrun.runtime.narration import Narrator
from rulesrun.runtime.view import View
from rulesrun.web.messages import Json
from rulesrun.web.picture.faces import Faces
from rulesrun.web.picture.prominence import open_actions
from rulesrun.web.picture.scene import zone_id


def choices(view: View, narrator: Narrator, faces: Faces) -> Json | None:
    if not view.moves:
        return None
    actions = open_actions(view)
    action_index = {action.name: index for index, action in enumerate(actions)}
    parts: dict[Part, int] = {}
    moves = [
        [action_index[move.name], *(parts.setdefault(part, len(parts)) for part in move.parts)]
        for move in view.moves
    ]
    return {
        "actor": view.moves[0].actor,
        "actions": [
            {
                "name": action.name,
                "label": view.game.catalogue.label(action.name),
                "description": action.description,
                "asks_for": [parameter.selector.binding.name for parameter in action.parameters],
            }
            for action in actions
        ],
        "parts": [_part(view, part, narrator, faces) for part in parts],
        "moves": moves,
    }


def _part(view: View, part: Part, narrator: Narrator, faces: Faces) -> Json:
    entry: Json = {"kind": part.kind, "text": part.text, "label": part.label, "spots": _spots(view, part)}
    if part.kind == "player" and isinstance(part.value, int):
        return entry | {"label": narrator.names[part.value], "player": part.value}
    if part.kind == "value":
        return entry | {"mark": faces.mark(part.value)}
    return entry


def _spots(view: View, part: Part) -> list[str]:
    zones = [
        z for z in view.zones if z.listed and part.zone in (None, z.name) and part.owner in (None, z.owner)
    ]
    spots = []
    for zone in zones:
        places = [
            index
            for index, tile in enumerate(zone.tiles)
            if tile
            and (index + 1 == part.value if part.kind == "place" else part.piece and tile.piece == part.piece)
        ]
        spots += [
            f"{zone_id(zone.name, zone.owner)}:{i}" for i in (places[:1] if zone.shape == "stack" else places)
        ]
    is_ambiguous = part.kind == "place" and len(spots) > 1
    return [] if is_ambiguous else spots
