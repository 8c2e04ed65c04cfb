"""Our networks as policies for Stable-Baselines3's `MaskablePPO`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

import gridfound_env
from gridfound_env.game.settings import Settings

from ..learn.actions import draw_actions, entropy_and_log_probs
from ..learn.games import FIRST_TRAINING_SEED
from ..network.made_for import MadeFor
from ..network.models import Model
from ..network.parcels import ParcelNetwork

SAMPLED_GAMES, SAMPLED_TURNS = 16, 600


class _Extracting(nn.Module):
    """What an `mlp_extractor` must offer, given a `forward` to logits and values."""

    # Those of the call in progress, if it has any.
    masks: Tensor | None = None

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self(observations)[1]


class Extractor(_Extracting, ParcelNetwork):
    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        logits, values = ParcelNetwork.forward(self, observations, self.masks)
        return logits, values[:, None]


class _ModelExtractor(_Extracting):
    def __init__(self, model: Model) -> None:
        super().__init__()
        # Only the parameters are registered, so that the module is never put in train mode.
        self._model, self.weights = model, nn.ParameterList(model.module.parameters())

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        shape = len(observations), len(self._model.made_for.interface.action_names)
        logits, values, _ = self._model(
            observations, observations.new_ones(shape, dtype=torch.bool)
        )
        return logits, values[:, None]


class ExtractorPolicy(MaskableActorCriticPolicy):
    """A policy that is nothing but its `extractor`."""

    def __init__(self, *spaces: Any, extractor: _Extracting, **rest: Any) -> None:
        self._extractors = (extractor,)
        super().__init__(*spaces, **rest)

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor: Any = self._extractors[0]
        self.action_net: Any = nn.Identity()
        self.value_net: Any = nn.Identity()
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        return self._masked(super().forward, obs, deterministic, action_masks)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        return self._masked(super().evaluate_actions, obs, actions, action_masks)

    def _masked(self, method: Any, observations: Tensor, second: Any, masks: Any) -> Any:
        if masks is not None:
            self.mlp_extractor.masks = torch.as_tensor(masks).reshape(len(observations), -1)
        try:
            return method(observations, second, masks)
        finally:
            self.mlp_extractor.masks = None


class ModelPolicy(ExtractorPolicy):
    """A run's model. It visits only legal actions, where the stock distribution reads all."""

    def __init__(self, *spaces: Any, model: Model, rng: np.random.Generator, **rest: Any) -> None:
        super().__init__(*spaces, extractor=_ModelExtractor(model), **rest)
        self._model, self._rng = model, rng

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        masks = torch.as_tensor(action_masks, dtype=torch.bool, device=obs.device)
        logits, values, _ = self._model(obs, masks)
        best = (
            logits.where(masks, -torch.inf).argmax(1).numpy(force=True) if deterministic else None
        )
        actions, log_probs = map(torch.from_numpy, draw_actions(logits, masks, self._rng, best))
        return actions, values[:, None], log_probs

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        logits, values, _ = self._model(obs, masks := action_masks.bool())
        entropy, log_probs = entropy_and_log_probs(logits, masks, actions)
        return values[:, None], log_probs, entropy


class ParcelPolicy(ExtractorPolicy):
    """The per-parcel network for any `MaskablePPO`.

    `policy_kwargs` may give its `charter`, `additions` and `width`. With `standardise`, its inputs
    are scaled by their spread in a few scripted games.
    """

    def __init__(
        self,
        *spaces: Any,
        charter: str = "quick",
        width: int = 128,
        additions: Sequence[str] = (),
        standardise: bool = False,
        **rest: Any,
    ) -> None:
        settings = Settings(charter=charter, **dict.fromkeys(additions, True))
        self._made_for, self._width = MadeFor.of(settings), width
        super().__init__(*spaces, extractor=Extractor(self._made_for, width), **rest)
        if standardise:
            self.mlp_extractor.calibrate(*_scripted_decisions(settings))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        charter, additions = self._made_for.charter, self._made_for.additions
        own = {"charter": charter, "additions": additions, "width": self._width}
        return super()._get_constructor_parameters() | own


def _scripted_decisions(settings: Settings) -> tuple[Tensor, Tensor]:
    batch = gridfound_env.batch_env(SAMPLED_GAMES, **settings.of_play())
    step, observations, masks = batch.reset(FIRST_TRAINING_SEED), [], []
    for turn in range(SAMPLED_TURNS):
        if turn % 7 == 0:
            observations.append(step.observations[step.acting])
            masks.append(step.masks[step.acting])
        step = batch.step(batch.suggest(settings.ruleset.default_table[-1]))
    return torch.tensor(np.concatenate(observations)), torch.tensor(np.concatenate(masks))
