"""Hints from a player of orders, for a person who plays by actions."""

import pygame
import pytest

from envs.test_orders import Ordering
from gridfound_env import Game
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.window.hints import Adviser
from render.helpers import Sitting

CALM = {"rules": {"incident_percent": 0, "event_percent": 0}}


class Wishful:
    """Gives the first of its wishes that is allowed, and each wish only once."""

    orders = True

    def __init__(self, *wishes):
        self.wishes = list(wishes)

    def act(self, game, seat):
        legal = [game.action_names[each] for each in game.legal_actions(seat)]
        wish = next((each for each in self.wishes if each in legal), None)
        if wish is None:
            return "pitch" if "pitch" in legal else legal[0]
        self.wishes.remove(wish)
        return wish


def adviser_of(thing):
    return Adviser(find_player(thing, Settings().ruleset), lambda view, seat: False)


def in_shift(game):
    """Seat 0's next shift, with scripts playing until then."""
    while not (game.to_act == (0,) and game.view(0)["phase"] == "shift"):
        game.play(game.to_act[0], game.suggest(game.to_act[0], "broker"))
    return game


def follow(game, adviser):
    """Do as each hint says until the shift ends, and return the plans in order."""
    plans = []
    while game.to_act == (0,) and game.view(0)["phase"] == "shift":
        hint = adviser.hint(game.redeal(0, game.moment), 0)
        assert game.play(0, hint.action)
        plans.append(hint.reason)
    return [each for each in dict.fromkeys(plans) if each.startswith("The plan")]


def test_hints_see_each_job_through_though_the_adviser_would_not_give_it_again():
    game = in_shift(Game(3, **CALM))
    (parcel,) = game.view(0)["founders"][0]["parcels"]
    plans = follow(game, adviser_of(Wishful("build:coolant", "refit:coolant:power")))
    assert plans[:2] == [
        f"The plan: Build coolant on {parcel}",
        f"The plan: Refit {parcel} to power",
    ]
    (site,) = (each for each in game.view(0)["parcels"] if each["owner"] == 0)
    assert site["service"] == "power"


def test_a_job_for_which_no_time_is_left_is_dropped():
    game, adviser = in_shift(Game(3, **CALM)), adviser_of(Wishful("build:power"))
    assert adviser.hint(game.redeal(0, 0), 0).action == "pod:power"
    while game.view(0)["seconds_left"] > 2:
        game.play(0, "pass")
    assert adviser.hint(game.redeal(0, 0), 0).action == "pitch"


@pytest.fixture
def sitting(tmp_path):
    yield Sitting(tmp_path / "game.replay.json", timed=False, **CALM)
    pygame.display.quit()


def test_an_offer_that_is_ordered_at_a_declaration_is_hinted_as_one(sitting):
    sitting.skip_to("declaration", "coolant")
    names = Game(orders=True).action_names
    sitting.match._adviser = adviser_of(Wishful(*(n for n in names if ":gift:1" in n)))
    sitting.press("h")
    assert sitting.message.startswith("Hint: offer 1 to ")
    assert sitting.message.endswith("Wait until the market opens")


def test_every_phase_has_a_hint_in_words_and_the_game_is_left_alone(sitting):
    sitting.match._adviser = adviser_of(Ordering())
    for phase in ("grant", "land_auction", "shift", "declaration", "market"):
        sitting.skip_to(phase)
        before = sitting.game.state().tobytes()
        sitting.press("h")
        assert sitting.message.startswith("Hint: ") and sitting.message in sitting.read()
        assert sitting.game.state().tobytes() == before
