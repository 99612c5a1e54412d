"""The routes. The lobby speaks JSON over HTTP; a table's page keeps one WebSocket open."""

from __future__ import annotations

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from rulesrun.present.images import UnusableImage, read_image
from rulesrun.storage.tables import PACES
from rulesrun.web import links, lobby, messages
from rulesrun.web.guard import Guard, Site
from rulesrun.web.languages import InLanguage, Languages
from rulesrun.web.messages import Refusal
from rulesrun.web.registry import Listing, Registry
from rulesrun.web.requests import hear
from rulesrun.web.visitors import Visitor
from rulesrun_dsl.text.diagnostics import RulesError

_STATIC = Path(__file__).parent / "static"
_LONGEST_ORIGIN = 270  # a host name has at most 253 characters


def build_app(registry: Registry) -> ASGIApp:
    # On Windows the registry may call these plain text, which a browser then refuses to run.
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(media_type, suffix)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        watcher = asyncio.create_task(registry.watch()) if registry.settings.watch else None
        yield
        if watcher:
            watcher.cancel()

    app = Starlette(
        routes=[
            Route("/", _lobby_page),
            Route("/table/{key}", _table_page),
            WebSocketRoute("/table/{key}/socket", _visit),
            Route("/table/{key}/image/{image}", _image),
            Route("/table/{key}/qr.svg", _qr_code),
            Route("/api/language", _language),
            Route("/api/games", _games),
            Route("/api/tables", _create_table, methods=["POST"]),
            Route("/api/tables/{host_key}", _hosted, methods=["GET", "DELETE"]),
            Route("/api/tables/{host_key}/seats/{seat:int}/bot", _give_to_bot, methods=["POST"]),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        exception_handlers={Refusal: _refuse, RulesError: _refuse, ClientDisconnect: _refuse},
        lifespan=lifespan,
    )
    app.state.registry = registry
    app.state.languages = languages = Languages(registry.offers.values(), registry.settings.language)
    return Guard(InLanguage(app, languages), registry.settings)


def _registry(connection: Request | WebSocket) -> Registry:
    registry: Registry = connection.app.state.registry
    return registry


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RulesError):
        error = Refusal(messages.in_brief(error))
    refusal = error if isinstance(error, Refusal) else Refusal("The request broke off.")
    return JSONResponse({"refusal": refusal.sentence}, refusal.status)


async def _lobby_page(request: Request) -> Response:
    return FileResponse(_STATIC / "lobby.html")


async def _table_page(request: Request) -> Response:
    """The page is the same for every link, and itself says so if there is no such table."""
    try:
        _registry(request).find(request.path_params["key"])
    except Refusal as refusal:
        return FileResponse(_STATIC / "table.html", refusal.status)
    return FileResponse(_STATIC / "table.html")


async def _image(request: Request) -> Response:
    """A page draws its cards afresh after each move, so it may keep their images for a while."""
    registry, key = _registry(request), request.path_params["image"]
    room = registry.find(request.path_params["key"])[0].room
    try:
        image = await registry.threads.work(lambda: read_image(room.image_file(key) if room else None))
    except UnusableImage:
        raise Refusal("There is no such image.", 404) from None
    return Response(
        image.content, media_type=image.media_type, headers={"Cache-Control": "private, max-age=3600"}
    )


async def _qr_code(request: Request) -> Response:
    """Only the page knows the `origin` at which a phone reaches this server."""
    key, origin = request.path_params["key"], request.query_params.get("origin", "")
    _registry(request).find(key)
    if len(origin) > _LONGEST_ORIGIN or not (site := Site.read(origin)) or not site.scheme:
        raise Refusal("`origin` must be like http://192.168.1.5:8642.")
    return Response(links.qr_code(f"{origin}/table/{key}"), media_type="image/svg+xml")


async def _language(request: Request) -> Response:
    wishes = (request.query_params.get(name, "") for name in ("chosen", "preferred"))
    return JSONResponse(request.app.state.languages.for_page(*wishes))


async def _games(request: Request) -> Response:
    registry = _registry(request)
    settings = registry.settings
    games = await registry.threads.work(
        lambda: [lobby.describe(o, settings) for o in registry.offers.values()]
    )
    return JSONResponse(
        {
            "games": games,
            "kinds_of_seat": lobby.kinds_of_seat(settings),
            "seats": settings.seats,
            "campaign": settings.campaign,
            "paces": list(PACES),
            "name_length": lobby.NAME_LENGTH,
            "watch": settings.watch,
        }
    )


async def _create_table(request: Request) -> Response:
    registry, body = _registry(request), b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > messages.MESSAGE_BYTES:
            break
    listing = await registry.create(lobby.read_plan(messages.parse(body), registry.settings))
    return _invitation(registry, listing, 201)


async def _hosted(request: Request) -> Response:
    registry, host_key = _registry(request), request.path_params["host_key"]
    if request.method == "DELETE":
        await registry.close(host_key)
        return JSONResponse({})
    return _invitation(registry, registry.hosted(host_key))


async def _give_to_bot(request: Request) -> Response:
    registry = _registry(request)
    listing = registry.hosted(request.path_params["host_key"])
    await (await registry.room_of(listing)).give_to_bot(request.path_params["seat"])
    return _invitation(registry, listing)


def _invitation(registry: Registry, listing: Listing, status: int = 200) -> Response:
    addresses = links.network_addresses(registry.settings.host)
    return JSONResponse(listing.invitation() | {"addresses": addresses}, status)


async def _visit(socket: WebSocket) -> None:
    registry = _registry(socket)
    await socket.accept()
    try:
        listing, viewer = registry.find(socket.path_params["key"])
        room, visitor = await registry.room_of(listing), Visitor(viewer)
        await room.enter(visitor)
    except (Refusal, RulesError) as error:
        sentence = error.sentence if isinstance(error, Refusal) else str(messages.without_secrets(error))
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.send_json(
                {"type": "gone", "sentence": sentence, "retry": isinstance(error, RulesError)}
            )
            await socket.close()
        return
    sender = asyncio.create_task(_send_all(socket, visitor))
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            await hear(room, visitor, message.get("text") or message.get("bytes") or "")
    finally:
        room.leave(visitor)
        sender.cancel()


async def _send_all(socket: WebSocket, visitor: Visitor) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the page has gone, which the reader will notice
        while message := await visitor.outbox.get():
            await socket.send_json(message)
        await socket.close()
