"""Real pages in headless Chromium, played as a person would: by clicks, taps and keys."""

from __future__ import annotations

import random
import re
import time

import pytest
from playwright.sync_api import expect

from rulesrun_dsl.loading import shipped
from tests.web.support import PATIENCE, POCKET

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
CHOICES = "#felt .legal, #prompt button:not(.barred, [data-key=Back])"


def turn(page):
    return page.locator("body").get_attribute("data-turn")


def on_turn(page):
    """A page ignores clicks until the server has answered the last one."""
    return page.locator("body[data-turn=mine]")


def make(page, piece):
    piece.click()
    page.locator("#prompt .confirm").click()


def expect_refusal(page, target, sentence):
    page.evaluate("delete document.documentElement.dataset.lastToast")
    target.click()
    expect(page.locator("html")).to_have_attribute("data-last-toast", sentence)


def test_two_people_and_two_bots_fly_a_crew_mission(serve, open_page):
    served = serve("crew")
    ann = open_page(served.address)
    ann.get_by_label("Name in seat 1").fill("Ann")
    ann.get_by_label("Name in seat 3").fill("Cleo")
    for seat, who in [(2, "random"), (3, "human"), (4, "random")]:
        ann.get_by_label(f"Who plays seat {seat}").select_option(who)
    ann.get_by_label("Which mission to fly").select_option("10")
    ann.get_by_label("Campaign").check()
    ann.get_by_role("button", name="Start the game").click()
    cleo = open_page(ann.get_by_label("Link for Cleo").input_value(), **PHONE)
    ann.get_by_role("link", name="Sit down: Ann").click()

    expect(ann.locator("#briefing")).to_contain_text("Mission 10")
    expect(ann.locator('[data-zone="hand/1"] .face')).to_have_count(10)
    expect(cleo.locator('[data-zone="hand/1"] .back')).to_have_count(10)
    cleo.reload()
    expect(cleo.locator('[data-zone="hand/3"] .face')).to_have_count(10)
    cleo.keyboard.press("Escape")  # a phone opens with the briefing

    room = served.registry.listings[0].room
    pages, clicked, refused = {1: ann, 3: cleo}, [], set()
    give_up_at = time.monotonic() + 5 * PATIENCE
    while not (state := room.session.state).outcome:
        assert time.monotonic() < give_up_at, served.reports
        page = next((pages[seat] for seat in state.to_move if seat in pages), None)
        if page is None or turn(page) != "mine":
            ann.wait_for_timeout(10)
            continue
        asked, barred = page.locator("#prompt").inner_text(), page.locator("#home .piece.barred")
        if "Play a card" in asked and barred.count():
            expect_refusal(page, barred.first, "Follow the suit that was led")
        if "Show your highest" in asked and page not in refused:
            # Whatever the deal, ten cards hold a rocket or the middle one of three in a colour.
            is_rocket = barred.first.get_attribute("data-face").startswith("rocket")
            expect_refusal(
                page, barred.first, re.compile("^Rockets cannot" if is_rocket else "^The card must")
            )
            refused.add(page)
        if "Skip" in asked:
            page.get_by_role("button", name="Skip").click()
            continue
        clicked.append(page.locator(".piece.legal").first.get_attribute("data-face"))
        make(page, page.locator(".piece.legal").first)

    assert len(refused) == 2 and len(clicked) >= 4
    assert clicked == [move.parts[0].text for move in state.history if move.seat in pages and move.parts]
    for page in pages.values():
        expect(page.locator("#prompt")).to_contain_text(
            "Everyone wins" if state.outcome.winners else "Everyone loses"
        )
    ann.locator("#open-logbook").click()
    expect(ann.get_by_role("dialog").get_by_role("cell").first).to_have_text("10")
    ann.keyboard.press("Escape")
    cleo.get_by_role("button", name="Next game").click()
    ann.get_by_role("button", name="Join the next game").click()
    expect(ann.locator('[data-zone="hand/1"] .face')).to_have_count(10)


@pytest.mark.slow
def test_a_stargaze_turn_with_a_pair_kept_and_a_wrong_flip(serve, open_page):
    served = serve("stargaze")
    table = served.book("human human", options={"first": "1"})
    page = open_page(served.address + table["seats"][0]["link"], reduced_motion="no-preference")
    state = served.state(table)
    clusters, markers, sought = (
        state.zone("clusters"),
        state.zone("markers"),
        state.zone("stars")[0]["resource"],
    )
    misses = [index for index, marker in enumerate(markers) if sought not in marker["resources"]][:2]

    def flip(zone, index):
        make(page, on_turn(page).locator(f'[data-spot="{zone}:{index}"].legal'))
        return page.locator(f'[data-spot="{zone}:{index}"]')

    expect(flip("clusters", 0)).to_have_attribute("data-face", clusters[0].text)
    keep = on_turn(page).get_by_role("button", name="Keep")
    expect_refusal(page, keep, "You need at least a pair to keep")
    expect(flip("clusters", clusters.index(clusters[0], 1))).to_have_attribute("data-face", clusters[0].text)
    keep.click()
    expect(page.locator("#home .score")).to_have_text("1")
    expect(page.locator(".facts.shared")).to_contain_text(sought)

    # The page notes for itself when both faces are up, as this process might be too busy to look in time.
    page.evaluate("""() => new MutationObserver(() => {
        const faces = document.querySelectorAll('[data-zone=markers] [data-face]');
        if (faces.length === 2) window.bothSeen = [...faces].map((tile) => tile.dataset.face);
    }).observe(document.body, {childList: true, subtree: true})""")
    for index in misses:
        flip("markers", index)
    expect(page.locator("#prompt")).to_contain_text("Waiting for Player 2")
    assert page.evaluate("bothSeen") == [markers[index].text for index in misses]

    for _ in ("as it stands", "after a reload"):
        expect(page.locator("#log")).to_contain_text(f"the marker at place {misses[1] + 1}")
        expect(page.locator('[data-zone="markers"] .back')).to_have_count(42)
        resources = {resource for index in misses for resource in markers[index]["resources"]}
        assert [name for name in resources if re.search(rf"\b{name}\b", page.content())] == []
        page.reload()


