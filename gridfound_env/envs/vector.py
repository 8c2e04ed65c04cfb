"""The native Gymnasium vector environment: one learner in each of many games."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..batch.arrays import ALL
from ..batch.kernel import Autoreset
from ..compiling.records import Floats, Indices, Mask
from ..core.board import SEATS
from ..game.game import Game
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from ..plumbing.checks import choose
from . import common
from .learner import LearnerBatch
from .screen import RENDER_FPS, RENDER_MODES, Screen

_AUTORESETS = {
    AutoresetMode.NEXT_STEP: Autoreset.NEXT_STEP.value,
    AutoresetMode.SAME_STEP: Autoreset.SAME_STEP.value,
    AutoresetMode.DISABLED: Autoreset.OFF.value,
}
Info = dict[str, Any]


class GridfoundVectorEnv(VectorEnv[Any, Any, Any]):
    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Sequence[PlayerLike] | PlayerLike | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
        mask_in: str = "observation",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        **settings: Any,
    ) -> None:
        self._learner = LearnerBatch(num_envs, opponents, seat, threads, Settings(**settings))
        self._screen = Screen(render_mode)
        self._mask_in_observation, self._mask_in_info = common.mask_places(mask_in)
        if not isinstance(autoreset_mode, AutoresetMode):
            name = str(autoreset_mode).replace("_", "")
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(choose(name, names, "autoreset_mode"))
        self._autoreset = _AUTORESETS[autoreset_mode]
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self.render_mode = self._screen.mode
        self.num_envs = len(self._learner.batch.games)
        ruleset = self._learner.ruleset
        self.single_observation_space = common.observation_space(ruleset, self._mask_in_observation)
        self.single_action_space = common.action_space(ruleset)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everywhere = np.ones(self.num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        which: Any = (options or {}).get("reset_mask", ALL)
        if which is not ALL:
            self._learner.rows()
            which = np.asarray(which)
            if which.shape != (self.num_envs,) or which.dtype != bool:
                raise ValueError(f"reset_mask must be booleans shaped ({self.num_envs},)")
        vectors, masks = self._learner.reset(seed, which)
        if self._screen.is_live:
            self.render()
        return self._observation(vectors, masks), self._info(masks)

    def step(self, actions: Any) -> tuple[Any, Any, NDArray[np.bool_], NDArray[np.bool_], Info]:
        step = self._learner.step(actions, self._autoreset)
        if self._screen.is_live:
            self.render()
        info = self._info(step.masks)
        if len(step.final_rows):
            self._add_endings(info, step.final_rows)
        observation = self._observation(step.vectors, step.masks)
        rewards, truncated = step.rewards.astype(np.float64), np.zeros(self.num_envs, bool)
        return observation, rewards, step.ended, truncated, info

    def _observation(self, vectors: Floats, masks: Mask) -> Any:
        if self._mask_in_observation:
            return {"observation": vectors, "action_mask": masks}
        return vectors

    def _info(self, masks: Mask) -> Info:
        info = self._learner.infos()
        if self._mask_in_info:
            info["action_mask"] = masks
        return info | {f"_{key}": self._everywhere.copy() for key in info}

    def _add_endings(self, info: Info, rows: Indices) -> None:
        lanes = rows // SEATS
        if self._autoreset == Autoreset.SAME_STEP:
            vectors, masks = self._learner.batch.observe(rows, final=True)
            for index, row in enumerate(rows):
                final = self._learner.final_info(row)
                if self._mask_in_info:
                    final["action_mask"] = masks[index].copy()
                seen = self._observation(vectors[index], masks[index])
                self._add_info(info, {"final_obs": seen, "final_info": final}, lanes[index])
            return
        for key, values in self._learner.final_infos(rows).items():
            if key not in info:
                info[key] = np.zeros(self.num_envs, values.dtype)
                info[key][lanes], info[f"_{key}"] = values, self._learner.batch.ended.copy()

    def action_masks(self) -> NDArray[np.bool_]:
        return self._learner.batch.observe(self._learner.rows())[1] != 0

    def game(self, index: int) -> Game:
        """One of the live games."""
        return self._learner.batch.game(range(len(self._learner.rows()))[index])

    def render(self) -> tuple[Any, ...] | None:
        """A frame of each game. A window shows only the first."""
        rows = self._learner.rows()
        if self._screen.is_live:
            return self._screen.render(self.game(0), rows[0])
        return tuple(self._screen.render(self.game(row // SEATS), row % SEATS) for row in rows)

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium 1.2 closes an env as it is collected, even one that refused its settings.
        if hasattr(self, "_screen"):
            self._learner.close()
            self._screen.close()
