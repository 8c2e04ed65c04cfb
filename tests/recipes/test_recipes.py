import math

import numpy as np
import pytest
import torch

import gridfound_env
from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.parcels import ParcelNetwork
from gridfound_agents.recipes import teaching
from gridfound_agents.recipes.rescaling import rescale
from gridfound_agents.recipes.veto import veto_loss
from gridfound_agents.weights import load_policy
from runs.helpers import (
    run_of,
    train,
)


def test_in_a_drill_the_reward_teaches_the_actor_nothing(tmp_path):
    def actor(*keys):
        keys += "imitation_steps=0", "steps=1024", "self_play=0", "snapshots=0", "opponents=broker"
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        return load_policy(tmp_path / "run/latest.safetensors").tensors["logits.weight"]

    def moved(*keys):
        return abs(actor("reward=wealth", *keys) - actor("reward=win", *keys)).max()

    assert moved("drill=broker") < 0.1 * moved()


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
    found = veto_loss(
        torch.tensor([False, False, True, True]),
        {"mask": torch.tensor([mask]).bool(), "advice": torch.tensor([advice])},
        logits,
    )
    assert found.item() == pytest.approx(loss)


def test_a_run_is_trained_out_of_the_vetoed_actions(tmp_path):
    def liking(*keys):
        keys += "imitation_steps=0", "steps=2048", "pull=0.0001", "teacher=veteran"
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        policy = load_policy(tmp_path / "run/latest.safetensors")
        buying = [name.startswith("buy:") for name in policy.made_for.ruleset.action_names]
        return policy.tensors["logits.bias"][buying].mean()

    assert liking("veto=buy") < liking() - 0.002


def test_rescaling_tells_dear_bids_apart_and_leaves_other_inputs_alone():
    network, layout = ParcelNetwork(MadeFor(), 8), gridfound_env.Game().layout
    seen, masks = torch.zeros(200, layout.size), torch.ones(200, 221, dtype=torch.bool)
    network.calibrate(seen, masks)
    layout.feature(seen.numpy(), "founders", "land_bid")[:4, 1, 0] = 1, 1.5, 2, 2
    gain = network.gain.clone()

    def bids_read():
        return network._standardised(seen, masks).summaries[:4].amax(1)

    assert bids_read().tolist() == [5, 5, 5, 5]
    rescale(network, seen, masks)
    np.testing.assert_allclose(bids_read(), [2.5, 3.75, 5, 5], rtol=1e-5)
    assert (network.gain != gain).sum() == 1


def test_a_thrifty_teacher_bids_only_the_reserve():
    def bids(thrifty):
        run = run_of(teacher="overbidder", thrifty_teacher=thrifty, width=2, games=16)
        teacher = run.player("overbidder")
        rollout = run.experience(teacher).collect(2048, teaching(run, teacher)[0], follow=1)
        names = run.config.made_for.ruleset.action_names
        may_bid = rollout["mask"][:, names.index("land:+0")]
        return {names[action] for action in rollout["advice"][may_bid]}

    assert bids(True) == {"land:+0"} != bids(False)
