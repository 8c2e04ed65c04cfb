"""DQN in Tianshou, in orders: one seat against the scripted founders, or all four on the AEC env.

pip install tianshou
python examples/tianshou_dqn.py --rounds 200 [--self-play]
python evaluate.py --policy examples/tianshou_dqn.py:Trained --opponents random random random
"""

import argparse

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import TransformObservation
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import gridfound_env

WEIGHTS = "tianshou_dqn.pt"
SHAPES = gridfound_env.batch_env(1, orders=True)


def one_seat():
    """Tianshou finds a mask only under the keys `obs` and `mask`."""

    def renamed(seen):
        return {"obs": seen["observation"], "mask": seen["action_mask"]}

    env = gymnasium.make("GridfoundOrders-v0", strict=True)
    return TransformObservation(env, renamed, gymnasium.spaces.Dict(renamed(env.observation_space)))


def four_seats():
    """Tianshou credits a seat only with what it is paid at its own steps."""
    return PettingZooEnv(gridfound_env.PayAtOwnSteps(gridfound_env.env(orders=True, strict=True)))


def network():
    inputs, actions = SHAPES.layout.size, len(SHAPES.action_names)
    return Net(state_shape=inputs, action_shape=actions, hidden_sizes=[128, 128])


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    orders = True

    def __init__(self):
        self.network = network()
        self.network.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    @torch.no_grad()
    def __call__(self, observations, masks):
        return np.where(masks, self.network(observations)[0].numpy(), -np.inf).argmax(axis=1)


def own_pay(steps):
    """What the seat that took each step learns from."""
    if steps.rew.ndim == 1:
        return steps.rew
    seats = [int(agent[-1]) for agent in steps.obs.agent_id]
    return steps.rew[np.arange(len(steps)), seats]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="of play, then of updates")
    parser.add_argument("--games", type=int, default=4, help="in each round")
    parser.add_argument("--self-play", action="store_true")
    arguments = parser.parse_args()

    values, games = network(), arguments.games
    make, seats = (four_seats, 4) if arguments.self_play else (one_seat, 1)
    policy = DiscreteQLearningPolicy(
        model=values, action_space=SHAPES.single_action_space, eps_training=0.2
    )
    algorithm = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=3e-4),
        gamma=1.0,
        n_step_return_horizon=16 * seats,
        target_update_freq=200,
    )
    if arguments.self_play:
        algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[algorithm] * 4, env=make())
    buffer = VectorReplayBuffer(20_000, games)
    collector = Collector(algorithm, DummyVectorEnv([make] * games), buffer, exploration_noise=True)
    for number in range(1, arguments.rounds + 1):
        with policy_within_training_step(algorithm.policy):
            collector.reset(reset_buffer=False)
            collector.collect(n_episode=games)
            for _ in range(10 * games):
                algorithm.update(buffer, sample_size=128)
        steps = buffer[buffer.sample_indices(0)]
        kept = steps.done.sum()
        gain = own_pay(steps).sum() / kept / seats
        print(f"round {number}: last {kept} games, mean return {gain:.3f}")
    torch.save(values.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
