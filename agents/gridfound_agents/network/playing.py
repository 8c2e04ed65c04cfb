"""A torch network as a policy."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.players.lookup import as_player
from gridfound_env.players.protocols import Player

from .models import Model
from .pay import Pay
from .player import GamePolicy, chosen_actions, softmax
from .potential import Potential


class NetworkPolicy(GamePolicy):
    """A live model as a policy. It plays the likeliest action if `greedy`, or else samples.

    It keeps a memory for each game id, and clears it where an episode starts. Without ids, each
    row is a game's first decision.
    """

    def __init__(
        self, model: Model, greedy: bool, potential: Potential | None = None, pay: Pay | None = None
    ) -> None:
        self.model, self.greedy, self.potential, self.pay = model, greedy, potential, pay
        self.made_for = model.made_for
        # Explaining a decision must not disturb playing it.
        self._playing, self._explaining = _Memories(model), _Memories(model)

    def __call__(
        self,
        observations: Floats,
        masks: Mask,
        game_ids: ArrayLike | None = None,
        episode_starts: ArrayLike | None = None,
        seeds: ArrayLike | None = None,
    ) -> NDArray[np.int64]:
        logits, _ = self._think(observations, masks, self._playing, game_ids, episode_starts)
        return chosen_actions(logits, self.greedy, seeds)

    @property
    def unused_extras(self) -> tuple[str, ...]:
        for_memory = () if self.model.memory_size else ("game_ids", "episode_starts")
        return (*for_memory, "seeds") if self.greedy else for_memory

    def seated(self, name: str) -> Player:
        return as_player(self, name, self.made_for.ruleset)

    def explain(
        self,
        observations: Floats,
        masks: Mask,
        game_ids: ArrayLike | None = None,
        episode_starts: ArrayLike | None = None,
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each action's probability, and the reward that the critic expects from here on."""
        memories = self._explaining
        logits, values = self._think(observations, masks, memories, game_ids, episode_starts)
        if self.potential is not None:
            layout = self.made_for.interface.observation
            values = values + self.potential(layout, np.asarray(observations))
        return softmax(logits), values

    @torch.no_grad()
    def _think(
        self, observations: Floats, masks: Mask, memories: "_Memories", ids: Any, starts: Any
    ) -> tuple[Floats, Floats]:
        model, masks = self.model, np.asarray(masks)
        remembers = model.memory_size and ids is not None
        memory = memories.read(ids, starts) if remembers else None
        inputs = model.inputs(observations, masks)
        logits, values, memory = model(*inputs, memory, critic=memories is self._explaining)
        if remembers:
            memories.write(memory)
        return np.where(masks, logits.numpy(force=True), -np.inf), values.numpy(force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkPolicy, (self.model, self.greedy, self.potential, self.pay)


class _Memories:
    def __init__(self, model: Model) -> None:
        self._model, self._table = model, model.blank_memory(0)
        self._places: dict[int, int] = {}
        self._rows: list[int] = []

    def read(self, ids: ArrayLike, starts: ArrayLike | None) -> Tensor:
        places = self._places
        self._rows = [places.setdefault(each, len(places)) for each in np.asarray(ids).tolist()]
        if len(places) > len(self._table):
            self._table = torch.cat([self._table, self._model.blank_memory(len(places))])
        memory = self._table[self._rows]
        if starts is not None:
            memory[torch.tensor(np.asarray(starts, bool))] = 0
        return memory

    def write(self, memory: Tensor) -> None:
        """For the ids that were last read."""
        self._table[self._rows] = memory
