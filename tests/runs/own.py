"""What a user might bring: networks, rewards, players and a regulator."""

import os

import numpy as np
import torch
from torch import nn


class Plain(nn.Module):
    def __init__(self, observation_size, action_count):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_size, 32), nn.LayerNorm(32), nn.ReLU())
        self.logits, self.value = nn.Linear(32, action_count), nn.Linear(32, 1)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.logits(hidden).masked_fill(~masks, -torch.inf), self.value(hidden)[:, 0]


class Remembering(nn.Module):
    memory_size = 4

    def __init__(self, observation_size, action_count):
        super().__init__()
        self.cell, self.logits = nn.GRUCell(8, 4), nn.Linear(4, action_count)
        # It shares its name with a group of a checkpoint's tensors.
        self.network = nn.Parameter(torch.full((4,), 3.0))

    def forward(self, observations, masks, memory):
        memory = self.cell(observations[:, 720:728], memory)
        return 3 * self.logits(memory), memory @ self.network, memory


class Column(Plain):
    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits, values[:, None]


class Undefined(Plain):
    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits * torch.nan, values


class Steep(Plain):
    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits, (0 * values).sqrt()


class Actor(Plain):
    def forward(self, observations, masks):
        return super().forward(observations, masks)[0]


class Causal(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.register_buffer("mask", nn.Transformer.generate_square_subsequent_mask(4))


class Lazy(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.body[0] = nn.LazyLinear(32)


class Dropping(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.body.append(nn.Dropout(0.5))


class Normalising(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.body[1] = nn.BatchNorm1d(32)


class Noisy(Plain):
    def forward(self, observations, masks):
        return super().forward(nn.functional.dropout(observations), masks)


class Large(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.more = nn.Parameter(torch.zeros(17_000_000))


class Unstored(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.scales = torch.randn(observation_size)

    def forward(self, observations, masks):
        return super().forward(observations * self.scales, masks)


class Complex(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.register_buffer("turns", torch.ones(2, dtype=torch.complex64))


class Halved(Plain):
    def __init__(self, observation_size, action_count):
        super().__init__(observation_size, action_count)
        self.more = nn.Embedding(2, 2, dtype=torch.bfloat16)


class InPlace(Plain):
    """It plays, but has no gradient."""

    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits, values.tanh().mul_(2)


class Unsized(Remembering):
    memory_size = 0


def thrift(features):
    return features.valuation_change / 1000 - 0.1 * features.shortages


def per_game(features):
    return features.ended[:, 0]


def only_for_the_leader(features):
    """It fails in any process that the tests' own has started."""
    return thrift(features) * (1 if os.environ["LEADER"] == str(os.getpid()) else np.nan)


def grant(features):
    return np.full(features.cash.shape, 5000)


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def first(observations, masks):
    return masks.argmax(axis=1)
