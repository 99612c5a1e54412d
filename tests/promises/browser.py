"""A real server, and what a browser does with it."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

from tests.promises.support import PATIENCE, PROGRAM, read_json, release_of


@contextmanager
def serving(data_folder, *arguments):
    """A real server on a free loopback port. Gives an HTTP client for it."""
    command = [*PROGRAM, "serve", *arguments, "--port", "0", "--pause", "0", "--engine", "python"]
    environment = os.environ | {"RULESRUN_DATA": str(data_folder)}
    settings = {"stdout": subprocess.PIPE, "text": True, "env": environment, "cwd": data_folder}
    with subprocess.Popen(command, **settings) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False, verify=False) as client:
                yield client
        finally:
            process.kill()


def serving_its_game(table, scratch):
    """A server for a user's own game. Its table names it by its full path, which is set to the copy's."""
    shutil.copytree(release_of(table) / "rules", scratch / "rules")
    data_folder = shutil.copytree(table.parents[1], scratch / "data")
    content = read_json(table)
    origin = content["save"]["rules"]
    origin["path"] = str(scratch / "rules" / origin["path"].partition("/rules/")[2])
    (data_folder / "tables" / table.name).write_text(json.dumps(content), encoding="utf-8")
    return serving(data_folder, origin["path"])


class Page:
    """What a browser does with a link. `latest` is the last message that showed the table."""

    def __init__(self, socket):
        self.socket = socket
        self.heard = []
        self.latest = self.wait_for("opening")

    def wait_for(self, type):
        while True:
            message = json.loads(self.socket.recv(PATIENCE))
            self.heard.append(message)
            if "scene" in message:
                self.latest = message
            if message["type"] == type:
                return message
            assert message["type"] not in ("refusal", "gone"), message

    def send(self, type, **details):
        message = {"type": type, "seat": self.latest["scene"]["seat"], "decision": self.latest["decision"]}
        self.socket.send(json.dumps(message | details))

    def legal_moves(self):
        choices = self.latest["choices"] or {"moves": []}
        return sorted(
            " ".join([choices["actions"][action]["name"], *(choices["parts"][at]["text"] for at in parts)])
            for action, *parts in choices["moves"]
        )

    def play(self, move):
        self.send("move", move=move)
        self.wait_for("step")


@contextmanager
def visiting(client, link):
    address = f"ws://127.0.0.1:{client.base_url.port}{link}/socket"
    with connect(address, proxy=None, max_size=None, max_queue=None, open_timeout=PATIENCE) as socket:
        yield Page(socket)


def table_as_served(server, host_key):
    invitation = server.get(f"/api/tables/{host_key}").json()
    with visiting(server, invitation["spectator_link"]) as page:
        logbook = page.latest["logbook"]
    return {
        **{key: invitation[key] for key in ("title", "campaign", "moves", "spectator_link")},
        "logbook": logbook and logbook["rows"],
        "seats": [
            {key: seat[key] for key in ("who", "name", "link")}
            | {"legal_moves": _legal_moves(server, seat["link"])}
            for seat in invitation["seats"]
        ],
    }


def _legal_moves(server, link):
    if not link:
        return None
    with visiting(server, link) as page:
        return ", ".join(page.legal_moves())
