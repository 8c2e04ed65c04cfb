import pygame
import pytest

from gridfound_agents.cli import main
from gridfound_env.render.film import Film
from gridfound_env.window.watch import TIMELINE, ReplayViewer
from gridfound_env.window.window import Window
from render.helpers import Hands, Proof, short_replay


@pytest.fixture(scope="module")
def film():
    return Film(short_replay())


@pytest.fixture
def hands(film):
    hands = Hands(ReplayViewer(film))
    yield hands
    hands.window.close()


def test_pause_and_speed(hands):
    hands.wait(1)
    hands.press("up", "up")
    hands.wait(1)
    hands.press("space")
    hands.wait(1)
    assert hands.app.time == 1 + 4
    hands.click("Slower")
    hands.click("Play")
    hands.wait(1)
    assert hands.app.time == 5 + 2


def test_steps_visit_each_decision_and_go_back(hands, film):
    decisions = sorted({move.moment for move in short_replay().moves})[1:25]
    visited = []
    for _ in range(40):
        hands.press("right")
        visited.append(hands.app.index)
    assert set(decisions) <= {film.cuts[index].moment for index in visited}
    hands.press("left")
    hands.wait(5)
    assert hands.app.index == visited[-2]


def test_seeking(hands, film):
    watch = hands.app
    hands.drag(TIMELINE.center, (TIMELINE.x + TIMELINE.w / 4, 0))
    assert watch.time == pytest.approx(watch.length / 4, rel=0.05)
    hands.press("page down")
    assert watch.time == film.span((2, 2))[0]
    hands.press("end")
    hands.wait(1)
    assert watch.paused
    assert film._view(watch.index)["phase"] == "over"
    hands.window.ui.begin(proof := Proof((1024, 600)))
    watch.draw(hands.window.ui)
    proof.check()
    hands.press("space")
    assert (watch.time, watch.paused) == (0, False)


def test_the_command_opens_a_replay_until_escape(tmp_path, monkeypatch):
    short_replay(quarters=1).save(tmp_path / "r.json")
    sizes, frame = [], Window.frame

    def frame_then_escape(window, app, seconds):
        frame(window, app, seconds)
        sizes.append(pygame.display.get_surface().get_size())
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE, unicode="", mod=0))

    monkeypatch.setattr(Window, "frame", frame_then_escape)
    assert main(["watch", str(tmp_path / "r.json"), "--size", "1024x600", "--view", "2"]) == 0
    assert sizes == [(1024, 600)] * 2
    assert not pygame.display.get_init()
