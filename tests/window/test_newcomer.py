"""What a newcomer meets: the start screen, the guide, safe keys, reasons and chat."""

import re
import shlex
import signal
import sys

import pygame
import pytest

from gridfound_agents.cli import main
from gridfound_env import Replay
from gridfound_env.window.local import LocalPlay
from gridfound_env.window.start import StartScreen
from gridfound_env.window.window import Window
from render.helpers import Hands, Sitting

CALM = {"incident_percent": 0, "event_percent": 0}
TWO = (None, None, "broker", "frontier")
CLASSIC = {"seats": (None, *["computer"] * 3), "charter": "classic-standard"}


@pytest.fixture
def sit(tmp_path):
    yield lambda *seats, **given: Sitting(tmp_path / "game.replay.json", *seats, **given)
    pygame.display.quit()


def classic_at(sit, phase, **given):
    s = sit(**CLASSIC | given)
    for _ in range(60):
        s.until(lambda: (s.match.playing or s.match.timing.resting) and not s.match.timing.hurried)
        if not s.match.playing:
            s.press("return")
            continue
        if s.view["phase"] == phase:
            return s
        s.press(*{"grant": ["h", "space"], "shift": ["p"]}.get(s.view["phase"], ["n", "return"]))
        s.wait(0.1)
    raise AssertionError(f"there was no {phase}")


def test_enter_twice_is_two_beats_and_never_skips_a_timed_market(sit):
    s = sit(seed=5, timed=False)
    s.skip_to("market", "power")
    s.press("return", "return")
    s.wait(100)
    assert (s.view["market"]["good"], s.view["seconds_left"]) == ("power", 25)
    for s in (sit(seed=5), classic_at(sit, "market")):
        s.skip_to("market")
        stage = s.match.timing.stage
        s.press("return", "return")
        s.wait(3)
        assert s.match.timing.stage == stage and not s.match.timing.hurried


def test_space_does_nothing_for_one_who_sits_out(sit):
    district = sit(timed=False)
    district.skip_to("market")
    for s in (district, classic_at(sit, "market", timed=False)):
        s.press("x", "space", "up")
        assert s.founder()["private"]["order"] is None
        assert "sitting out" in s.message


def test_a_drafted_purchase_fills_whole_and_is_not_offered_again(sit):
    s = sit(seed=5, timed=False)
    s.skip_to("declaration", "coolant")
    cash, short = s.founder()["cash"], 3 - s.founder()["stock"]["coolant"]
    s.press("space", "n")
    s.skip_to("market")
    s.press("return")
    s.until(lambda: s.match.timing.resting)
    assert f"You bought {short} coolant for {cash - s.founder()['cash']}" in s.read()
    s.press("space")
    assert (s.founder()["stock"]["coolant"], s.founder()["private"]["order"]) == (3, None)


def test_two_held_keys_raise_two_bids_alike_and_are_shown(sit):
    s = sit(TWO, seed=7, timed=False)
    s.skip_to("land_auction")
    for key in (pygame.K_q, pygame.K_e):
        s.post(pygame.KEYDOWN, key=key, unicode=chr(key), mod=0)
    for _ in range(60):
        s.wait(1 / 60)
    first, second = (s.founder(seat)["private"]["order"]["target"] for seat in (0, 1))
    assert first == second > 350
    assert {"Q ↑  A ↓", "E ↑  D ↓"} <= set(s.read().splitlines())


def test_being_outbid_losing_the_lot_and_a_rivals_shift_each_get_their_line(sit):
    s = sit(TWO, seed=7)
    s.skip_to("land_auction")
    lot = s.view["lot"]["parcel"]
    s.press("space", "tab")
    s.type(1200)
    s.press("space", "tab")
    s.wait(13)
    assert "Jun has outbid you, at 1,200" in s.read()
    s.until(lambda: lot in s.founder(1)["parcels"])
    s.wait(5)
    assert f"Mira: Jun won {lot}, with a bid of 1,200" in s.read()
    s.until(lambda: s.view["phase"] == "shift" and s.view["active"] == 2)
    assert re.search(r"^Ivo (is|tows|drives)", s.read(), re.MULTILINE)


