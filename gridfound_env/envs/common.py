"""What the environments share: spaces, seeds and the checks on batches of actions."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..compiling.records import Floats, Mask
from ..core.chance import next_seed
from ..core.interface import Interface
from ..core.layout import Layout
from ..game.settings import Settings
from ..plumbing.checks import MAX_SEED, choose, signed_seed, whole

MAX_GAMES = 2**20
# What Gymnasium gives as `np_random_seed` once `np_random` has been assigned.
ASSIGNED = -1
NOT_RESET = "call reset() before using the environment"


class OwnsItsArrays:
    """joblib and Ray unpickle arrays as read-only views, which compiled code cannot take."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = np.array(value) if isinstance(value, np.ndarray) else value


class MaskPlaces(NamedTuple):
    in_observation: bool
    in_info: bool

    def observation(self, vectors: Floats, masks: Mask) -> Any:
        return {"observation": vectors, "action_mask": masks} if self.in_observation else vectors


def mask_places(mask_in: object) -> MaskPlaces:
    place = choose(mask_in, ("observation", "info", "both"), "mask_in")
    return MaskPlaces(place != "info", place != "observation")


def checked_options(options: object) -> Mapping[str, Any]:
    """Unknown keys are allowed, since the official checkers send some."""
    if options is not None and not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict, not {type(options).__name__}")
    return options or {}


def settings_for(settings: Settings, options: object) -> Settings:
    """The settings of the games that one `reset` deals."""
    rules = checked_options(options).get("rules")
    return settings if rules is None else settings.with_rules(rules)


def game_index(index: object, count: int) -> int:
    return whole(index, "the game's index", -count, count - 1) % count


def vector_space(layout: Layout) -> spaces.Box:
    return spaces.Box(np.zeros_like(layout.high), layout.high.copy(), dtype=np.float32)


def observation_space(interface: Interface, with_mask: bool) -> spaces.Space[Any]:
    vector = vector_space(interface.observation)
    if not with_mask:
        return vector
    mask = spaces.Box(0, 1, (len(interface.action_names),), np.int8)
    return spaces.Dict({"observation": vector, "action_mask": mask})


def action_space(interface: Interface) -> spaces.Discrete[Any]:
    return spaces.Discrete(len(interface.action_names))


def following_seed(asked: object, previous: int | None) -> int:
    """The seed asked for, or else the one after the previous game's, or else a fresh one."""
    if asked is not None:
        return whole(asked, "seed", 0, MAX_SEED)
    return next_seed(signed_seed(secrets.randbits(64) if previous is None else previous)) % 2**64


def seed_of_generator(env: Any, is_first: bool) -> int | None:
    """What a Gymnasium env's reset takes when it is given no seed. None goes on from the last.

    A generator that the user assigned decides the games. Otherwise the first seed is fresh, and
    becomes `np_random_seed`, so that the run can be repeated.
    """
    if env.np_random_seed == ASSIGNED:
        return following_seed(None, int(env.np_random.integers(2**63)))
    return following_seed(None, None) if is_first else None


def lane_seeds(asked: Any, previous: Iterable[int] | None, count: int) -> list[int]:
    """`seed + lane` for one seed, or a list's own seeds."""
    if asked is None:
        asked = [None] * count
    elif np.ndim(asked) == 0:
        first = whole(asked, "seed", 0, MAX_SEED)
        return [(first + lane) % 2**64 for lane in range(count)]
    if len(asked) != count:
        raise ValueError(f"give one seed, or a list of {count}, not of {len(asked)}")
    before = [None] * count if previous is None else [int(seed) % 2**64 for seed in previous]
    return [following_seed(seed, last) for seed, last in zip(asked, before, strict=True)]


def whole_actions(actions: Any, shape: tuple[int, ...]) -> NDArray[np.int64]:
    array = np.asarray(actions)
    if array.shape != shape or array.dtype.kind not in "iu":
        raise ValueError(
            f"actions must be integers shaped {shape}, not {array.dtype} shaped {array.shape}"
        )
    return array.astype(np.int64, order="C")


def checked_actions(
    interface: Interface, actions: Any, shape: tuple[int, ...]
) -> NDArray[np.int64]:
    array = whole_actions(actions, shape)
    # A negative number is huge when unsigned, so one comparison checks both ends.
    if array.view(np.uint64).max() >= len(interface.action_names):
        wrong = array[(array < 0) | (array >= len(interface.action_names))][0]
        raise ValueError(
            f"actions must be from 0 to {len(interface.action_names) - 1}, not {wrong}"
        )
    return array
