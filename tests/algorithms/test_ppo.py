import warnings

import numpy as np
import pytest
import torch

import gridfound_env
from gridfound_agents.algorithms import ppo
from gridfound_agents.algorithms.ppo import Config
from gridfound_agents.cli import main
from gridfound_agents.learn import Rollout
from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.models import Model
from gridfound_agents.weights import load_policy
from runs.helpers import (
    FIXTURES,
    NETWORKS,
    SHORT,
    SMALL,
    decisions,
    figures_of,
    interrupt_at,
    raises,
    run_of,
    scores,
    train,
)


def test_imitation_ppo_and_self_play_each_learn(tmp_path):
    def valuation(*keys):
        keys += "greedy=false", "evaluation_games=64", "self_play=0", "snapshots=0", "width=32"
        keys += ("checkpoint_every=1e9",)
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        return float(scores(tmp_path / "run")[-1]["valuation"])

    untrained = valuation("teacher=none", "steps=512", "learning_rate=0")
    assert valuation("steps=16_000", "imitation_steps=16_000") > untrained + 200
    assert valuation("steps=24_000", "teacher=none", "learning_rate=0.01") > untrained + 200
    alone = "opponents=self", "teacher=none", "reward=wealth"
    untrained = valuation(*alone, "steps=512", "learning_rate=0")
    assert valuation(*alone, "steps=40_000", "learning_rate=0.01") > untrained + 200


def test_the_entropy_bonus_falls_to_its_floor():
    config = Config.of({"teacher": "none", "steps": 100, "entropy": 0.04, "entropy_floor": 0.015})
    bonuses = [config.schedule(steps).entropy for steps in (0, 50, 75, 99)]
    assert bonuses == pytest.approx([0.04, 0.02, 0.015, 0.015])


def test_the_nudge_reaches_the_advantage_twice_and_the_target_once():
    run, rollout = run_of(**SHORT), Rollout(2, 1)
    rollout.add(np.array([0]), {"value": 1.0, "reward": 5 + 2, "nudge": 2.0})
    rollout.end([0])
    ppo.set_targets(rollout, run, 1)
    assert (rollout["advantage"].tolist(), rollout["target"].tolist()) == ([5 + 2 * 2 - 1], [5 + 2])


@pytest.mark.parametrize("network", ["", f"{NETWORKS}:Plain"])
def test_any_player_can_teach(network):
    teaching = {"teacher": f"{NETWORKS}:last_legal", "imitation_rate": 0.03, "steps": 12 * 512}
    run, agreed = run_of(network=network, **SMALL | teaching), []

    def check(batch, logits):
        agreed.append((batch["advice"] == 220 - batch["mask"].flip(1).byte().argmax(1)).all())
        return torch.zeros(())

    losses = [each["train/teacher_loss"] for each in figures_of(run, losses={"check": check})]
    assert agreed and all(agreed)
    assert losses[-1] < losses[0] / 2


def test_a_column_and_a_loss_of_ones_own_train_the_network():
    def dislike_of_passing(batch, logits):
        return (logits[:, 0] * batch["weight"]).mean()

    run = run_of(**SMALL, teacher="none")
    columns = {"weight": lambda decisions: np.full(len(decisions.streams), 100.0)}
    logged = figures_of(run, columns=columns, losses={"passing": dislike_of_passing})
    assert logged[1]["train/passing"] < logged[0]["train/passing"] < 0.5
    assert run.model.tensors()["logits.bias"].argmin() == 0


def test_drawn_rules_visible_rules_and_a_regulator_pass_through(tmp_path):
    game = (
        f"game={{observe_rules=true, regulator='{NETWORKS}:grant', "
        "rules={depot_spread=[5, 60], quarters=1}}"
    )
    rivals = "--init", FIXTURES / "run-v1", "--exploit", FIXTURES / "run-v1"
    assert train(tmp_path, *rivals, "--set", game, "--steps", 512) == 0
    assert float(scores(tmp_path / "run")[0]["valuation"]) > 5000
    policy = load_policy(tmp_path / "run")
    seen = gridfound_env.Game(observe_rules=True).observe(0)
    assert policy.additions == ("observe_rules",)
    assert policy(seen["observation"][None], seen["action_mask"][None]).shape == (1,)
    with warnings.catch_warnings(action="error"):
        assert main(["train", "--out", str(tmp_path / "run"), "--resume"]) == 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a CUDA device")
@pytest.mark.parametrize("network", ["", f"{NETWORKS}:Remembering"])
def test_on_cuda_the_whole_recipe_trains_and_an_update_stays_on_the_card(
    tmp_path, monkeypatch, network
):
    objective, devices = ppo.objective, set()

    def watched(batch, logits, *rest):
        devices.update(each.device.type for each in (logits, *batch.values()))
        with monkeypatch.context() as patch:
            patch.setattr(torch.Tensor, "numpy", raises(AssertionError("it left the card")))
            return objective(batch, logits, *rest)

    monkeypatch.setattr(ppo, "objective", watched)
    keys = (
        "exploiters=0.2",
        "exploiter_steps=512",
        "shaping=0.8",
        "veto=accept",
        "league_weight=0.5",
    )
    given = "--device", "cuda", *(f"--set={key}" for key in (*keys, f"network={network}"))
    interrupt_at(monkeypatch, 2048)
    assert train(tmp_path, *given, "--set", f"rescale_inputs={not network}") == 130
    assert train(tmp_path, "--device", "cuda", "--resume") == 0
    assert devices == {"cuda"}
    policy = load_policy(tmp_path / "run", trust_code=True)
    assert np.isfinite(policy.explain(*decisions(steps=9))[1]).all()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a CUDA device")
def test_on_cuda_the_default_network_answers_as_on_a_cpu():
    seen, model = decisions(), Model(MadeFor(), 32)
    card = model.copy().to(torch.device("cuda"))
    model.module.dtype = card.module.dtype = torch.float32
    ours, theirs = (each(*each.inputs(*seen)) for each in (model, card))
    torch.testing.assert_close(
        ours.logits[seen[1] != 0], theirs.logits.cpu()[seen[1] != 0], atol=1e-3, rtol=0
    )
    torch.testing.assert_close(ours.values, theirs.values.cpu(), atol=1e-3, rtol=0)
