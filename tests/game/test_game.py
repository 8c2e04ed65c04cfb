"""`Game` and its settings, given bad input. The rules tests give it good input."""

import numpy as np
import pytest

from gridfound_env import Game, IllegalMoveError
from gridfound_env.game.game import engine_of
from properties.helpers import play_on, record


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"charter": "quik"}, "Did you mean 'quick'.* Choose from: quick, full"),
        ({"charter": None}, "unknown charter None"),
        ({"Charter": "full"}, "in lower case"),
        ({"clock": "relaxed"}, "Did you mean 'clocks'"),
        ({"clocks": "slow"}, "Choose from: standard, relaxed"),
        ({"reward": "fame"}, "Choose from: wealth, lead, win, charter, district"),
        ({"beat": 0}, "beat must be a whole number from 1 to 10, not 0"),
        ({"beat": 2.5}, "from 1 to 10, not 2.5"),
        ({"beat": True}, "from 1 to 10, not True"),
        ({"strict": "no"}, "strict must be true or false"),
        ({"rules": [1]}, "rules must map names to values. The names are: quarters"),
        ({"rules": {"quarter": 3}}, "Did you mean 'quarters'"),
        ({"rules": {"quarters": 25}}, "quarters must be a whole number from 1 to 24"),
        ({"rules": {"starting_cash": float("nan")}}, "from 0 to 1,000,000"),
        ({"rules": {"depot_spread": 0}}, "from 1 to 100"),
        ({"rules": {"contracts": 2}}, "must be true or false"),
        ({"seed": -1}, "seed must be a whole number from 0"),
    ],
)
def test_a_bad_setting_is_named_with_the_valid_choices(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Game(**settings)


def test_settings_take_any_case_and_whole_floats_and_are_not_shared():
    rules = {"Starting_Cash": 1e4, "quarters": np.int64(3)}
    game = Game(charter=" FULL", clocks="Relaxed", reward="WIN", rules=rules)
    rules["quarters"] = game.settings["rules"]["quarters"] = 9
    assert game.settings == {
        "charter": "full",
        "clocks": "relaxed",
        "beat": 5,
        "rules": {"quarters": 3, "starting_cash": 10_000},
        "reward": "win",
        "strict": False,
    }
    assert record(Game(**game.settings)) == record(game)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda game: game.play(0, "pass"), r"seat 0 is not deciding: the seats to act are \(3,\)"),
        (lambda game: game.play(4, "pass"), "seat must be a whole number from 0 to 3"),
        (lambda game: game.play(3, "parcel:F1"), "unknown action 'parcel:F1'. Did you mean"),
        (lambda game: game.play(3, 10**6), "an integer from 0 to"),
        (lambda game: game.observe(-1), "seat must be"),
        (lambda game: game.view("me"), "seat must be"),
        (lambda game: game.suggest(3, "clever"), "Choose from: random, cooperative"),
        (lambda game: game.rollout(["broker"] * 3), "one profile or 4, not 3"),
        (lambda game: game.redeal(0, -1), "seed must be"),
        (lambda game: game.tick(-1), "moments must be"),
        (lambda game: game.command(3, "clam", parcel="A1"), "Did you mean 'claim'"),
        (lambda game: game.command(3, "claim"), "needs 'parcel'"),
        (lambda game: game.command(3, "claim", parcel="A1", price=1), "takes parcel, not 'price'"),
        (lambda game: game.command(3, "claim", parcel="Z9"), "unknown parcel"),
        (lambda game: game.command(3, "pitch"), "cannot be done in this phase"),
    ],
)
def test_a_bad_call_is_named_and_leaves_the_game_as_it_was(call, cause):
    game = Game()
    with pytest.raises(ValueError, match=cause):
        call(game)
    assert (record(game), engine_of(game).history()) == (record(Game()), [])


def test_an_action_is_an_index_or_a_name_in_any_case():
    games = [Game() for _ in range(3)]
    for game, action in zip(games, [2, "parcel:A2", "PARCEL:a2"], strict=True):
        assert game.play(3, action) is True
    assert len(set(map(record, games))) == 1
    assert games[0].play(2, "parcel:A2") is False


def test_an_idle_seat_has_no_legal_actions_and_is_advised_to_pass():
    game = Game()
    assert (game.legal_actions(0), game.suggest(0, "frontier")) == ([], 0)


def test_time_never_passes_a_decision():
    game = Game()
    game.tick(1000)
    game.tick(None)
    assert record(game) == record(Game())


def test_a_finished_game_takes_no_more_moves():
    game = Game(rules={"quarters": 1})
    play_on(game)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        game.play(0, "pass")
    assert game.refusal(0, "pass") and game.refusal(0, "buy", price=1, quantity=1)
    assert game.view(0)["result"]["valuations"] == list(game.result().valuations)


def test_a_copy_adds_nothing_to_the_originals_events():
    game = Game()
    events = game.listen()
    game.copy().play(3, "pass")
    game.rollout("broker")
    assert events == []
    game.play(3, "parcel:A1")
    assert events == [
        {"event": "grant", "quarter": 1, "seat": 3, "parcel": "A1", "seen_by": [0, 1, 2, 3]}
    ]
