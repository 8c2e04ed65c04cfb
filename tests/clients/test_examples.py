"""Each example runs for real. They set `strict=True`, so one masked-out action would stop them."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import gridfound_env
from gridfound_agents.arena import evaluate
from gridfound_env.envs.learner import LearnerBatch

EXAMPLES = Path(__file__).parents[2] / "examples"
# 1,250 credits, 5 coolant at 30 and 4 power at 25.
OPENING_VALUATION = 1500


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    """Run a file as a script, in this process, and return each (games, mean) that it prints."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        assert re.search(r'strict(=|": )True', (EXAMPLES / name).read_text())
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        found = re.findall(r"(\d+) games, mean \w+ (-?[\d.]+)", capsys.readouterr().out)
        return [(int(games), float(mean)) for games, mean in found]

    return run


def record_valuations(make, path):
    """A maker of envs that write down each game's mean valuation."""

    def recording(*arguments, **settings):
        env = make(*arguments, **settings)

        class Recording(type(env)):
            def step(self, actions):
                was_over, stepped = self.game.is_over, super().step(actions)
                if self.game.is_over and not was_over:
                    with open(path, "a") as file:
                        print(np.mean(self.game.result().valuations), file=file)
                return stepped

        env.__class__ = Recording
        return env

    return recording


def gain(valuation):
    return (valuation - OPENING_VALUATION) / 1000


def assert_true_return(printed, gains):
    """The examples print to two places at least."""
    games, mean = printed
    assert games == len(gains) > 0
    assert mean == pytest.approx(np.mean(gains), abs=0.0051)


@pytest.fixture
def learners_gains(monkeypatch):
    """Of the games that the Gymnasium envs finish."""
    gains, final_info = [], LearnerBatch.final_info

    def recording(self, row):
        gains.append(gain((info := final_info(self, row))["valuation"]))
        return info

    monkeypatch.setattr(LearnerBatch, "final_info", recording)
    return gains


@pytest.fixture
def tables_gains(monkeypatch, tmp_path):
    """Call it for those of the games that the PettingZoo envs have finished, in any process."""
    for name in ("env", "parallel_env"):
        recording = record_valuations(getattr(gridfound_env, name), tmp_path / "valuations")
        monkeypatch.setattr(gridfound_env, name, recording)
    return lambda: gain(np.loadtxt(tmp_path / "valuations", ndmin=1))


def scored(policy, **options):
    return evaluate(policy, ["random"] * 3, games=16, strict=True, **options)


def test_batch_ppo_learns_to_beat_an_untrained_network(run_example):
    assert run_example("batch_ppo.py", "--updates", "12", "--games", "32")
    example = runpy.run_path(str(EXAMPLES / "batch_ppo.py"))

    def sampling(network, name):
        def policy(observations, masks):
            return network(*example["inputs"](observations, masks))[0].sample()

        policy.orders, policy.__name__ = True, name
        return policy

    # Not `random`, which plays by actions, and loses even to orders that are drawn blindly.
    trained = sampling(example["Trained"]().network, "trained")
    untrained = sampling(example["Network"](), "untrained")
    assert evaluate(trained, [untrained] * 3, games=100, strict=True)["win_rate_ci"][0] > 0.25
    assert scored(f"{EXAMPLES}/batch_ppo.py:Trained")["games"] == 16


def test_batch_ppo_credits_a_decision_with_its_own_seats_pay_in_its_own_game():
    example = runpy.run_path(str(EXAMPLES / "batch_ppo.py"))

    def steps(*values):
        return torch.tensor(values).reshape(-1, 1, 1)

    # One seat acts at steps 0, 2 and 4. Its game ends at step 3, and another begins.
    acting = steps(True, False, True, False, True)
    ended = steps(False, False, False, True, False)[..., 0]
    rewards, values = steps(1.0, 2, 4, 8, 16), steps(10.0, 0, 20, 0, 30)
    found = example["advantages_of"](rewards, values, acting, ended, torch.tensor([[40.0]]))
    second, third = 4 + 8 - 20, 16 + 40 - 30
    first = 1 + 2 + 20 - 10 + example["TRACE"] * second
    assert found[acting].tolist() == pytest.approx([first, second, third])


