"""Each algorithm's `.zip` plays as its own `predict` would, or is refused as it loads."""

import copy
import warnings

import gymnasium
import numpy as np
import pytest
import sb3_contrib
import stable_baselines3
import torch
from gymnasium.wrappers import NormalizeObservation
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from gridfound_agents.arena import evaluate
from gridfound_agents.arena.sb3 import ArchivedPolicy
from gridfound_agents.vec_env import GridfoundVecEnv
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.plumbing.notices import Notice

BRIEF = {"beat": 10, "rules": {"quarters": 1}}
RULESET = ruleset_of("quick")
SMALL = {"net_arch": [8]}
MAKERS = {
    A2C: {},
    PPO: {},
    TRPO: {},
    MaskablePPO: {},
    DQN: {"buffer_size": 1},
    QRDQN: {"buffer_size": 1},
    ARS: {"zero_policy": False},
    RecurrentPPO: {"policy_kwargs": SMALL | {"lstm_hidden_size": 8, "n_lstm_layers": 2}},
}


def made(kind, env, policy="Mlp"):
    policy += "LstmPolicy" if kind is RecurrentPPO else "Policy"
    # Some write into the options that they are given.
    options = copy.deepcopy({"policy_kwargs": SMALL} | MAKERS[kind])
    return kind(policy, env, seed=0, device="cpu", **options)


def loaded(model, folder, name="model.zip"):
    model.save(folder / name)
    return ArchivedPolicy(str(folder / name), RULESET)


def positions(count=3, steps=12):
    games = GridfoundVecEnv(count, **BRIEF)
    games.seed(0)
    yield games.reset()
    for _ in range(steps):
        yield games.step(games.action_masks().argmax(axis=1))[0]


def test_every_other_algorithm_of_both_libraries_needs_continuous_actions():
    found = [*vars(stable_baselines3).values(), *vars(sb3_contrib).values()]
    kinds = {each for each in found if isinstance(each, type) and issubclass(each, BaseAlgorithm)}
    assert kinds > set(MAKERS)
    for kind in kinds - set(MAKERS):
        with pytest.raises(AssertionError, match="only supports"):
            kind("MlpPolicy", "CartPole-v1")


@pytest.mark.parametrize("kind", MAKERS)
def test_an_archive_chooses_as_the_model_does(kind, tmp_path):
    model = made(kind, GridfoundVecEnv(1))
    # An untrained network nearly ignores what it sees and remembers.
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights)
    policy, state, chosen = loaded(model, tmp_path), None, set()
    anything, ids = np.ones((3, 221), np.int8), np.array([9, 2, 5])
    for step, seen in enumerate(positions()):
        starts = np.array([step == 0, step in (0, 5), step == 0])
        expected, state = model.predict(seen, state, starts, deterministic=True)
        # The rows come in another order each time, as they do in an evaluation.
        order = np.roll([0, 1, 2], step)
        assert (policy(seen[order], anything, ids[order], starts[order]) == expected[order]).all()
        chosen |= set(expected)
    assert len(chosen) > 1
    results = evaluate(tmp_path / "model.zip", games=4, trust_pickle=True, strict=True, **BRIEF)
    assert results["games"] == 4


@pytest.mark.parametrize("kind", [RecurrentPPO, QRDQN])
def test_an_archive_may_read_the_mask_too(kind, tmp_path):
    made(kind, gymnasium.make("Gridfound-v0"), "MultiInput").save(tmp_path / "model.zip")
    results = evaluate(tmp_path / "model.zip", games=4, trust_pickle=True, strict=True, **BRIEF)
    assert results["games"] == 4


def test_what_cannot_play_is_refused_as_it_loads(tmp_path):
    with pytest.raises(ValueError, match=r"shaped \(3,\) and has continuous actions"):
        loaded(stable_baselines3.SAC("MlpPolicy", "Pendulum-v1", buffer_size=1), tmp_path)
    with pytest.raises(ValueError, match=f"shaped \\({2 * RULESET.observation.size},\\)"):
        loaded(made(PPO, VecFrameStack(GridfoundVecEnv(1), 2)), tmp_path)
    env = gymnasium.make("Gridfound-v0")
    env.observation_space = gymnasium.spaces.Dict(
        dict(env.observation_space) | {"goal": gymnasium.spaces.Discrete(2)}
    )
    with pytest.raises(ValueError, match=r"cannot play .*model.zip.*KeyError: 'goal'"):
        loaded(made(PPO, env, "MultiInput"), tmp_path)


def trained(games):
    return A2C("MlpPolicy", games, policy_kwargs=dict(SMALL), seed=0, device="cpu").learn(20)


@pytest.mark.parametrize(
    ("name", "statistics"),
    [
        ("model.zip", "model_vecnormalize.pkl"),
        ("model.zip", "vec_normalize.pkl"),
        ("rl_model_20_steps.zip", "rl_model_vecnormalize_20_steps.pkl"),
    ],
)
def test_the_statistics_of_vec_normalize_are_used_and_needed(name, statistics, tmp_path):
    games = VecNormalize(GridfoundVecEnv(2, **BRIEF))
    model = trained(games)
    with pytest.raises(ValueError, match=r"on plain ones\. Save its VecNormalize as"):
        loaded(model, tmp_path, name)
    games.save(tmp_path / statistics)
    with pytest.warns(Notice, match=f"plays with the statistics .*{statistics}"):
        policy = loaded(model, tmp_path, name)
    seen = np.concatenate(list(positions()))
    expected, _ = model.predict(games.normalize_obs(seen), deterministic=True)
    anything = np.ones((len(seen), 221), np.int8)
    assert (policy(seen, anything) == expected).all()
    assert (model.predict(seen, deterministic=True)[0] != expected).any()
    assert policy.files == [tmp_path / statistics]


def test_only_rescaled_observations_are_refused(tmp_path):
    (tmp_path / "vecnormalize.pkl").write_text("of another model")
    with pytest.raises(ValueError, match=r"trained on rescaled observations.*file\.py:object"):
        env = NormalizeObservation(gymnasium.make("Gridfound-v0", mask_in="info"))
        loaded(made(PPO, env), tmp_path)
    with pytest.raises(ValueError, match=r"cannot load .*vecnormalize.pkl as a VecNormalize"):
        loaded(trained(VecNormalize(GridfoundVecEnv(2))), tmp_path)
    with warnings.catch_warnings(action="error", category=Notice):
        assert not loaded(trained(VecNormalize(GridfoundVecEnv(2), norm_obs=False)), tmp_path).files


def test_an_archive_that_was_trained_on_orders_is_asked_for_orders(tmp_path):
    model = made(MaskablePPO, GridfoundVecEnv(2, orders=True, **BRIEF))
    model.save(tmp_path / "model.zip")

    def same(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    same.orders = True
    stored = evaluate(tmp_path / "model.zip", games=4, trust_pickle=True, **BRIEF)
    assert stored["illegal_actions"] == 0
    assert stored["mean_valuation"] == evaluate(same, games=4, **BRIEF)["mean_valuation"]
