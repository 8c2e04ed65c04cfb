"""Unmodified `MaskablePPO` in a run folder. All that it uses of ours is public."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import Tensor

from ..network.models import Model
from ..network.parcels import ParcelModel
from ..vec_env import GridfoundVecEnv, ParcelPolicy, ShapedVecEnv
from .config import Config
from .league import Table
from .schedule import plan_at
from .team import Team
from .trainer import Learner


class StockTrainer(Learner):
    def __init__(self, config: Config, model: Model, tables: list[Table], team: Team) -> None:
        (settings,), rivals = config.settings(), tables[0].seats[1:]
        given = {**settings.as_data(), "reward": settings.reward_function or config.reward}
        if settings.regulator is not None:
            given["regulator"] = settings.regulator
        self._games = ShapedVecEnv(
            GridfoundVecEnv(config.games, rivals, **given),  # type: ignore[arg-type]
            reward=config.shaped_reward if config.shaping else "lead",
            shaping=config.shaping,
            nudge=config.nudge,
            nudge_steps=config.nudge_steps,
        )
        try:
            self._ppo = MaskablePPO(
                ParcelPolicy,
                self._games,
                learning_rate=lambda _: plan_at(config, self.steps).rate,
                n_steps=config.rollout // config.games,
                batch_size=config.batch,
                n_epochs=config.epochs,
                gamma=config.discount,
                gae_lambda=config.gae_lambda,
                clip_range=config.clip,
                vf_coef=config.value_weight,
                policy_kwargs={
                    **config.made_for._asdict(),
                    "width": config.width,
                    "standardise": True,
                },
                seed=int(np.random.default_rng(config.seed).integers(2**32)),
                device=model.device,
            )
        except MemoryError as error:
            raise ValueError(
                f"a rollout of {config.rollout:,} steps is too large for memory. {error}"
            ) from None
        network: Any = self._ppo.policy.mlp_extractor
        model = ParcelModel(config.made_for, config.width, network).to(model.device)
        super().__init__(config, model, tables, team)

    def optimiser_states(self) -> dict[str, dict[str, Tensor]]:
        states = self._ppo.policy.optimizer.state
        return {name: states[each] for name, each in self.model.module.named_parameters()}

    def deal(self, is_new: bool) -> None:
        self._games.seed(int(np.random.default_rng([self.steps, self.config.seed]).integers(2**63)))
        self._games.shaper.steps = self._ppo.num_timesteps = self.steps

    def train(self, carry_on: Callable[[], bool]) -> None:
        def between_rollouts() -> bool:
            # Its last rollout may run past the total.
            self.steps = min(self._ppo.num_timesteps, self.config.steps)
            self._ppo.ent_coef = plan_at(self.config, self.steps).entropy
            self.figures = dict(self._ppo.logger.name_to_value)
            return carry_on()

        self._ppo.set_logger(Logger(None, []))
        if left := self.config.steps - self.steps:
            watcher = _Watcher(between_rollouts)
            self._ppo.learn(left, watcher, reset_num_timesteps=False)
            if watcher.is_going:
                between_rollouts()

    def close(self) -> None:
        self._games.close()
        super().close()


class _Watcher(BaseCallback):
    def __init__(self, between_rollouts: Callable[[], bool]) -> None:
        super().__init__()
        self._between_rollouts, self.is_going = between_rollouts, True

    def _on_rollout_start(self) -> None:
        self.is_going = self._between_rollouts()

    def _on_step(self) -> bool:
        return self.is_going
