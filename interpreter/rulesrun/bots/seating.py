"""Makes bots by name, and lets them play."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from rulesrun.bots.random_bot import RandomBot
from rulesrun.compiler.ir import WORD_MASK
from rulesrun.compiler.kernels import chance
from rulesrun.runtime.errors import SetupError
from rulesrun_dsl.diagnostics import Diagnostic
from rulesrun_dsl.spelling import did_you_mean

if TYPE_CHECKING:
    from rulesrun.runtime.events import Outcome
    from rulesrun.runtime.moves import Move
    from rulesrun.runtime.state import State
    from rulesrun.runtime.view import View


class Bot(Protocol):
    def choose(self, view: View) -> Move | str:
        """One of `view.moves`, or its text."""


def _random(seed: int, settings: str) -> RandomBot:
    if settings:
        raise SetupError(Diagnostic("Wrong bot setting", "The `random` bot has no settings."))
    return RandomBot(seed)


# Each maker takes the seed and whatever follows the colon in the bot's name.
_MAKERS: dict[str, Callable[[int, str], Bot]] = {"random": _random}
BOT_NAMES = tuple(_MAKERS)


def bot(name: str, seed: int = 0) -> Bot:
    """A built-in bot. Its choices follow from its seed and the views it is shown."""
    kind, _, settings = name.strip().casefold().partition(":")
    if kind not in _MAKERS:
        hint = did_you_mean(kind, _MAKERS) or f"The bots are: {', '.join(_MAKERS)}."
        raise SetupError(Diagnostic("Unknown bot", f"There is no bot called `{kind}`.", hint=hint))
    return _MAKERS[kind](operator.index(seed) & WORD_MASK, settings)


def seat_seed(game_seed: int, seat: int) -> int:
    """The seed of the bot in this seat: apart from the game's own chance, yet fixed by the game's seed."""
    return chance.mix((chance.mix(game_seed & WORD_MASK) + seat) & WORD_MASK)


def seat_bot(name: str, game_seed: int, seat: int) -> Bot:
    return bot(name, seat_seed(game_seed, seat))


def seat_bots(names: Sequence[str], game_seed: int) -> list[Bot]:
    return [seat_bot(name, game_seed, seat) for seat, name in enumerate(names, 1)]


def play(
    state: State,
    bots: Bot | str | Sequence[Bot | str] | Mapping[int, Bot | str],
    *,
    move_limit: int | None = 100_000,
) -> Outcome | None:
    """Lets bots move until the game ends, and returns its outcome.

    `bots` is one for all seats, a list in seat order, or a mapping from seats; each is a bot or a built-in
    bot's name. Returns None, ready to go on, when only seats without a bot can move or after `move_limit`
    more moves.
    """
    seated = _seated(state, bots)
    last_move = None if move_limit is None else state.move_count + move_limit
    while state.outcome is None and (last_move is None or state.move_count < last_move):
        seat = next((seat for seat in state.to_move if seat in seated), None)
        if seat is None:
            break
        state.apply(seated[seat].choose(state.view(seat)), seat)
    return state.outcome


def _seated(state: State, bots: Bot | str | Sequence[Bot | str] | Mapping[int, Bot | str]) -> dict[int, Bot]:
    seats = range(1, state.game.players + 1)
    given: Mapping[int, Bot | str]
    if isinstance(bots, Mapping):
        given, fits = bots, all(seat in seats for seat in bots)
    elif isinstance(bots, Sequence) and not isinstance(bots, str):
        given, fits = dict(enumerate(bots, 1)), len(bots) == len(seats)
    else:
        given, fits = dict.fromkeys(seats, bots), True
    if not fits:
        message = f"This game has seats 1 to {len(seats)}, but the bots are for seats {list(given)}."
        raise SetupError(Diagnostic("Wrong seats", message))
    return {
        seat: seat_bot(player, state.seed or 0, seat) if isinstance(player, str) else player
        for seat, player in given.items()
    }
