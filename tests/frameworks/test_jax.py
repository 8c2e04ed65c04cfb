"""The JAX example runs for real. It sets `strict=True`, so one masked-out order would stop it."""

import re
import runpy
import sys

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from docs.pages import ROOT
from gridfound_agents.arena import evaluate

PATH = ROOT / "examples" / "jax_ppo.py"


@pytest.fixture
def example():
    return runpy.run_path(str(PATH))


def lead(result, seat):
    """In thousands. All four founders open with the same valuation."""
    return (result.valuations[seat] - np.delete(result.valuations, seat).mean()) / 1000


def test_it_sees_the_true_return_and_learns(tmp_path, monkeypatch, capsys):
    valuations, make = [], gymnasium.make_vec

    class Recording(gymnasium.vector.VectorWrapper):
        def step(self, actions):
            *_, ended, _, infos = stepped = self.env.step(actions)
            if ended.any():
                valuations.extend(infos["final_info"]["valuation"][ended])
            return stepped

    def make_recording(*arguments, **settings):
        assert settings["strict"]
        # A game's `info` has only the learner's own valuation, which gives the return in `wealth`.
        return Recording(make(*arguments, **settings | {"reward": "wealth"}))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gymnasium, "make_vec", make_recording)
    monkeypatch.setattr(sys, "argv", ["jax_ppo.py", "--updates", "24", "--games", "64"])
    runpy.run_path(str(PATH), run_name="__main__")

    printed = re.findall(r"(\d+) games, mean return (\S+)", capsys.readouterr().out)
    games, means = np.array(printed, float).T
    assert games.sum() == len(valuations) > 400
    by_update = np.split(np.array(valuations), games.cumsum().astype(int)[:-1])
    # 1,250 credits, 5 coolant at 30 and 4 power at 25.
    assert means == pytest.approx([(each.mean() - 1500) / 1000 for each in by_update], abs=0.001)
    assert np.mean(valuations[-100:]) > np.mean(valuations[:100]) + 500

    results = evaluate(f"{PATH}:Trained", games=40, strict=True)
    assert results["mean_valuation"] > np.mean(valuations[:100]) + 500


def test_a_return_stops_at_its_games_end_and_is_bootstrapped_at_the_rollouts(example):
    values, rewards = jnp.array([10.0, 20, 30, 40]), jnp.array([1.0, 2, 4, 8])
    ended, trace = jnp.array([False, True, False, False]), example["TRACE"]
    first, third = 1 + trace * 2 + (1 - trace) * 20, 4 + trace * 58 + (1 - trace) * 40
    found = example["returns_of"](values, rewards, ended, 50.0)
    assert found.tolist() == pytest.approx([first, 2, third, 58])


def test_a_first_order_is_aimed_at_the_true_lead(example):
    example["collect"].__globals__.update(STEPS=22, TRACE=1.0)
    settings = {"reward": "lead", "rules": {"quarters": 1}, "strict": True}
    env = gymnasium.make_vec("GridfoundOrders-v0", 4, autoreset_mode="Disabled", **settings)
    seen, infos = env.reset(seed=0)

    @jax.jit
    def play(now, key):
        _, decisions = example["collect"](env, example["new_network"](key), now, key)
        (_, masks), actions, _, values, rewards, ended = decisions
        return masks, actions, example["returns_of"](values, rewards, ended, values[-1])

    masks, actions, returns = map(np.array, play(example["inputs"](seen), jax.random.key(0)))
    assert np.take_along_axis(masks, actions[..., None], 2).all()
    leads = [lead(env.unwrapped.game(i).result(), seat) for i, seat in enumerate(infos["seat"])]
    assert returns[0].tolist() == pytest.approx(leads, abs=1e-4)
