"""Routes, their statuses and keys, a table's file, and the outer keys of the WebSocket's messages.

What lies deeper in a message is the page's own business, and may change with it.
"""

import re

from tests.promises.browser import visiting
from tests.promises.support import keys, read_json

_PLAN = {
    "game": "leduc-poker",
    "seats": [{"who": "human", "name": "Ann"}, {"who": "human"}],
    "options": {"deals": "1"},
    "pace": "quick",
    "campaign": False,
}
_TWINS = {"seats": [{"who": "human", "name": "Ann"}] * 2}
_REQUESTS = ("move", "why", "hint", "again", "go_on", "sequel", "undo", "consent", "take_seat")


def lines(server, data_folder):
    lobby = server.get("/")
    yield from _answer("GET /", lobby)
    yield from _answer("GET /static/FILE", server.get(re.search(r"/static/[^\"]+\.js", lobby.text)[0]))
    yield from _answer("GET /api/games", server.get("/api/games"))
    yield from _answer("POST /api/tables with a bad plan", server.post("/api/tables", json={}))
    booked = server.post("/api/tables", json=_PLAN)
    yield from _answer("POST /api/tables", booked)
    invitation = booked.json()
    links, hosted = [seat["link"] for seat in invitation["seats"]], f"/api/tables/{invitation['host_key']}"
    yield from _answer("GET /api/tables/HOST_KEY", server.get(hosted))
    yield from _answer("GET /table/KEY", server.get(links[0]))
    code = server.get(f"{links[0]}/qr.svg", params={"origin": "http://127.0.0.1:8642"})
    yield from _answer("GET /table/KEY/qr.svg?origin=ORIGIN", code)
    yield from _answer("GET /table/KEY/image/UNKNOWN", server.get(f"{links[0]}/image/unknown"))
    yield from _languages(server)
    yield from _answer("GET /table/UNKNOWN", server.get("/table/unknown"))

    with visiting(server, links[0]) as first, visiting(server, links[1]) as second:
        unknown = _refusal(second, "unknown")
        for type in _REQUESTS:
            if _refusal(second, type) != unknown:
                yield f"the socket takes {type}"
        first.play("raise")
        tables = map(read_json, (data_folder / "tables").glob("*.json"))
        [table] = [each for each in tables if each["host_key"] == invitation["host_key"]]
        yield from keys(table, "table")
        yield from _answer("DELETE /api/tables/HOST_KEY", server.delete(hosted))
        first.wait_for("gone")
    for message in first.heard + second.heard:
        yield from (f"the socket sends {message['type']} with {key}" for key in message)
    yield from _standing_in(server)


def _languages(server):
    yield from _answer("GET /api/language", server.get("/api/language"))
    for wish in ("chosen", "preferred"):
        route = f"/api/language?{wish}=de"
        yield f"GET {route} gives {server.get(route).json()['language']}"
    english, german = (
        server.post(f"/api/tables?language={code}", json=_PLAN | _TWINS) for code in ("en", "de")
    )
    if english.json()["refusal"] != german.json()["refusal"]:
        yield "a request takes ?language=de"


def _standing_in(server):
    hosted = f"/api/tables/{server.post('/api/tables', json=_PLAN).json()['host_key']}"
    route = "POST /api/tables/HOST_KEY/seats/SEAT/bot"
    yield from _answer(route, server.post(f"{hosted}/seats/2/bot"))
    yield from _answer(f"{route} for a bot's seat", server.post(f"{hosted}/seats/2/bot"))
    server.delete(hosted)


def _answer(route, response):
    yield f"{route} answers {response.status_code}"
    if response.headers["content-type"] == "application/json":
        yield from keys(response.json(), f"{route} ")


def _refusal(page, type):
    page.send(type, move="call")
    return page.wait_for("refusal")["sentence"]


def set_ups(server):
    """The player counts and option values of each shipped game, as in `3, 4` or `0..100`."""
    return {
        game["name"]: {"players": ", ".join(map(str, game["player_counts"]))}
        | {option["name"]: _values(option) for option in game["options"]}
        for game in server.get("/api/games").json()["games"]
    }


def _values(option):
    if "choices" in option:
        return ", ".join(value for value, _ in option["choices"])
    return "{}..{}".format(*option["bounds"]) if option["bounds"] else option["value"]