def test_a_seller_is_advised_the_best_bid(sit):
    s = sit(TWO, rules=CALM | {"starting_hardware": 6})
    s.skip_to("declaration", "hardware")
    bid = s.view["market"]["depot_bid"] + 5
    s.click("card 1")
    s.press("b")
    s.type(bid)
    s.press("space", "tab")
    s.wait(3)
    assert s.founder(1)["quote"]["price"] == bid
    assert f"Press Space to sell 6 hardware at {bid}" in s.read()


def test_a_timeout_a_pitch_and_a_lapsed_offer_stay_long_enough_to_read(sit):
    s = sit(rules=CALM)
    s.skip_to("grant")
    s.wait(20.5)
    s.wait(5)
    assert f"Time ran out, so {s.founder()['parcels'][0]} was picked for you" in s.read()
    s.skip_to("shift")
    # Two credits for each of 55 seconds, and 20 to 50 more.
    assert "Pitch +130–160" in s.read()
    s.press("p")
    s.wait(5)
    assert f"The pitch paid {s.founder()['cash'] - 1250}" in s.read()
    s.skip_to("market", "coolant")
    s.press("o")
    s.type(5000)
    s.press("f2")
    s.wait(12.5)
    assert "Your offer to Jun lapsed" in s.read()
    s.press("h")
    assert re.search(r"Hint: .*\. You hold \d+ coolant, and will need 3", s.message)


def test_the_first_account_explains_itself_and_the_log_scrolls(sit):
    s = sit(seed=5)
    s.skip_to("account")
    s.wait(2)
    assert {"Income", "Spending", "Price changes", "+500"} <= set(s.read().splitlines())
    assert f"Mira moved by {s.founder()['valuation'] - 1500:+}: land +500" in s.read()
    first = f"Mira claims {s.founder()['parcels'][0]}"
    s.skip_to("production")
    s.press("g")
    assert first not in s.read()
    s.press(*["page up"] * 8)
    assert first in s.read()


def test_a_classic_turn_shows_one_clock(sit):
    screen = classic_at(sit, "shift").read().splitlines()
    # A full turn is 101 time units of 28 frames.
    assert "48" in screen
    assert not any("time units" in line for line in screen)


def test_typing_chat_presses_no_key_and_the_clock_runs_on(sit):
    s = sit(rules=CALM)
    s.skip_to("shift")
    s.write("/2 pods, please")
    s.press("backspace", "tab", "tab")
    s.wait(3.01)
    s.wait(0.1)
    assert "52" in s.read().splitlines()
    s.press("return")
    assert (s.view["rover"]["towing"], s.view["phase"]) == (None, "shift")
    assert [(e["to"], e["text"]) for e in s.view["chat"]] == [(2, "2 pods, pleas")]
    assert "Mira to Ivo, in private:\n2 pods, pleas" in s.read()
    s.session.say(1, "W" * 500)
    s.session.say(2, "not for Mira", 3)
    s.press("g")
    assert "not for Mira" not in s.read()
    s.press("s", mod=pygame.KMOD_CTRL)
    assert "pods" not in s.app.file.path.read_text()


@pytest.mark.parametrize("game", [{"seed": 7}, CLASSIC], ids=["district", "classic"])
def test_the_guide_waits_at_each_phase_and_then_the_clock_starts(sit, game):
    s, lessons, screens = sit(guided=True, **game), [], []
    for _ in range(300):
        s.until(
            lambda: (s.match.playing and s.match.timing.seconds is None) or s.match.timing.resting
        )
        phase = s.view["phase"]
        if "Got it" in s.window.ui.hotspots:
            moment, screen = s.game.moment, s.read()
            s.wait(500)
            assert s.game.moment == moment
            s.press("return")
            if "Over to you" in screen:
                break
            if "The big number on your card" in screen:
                lessons.append("goals")
                continue
            lessons.append(lesson := f"{phase} 2" if phase in lessons else phase)
            screens.append(screen.replace("\n", " "))
            if "Got it" in s.window.ui.hotspots:
                continue
            for control in s.match.controls.lessons[lesson][2].split("|"):
                assert any(name.startswith(control) for name in s.window.ui.hotspots)
        s.press(*{"grant": ["h", "space"], "shift": ["p"]}.get(phase, ["n", "return"]))
        s.wait(0.1)
    for words in () if game is CLASSIC else ("gold packet", "While Protect reserve", "Adj. is 1"):
        assert any(words in each for each in screens)
    assert [each for each in lessons if not each.endswith(" 2")] == [
        "goals",
        "grant",
        "land_auction",
        "shift",
        "production",
        "declaration",
        "market",
        "account",
    ]
    assert s.match.timing.timed and s.view["quarter"] == 2


