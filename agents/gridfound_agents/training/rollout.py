"""A rollout buffer for seats that decide at different times."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gridfound_env.compiling.records import Floats, Indices
from gridfound_env.core.board import CELLS

from ..network.features import Inputs
from .network import Network

# Where a decision's successor would be, if its game has ended, or has yet to come back to it.
ENDED, PENDING = -1, -2


class Choices(NamedTuple):
    forbidden: Tensor  # [decision, action]
    actions: Tensor
    log_probs: Tensor
    advice: Tensor


class Batch(NamedTuple):
    inputs: Inputs
    choices: Choices
    advantages: Tensor
    returns: Tensor


class Rollout:
    """Decisions in the order made, each linked to its own seat's next one.

    A decision earns all that its seat is paid until then, whoever acts in between.
    """

    def __init__(self, capacity: int, streams: int, network: Network) -> None:
        features, self._device = network.features, network.mean.device

        def empty(*shape: int, dtype: torch.dtype = network.dtype) -> Tensor:
            return torch.empty(capacity, *shape, dtype=dtype, device=self._device)

        self._summaries = empty(features.summary_size)
        self._parcels = empty(CELLS, features.parcel_size)
        self._parcels_at = empty(dtype=torch.int64)
        self._choices = Choices(
            empty(features.actions, dtype=torch.bool),
            *(empty(dtype=dtype) for dtype in (torch.int64, torch.float32, torch.int64)),
        )
        self._rewards = np.zeros(capacity, np.float32)
        self._potentials = np.zeros(capacity, np.float32)
        self._nudges = np.zeros(capacity, np.float32)
        self._next = np.zeros(capacity, np.int64)
        self._latest = np.zeros(streams, np.int64)
        self.reset()

    def reset(self) -> None:
        self.size = self._parcels_held = 0
        self._turns: list[slice] = []
        self._latest[:], self._next[:], self._rewards[:] = ENDED, PENDING, 0
        self._parcels_at[:] = -1

    def add(
        self,
        streams: Indices,
        inputs: Inputs,
        choices: Choices,
        potentials: Floats | float = 0,
        nudges: Floats | float = 0,
    ) -> None:
        """A rise in `potentials` by a seat's next decision is a reward, taken back at the end.

        A rise in `nudges` is a reward to keep. It is also added straight to the advantage, where
        the critic cannot learn to cancel it.
        """
        turn = slice(self.size, self.size + len(streams))
        held = slice(self._parcels_held, self._parcels_held + len(inputs.picking))
        self._summaries[turn], self._parcels[held] = inputs.summaries, inputs.parcels
        self._parcels_at[turn][inputs.picking] = torch.arange(
            held.start, held.stop, device=self._device
        )
        for stored, new in zip(self._choices, choices, strict=True):
            stored[turn] = new
        self._potentials[turn], self._nudges[turn] = potentials, nudges
        places, earlier = np.arange(turn.start, turn.stop), self._latest[streams]
        self._next[earlier[earlier != ENDED]] = places[earlier != ENDED]
        self._latest[streams] = places
        self._turns.append(turn)
        self.size, self._parcels_held = turn.stop, held.stop

    def pay(self, rewards: Floats, ended: NDArray[np.bool_]) -> None:
        """One reward and one flag for every stream."""
        waiting = self._latest != ENDED
        self._rewards[self._latest[waiting]] += rewards[waiting]
        self._next[self._latest[waiting & ended]] = ENDED
        self._latest[ended] = ENDED

    def values(self, network: Network, batch: int) -> Floats:
        parts = self._summaries[: self.size].split(batch)
        return torch.cat([network.values(part) for part in parts]).cpu().numpy()

    def finish(
        self, values: Floats, discount: float, gae_lambda: float, critic_lambda: float
    ) -> None:
        """The critic looks further ahead, or a long game's end would take too long to reach it."""
        self.usable = np.flatnonzero(self._next[: self.size] != PENDING)
        following = self._next[: self.size]
        rises = np.where(following >= 0, self._nudges[following] - self._nudges[: self.size], 0)
        self._rewards[: self.size] += rises
        self.advantages = self._advantages(values, discount, gae_lambda) + rises
        self.returns = values + self._advantages(values, discount, critic_lambda)

    def _advantages(self, values: Floats, discount: float, decay: float) -> Floats:
        """A PENDING decision has none, and only lends its value to those before it."""
        # The extra entries stand for PENDING and ENDED.
        worth = np.append(values + self._potentials[: self.size], [0, 0])
        advantages = np.zeros(len(worth))
        for turn in reversed(self._turns):
            following = self._next[turn]
            ahead = worth[following] + decay * advantages[following]
            advantage = self._rewards[turn] + discount * ahead - worth[turn]
            advantages[turn] = np.where(following == PENDING, 0, advantage)
        return advantages[: self.size].astype(np.float32)

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """The usable decisions, shuffled, in equal batches of about `size`."""
        advantages, returns, order = (
            torch.from_numpy(array).to(self._device)
            for array in (self.advantages, self.returns, rng.permutation(self.usable))
        )
        for chosen in order.tensor_split(max(round(len(order) / size), 1)):
            if len(chosen) > 1:
                places = self._parcels_at[chosen]
                picking = (places >= 0).nonzero()[:, 0]
                parcels = self._parcels.index_select(0, places[picking])
                yield Batch(
                    Inputs(self._summaries.index_select(0, chosen), picking, parcels),
                    Choices(*(stored.index_select(0, chosen) for stored in self._choices)),
                    advantages[chosen],
                    returns[chosen],
                )
