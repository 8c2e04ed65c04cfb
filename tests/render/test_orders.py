"""The overlay of a policy that plays by orders."""

import re

import numpy as np
import pytest

from envs.test_orders import SHORT, Ordering, choose, one
from gridfound_agents.review import win_chances
from gridfound_env import Game, Replay
from gridfound_env.render.actions import order_words
from gridfound_env.render.film import Film
from render.helpers import Proof


class Explaining(Ordering):
    def explain(self, observations, masks):
        odds = masks / masks.sum() / 2
        odds[0, choose(observations, masks)] += 0.5
        return odds, np.zeros(1)


def thoughts_of(replay):
    film = Film(replay, overlay=(0, Explaining()))
    film.span()
    return list({id(cut.thought): cut.thought for cut in film.cuts if cut.thought}.values())


def test_the_overlay_shows_each_order_once_and_marks_the_one_that_was_given():
    player = Explaining()
    replay = Replay.record([player, "systems", "broker", "frontier"], 0, **SHORT)
    thoughts = thoughts_of(replay)
    # A job's later steps share its instant.
    assert player.asked / 2 < len(thoughts) <= player.asked
    assert all(each.taken == each.choices[0][0] for each in thoughts)
    assert all(len(set(each.words)) == len(each.words) for each in thoughts)


def test_over_anothers_game_an_order_that_was_not_given_is_not_marked():
    thoughts = thoughts_of(Replay.record(["broker"] * 4, 0, **SHORT))
    assert sum(not each.taken for each in thoughts) > len(thoughts) / 2


def test_the_overlay_shows_the_chances_from_what_the_seat_knew_and_ends_on_the_result():
    replay = Replay.record(
        [Explaining(), "systems", "broker", "frontier"], 0, rules={"quarters": 1}
    )
    film = Film(replay, overlay=(0, Explaining()))
    film.span()
    first = next(cut for cut in film.cuts if cut.thought)
    known = replay.game(first.moment).redeal(0, 5)
    assert first.thought.chances == pytest.approx(win_chances([known], 0)[0], abs=1e-4)
    film.draw_cut(proof := Proof(), len(film.cuts) - 1, film.cuts[-1].start + 100)
    proof.check()
    assert (
        "THE CHANCE OF WINNING" in proof.asked and "training" not in " ".join(proof.asked).lower()
    )
    shown = [f"{seat == replay.result.winner:.0%}" for seat in range(4)]
    assert sorted(proof.asked[-4:]) == sorted(shown) and proof.asked[-1] == shown[0]


def test_every_kind_of_order_has_words():
    game, said = Game(2, orders=True, **SHORT), {}
    while not game.is_over:
        seat = game.to_act[0]
        for name in (game.action_names[each] for each in game.legal_actions(seat)):
            if name not in said:
                said[name] = order_words(game, seat, name)
        game.play(seat, one(game.observe(seat)))
    assert len(said) > 200 and not any(":" in words for words in said.values())
    assert said["claim:coolant"] == "Claim B5 for coolant"
    assert re.fullmatch(r"Build power on [A-E]\d", said["build:power"])
    assert said["bid:350"] == "Bid up to 350"
