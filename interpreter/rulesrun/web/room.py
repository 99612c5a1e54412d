"""A table with its visitors: makes their changes, lets the bots play, and keeps every page up to date.

Changes happen one at a time under `lock`. A bot thinks outside it, in a thread, so nobody waits.
Bots play only while a page is open, and never faster than the pages can show.
"""

from __future__ import annotations

import asyncio
import secrets
import time
import traceback
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from rulesrun.runtime.game import State, View
from rulesrun.runtime.moves.move import DECLINE
from rulesrun.runtime.views.sight import Viewer
from rulesrun.session.conflicts import deals_differ, find_conflict
from rulesrun.session.next_stage import NextStage, next_stage
from rulesrun.session.seats import DEFAULT_BOT, HUMAN
from rulesrun.session.session import Session
from rulesrun.session.stored_table import CampaignOver, StoredTable
from rulesrun.session.undoing import Undo
from rulesrun.storage.stored_file import Changed
from rulesrun.storage.tables import PACES
from rulesrun.translation import tr, translatable
from rulesrun.web import messages
from rulesrun.web.messages import Json, Refusal
from rulesrun.web.offers import Offer
from rulesrun.web.result_json import Unread
from rulesrun.web.settings import Settings
from rulesrun.web.threads import Threads
from rulesrun.web.undo_request import UndoRequest
from rulesrun.web.updates import Updates, UpdatesByLanguage
from rulesrun.web.visitors import Visitor, tell
from rulesrun_dsl.text.diagnostics import RulesError
from rulesrun_dsl.text.rendering import harmless

BROWSERS_PER_LINK = 12
_DEALT_ANEW = translatable(
    "The rules were reloaded, and the edit has changed the deal: the pieces are not those from before."
)
_QUIET_MOVE = 0.2  # of a pause: for a move that shows nothing new


Note = Callable[[], str]  # gives a sentence in the language in force


class _Overtaken(Refusal):
    pass


