"""Players that see only their own seat. A bot is anything with `choose(view)`."""

from __future__ import annotations

from rulesrun.bots.seating import BOT_NAMES, Bot, bot, play, seat_bot, seat_bots, seat_seed

__all__ = ["BOT_NAMES", "Bot", "bot", "play", "seat_bot", "seat_bots", "seat_seed"]
