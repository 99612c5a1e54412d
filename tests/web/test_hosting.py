"""Bringing people to a table: links, seats, other addresses than loopback, and proxies."""

import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
import segno
from playwright.sync_api import expect
from starlette.datastructures import Headers

from rulesrun.web.guard import Guard
from rulesrun.web.links import network_addresses
from rulesrun.web.settings import Settings
from tests.web.support import PATIENCE
from tests.web.test_browser import make
from tests.web.test_touch import PHONE


@pytest.mark.parametrize(
    ("allowed", "host", "origin", "passes"),
    [
        ("games.test", "127.0.0.1:8642", "https://games.test", True),
        ("games.test", "games.test:8443", "https://games.test:8443", True),
        ("games.test:8443", "127.0.0.1:8642", "https://games.test:8443", True),
        ("games.test:8443", "games.test", "https://games.test:8443", True),
        ("games.test:443", "localhost:8642", "https://games.test", True),
        ("https://Games.Test:8443/", "127.0.0.1:8642", "https://games.test:8443", True),
        ("[2001:db8::7]:8443", "[2001:db8::7]", "http://[2001:db8::7]:8443", True),
        ("2001:db8::7", "[2001:db8::7]:81", "http://[2001:db8::7]:81", True),
        ("games.test", "games.test", "https://games.test:8443", False),
        ("games.test:8443", "127.0.0.1:8642", "https://games.test:9443", False),
        ("games.test:8443", "127.0.0.1:8642", "https://games.test", False),
        ("https://games.test", "127.0.0.1:8642", "http://games.test", False),
        ("games.test", "127.0.0.1:8642", "https://games.test.other.test", False),
        ("games.test", "127.0.0.1:8642", "games.test", False),
        ("games.test", "other.test", "https://games.test", False),
    ],
)
def test_behind_a_proxy_exactly_the_allowed_site_passes(allowed, host, origin, passes):
    objection = Guard(None, Settings(other_hosts=(allowed,))).objection(
        Headers({"host": host, "origin": origin})
    )
    assert (objection is None) == passes


def set_up_for_two(page):
    page.get_by_label("Name in seat 1").fill("Ann")
    page.get_by_label("Name in seat 2").fill("Ben")
    page.get_by_label("Who plays seat 2").select_option("human")
    page.get_by_role("button", name="Start the game").click()


@pytest.mark.slow
def test_on_the_network_links_lead_a_phone_here_and_are_copied_over_plain_http(serve, open_page, pocket):
    own_addresses = network_addresses("0.0.0.0")
    if not own_addresses:
        pytest.skip("this machine has no address but loopback")
    served = serve(pocket, host="0.0.0.0")
    origin = f"http://{own_addresses[0]}:{served.port}"
    desk = open_page(served.address)
    set_up_for_two(desk)
    link = desk.get_by_label("Link for Ben").input_value()
    assert link.startswith(f"{origin}/table/")
    desk.get_by_role("button", name="QR code: Ben").click()
    code = desk.get_by_role("img", name="QR code for Ben")
    assert code.evaluate("image => image.decode().then(() => true)")
    [drawn] = re.findall(r' d="(M4 [^"]+)"', served.http.get(code.get_attribute("src")).text)
    assert f'"{drawn}"' in segno.make_qr(link).svg_inline()
    expect(open_page(link, **PHONE).locator('[data-zone="hand/2"] .face')).to_have_count(3)

    phone = open_page(origin, **PHONE)
    assert phone.evaluate("[isSecureContext, Boolean(navigator.clipboard)]") == [False, False]
    set_up_for_two(phone)
    link = phone.get_by_label("Link for Ben").input_value()
    phone.get_by_role("button", name="Copy: Ben").tap()
    expect(phone.get_by_role("button", name="Copy: Ben")).to_have_text("Copied")
    phone.get_by_role("button", name="Close").last.tap()
    phone.get_by_label("Name in seat 1").fill("")
    phone.get_by_label("Name in seat 1").evaluate("input => input.removeAttribute('maxlength')")
    phone.keyboard.press("ControlOrMeta+V")
    expect(phone.get_by_label("Name in seat 1")).to_have_value(link)


