from __future__ import annotations

import shlex
import shutil
from pathlib import Path

import pytest

from tests.playtest.loop import Desk


@pytest.fixture
def desk(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Desk:
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)


@pytest.fixture(scope="session")
def first_recording(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("recorded")
    Desk(folder).run(f"test {shlex.quote(str(folder))} --update")
    return folder


@pytest.fixture
def recorded(desk: Desk, first_recording: Path) -> Desk:
    shutil.copytree(first_recording, desk.folder, dirs_exist_ok=True)
    return desk
