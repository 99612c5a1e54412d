"""A real server opens the tables that a release stored, and still offers its routes and set-ups."""

import json
import re
import shutil
from contextlib import ExitStack
from functools import cache

import pytest

from tests.promises.browser import serving, serving_its_game, table_as_served, visiting
from tests.promises.offered import routes
from tests.promises.support import (
    RELEASES,
    cases,
    expected_for,
    is_latest,
    missing,
    read_json,
    release_of,
    short_name,
    stored,
)


@pytest.fixture(scope="module")
def server_for(tmp_path_factory):
    with ExitStack() as servers:

        @cache
        def start(release):
            folder = shutil.copytree(release / "data", tmp_path_factory.mktemp("served") / "data")
            return servers.enter_context(serving(folder)), folder

        yield start


@pytest.mark.parametrize("table", cases("data/tables/*.json", lambda path: release_of(path) == RELEASES[-1]))
def test_a_table_opens_as_it_was_left_and_goes_on(table, server_for):
    server, _ = server_for(release_of(table))
    opens_and_goes_on(table, server)


@pytest.mark.slow
@pytest.mark.parametrize("table", stored("own-data/tables/*.json"), ids=short_name)
def test_a_table_of_a_users_game_opens_with_its_images(table, tmp_path):
    with serving_its_game(table, tmp_path) as server:
        opens_and_goes_on(table, server)
        link = expected_for(table)["seats"][0]["link"]
        with visiting(server, link) as page:
            image = re.search(r'"image": "([^"]+)"', json.dumps(page.latest))[1]
        assert server.get(f"{link}/image/{image}").content.startswith(b"\x89PNG")


def opens_and_goes_on(table, server):
    expected = expected_for(table)
    host_key = read_json(table)["host_key"]
    assert table_as_served(server, host_key) == expected

    seat = next(seat for seat in expected["seats"] if seat["legal_moves"])
    with visiting(server, seat["link"]) as page:
        page.play(seat["legal_moves"].split(", ")[0])
    assert server.get(f"/api/tables/{host_key}").json()["moves"] > expected["moves"]


@pytest.mark.parametrize("promised", cases("offered/routes.txt", is_latest))
def test_every_route_and_key_is_still_there(promised, server_for):
    assert not missing(promised, routes.lines(*server_for(release_of(promised))))


@pytest.mark.parametrize("promised", cases("offered/set-ups.json", is_latest))
def test_every_shipped_game_still_takes_its_player_counts_and_option_values(promised, server_for):
    server, _ = server_for(release_of(promised))
    today = routes.set_ups(server)
    for game, settings in read_json(promised).items():
        for name, values in settings.items():
            assert _spelled_out(values) <= _spelled_out(today[game][name]), f"{game}: {name}"


def _spelled_out(values):
    if ".." not in values:
        return set(values.split(", "))
    lowest, highest = map(int, values.split(".."))
    return set(map(str, range(lowest, highest + 1)))
