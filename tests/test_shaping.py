import gymnasium
import numpy as np
import pytest

import gridfound_env
from gridfound_agents.shaping import ShapedReward, ShapedVectorReward, Shaper
from gridfound_agents.vec_env import GridfoundVecEnv, ShapedVecEnv

GAME = {"rules": {"quarters": 2}, "reward": "lead"}


def extras_of(seed, **shaping):
    """What the wrapper adds at each step of one scripted game, and that game's actions."""
    plain = gymnasium.make("Gridfound-v0", **GAME)
    shaped = ShapedReward(gymnasium.make("Gridfound-v0", **GAME), **shaping)
    plain.reset(seed=seed), shaped.reset(seed=seed)
    extras, actions, ended = [], [], False
    while not ended:
        actions.append(plain.unwrapped.game.suggest(plain.unwrapped.seat, "frontier"))
        _, reward, ended, *_ = plain.step(actions[-1])
        extras.append(shaped.step(actions[-1])[1] - reward)
    return np.array(extras), actions


def test_shaping_moves_reward_earlier_and_adds_nothing_in_all():
    extras, _ = extras_of(3, nudge=0)
    assert np.abs(extras).max() > 0.05
    assert extras.sum() == pytest.approx(0, abs=1e-5)


def test_the_nudge_pays_once_for_each_step_toward_a_pod_and_fades():
    layout = gridfound_env.Game().layout

    def holding(pods):
        seen = np.zeros((1, layout.size), np.float32)
        layout.feature(seen, "founders", "sites")[0, 0, 0] = pods
        return seen / layout.scale

    shaper = Shaper(shaping=0, nudge=2, nudge_steps=10)
    shaper.reset(layout, holding(0))
    steps = [(1, False), (0, False), (1, False), (3, False), (0, True), (1, False)]
    paid = [shaper(holding(pods), ended)[0] for pods, ended in steps]
    assert paid == pytest.approx([2, 0, 0, 2 * 0.7 * (2 - 1), 0, 2 * 0.5])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "SB3"])
def test_every_wrapper_adds_the_same_in_game_after_game(mode):
    def make():
        if mode == "SB3":
            return GridfoundVecEnv(1, **GAME)
        return gymnasium.make_vec("Gridfound-v0", 1, autoreset_mode=mode, **GAME)

    slow = {"nudge_steps": 10**12}
    plain, shaped = make(), (ShapedVecEnv if mode == "SB3" else ShapedVectorReward)(make(), **slow)
    for each in (plain, shaped):
        (each.seed(5), each.reset()) if mode == "SB3" else each.reset(seed=5)
    for _ in range(2):
        expected, actions = extras_of(plain.game(0).seed, **slow)
        if mode == "NextStep":
            expected, actions = [*expected, 0], [*actions, 0]
        extras = [shaped.step(np.array([a]))[1] - plain.step(np.array([a]))[1] for a in actions]
        np.testing.assert_allclose(np.ravel(extras), expected, atol=1e-5)


@pytest.mark.parametrize("observe_idle", [True, False])
def test_a_shaper_takes_a_batch_envs_own_arrays(observe_idle):
    batch, slow = (
        gridfound_env.batch_env(3, observe_idle=observe_idle, **GAME),
        {"nudge_steps": 10**12},
    )
    whole, one, step, endings = Shaper(**slow), Shaper(**slow), batch.reset(0), 0
    whole.reset(batch.layout, step.observations)
    one.reset(batch.layout, step.observations[1, 2])
    while endings < 2:
        step = batch.step(batch.suggest("frontier"))
        extra = whole(step.observations, step.terminated)
        assert extra.shape == step.rewards.shape
        assert extra[1, 2] == pytest.approx(
            one(step.observations[1, 2], step.terminated[1])[0], abs=1e-5
        )
        endings += step.terminated[1]
