"""Trained weights as a policy. It needs only NumPy, so the base install can play it."""

import dataclasses
import functools
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridfound_env.compiling.records import Floats, Mask

from . import orders_numpy, parcels_numpy
from .made_for import MadeFor
from .pay import Pay
from .potential import Potential
from .tensor_files import Tensors

# Logits further apart than this share of their size are in the same order in any precision.
CLEAR_LEAD = 1e-3


class DefaultNetwork(Protocol):
    """A module that plays a built-in network's tensors with NumPy, in the tensors' precision."""

    TORCH_MODULE: str  # `module:Class` of the twin that is trained, made as Class(made_for, width)

    def shapes(self, made_for: MadeFor, width: int) -> dict[str, tuple[int, ...]]: ...
    def logits(self, made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> Any: ...
    def values(self, made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> Any: ...


def default_network(made_for: MadeFor) -> DefaultNetwork:
    """The network that is trained for this game, unless the user brings one."""
    return orders_numpy if made_for.orders else parcels_numpy


class GamePolicy:
    """A policy that says which game it was made for."""

    made_for: MadeFor

    @property
    def env_id(self) -> str:
        return self.made_for.interface.env_id

    @property
    def additions(self) -> tuple[str, ...]:
        return self.made_for.additions

    @property
    def orders(self) -> bool:
        return self.made_for.orders


@dataclasses.dataclass(eq=False, repr=False)
class TrainedPolicy(GamePolicy):
    """A default network's weights. It plays the likeliest action if `greedy`, or else samples.

    It chooses as the precision of its tensors would. Float32 settles most greedy choices sooner.
    """

    made_for: MadeFor
    tensors: Tensors
    width: int
    greedy: bool
    potential: Potential | None = None
    pay: Pay | None = None

    def __call__(
        self, observations: Floats, masks: Mask, seeds: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        observations, masks = np.asarray(observations), np.asarray(masks)
        if not self.greedy:
            return chosen_actions(self._logits(self.tensors, observations, masks), False, seeds)
        logits = self._logits(self._rough, observations, masks)
        actions, best = logits.argmax(axis=1), logits.max(axis=1, keepdims=True)
        close = (logits >= best - CLEAR_LEAD * (1 + abs(best))).sum(axis=1) > 1
        if close.any():
            actions[close] = self._logits(self.tensors, observations[close], masks[close]).argmax(1)
        return actions

    @property
    def unused_extras(self) -> tuple[str, ...]:
        return ("seeds",) if self.greedy else ()

    def explain(self, observations: Floats, masks: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each action's probability, and the reward that the critic expects from here on."""
        made_for, seen = self.made_for, (np.asarray(observations), np.asarray(masks))
        values = default_network(made_for).values(made_for, self.tensors, *seen)
        if self.potential is not None:
            values += self.potential(made_for.interface.observation, seen[0])
        return softmax(self._logits(self.tensors, *seen)), values

    @functools.cached_property
    def _rough(self) -> Tensors:
        # Column-major weights suit the layers' products.
        return {name: np.asfortranarray(each, np.float32) for name, each in self.tensors.items()}

    def _logits(self, tensors: Tensors, observations: Floats, masks: Mask) -> NDArray[Any]:
        logits = default_network(self.made_for).logits(self.made_for, tensors, observations, masks)
        return np.where(masks, logits, -np.inf)


def chosen_actions(
    logits: NDArray[Any], greedy: bool, seeds: ArrayLike | None
) -> NDArray[np.int64]:
    """The likeliest action of each row of masked logits, or one drawn by the row's seed."""
    if greedy:
        return logits.argmax(axis=1)
    draws = np.random.default_rng().random(len(logits)) if seeds is None else _uniform(seeds)
    return drawn(softmax(logits), draws)


def drawn(odds: NDArray[Any], draws: NDArray[np.float64]) -> NDArray[np.int64]:
    """The action of each row of probabilities on which its draw, from [0, 1), falls."""
    running = odds.cumsum(axis=1, dtype=np.float64)
    return (running <= (draws * running[:, -1])[:, None]).sum(axis=1)


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _uniform(seeds: ArrayLike) -> NDArray[np.float64]:
    """A number in [0, 1) for each seed. Consecutive seeds spread evenly too."""
    words = np.asarray(seeds).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (words >> np.uint64(12)) / 2.0**52
