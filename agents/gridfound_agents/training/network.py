"""The per-parcel network in torch, and as a Stable-Baselines3 policy."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.game.settings import Settings

from ..network.features import PARCEL_ACTIONS, Features, Inputs
from ..network.player import INPUT_LIMIT, PARCEL_WIDTH, Tensors, layer_sizes

HIDDEN_LAYERS = ("actor_1", "actor_2", "critic_1", "critic_2")
# A value that seldom varies must not be blown up when it does.
LEAST_SPREAD = 0.15
ROW_MULTIPLE = 32


class Network(nn.Module):
    """The twin of `TrainedPolicy`. Its layers work in `dtype`, and keep float32 weights."""

    mean: Tensor
    gain: Tensor

    def __init__(self, charter: str, width: int) -> None:
        super().__init__()
        self.features = Features(Settings(charter=charter).ruleset)
        self.dtype = torch.float32
        self.register_buffer("mean", torch.zeros(self.features.summary_size))
        self.register_buffer("gain", torch.ones(self.features.summary_size))
        for name, sizes in layer_sizes(self.features, width).items():
            layer = nn.Linear(*sizes)
            nn.init.orthogonal_(layer.weight, {"logits": 0.01, "query": 0.1}.get(name, 1.0))
            nn.init.zeros_(layer.bias)
            self.add_module(name, layer)

    def standardise_on(self, observations: Floats, masks: Mask) -> None:
        summaries = torch.from_numpy(self.features(observations, masks).summaries)
        self.mean.copy_(summaries.mean(0))
        self.gain.copy_(1 / summaries.std(0).clamp(min=LEAST_SPREAD))

    def inputs(self, observations: Floats, masks: Mask | None = None) -> Inputs:
        summaries, picking, parcels = (
            torch.from_numpy(part).to(self.mean.device)
            for part in self.features(observations, masks)
        )
        summaries.sub_(self.mean).mul_(self.gain).clamp_(-INPUT_LIMIT, INPUT_LIMIT)
        return Inputs(summaries.to(self.dtype), picking, parcels.to(self.dtype))

    def action_logits(self, inputs: Inputs) -> Tensor:
        summaries, picking, parcels = inputs
        hidden = self._trunk("actor", _padded(summaries))
        logits = self._layer("logits", hidden)[: len(summaries)].float()
        if len(picking):
            query = self._layer("query", hidden.index_select(0, _padded(picking)))
            shift, direction = query[:, None].split(PARCEL_WIDTH, dim=2)
            rows = (self._layer("parcel", _padded(parcels)) + shift).relu_()
            scores = (rows * direction).sum(2)[: len(picking)]
            logits[:, PARCEL_ACTIONS].index_add_(0, picking, scores.float())
        return logits

    def values(self, summaries: Tensor) -> Tensor:
        # The last layer stays in float32, since advantages are small differences of values.
        hidden = self._trunk("critic", _padded(summaries))[: len(summaries)]
        return self._layer("value", hidden.float())[:, 0]

    def _layer(self, name: str, values: Tensor) -> Tensor:
        layer: Any = self._modules[name]
        weight, bias = layer.weight.to(values.dtype), layer.bias.to(values.dtype)
        return nn.functional.linear(values, weight, bias)

    def _trunk(self, name: str, values: Tensor) -> Tensor:
        return self._layer(f"{name}_2", self._layer(f"{name}_1", values).relu_()).relu_()

    def tensors(self) -> Tensors:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load(self, tensors: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(value) for name, value in tensors.items()})

    # What Stable-Baselines3 asks of an `mlp_extractor`.

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.action_logits(self.inputs(observations.cpu().numpy()))

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.values(self.inputs(observations.cpu().numpy()).summaries)[:, None]

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.inputs(observations.cpu().numpy())
        return self.action_logits(inputs), self.values(inputs.summaries)[:, None]


def _padded(rows: Tensor) -> Tensor:
    """oneDNN compiles a kernel for every new shape, so batches come in few sizes."""
    missing = -len(rows) % ROW_MULTIPLE
    return torch.cat([rows, rows.new_zeros(missing, *rows.shape[1:])]) if missing else rows


class ParcelPolicy(MaskableActorCriticPolicy):
    """The network for any `MaskablePPO`. `policy_kwargs` may give its `charter` and `width`."""

    def __init__(self, *spaces: Any, charter: str = "quick", width: int = 128, **rest: Any) -> None:
        self._charter, self._width = charter, width
        super().__init__(*spaces, **rest)

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor: Any = Network(self._charter, self._width)
        self.action_net: Any = nn.Identity()
        self.value_net: Any = nn.Identity()
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"charter": self._charter, "width": self._width}
        return super()._get_constructor_parameters() | own
