"""Real views and events against their types, and what their text says."""

import typing

import msgspec
import pytest

from gridfound_env import Game, views
from gridfound_env.game.game import engine_of, pooled_view
from properties.helpers import mixed_action

KINDS = {
    "quick": (views.DistrictView, views.DistrictEvent),
    "classic-tournament": (views.ClassicView, views.ClassicEvent),
}


def positions(game):
    """One at each decision, and every few moments between them."""
    while not game.is_over:
        yield game
        for seat in game.to_act:
            game.play(seat, mixed_action(game, seat), skip=False)
        # Phases without a clock last one moment, and follow a bell.
        game.tick(max(min(40, int(game.view(0)["seconds_left"])), 1))
    yield game


@pytest.mark.parametrize("charter", KINDS)
def test_views_and_events_have_exactly_their_declared_keys_and_types(charter):
    (view_type, event_type), game = KINDS[charter], Game(5, charter=charter)
    events, phases = game.listen(), set()
    for _ in positions(game):
        view = game.view([0, None][game.moment % 2])
        # Converting checks each type, and drops any key that is not declared.
        assert msgspec.convert(view, view_type) == view
        phases.add(view["phase"])
    assert phases >= {"grant", "land_auction", "shift", "production", "market", "account", "over"}
    assert msgspec.convert(events, list[event_type]) == events
    fullest = engine_of(Game(treaties=True) if charter == "quick" else game).ruleset
    values = {name for spec in fullest.events.values() for name in spec.values}
    assert set(typing.get_type_hints(event_type)) == values | {
        "event",
        "seen_by",
        "moment",
        "to",
        "text",
    }


@pytest.mark.parametrize("charter", KINDS)
def test_seats_pool_what_they_know_and_the_public_knows_no_secret(charter):
    def known(view):
        return {each["label"] for each in view["parcels"] if each["fibre"] is not None}

    secrets = 0
    for game in positions(Game(5, charter=charter)):
        if game.to_act and game.moment % 8 == 0:
            public, pair = pooled_view(game, ()), pooled_view(game, (1, 2))
            assert known(pair) == known(game.view(1)) | known(game.view(2))
            assert [bool(each["private"]) for each in pair["founders"]] == [0, 1, 1, 0]
            assert public == pooled_view(game.redeal(0, 1).redeal(1, 2), ())
            assert not any(each["private"] for each in public["founders"])
            secrets += len(known(pair) - known(public))
    assert secrets


@pytest.mark.parametrize("charter", KINDS)
def test_a_seats_text_names_its_observer(charter):
    game = Game(5, charter=charter)
    assert game.text(game.to_act[0]).startswith(
        f"You are founder_{game.to_act[0]}, and must decide"
    )
    assert game.text(3).startswith("You are founder_3")
    assert "You are" not in game.text()


def test_a_colony_that_makes_nothing_is_told_of_its_shortages():
    game = Game(5, charter="classic-standard")
    while (now := game.view(0))["phase"] != "account" or now["quarter"] < 2:
        assert not game.is_over
        for seat in game.to_act:
            game.play(seat, "pass", skip=False)
        game.tick(max(int(game.view(0)["seconds_left"]), 1))
    view = game.view(None)
    food = view["depot"]["stock"]["food"] + sum(each["stock"]["food"] for each in view["founders"])
    # Four players eat 3 each in round 3.
    assert food < 12
    assert "The colony is short of food" in game.text(0)
