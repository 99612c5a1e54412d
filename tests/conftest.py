"""Keeps every test away from the user's own cache and saved games, and holds the shared fixtures."""

from __future__ import annotations

import gc
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent

import pytest

import rulesrun
import rulesrun_dsl


def pytest_configure(config: pytest.Config) -> None:
    """One cache serves the whole run, its workers and its subprocesses, so each thing is built once."""
    gc.set_threshold(100_000, 10, 30)  # Tests and compiled games live to the end, and are no garbage.
    if hasattr(config, "workerinput"):
        return
    folder = tempfile.TemporaryDirectory(prefix="rulesrun-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ.setdefault("RULESRUN_CACHE", str(Path(folder.name, "cache")))
    os.environ["RULESRUN_LEARNING"] = "off"  # it takes seconds a game; see the fixture `learning`
    os.environ["RULESRUN_DATA"] = str(Path(folder.name, "data"))


def pytest_collection_finish() -> None:
    gc.freeze()


def pytest_sessionfinish() -> None:
    gc.collect()
    gc.freeze()  # Else pytest searches it all five times more.


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Each test starts with no logbooks or saves. The folder is made by whatever first writes to it."""
    folder = tmp_path_factory.getbasetemp() / "data" / os.urandom(8).hex()
    monkeypatch.setenv("RULESRUN_DATA", str(folder))
    return folder


@pytest.fixture
def learning(monkeypatch: pytest.MonkeyPatch) -> None:
    """Lets `smart` train and use what it has learnt, as it does outside the tests."""
    monkeypatch.delenv("RULESRUN_LEARNING")


@pytest.fixture
def game_from() -> Callable[..., rulesrun.Game]:
    """Compiles rules given as text: `game_from(text, players=3, options={...})`."""

    def compile_text(text: str, **settings: object) -> rulesrun.Game:
        return rulesrun.Game(rulesrun_dsl.rulebook_from_text(dedent(text).lstrip("\n")), **settings)

    return compile_text