def test_a_move_of_several_parts_is_put_together_by_keyboard(serve, open_page, pocket):
    trade = """\
action trade(a in your hand, b in your hand where b > a, p in others, n in 1..3) "Trade two cards":
  move [a, b] to pocket of p
  add n to your score
"""
    pocket.write_text(POCKET.replace("ask everyone at once: hide", "each player: ask you: trade") + trade)
    served = serve(pocket)
    table = served.book("human human:Ben")
    page = open_page(served.address + table["seats"][0]["link"])
    first, _, third = (card.text for card in served.state(table).zone("hand", 1))
    expect(page.locator(".piece.legal")).to_have_count(3)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("ArrowRight", "ArrowRight", "Enter")
    expect(page.locator(".picked")).to_have_count(1)
    press("Escape", "ArrowRight", "Enter", "ArrowLeft", "ArrowLeft", "Space")  # the later card first
    expect(page.locator("#prompt")).to_contain_text(f"Trade: {third}, {first}")
    page.locator("#prompt").get_by_role("button", name="Ben").press("Enter")
    page.locator("#prompt").get_by_role("button", name="2").press("Enter")
    expect(page.locator(".confirm")).to_be_focused()
    press("Enter")
    expect(page.locator("#prompt")).to_contain_text("Waiting for Ben")
    assert served.state(table).history[0].text == f"trade {first} {third} 2 2"


def test_text_stays_text_and_the_page_outlives_rule_changes_and_its_server(serve, open_page, pocket):
    markup = "<img src=x><b>"
    rules = (
        POCKET.replace("Pocket", markup).replace("Put a card", markup) + f'look hand, ant: label "{markup}"\n'
    )
    pocket.write_text(rules)
    served = serve(pocket, watch=True)
    page = open_page(served.address)
    expect(page.get_by_role("heading", name=markup)).to_be_visible()
    page.get_by_label("Name in seat 2").fill(markup)
    page.get_by_label("Who plays seat 2").select_option("random")
    page.get_by_role("button", name="Start the game").click()
    for place in ("#title", "#prompt", '[data-player="2"] .who', '[data-zone="hand/2"]'):
        expect(page.locator(place)).to_contain_text(markup)

    page.get_by_role("button", name="Hint").click()
    expect(page.locator(".piece.hinted")).to_have_count(1)
    hidden = page.locator(".piece.hinted").get_attribute("data-face")
    make(page, page.locator(".piece.hinted"))
    expect(page.locator("#prompt")).to_contain_text("Play a card")

    pocket.write_text(rules + f"{markup}\n")
    expect(page.locator(".notice pre")).to_contain_text(markup)
    assert page.locator("img[src=x]").count() == 0
    pocket.write_text(rules + f'rule shy on hide(c) "Not that one": c.beast is not {hidden.split()[-1]}\n')
    expect(page.locator("#prompt")).to_contain_text("Paused")
    pocket.write_text(rules.replace("Play a card", "Lay one down"))
    expect(page.locator("#prompt")).to_contain_text("Lay one down")

    served.stop()
    expect(page.locator(".notice")).to_contain_text("Reconnecting")
    serve(pocket, port=served.port)
    expect(page.locator(".notice")).to_have_count(0)
    make(page, page.locator(".piece.legal").first)
    expect(page.locator('[data-zone="pile"] .face')).to_have_count(2)


@pytest.mark.slow
def test_on_a_phone_several_moves_that_name_a_player_leave_room_for_the_table(serve, open_page, pocket):
    favours = ["thank", "tease", "tempt"]
    rules = POCKET.replace("ask everyone at once: hide", f"each player: ask you: {' or '.join(favours)}")
    actions = "".join(f'action {name}(p in others) "Choose whom to {name} today"\n' for name in favours)
    pocket.write_text(rules + actions)
    served = serve(pocket)
    table = served.book("human human:Ben")
    page = open_page(served.address + table["seats"][0]["link"], **PHONE)
    expect(page.locator("#prompt")).to_have_text("Your turnThank · Tease · Tempt")
    page.locator(".plate.legal").tap()
    page.get_by_role("button", name="Tease Ben").tap()
    expect(page.locator("#prompt")).to_contain_text("Waiting for Ben")
    assert served.state(table).history[0].text == "tease 2"


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped.games())
def test_any_shipped_game_can_be_played_on_a_phone_by_tapping_at_random(serve, open_page, name):
    served = serve(name)
    players = served.registry.offers[name].rules().usual_players
    table = served.book("human" + " random" * (players - 1))
    page, chance = open_page(served.address + table["seats"][0]["link"], **PHONE), random.Random(1)
    for _ in range(24):
        page.locator("body:is([data-turn=mine], [data-turn=over], [data-turn=result])").wait_for()
        if page.locator("dialog[open]").count():
            page.get_by_role("button", name="Close").tap()
        if turn(page) == "over":
            break
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        chance.choice(page.locator(".dismiss, .confirm").all() or page.locator(CHOICES).all()).tap()
        page.wait_for_timeout(100)
        assert page.locator("#toast").inner_text() == ""
    assert any(move.seat == 1 for move in served.state(table).history)
    assert served.reports == []
