"""What frames show: nothing secret, nothing cramped, and colours that everyone can tell apart."""

import dataclasses
import itertools

import numpy as np
import pytest
from pygame import Rect

from gridfound_env import Replay
from gridfound_env.render.canvas import Canvas
from gridfound_env.render.district.art import GOODS
from gridfound_env.render.film import Film
from gridfound_env.render.frame import FounderCard, draw_cards, draw_frame
from gridfound_env.render.shot import Shot, scenes_of
from gridfound_env.render.theme import SEAT_COLOURS
from render.helpers import LONG_NAMES, TABLE, Proof, short_replay

SCENES = scenes_of("district")


def frame_of(game, seat):
    view, canvas = game.view(seat), Canvas((640, 360))
    draw_frame(canvas, SCENES, Shot(view, view, SCENES.cast([""] * 4, TABLE)))
    return canvas.array()


def test_a_seat_sees_the_same_frame_whatever_is_hidden_from_it():
    replay, secrets_showed = short_replay(), 0
    for index, move in enumerate(replay.moves[5::23]):
        game, seat = replay.game(move.moment), index % 4
        other = game.redeal(seat, index)
        assert np.array_equal(frame_of(game, seat), frame_of(other, seat))
        secrets_showed += not np.array_equal(frame_of(game, None), frame_of(other, None))
    assert secrets_showed > 5


def test_a_seats_film_reports_only_its_own_findings():
    def finders(seat):
        film, names = Film(short_replay(), seat), set()
        film.span((1, 1))
        for index in range(0, len(film.cuts), 25):
            film.draw_cut(proof := Proof((160, 90)), index, film.cuts[index].start)
            names |= {text.split()[0] for text in proof.asked if "finds fibre" in text}
        return names

    assert len(finders(None)) > 2
    assert finders(3) == {"Tess"}


def test_a_seats_film_names_neither_the_seed_nor_its_rivals_players():
    for seat, named in ((None, {"seed", *TABLE}), (2, {"broker"})):
        Film(short_replay(), seat).draw(proof := Proof((160, 90)), 1)
        assert set(" ".join(proof.asked).split()) & {"seed", *TABLE} == named


def scenes_to_check(film):
    """The last cut of each kind of scene."""
    film.span()
    found = {}
    for index, cut in enumerate(film.cuts):
        if cut.seconds > 0.09 or index % 50 == 0:
            view = film._view(index)
            found[view["phase"], view["active"], bool((view["market"] or {}).get("lock"))] = index
    return sorted(found.values())


@pytest.mark.parametrize("cash", [1000, 1_000_000])
def test_nothing_overlaps_or_clips_with_long_names_and_large_numbers(cash):
    rules = {"starting_cash": cash, "quarters": 12 if cash == 1000 else 2}
    replay = Replay.record(TABLE, 1, charter="full", rules=rules)
    film = Film(
        dataclasses.replace(replay, names=LONG_NAMES, players=("runs/" + "long-" * 30,) * 4)
    )
    film.draw(proof := Proof(), 1)
    proof.check()
    indices = scenes_to_check(film)
    assert len({film._view(index)["phase"] for index in indices}) >= 8
    for index, size in zip(indices, itertools.cycle([(1280, 720), (1024, 600)])):
        film.draw_cut(proof := Proof(size), index, film.cuts[index].start + 60)
        proof.check()


@pytest.mark.parametrize("size", [(1280, 720), (1024, 600)])
def test_a_card_holds_the_largest_stocks_and_shortages(size):
    stocks = tuple(zip(GOODS.values(), (102, 44, 9, 50), (5, 45, 10, 0), strict=True))
    cards = [FounderCard(9_999_999, 9_999_999, stocks, leads=True, active=True)] * 4
    draw_cards(proof := Proof(size), SCENES.cast(LONG_NAMES, ["long-" * 9] * 4), cards)
    proof.check()
    assert {"102", "44/45", "9/10"} <= set(proof.asked)


def test_the_layout_check_can_fail():
    proof = Proof()
    proof.text("one", (1000, 100))
    proof.text("two", (1010, 104))
    with pytest.raises(AssertionError, match="overlaps"):
        proof.check()
    proof = Proof()
    proof.paragraph("1,234,567 " * 9, Rect(900, 100, 100, 20))
    with pytest.raises(AssertionError, match="cut short"):
        proof.check()


@pytest.mark.parametrize(
    "rules",
    [
        {"quarters": 1, "depot_spread": 1, "compute_spread": 100, "certification_valuation": 0},
        {"quarters": 2, "starting_cash": 0, "depot_pods": 0, "incident_percent": 100},
    ],
)
def test_odd_rules_and_random_play_can_be_drawn(rules):
    film, canvas = Film(Replay.record(["random"] * 4, 2, rules=rules)), Canvas((160, 90))
    frames = set()
    for time in np.linspace(*film.span(), 80):
        film.draw(canvas, time)
        frames.add(canvas.array().tobytes())
    assert len(frames) > 40


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISIONS)
def test_the_founders_colours_stay_apart(vision):
    linear = np.clip((np.array(SEAT_COLOURS) / 255) ** 2.2 @ np.transpose(VISIONS[vision]), 0, 1)
    to_xyz = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
    x, y, z = np.cbrt(linear @ to_xyz.T).T
    lab = np.stack([116 * y, 500 * (x - y), 200 * (y - z)], axis=1)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2)) > 25
