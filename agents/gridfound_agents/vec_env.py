"""The native batch as a Stable-Baselines3 `VecEnv`, and our network as its policy."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gridfound_env import Game
from gridfound_env.batch.arrays import ALL
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.core.board import SEATS
from gridfound_env.core.chance import next_seed
from gridfound_env.envs import common
from gridfound_env.envs.lane import LaneEnv, Lanes
from gridfound_env.envs.learner import LearnerBatch, Stepped
from gridfound_env.envs.screen import Screen
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import signed_seed
from gridfound_env.plumbing.extras import needs

from .shaping import Shaper

with needs("train"):
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvWrapper

    from .integrations.sb3 import ParcelPolicy

__all__ = ["GridfoundVecEnv", "ParcelPolicy", "ShapedVecEnv"]

Infos = list[dict[str, Any]]
_MASK_ONLY_ON_REQUEST = common.MaskPlaces(in_observation=False, in_info=False)


class GridfoundVecEnv(common.OwnsItsArrays, VecEnv):
    """One learner in each of `num_envs` games, as in a `DummyVecEnv` of monitored `Gridfound-v0`s.

    Without `mask_in`, observations are flat vectors and masks come only from `action_masks`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Sequence[PlayerLike] | PlayerLike | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
        threads: int = 1,
        mask_in: str | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self._learner = LearnerBatch(
            num_envs, opponents, seat, threads, Settings(**settings), max_episode_steps
        )
        self._places = _MASK_ONLY_ON_REQUEST if mask_in is None else common.mask_places(mask_in)
        self._screen = Screen(render_mode)
        self._lanes = Lanes(self._learner, self._screen, self._places)
        count, first = self._learner.count, self._lanes[0]
        super().__init__(count, first.observation_space, first.action_space)
        self.metadata = dict(first.metadata)
        self._returns, self._lengths = np.zeros(count), np.zeros(count, np.int64)
        self._made_at = time.time()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Hash the seed, so that runs 0 and 1 share no game with each other or with evaluation."""
        # Like Stable-Baselines3's own, it falls back on NumPy's global generator.
        first = np.random.randint(2**32, dtype=np.int64) if seed is None else seed
        hashed = next_seed(signed_seed(first)) % 2**64 & ~(common.MAX_GAMES - 1)
        self._seeds = [hashed + lane for lane in range(self.num_envs)]
        return self._seeds

    def reset(self) -> Any:
        first = self._options[0]
        vectors, masks = self._learner.reset(self._seeds, ALL, first)
        for index, options in enumerate(self._options):
            if options != first:
                seeds, which = self._learner.seeds(), np.arange(self.num_envs) == index
                vectors, masks = self._learner.reset(seeds, which, options)
        for index, seed in enumerate(self._seeds):
            if seed is not None:
                gymnasium.Env.reset(self._lanes[index], seed=seed)
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = self._infos(masks)
        return self._seen(vectors, masks)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Floats, NDArray[np.bool_], Infos]:
        step = self._learner.step(self._actions, Autoreset.SAME_STEP.value)
        self._returns += step.rewards
        self._lengths += 1
        infos = self._infos(step.masks)
        if len(step.final_rows):
            self._add_endings(infos, step)
        dones = step.ended | step.truncated
        for info, is_cut in zip(infos, (dones & ~step.ended).tolist(), strict=True):
            info["TimeLimit.truncated"] = is_cut
        return self._seen(step.vectors, step.masks), step.rewards, dones, infos

    def _seen(self, vectors: Floats, masks: Mask) -> Any:
        if self._screen.is_live:
            self._lanes[0].render()
        return self._places.observation(vectors, masks)

    def _infos(self, masks: Mask) -> Infos:
        columns = self._learner.infos()
        pairs = zip(columns["seat"].tolist(), columns["illegal_actions"].tolist(), strict=True)
        infos: Infos = [{"seat": seat, "illegal_actions": count} for seat, count in pairs]
        if self._places.in_info:
            for info, mask in zip(infos, masks.copy(), strict=True):
                info["action_mask"] = mask
        return infos

    def _add_endings(self, infos: Infos, step: Stepped) -> None:
        finals = self._learner.batch.observe(step.final_rows, final=True)
        for row, vector, mask in zip(step.final_rows, *finals, strict=True):
            lane, info = row // SEATS, self._learner.final_info(row)
            if self._places.in_info:
                info["action_mask"] = mask.copy()
            if "won" in info:
                info["is_success"] = info["won"]
            info["terminal_observation"] = self._places.observation(vector, mask)
            info["episode"] = {
                "r": float(self._returns[lane]),
                "l": int(self._lengths[lane]),
                "t": round(time.time() - self._made_at, 6),
            }
            self.reset_infos[lane], infos[lane] = infos[lane], info
            self._returns[lane], self._lengths[lane] = 0, 0

    def action_masks(self) -> NDArray[np.bool_]:
        return self._learner.action_masks()

    def game(self, index: int) -> Game:
        """One of the live games."""
        return self._learner.game(index)

    def get_images(self) -> list[Any]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"images need rgb_array, not {self.render_mode}", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def close(self) -> None:
        self._learner.close()
        self._screen.close()

    def _chosen(self, indices: VecEnvIndices) -> list[LaneEnv]:
        return [self._lanes[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Each game's attribute, or where games have none of that name, the batch's."""
        lanes = self._chosen(indices)
        return [getattr(lane if hasattr(lane, attr_name) else self, attr_name) for lane in lanes]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for lane in self._chosen(indices):
            setattr(lane, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        chosen = list(self._get_indices(indices))
        # MaskablePPO asks at every step, so all the masks come from one call.
        if method_name == "action_masks":
            return list(self.action_masks()[chosen])
        if method_name == "reset":
            self._returns[chosen], self._lengths[chosen] = 0, 0
        return [getattr(lane, method_name)(*args, **kwargs) for lane in self._chosen(chosen)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        # It reports episodes as `Monitor` does, which is what `evaluate_policy` asks about.
        return [issubclass(Monitor, wrapper_class) for _ in self._get_indices(indices)]


class ShapedVecEnv(VecEnvWrapper):
    """A `GridfoundVecEnv` with a `Shaper`'s rewards added. It takes that class's arguments."""

    def __init__(self, venv: VecEnv, **shaping: Any) -> None:
        super().__init__(venv)
        self.shaper = Shaper(**shaping)
        if not isinstance(games := venv.unwrapped, GridfoundVecEnv):
            raise ValueError("this wraps a GridfoundVecEnv. Wrap single envs in ShapedReward")
        self._games = games

    def reset(self) -> Any:
        observations = self.venv.reset()
        self.shaper.reset(self._games.game(0).layout, observations)
        return observations

    def step_wait(self) -> tuple[Any, Floats, NDArray[np.bool_], Infos]:
        observations, rewards, ended, infos = self.venv.step_wait()
        return observations, rewards + self.shaper(observations, ended), ended, infos
