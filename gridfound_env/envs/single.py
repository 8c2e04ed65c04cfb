"""The Gymnasium environment: one learner against three opponents."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..batch.kernel import Autoreset
from ..compiling.records import Floats, Mask
from ..game.game import Game
from ..game.moves import action_number
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from . import common
from .learner import LearnerBatch
from .screen import RENDER_FPS, RENDER_MODES, Screen


class GridfoundEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponents: Sequence[PlayerLike] | PlayerLike | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
        mask_in: str = "observation",
        **settings: Any,
    ) -> None:
        self._learner = LearnerBatch(1, opponents, seat, 1, Settings(**settings))
        self._screen = Screen(render_mode)
        self._mask_in_observation, self._mask_in_info = common.mask_places(mask_in)
        ruleset = self._learner.ruleset
        self.render_mode = self._screen.mode
        self.observation_space = common.observation_space(ruleset, self._mask_in_observation)
        self.action_space = common.action_space(ruleset)

    @property
    def seat(self) -> int:
        """The learner's seat in this game."""
        return int(self._learner.rows()[0])

    @property
    def game(self) -> Game:
        self._learner.rows()
        return self._learner.batch.game(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        vectors, masks = self._learner.reset(None if seed is None else [seed])
        super().reset(seed=None if seed is None else int(seed))
        return self._seen(vectors, masks, {"seat": self.seat, "illegal_actions": 0})

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        learner, seat = self._learner, self.seat
        if not learner.batch.deciding[0, seat]:
            raise RuntimeError("the game is over: call reset()")
        step = learner.step([action_number(learner.ruleset, action)], Autoreset.OFF.value)
        if ended := bool(step.ended[0]):
            info = learner.final_info(seat)
        else:
            info = {"seat": seat, "illegal_actions": int(learner.batch.lanes["illegal"][0, seat])}
        observation, info = self._seen(step.vectors, step.masks, info)
        return observation, float(step.rewards[0]), ended, False, info

    def _seen(self, vectors: Floats, masks: Mask, info: dict[str, Any]) -> tuple[Any, Any]:
        if self._screen.is_live:
            self.render()
        self._mask = masks[0] != 0
        if self._mask_in_info:
            info["action_mask"] = masks[0].copy()
        if self._mask_in_observation:
            return {"observation": vectors[0], "action_mask": masks[0]}, info
        return vectors[0], info

    def action_masks(self) -> NDArray[np.bool_]:
        """For MaskablePPO."""
        self._learner.rows()
        return self._mask.copy()

    def render(self) -> Any:
        return self._screen.render(self.game, self.seat)

    def close(self) -> None:
        self._screen.close()
