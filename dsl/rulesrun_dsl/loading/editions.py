"""Editions: the shipped games and libraries as each release had them.

Users' saves and snapshots depend on those texts, so the package keeps them all. Running this module
keeps today's as the next edition, which is a step of every release.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path

from rulesrun_dsl import model
from rulesrun_dsl.loading import shipped
from rulesrun_dsl.text import source
from rulesrun_dsl.text.bundle import Bundle

HELD_BACK = "Earlier edition"  # the title of the warning for a game that does not fit today's
_BESIDE_A_GAME = (".examples", ".po", ".learnt")  # no part of its rules: today's serve every edition


def current() -> int:
    return shipped.kept_editions().stop


def edition_of(bundle: Bundle) -> int:
    """The first edition that has the shipped files of this game just as the game has them."""
    return next((number for number in shipped.kept_editions() if not _differing(bundle, number)), current())


def outdated_in(bundle: Bundle) -> list[str]:
    """The shipped games and libraries of which this game has another text than today's."""
    return [Path(name).stem for name in _differing(bundle, None)]


def earlier_than_today(names: Iterable[str]) -> list[int]:
    """The editions in which these shipped files are not as in the next one, latest first."""
    names = list(names)
    return [
        number
        for number in reversed(shipped.kept_editions())
        if any(_content(name, number) != _content(name, number + 1) for name in names)
    ]


def held_back(rulebook: model.Rulebook) -> tuple[str, ...]:
    """For players: the sentence that says so, if the game does not fit today's shipped files."""
    return tuple(f"{each.message} ({each.span})" for each in rulebook.warnings if each.title == HELD_BACK)


def keep() -> Path:
    """Copies today's texts to the next edition's folder."""
    edition = shipped.EDITIONS_FOLDER / str(current())
    for name, folder in shipped.folders().items():
        for path in folder.rglob("*"):
            if path.is_file() and path.suffix not in _BESIDE_A_GAME and "__snapshots__" not in path.parts:
                copy = edition / name / path.relative_to(folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    return edition


def _differing(bundle: Bundle, edition: int | None) -> list[str]:
    return [name for name, content in bundle.shipped_files().items() if _content(name, edition) != content]


def _content(name: str, edition: int | None) -> str | bytes | None:
    """As a bundle would hold it. The name may come from a stranger's save, so it cannot leave the edition."""
    first, *rest = name.split("/")
    folder = shipped.folders(edition).get(first)
    if folder is None or any(part == ".." or Path(part).name != part for part in rest):
        return None
    try:
        content = folder.joinpath(*rest).read_bytes()
    except (OSError, ValueError):
        return None
    return source.decode(content, name).text if name.endswith(".rules") else content


if __name__ == "__main__":
    print(f"Today's games and libraries are kept in {keep()}.")
