"""What `smart` learns by itself, and the file that `rulesrun train` keeps."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
import time

import pytest

import rulesrun
from rulesrun import SaveError
from rulesrun.bots import experience, learnt_file, learnt_store, notices
from rulesrun.bots.training import Trainer
from rulesrun.engines import choose_engine
from rulesrun.playtest.simulation.job import Rules
from rulesrun_dsl.loading import shipped
from tests.playtest.simulation.test_cluster import dask  # noqa: F401
from tests.terminal.support import run

pytestmark = [
    pytest.mark.skipif(choose_engine() != "native", reason="llvmlite cannot run here"),
    pytest.mark.usefixtures("learning"),
]

# A tree pays only after it has been watered three times, which random play hardly ever does.
GROVE = """\
game "Grove"
players 1
highest score wins
values chore: water, sell, sweep, nap, stroll
variable growth = 0
action work(c in every chore) "Spend a day":
  growth = growth + 1 if c is water otherwise 0
  if c is sell: add 1 to your score
  if growth is 4:
    add 10 to your score
    growth = 0
phase playing:
  repeat 12 times: ask 1: work
"""


@pytest.fixture
def grove(tmp_path, monkeypatch):
    monkeypatch.setattr(experience, "FIRST_WORK", 60_000_000)
    notices.note.cache_clear()
    path = tmp_path / "grove.rules"
    path.write_text(GROVE)
    return path


def trained(path, *flags, games=300):
    result = run("train", path, "--games", games, *flags)
    assert result.exit_code == 0, result.stderr
    return result


def stored(path):
    return learnt_file.from_bytes(path.with_suffix(".learnt").read_bytes(), "it")


def forbid_training(monkeypatch):
    monkeypatch.setattr(Trainer, "step", lambda *_: pytest.fail("it trained"))


def test_it_learns_an_investment_that_pays_late_and_does_so_once(grove, monkeypatch):
    def score(bot):
        return rulesrun.play(rulesrun.load(grove).start(1), bot).scores[1]

    assert score("smart") == 30
    assert score("classic:100") < 30
    forbid_training(monkeypatch)
    assert score("smart") == 30


@pytest.mark.slow
def test_train_keeps_its_result_beside_the_rules_and_tells_what_it_prefers(grove, monkeypatch):
    assert "work: above all water (" in trained(grove, games=200_000).stdout
    assert "Going on from" in trained(grove).stdout
    assert stored(grove).learnt.games >= 200_300
    assert stored(grove).commands == tuple(f"rulesrun train grove.rules --games {n}" for n in (200_000, 300))
    forbid_training(monkeypatch)
    assert rulesrun.play(rulesrun.load(grove).start(1), "smart").scores[1] == 30


@pytest.mark.slow
def test_training_a_shipped_game_leaves_the_installation_alone(data_folder):
    shipped_file = shipped.games()["hanabi"].with_suffix(".learnt")
    before = shipped_file.read_bytes()
    assert "Going on from games/classics/hanabi.learnt" in trained("hanabi", "--players", 2).stdout
    assert shipped_file.read_bytes() == before
    own, _ = learnt_store.found_for(Rules.read("hanabi").rulebook)
    assert own.content == (data_folder / "learnt/hanabi.learnt").read_bytes() != before


def test_a_worker_uses_the_senders_learnt_files_and_not_its_own(data_folder):
    sent = Rules.read("hanabi")
    (data_folder / "learnt").mkdir(parents=True)
    (data_folder / "learnt/hanabi.learnt").write_text("{}")
    arrived = Rules("elsewhere", sent.bundle, sent.learnt)
    assert [each.is_shipped for each in learnt_store.found_for(arrived.rulebook)] == [True]
    assert [each.is_shipped for each in learnt_store.found_for(Rules.read("hanabi").rulebook)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("name", ["crew", "hanabi"])
def test_a_shipped_file_covers_every_player_count(name):
    rulebook = Rules.read(name).rulebook
    (found,) = learnt_store.found_for(rulebook)
    schooling = learnt_file.from_bytes(found.content, found.name)
    assert schooling.players == rulebook.player_counts
    assert schooling.varied == (("mission",) if name == "crew" else ())


@pytest.mark.slow
def test_a_short_training_does_not_take_the_place_of_the_first_practice(grove):
    for _ in range(2):
        assert "will still practise" in trained(grove, games=1).stdout
        assert rulesrun.play(rulesrun.load(grove).start(1), "smart:100").scores[1] == 30
    assert experience.player_for(rulesrun.load(grove)).learnt.work > experience.FIRST_WORK


@pytest.mark.slow
def test_cores_and_clusters_do_not_change_the_result(grove, dask):  # noqa: F811
    dask.add_two_workers()
    results = set()
    for flags in (("--jobs", 1), ("--jobs", 2), ("--scheduler", dask.address)):
        trained(grove, "--fresh", *flags, games=3000)
        results.add(grove.with_suffix(".learnt").read_bytes())
    assert len(results) == 1


@pytest.mark.slow
def test_an_edited_file_and_a_variant_start_from_what_is_known(grove, capsys):
    trained(grove, games=200_000)
    variant = grove.with_name("big.rules")
    variant.write_text('variant "Big Grove" of "grove.rules"\nabout "The same"\n')
    known = stored(grove).learnt.games
    assert experience.player_for(rulesrun.load(grove)).learnt.games == known
    first = experience.player_for(rulesrun.load(variant)).learnt.games
    assert first > known
    assert capsys.readouterr().err == ""
    grove.write_text(GROVE.replace("add 10", "add 9"))
    assert experience.player_for(rulesrun.load(grove)).learnt.games == pytest.approx(first, rel=0.05)
    assert "was learnt before the rules changed" in capsys.readouterr().err


@pytest.mark.slow
def test_a_damaged_file_is_noticed_and_not_written_over(grove, capsys):
    trained(grove)
    path = grove.with_suffix(".learnt")
    path.write_bytes(damaged := path.read_bytes()[:-200])
    assert rulesrun.play(rulesrun.load(grove).start(1), "smart")
    assert "`smart` does without it" in capsys.readouterr().err
    result = run("train", grove, "--games", 10)
    assert result.exit_code != 0 and "--fresh" in result.stderr
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 99}, "too new"),
        ({"weights": "AAAA"}, "`weights` fails its checksum"),
        ({"unit": 0}, "`unit` is out of range"),
        ({"players": "four"}, "`players`"),
    ],
)
def test_each_field_is_checked(grove, change, complaint):
    learnt = experience.player_for(rulesrun.load(grove)).learnt
    content = json.loads(learnt_file.to_bytes(learnt_file.Schooling(learnt)))
    assert learnt_file.from_bytes(json.dumps(content).encode(), "it").learnt.games == learnt.games
    with pytest.raises(SaveError, match=complaint):
        learnt_file.from_bytes(json.dumps(content | change).encode(), "it")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_ctrl_c_keeps_what_has_been_learnt(grove):
    saving_often = (
        "import rulesrun.cli.commands.train as t; t._SAVE_SECONDS = 0; import rulesrun.cli as c; c.main()"
    )
    command = [sys.executable, "-c", saving_often, "train", str(grove), "--minutes", "30", "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while not grove.with_suffix(".learnt").exists() and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors
    assert f"Played {stored(grove).learnt.games:,} games" in out
    assert stored(grove).commands[0].endswith(f"# stopped after {stored(grove).learnt.games} games")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("hearts", "--games", 5, "--minutes", 1), "not both"),
        (("hearts", "--minutes", "nan"), "is not above 0"),
        (("stargaze",), "nothing to learn"),
    ],
)
def test_train_refuses_what_makes_no_sense(arguments, complaint):
    result = run("train", *arguments)
    assert result.exit_code != 0 and complaint in result.stderr
