"""An author's own repository under pytest, set up as the guide says."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.playtest.loop import Desk

GUIDE = Path(__file__).parents[2] / "docs" / "variants.md"


@pytest.fixture(autouse=True)
def conftest(desk: Desk) -> None:
    desk.write("conftest.py", re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.S)[0])


def run_pytest(status: int, *arguments: str) -> str:
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "syrupy", "-W", "error"]
    # Else it would take itself for a worker of the outer run, and leave its report to that.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, env=environment)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_pytest_and_the_command_share_one_copy(recorded: Desk) -> None:
    by_command = recorded.recorded()
    for name in by_command:
        Path(name).unlink()
    assert "No playthroughs are recorded" in run_pytest(1)
    assert f"{len(by_command)} snapshots generated" in run_pytest(0, "--snapshot-update")
    assert recorded.recorded() == by_command

    recorded.write("duel.examples", 'example "Start":\n  expect round is 2\n')
    recorded.edit("d.rank > c.rank", "d.rank >= c.rank")
    output = run_pytest(1)
    assert "  duel.rules:32: rule low_first allows it" in output
    assert "`round` is 1" in output
    assert "2 failed" in output
    Path("duel.examples").unlink()
    assert "snapshots updated" in run_pytest(0, "--snapshot-update")
    recorded.run("test")


def test_syrupy_deletes_nothing_and_stale_files_fail(recorded: Desk) -> None:
    recorded.write("test_own.py", "def test_own(snapshot):\n    assert 1 == snapshot\n")
    recorded.write("a.rules", Path("duel.rules").read_text(encoding="utf-8"))
    recorded.write("__snapshots__/gone/old.playthrough", "format 1\n")
    recorded.edit("shuffle deck", "shuffle dek")
    before = recorded.recorded()
    output = run_pytest(1, "--snapshot-update")
    assert "duel.rules::loads" in output
    assert "old.playthrough. Its rules file is gone." in output
    assert before.items() <= recorded.recorded().items()


@pytest.mark.slow
def test_another_folder_for_snapshots(desk: Desk) -> None:
    desk.write("mine.rules", 'variant "Mine" of "duel.rules"\nremove rule low_first\n')
    run_pytest(0, "--snapshot-dirname=kept", "--snapshot-update")
    assert {name.split("/")[0] for name in desk.recorded()} == {"kept"}
    run_pytest(0, "--snapshot-dirname=kept")
    desk.edit("| 2      | 5 ", "| 2      | 6 ")
    assert "2 failed" in run_pytest(1, "--snapshot-dirname=kept")