class Room:
    def __init__(self, table: StoredTable, offer: Offer, settings: Settings, threads: Threads) -> None:
        self.table = table
        self.offer = offer
        self.settings = settings
        self.threads = threads
        self.visitors: list[Visitor] = []
        self.lock = asyncio.Lock()
        self.is_closed = False
        self.fault: str | None = None  # why the game cannot go on
        self._unfit_rules: str | None = None  # why the latest rules cannot take this table over
        self.shown_at = 0.0  # when the pages will have caught up
        self._bots_at_play: asyncio.Task[None] | None = None
        self._replays = secrets.token_hex(4)  # changes whenever the game is played again, or goes back
        self.undo_request: UndoRequest | None = None
        self.undo_numbers = count(1)
        self.unread = Unread()
        self._next_stage: tuple[State, NextStage | None] | None = None
        self._new_session()
        for note in table.notes:
            settings.report(harmless(f"{table.record.save.title}: {note}"))

    def _new_session(self, original: State | None = None) -> None:
        """For the game as the table's file has it. `original` is that game under the rules before."""
        table, seats = self.table, self.table.record.seats
        problem, save = table.problem, table.record.save
        self.session = Session(
            table.state,
            [seat.who for seat in seats],
            table,
            names={number: seat.name for number, seat in enumerate(seats, 1) if seat.name},
            must_save=True,
            conflict=find_conflict(save, table.state, problem, original) if problem else None,
        )
        self.updates = UpdatesByLanguage(self.session, self._pause, table.record.games_before)
        self.unread.forget(table.record.games_before)
        for seat in self.session.people:
            if not self.session.has_moved(seat):
                self._keep_unread(seat, Updates.first_results)

    def image_file(self, key: str) -> Path | None:
        return self.updates.image_file(key)

    # ---- Coming and going

    async def enter(self, visitor: Visitor) -> None:
        async with self.lock:
            if self.is_closed:
                raise Refusal(tr("This table has been closed."))
            if sum(other.viewer == visitor.viewer for other in self.visitors) >= BROWSERS_PER_LINK:
                raise Refusal(tr("This link is open {times} times already.", times=BROWSERS_PER_LINK))
            if await self.threads.work(self.table.has_changed):
                await self._catch_up()
            self.visitors.append(visitor)
            visitor.send(self._opening(visitor.viewer) | {"note": " ".join(self.table.notes) or None})
            self.shown_at = max(self.shown_at, time.monotonic() + self._pause)
            self.tell_status()
            self.wake_bots()

    def leave(self, visitor: Visitor) -> None:
        if visitor in self.visitors:
            self.visitors.remove(visitor)
            self.wake_bots()
            self.tell_status()

    @property
    def present(self) -> list[int]:
        return sorted({visitor.viewer for visitor in self.visitors if isinstance(visitor.viewer, int)})

    async def give_to_bot(self, seat: int) -> None:
        """The person keeps their link, and can take the seat back."""
        async with self.lock:
            if self.is_closed or seat not in self.session.people:
                raise Refusal(tr("No person plays that seat."), 409)
            name = self.session.narrator.names[seat]
            if seat in self.present:
                raise Refusal(tr("{who} is at the table.", who=name), 409)
            bots = (
                who for who in (*self.session.seats, *self.settings.seats) if who not in (HUMAN, "random")
            )
            await self.reseat(seat, next(bots, DEFAULT_BOT), translatable("A bot now plays for {who}."))

    async def reseat(self, seat: int, who: str, note: str) -> None:
        await self.change(partial(self.table.reseat, seat, who))
        self.session.reseat(seat, who)
        self.updates = UpdatesByLanguage(self.session, self._pause, self.table.record.games_before)
        self._show_afresh(self.about(seat, note))

    def about(self, seat: int, template: str) -> Note:
        return lambda: tr(template, who=self.session.narrator.names[seat])

    async def close(self) -> None:
        async with self.lock:
            self.is_closed = True
            tell(self.visitors, lambda _: {"type": "gone", "sentence": tr("This table has been closed.")})
            for visitor in self.visitors:
                visitor.outbox.put_nowait(None)
            self.visitors.clear()

    async def take_new_rules(self) -> None:
        """After the offer was loaded again. If that failed, play goes on under the old rules."""
        async with self.lock:
            old, rulebook = self.session, self.offer.rulebook
            if rulebook and rulebook is not old.state.game.rulebook:
                try:
                    await self._open_again()
                except RulesError as error:
                    self._unfit_rules = self.reported(error)
                else:
                    self._unfit_rules = None
                    original = old.conflict and old.conflict.original or old.state
                    is_dealt_anew = deals_differ(old.state, self.table.state)
                    template = _DEALT_ANEW if is_dealt_anew else "The rules were reloaded."
                    self.start_afresh(partial(tr, template), original)
                    if is_dealt_anew:
                        self.settings.report(_DEALT_ANEW)
                    if self.session.conflict:
                        self.settings.report(self.session.conflict.in_full)
            self.tell_status()

    async def _open_again(self) -> None:
        opening = partial(self.offer.open_table, self.table.file.path, self.settings, self.table)
        self.table, self._replays = await self.threads.work(opening), secrets.token_hex(4)

    async def _catch_up(self) -> None:
        await self._open_again()
        self.start_afresh(lambda: tr("The game has gone on elsewhere, and this is where it stands."))

    async def change(self, change: Callable[[], None]) -> None:
        """Raises `_Overtaken` if another program has written the table or its logbook first."""
        try:
            await self.threads.work(change)
        except Changed:
            await self._catch_up()
            raise _Overtaken(tr("The game had gone on elsewhere, so nothing was done.")) from None
        except CampaignOver:
            raise Refusal(tr("The campaign is over.")) from None

    # ---- Back and onwards

    async def take_back(self, undo: Undo) -> None:
        await self.change(partial(self.session.undo, undo))
        self._replays = secrets.token_hex(4)
        self.start_afresh(self.about(undo.asker, translatable("{who} took back a move.")))

    def following(self) -> NextStage | None:
        state = self.session.state
        if self.table.campaign or not state.outcome:
            return None
        if not self._next_stage or self._next_stage[0] is not state:
            self._next_stage = state, next_stage(state)
        return self._next_stage[1]

    def is_in_charge(self, viewer: Viewer) -> bool:
        return isinstance(viewer, int) or not self.session.people

    def decision(self, seat: int | None) -> str:
        """Names the choice that is next for this seat. Others' sealed moves leave it as it is."""
        record = self.table.record
        return f"{self._replays}-{record.games_before}-{sum(mover == seat for mover, _ in record.save.moves)}"

    # ---- Bots

    def wake_bots(self) -> None:
        if self._bots_at_play is None or self._bots_at_play.done():
            self._bots_at_play = asyncio.create_task(self._let_bots_play())

    async def _let_bots_play(self) -> None:
        while seat := self._bot_to_move():
            try:
                await self._let_bot_move(seat)
            except _Overtaken:
                pass
            except Exception as error:  # or the pages would wait for ever
                self.stop(error)

    def _bot_to_move(self) -> int | None:
        session = self.session
        if not self.visitors or session.conflict or self.fault or self.undo_request:
            return None
        bots = (seat for seat in session.to_move if seat in session.bots)
        return None if self._all_are_reading() else next(bots, None)

    def _all_are_reading(self) -> bool:
        """Bots wait for the first person to finish, and not for one who has left the room."""
        reading = [visitor.is_reading for visitor in self.visitors if self.is_in_charge(visitor.viewer)]
        return bool(reading) and all(reading)

    async def _let_bot_move(self, seat: int) -> None:
        session, decision = self.session, self.decision(seat)
        is_one_of_several = len(session.view(seat).waiting) > 1
        move = str(await self.threads.think(session.bot_job(seat)))
        is_quiet = move == DECLINE or is_one_of_several
        due = self.shown_at + self._pause * (_QUIET_MOVE if is_quiet else 1)
        await asyncio.sleep(due - time.monotonic())
        async with self.lock:
            is_wanted = seat in self.session.bots and not self.is_closed and not self.undo_request
            if is_wanted and self.decision(seat) == decision and not self._all_are_reading():
                await self._play(seat, move)
                await self.follow_plans()

    # ---- Telling the pages

    @property
    def _pause(self) -> float:
        return self.settings.pause * PACES[self.table.record.pace]

    async def _play(self, seat: int, move: str) -> None:
        await self.change(partial(self.session.play, seat, move))
        self.show_move()

    async def follow_plans(self) -> None:
        """Makes the moves that people have confirmed ahead, as far as the game asks for them."""
        while due := [(s, move) for s in self.session.to_move if (move := self.session.unasked_move(s))]:
            await self._play(*due[0])

    def show_move(self) -> None:
        for seat in self.session.people:
            since = self.session.view_before(seat).event_count
            self._keep_unread(seat, partial(Updates.results, since=since))
        held = [0.0]

        def step_for(viewer: Viewer) -> Json | None:
            before, after = self.session.view_before(viewer), self.session.view(viewer)
            if before.move_count == after.move_count:  # another's secret choice: even its time is not told
                return None
            step = self.updates().step(before, after)
            held.append(sum(still["seconds"] for still in step["stills"]))
            if isinstance(viewer, int) and self.session.has_plan(viewer):
                step["has_plan"] = True
            if isinstance(viewer, int) and self.session.unasked_move(viewer):
                step["choices"] = None
            for visitor in self.visitors:  # before its page can say so, or a quick bot would move
                visitor.is_reading |= visitor.viewer == viewer and any(s["result"] for s in step["stills"])
            return {"type": "step", **step, **self._standing(viewer)}

        tell(self.visitors, step_for)
        self.shown_at = max(self.shown_at, time.monotonic()) + max(held)
        if self.fault or self.undo_request:
            self.fault = self.undo_request = None
            self.tell_status()
        self.wake_bots()

    def _keep_unread(self, seat: int, results: Callable[[Updates, View], list[Json]]) -> None:
        session, state, updates = self.session, self.session.state, self.updates
        self.unread.add(seat, lambda: results(updates(), session.view(seat, state)))

    def start_afresh(self, note: Note | None = None, original: State | None = None) -> None:
        self._new_session(original)
        self._show_afresh(note)

    def _show_afresh(self, note: Note | None) -> None:
        self.fault = self.undo_request = None
        tell(self.visitors, lambda viewer: self._opening(viewer) | {"note": note and note()})
        self.shown_at = time.monotonic() + self._pause
        self.tell_status()
        self.wake_bots()

    def _opening(self, viewer: Viewer) -> Json:
        opening = self.updates().opening(self.session.view(viewer))
        return {"type": "opening", **opening, **self._standing(viewer), "unread": self.unread.of(viewer)}

    def silence_of(self, viewer: Viewer) -> Json:
        silence, view = self.session.silence, self.session.view(viewer)
        return {
            "is_offered": bool(silence.on_offer(view)),
            "reminder": silence.reminder(view.seat),
            "withdrawal": silence.withdrawal(view.seat),
        }

    def _standing(self, viewer: Viewer) -> Json:
        table, campaign = self.table, self.table.campaign
        logbook = campaign and campaign.table()
        return {
            "decision": self.decision(viewer if isinstance(viewer, int) else None),
            "can_undo": any(seat == viewer for seat, _ in table.record.save.moves),
            "in_charge": self.is_in_charge(viewer),
            "has_next_game": table.has_next_game,
            "next_stage": (following := self.following()) and following.offer,
            "silence": self.silence_of(viewer),
            "logbook": campaign
            and logbook
            and {
                "title": logbook.title,
                "columns": logbook.columns,
                "rows": logbook.rows,
                "narration": list(campaign.narration),
            },
        }

    def tell_status(self) -> None:
        conflict, error, request = self.session.conflict, self.offer.error, self.undo_request
        diagnostic = str(error) if error else self._unfit_rules
        status = {"type": "status", "present": self.present, "fault": self.fault, "diagnostic": diagnostic}

        def status_for(viewer: Viewer) -> Json:
            undo = request and request.told_to(viewer, self.session.narrator.names)
            return status | {"illegal_move": conflict and conflict.told_to(viewer), "undo": undo}

        tell(self.visitors, status_for)

    def send_to(self, viewer: Viewer, message: Callable[[], Json]) -> None:
        tell((visitor for visitor in self.visitors if visitor.viewer == viewer), lambda _: message())

    def stop(self, error: Exception) -> None:
        self.fault = self.reported(error)
        self.tell_status()

    def reported(self, error: Exception) -> str:
        """Tells the server's terminal everything, and returns what a page may be told."""
        if not isinstance(error, RulesError):
            self.settings.report("".join(traceback.format_exception(error)))
            return "A bot failed. The server's terminal has the details."
        self.settings.report(str(error))
        return str(messages.without_secrets(error))
