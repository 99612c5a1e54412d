"""Reaches the product only as a user can: by its exports, its command and its routes."""

import json
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from click.testing import CliRunner

HERE = Path(__file__).parent
RELEASES = sorted(HERE.glob("release-*"))
FIRST_RELEASE = HERE / "release-0.1.0"
SECOND_RELEASE = HERE / "release-0.2.0"
PROGRAM = [sys.executable, "-m", "rulesrun"]
PATIENCE = 120  # seconds; only a failing test waits this long


def stored(pattern):
    """The files of every release that match, of which there must be some."""
    paths = [path for release in RELEASES for path in sorted(release.glob(pattern))]
    assert paths, pattern
    return paths


def cases(pattern, is_quick):
    """As `stored`, for a test's parameters. The others are left to the slow suite."""
    return [
        pytest.param(path, id=short_name(path), marks=() if is_quick(path) else pytest.mark.slow)
        for path in stored(pattern)
    ]


def is_latest(path):
    """Whether no later release has a file of this name, which would repeat what this one checks."""
    release = release_of(path)
    later = RELEASES[RELEASES.index(release) + 1 :]
    return not any((each / path.relative_to(release)).exists() for each in later)


def short_name(path):
    return path.relative_to(HERE).as_posix()


def release_of(path):
    return HERE / path.relative_to(HERE).parts[0]


def expected_for(path):
    """What the release itself found in a stored file."""
    return read_json(release_of(path) / "expected" / path.relative_to(release_of(path)))


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def main_command():
    [script] = entry_points(group="console_scripts", name="rulesrun")
    return script.load()


def run(*arguments, typed=(), status=0, env=None):
    """Runs the command in this process, with `typed` as the lines of its input."""
    result = CliRunner().invoke(
        main_command(),
        [str(each) for each in arguments],
        input="".join(f"{line}\n" for line in typed),
        env=env,
        catch_exceptions=False,
        prog_name="rulesrun",
    )
    assert result.exit_code == status, result.output
    return result


def position(state):
    """All that decides how a game goes on, as plain data."""
    referee, outcome = state.view("referee"), state.outcome
    return {
        "move_count": state.move_count,
        "to_move": list(state.to_move),
        "scores": list(referee.scores.values()),
        "outcome": outcome and {"winners": sorted(outcome.winners), "reason": outcome.reason},
        "legal_moves": {
            str(seat): ", ".join(sorted(move.text for move in state.legal_actions(seat)))
            for seat in state.to_move
        },
        "zones": {
            zone.name if zone.owner is None else f"{zone.name} of {zone.owner}": _pieces(zone)
            for zone in referee.zones
            if zone.count
        },
    }


def _pieces(zone):
    texts = [tile.piece.text if tile else "-" for tile in zone.tiles]
    return ", ".join(sorted(texts) if zone.shape == "set" else texts)


def keys(data, path):
    """Each key's path and the type of its value. Keys that are a game's own names become `*`."""
    if isinstance(data, dict):
        is_open = path.endswith((".options", ".attributes", ".scores", ".position", ".variables", ".due"))
        is_open |= path.endswith(
            (".files", ".texts", ".values", ".estimates", ".languages", ".words", ".logbooks")
        )
        inside = f"{path}<{data['event']}>" if "event" in data else path
        for key, value in data.items():
            place = f"{inside}.{'*' if is_open else key}"
            yield place
            yield from keys(value, place)
    elif isinstance(data, list):
        yield f"{path}: list"
        for item in data:
            yield from keys(item, f"{path}[]")
    elif data is not None:
        yield f"{path}: {'number' if type(data) in (int, float) else type(data).__name__}"


def missing(promised, offered):
    return sorted(set(promised.read_text(encoding="utf-8").splitlines()) - set(offered))
