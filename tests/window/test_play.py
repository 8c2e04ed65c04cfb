"""Playing through real mouse and key events. Expected numbers come from the manual."""

import random

import pygame
import pytest

from gridfound_agents.cli import main
from gridfound_env import Replay
from gridfound_env.game.game import engine_of
from gridfound_env.render.panels import BID_TRACKS
from gridfound_env.render.price_lanes import LANES, axis_of
from gridfound_env.window.window import Window
from render.helpers import LONG_NAMES, TABLE, Hands, Sitting

CALM = {"incident_percent": 0, "event_percent": 0}
PEOPLE = (None,) * 4


@pytest.fixture
def sit(tmp_path):
    yield lambda *seats, **given: Sitting(tmp_path / "game.replay.json", *seats, **given)
    pygame.display.quit()


def on_shift(sit, **given):
    """Quarter 1 of seed 3, in which seat 0 owns C4, which is open estate beside the hub."""
    s = sit(rules=CALM, **given)
    s.skip_to("grant")
    s.click("C4")
    s.skip_to("shift")
    return s


def order(s, seat=0):
    return s.founder(seat)["private"]["order"]


def test_a_whole_quick_charter_is_played_and_kept(sit):
    s = sit()
    for _ in range(6):
        s.skip_to("grant")
        free = [each["label"] for each in s.view["parcels"] if each["owner"] is None]
        site = min((each for each in free if each != "C5"), key=lambda each: abs(int(each[1]) - 5))
        s.click(site)
        s.skip_to("handoff")
        s.click("Start my shift")
        s.skip_to("shift")
        s.click("power")
        s.click(site)
        s.press("space")
        s.until(lambda: not s.match.queued)
        s.press("c", "p")
        s.until(lambda: s.match.view["phase"] != "shift")
        for good in ("coolant", "power"):
            s.skip_to("market", good)
            s.press("space")
    s.skip_to("over")
    assert s.founder()["sites"]["power"] >= 4
    kept = Replay.load(s.app.file.path)
    assert kept.game().view(None) == s.view
    assert kept.players == ("person", *TABLE[1:])
    assert {"claim", "pod", "drive", "deploy", "pitch", "buy", "sell"} <= {
        m.name for m in kept.moves
    }
    s.click("Close")
    assert s.app.done


def test_every_job_of_a_shift(sit):
    s = on_shift(sit)
    s.press("3")
    assert s.founder()["cash"] == 1250 - 190 - 75
    s.press("2")
    s.until(lambda: not s.match.queued)
    assert (s.view["rover"]["towing"], s.founder()["cash"]) == ("power", 985 - 50)
    s.drive("C4")
    s.click("A1", pygame.BUTTON_RIGHT)
    assert s.founder()["sites"]["power"] == 1
    s.finish_job()
    s.press("s")
    s.finish_job()
    assert s.founder()["surveyed"] == ["C4"]
    s.press("l", "right", "r")
    s.until(lambda: not s.match.queued)
    assert (s.founder()["sites"]["power"], s.founder()["cash"]) == (0, 935 + 100)
    s.finish_job()
    s.press("t")
    s.click("A1")
    assert s.message == "That parcel is not yours"
    s.type(1234)
    s.press("space")
    assert s.view["listings"] == [{"parcel": "C4", "reserve": 1234, "seller": 0}]
    s.finish_job()
    s.click("Crypto punt")
    assert s.founder()["cash"] - (1035 - 60) in (0, 30, 90, 180)
    assert s.view["seconds_left"] == 0


def test_a_refusal_says_why_and_a_pod_is_not_lost_by_one_slip(sit):
    s = on_shift(sit)
    s.press("space")
    assert s.message == "The rover is not towing a pod"
    s.press("1", "return", "e")
    s.wait(1)
    assert s.view["rover"]["towing"] == "coolant"
    assert s.view["seconds_left"] == pytest.approx(54, abs=0.11)
    s.press("e")
    assert s.view["seconds_left"] == 0


@pytest.mark.parametrize(
    ("phase", "clocks", "seconds"),
    [
        ("grant", "standard", 20),
        ("grant", "relaxed", 30),
        ("handoff", "relaxed", 25),
        ("shift", "standard", 55),
        ("declaration", "standard", 7),
        ("market", "standard", 35),
    ],
)
def test_the_manuals_clocks(sit, phase, clocks, seconds):
    s = sit(clocks=clocks)
    s.skip_to(phase)
    turn = phase, s.view["active"]
    s.wait(seconds - 0.5)
    assert (s.view["phase"], s.view["active"]) == turn
    s.wait(2.5)
    assert (s.view["phase"], s.view["active"]) != turn
    assert s.founder()["parcels"]


