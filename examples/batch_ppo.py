"""Self-play PPO in plain PyTorch, on the native batch. One network gives every seat's orders.

python examples/batch_ppo.py --updates 200
python evaluate.py --policy examples/batch_ppo.py:Trained --opponents random random random
"""

import argparse

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import gridfound_env

WEIGHTS = "batch_ppo.pt"
STEPS, EPOCHS, MINIBATCH = 64, 1, 512
LEARNING_RATE, TRACE, CLIP, ENTROPY = 3e-3, 0.9, 0.2, 0.01
GAME = gridfound_env.Game(orders=True)
# Orders such as `claim:power` find their own parcel, so the network can skip the map.
MAP_SIZE = GAME.layout.blocks["parcels"].stop


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        first = nn.Linear(GAME.layout.size - MAP_SIZE, 128)
        self.trunk = nn.Sequential(first, nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, len(GAME.action_names)), nn.Linear(128, 1)

    def forward(self, observations, masks):
        hidden = self.trunk(observations)
        odds = self.actor(hidden).masked_fill(masks == 0, -torch.inf).softmax(-1)
        return Categorical(odds, validate_args=False), self.critic(hidden).squeeze(-1)


def inputs(observations, masks):
    return torch.tensor(observations[..., MAP_SIZE:]), torch.tensor(masks)


def advantages_of(rewards, values, acting, ended, last_values):
    """GAE for arrays shaped `[step, game, seat]`, without discount, since every game ends.

    A seat is paid at steps where it does not act. That pay goes to its latest decision.
    """
    advantages = torch.zeros_like(rewards)
    pay, trace, following = torch.zeros_like(last_values), 0, last_values
    for step in reversed(range(len(rewards))):
        goes_on = ~ended[step, :, None]
        pay, trace, following = rewards[step] + pay * goes_on, trace * goes_on, following * goes_on
        advantages[step] = pay + following - values[step] + TRACE * trace
        trace = torch.where(acting[step], advantages[step], trace)
        following = torch.where(acting[step], values[step], following)
        pay = pay * ~acting[step]
    return advantages


@torch.no_grad()
def collect(env, network, now):
    """The decisions of the next steps, the games that ended in them, and the last step."""
    rows, history, results = [], [], []
    for _ in range(STEPS):
        acting = torch.from_numpy(now.acting)
        observations, masks = inputs(now.observations[now.acting], now.masks[now.acting])
        actions, values = torch.zeros(acting.shape, dtype=torch.long), torch.zeros(acting.shape)
        choices, values[acting] = network(observations, masks)
        actions[acting] = choices.sample()
        rows.append((observations, masks, actions[acting], choices.log_prob(actions[acting])))
        now = env.step(actions.numpy())
        history.append((torch.tensor(now.rewards), values, acting, torch.tensor(now.terminated)))
        results += now.results.values()
    rewards, values, acting, ended = map(torch.stack, zip(*history, strict=True))
    _, last_values = network(*inputs(now.observations, now.masks))
    advantages = advantages_of(rewards, values, acting, ended, last_values)[acting]
    decisions = *map(torch.cat, zip(*rows, strict=True)), advantages, advantages + values[acting]
    return decisions, results, now


def improve(network, optimizer, decisions):
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(decisions[0])).split(MINIBATCH):
            observations, masks, actions, old, gains, returns = (each[chosen] for each in decisions)
            gains = (gains - gains.mean()) / (gains.std(correction=0) + 1e-8)
            choices, values = network(observations, masks)
            ratios = (choices.log_prob(actions) - old).exp()
            surrogate = torch.minimum(gains * ratios, gains * ratios.clamp(1 - CLIP, 1 + CLIP))
            errors = (values - returns) ** 2
            optimizer.zero_grad()
            (0.5 * errors - surrogate - ENTROPY * choices.entropy()).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()


class Trained:
    """The saved network, as a policy that `evaluate.py` can score."""

    orders = True

    def __init__(self):
        self.network = Network()
        self.network.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    @torch.no_grad()
    def __call__(self, observations, masks):
        return self.network(*inputs(observations, masks))[0].mode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=200)
    parser.add_argument("--games", type=int, default=64, help="played at once")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    torch.manual_seed(arguments.seed)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    env = gridfound_env.batch_env(arguments.games, orders=True, reward="lead", strict=True)
    # Evaluation keeps to seeds below 2**63.
    now = env.reset(seed=2**63 + arguments.seed * arguments.games)
    for update in range(1, arguments.updates + 1):
        decisions, results, now = collect(env, network, now)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - (update - 1) / arguments.updates)
        improve(network, optimizer, decisions)
        if results:
            mean = np.mean([result.valuations for result in results])
            print(f"update {update}: {len(results)} games, mean valuation {mean:.0f}")
    torch.save(network.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
