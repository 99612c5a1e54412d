"""No move by accident, in real pages: selecting, double taps, and undo."""

import pytest
from playwright.sync_api import expect

from tests.session.test_series import BARTER

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def card(page, face):
    return page.locator(f'#home [data-face="card {face}"]')


def double_tap(page, target):
    page.wait_for_timeout(500)
    while not (box := target.bounding_box()):  # it was just drawn anew
        target.wait_for()
    # The taps carry their own times, as a busy machine may take long between the two.
    device, point = page.context.new_cdp_session(page), {"x": box["x"] + 10, "y": box["y"] + 15}
    now = page.evaluate("Date.now() / 1000")
    for at in (now, now + 0.2):
        device.send(
            "Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point], "timestamp": at}
        )
        device.send(
            "Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": [], "timestamp": at + 0.03}
        )
        page.wait_for_timeout(200)  # long enough for the server to ask the next question
        page.locator("body:not([data-turn=sent])").wait_for()


def barter(serve, pocket, ask, seats):
    pocket.write_text(BARTER.replace("ASK", ask))
    served = serve(pocket)
    table = served.book(seats)
    links = [served.address + seat["link"] for seat in table["seats"] if seat["link"]]
    return links, lambda: [move.text for move in served.state(table).history]


@pytest.mark.slow
def test_a_double_tap_counts_once(serve, open_page, pocket):
    ask = "repeat 2 times: ask 1: wave or skip\n  repeat 2 times: ask 1: swap"
    [link], history = barter(serve, pocket, ask, "human random")
    page = open_page(link, in_real_time=True, **PHONE)
    for skipped in (1, 2):
        double_tap(page, page.get_by_role("button", name="Skip"))
        assert history() == ["skip"] * skipped
    double_tap(page, card(page, 1))
    expect(page.locator(".picked")).to_have_count(1)
    double_tap(page, page.get_by_role("button", name="Swap card 1"))
    assert history() == ["skip", "skip", "swap card 1"]


@pytest.mark.slow
def test_a_click_selects_whatever_else_is_legal_and_a_series_is_confirmed_once(serve, open_page, pocket):
    ask = "ask 1: open or give\n  repeat 2 times: ask everyone at once: give"
    links, history = barter(serve, pocket, ask, "human:Ann human:Ben")
    ann, ben = (open_page(link) for link in links)
    for face in (1, 2, 3, 1, 3):  # the second click on a card puts it back
        card(ann, face).click()
    expect(ann.locator(".confirm")).to_have_text(["Open only card 2", "Give card 2"])
    card(ann, 4).click()
    expect(ann.locator(".confirm")).to_have_text(["Open only card 2, card 4"])
    assert history() == []
    ann.locator(".confirm").click()

    expect(ben.locator("#prompt")).to_contain_text("Give a card")
    for face in (5, 6, 7):  # one too many takes the place of the last
        card(ben, face).click()
    ben.get_by_role("button", name="Give card 5, card 7").click()
    expect(ben.locator("#prompt")).to_contain_text("Waiting for AnnYou chose card 5, card 7.")
    card(ann, 3).click()
    card(ann, 1).click()
    ann.get_by_role("button", name="Give card 3, card 1").click()
    expect(ann.locator("#prompt")).to_contain_text("Wave")
    assert history() == [
        "open card 2",
        "show card 4",
        "skip",
        "give card 5",
        "give card 3",
        "give card 1",
        "give card 7",
    ]


@pytest.mark.slow
def test_an_undo_past_a_drawn_card_waits_for_consent(serve, open_page, pocket):
    links, history = barter(serve, pocket, "ask 1: show or swap", "human:Ann human:Ben")
    ann, ben = (open_page(link) for link in links)

    def make_and_undo(move):
        expect(ann.locator("#undo")).to_be_disabled()
        card(ann, 1).click()
        ann.get_by_role("button", name=move).click()
        ann.get_by_role("button", name="Undo").click()

    make_and_undo("Show card 1")
    expect(ben.locator("html")).to_have_attribute("data-last-toast", "Ann took back a move.")
    make_and_undo("Swap card 1")
    expect(ann.locator("#consent")).to_contain_text("Your undo waits for Ben to agree.")
    ben.get_by_role("button", name="Refuse").click()
    expect(ann.locator("html")).to_have_attribute("data-last-toast", "Ben does not agree to the undo.")
    assert history() == ["swap card 1"]
    ann.get_by_role("button", name="Undo").click()
    ben.get_by_role("button", name="Allow").click()
    expect(card(ann, 1)).to_be_visible()
    assert history() == []


def test_a_group_is_selected_in_any_order_and_confirmed_once(serve, open_page, pocket):
    run = "g in groups(your hand, 2..3) where consecutive(c in g by c.rank)"
    ask = f'ask 1 to meld({run}, n in groups(1..3, 2)) "Lay a run": move g to pile'
    [link], history = barter(serve, pocket, ask, "human random")
    page = open_page(link)
    for face in (4, 2, 3, 4):
        card(page, face).click()
    expect(page.locator(".piece.picked")).to_have_count(2)
    for number in ("3", "1"):
        page.get_by_role("button", name=number, exact=True).click()
    page.locator(".confirm").click()
    expect(page.locator("#prompt")).to_contain_text("Wave")
    assert history() == ["meld 2 3 with 1 3"]


def test_a_click_on_an_unseen_card_only_selects_it_and_the_button_names_its_place(serve, open_page):
    served = serve("hanabi")
    table = served.book("human human")
    page = open_page(served.address + table["seats"][0]["link"])
    page.locator("#home .piece.legal").first.click()
    expect(page.locator(".confirm")).to_have_text(["Play place 1"])
    assert served.state(table).move_count == 0


def test_the_button_for_a_face_in_a_grid_names_the_face(serve):
    served = serve("golf")
    table = served.book("human random")
    ann = served.sit(table, 1)
    while "draw" not in ann.moves():
        ann.play(ann.moves()[0])
    parts = ann.play("draw")["choices"]["parts"]
    first, second = (tile["face"]["label"] for tile in ann.zone("layout/1")["tiles"][:2])
    named = [part.get("in_words") for part in parts]
    assert named == [f"{first} (place 1)", f"{second} (place 2)", None, None, None, None]
