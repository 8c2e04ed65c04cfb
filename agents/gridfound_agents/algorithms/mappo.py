"""MAPPO: PPO whose advantages come from a critic on the whole state, from each seat's side.

Only training reads the state, so the weights play as any others do. The model's own value head
is fitted to the same targets, for search and reviews.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta
from torch import Tensor, nn

from gridfound_env.compiling.records import Floats

from .. import runs
from ..learn import Batch, Decisions, Optimiser, Rollout
from ..network.orders import LEAST_SPREAD
from ..runs.keys import Word
from ..weights import MAX_WIDTH
from . import ppo

ROWS_AT_ONCE = 4096


@dataclass
class Config(ppo.Config):
    trainer: Word = "mappo"
    critic_width: Annotated[int, Meta(ge=2, le=MAX_WIDTH)] = 128


class CentralCritic:
    """Two layers on the state. Its parcel rows are left out: they are most of its width."""

    def __init__(self, run: runs.Run[Config]) -> None:
        layout, width = run.config.made_for.interface.state, run.config.critic_width
        self._run, self._read = run, slice(layout.blocks["parcels"].stop, layout.size)
        size = layout.size - self._read.start
        layers = nn.Linear(size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        self._network = nn.Sequential(*layers, nn.Linear(width, 1)).to(run.device)
        self._optimiser = Optimiser(self._network, run.group)
        # Each input's mean and spread in the first rollout.
        self._scale = torch.ones(2, size, device=run.device)
        run.keep(critic=self._network, critic_optimiser=self._optimiser, critic_scale=self._scale)

    def states(self, decisions: Decisions) -> Floats:
        return decisions.states()[:, self._read]

    @torch.no_grad()
    def values(self, rollout: Rollout) -> Floats:
        states, group = torch.from_numpy(rollout["state"]).to(self._run.device), self._run.group
        if not self._run.steps:
            spread, mean = torch.std_mean(states, 0, correction=0)
            self._scale[:] = group.total(torch.stack([mean, spread.clamp(min=LEAST_SPREAD)]))
            self._scale /= group.size
        parts = states.split(ROWS_AT_ONCE)
        return np.concatenate([self._estimate(each).numpy(force=True) for each in parts])

    def fit(self, batch: Batch, rate: float) -> Tensor:
        loss = (self._estimate(batch["state"]) - batch["target"]).square().mean()
        loss.backward()
        self._optimiser.step(rate)
        return loss

    def _estimate(self, states: Tensor) -> Tensor:
        mean, spread = self._scale
        return self._network((states - mean).div_(spread))[:, 0]


def learn(run: runs.Run[Config]) -> None:
    critic = CentralCritic(run)
    ppo.learn(run, {"state": critic.states}, critic=critic)


ALGORITHM = runs.Algorithm("mappo", Config, learn)
train = ALGORITHM.train
