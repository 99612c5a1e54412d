"""The keys of what takes longer to make: tournaments, tuning, a report's later parts, and exported cards."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.promises.support import SECOND_RELEASE, keys, read_json, run

_ALONE = ("--jobs", "1")


def lines():
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(SECOND_RELEASE / "rules", ".", dirs_exist_ok=True)
        return [*_reports(), *_printed()]


def _reports():
    melds, fen = "groups/melds.rules", "sheets/fen.rules"
    yield from _json("tournament", melds, "--seats", "eager,idle,random", "--games", 40)
    goals = ("--vary", "rounds=1..2", "--for", "melded=0..20", "--write", "tuned.rules")
    yield from _json("tune", melds, *goals, "--seats", "eager", "--games", 20)
    yield from _json("simulate", melds, "--seats", "idle,random", "--games", 40, "--skill", 4, "--pieces", 0)
    yield from _json("simulate", "secrets/plot.rules", "--games", 40, "--skill", 0)
    yield from _json("simulate", fen, "--games", 40, "--skill", 0, "--pieces", 200)
    yield from _json("diff", fen, "sheets/cheap-fen.rules", "--games", 20, status=1)


def _json(command, *arguments, status=0):
    return keys(json.loads(run(command, *arguments, *_ALONE, "--json", status=status).stdout), command)


def _printed():
    run("print", "sheets/fen.rules", "--tabletop", "table", "--cards", "cards.pdf", "--rulebook", "book.html")
    yield from keys(read_json(Path("table/cards.json")), "cards.json")
    written = (*Path("table").iterdir(), *Path().glob("*.*"))
    yield from (f"is written: {path.as_posix()}" for path in written)
