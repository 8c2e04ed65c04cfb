"""The per-parcel network in torch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gridfound_env.compiling.records import Floats, Mask

from .features import Inputs, MadeFor
from .models import Model, Outputs
from .player import INPUT_LIMIT, PARCEL_WIDTH, Tensors, TrainedPolicy, layer_sizes
from .scoring import add_scores, add_scores_in_torch

HIDDEN_LAYERS = ("actor_1", "actor_2", "critic_1", "critic_2")
# A value that seldom varies must not be blown up when it does.
LEAST_SPREAD = 0.15
# The share of an input's values, where it is not zero, that rescaling brings within the limit.
IN_RANGE = 0.98
ROW_MULTIPLE = 32


class ParcelNetwork(nn.Module):
    """The twin of `TrainedPolicy`. Its layers work in `dtype`, and keep float32 weights."""

    mean: Tensor
    gain: Tensor

    def __init__(self, made_for: MadeFor, width: int) -> None:
        super().__init__()
        self.made_for, self.width, self.dtype = made_for, width, torch.float32
        features = made_for.features
        self.register_buffer("mean", torch.zeros(features.summary_size))
        self.register_buffer("gain", torch.ones(features.summary_size))
        for name, sizes in layer_sizes(features, width).items():
            layer = nn.Linear(*sizes)
            nn.init.orthogonal_(layer.weight, {"logits": 0.01, "query": 0.1}.get(name, 1.0))
            nn.init.zeros_(layer.bias)
            self.add_module(name, layer)

    def standardise_on(self, observations: Floats, masks: Mask) -> None:
        summaries = torch.from_numpy(self.made_for.features(observations, masks).summaries)
        self.mean.copy_(summaries.mean(0))
        self.gain.copy_(1 / summaries.std(0, correction=0).clamp(min=LEAST_SPREAD))

    @torch.no_grad()
    def rescale_on(self, observations: Floats, masks: Mask) -> None:
        """Shrink the inputs that are clipped, and keep the first layers' answers as near as can be.

        A bid or an offer is zero in most decisions, so its spread says little of its range.
        """
        summaries = self.made_for.features(observations, masks).summaries
        summaries = torch.from_numpy(summaries).to(self.mean.device)
        standard = (summaries - self.mean) * self.gain
        reach = standard.abs().where(summaries != 0, torch.nan).nanquantile(IN_RANGE, dim=0)
        shrink = (INPUT_LIMIT / reach.nan_to_num()).clamp(max=1)
        old, new = (each.clamp(-INPUT_LIMIT, INPUT_LIMIT) for each in (standard, standard * shrink))
        slope = ((old * new).sum(0) / new.square().sum(0)).where(shrink < 1, 1)
        self.gain.mul_(shrink)
        for name in ("actor_1", "critic_1"):
            self.get_parameter(f"{name}.weight").mul_(slope)

    def encode(
        self, observations: Floats, masks: Mask | None = None, room: Inputs | None = None
    ) -> Inputs:
        inputs = self.made_for.features(observations, masks, room)
        summaries = torch.from_numpy(inputs.summaries)
        summaries.sub_(self.mean.cpu()).mul_(self.gain.cpu()).clamp_(-INPUT_LIMIT, INPUT_LIMIT)
        return inputs

    def action_logits(self, inputs: Inputs) -> Tensor:
        summaries, picking, parcels = inputs
        hidden = self._trunk("actor", summaries)
        logits = self._layer("logits", hidden, len(summaries))
        if not len(picking):
            return logits
        rows = self._padded(torch.from_numpy(picking).to(hidden.device))
        queries = self._layer("query", hidden.index_select(0, rows), len(picking))
        parcel: Any = self._modules["parcel"]
        queries = queries + nn.functional.pad(parcel.bias, (0, PARCEL_WIDTH))
        add = add_scores if logits.is_cpu else add_scores_in_torch
        return add(logits, picking, parcels, parcel.weight, queries)

    def values(self, summaries: Floats) -> Tensor:
        # The last layer stays in float32, since advantages are small differences of values.
        hidden = self._trunk("critic", summaries).float()
        return self._layer("value", hidden)[: len(summaries), 0]

    def _layer(self, name: str, values: Tensor, rows: int | None = None) -> Tensor:
        """With `rows`, the result is in float32 and without its padding."""
        layer: Any = self._modules[name]
        if values.dtype == torch.float32:
            return (values @ layer.weight.T).add_(layer.bias)
        result = nn.functional.linear(
            values, layer.weight.to(self.dtype), layer.bias.to(self.dtype)
        )
        return result if rows is None else result[:rows].float()

    def _trunk(self, name: str, summaries: Floats) -> Tensor:
        values = self._padded(torch.from_numpy(summaries).to(self.mean.device, self.dtype))
        return self._layer(f"{name}_2", self._layer(f"{name}_1", values).relu_()).relu_()

    def _padded(self, rows: Tensor) -> Tensor:
        """For bfloat16, oneDNN compiles a kernel for every new shape, so there must be few."""
        missing = 0 if self.dtype == torch.float32 else -len(rows) % ROW_MULTIPLE
        return torch.cat([rows, rows.new_zeros(missing, *rows.shape[1:])]) if missing else rows


class ParcelModel(Model):
    module: ParcelNetwork

    def __init__(self, made_for: MadeFor, width: int, module: ParcelNetwork | None = None) -> None:
        self.made_for, self.module = made_for, module or ParcelNetwork(made_for, width)
        self.summary_size = made_for.features.summary_size
        self.parcel_size = made_for.features.parcel_size

    def encode(self, observations: Floats, masks: Mask, room: Inputs | None = None) -> Inputs:
        return self.module.encode(observations, masks, room)

    def __call__(self, inputs: Inputs, masks: Mask, memory: Tensor, critic: bool = True) -> Outputs:
        values = self.module.values(inputs.summaries) if critic else memory.new_empty(0)
        return Outputs(self.module.action_logits(inputs), values, memory)

    def hidden_matrices(self) -> list[str]:
        return [f"{layer}.weight" for layer in HIDDEN_LAYERS]

    def twin(self) -> Model:
        twin = ParcelModel(self.made_for, self.module.width)
        twin.module.dtype = self.module.dtype
        return twin

    def calibrate(self, observations: Floats, masks: Mask) -> None:
        self.module.standardise_on(observations, masks)

    def rescale(self, observations: Floats, masks: Mask) -> None:
        self.module.rescale_on(observations, masks)


def widened(policy: TrainedPolicy, made_for: MadeFor) -> Tensors:
    """Its tensors for a game with more additions. New values are ignored, and new actions rare."""
    old, new = policy.made_for.ruleset, made_for.ruleset
    board = new.observation.blocks["parcels"].stop
    columns = np.arange(made_for.features.summary_size)
    blocks = [new.observation.blocks[name] for name in old.observation.blocks if name != "parcels"]
    places = np.concatenate(
        [columns[each.start - board : each.stop - board] for each in blocks]
        + [columns[new.observation.size - board :]]
    )
    actions = [new.action_numbers[name] for name in old.action_names]
    tensors = dict(policy.tensors)

    def spread(name: str, axis: int, places: Any, size: int, blank: float) -> None:
        given = np.moveaxis(tensors[name], axis, 0)
        wider = np.full((size, *given.shape[1:]), blank, given.dtype)
        wider[places] = given
        tensors[name] = np.moveaxis(wider, 0, axis)

    for name in ("mean", "gain", "actor_1.weight", "critic_1.weight"):
        spread(name, -1, places, len(columns), name == "gain")
    spread("logits.weight", 0, actions, len(new.action_names), 0)
    spread("logits.bias", 0, actions, len(new.action_names), tensors["logits.bias"].min())
    return tensors
