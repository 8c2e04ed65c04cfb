"""Multi-agent PPO in RLlib, on this machine or a Ray cluster. One network gives all the orders.

pip install "ray[rllib]"
python examples/rllib_ppo.py --runners 8 --address HOST:PORT
python evaluate.py --policy examples/rllib_ppo.py:Trained --opponents random random random
"""

import argparse
import os

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import gridfound_env

WEIGHTS = "rllib_ppo.pt"


class Founder(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        inputs = self.observation_space["observation"].shape[0]
        self.trunk = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, self.action_space.n), nn.Linear(128, 1)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.actor(self.trunk(seen["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.critic(self.trunk(batch[Columns.OBS]["observation"])).squeeze(-1)


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    orders = True

    def __init__(self):
        env = gridfound_env.env(orders=True)
        self.module = Founder(
            observation_space=env.observation_space("founder_0"),
            action_space=env.action_space("founder_0"),
        )
        self.module.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    def __call__(self, observations, masks):
        seen = {"observation": torch.tensor(observations), "action_mask": torch.tensor(masks)}
        logits = self.module.forward_inference({Columns.OBS: seen})[Columns.ACTION_DIST_INPUTS]
        return torch.distributions.Categorical(logits=logits).sample()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", help="a Ray cluster (default: start one on this machine)")
    parser.add_argument("--runners", type=int, default=1, help="processes that play games")
    parser.add_argument("--iterations", type=int, default=100)
    arguments = parser.parse_args()

    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(arguments.address, include_dashboard=False)
    register_env("gridfound", lambda config: PettingZooEnv(gridfound_env.env(**config)))
    algorithm = (
        PPOConfig()
        .environment("gridfound", env_config={"orders": True, "strict": True})
        # RLlib's check of an environment sends masked-out actions, which `strict` refuses.
        .environment(disable_env_checking=True)
        .env_runners(num_env_runners=arguments.runners, batch_mode="complete_episodes")
        # A runner's first game compiles the rules, which can outlast the default minute.
        .env_runners(sample_timeout_s=600)
        .multi_agent(policies={"founder"}, policy_mapping_fn=lambda *_, **__: "founder")
        .rl_module(rl_module_spec=RLModuleSpec(Founder))
        .training(gamma=1.0, lambda_=0.95, lr=1e-3, num_epochs=2, minibatch_size=512)
        .build_algo()
    )
    for iteration in range(1, arguments.iterations + 1):
        played = algorithm.train()["env_runners"]
        games, gain = played["num_episodes"], played["episode_return_mean"] / 4
        print(f"iteration {iteration}: {games:.0f} games, mean return {gain:.2f}")
    torch.save(algorithm.get_module("founder").state_dict(), WEIGHTS)
    algorithm.stop()


if __name__ == "__main__":
    main()
