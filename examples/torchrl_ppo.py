"""Independent PPO in TorchRL, on the Parallel environment. One network plays every seat.

pip install torchrl
python examples/torchrl_ppo.py --batches 100
python evaluate.py --policy examples/torchrl_ppo.py:Trained --opponents random random random
"""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import RewardSum, TransformedEnv
from torchrl.envs.libs.pettingzoo import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import gridfound_env

WEIGHTS = "torchrl_ppo.pt"
STEPS, EPOCHS, MINIBATCH = 1024, 2, 128
INPUTS = gridfound_env.batch_env(1).layout.size
ACTIONS = len(gridfound_env.batch_env(1).action_names)
# TorchRL stacks `founder_0` to `founder_3` into one group.
GROUP = "founder"
VECTOR = GROUP, "observation", "observation"


def mlp(outputs):
    return MLP(INPUTS, outputs, num_cells=[128, 128], activation_class=nn.Tanh)


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    def __init__(self):
        self.logits = mlp(ACTIONS)
        self.logits.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    def __call__(self, observations, masks):
        logits = self.logits(torch.tensor(observations))
        return MaskedCategorical(logits, mask=torch.tensor(masks).bool()).sample()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=100, help=f"of {STEPS} steps each")
    arguments = parser.parse_args()

    env = PettingZooWrapper(gridfound_env.parallel_env(strict=True))
    env = TransformedEnv(env, RewardSum([env.reward_key], [(GROUP, "return")]))
    logits = mlp(ACTIONS)
    critic = TensorDictModule(mlp(1), [VECTOR], [(GROUP, "value")])
    actor = ProbabilisticActor(
        TensorDictModule(logits, [VECTOR], [(GROUP, "logits")]),
        in_keys={"logits": (GROUP, "logits"), "mask": (GROUP, "action_mask")},
        out_keys=[env.action_key],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.003)
    loss.set_keys(
        action=env.action_key,
        reward=env.reward_key,
        value=(GROUP, "value"),
        done=(GROUP, "done"),
        terminated=(GROUP, "terminated"),
    )
    loss.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.95)
    optimizer = torch.optim.Adam(loss.parameters(), 3e-4)

    collector = Collector(
        env,
        actor,
        frames_per_batch=STEPS,
        total_frames=STEPS * arguments.batches,
        auto_register_policy_transforms=False,
    )
    for number, batch in enumerate(collector, 1):
        with torch.no_grad():
            loss.value_estimator(
                batch,
                params=loss.critic_network_params,
                target_params=loss.target_critic_network_params,
            )
        for _ in range(EPOCHS):
            for chosen in torch.randperm(STEPS).split(MINIBATCH):
                losses = loss(batch[chosen])
                optimizer.zero_grad()
                (
                    losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                ).backward()
                optimizer.step()
        returns = batch["next", GROUP, "return"][batch["next", "done"].squeeze(-1)]
        print(f"batch {number}: {len(returns)} games, mean return {returns.mean():.2f}")
    collector.shutdown()
    torch.save(logits.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
