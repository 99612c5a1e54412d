"""Which logbook a table in the browser gets, and how the terminal finds it."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.promises.support import read_json, run, stored
from tests.storage.sample_games import LADDER
from tests.web.conftest import browser, open_page, serve  # noqa: F401

TERMINAL = ("ladder.rules", "--campaign", "--players", 1, "--seats", "human")
ONE_LOSS = [["Overall", "0", "1"]]


@pytest.fixture
def served(desk, serve):  # noqa: F811
    desk.write("ladder.rules", LADDER)
    return serve("ladder.rules")


def rows(served, **plan):
    return served.sit(served.book("human", campaign=True, **plan), 1).latest["logbook"]["rows"]


def offered(served):
    return served.http.get("/api/games").json()["games"][0]["logbooks"]


def test_a_campaign_begun_in_the_browser_is_the_terminals_and_outlasts_its_table(served):
    table = served.book("human", campaign=True)
    guest = served.sit(table, 1)
    guest.play("climb")
    assert "You are up" in run(*TERMINAL, typed=["climb", "climb", "fall", "quit"]).stdout
    guest.send("move", move="fall")
    assert guest.until("opening")["logbook"]["rows"] == [["Overall", "1", "1"]]
    served.http.delete(f"/api/tables/{table['host_key']}")
    assert offered(served) == {"1": 2}


@pytest.mark.parametrize("flags", [(), ("--current-rules",)])
def test_a_campaign_follows_its_file_to_a_new_title(desk, serve, flags):  # noqa: F811
    desk.write("ladder.rules", LADDER)
    run(*TERMINAL, typed=["fall", "quit"])
    for name, title in [("ladder.rules", "Stairs"), ("other.rules", "Rope")]:
        desk.write(name, LADDER.replace('game "Ladder"', f'game "{title}"'))
    assert offered(serve("other.rules")) == {}
    said = run(*TERMINAL, *flags, typed=["fall", "quit"]).stdout
    assert f"Logbook of {'Stairs' if flags else 'Ladder'}" in said
    assert offered(serve("ladder.rules")) == {"1": 2}


def test_a_logbook_is_taken_up_only_when_asked_and_by_one_table(served):
    run(*TERMINAL, typed=["fall", "quit"])
    assert (rows(served), offered(served)) == ([], {"1": 1})
    assert (rows(served, go_on=True), offered(served)) == (ONE_LOSS, {})
    assert rows(served, go_on=True) == []


@pytest.mark.slow
def test_the_form_offers_the_logbook_and_leaves_its_options_alone(served, open_page):  # noqa: F811
    run(*TERMINAL, "--set", "rung=3", typed=["fall", "climb", "quit"])
    page = open_page(served.address)
    page.get_by_label("Campaign").check()
    expect(page.get_by_label("Go on from where it was left")).to_have_count(1)
    page.get_by_role("radio", name="2").check(force=True)
    expect(page.get_by_label("Go on from where it was left")).to_have_count(0)
    page.get_by_role("radio", name="1").check(force=True)
    expect(page.get_by_label("has 1 finished game")).to_be_checked()
    page.get_by_role("button", name="Start the game").click()
    expect(page.locator("body")).to_have_attribute("data-turn", "mine")
    save = served.registry.listings[0].record.save
    assert (save.options, save.moves) == ({"rung": 3}, ((1, "climb"),))


def test_a_server_that_others_reach_shares_no_logbook_unless_told(served, serve):  # noqa: F811
    run(*TERMINAL, typed=["fall", "quit"])
    assert rows(serve("ladder.rules", other_hosts=("proxy.test",)), go_on=True) == []
    assert rows(serve("ladder.rules", other_hosts=("proxy.test",), campaign=True)) == ONE_LOSS


def test_a_table_whose_logbook_was_deleted_starts_again_and_keeps_a_copy(served, data_folder):
    table = served.book("human", campaign=True)
    served.sit(table, 1).play("climb")
    shutil.rmtree(data_folder / "logbooks")
    served.sit(table, 1).play("rest")
    [copy] = (data_folder / "tables").glob("*.bak")
    assert json.loads(copy.read_text())["save"]["moves"] == ["1: climb"]


def test_a_released_campaign_table_goes_on_in_the_terminal(data_folder):
    [released] = (path for path in stored("data/tables/*.json")[:3] if read_json(path)["campaign"])
    shutil.copytree(released.parents[1], data_folder)
    table = data_folder / "tables" / released.name
    run("resume", table, "--seats", "human", typed=["quit"])
    before, after = read_json(released.with_suffix(".logbook")), read_json(table.with_suffix(".logbook"))
    assert after["unfinished"][-1]["moves"] == read_json(released)["save"]["moves"] != []
    assert (after["games"], after["variables"]) == (before["games"], before["variables"])