def test_a_phase_that_the_first_quarter_lacks_is_explained_when_it_comes(sit):
    s = sit(guided=True, seed=5)
    while s.view["phase"] != "land_auction" or not s.match.playing:
        s.until(lambda: s.match.playing)
        keys = {"grant": ["h", "space"], "shift": ["p"]}.get(s.view["phase"], ["n", "return"])
        if s.view["phase"] != "land_auction":
            s.press(*["return"] if "Got it" in s.window.ui.hotspots else keys)
        s.wait(0.1)
    before = s.view
    s.wait(100)
    assert s.view == before and before["quarter"] > 1 and "Bid for more land" in s.read()


def run_windows(monkeypatch, scripts, *arguments):
    def run(window, app):
        scripts.pop(0)(Hands(app))

    monkeypatch.setattr(Window, "run", run)
    status = main(["play", *arguments])
    assert not scripts
    return status


def test_the_start_screen_plays_on_enter_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Both starts fall in one second, and so want the same dated file.
    monkeypatch.setattr("time.time", lambda: 1e9)

    def choose(hands):
        assert isinstance(hands.app, StartScreen) and "To win" in hands.read()
        hands.press("r")
        assert not hands.app.done
        hands.click("Aimless")
        hands.press("up", "right", "return")

    def look(hands):
        hands.wait(500)
        assert "You are Mira and Jun" in hands.read()

    def stay_paused(hands):
        assert "Ready when you are" in hands.read()

    assert run_windows(monkeypatch, [choose, look]) == 0
    (path,) = tmp_path.iterdir()
    assert Replay.load(path).players == ("person", "person", "random", "random")
    assert run_windows(monkeypatch, [lambda hands: hands.press("r"), stay_paused]) == 0


def test_the_start_screen_offers_orders_players_as_rivals_and_for_hints(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)

    def choose(hands):
        for label in ("1983, short", "By Governor", "No guide", "Pioneer"):
            hands.click(label)
        assert "plays only to win" in hands.read()
        hands.press("return")

    def choose_again(hands):
        assert "do not know the 1983 game" in hands.read()
        hands.click("6 quarters")
        hands.press("return")

    def ask(hands):
        while not hands.app.match.playing:
            hands.wait(0.5)
        hands.press("h")
        assert "Hint: claim" in hands.read()

    assert run_windows(monkeypatch, [choose, choose_again, ask]) == 0
    assert Replay.load(*tmp_path.iterdir()).players == ("person", *["pioneer"] * 3)
    assert "--hint governor" in capsys.readouterr().out


def test_the_printed_command_has_the_same_options_and_the_clock_can_be_switched_off(
    tmp_path, monkeypatch, capsys
):
    def switch_off(hands):
        hands.press("c", "return")
        hands.wait(500)
        assert not hands.app.session.view(())["founders"][0]["parcels"]

    def is_untimed(hands):
        assert not hands.app.match.timing.timed

    options = ["--seed", "1", "--hint", "broker", "--save", str(tmp_path / "a game.json")]
    assert run_windows(monkeypatch, [switch_off], *options) == 0
    printed = capsys.readouterr().out.partition("gridfound play ")[2]
    again = [word.strip('"') for word in shlex.split(printed, posix=sys.platform != "win32")]
    assert again[2:] == ["--hint", "broker", "--no-clock"]
    assert run_windows(monkeypatch, [is_untimed], *again) == 0


@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT"])
def test_a_signal_saves_the_game(tmp_path, monkeypatch, name):
    if not hasattr(signal, name):
        pytest.skip(f"this system has no {name}")
    number, update = getattr(signal, name), LocalPlay.update

    def signalled(app, seconds):
        app.session.paused = False
        signal.raise_signal(number)
        update(app, 60)

    monkeypatch.setattr(LocalPlay, "update", signalled)
    usual = signal.signal(number, signal.SIG_DFL)
    try:
        status = main(
            ["play", "--seed", "1", "--size", "160x90", "--save", str(tmp_path / "a.json")]
        )
    finally:
        signal.signal(number, usual)
    assert status == 128 + number
    assert Replay.load(tmp_path / "a.json").game().view(0)["founders"][0]["parcels"]
