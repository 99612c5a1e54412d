"""Notes what the installed release offers and what it finds in its stored files. See README.md.

python -m tests.promises.record tests/promises/release-X.Y.Z
"""

import json
import os
import re
import shutil
import sys
import tempfile
from contextlib import chdir
from hashlib import sha256
from pathlib import Path

import rulesrun
from tests.promises.browser import serving, serving_its_game, table_as_served
from tests.promises.offered import analyses, commands, outputs, python, routes
from tests.promises.support import contents, position, read_json, run

SEEDS = (1, 2**63 - 1)
# Not public: arguments and keys of views that the manual does not name, and what only draws the page.
UNDOCUMENTED = re.compile(
    r"\b(listener|seen)\b|^view.*\.(words|in_move|order|cooperative|scoring)\b"
    r"|^view.*(\.action|>\.(given|value|declines|is_result|points)|<changed>\.reason|<said>\.pieces)\b"
    r"|^view\.displays\[\]\.value\b"
    r"|^the socket sends .* (breach|caption|flights|is_new|legend|log_is_whole|stills)$"
    r"|^the socket sends .* (game|has_cards|results|rulebook|silence|so_far|unread)$"
)


def record(release, scratch):
    data = shutil.copytree(release / "data", scratch / "data")
    rules = shutil.copytree(release / "rules", scratch / "rules")
    os.environ |= {"RULESRUN_DATA": str(data), "RULESRUN_LEARNING": "off"}

    def expect(path, found):
        write_json(release / "expected" / path.relative_to(release), found)

    for save in [*release.glob("saves/*.json"), *release.glob("data/unfinished/*.json")]:
        expect(save, position(rulesrun.resume(save)))
    for logbook in release.glob("data/logbooks/*.json"):
        with chdir(rules):
            expect(logbook, after_one_more_game(data / "logbooks" / logbook.name))
    for table in release.glob("own-data/tables/*.json"):
        with serving_its_game(table, scratch / table.stem) as server:
            expect(table, table_as_served(server, read_json(table)["host_key"]))
    with serving(data) as server:
        for table in release.glob("data/tables/*.json"):
            expect(table, table_as_served(server, read_json(table)["host_key"]))
        write_list(release / "offered" / "routes.txt", documented(routes.lines(server, data)))
        set_ups = routes.set_ups(server)
    write_json(release / "offered" / "set-ups.json", set_ups)
    for name in set_ups:
        write_json(release / "openings" / f"{name}.json", opening(name))
    write_list(release / "offered" / "python.txt", documented(python.lines()))
    write_list(release / "offered" / "views.txt", documented(outputs.view_lines()))
    write_list(release / "offered" / "commands.txt", commands.lines())
    write_list(release / "offered" / "outputs.txt", outputs.lines())
    write_list(release / "offered" / "analyses.txt", documented(analyses.lines()))


def documented(lines):
    return [line for line in lines if not UNDOCUMENTED.search(line)]


def after_one_more_game(logbook):
    """In the folder of the rules."""
    before = read_json(logbook)
    game = before["rules"].get("shipped") or os.path.relpath(
        logbook.parent / before["rules"]["relative_path"]
    )
    state, typed = rulesrun.Campaign(game, before["players"], logbook=logbook).next_game(), []
    while state.outcome is None:
        typed.append(state.apply(state.legal_actions()[0]).text)
    command = [game, "--campaign", "--players", str(before["players"]), "--seats", "human"]
    run(*command, typed=[*typed, "quit"])
    after = read_json(logbook)
    kept = {key: after[key] for key in ("variables", "due", "games")}
    return {"command": command, "typed": [*typed, "quit"], **kept}


def opening(name):
    game = rulesrun.load(name)
    seeds = {seed: position(game.start(seed)) for seed in SEEDS}
    return {"title": game.title, "players": game.players, "options": dict(game.options), "seeds": seeds}


def seal(folder):
    lines = [f"{sha256(content).hexdigest()}  {name}" for name, content in contents(folder).items()]
    write_lines(folder / "SHA256SUMS", lines)


def write_list(path, lines):
    """Leaves out a key that another line implies, by giving its type or a key within it."""
    lines = set(lines)
    implied = {line[: found.start()] for line in lines for found in re.finditer(r": |\.(?!\d)", line)}
    write_lines(path, sorted(lines - implied))


def write_json(path, data):
    write_lines(path, [json.dumps(data, indent=1, ensure_ascii=False)])


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def unsealed(name):
    folder = Path(name).resolve()
    if (folder / "SHA256SUMS").exists():
        sys.exit(f"{folder.name} is recorded already, and is never recorded again.")
    return folder


if __name__ == "__main__":
    folder = unsealed(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        record(folder, Path(scratch))
    seal(folder)
