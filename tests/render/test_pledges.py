"""Pledges in the window and in films."""

import numpy as np
import pygame
import pytest

import gridfound_env
from gridfound_env import Game, Replay
from gridfound_env.render.film import Film
from render.helpers import Proof, Sitting


@pytest.fixture
def sit(tmp_path):
    yield lambda *seats, **given: Sitting(tmp_path / "a.json", *seats, treaties=True, **given)
    pygame.display.quit()


def test_a_person_pledges_and_asks_and_a_broken_pledge_is_marked(sit):
    s = sit(seed=7)
    s.press("return", "n", "space")
    s.wait(5)
    assert s.game.to_act == (0, 1, 2, 3) and "15" in s.read().splitlines()
    s.press("2", "c")
    assert "Press Space to pledge to build power." in s.read()
    s.press("space")
    s.until(lambda: s.match.playing)
    s.press("space", "a", "4", "r", "space")
    s.until(lambda: s.match.playing)
    assert {"build power", "Asks Ivo to", "not bid against Mira"} <= set(s.read().splitlines())
    s.wait(21)
    assert "Time ran out, so you said nothing" in s.read()
    s.skip_to("shift")
    s.press("p")
    s.until(lambda: s.view["talk"]["broken"][0])
    assert {"Broken", "You broke your pledge to build power"} <= set(s.read().splitlines())


def test_a_round_waits_for_every_person_and_keeps_their_words_sealed(sit):
    s = sit((None, None, "broker", "frontier"), timed=False)
    s.press("1", "space")
    s.wait(100)
    assert (s.match.focus, s.view["talk"]["round"], s.view["talk"]["pledges"]) == (1, 1, [])
    s.press("x")
    s.wait(100)
    assert [(each["seat"], each["term"]) for each in s.view["talk"]["pledges"]] == [(0, "grid")]
    s.press("h")
    assert s.message == "Hint: say nothing."


class Asker:
    additions = ("treaties",)

    def __call__(self, observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

    def explain(self, observations, masks):
        return np.eye(masks.shape[1])[self(observations, masks)], np.zeros(1)


def test_a_film_shows_each_round_and_the_verdict():
    game = Game(7, treaties=True, rules={"quarters": 1})
    game.play(0, "pledge:build:compute")
    while not game.is_over:
        game.play(game.to_act[0], "pass")
    film, screens = Film(Replay.of(game)), []
    film.span()
    for index, cut in enumerate(film.cuts):
        if cut.phase in ("talk", "handoff", "production"):
            film.draw_cut(proof := Proof(), index, cut.start)
            proof.check()
            screens.append(proof.asked)
    assert "Round 1 of 3" in screens[0] and "build compute" not in screens[0]
    assert {"Round 2 of 3", "build compute"} <= set(screens[1]) and film.cuts[1].seconds > 0.5
    assert any("Broken" in each for each in screens[2:])


def test_an_overlay_words_a_request_and_an_environment_draws_the_talk():
    replay = Replay.record(["broker", Asker(), "broker", "broker"], 7, treaties=True)
    film = Film(replay, overlay=(1, Asker()))
    film.span((1, 1))
    assert film.cuts[0].thought.words[0] == "Ask seat 0: peace"
    deaf = Film(replay, overlay=(0, "champion"))
    deaf.span((1, 1))
    assert deaf.cuts[0].thought is None and deaf.cuts[-1].thought
    env = gridfound_env.env(render_mode="rgb_array", treaties=True)
    env.reset(seed=7)
    assert env.render().shape == (720, 1280, 3)
