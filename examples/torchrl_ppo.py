"""Independent PPO in TorchRL, by self-play in orders. One network plays every seat.

pip install ".[torchrl]"
python examples/torchrl_ppo.py --batches 100
python evaluate.py --policy examples/torchrl_ppo.py:Trained --opponents random random random
"""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import RewardSum
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import gridfound_env
from gridfound_agents.integrations.torchrl import GROUP, GridfoundEnv

WEIGHTS = "torchrl_ppo.pt"
STEPS, MINIBATCH = 2048, 256
GAME = gridfound_env.Game(orders=True)
VECTOR = GROUP, "observation"


def mlp(outputs):
    return MLP(GAME.layout.size, outputs, num_cells=[128], activation_class=nn.ReLU)


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    orders = True

    def __init__(self):
        self.logits = mlp(len(GAME.action_names))
        self.logits.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    def __call__(self, observations, masks):
        logits = self.logits(torch.tensor(observations))
        return MaskedCategorical(logits, mask=torch.tensor(masks).bool()).mode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=100, help=f"of {STEPS} steps each")
    parser.add_argument("--games", type=int, default=64, help="played at once")
    arguments = parser.parse_args()

    env = GridfoundEnv(arguments.games, strict=True).append_transform(RewardSum())
    logits = mlp(len(GAME.action_names))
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
        **{name: (GROUP, name) for name in ("value", "done", "terminated")},
    )
    loss.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.9)
    optimizer = torch.optim.Adam(loss.parameters(), 2e-3)

    collector = Collector(
        env,
        actor,
        frames_per_batch=STEPS,
        total_frames=STEPS * arguments.batches,
        auto_register_policy_transforms=False,
    )
    for number, batch in enumerate(collector, 1):
        for name in ("done", "terminated"):
            batch["next", GROUP, name] = batch["next", name][:, :, None].expand(-1, -1, 4, 1)
        with torch.no_grad():
            loss.value_estimator(
                batch,
                params=loss.critic_network_params,
                target_params=loss.target_critic_network_params,
            )
        steps = batch.reshape(-1)
        for chosen in torch.randperm(len(steps)).split(MINIBATCH):
            losses = loss(steps[chosen])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        returns = steps["next", GROUP, "episode_reward"][steps["next", "done"].squeeze(-1)]
        if len(returns):
            print(f"batch {number}: {len(returns)} games, mean return {returns.mean():.2f}")
    collector.shutdown()
    torch.save(logits.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
