"""The default network for orders in torch. `orders_numpy` is its twin, which plays the weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gridfound_env.core.yields import GOODS

from .devices import linear, padded
from .features import PARCEL_ACTIONS
from .made_for import MadeFor
from .orders_numpy import BLOCKS, PARCEL_WIDTH, heads_of, layer_sizes

# A value that seldom varies must not be blown up when it does.
LEAST_SPREAD = 0.25


class OrdersNetwork(nn.Module):
    """The default network for orders: `(observations, masks)` to logits and values.

    A residual trunk reads all but the parcels, and each parcel is scored against a query from it.
    No input is clipped. Its layers work in `dtype`, and keep float32 weights.
    """

    hidden_layers = "first", *BLOCKS
    # The heads start near zero, and at the trunk's rate would take most of a short run to grow.
    head_rate = 2.5
    mean: Tensor
    gain: Tensor
    parts: Tensor

    def __init__(self, made_for: MadeFor, width: int = 128) -> None:
        super().__init__()
        self.made_for, self.dtype = made_for, torch.float32
        sizes, heads = layer_sizes(made_for, width), heads_of(made_for)
        self.register_buffer("mean", torch.zeros(sizes["first"][0]))
        self.register_buffer("gain", torch.ones(sizes["first"][0]))
        self.register_buffer("parts", torch.tensor(heads.parts), persistent=False)
        for name, size in sizes.items():
            self.add_module(name, nn.Linear(*size))
        priors = {"plain": heads.plain_prior, "trading": np.tile(heads.prior, GOODS), "query": 0}
        for name, prior in priors.items():
            layer: Any = self._modules[name]
            layer.weight.data *= 0.05
            layer.bias.data[:] = torch.tensor(prior)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        layout, heads = self.made_for.interface.observation, heads_of(self.made_for)
        inputs, rows = (self._summaries(observations) - self.mean).mul_(self.gain), len(masks)
        hidden = self._layer("first", padded(inputs.to(self.dtype), self.dtype)).relu_()
        for block in BLOCKS:
            hidden = hidden + self._layer(block, hidden).relu_()
        plain, by_good = (self._layer(name, hidden)[:rows].float() for name in ("plain", "trading"))
        hidden = hidden[:rows].float()
        good = layout.feature(observations, "market", "good")
        trading = (by_good.view(len(good), GOODS, -1) * good[..., None]).sum(1) @ self.parts
        first = heads.trading.start - PARCEL_ACTIONS.stop
        passing, before, after = plain.split([1, first, len(heads.plain_prior) - first - 1], 1)
        staying, trades = trading.split([1, trading.shape[1] - 1], 1)
        scores = self._parcel_scores(layout.block(observations, "parcels"), masks, hidden)
        logits = torch.cat([passing + staying, scores, before, trades, after], 1)
        return logits, self._layer("value", hidden)[:, 0]

    def calibrate(self, observations: Tensor, masks: Tensor) -> None:
        """Standardise the inputs by their mean and spread in this sample."""
        summaries = self._summaries(observations)
        self.mean.copy_(summaries.mean(0))
        self.gain.copy_(1 / summaries.std(0, correction=0).clamp(min=LEAST_SPREAD))

    def _summaries(self, observations: Tensor) -> Tensor:
        return observations[:, self.made_for.interface.observation.blocks["parcels"].stop :]

    def _parcel_scores(self, parcels: Tensor, masks: Tensor, hidden: Tensor) -> Tensor:
        """Few decisions name a parcel, so only those are scored."""
        picking = masks[:, PARCEL_ACTIONS].any(1).nonzero()[:, 0]
        shift, weights = self._layer("query", hidden.index_select(0, picking)).split(
            PARCEL_WIDTH, 1
        )
        rows = (self._layer("parcel", parcels.index_select(0, picking)) + shift[:, None]).relu_()
        scores = (rows * weights[:, None]).sum(2)
        return scores.new_zeros(parcels.shape[:2]).index_copy_(0, picking, scores)

    def _layer(self, name: str, values: Tensor) -> Tensor:
        return linear(self._modules[name], values)
