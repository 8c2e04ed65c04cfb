"""The 1983 rules on the screen, and played through real mouse and key events."""

import dataclasses
import types

import numpy as np
import pytest

from gridfound_env import Replay
from gridfound_env.classic.words import Card, PlayerEvent
from gridfound_env.render.canvas import Canvas
from gridfound_env.render.classic import SCENES, words
from gridfound_env.render.film import Film
from gridfound_env.render.frame import draw_frame
from gridfound_env.render.price_lanes import LANES, axis_of
from gridfound_env.render.shot import Shot
from render.helpers import LONG_NAMES, Proof, Sitting

TABLE = ("random", "computer", "computer", "computer")


def test_every_event_has_its_words():
    assert tuple(words.PLAYER_EVENTS) == PlayerEvent.labels()[1:]
    assert tuple(words.ROUND_EVENTS) == Card.labels()


@pytest.mark.parametrize(
    ("short", "start"),
    [
        ([], "A score is"),
        (["food"], "The colony is short of food."),
        (["food", "energy", "smithore"], "The colony is short of food, energy and smithore."),
    ],
)
def test_a_summary_announces_the_colonys_shortages(short, start):
    shot = types.SimpleNamespace(view={"phase": "account", "shortages": short})
    assert words.caption(shot).startswith(start)


@pytest.mark.parametrize("level", ["beginner", "tournament"])
def test_a_film_skips_no_phase_and_nothing_in_it_overlaps_or_clips(level):
    replay = Replay.record(TABLE, 1, charter=f"classic-{level}")
    film, scenes = Film(dataclasses.replace(replay, names=LONG_NAMES)), {}
    film.span()
    for index, cut in enumerate(film.cuts):
        if cut.seconds > 0.09 or index % 40 == 0:
            view = film._view(index)
            job = view["turn"] and view["turn"]["job"]
            kind = view["personal_event"] or view["incident"] or (job and job["kind"])
            scenes[view["phase"], kind if not view["market"] else view["market"]["good"]] = index
    assert len({phase for phase, _ in scenes}) == (8 if level == "beginner" else 9)
    assert sum(cut.seconds > 2.9 for cut in film.cuts) == film.cuts[-1].quarter + 1
    for index in sorted(scenes.values()):
        film.draw_cut(proof := Proof(), index, film.cuts[index].start + 60)
        proof.check()


def test_a_seat_sees_the_same_frame_whatever_is_hidden_from_it():
    def frame(game, seat):
        view, canvas = game.view(seat), Canvas((640, 360))
        draw_frame(canvas, SCENES, Shot(view, view, SCENES.cast([""] * 4, TABLE)))
        return canvas.array()

    replay, secrets_showed = Replay.record(TABLE, 2, charter="classic-tournament"), 0
    for index, move in enumerate(replay.moves[3:250:19]):
        game = replay.game(move.moment)
        other = game.redeal(0, index)
        assert np.array_equal(frame(game, 0), frame(other, 0))
        secrets_showed += not np.array_equal(frame(game, None), frame(other, None))
    assert secrets_showed > 2


class Colonist(Sitting):
    def __init__(self, tmp_path, level="tournament", **options):
        seats = (None, *TABLE[1:])
        super().__init__(tmp_path / "a.replay.json", seats, charter=f"classic-{level}", **options)

    def next_choice(self):
        """Wait for the next stop at which the person is wanted."""
        match = self.match
        self.until(lambda: self.game.is_over or (match.playing and not match.timing.live), 20_000)


def test_a_person_claims_bids_builds_moves_lists_assays_and_trades(tmp_path):
    person = Colonist(tmp_path, species="flapper")
    person.click("C5")
    assert "not free" in person.message
    person.click("C4")
    person.next_choice()
    assert person.founder()["parcels"] == ["C4"]
    while person.view["phase"] != "shift":
        if person.view["lot"] and len(person.founder()["parcels"]) == 1:
            person.type(1200)
            person.press("space")
        else:
            person.press("return")
        person.next_choice()
    bought = [plot for plot in person.founder()["parcels"] if plot != "C4"]
    assert bought
    person.click("C4")
    person.press("2")
    person.next_choice()
    assert person.founder()["sites"]["energy"] == 1
    person.click("C4")
    person.press("m")
    person.click(bought[0])
    person.next_choice()
    assert [p["label"] for p in person.view["parcels"] if p["owner"] == 0 and p["service"]] == [
        bought[0]
    ]
    person.click("C4")
    person.click("list")
    person.press("w")
    assert "mountains" in person.message and person.view["listings"][0]["parcel"] == "C4"
    person.press("a")
    person.next_choice()
    assert person.founder()["surveyed"] == ["C4"]
    cash = person.founder()["cash"]
    person.press("p")
    assert person.founder()["cash"] >= cash + 50
    person.next_choice()
    while (person.view["market"] or {}).get("good") != "food":
        person.press("return")
        person.next_choice()
    person.press("b", "space")
    person.until(lambda: person.view["phase"] == "market")
    held, axis = person.founder()["stock"]["food"], axis_of(person.view)
    person.press("s")
    assert "fixed" in person.message
    person.drag(LANES[0].center, (LANES[0].centerx, axis.height(axis.ask)))
    person.until(lambda: person.founder()["stock"]["food"] > held)


def test_a_whole_game_by_following_the_hints_is_kept_as_a_replay(tmp_path):
    person = Colonist(tmp_path, "beginner")
    keys = {"food": "1", "energy": "2", "smithore": "3", "pub": "p"}
    while not person.game.is_over:
        phase = person.view["phase"]
        if phase in ("grant", "shift", "declaration"):
            person.press("h")
            hint = person.message
            key = keys[hint.partition(".")[0].split()[-1]] if phase == "shift" else "space"
            person.press("return" if "sit this one out" in hint else key)
        else:
            person.press("return")
        person.next_choice()
    person.wait(0.1)
    assert sum(person.founder()["sites"].values()) >= 5
    assert person.game.result().valuations[0] > 4000
    assert Replay.load(tmp_path / "a.replay.json").game().result() == person.game.result()
