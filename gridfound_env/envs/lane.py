"""One game of a batch as a Gymnasium env: what a vector env's `get_attr` and `call` reach."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..batch.arrays import ALL
from ..compiling.records import Floats, Mask
from ..core.board import SEATS
from ..game.game import Game
from . import common
from .learner import LearnerBatch
from .screen import RENDER_FPS, RENDER_MODES, Screen


class LaneEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self, learner: LearnerBatch, index: int, screen: Screen, places: common.MaskPlaces
    ) -> None:
        self._learner, self._index, self._screen, self._places = learner, index, screen, places
        self.render_mode = screen.mode
        self.observation_space = common.observation_space(learner.interface, places.in_observation)
        self.action_space = common.action_space(learner.interface)

    @property
    def seat(self) -> int:
        """The learner's seat in this game."""
        return int(self._learner.rows()[self._index]) % SEATS

    @property
    def game(self) -> Game:
        return self._learner.game(self._index)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        learner = self._learner
        dealt = common.seed_of_generator(self, not learner.is_dealt) if seed is None else seed
        which = ALL if learner.count == 1 else np.arange(learner.count) == self._index
        vectors, masks = learner.reset([dealt] * learner.count, which, options)
        if seed is not None or self.np_random_seed != common.ASSIGNED:
            super().reset(seed=None if dealt is None else int(dealt))
        return self._seen(vectors, masks, {"seat": self.seat, "illegal_actions": 0})

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        raise RuntimeError("the games of a vector env are stepped together, by its own step()")

    def _seen(self, vectors: Floats, masks: Mask, info: dict[str, Any]) -> tuple[Any, Any]:
        if self._screen.is_live:
            self.render()
        if self._places.in_info:
            info["action_mask"] = masks[self._index].copy()
        return self._places.observation(vectors[self._index], masks[self._index]), info

    def state(self) -> Floats:
        """For a central critic, from the learner's side."""
        return self.game.state(self.seat)

    def action_masks(self) -> NDArray[np.bool_]:
        """For MaskablePPO."""
        return self._learner.action_masks([self._index])[0]

    def render(self) -> Any:
        """A window shows only a batch's first game."""
        if self._screen.is_live and self._index:
            return None
        return self._screen.render(self.game, self.seat)

    def close(self) -> None:
        self._screen.close()


class Lanes:
    """A batch's games as envs, each made when it is first wanted."""

    def __init__(self, learner: LearnerBatch, screen: Screen, places: common.MaskPlaces) -> None:
        self._learner, self._screen, self._places = learner, screen, places
        self._made: dict[int, LaneEnv] = {}

    def __len__(self) -> int:
        return self._learner.count

    def __getitem__(self, index: int) -> LaneEnv:
        index = range(len(self))[index]
        if index not in self._made:
            self._made[index] = LaneEnv(self._learner, index, self._screen, self._places)
        return self._made[index]
