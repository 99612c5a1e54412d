"""Results wait for each person in real pages, and the score sheet keeps them."""

import pytest
from playwright.sync_api import expect

from tests.present.fair import FAIR, PEEK
from tests.web.test_browser import make, on_turn
from tests.web.test_touch import PHONE, card, double_tap

# Lines that a word is broken over, and cells that reach past the screen.
CRAMPED = """cells => cells.filter((cell) => {
    const words = document.createRange();
    words.selectNodeContents(cell.querySelector("button") ?? cell);
    const lines = new Set([...words.getClientRects()].map(({ bottom }) => Math.round(bottom / 8))).size;
    return lines > cell.textContent.split(" ").length || cell.getBoundingClientRect().right > innerWidth;
}).map((cell) => cell.textContent)"""


@pytest.fixture
def fair(serve, tmp_path):
    def book(seats, rules=FAIR):
        (tmp_path / "fair.rules").write_text(rules, encoding="utf-8")
        served = serve(tmp_path / "fair.rules")
        table = served.book(seats)
        links = [served.address + seat["link"] for seat in table["seats"] if seat["link"]]
        return links, lambda: served.state(table)

    return book


def sell(page, rank):
    on_turn(page).wait_for()
    make(page, card(page, rank))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.slow
def test_a_result_waits_for_each_person_through_reloads_and_anothers_next_game(fair, open_page):
    links, _ = fair("human:Ann human:Ben")
    ann, ben = open_page(links[0]), open_page(links[1], **PHONE)
    sell(ann, 2)
    sell(ben, 5)
    for page in (ann, ben):
        expect(page.locator("#result h3")).to_have_text(["Ann packs up", "Ben packs up"])
    expect(ben.locator("#result .points")).to_have_text(["+2", "+5"])
    expect(ben.locator('#result .entry-row [data-face="card 5"]')).to_be_visible()

    press(ann, "Go on")
    sell(ann, 3)
    expect(ann.locator("#prompt")).to_contain_text("Waiting for Ben")
    press(ben, "See the table")
    expect(ben.locator('[data-zone="stall/1"] [data-face]')).to_have_attribute("data-face", "card 2")
    ben.reload()
    expect(ben.locator("#result")).to_contain_text("Ben packs up")
    press(ben, "Go on")
    ben.reload()
    sell(ben, 4)

    expect(ann.locator("#result h2")).to_have_text("Ben wins")
    press(ann, "Scores")
    expect(ann.locator(".score-sheet tbody td")).to_have_text(["2 +2", "5 +5", "5 +3", "9 +4"])
    press(ann, "1. Result")
    expect(ann.locator("#dialog .points")).to_have_text(["+2", "+5"])
    ann.keyboard.press("Escape")
    press(ann, "Play again")
    sell(ann, 1)
    expect(ben.get_by_role("button", name="Join the next game")).to_be_visible()
    expect(ben.locator("#result h2")).to_have_text("Ben wins")
    press(ben, "Join the next game")
    expect(ben.locator('[data-zone="stall/1"] [data-face]')).to_have_attribute("data-face", "card 1")
    expect(ben.locator("#result")).to_be_hidden()


def test_bots_wait_for_a_result_and_a_double_tap_does_not_dismiss_it(fair, open_page):
    [link], state = fair("random human")
    page = open_page(link, in_real_time=True, **PHONE)
    on_turn(page).wait_for()
    card(page, 5).tap()
    double_tap(page, page.locator(".confirm"))
    expect(page.locator("#result")).to_be_visible()
    page.wait_for_timeout(500)
    assert state().move_count == 2
    double_tap(page, page.get_by_role("button", name="Go on"))
    on_turn(page).wait_for()
    assert state().move_count == 3 and page.locator(".picked").count() == 0


@pytest.mark.slow
def test_a_result_before_the_first_move_waits_too(fair, open_page):
    [link], _ = fair("human random", FAIR + 'before playing: show result "The gates open"\n')
    page = open_page(link)
    expect(page.locator("#result h3")).to_have_text("The gates open")
    press(page, "Go on")
    page.reload()
    sell(page, 1)


@pytest.mark.slow
def test_a_look_before_the_first_move_waits_for_its_seat_and_is_then_gone(fair, open_page):
    links, state = fair("human human", PEEK)
    ann = open_page(links[0])
    press(ann, "Go on")
    sell(ann, 1)
    ben, face = open_page(links[1]), state().zone("tip", 2)[0].text
    expect(ben.locator("#result [data-face]")).to_have_attribute("data-face", face)
    press(ben, "Go on")
    ben.reload()
    on_turn(ben).wait_for()
    assert face not in ben.content()


@pytest.mark.slow
def test_the_score_sheet_of_six_fits_a_phone(fair, open_page):
    rules = FAIR.replace("players 2", "players 6").replace("each player: ask you: sell", "ask 1: sell")
    [link], _ = fair("human" + " random" * 5, rules.replace("  deal 1 from deck to each tip\n", ""))
    page = open_page(link, **PHONE)
    sell(page, 2)
    for name in ("Go on", "Log", "Score sheet"):
        press(page, name)
    cells = page.locator(".score-sheet :is(th, td):visible")
    expect(cells).to_have_count(13)
    assert cells.evaluate_all(CRAMPED) == []
