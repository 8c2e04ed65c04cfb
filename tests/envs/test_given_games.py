"""Starting from given games, and the state from each seat's side."""

import gymnasium
import numpy as np
import pytest

import gridfound_env
from envs.test_orders import finish, finish_batch, one
from gridfound_env import Game
from gridfound_env.game.game import engine_of
from properties.helpers import play_on


def under_way(seed, decisions=150, **settings):
    game = Game(seed, **settings)
    play_on(game, decisions)
    return game


@pytest.mark.parametrize("charter", ["quick", "classic-standard"])
def test_each_lane_goes_on_from_a_copy_of_its_game(charter):
    games = [under_way(seed, 60 * seed, charter=charter) for seed in range(3)]
    moments = [game.moment for game in games]
    batch = gridfound_env.batch_env(3, charter=charter, autoreset=False)
    step, paid = batch.reset(options={"games": games}), 0
    for game, seen in zip(games, step.observations, strict=True):
        assert (seen[2] == game.observe(2)["observation"]).all()
    profile = engine_of(games[0]).ruleset.profiles[0]
    while step.acting.any():
        step = batch.step(batch.suggest(profile))
        paid = paid + step.rewards
    assert [game.moment for game in games] == moments
    for index, game in enumerate(games):
        assert batch.game(index).result() == game.rollout(profile)
        gains = np.subtract(game.rollout(profile).valuations, game.result().valuations)
        assert paid[index] == pytest.approx(gains / 1000, abs=1e-3)


def test_an_order_under_way_goes_on_in_a_batch_and_is_dropped_by_a_player_of_actions():
    game = Game(4, orders=True, rules={"quarters": 2})
    while game.view(None)["phase"] != "shift" or not game.play(
        game.to_act[0], "build:power", skip=False
    ):
        game.play(game.to_act[0], one(game.observe(game.to_act[0])))
    batch = gridfound_env.batch_env(1, orders=True, autoreset=False)
    step = batch.reset(options={"games": [game]})
    plain = gridfound_env.batch_env(1, ["champion"] * 4, autoreset=False)
    mixed = gridfound_env.batch_env(1, ["champion"] * 4, orders=True, autoreset=False)
    for each in (plain, mixed):
        each.reset(options={"games": [game]})
    assert plain.game(0).is_over and plain.game(0).result() == mixed.game(0).result()
    game.tick(None)
    assert finish_batch(batch, step)[0] == [finish(game).result()]


@pytest.mark.parametrize("orders", [False, True])
def test_a_redeal_is_the_games_own_from_the_lanes_seed(orders):
    game, batch = under_way(1, 37), gridfound_env.batch_env(3, orders=orders)
    batch.reset(seed=[7, 7, 2**64 - 1], options={"games": [game] * 3, "redeal": [0, 1, 0]})
    for lane, (seat, seed) in enumerate([(0, 7), (1, 7), (0, 2**64 - 1)]):
        assert batch.game(lane).view(None) == game.redeal(seat, seed).view(None)


def test_the_other_environments_start_from_given_games_too():
    game = under_way(1, rules={"quarters": 3})
    seat = game.to_act[0]
    for env in (gridfound_env.env(), gridfound_env.parallel_env(orders=True)):
        env.reset(options={"games": [game]})
        assert env.game.view(None) == game.view(None) and env.game is not game
        assert gridfound_env.Replay.of(env.game) == gridfound_env.Replay.of(game)
    single = gymnasium.make("Gridfound-v0", seat=seat)
    vector = gymnasium.make_vec("Gridfound-v0", 2, seat=seat)
    wanted = game.observe(seat)["observation"]
    assert (single.reset(options={"games": [game]})[0]["observation"] == wanted).all()
    assert (vector.reset(options={"games": [game] * 2})[0]["observation"] == wanted).all()


@pytest.mark.parametrize(
    "options, message",
    [
        (lambda: {"games": [Game()]}, "a list of 2, one for each lane, not of 1"),
        (lambda: {"games": Game()}, "not Game"),
        (lambda: {"games": [Game(), "game.json"]}, r"games\[1\] must be a Game"),
        (lambda: {"games": [Game(), Game(charter="full")]}, "charter='full'"),
        (lambda: {"games": [Game(treaties=True)] * 2}, "treaties=True"),
        (lambda: {"games": [Game(), under_way(0, 10**6)]}, "is over"),
        (lambda: {"games": [Game()] * 2, "rules": {"quarters": 2}}, "keep their own rules"),
        (lambda: {"games": [Game()] * 2, "redeal": 4}, "seat"),
        (lambda: {"redeal": 0}, "needs `games`"),
    ],
)
def test_what_does_not_fit_is_refused_and_the_batch_goes_on(options, message):
    batch = gridfound_env.batch_env(2)
    batch.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        batch.reset(options=options())
    assert batch.game(1).seed == 1 and batch.step(batch.suggest("broker")).acting.any()


@pytest.mark.parametrize(
    "settings",
    [{}, {"orders": True}, {"treaties": True}, {"charter": "classic-tournament"}],
    ids=str,
)
def test_the_state_from_a_seats_side_holds_its_observation_and_its_rivals_in_turn(settings):
    batch = gridfound_env.batch_env(4, **settings)
    batch.reset(seed=0)
    for _ in range(150):
        step = batch.step(batch.suggest("random"))
    states, interface = batch.states(), engine_of(batch.game(0)).interface
    for block in interface.observation.blocks:
        shown = interface.observation.block(step.observations, block)
        assert (interface.state.block(states, block) == shown).all()
    block, name = ("secrets", "idle_fibre") if "orders" in settings else ("hidden", "known_to")
    told = interface.state.feature(states, block, name)
    assert (told[:, 0] != told[:, 1]).any()
    assert (told[:, 1] == np.roll(told[:, 0], -1, axis=1 if "orders" in settings else 2)).all()
    assert (batch.state() == states[:, 0]).all() and (batch.state(2) == states[:, 2]).all()
    assert (batch.state([3, 2, 1, 0]) == states[range(4), [3, 2, 1, 0]]).all()
    assert (batch.game(1).state(3) == states[1, 3]).all()
    with pytest.raises(ValueError, match="seat"):
        batch.state([0, 1, 2, 4])