def test_batch_ppo_aims_a_first_decision_at_the_true_return():
    example = runpy.run_path(str(EXAMPLES / "batch_ppo.py"))
    example["advantages_of"].__globals__.update(STEPS=60, TRACE=1.0)
    torch.manual_seed(0)
    env = gridfound_env.batch_env(1, orders=True, strict=True, rules={"quarters": 1})
    now = env.reset(seed=0)
    [seat] = env.game(0).to_act
    (*_, returns), results, _ = example["collect"](env, example["Network"](), now)
    assert returns[0] == pytest.approx(gain(results[0].valuations[seat]), abs=1e-4)


def test_supersuit_sees_the_true_return_and_can_be_scored(run_example, tables_gains):
    [printed] = run_example("supersuit_sb3.py", "--steps", "2000", "--games", "2")
    assert_true_return(printed, tables_gains())
    assert scored("supersuit_sb3.zip", trust_pickle=True)["games"] == 16


def test_torchrl_sees_the_true_return_and_can_be_scored(run_example, monkeypatch):
    from gridfound_agents.integrations.torchrl import GridfoundEnv

    gains, step = [], GridfoundEnv._step

    def recording(self, actions):
        stepped = step(self, actions)
        for index in np.flatnonzero(stepped["done"]):
            gains.append(gain(np.mean(self.game(index).result().valuations)))
        return stepped

    monkeypatch.setattr(GridfoundEnv, "_step", recording)
    [printed] = run_example("torchrl_ppo.py", "--batches", "1", "--games", "8")
    assert_true_return(printed, gains)
    assert scored(f"{EXAMPLES}/torchrl_ppo.py:Trained")["games"] == 16


def test_tianshou_sees_one_seats_true_return_and_can_be_scored(run_example, learners_gains):
    [printed] = run_example("tianshou_dqn.py", "--rounds", "1", "--games", "2")
    assert_true_return(printed, learners_gains)
    assert scored(f"{EXAMPLES}/tianshou_dqn.py:Trained")["games"] == 16


def test_tianshou_sees_the_true_return_in_self_play(run_example, tables_gains):
    [printed] = run_example("tianshou_dqn.py", "--rounds", "1", "--games", "1", "--self-play")
    assert_true_return(printed, tables_gains())


def test_agilerl_sees_the_true_return_and_can_be_scored(run_example, learners_gains):
    [printed] = run_example("agilerl_ppo.py", "--rollouts", "1", "--games", "2")
    assert_true_return(printed, learners_gains)
    assert scored(f"{EXAMPLES}/agilerl_ppo.py:Trained")["games"] == 16


def test_rllib_sees_the_true_return_on_two_nodes_and_can_be_scored(
    run_example, ray_cluster, monkeypatch, tmp_path
):
    import ray.tune

    register, path = ray.tune.register_env, tmp_path / "valuations"
    # The runners are other processes, so the recording travels with the maker of their envs.
    recording = record_valuations(gridfound_env.env, path)

    def register_recording(name, make):
        def made(config):
            env = make(config)
            env.env = recording(**config)
            return env

        register(name, made)

    monkeypatch.setattr(ray.tune, "register_env", register_recording)
    monkeypatch.setattr("ray.tune.trainable.trainable.DEFAULT_STORAGE_PATH", str(Path.cwd()))
    arguments = "--address", ray_cluster.address, "--runners", "2", "--iterations", "1"
    [printed] = run_example("rllib_ppo.py", *arguments)
    assert_true_return(printed, gain(np.loadtxt(path)))
    assert scored(f"{EXAMPLES}/rllib_ppo.py:Trained")["games"] == 16
