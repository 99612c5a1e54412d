"""A hint: what a bot would do with this seat's view."""

from __future__ import annotations

from collections.abc import Mapping

from rulesrun.bots import BOT_NAMES, bot
from rulesrun.runtime.narration import Narrator
from rulesrun.runtime.view import View
from rulesrun.web.messages import Json


def advice(view: View, names: Mapping[int, str]) -> Json:
    text = str(bot(BOT_NAMES[-1], view.move_count).choose(view))
    move = next(move for move in view.moves if move.text == text)
    return {"move": move.text, "sentence": Narrator(view.game, names).move(move)}
