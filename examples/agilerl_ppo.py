"""PPO in AgileRL, on the native vector env: one seat's orders, against the scripted founders.

pip install agilerl peft
python examples/agilerl_ppo.py --rollouts 200
python evaluate.py --policy examples/agilerl_ppo.py:Trained --opponents random random random
"""

import argparse

import gymnasium
import numpy as np
import torch
from agilerl.algorithms import PPO
from agilerl.rollouts import collect_rollouts

import gridfound_env

WEIGHTS = "agilerl_ppo.pt"
STEPS = 128


def make_agent(games=1):
    shapes = gridfound_env.batch_env(1, orders=True)
    spaces = shapes.single_observation_space, shapes.single_action_space
    options = {"learn_step": STEPS * games, "batch_size": 256, "update_epochs": 2, "lr": 1e-3}
    return PPO(*spaces, num_envs=games, gamma=1.0, **options)


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    orders = True

    def __init__(self):
        self.agent = make_agent()
        self.agent.actor.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    def __call__(self, observations, masks):
        return self.agent.get_action(observations, action_mask=masks)[0].reshape(-1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rollouts", type=int, default=200, help=f"of {STEPS} steps a game")
    parser.add_argument("--games", type=int, default=8, help="played at once")
    arguments = parser.parse_args()

    # AgileRL reads the mask from `info`, and learns from every step, so none may be a reset.
    needs = {"mask_in": "info", "autoreset_mode": "SameStep"}
    env = gymnasium.make_vec("GridfoundOrders-v0", arguments.games, strict=True, **needs)
    agent, last = make_agent(arguments.games), {}
    for number in range(1, arguments.rollouts + 1):
        returns, *now = collect_rollouts(agent, env, **last)
        last = dict(zip(["last_obs", "last_done", "last_scores", "last_info"], now, strict=True))
        agent.learn()
        print(f"rollout {number}: {len(returns)} games, mean return {np.mean(returns):.3f}")
    torch.save(agent.actor.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