@pytest.mark.slow
def test_go_on_opens_this_browsers_own_seat_and_a_bot_stands_in_for_the_absent(serve, open_page, pocket):
    served = serve(pocket)
    host = open_page(served.address)
    set_up_for_two(host)
    anns_link = host.get_by_label("Link for Ann").input_value()
    host.reload()
    host.get_by_role("button", name="Go on").click()
    host.get_by_role("dialog", name="Who are you?").get_by_role("link", name="Ben").click()
    expect(host.locator('[data-zone="hand/2"] .face')).to_have_count(3)
    host.goto(served.address)
    host.get_by_role("link", name="Go on").click()
    make(host, host.locator('[data-zone="hand/2"] .legal').first)

    host.get_by_role("button", name="Invite").click()
    host.get_by_role("button", name="Sit down: Ann").click()
    expect(host.get_by_role("dialog")).to_contain_text("This is not your seat")
    host.keyboard.press("Escape")
    host.get_by_role("button", name="Let a bot play for Ann").click()
    expect(host.locator('[data-zone="pile"] .face')).to_have_count(1)

    ann = open_page(anns_link)
    ann.get_by_role("button", name="Take my seat back").click()
    expect(host.locator("html")).to_have_attribute("data-last-toast", "Ann is back.")
    make(host, host.locator(".piece.legal").first)
    expect(ann.locator("#prompt")).to_contain_text("Your turn")


def test_only_the_host_gives_away_a_seat_and_only_an_absent_persons(serve, pocket):
    served = serve(pocket)
    table = served.book("human:Ann human:Ben")
    ann = served.sit(table, 1)

    def give(key, seat):
        return served.http.post(f"/api/tables/{key}/seats/{seat}/bot")

    assert give(table["seats"][0]["link"].removeprefix("/table/"), 2).status_code == 404
    assert give(table["host_key"], 1).json() == {"refusal": "Ann is at the table."}
    assert [give(table["host_key"], seat).status_code for seat in (0, 3, 2, 2)] == [409, 409, 200, 409]
    assert ann.refusal("take_seat") == "No bot plays your seat."
    served.stop()
    ben = serve(pocket).sit(table, 2)
    assert ben.refusal("move", move="skip") == "A bot plays your seat. Take it back first."


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("nginx") and shutil.which("openssl")), reason="needs nginx and openssl")
@pytest.mark.parametrize("host_header", ["$proxy_host", "$host", "$http_host"])
def test_the_manuals_nginx_set_up_works(serve, open_page, pocket, tmp_path, host_header):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site = f"games.localhost:{port}"  # a browser takes every such name for loopback
    served = serve(pocket, other_hosts=(site,))
    manual = (Path(__file__).parents[2] / "docs" / "browser.md").read_text(encoding="utf-8")
    [block] = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    for old, new in {
        "listen 8443": f"listen 127.0.0.1:{port}",
        ":8642;": f":{served.port}; proxy_set_header Host {host_header};",
        "/etc/ssl/": f"{tmp_path}/",
    }.items():
        assert old in block
        block = block.replace(old, new)
    folders = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    head = "daemon off; master_process off; pid nginx.pid; events {}"
    (tmp_path / "nginx.conf").write_text(f"{head} http {{ access_log off; {folders}\n{block}}}")
    certify = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=games -keyout games.example.key -out games.example.pem"
    )
    subprocess.run(["openssl", *certify.split()], cwd=tmp_path, check=True, capture_output=True)
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            give_up_at = time.monotonic() + PATIENCE
            while not (tmp_path / "nginx.pid").exists():
                assert nginx.poll() is None and time.monotonic() < give_up_at
                time.sleep(0.05)
            page = open_page(f"https://{site}", ignore_https_errors=True)
            set_up_for_two(page)
            assert page.get_by_label("Link for Ben").input_value().startswith(f"https://{site}/table/")
            page.get_by_role("link", name="Sit down: Ann").click()
            make(page, page.locator(".piece.legal").first)
            expect(page.locator("#prompt")).to_contain_text("Waiting for Ben")
        finally:
            nginx.terminate()
