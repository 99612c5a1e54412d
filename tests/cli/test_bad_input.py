"""Whatever is wrong, a message says so on stderr, the status is 2, and there is no traceback."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.terminal.support import DUEL, rules_file, run


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("crw", "Did you mean `crew`?"),
        ("chekc crew", "Did you mean 'check'?"),
        ("info nowhere.rules", "There is no file `nowhere.rules`"),
        ("graph .", "folder"),
        ("crew --players 9", "3 to 5 players, not 9"),
        ("crew --players four", "not a valid integer"),
        ("crew --set mision=3", "Did you mean `mission`?"),
        ("crew --set mission=51", "1 to 50"),
        ("crew --set mission", "NAME=VALUE"),
        ("crew --set mission=1 --set mission=2", "two different values"),
        ("crew --seats huma", "Did you mean `human`?"),
        ("crew --seats human,,random", "leaves a seat empty"),
        ("crew --players 4 --seats human,random,random", "3 seats, but 4 play"),
        ("crew --seed -1", "--seed"),
        ("crew --pause nan", "--pause"),
        ("crew --engine steam", "--engine"),
        ("crew --colour", "No such option"),
        ("crew --save .", "it is a folder"),
        ("crew --campaign --trace", "single game"),
        ("hearts --campaign", "has no campaign"),
        ("check crew --players 9", "not 9"),
        ("resume nothing.json", "nothing.json"),
        ("new .rules", "cannot name a game"),
        ("new mine --variant-of crw", "Did you mean `crew`?"),
        ("crew '\x1b[2J'", "extra argument"),
    ],
)
def test_a_bad_command_line(command, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*shlex.split(command))
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr and "\x1b" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_fault_in_the_rules_shows_file_line_excerpt_and_hint(tmp_path):
    result = run(rules_file(tmp_path, DUEL.replace("move c to pile", "move c to pil")))
    assert result.exit_code == 2
    assert all(part in result.stderr for part in ("duel.rules:17", "move c to pil", "Did you mean `pile`?"))


def test_a_fault_during_play_keeps_the_game_up_to_it(tmp_path):
    faulty = rules_file(tmp_path, DUEL.replace("add position(c.rank)", "add 1 / your score"))
    result = run(faulty, "--seats", "human", typed=["boast", "1"])
    assert result.exit_code == 2 and "duel.rules:18" in result.stderr and "rulesrun resume" in result.stderr


def _written_to(stdout, *arguments):
    command = [sys.executable, "-m", "rulesrun", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGPIPE")
def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    result = _written_to(writing, rules_file(tmp_path), "--seats", "random")
    helped = _written_to(writing, "--help")
    os.close(writing)
    assert (result.returncode, result.stderr) == (helped.returncode, helped.stderr) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported():
    with Path("/dev/full").open("w") as full:
        result = _written_to(full, "info", "crew")
    assert (result.returncode, result.stderr) == (2, "Error: No space left on device.\n")