def test_pause_and_no_clock_stop_time(sit):
    s = on_shift(sit)
    s.press("escape", "2")
    s.wait(100)
    assert (s.view["seconds_left"], s.view["rover"]["towing"]) == (55, None)
    s.click("Resume")
    s.wait(2.01)
    assert s.view["seconds_left"] == pytest.approx(53, abs=0.11)

    s = on_shift(sit, timed=False)
    s.wait(100)
    s.click("C4")
    s.wait(100)
    # One parcel at 0.8 a second takes 13 ticks.
    assert (s.view["rover"]["at"], s.view["seconds_left"]) == ("C4", 53.7)
    s.skip_to("market")
    s.wait(100)
    s.press("return")
    s.wait(100)
    assert s.view["seconds_left"] == 30


def test_bidding_by_drag_keys_and_an_exact_price(sit):
    s = sit(PEOPLE)
    s.skip_to("land_auction")
    lot, track = s.view["lot"]["parcel"], BID_TRACKS[2]
    s.drag(track.midleft, track.center)
    assert order(s, 2)["target"] == pytest.approx(250 + 800, abs=20)
    s.type(333)
    s.press("up", mod=pygame.KMOD_SHIFT)
    s.press("q", "q")
    assert [order(s, seat)["target"] for seat in (0, 2)] == [270, 433]
    s.press("tab", "b", "space")
    assert order(s, 3) is None
    cash = s.founder(2)["cash"]
    s.wait(15.1)
    s.until(lambda: lot in s.founder(2)["parcels"])
    assert s.founder(2)["cash"] == cash - 433


def test_two_people_trade_at_exact_terms_and_by_contract(sit):
    s = sit(PEOPLE, rules=CALM | {"starting_hardware": 6})
    s.skip_to("market", "hardware")
    axis = axis_of(s.view)
    s.click("card 0")
    s.drag(LANES[0].center, (LANES[0].centerx, axis.height(axis.bid + 7)))
    s.click("units")
    s.type(2)
    assert order(s) == {"target": axis.bid + 7, "quantity": 2, "protect": True}
    s.wait(1)
    s.press("tab", "b", "right")
    s.type(axis.bid + 9)
    s.press("space")
    s.wait(2)
    assert [s.founder(seat)["stock"]["hardware"] for seat in (0, 1)] == [4, 8]
    assert s.founder(1)["cash"] == 1250 - 2 * (axis.bid + 7)
    s.press("o")
    s.type(0)
    s.press("right", "right", "f4")
    s.click("card 3")
    s.press("y")
    assert (s.founder(3)["stock"]["hardware"], s.founder(3)["cash"]) == (9, 1250)


def test_the_reserve_is_protected_until_r_is_pressed(sit):
    s = sit(rules=CALM)
    s.skip_to("market", "coolant")
    s.press("s", "space")
    s.wait(3)
    held = s.founder()["stock"]["coolant"]
    assert held == 1
    s.press("r")
    s.wait(3)
    assert s.founder()["stock"]["coolant"] == 0


def test_a_hint_changes_nothing_and_fills_in_an_order(sit):
    s = sit(rules=CALM, timed=False)
    s.skip_to("market", "coolant")
    before = engine_of(s.game).games.tobytes()
    s.press("h")
    assert engine_of(s.game).games.tobytes() == before
    assert s.message.startswith("Hint: buy")
    hinted = s.message
    s.press("space")
    assert hinted.startswith("Hint: buy {quantity} at {target}.".format_map(order(s)))


def test_people_share_their_surveys_and_see_no_others(sit):
    s = sit((None, None, "frontier", "frontier"), rules=CALM)
    surveyed = []
    for arrow in ("left", "right"):
        s.skip_to("handoff")
        s.skip_to("shift")
        s.press(arrow, "s")
        s.until(lambda: not s.match.queued and not s.match.view["rover"]["surveying"])
        surveyed.append(s.view["rover"]["at"])
    s.skip_to("production")
    parcels = s.match.view["parcels"]
    known = [
        each["label"]
        for each in parcels
        if each["fibre"] is not None and not each["fibre_is_public"]
    ]
    assert known == surveyed == ["C4", "C6"]
    assert len(s.founder(2)["surveyed"]) > 2
    assert {event["seat"] for event in s.match.shot().events if event["event"] == "finding"} == {
        0,
        1,
    }


def test_with_no_people_the_game_is_the_one_that_would_be_recorded(sit):
    s = sit(TABLE, rules={"quarters": 1})
    s.until(lambda: s.game.is_over)
    assert s.session.replay() == Replay.record(TABLE, 3, rules={"quarters": 1})


