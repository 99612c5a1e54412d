"""Follows the guide in docs/variants.md, and compares what each command prints with what the page shows."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

from tests.playtest.loop import Desk

GUIDE = Path(__file__).parents[2] / "docs" / "variants.md"


def test_the_guide(desk: Desk) -> None:
    Path("duel.rules").unlink()
    commands = 0
    for kind, block in re.findall(r"```(rules|console)\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.S):
        if block.startswith("variant"):
            desk.write("quick.rules", block)
        elif kind == "rules":
            lines = Path("quick.rules").read_text(encoding="utf-8").splitlines(keepends=True)
            desk.edit(
                next(line for line in lines if line.split()[:2] == block.split()[:2]), block, "quick.rules"
            )
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n(?!\$))*)", block, re.M):
            program, _, arguments = command.partition(" ")
            if program == "git":
                desk.git(*shlex.split(arguments))
                continue
            printed = desk.run(arguments, 1 if "differ" in shown else 0).output.replace("\\", "/")
            assert re.fullmatch("(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), printed), printed
            commands += 1
    assert commands == 6
