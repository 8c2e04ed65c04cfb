import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

from gridfound_agents.vec_env import GridfoundVecEnv, ParcelPolicy
from runs.helpers import FIXTURES

SHORT = {"rules": {"quarters": 1}, "strict": True}


def test_it_plays_the_games_of_the_gymnasium_env():
    batch, rng = GridfoundVecEnv(3, **SHORT), np.random.default_rng(0)
    single = gymnasium.make("Gridfound-v0", mask_in="info", **SHORT)
    expected, _ = single.reset(seed=batch.seed(5)[1])
    observations, rewards, games = batch.reset(), [], 0
    while games < 2:
        assert (observations[1] == expected).all()
        actions = (rng.random((3, 221)) * batch.env_method("action_masks")).argmax(axis=1)
        observations, paid, ended, infos = batch.step(actions)
        expected, reward, terminated, _, info = single.step(actions[1])
        assert (paid[1], ended[1]) == (reward, terminated)
        rewards.append(reward)
        if terminated:
            assert (infos[1]["terminal_observation"] == expected).all()
            assert infos[1]["valuation"] == info["valuation"]
            assert infos[1]["episode"]["r"] == pytest.approx(sum(rewards))
            assert infos[1]["episode"]["l"] == len(rewards)
            (expected, _), rewards, games = single.reset(), [], games + 1


def test_neighbouring_seeds_share_no_game_with_each_other_or_with_evaluation():
    batch = GridfoundVecEnv(64)
    seeds = {*batch.seed(0), *batch.seed(1)}
    assert len(seeds) == 128
    assert min(seeds) >= 2**63


@pytest.mark.parametrize("policy", ["MlpPolicy", ParcelPolicy])
def test_stock_maskable_ppo_trains_saves_and_evaluates(policy, tmp_path):
    games = VecNormalize(GridfoundVecEnv(4, **SHORT), norm_obs=False)
    model = MaskablePPO(policy, games, n_steps=80, batch_size=160, n_epochs=1, seed=0)
    before = model.policy.parameters_to_vector()
    model.learn(320).save(tmp_path / "model.zip")
    assert model.ep_info_buffer
    loaded = MaskablePPO.load(tmp_path / "model.zip")
    assert (loaded.policy.parameters_to_vector() == model.policy.parameters_to_vector()).all()
    assert (loaded.policy.parameters_to_vector() != before).any()
    _, lengths = evaluate_policy(
        loaded, GridfoundVecEnv(2, **SHORT), 2, return_episode_rewards=True
    )
    assert len(lengths) == 2


def test_a_policy_saved_whole_by_torch_loads_in_another_process(tmp_path):
    policy = MaskablePPO(ParcelPolicy, GridfoundVecEnv(1), policy_kwargs={"width": 4}).policy
    torch.save(policy, tmp_path / "policy.pt")
    script = (
        "import sys, torch\ntorch.load(sys.argv[1], weights_only=False)(torch.zeros(1, 929), True)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "policy.pt"], check=True)


def test_a_policy_that_was_saved_whole_with_1_1_answers_as_it_did():
    policy, expected = torch.load(FIXTURES / "parcel-policy-1.1.pt", weights_only=False)
    actions, values, _ = policy(torch.full((1, 929), 0.5), deterministic=True)
    assert [actions.item(), values.item()] == pytest.approx(expected, abs=1e-5)
