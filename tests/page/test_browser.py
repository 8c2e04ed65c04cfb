"""The page in a real Chromium, which starts once. Its clock is the tests' own."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from gridfound_env import Replay
from gridfound_env.page import write_page
from gridfound_env.render import write_video
from gridfound_env.render.board import TILES
from gridfound_env.render.theme import CARDS, GOOD, STAGE, WARNING
from page.games import MARKUP, review_of, story_in, talkative

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no Chromium: make chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu"], timeout=0
        )


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    replay, prompts = talkative()
    write_page(replay, path := tmp_path_factory.mktemp("page") / "game.html", prompts=prompts)
    return path


@pytest.fixture
def visit(browser):
    """Opens a file offline. An error, an alert or a request for anything else fails the test."""
    context, troubles = browser.new_context(offline=True), []
    context.set_default_timeout(120_000)
    context.clock.install(time=0)
    context.clock.pause_at(3600)

    def visit(path, size=(1366, 768), moment=0):
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        for kind in ("pageerror", "dialog"):
            page.on(kind, lambda trouble: troubles.append(trouble))
        page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        page.on(
            "request", lambda r: r.url.startswith((path.as_uri(), "data:")) or troubles.append(r)
        )
        page.goto(path.as_uri() + f"#moment={moment}" * (moment is not None))
        page.wait_for_selector("#play[aria-pressed]")
        return page

    yield visit
    context.close()
    assert not troubles


def moment_of(page):
    return int(page.inner_text("#place").split()[-1])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return moment_of(page)


def lines_of(page):
    return page.locator("#log button").all_text_contents()


def pixels_of(picture):
    return np.asarray(Image.open(picture).convert("RGB"), int)


def picture_of(page):
    return pixels_of(io.BytesIO(page.locator("#picture").screenshot()))


def test_it_fits_the_screen_and_its_parts_do_not_overlap(visit, file):
    measure = """() => [...document.querySelectorAll("body > :is(main, aside, section)")].map(
        (part) => [part.getBoundingClientRect(), part.scrollHeight - part.clientHeight])"""
    page = visit(file)
    # The second is what a browser's own bars leave of the first.
    for width, height in (1366, 768), (1366, 640), (1440, 900), (1920, 1080), (3440, 1440):
        page.set_viewport_size({"width": width, "height": height})
        parts = page.evaluate(measure)
        assert len(parts) == 4 and parts[0][0]["width"] > width / 2
        for index, (box, overflow) in enumerate(parts):
            assert 0 <= box["left"] < box["right"] <= width
            assert 0 <= box["top"] < box["bottom"] <= height and overflow <= 1
            for other, _ in parts[:index]:
                across = min(box["right"], other["right"]) - max(box["left"], other["left"])
                down = min(box["bottom"], other["bottom"]) - max(box["top"], other["top"])
                assert min(across, down) < 1


@pytest.mark.parametrize("charter", ["quick", "classic-standard"])
def test_it_paints_what_the_film_does(charter, visit, file, tmp_path):
    replay = talkative()[0]
    if charter != "quick":
        whole = Replay.record(["computer"] * 4, 1, charter=charter)
        replay = Replay.of(whole.game(whole.moment // 5))
        write_page(replay, file := tmp_path / "game.html")
    frames = story_in(file)["frames"]
    stops = [frame for frame in frames if frame["is_stop"]]
    harvest = [each["moment"] for each in stops if each["caption"].startswith("Every")][-1]
    page = visit(file, (1620, 940), harvest)
    write_video(replay, tmp_path / "film.png", moment=harvest)
    unlike = np.abs(picture_of(page) - pixels_of(tmp_path / "film.png")).max(axis=2)
    # Edges are smoothed differently. A shape that is missing or misplaced fills whole squares.
    for part in (STAGE, *CARDS):
        rows, columns = part.h // 8, part.w // 8
        area = unlike[part.y : part.y + 8 * rows, part.x : part.x + 8 * columns] > 40
        assert area.reshape(rows, 8, columns, 8).mean(axis=(1, 3)).max() < 0.8
    # No frame fails to paint.
    press(page, "Home")
    script = "(n) => { while (n--) dispatchEvent(new KeyboardEvent('keydown', {key: '.'})) }"
    page.evaluate(script, len(frames))
    assert moment_of(page) == replay.moment


def test_keys_step_and_seek(visit, file):
    story, page, end = story_in(file), visit(file), talkative()[0].moment
    moments = [frame["moment"] for frame in story["frames"]]
    marks = sorted({moments[line["frame"]] for line in story["log"] if line["mark"]})
    assert press(page, "ArrowLeft", ",") == moments[0]
    assert press(page, "]") == marks[0]
    assert press(page, "End", "ArrowRight", ".") == end
    assert press(page, "[") == marks[-1]
    second = next(frame["moment"] for frame in story["frames"] if frame["quarter"] == 2)
    assert press(page, "Home", "PageDown") == second
    assert press(page, "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft") == second
    assert press(page, "PageUp", "ArrowRight") < second
    assert page.locator("#log [aria-current]").last.inner_text().endswith(tuple("123456789"))
    for button, moment in ("end", end), ("start", moments[0]), ("later", second):
        page.click(f"#{button}")
        assert moment_of(page) == moment
    curve = page.locator(".chart path").first.get_attribute("d")
    press(page, "c")
    assert page.locator(".chart path").first.get_attribute("d") != curve


def test_it_plays_at_its_speed_pauses_and_stops_at_the_end(visit, file):
    frames, page = story_in(file)["frames"], visit(file)
    starts = np.cumsum([0] + [frame["seconds"] for frame in frames])

    def around(seconds):
        low, high = np.searchsorted(starts, [seconds - 0.2, seconds + 0.2]) - 1
        return range(frames[low]["moment"], frames[high]["moment"] + 1)

    already = min(frames[0]["seconds"], 0.6)
    press(page, "ArrowUp", "ArrowUp", "Space")
    page.clock.run_for(3000)
    assert (paused := press(page, "Space")) in around(already + 4 * 3) and paused > 0
    page.clock.run_for(1000)
    assert moment_of(page) == paused
    press(page, "End", ",", ",", "ArrowUp")
    page.click("#play")
    assert page.get_attribute("#play", "aria-pressed") == "true"
    page.clock.run_for(2000)
    assert page.get_attribute("#play", "aria-pressed") == "false"
    assert page.get_attribute("#picture", "aria-label") == "Why the winner won"


def test_a_rover_glides_between_two_frames(visit, file):
    frames = story_in(file)["frames"]
    towing = [at for at, frame in enumerate(frames) if " tows " in frame["caption"]]
    at = next(at for at in towing if frames[at]["seconds"] > 0.2)
    page = visit(file, moment=frames[at]["moment"])
    press(page, ",", "Space")
    page.clock.run_for(80)
    early = picture_of(page)
    page.clock.run_for(80)
    assert moment_of(page) == frames[at]["moment"]
    assert (picture_of(page) != early).any()


def test_the_mouse_seeks_by_the_timeline_a_mark_or_a_line(visit, file):
    story, page = story_in(file), visit(file)
    track = page.locator("#track").bounding_box()
    page.mouse.move(track["x"] + track["width"] / 3, track["y"] + 20)
    page.mouse.down()
    assert 0 < moment_of(page) < talkative()[0].moment
    page.mouse.move(1360, 20)
    page.mouse.up()
    page.mouse.move(track["x"] + 5, track["y"] + 20)
    assert moment_of(page) == talkative()[0].moment

    mark = next(line for line in story["log"] if line["mark"])
    page.get_by_title(mark["text"]).first.click()
    assert moment_of(page) == story["frames"][mark["frame"]]["moment"]
    index, line = [each for each in enumerate(story["log"]) if " deploys " in each[1]["text"]][-1]
    page.locator("#log button").nth(index).click()
    assert moment_of(page) == story["frames"][line["frame"]]["moment"]
    assert line["text"] in page.locator("#log [aria-current]").all_text_contents()


def test_a_view_shows_what_its_seat_knows_and_a_filter_narrows_the_log(visit, file):
    page = visit(file)
    everything = picture_of(page)
    for key, hears in ("1", False), ("2", True), ("0", True), ("a", True):
        press(page, key)
        assert any("Between us" in line for line in lines_of(page)) == hears
        assert any("answers" in line for line in lines_of(page)) == (key in "0a")
        # Only the all-seeing view has the fibre.
        assert (picture_of(page) == everything).all() == (key == "a")
    page.get_by_title("Chat").click()
    assert len(lines_of(page)) == 2
    page.get_by_title("Lines about Jun").click()
    claims = [line for line in lines_of(page) if " claims " in line]
    assert len(claims) == 2 and all(line.startswith("Jun") for line in claims)


def test_names_chat_and_replies_stay_text(visit, file):
    page, first = visit(file), talkative()[1][0]
    assert f"<b>Ada</b>: “{MARKUP}”" in lines_of(page)
    assert not any("\u202e" in line for line in lines_of(page))
    page.locator("#log button", has_text="answers badly").click()
    shown = page.locator("#sheet pre").all_text_contents()
    assert shown == [first.prompt, MARKUP, first.problem]
    assert page.locator("#side b, #sheet img, img[src=x]").count() == 0
    assert press(page, "End") == first.moment, "the keys wait while a prompt is being read"
    assert press(page, "Escape", "End") > first.moment


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    replay, _ = talkative()
    path = tmp_path_factory.mktemp("page") / "review.html"
    write_page(replay, path, review=review_of(replay))
    return path


def test_a_review_opens_at_its_costliest_mistake_and_jumps_to_each(visit, reviewed):
    page = visit(reviewed, moment=None)
    cards = page.locator(".card")
    assert [" ".join(each.split()) for each in cards.locator("b").all_inner_texts()] == [
        "1 Q2 power market 900 ± 50",
        "2 Q1 auction of B3 300 ± 50",
        "3 Q1 shift 200 ± 50",
    ]
    assert cards.first.locator("dd").all_inner_texts() == ["Offer Jun 2 power", MARKUP]
    assert moment_of(page) == 4000 and cards.first.get_attribute("aria-current")
    assert page.locator("#chances b").all_inner_texts() == ["10%", "60%", "20%", "10%"]
    cards.nth(1).click()
    assert moment_of(page) == 300 and page.locator("#chances b").all_inner_texts() == ["25%"] * 4
    assert press(page, "ArrowRight") == 900
    press(page, "2")
    assert cards.count() == 3, "another seat's view keeps the list"
    press(page, "r")
    assert cards.count() == 0 and "luck: −400 credits. Production" in page.inner_text("#log")
    page.click('.marks button[title^="Mistake 1"]')
    assert moment_of(page) == 4000 and cards.count() == 3


def test_a_mistake_points_out_its_parcels_and_three_are_whole_on_the_screen(visit, reviewed):
    page = visit(reviewed, (1620, 940), moment=900)
    marked = picture_of(page)
    press(page, "r")
    plain = picture_of(page)

    def count(picture, parcel, colour):
        tile = TILES[parcel]
        return (picture[tile.top : tile.bottom, tile.left : tile.right] == colour).all(-1).sum()

    for parcel, colour in ("A1", WARNING), ("E9", GOOD):
        assert count(marked, parcel, colour) > 200 > count(plain, parcel, colour)
    press(page, "r")
    for width, height in (1366, 768), (1440, 900):
        page.set_viewport_size({"width": width, "height": height})
        last, log = (page.locator(each).last.bounding_box() for each in (".card", "#log"))
        assert last["y"] + last["height"] <= log["y"] + log["height"]
