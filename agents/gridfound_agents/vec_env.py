"""The native batch as a Stable-Baselines3 `VecEnv`, and our network as its policy."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gridfound_env import Game
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.compiling.records import Floats
from gridfound_env.core.board import SEATS
from gridfound_env.core.chance import next_seed
from gridfound_env.envs import common
from gridfound_env.envs.learner import LearnerBatch
from gridfound_env.envs.screen import Screen
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import signed_seed
from gridfound_env.plumbing.extras import needs

with needs("train"):
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

    from .training.network import ParcelPolicy

__all__ = ["GridfoundVecEnv", "ParcelPolicy"]


class GridfoundVecEnv(VecEnv):
    """One learner in each of `num_envs` games. It takes what `Gridfound-v0` takes.

    Observations are flat vectors, and masks come from `action_masks`. The `info` of a game's last
    step holds its result, and the `episode` entry that Stable-Baselines3 logs.
    """

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Sequence[PlayerLike] | PlayerLike | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
        threads: int = 1,
        **settings: Any,
    ) -> None:
        self._learner = LearnerBatch(num_envs, opponents, seat, threads, Settings(**settings))
        self._screen = Screen(render_mode)
        self.render_mode = self._screen.mode
        ruleset, count = self._learner.ruleset, len(self._learner.batch.games)
        super().__init__(
            count, common.vector_space(ruleset.observation), common.action_space(ruleset)
        )
        self._returns, self._lengths = np.zeros(count), np.zeros(count, np.int64)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Hash the seed, so that runs 0 and 1 share no game with each other or with evaluation."""
        first = common.following_seed(seed, None)
        hashed = next_seed(signed_seed(first)) % 2**64 & ~(common.MAX_GAMES - 1)
        self._seeds = [hashed + lane for lane in range(self.num_envs)]
        return self._seeds

    def reset(self) -> Floats:
        vectors, self._masks = self._learner.reset(self._seeds)
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return vectors

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, NDArray[np.bool_], list[dict[str, Any]]]:
        step = self._learner.step(self._actions, Autoreset.SAME_STEP.value)
        self._masks = step.masks
        self._returns += step.rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        finals, _ = self._learner.batch.observe(step.final_rows, final=True)
        for row, final in zip(step.final_rows, finals, strict=True):
            lane, info = row // SEATS, self._learner.final_info(row)
            infos[lane] = info | {
                "terminal_observation": final,
                "TimeLimit.truncated": False,
                "is_success": info["won"],
                "episode": {"r": float(self._returns[lane]), "l": int(self._lengths[lane])},
            }
            self._returns[lane], self._lengths[lane] = 0, 0
        return step.vectors, step.rewards, step.ended, infos

    def action_masks(self) -> NDArray[np.bool_]:
        self._learner.rows()
        return self._masks != 0

    def game(self, index: int) -> Game:
        """One of the live games."""
        return self._learner.batch.game(range(len(self._learner.rows()))[index])

    def get_images(self) -> list[Any]:
        rows = self._learner.rows()
        return [self._screen.render(self.game(row // SEATS), row % SEATS) for row in rows]

    def close(self) -> None:
        self._learner.close()
        self._screen.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError("the games of a batch have no attributes of their own to set")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the games of a batch offer action_masks, not {method_name}")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        # It reports episodes as `Monitor` does, which is what `evaluate_policy` asks about.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]
