import numpy as np
import pytest
import torch

from gridfound_agents.network.features import Inputs
from gridfound_agents.training.network import Network
from gridfound_agents.training.rollout import Choices, Rollout


def filled(potentials=(0,) * 5, nudges=(0,) * 5):
    """Stream 0 makes decisions 0, 2 and 3, its game ending after 2. Stream 1 makes 1 and 4."""
    network = Network("quick", 2)
    rollout, features = Rollout(8, 2, network), network.features
    turns = [
        ([0, 1], [1, 10], False),
        ([0], [2, 20], False),
        ([], [4, 40], True),
        ([0, 1], [8, 80], False),
    ]
    for streams, rewards, ended in turns:
        # Every stored value is the decision's number. Odd ones may pick a parcel.
        numbers = torch.arange(len(streams)) + rollout.size
        picking = (numbers % 2).nonzero()[:, 0]
        inputs = Inputs(
            numbers[:, None].expand(-1, features.summary_size),
            picking,
            numbers[picking, None, None].expand(-1, 45, features.parcel_size),
        )
        choices = Choices(torch.zeros(len(streams), 221), numbers, numbers, numbers)
        rollout.add(
            np.array(streams, int),
            inputs,
            choices,
            *np.array([potentials, nudges])[:, numbers.numpy()],
        )
        rollout.pay(np.array(rewards, "f4"), np.array([ended, False]))
    return rollout


VALUES = np.array([5, 50, 7, 1000, 100], "f4")


def test_a_decision_earns_its_own_seats_rewards_until_its_next():
    rollout = filled()
    rollout.finish(VALUES, discount=0.5, gae_lambda=0.8, critic_lambda=1)
    last = 2 + 4 - 7
    assert rollout.usable.tolist() == [0, 1, 2]
    expected = [1 + 0.5 * 7 - 5 + 0.5 * 0.8 * last, 10 + 20 + 40 + 0.5 * 100 - 50, last]
    assert rollout.advantages[:3] == pytest.approx(expected)
    assert rollout.returns[[0, 2]].tolist() == [1 + 0.5 * 6, 6]


def test_shaping_adds_nothing_over_a_finished_game():
    rollout = filled(potentials=(0, 0, 3, 9, 0))
    rollout.finish(VALUES, discount=1, gae_lambda=0, critic_lambda=1)
    assert rollout.returns[[0, 2]].tolist() == [1 + 2 + 4, 2 + 4 - 3]


def test_a_nudge_is_a_reward_to_keep_and_reaches_the_advantage_twice():
    plain, nudged = filled(), filled(nudges=(1, 0, 3, 9, 0))
    for rollout in (plain, nudged):
        rollout.finish(VALUES, 1, 1, 1)
    assert (nudged.advantages - plain.advantages)[:3].tolist() == [2 * (3 - 1), 0, 0]
    assert (nudged.returns - plain.returns)[:3].tolist() == [3 - 1, 0, 0]


def test_shuffled_batches_keep_each_decision_with_its_parcels():
    rollout = filled()
    rollout.finish(VALUES, 1, 1, 1)
    for seed in range(4):
        (batch,) = rollout.batches(3, np.random.default_rng(seed))
        numbers = batch.choices.actions
        assert sorted(numbers.tolist()) == [0, 1, 2]
        assert batch.inputs.summaries[:, 0].tolist() == numbers.tolist()
        assert (
            numbers[batch.inputs.picking].tolist() == batch.inputs.parcels[:, 0, 0].tolist() == [1]
        )
        assert batch.returns.tolist() == rollout.returns[numbers].tolist()
