"""The per-parcel network in torch. `parcels_numpy` is its twin, which plays the weights."""

import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gridfound_env import Layout
from gridfound_env.core.board import CELLS, HUB, MANHATTAN

from .devices import linear, padded
from .features import DISTANCE, INPUT_LIMIT, Inputs, features_of
from .made_for import MadeFor
from .parcels_numpy import PARCEL_WIDTH, layer_sizes
from .scoring import add_scores, add_scores_in_torch
from .tensor_files import Tensors

# A value that seldom varies must not be blown up when it does.
LEAST_SPREAD = 0.15


class ParcelNetwork(nn.Module):
    """The default network: `(observations, masks)` to logits and values.

    Its layers work in `dtype`, and keep float32 weights.
    """

    hidden_layers = "actor_1", "actor_2", "critic_1", "critic_2"
    mean: Tensor
    gain: Tensor

    def __init__(self, made_for: MadeFor, width: int = 128) -> None:
        super().__init__()
        self.made_for, self.dtype = made_for, torch.float32
        features = features_of(made_for)
        self.register_buffer("mean", torch.zeros(features.summary_size))
        self.register_buffer("gain", torch.ones(features.summary_size))
        for name, sizes in layer_sizes(features, width).items():
            layer = nn.Linear(*sizes)
            nn.init.orthogonal_(layer.weight, {"logits": 0.01, "query": 0.1}.get(name, 1.0))
            nn.init.zeros_(layer.bias)
            self.add_module(name, layer)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        inputs = self._standardised(observations, masks)
        # The last layer stays in float32, since advantages are small differences of values.
        values = self._layer("value", self._trunk("critic", inputs.summaries).float())
        return self._logits(inputs), values[: len(observations), 0]

    def action_logits(self, observations: Tensor, masks: Tensor | None = None) -> Tensor:
        """The logits alone, which is all that playing needs."""
        return self._logits(self._standardised(observations, masks))

    def calibrate(self, observations: Tensor, masks: Tensor) -> None:
        """Standardise the inputs by their mean and spread in this sample."""
        summaries = self.summaries(observations, masks)
        self.mean.copy_(summaries.mean(0))
        self.gain.copy_(1 / summaries.std(0, correction=0).clamp(min=LEAST_SPREAD))

    def summaries(self, observations: Tensor, masks: Tensor) -> Tensor:
        """What the first layers read, before it is standardised."""
        inputs = features_of(self.made_for)(observations.numpy(force=True), masks.numpy(force=True))
        return observations.new_tensor(inputs.summaries)

    def _standardised(self, observations: Tensor, masks: Tensor | None) -> Inputs:
        """On a CPU, only the decisions whose mask allows a parcel get their parcel rows."""
        if not observations.is_cpu:
            return self._standardised_in_torch(observations)
        legal = None if masks is None else masks.numpy()
        scales = self.mean.numpy(), self.gain.numpy()
        inputs = features_of(self.made_for)(observations.numpy(), legal, scales)
        return inputs._replace(summaries=torch.from_numpy(inputs.summaries))

    def _standardised_in_torch(self, observations: Tensor) -> Inputs:
        inputs = features_in_torch(self.made_for.ruleset.observation, observations)
        inputs.summaries.sub_(self.mean).mul_(self.gain).clamp_(-INPUT_LIMIT, INPUT_LIMIT)
        return inputs

    def _logits(self, inputs: Inputs) -> Tensor:
        summaries, picking, parcels = inputs
        hidden = self._trunk("actor", summaries)
        logits = self._layer("logits", hidden, len(summaries))
        if not len(parcels):
            return logits
        if picking is not None:
            hidden = hidden.index_select(0, padded(torch.from_numpy(picking), self.dtype))
        parcel: Any = self._modules["parcel"]
        queries = self._layer("query", hidden, len(parcels))
        queries = queries + nn.functional.pad(parcel.bias, (0, PARCEL_WIDTH))
        if picking is None:
            return add_scores_in_torch(logits, parcels, parcel.weight, queries)
        return add_scores(logits, picking, parcels, parcel.weight, queries)

    def _layer(self, name: str, values: Tensor, rows: int | None = None) -> Tensor:
        """With `rows`, the result is in float32 and without its padding."""
        result = linear(self._modules[name], values)
        return result if rows is None else result[:rows].float()

    def _trunk(self, name: str, summaries: Tensor) -> Tensor:
        values = padded(summaries.to(self.dtype), self.dtype)
        return self._layer(f"{name}_2", self._layer(f"{name}_1", values).relu_()).relu_()


def features_in_torch(layout: Layout, observations: Tensor) -> Inputs:
    """What `Features` gives, on any device, with parcel rows for every decision."""
    beside, distance = _board(observations.device)
    rows, is_hub = layout.block(observations, "parcels"), distance[HUB, :, None] == 0
    owner, service, focus = (
        layout.feature(observations, "parcels", name) for name in ("owner", "service", "focus")
    )
    own = owner[..., :1] > 0
    empty, free = own & (service == 0).all(2, True), ~is_hub & (owner == 0).all(2, True)
    focused = focus[..., 0].argmax(1).where(focus.any(1)[:, 0], HUB)
    distances = distance[HUB, :, None], distance[focused, :, None]
    facts = torch.broadcast_tensors(beside @ empty.float() > 0, empty, free, *distances, is_hub)
    columns = rows, beside @ rows / 2, (beside @ (own * service)).clamp(max=1), *facts
    parcels = torch.cat(columns, 2)
    in_focus = parcels.take_along_dim(focused[:, None, None], 1)[:, 0]
    pooled = (parcels * empty).amax(1), (rows * free).amax(1), (rows * free).sum(1) * 8 / CELLS
    others = observations[:, layout.blocks["parcels"].stop :]
    return Inputs(torch.cat([others, in_focus, *pooled], 1), None, parcels)


@functools.cache
def _board(device: torch.device) -> tuple[Tensor, Tensor]:
    """Which cells touch, and how far apart they are."""
    return torch.tensor(MANHATTAN == 1, device=device).float(), torch.tensor(DISTANCE).to(device)


def widened(tensors: Tensors, was: MadeFor, made_for: MadeFor) -> Tensors:
    """The tensors for a game with more additions. New values are ignored, and new actions rare."""
    old, new = was.ruleset, made_for.ruleset
    board = new.observation.blocks["parcels"].stop
    columns = np.arange(features_of(made_for).summary_size)
    blocks = [new.observation.blocks[name] for name in old.observation.blocks if name != "parcels"]
    places = np.concatenate(
        [columns[each.start - board : each.stop - board] for each in blocks]
        + [columns[new.observation.size - board :]]
    )
    actions = [new.action_numbers[name] for name in old.action_names]
    wide = dict(tensors)

    def spread(name: str, axis: int, places: Any, size: int, blank: float) -> None:
        given = np.moveaxis(tensors[name], axis, 0)
        wider = np.full((size, *given.shape[1:]), blank, given.dtype)
        wider[places] = given
        wide[name] = np.moveaxis(wider, 0, axis)

    for name in ("mean", "gain", "actor_1.weight", "critic_1.weight"):
        spread(name, -1, places, len(columns), name == "gain")
    spread("logits.weight", 0, actions, len(new.action_names), 0)
    spread("logits.bias", 0, actions, len(new.action_names), tensors["logits.bias"].min())
    return wide