def test_every_screen_fits_with_long_names(sit):
    s = sit(
        PEOPLE,
        names=LONG_NAMES,
        timed=False,
        rules={"starting_cash": 99_999, "starting_hardware": 50},
    )

    def check(*keys):
        s.press(*keys)
        s.read()

    for phase, sequences in (
        ("grant", ["m", "h", "escape", "escape"]),
        ("handoff", ["m"]),
        ("shift", ["space", "t", "t", "4", "e"]),
        ("production", ["m", "l"]),
        (
            "market",
            ["s", "9 9 9 9 return", "space", "o", "f2 tab", "o f3 tab tab o f3 tab tab tab"],
        ),
        ("account", ["m"]),
        ("land_auction", ["b", "9 9 9 9 return"]),
    ):
        s.skip_to(phase)
        for keys in sequences:
            check(*keys.split())


@pytest.mark.parametrize(("seats", "timed"), [(PEOPLE, False), ((None, *TABLE[1:]), True)])
def test_random_input_never_breaks_the_game_or_its_replay(sit, seats, timed):
    s, chance = sit(seats, timed=timed, size=(160, 90), rules={"quarters": 2}), random.Random(1)
    keys = [
        *"1234090bsxroyhmltcpuqan",
        "space",
        "up",
        "down",
        "left",
        "right",
        "tab",
        "f2",
        "backspace",
    ]
    phases = set()
    for _ in range(500):
        if chance.random() < 0.5:
            s.press(chance.choice(keys + ["return", "return", "n"] * 4))
        elif (name := chance.choice(list(s.window.ui.hotspots))) not in ("Pause", "Chat", "Close"):
            s.drag(name, (chance.uniform(-50, 1300), chance.uniform(-50, 750)))
        s.wait(chance.choice([0.05, 0.3, 1.5]))
        phases.add(s.match.view["phase"])
    assert {"grant", "shift", "market"} <= phases
    s.press("s", mod=pygame.KMOD_CTRL)
    assert Replay.load(s.app.file.path).game().view(None) == s.view


def run_command(monkeypatch, script, *arguments):
    """Run `gridfound play`, with `script` at the window in place of its loop."""

    def run(window, app):
        script(hands := Hands(app))
        hands.post(pygame.QUIT)
        assert app.done

    monkeypatch.setattr(Window, "run", run)
    return main(["play", *arguments])


def test_a_game_is_saved_on_closing_and_resumes_paused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = []

    def claim(hands):
        hands.wait(100)
        hands.press("return")
        hands.wait(10)
        hands.click("A1")
        seen.append(hands.app.session.game.view(None))

    def go_on(hands):
        hands.wait(10)
        seen.append(hands.app.session.game.view(None))
        hands.press("escape")
        hands.wait(2)

    assert (
        run_command(monkeypatch, claim, "--seed", "3", "--names", "Zoë", "--opponents", "broker")
        == 0
    )
    (path,) = tmp_path.iterdir()
    assert run_command(monkeypatch, go_on, "--resume", str(path)) == 0
    assert seen[0] == seen[1]
    assert seen[0]["founders"][0]["parcels"] == ["A1"]
    kept = Replay.load(path)
    assert kept.moment > seen[0]["moment"]
    assert (kept.names[0], kept.players) == ("Zoë", ("person", "broker", "broker", "broker"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--resume", "code.json"], "name the other seats' players again"),
        (["--resume", "over.json"], "that game is over"),
        (["--resume", "code.json", "--seed", "1"], "its own seed"),
        (["--save", "over.json"], "exists already"),
        (["--save", "missing/a.json"], "no folder"),
        (["--opponents", "broker", "broker"], "3 seats are left"),
        (["--names", *"abcde"], "at most 4 names"),
        (["--size", "10x10"], "the width"),
    ],
)
def test_the_command_refuses_before_opening_a_window(
    tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    over = Replay.record(TABLE, rules={"quarters": 1})
    over.save("over.json")
    Replay.of(over.game(2), ["person", "os:abort", "broker", "broker"]).save("code.json")
    assert main(["play", *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 2


def test_a_resumed_game_keeps_the_chat_that_its_file_holds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def talk(hands):
        assert hands.app.session.say(0, "hello") is None

    assert run_command(monkeypatch, talk, "--seed", "3", "--keep-chat", "--save", "a.json") == 0
    assert run_command(monkeypatch, lambda hands: None, "--resume", "a.json") == 0
    assert [each["text"] for each in Replay.load("a.json").chat] == ["hello"]
