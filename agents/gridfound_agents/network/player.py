"""Trained weights as a policy. It needs only NumPy, so the base install can play it."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridfound_env.compiling.records import Floats, Mask

from .features import PARCEL_ACTIONS, Features, Inputs, MadeFor
from .potential import Potential

Tensors = Mapping[str, NDArray[Any]]

PARCEL_WIDTH = 32
# Standardised inputs are held within this many spreads of their mean.
INPUT_LIMIT = 5.0
# Logits further apart than this share of their size are in the same order in any precision.
CLEAR_LEAD = 1e-3


def layer_sizes(features: Features, width: int) -> dict[str, tuple[int, int]]:
    """Each linear layer's inputs and outputs."""
    return {
        "actor_1": (features.summary_size, width),
        "actor_2": (width, width),
        "logits": (width, features.actions),
        "query": (width, 2 * PARCEL_WIDTH),
        "parcel": (features.parcel_size, PARCEL_WIDTH),
        "critic_1": (features.summary_size, width),
        "critic_2": (width, width // 2),
        "value": (width // 2, 1),
    }


def tensor_shapes(features: Features, width: int) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(("mean", "gain"), (features.summary_size,))
    for name, (inputs, outputs) in layer_sizes(features, width).items():
        shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    return shapes


class TrainedPolicy:
    """Plays the likeliest action if `greedy`, and otherwise samples.

    It chooses as the precision of its tensors would. Float32 settles most greedy choices sooner.
    """

    def __init__(
        self,
        tensors: Tensors,
        charter: str,
        greedy: bool,
        potential: Potential | None = None,
        additions: tuple[str, ...] = (),
    ) -> None:
        self.tensors, self.charter, self.greedy = tensors, charter, greedy
        self.potential, self.additions = potential, additions
        self.made_for = MadeFor(charter, additions)
        self.env_id = self.made_for.ruleset.env_id
        self._features = self.made_for.features

    @property
    def width(self) -> int:
        return len(self.tensors["actor_1.bias"])

    def __call__(
        self, observations: Floats, masks: Mask, seeds: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        if not self.greedy:
            return chosen_actions(self.masked_logits(observations, masks), False, seeds)
        logits = self._rough.masked_logits(observations, masks)
        actions, best = logits.argmax(axis=1), logits.max(axis=1, keepdims=True)
        close = (logits >= best - CLEAR_LEAD * (1 + abs(best))).sum(axis=1) > 1
        if close.any():
            given = np.asarray(observations)[close], np.asarray(masks)[close]
            actions[close] = self.masked_logits(*given).argmax(axis=1)
        return actions

    @functools.cached_property
    def _rough(self) -> "TrainedPolicy":
        # Column-major weights suit the products in `_layer`.
        tensors = {name: np.asfortranarray(each, np.float32) for name, each in self.tensors.items()}
        return TrainedPolicy(tensors, self.charter, True, None, self.additions)

    def masked_logits(self, observations: Floats, masks: Mask) -> NDArray[Any]:
        return self._logits(self._inputs(observations, masks), masks)

    def explain(self, observations: Floats, masks: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each action's probability, and the reward that the critic expects from here on."""
        inputs = self._inputs(observations, masks)
        values = self._layer("value", self._trunk("critic", inputs.summaries))[:, 0]
        if self.potential is not None:
            values += self.potential(self.made_for.ruleset.observation, np.asarray(observations))
        return softmax(self._logits(inputs, masks)), values

    def _inputs(self, observations: Floats, masks: Mask) -> Inputs:
        inputs = self._features(observations, np.asarray(masks))
        standard = (inputs.summaries - self.tensors["mean"]) * self.tensors["gain"]
        return inputs._replace(summaries=standard.clip(-INPUT_LIMIT, INPUT_LIMIT))

    def _layer(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        result = values @ self.tensors[f"{name}.weight"].T
        result += self.tensors[f"{name}.bias"]
        return result

    def _trunk(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        for layer in (f"{name}_1", f"{name}_2"):
            values = np.maximum(self._layer(layer, values), 0)
        return values

    def _logits(self, inputs: Inputs, masks: Mask) -> NDArray[Any]:
        summaries, picking, parcels = inputs
        hidden = self._trunk("actor", summaries)
        logits = self._layer("logits", hidden)
        if len(picking):
            query = self._layer("query", hidden[picking])
            rows = self._layer("parcel", parcels.reshape(-1, parcels.shape[2]))
            rows = rows.reshape(len(picking), -1, PARCEL_WIDTH)
            rows += query[:, None, :PARCEL_WIDTH]
            scores = np.maximum(rows, 0, out=rows) @ query[:, PARCEL_WIDTH:, None]
            logits[picking, PARCEL_ACTIONS] += scores[..., 0]
        return np.where(masks, logits, -np.inf)

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.tensors, self.charter, self.greedy, self.potential, self.additions
        return TrainedPolicy, parts


def chosen_actions(
    logits: NDArray[Any], greedy: bool, seeds: ArrayLike | None
) -> NDArray[np.int64]:
    """The likeliest action of each row of masked logits, or one drawn by the row's seed."""
    if greedy:
        return logits.argmax(axis=1)
    draws = np.random.default_rng().random(len(logits)) if seeds is None else _uniform(seeds)
    running = softmax(logits).cumsum(axis=1, dtype=np.float64)
    return (running <= (draws * running[:, -1])[:, None]).sum(axis=1)


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _uniform(seeds: ArrayLike) -> NDArray[np.float64]:
    """A number in [0, 1) for each seed. Consecutive seeds spread evenly too."""
    words = np.asarray(seeds).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (words >> np.uint64(12)) / 2.0**52
