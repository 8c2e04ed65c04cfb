"""The native Gymnasium vector environment: one learner in each of many games."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..batch.arrays import ALL
from ..batch.kernel import Autoreset
from ..compiling.records import Mask
from ..core.board import SEATS
from ..game.game import Game
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from ..plumbing.checks import choose
from . import common
from .lane import Lanes
from .learner import LearnerBatch, Stepped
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
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self._learner = LearnerBatch(
            num_envs, opponents, seat, threads, Settings(**settings), max_episode_steps
        )
        self._screen, self._places = Screen(render_mode), common.mask_places(mask_in)
        self._lanes = Lanes(self._learner, self._screen, self._places)
        if not isinstance(autoreset_mode, AutoresetMode):
            name = str(autoreset_mode).replace("_", "")
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(choose(name, names, "autoreset_mode"))
        self._autoreset = _AUTORESETS[autoreset_mode]
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self.render_mode = self._screen.mode
        self.num_envs = self._learner.count
        interface, with_mask = self._learner.interface, self._places.in_observation
        self.single_observation_space = common.observation_space(interface, with_mask)
        self.single_action_space = common.action_space(interface)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everywhere = np.ones(self.num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        which: Any = common.checked_options(options).get("reset_mask", ALL)
        if which is not ALL:
            which = np.asarray(which)
            if which.shape != (self.num_envs,) or which.dtype != bool:
                raise ValueError(f"reset_mask must be booleans shaped ({self.num_envs},)")
        dealt = common.seed_of_generator(self, not self._learner.is_dealt) if seed is None else seed
        vectors, masks = self._learner.reset(dealt, which, options)
        first: Any = dealt if np.ndim(dealt) == 0 else np.asarray(dealt, object)[0]  # type: ignore[arg-type]
        if first is not None and (seed is not None or self.np_random_seed != common.ASSIGNED):
            super().reset(seed=int(first))
        if self._screen.is_live:
            self.render()
        info = self._learner.infos()
        info = self._with_mask(info | {f"_{key}": self._everywhere.copy() for key in info}, masks)
        if which is not ALL:
            info = {key: values.copy() for key, values in info.items()}
            for values in info.values():
                values[~which] = 0
        return self._places.observation(vectors, masks), info

    def step(self, actions: Any) -> tuple[Any, Any, NDArray[np.bool_], NDArray[np.bool_], Info]:
        step = self._learner.step(actions, self._autoreset)
        if self._screen.is_live:
            self.render()
        info = self._with_mask(step.info, step.masks)
        if self._autoreset == Autoreset.SAME_STEP and len(step.final_rows):
            self._add_endings(info, step)
        observation = self._places.observation(step.vectors, step.masks)
        return observation, step.rewards.astype(np.float64), step.ended, step.truncated, info

    def _with_mask(self, info: Info, masks: Mask) -> Info:
        if self._places.in_info:
            info["action_mask"] = masks.copy() if self._places.in_observation else masks
            info["_action_mask"] = self._everywhere.copy()
        return info

    def _add_endings(self, info: Info, step: Stepped) -> None:
        vectors, masks = self._learner.batch.observe(step.final_rows, final=True)
        for row, vector, mask in zip(step.final_rows, vectors, masks, strict=True):
            final = self._learner.final_info(row)
            if self._places.in_info:
                final["action_mask"] = mask.copy()
            seen = self._places.observation(vector, mask)
            self._add_info(info, {"final_obs": seen, "final_info": final}, row // SEATS)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._learner.action_masks()

    def game(self, index: int) -> Game:
        """One of the live games."""
        return self._learner.game(index)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each game's attribute, called if it is a method, as in `SyncVectorEnv`."""
        found = (getattr(self._lanes[index], name) for index in range(self.num_envs))
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"give one value, or a list of {self.num_envs}, not of {len(each)}")
        for index, value in enumerate(each):
            setattr(self._lanes[index], name, value)

    def render(self) -> tuple[Any, ...] | None:
        """A frame of each game. A window shows only the first."""
        return self._lanes[0].render() if self._screen.is_live else self.call("render")

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium 1.2 closes an env as it is collected, even one that refused its settings.
        if hasattr(self, "_screen"):
            self._learner.close()
            self._screen.close()
