"""GRIDFOUND: four founders, one fragile grid. `docs/api.md` lists all that is public."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo

from .core.layout import Layout
from .core.regulation import RegulatorFeatures
from .core.rewards import RewardFeatures
from .envs.aec import GridfoundAECEnv
from .envs.batch import BatchEnv, BatchStep
from .envs.own_steps import PayAtOwnSteps
from .envs.parallel import GridfoundParallelEnv
from .envs.text import GridfoundTextEnv
from .game.game import Game
from .game.moves import IllegalMoveError
from .game.result import Result
from .players.asking import PlayerError
from .players.protocols import Agent, PlayerLike, Policy
from .plumbing.extras import MissingExtraError
from .replays.replay import Replay
from .text.player import TextPlayer
from .text.prompts import Prompt

__version__ = "1.2.0"
__all__ = [
    "Agent",
    "BatchEnv",
    "BatchStep",
    "Game",
    "IllegalMoveError",
    "Layout",
    "PayAtOwnSteps",
    "PlayerError",
    "Policy",
    "Prompt",
    "RegulatorFeatures",
    "Replay",
    "Result",
    "RewardFeatures",
    "TextPlayer",
    "batch_env",
    "env",
    "parallel_env",
    "text_env",
]


def env(render_mode: str | None = None, **settings: Any) -> GridfoundAECEnv:
    """The PettingZoo AEC environment, with agents `founder_0` to `founder_3`."""
    return GridfoundAECEnv(render_mode, **settings)


def parallel_env(render_mode: str | None = None, **settings: Any) -> GridfoundParallelEnv:
    """The PettingZoo Parallel environment."""
    return GridfoundParallelEnv(render_mode, **settings)


def batch_env(
    num_games: int, seats: Sequence[PlayerLike | None] = (None,) * 4, **settings: Any
) -> BatchEnv:
    """Many games as arrays. A seat of None is yours to play."""
    return BatchEnv(num_games, seats, **settings)


def text_env(
    seats: Sequence[PlayerLike | None] = (None,) * 4,
    render_mode: str | None = None,
    *,
    follow_ups: bool = False,
    **settings: Any,
) -> GridfoundTextEnv:
    """The AEC environment of prompts and replies. A seat of None is yours to play."""
    return GridfoundTextEnv(seats, render_mode, follow_ups=follow_ups, **settings)


def _in_notebook(replay: Replay) -> str | None:
    """A short video. Without the `render` extra, a notebook shows the usual text."""
    try:
        from .render.notebook import inline_video
    except MissingExtraError:
        return None
    return inline_video(replay)


# Replays lie below drawing, so the two are joined here.
Replay._repr_html_ = _in_notebook  # type: ignore[attr-defined]


def _register(env_id: str, **defaults: Any) -> None:
    gymnasium.register(
        env_id,
        entry_point="gridfound_env.envs.single:GridfoundEnv",
        vector_entry_point="gridfound_env.envs.vector:GridfoundVectorEnv",
        kwargs=defaults,
    )
    # PettingZoo has a registry from 1.27 on.
    if hasattr(pettingzoo, "register"):
        for kind, maker in (("aec", env), ("parallel", parallel_env)):
            pettingzoo.register(kind, env_id, entry_point=maker, kwargs=defaults)


_register("Gridfound-v0")
_register("GridfoundClassic-v0", charter="classic-standard")
_register("GridfoundTreaties-v0", treaties=True)
_register("GridfoundOrders-v0", orders=True)
