"""What a page may ask of its room, and who may ask it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import partial

from rulesrun.bots import Advice
from rulesrun.present.hints import hint_sentence
from rulesrun.runtime.errors import IllegalAction
from rulesrun.session.seats import HUMAN
from rulesrun.session.series import Draft
from rulesrun.translation import tr, translatable
from rulesrun.web import messages
from rulesrun.web.messages import Json, Refusal, field
from rulesrun.web.room import Room
from rulesrun.web.undo_request import UndoRequest
from rulesrun.web.visitors import Visitor
from rulesrun_dsl.text.diagnostics import RulesError


async def hear(room: Room, visitor: Visitor, text: str | bytes) -> None:
    try:
        message = messages.parse(text)
        request = _REQUESTS.get(field(message, "type", str))
        if request is None:
            raise Refusal(f"`type` must be one of: {', '.join(_REQUESTS)}.")
        await request(room, visitor, message)
    except (Refusal, IllegalAction) as refusal:
        visitor.send({"type": "refusal", "sentence": refusal.sentence})
    except RulesError as error:
        room.stop(error)
        visitor.send({"type": "refusal", "sentence": messages.in_brief(error)})


async def _move(room: Room, visitor: Visitor, message: Json) -> None:
    async with room.lock:
        draft = _draft(room, visitor, message).then(field(message, "move", str))
        await room.change(partial(room.session.play_series, draft))
        room.show_move()
        await room.follow_plans()


async def _sequel(room: Room, visitor: Visitor, message: Json) -> None:
    """The choices that would follow the move in its series, if any. The page waits for an answer."""
    sequel = None
    try:
        async with room.lock:
            draft = _draft(room, visitor, message).then(field(message, "move", str))
            sequel = draft.view and room.updates().sequel(room.session.view(draft.seat), draft.view)
    finally:
        visitor.send({"type": "sequel", "choices": sequel})


def _draft(room: Room, visitor: Visitor, message: Json) -> Draft:
    """A request about a move may name those that it comes `after`, in a series that is not yet made."""
    earlier = field(message, "after", list, [])
    if not all(isinstance(text, str) for text in earlier):
        raise Refusal("`after` must be a list of moves.")
    return room.session.draft(_deciding_seat(room, visitor, message)).then_all(earlier)


async def _why(room: Room, visitor: Visitor, message: Json) -> None:
    """Why a move is not legal, without the risk of making it."""
    _draft(room, visitor, message).parse(field(message, "move", str))
    raise Refusal(tr("Choose among the marked pieces."))


async def _hint(room: Room, visitor: Visitor, message: Json) -> None:
    seat = _deciding_seat(room, visitor, message)
    if seat not in room.session.to_move:
        raise Refusal(tr("A hint is for your turn."))
    if visitor.hint and not visitor.hint.done():
        raise Refusal(tr("The last hint is still being worked out."))
    think = room.session.hint_job(seat, _draft(room, visitor, message))
    visitor.hint = asyncio.create_task(_give_hint(room, visitor, message["decision"], think))


async def _give_hint(room: Room, visitor: Visitor, decision: str, think: Callable[[], list[Advice]]) -> None:
    try:
        advice = await room.threads.think(think)
        sentence = hint_sentence(advice, room.session.narrator.move)
        visitor.send(
            {"type": "hint", "decision": decision, "move": advice[0].move.text, "sentence": sentence}
        )
    except Exception as error:  # or the page would wait for ever
        room.reported(error)
        visitor.send({"type": "refusal", "sentence": tr("No hint could be worked out.")})


async def _undo(room: Room, visitor: Visitor, message: Json) -> None:
    async with room.lock:
        seat = _deciding_seat(room, visitor, message)
        if room.session.outcome or room.session.conflict:
            raise Refusal(tr("Moves can be taken back only while the game goes on."))
        if room.undo_request:
            raise Refusal(tr("Another undo is waiting for an answer."))
        undo = room.session.find_undo(seat)
        if undo is None:
            raise Refusal(tr("You have no move to take back."))
        if undo.must_agree:
            room.undo_request = UndoRequest(undo, next(room.undo_numbers))
            room.tell_status()
        else:
            await room.take_back(undo)


async def _consent(room: Room, visitor: Visitor, message: Json) -> None:
    """Whoever asked may also say no, and so withdraws."""
    async with room.lock:
        seat, request = visitor.viewer, room.undo_request
        if room.is_closed or request is None or field(message, "number", int) != request.number:
            raise Refusal(tr("That undo is no longer asked for."))
        if not isinstance(seat, int) or seat not in (request.undo.asker, *request.undo.must_agree):
            raise Refusal(tr("You are only watching this game."))
        if not field(message, "agrees", bool):
            room.undo_request = None
            if seat != request.undo.asker:
                note = room.about(seat, translatable("{who} does not agree to the undo."))
                room.send_to(request.undo.asker, lambda: {"type": "note", "sentence": note()})
            room.wake_bots()
        elif request.undecided == {seat}:
            await room.take_back(request.undo)
        else:
            request.undecided.discard(seat)
        room.tell_status()


async def _again(room: Room, visitor: Visitor, message: Json) -> None:
    async with room.lock:
        _check_in_charge(room, visitor, message)
        if not room.session.outcome or room.session.conflict:
            raise Refusal(tr("This game is not over yet."))
        following = room.following() if field(message, "onwards", bool, False) else None
        await room.change(
            partial(room.table.next_game, room.offer.rulebook, following.game if following else None)
        )
        room.start_afresh()


async def _reading(room: Room, visitor: Visitor, message: Json) -> None:
    was_reading, visitor.is_reading = visitor.is_reading, field(message, "is_reading", bool)
    if was_reading and not visitor.is_reading:
        room.shown_at = max(room.shown_at, time.monotonic())
        room.wake_bots()


async def _dismiss(room: Room, visitor: Visitor, message: Json) -> None:
    room.unread.dismiss(visitor.viewer, field(message, "id", str))


async def _silence(room: Room, visitor: Visitor, message: Json) -> None:
    async with room.lock:
        if not isinstance(seat := visitor.viewer, int):
            raise Refusal(tr("You are only watching this game."))
        if not field(message, "is_kept", bool):
            room.session.silence.end(seat)
            room.send_to(seat, lambda: {"type": "silence", "silence": room.silence_of(seat)})
        elif room.session.silence.keep(room.session.view(_deciding_seat(room, visitor, message))):
            await room.follow_plans()
        else:
            raise Refusal(tr("This choice cannot be left out."))


async def _go_on(room: Room, visitor: Visitor, message: Json) -> None:
    async with room.lock:
        _check_in_charge(room, visitor, message)
        if not room.session.conflict and not room.fault:
            raise Refusal(tr("The game is going on already."))
        await room.change(room.table.give_up_later_moves)
        room.start_afresh()


async def _take_seat(room: Room, visitor: Visitor, message: Json) -> None:
    async with room.lock:
        seat = visitor.viewer
        if room.is_closed or not isinstance(seat, int) or seat not in room.session.bots:
            raise Refusal(tr("No bot plays your seat."))
        await room.reseat(seat, HUMAN, translatable("{who} is back."))


def _deciding_seat(room: Room, visitor: Visitor, message: Json) -> int:
    if not isinstance(visitor.viewer, int):
        raise Refusal(tr("You are only watching this game."))
    if field(message, "seat", int) != visitor.viewer:
        raise Refusal(tr("This link is for seat {seat}, and cannot move for another.", seat=visitor.viewer))
    if visitor.viewer in room.session.bots:
        raise Refusal(tr("A bot plays your seat. Take it back first."))
    _check_current(room, visitor.viewer, message)
    return visitor.viewer


def _check_in_charge(room: Room, visitor: Visitor, message: Json) -> None:
    if not room.is_in_charge(visitor.viewer):
        raise Refusal(tr("You are only watching this game."))
    _check_current(room, visitor.viewer if isinstance(visitor.viewer, int) else None, message)


def _check_current(room: Room, seat: int | None, message: Json) -> None:
    if room.is_closed:
        raise Refusal(tr("This table has been closed."))
    if field(message, "decision", str) != room.decision(seat):
        raise Refusal(tr("The game has moved on since that was chosen, so nothing was done."))


_REQUESTS = {
    "move": _move,
    "why": _why,
    "hint": _hint,
    "again": _again,
    "go_on": _go_on,
    "sequel": _sequel,
    "undo": _undo,
    "consent": _consent,
    "take_seat": _take_seat,
    "reading": _reading,
    "dismiss": _dismiss,
    "silence": _silence,
}
