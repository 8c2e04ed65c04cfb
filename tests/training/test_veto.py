import math

import numpy as np
import pytest
import torch

from gridfound_agents.training.veto import actions_of, veto_loss
from gridfound_agents.weights import load_policy
from training.helpers import train

NAMES = "pass", "buy:low:1", "accept:left", "accept:right"
VETOED = actions_of("accept", NAMES)


@pytest.mark.parametrize(
    ("mask", "advice", "loss"),
    [
        ([1, 1, 1, 1], 0, math.log(10 / 3)),
        ([1, 0, 1, 0], 0, math.log(4 / 1)),
        ([1, 1, 1, 1], 3, 0),
        ([1, 1, 0, 0], 1, 0),
    ],
    ids=["all legal", "some masked", "the teacher accepts", "no offer"],
)
def test_the_loss_is_the_surprise_of_taking_no_vetoed_action(mask, advice, loss):
    logits = torch.tensor([[1.0, 2, 3, 4]]).log()
    found = veto_loss(logits, np.array([mask], np.int8), np.array([advice]), VETOED)
    assert found.item() == pytest.approx(loss)


def test_a_run_is_trained_out_of_the_vetoed_actions(tmp_path):
    def liking(*keys):
        keys += "imitation_steps=0", "steps=2048", "pull=0.0001", "teacher=veteran"
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        policy = load_policy(tmp_path / "run/latest.safetensors")
        buying = actions_of("buy", policy.made_for.ruleset.action_names)
        return policy.tensors["logits.bias"][buying].mean()

    assert liking("veto=buy") < liking() - 0.002
