"""Orders in every environment, at every table, and through files."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import gridfound_env
from gridfound_env import Game, IllegalMoveError, PlayerError, Replay
from gridfound_env.game.game import engine_of

SHORT = {"rules": {"quarters": 2}}


def choose(observations, masks):
    """A legal order that depends on the observation alone."""
    words = np.asarray(observations, np.float32).view(np.uint32).sum(axis=1)
    return np.array(
        [np.flatnonzero(m)[int(w) % m.sum()] for w, m in zip(words, masks, strict=True)]
    )


class Ordering:
    orders = True

    def __init__(self):
        self.asked = self.starts = 0

    def __call__(self, observations, masks, episode_starts):
        self.asked, self.starts = self.asked + len(masks), self.starts + episode_starts.sum()
        return choose(observations, masks)


class OrderingAgent:
    orders = True

    def act(self, game, seat):
        return game.action_names[one(game.observe(seat))]


def one(seen):
    return choose([seen["observation"]], [seen["action_mask"]])[0]


def finish(game):
    while not game.is_over:
        assert game.play(game.to_act[0], one(game.observe(game.to_act[0])))
    return game


def finish_batch(batch, step):
    paid, asked = 0, 0
    while step.acting.any():
        actions = np.zeros(step.acting.shape, int)
        actions[step.acting] = choose(step.observations[step.acting], step.masks[step.acting])
        asked, step = asked + step.acting, batch.step(actions)
        paid = paid + step.rewards
        assert not step.illegal_actions.any()
    return [batch.game(index).result() for index in range(batch.num_games)], paid, asked


def fine(features):
    return -np.minimum(30 * features.shortages, features.cash)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"charter": "full", "rules": {"quarters": 3, "depot_spread": [5, 60]}, "regulator": fine},
        {"treaties": True, "observe_rules": True, **SHORT},
    ],
    ids=["quick", "regulated", "additions"],
)
def test_all_environments_play_the_same_game_and_pay_the_same(settings):
    settings = settings | {"orders": True, "reward": "lead"}
    batch = gridfound_env.batch_env(3, autoreset=False, **settings)
    results, paid, asked = finish_batch(batch, batch.reset(seed=5))
    assert finish(Game(6, **settings)).result() == results[1]

    aec, earned, steps = gridfound_env.env(**settings), np.zeros(4), np.zeros(4)
    aec.reset(seed=6)
    for agent in aec.agent_iter():
        seen, reward, terminated, _, _ = aec.last()
        earned[int(agent[-1])] += reward
        steps[int(agent[-1])] += not terminated
        aec.step(None if terminated else one(seen))
    assert aec.game.result() == results[1] and (steps == asked[1]).all()
    assert earned == pytest.approx(paid[1], abs=1e-4)

    parallel, earned = gridfound_env.parallel_env(**settings), np.zeros(4)
    seen, _ = parallel.reset(seed=6)
    while parallel.agents:
        seen, rewards, *_ = parallel.step({agent: one(each) for agent, each in seen.items()})
        earned += list(rewards.values())
    assert parallel.game.result() == results[1] and earned == pytest.approx(paid[1], abs=1e-4)

    rival = Ordering()
    rival.additions = [name for name in ("observe_rules", "treaties") if name in settings]
    single = gymnasium.make("GridfoundOrders-v0", opponents=rival, **settings)
    (seen, _), terminated = single.reset(seed=6), False
    while not terminated:
        seen, _, terminated, _, info = single.step(one(seen))
    assert single.unwrapped.game.result() == results[1] and not info["illegal_actions"]
    assert (rival.asked, rival.starts) == (asked[1].sum() - asked[1, info["seat"]], 3)


def test_the_vector_env_equals_single_envs():
    native = gymnasium.make_vec("GridfoundOrders-v0", 3, **SHORT)
    plain = gymnasium.make_vec("GridfoundOrders-v0", 3, "sync", **SHORT)
    (seen, _), ended = native.reset(seed=0), 0
    plain.reset(seed=0)
    for _ in range(100):
        actions = choose(seen["observation"], seen["action_mask"])
        (seen, *rest, _), (same, *more, _) = native.step(actions), plain.step(actions)
        assert all((seen[key] == same[key]).all() for key in seen) and np.allclose(rest, more)
        ended += rest[1].sum()
    assert ended >= 3


@pytest.mark.parametrize("player", [Ordering, OrderingAgent])
@pytest.mark.parametrize("settings", [{}, {"treaties": True}], ids=str)
def test_a_player_of_orders_plays_alike_at_any_table(player, settings, tmp_path):
    rivals, settings = ["veteran", "champion", "random"], SHORT | settings
    replay = Replay.record([player(), *rivals], 3, **settings)
    for orders in (False, True):
        batch = gridfound_env.batch_env(
            2, [player(), *rivals], orders=orders, autoreset=False, **settings
        )
        batch.reset(seed=2)
        assert batch.step(np.zeros((2, 4), int)).results[1] == replay.result
    if "treaties" not in settings:
        batch = gridfound_env.batch_env(
            1, [None, *rivals], orders=True, autoreset=False, **settings
        )
        assert finish_batch(batch, batch.reset(seed=3))[0] == [replay.result]
    replay.save(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game().result() == replay.result
    assert {move.name for move in replay.moves} <= set(Game(**settings).action_names)


def test_a_replay_of_a_game_of_orders_is_a_plain_replay():
    game = finish(Game(1, orders=True, **SHORT))
    replay = Replay.of(game)
    assert "orders" not in replay.settings and replay.game().result() == game.result()


def test_a_game_that_is_saved_or_copied_in_the_middle_of_an_order_goes_on(tmp_path):
    game, whole, kinds = Game(2, orders=True, **SHORT), finish(Game(2, orders=True, **SHORT)), set()
    while not game.is_over:
        seat = game.to_act[0]
        order = one(game.observe(seat))
        game.play(seat, order, skip=False)
        game.tick(7)
        if (kind := game.action_names[order].partition(":")[0]) not in kinds:
            kinds.add(kind)
            game.save(tmp_path / "game.json")
            for twin in (
                Game.load(tmp_path / "game.json"),
                game.copy(),
                pickle.loads(pickle.dumps(game)),
            ):
                twin.tick(None)
                assert Replay.of(finish(twin)) == Replay.of(whole)
        game.tick(None)
    assert kinds >= {"build", "parcel", "bid", "buy", "offer"}


def test_a_copied_environment_goes_on_alike():
    batch = gridfound_env.batch_env(
        2, [None, None, Ordering(), "broker"], orders=True, autoreset=False
    )
    step = batch.reset(seed=0)
    for _ in range(30):
        step = batch.step(batch.suggest("random"))
    twins = [copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    assert [finish_batch(each, step)[0] for each in twins] == [finish_batch(batch, step)[0]] * 2


def test_a_masked_out_order_counts_and_never_stalls_or_with_strict_changes_nothing():
    def stubborn(observations, masks):
        return masks.argmin(axis=1)

    stubborn.orders = True
    batch = gridfound_env.batch_env(1, [None, stubborn, "broker", "broker"], orders=True, **SHORT)
    step = batch.reset(seed=0)
    for _ in range(42):
        if (step := batch.step(step.masks.argmin(axis=2))).terminated[0]:
            break
    assert step.terminated[0] and step.illegal_actions[0, :2].min() >= 12
    game = Game(orders=True, strict=True)
    before = engine_of(game).games.tobytes()
    with pytest.raises(IllegalMoveError, match=r"'pitch' .* masked out .* parcel:A1"):
        game.play(game.to_act[0], "pitch")
    assert engine_of(game).games.tobytes() == before
    with pytest.raises(IllegalMoveError, match="chosen by stubborn"):
        Replay.record([stubborn] * 4, strict=True)


def test_a_failing_regulator_takes_the_order_back():
    def broken(features):
        raise ValueError("out of order")

    game = Game(orders=True, regulator=broken)
    with pytest.raises(ValueError, match="out of order"):
        while True:
            before = engine_of(game).games.tobytes(), len(engine_of(game).history())
            game.play(game.to_act[0], one(game.observe(game.to_act[0])))
    assert (engine_of(game).games.tobytes(), len(engine_of(game).history())) == before


def test_what_has_no_orders_says_so():
    with pytest.raises(ValueError, match="GridfoundClassic-v0 has no orders"):
        gridfound_env.env(charter="classic-standard", orders=True)
    with pytest.raises(ValueError, match="plays by orders, and GridfoundClassic-v0 has none"):
        gymnasium.make("GridfoundClassic-v0", opponents=Ordering())
    with pytest.raises(ValueError, match="veteran plays by actions"):
        Game(orders=True).suggest(0, "veteran")
    with pytest.raises(ValueError, match="text env has orders of its own"):
        gridfound_env.text_env(orders=True)

    def wild(observations, masks):
        return np.full(len(masks), 246)

    wild.orders = True
    with pytest.raises(PlayerError, match="from 0 to 245"):
        Replay.record([wild] * 4)


def test_an_attribute_orders_that_is_not_true_means_nothing():
    class Bookkeeper:
        orders = ("a list of its own",)

        def act(self, game, seat):
            return game.suggest(seat, "broker")

    played = Replay.record([Bookkeeper()] * 4, **SHORT)
    assert played.result == Replay.record(["broker"] * 4, **SHORT).result


def test_a_seat_is_not_shown_which_rivals_are_asked():
    game, alone = Game(2, orders=True, **SHORT), 0
    while not game.is_over:
        assert game.view(None)["to_act"] == list(game.to_act)
        for seat in range(4):
            assert game.view(seat)["to_act"] == [seat] * (seat in game.to_act)
        alone += game.view(None)["phase"] == "market" and len(game.to_act) == 1
        game.play(game.to_act[0], one(game.observe(game.to_act[0])))
    assert alone
