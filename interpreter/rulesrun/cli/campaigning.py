"""`rulesrun play --campaign`: game after game, with the logbook shown in between."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click
from attrs import define

from rulesrun.cli.sitting import sit_through
from rulesrun.runtime.campaign import Campaign
from rulesrun.runtime.errors import SaveError
from rulesrun.runtime.logbook import default_path
from rulesrun.runtime.state import State
from rulesrun.terminal import describing
from rulesrun.terminal.screen import Screen
from rulesrun.terminal.session import HUMAN, Manner, Session
from rulesrun_dsl.rendering import harmless

_MOST_BOT_TRIES = 25  # at one and the same game; a campaign may repeat it until it is won


@define
class _Logbook:
    campaign: Campaign
    seats: tuple[str, ...]
    command: str
    last_failure: SaveError | None = None

    def keep(self, state: State) -> None:
        if state.outcome and self.last_failure:
            raise self.last_failure  # a campaign enters each result only once
        try:
            self.campaign.save(state, self.seats)
        except SaveError as error:
            self.last_failure = error if state.outcome else None
            raise

    def way_back(self) -> str:
        return self.command


def usual_logbook(title: str, players: int, seats: Sequence[str]) -> Path:
    """Bots playing alone keep their own, so that they cannot play a person's campaign away."""
    path = default_path(title, players)
    return path if HUMAN in seats else path.with_stem(f"{path.stem}-bots")


def play_campaign(
    campaign: Campaign, seats: tuple[str, ...], screen: Screen, manner: Manner, command: str
) -> None:
    """`command` is the one that comes back to this campaign."""
    logbook, pausing = _Logbook(campaign, seats, command), screen.attended and HUMAN in seats
    first, tries, previous = True, 0, None
    while True:
        state = campaign.next_game()
        if campaign.logbook.games:
            _show_logbook(campaign, screen)
        for sentence in campaign.narration:
            screen.say(sentence)
        if state is None:
            screen.say("The campaign is over. To start it afresh, name a new logbook with --save FILE.")
            return
        tries = tries + 1 if state.game.options == previous else 1
        if HUMAN not in seats and tries > _MOST_BOT_TRIES:
            screen.say(f"The bots give up after {_MOST_BOT_TRIES} tries at the same game.")
            break
        if pausing and (campaign.logbook.games or campaign.narration) and not _wants_more(screen):
            break
        session = Session(screen, state, seats, logbook, manner)
        if first:
            logbook.keep(state)  # better to hear now that the logbook cannot be written
        notes, campaign.notes = campaign.notes, []
        if not sit_through(session, notes):
            return
        screen.say(f"The seed was {state.seed}.")
        first, previous = False, state.game.options
    click.echo(harmless(f"The logbook is saved. Go on with: {command}"), err=True)


def _show_logbook(campaign: Campaign, screen: Screen) -> None:
    logbook = campaign.table()
    screen.write(["", *describing.table(screen, logbook.title, logbook.columns, logbook.rows), ""])


def _wants_more(screen: Screen) -> bool:
    try:
        return screen.read("Press Enter to play on, or type quit> ").strip().lower()[:1] not in ("q", "n")
    except EOFError:
        return False
