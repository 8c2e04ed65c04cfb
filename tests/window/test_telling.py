"""The window says what has happened and what it waits for, for long enough to be read."""

import numba
import pygame
import pytest

from gridfound_agents.cli import main
from gridfound_env.game.settings import Settings
from gridfound_env.render.theme import STAGE
from gridfound_env.session.rivals import SPEAKERS, usual_rivals
from gridfound_env.window.window import Window
from render.helpers import TABLE, Hands, Proof, Sitting

CLASSIC = {"seats": (None, *["computer"] * 3), "charter": "classic-beginner"}


@pytest.fixture
def sit(tmp_path):
    yield lambda **given: Sitting(tmp_path / "game.replay.json", **given)
    pygame.display.quit()


@pytest.fixture
def play(tmp_path, monkeypatch):
    def run(script, *words):
        monkeypatch.setattr(Window, "run", lambda window, app: script(Hands(app)))
        assert main(["play", *words]) == 0

    monkeypatch.chdir(tmp_path)
    return run


def test_with_pledges_the_usual_rivals_speak_and_no_label_or_seat_gives_the_cheat_away(play):
    tables = []

    def listen(hands):
        session = hands.app.session
        tables.append(session.labels[1:])
        hands.press("return")
        screen = hands.read()
        assert screen.count("speaker") == 3 and not any(each in screen for each in SPEAKERS)
        hands.press("x")
        hands.wait(1)
        assert {e["seat"] for e in session.log if e["event"] in ("pledge", "ask")} == {1, 2, 3}

    play(listen, "--treaties", "--seed", "3")
    assert sorted(*tables) == sorted(SPEAKERS)
    drawn = [usual_rivals(Settings(treaties=True), seed, 3) for seed in range(40)]
    assert drawn[3] == tables[0] and {each.index("cheat") for each in drawn} == {0, 1, 2}


def test_the_speakers_are_named_at_the_end(sit):
    s = sit(seats=(None, *SPEAKERS), treaties=True, rules={"quarters": 1})
    for _ in range(1000):
        s.match.proceed(hurry=True)
        s.app.update(5)
    assert s.match.view["result"] and s.match.cast.players == ("you", *SPEAKERS)


@pytest.mark.parametrize("skipping", [False, True])
def test_one_who_loses_a_plot_is_asked_to_choose_again_for_as_long_as_it_takes(sit, skipping):
    s = sit(seed=2, timed=False, **CLASSIC)
    s.click("B5")
    s.press(*["return"] * skipping)
    s.until(lambda: s.match.playing)
    s.wait(60)
    screen = s.read()
    assert "Bram won B5. Choose again" in screen and "Waiting" not in screen


def test_a_compile_is_announced_in_the_window_and_keys_pressed_meanwhile_are_dropped(monkeypatch):
    if numba.config.DISABLE_JIT:
        pytest.skip("nothing is compiled")
    said, pressed = [], []

    class Compiles:
        done, is_first = False, True

        def update(self, seconds):
            if self.is_first:
                self.is_first = False
                pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_x, unicode="x", mod=0))
                assert numba.njit(lambda: 1)() == 1

        def draw(self, ui):
            ui.key("x", lambda: pressed.append("x"))

    monkeypatch.setattr(
        "gridfound_env.window.compiling.Canvas", lambda size: said.append(Proof(size)) or said[-1]
    )
    with Window((640, 360)) as window:
        app = Compiles()
        window.frame(app, 0), window.frame(app, 0)
        assert [each.asked[0] for each in said] == ["Compiling the rules…"] and not pressed
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_x, unicode="x", mod=0))
        window.frame(app, 0)
    assert pressed == ["x"]


@pytest.mark.parametrize("timed", [False, True])
def test_running_a_lot_to_the_bell_stops_at_its_sale(sit, timed):
    s = sit(seed=5, timed=timed)
    s.skip_to("land_auction")
    lot = s.view["lot"]["parcel"]
    s.press("n")
    s.until(lambda: not s.view["lot"])
    sold_at = s.game.moment
    s.wait(2.5 if timed else 600)
    assert s.game.moment == sold_at and f"won {lot}, with a bid of" in s.read()
    s.press(*["return"] * (not timed))
    s.wait(0.6)
    assert s.game.moment > sold_at and not s.match.timing.hurried


@pytest.mark.parametrize("phase", ["production", "account"])
def test_at_one_screen_a_report_waits_for_its_reader(sit, phase):
    s = sit(rules={"quarters": 2})
    s.skip_to(phase)
    s.wait(600)
    assert (s.view["quarter"], s.view["phase"]) == (1, phase)
    s.press("return")
    assert s.view["phase"] != phase


def buy_coolant(s):
    s.skip_to("market", "coolant")
    assert s.match.command(0, "buy", price=s.view["market"]["depot_ask"], quantity=1)
    s.until(lambda: not s.founder()["private"]["order"])


def test_a_notice_keeps_off_a_markets_names_and_ends_with_its_phase(sit, monkeypatch):
    s, tags, tag = sit(timed=True), [], Proof.tag
    monkeypatch.setattr(Proof, "tag", lambda *a, **k: tags.append((a[1], r := tag(*a, **k))) or r)

    def toasts():
        tags.clear(), s.read()
        return [rect for text, rect in tags if text.startswith("You bought 1 coolant")]

    buy_coolant(s)
    bought = s.match.now
    # The names and the notes under them take the stage's first 56 pixels.
    assert [rect.top > STAGE.y + 56 for rect in toasts()] == [True]
    s.press("n")
    s.until(lambda: s.view["market"]["good"] != "coolant")
    assert s.match.now - bought < 7 and not toasts()


def test_a_survey_gives_its_grade_in_words_and_a_punt_its_stake_and_odds(sit):
    s = sit(timed=False)
    s.skip_to("shift")
    s.drive("C4")
    s.press("s")
    s.finish_job()
    grade = next(each["fibre"] for each in s.view["parcels"] if each["label"] == "C4")
    assert f"C4 has {('no', 'poor', 'good', 'rich')[grade]} fibre, grade {grade}" in s.read()
    assert "Punt 60 for 0–180" in s.read()
    s.drive("C5")
    cash = s.founder()["cash"]
    s.press("u")
    told = (
        f"The punt paid {s.founder()['cash'] - cash + 60}. It stakes 60 on one of 0, 0, 30, 90, 180"
    )
    s.wait(0.1)
    assert told in s.read()


@pytest.mark.parametrize("game", [{}, CLASSIC], ids=["district", "classic"])
def test_the_pause_screen_has_the_rules(sit, game):
    s = sit(**game)
    s.press("escape", "r")
    assert all(heading in s.read() for heading in ("Two goals", "Land", "Production"))
    s.press("r")
    assert "Full screen" in s.read()


def test_a_resumed_games_log_has_the_trades(sit, play):
    s = sit(seats=(None, *TABLE[1:]))
    buy_coolant(s)
    price = next(e["price"] for e in s.session.log if e["event"] == "trade" and e["buyer"] == 0)
    s.skip_to("market", "power")
    s.app.keep()

    def look(hands):
        hands.press("return", "g")
        assert f"You bought 1 coolant for {price}" in hands.read()

    play(look, "--resume", str(s.app.file.path))
