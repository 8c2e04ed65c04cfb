"""The trainer's shaping and nudge, as rewards that any library can learn from."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from numpy.typing import ArrayLike

from gridfound_env import Layout
from gridfound_env.compiling.records import Floats
from gridfound_env.plumbing.checks import choose, whole

from .network.nudge import building_progress, can_nudge
from .network.potential import SHARES, Potential


class Shaper:
    """Extra rewards for a batch of seats, worked out from what they observe.

    `shaping` weighs a potential for `reward`, which adds nothing over a whole game. `nudge` pays
    whenever a seat gets further toward its next pod than it has yet been in this game. It fades to
    nothing over `nudge_steps`, counted over all rows, and `steps` says how many have passed.
    """

    def __init__(
        self,
        reward: str = "lead",
        shaping: float = 0.8,
        nudge: float = 1.5,
        nudge_steps: int = 2_000_000,
    ) -> None:
        for name, weight in (("shaping", shaping), ("nudge", nudge)):
            if not isinstance(weight, int | float) or not 0 <= weight < np.inf:
                raise ValueError(f"{name} must be a number that is not negative, not {weight!r}")
        self.potential = Potential(shaping, choose(reward, SHARES, "shaped reward"))
        self._nudge, self._nudge_steps = nudge, whole(nudge_steps, "nudge_steps", 0, 2**63)
        self.steps = 0
        self._layout: Layout | None = None
        # Each row's potential, and the furthest that it has got toward a pod.
        self._before: Any = 0

    def reset(self, layout: Layout, observations: Any, which: ArrayLike = True) -> None:
        """These are the first observations of new games, in all rows or `which`."""
        self._layout, vectors = layout, _vectors(observations)
        potential, _, furthest = self.measure(layout, vectors, np.inf)
        chosen, now = _by_row(which, vectors), np.array([potential, furthest])
        self._before = now if chosen.all() else np.where(chosen, now, self._before)

    def __call__(self, observations: Any, ended: ArrayLike) -> Floats:
        """What to add to each row's reward for the step that led to these observations.

        They are `[row, value]` or `[game, seat, value]`, and `ended` goes by their first axis.
        Where a game has ended, the observation may be its last or the next game's first.
        """
        if self._layout is None:
            raise RuntimeError("call reset before the first step")
        vectors, (was, furthest) = _vectors(observations), self._before
        ended = _by_row(ended, vectors)
        furthest = np.where(ended, np.inf, furthest)
        potential, nudge, furthest = self.measure(self._layout, vectors, furthest)
        self._before, self.steps = np.array([potential, furthest]), self.steps + len(ended)
        extra = np.where(ended, 0, potential) - was + nudge
        return extra.astype(np.float32).reshape(vectors.shape[:-1])

    def measure(self, layout: Layout, vectors: Floats, furthest: Any) -> tuple[Any, Any, Any]:
        """Each row's potential, its nudge, and how far it has now got toward a pod.

        `furthest` is the last of these from before, or infinity at a game's first decision.
        """
        vectors = vectors.reshape(-1, layout.size)
        potential = progress = np.zeros(len(vectors), np.float32)
        if self.potential.shaping:
            potential = self.potential(layout, vectors)
        if not (self._nudge and self.steps < self._nudge_steps and can_nudge(layout)):
            return potential, progress, progress
        progress = building_progress(layout, vectors)
        furthest = np.where(np.isinf(furthest), progress, furthest)
        # The trainer counts from the end of imitation, before which there is no nudge.
        weight = self._nudge * (1 - self.steps / self._nudge_steps) if self.steps >= 0 else 0
        nudge = weight * np.maximum(progress - furthest, 0)
        return potential, nudge, np.maximum(progress, furthest)


def _vectors(observations: Any) -> Floats:
    if isinstance(observations, Mapping):
        observations = observations.get("observation", observations.get("obs"))
    return np.atleast_2d(observations)


def _by_row(flags: ArrayLike, vectors: Floats) -> Any:
    """Flags for the first axes of `vectors`, as one for each vector."""
    return np.broadcast_to(np.transpose(flags), vectors.shape[-2::-1]).T.ravel()


class ShapedReward(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """For `gymnasium.make`. It takes a `Shaper`'s arguments, and counts only its own steps."""

    def __init__(self, env: gymnasium.Env[Any, Any], **shaping: Any) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, **shaping)
        super().__init__(env)
        self.shaper = Shaper(**shaping)

    def reset(self, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**arguments)
        self.shaper.reset(self.get_wrapper_attr("game").layout, observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        extra = float(self.shaper(observation, terminated or truncated)[0])
        return observation, float(reward) + extra, terminated, truncated, info


class ShapedVectorReward(VectorWrapper):
    """For `gymnasium.make_vec`, in any autoreset mode. It takes a `Shaper`'s arguments."""

    def __init__(self, env: VectorEnv[Any, Any, Any], **shaping: Any) -> None:
        super().__init__(env)
        self.shaper = Shaper(**shaping)
        self._games: Any = env.unwrapped
        if not hasattr(self._games, "game"):
            raise ValueError("this wraps the native vector env. Wrap single envs in ShapedReward")
        # Games that have ended, and have yet to be dealt again.
        self._over = np.zeros(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        which = (options or {}).get("reset_mask", True)
        observations, infos = self.env.reset(seed=seed, options=options)
        self.shaper.reset(self._games.game(0).layout, observations, which)
        self._over &= np.logical_not(which)
        return observations, infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        ended = terminated | truncated
        rewards = rewards + self.shaper(observations, ended | self._over) * ~self._over
        mode = self.metadata["autoreset_mode"]
        if mode != AutoresetMode.SAME_STEP:
            self._over = ended | (self._over & (mode == AutoresetMode.DISABLED))
        return observations, rewards, terminated, truncated, infos
