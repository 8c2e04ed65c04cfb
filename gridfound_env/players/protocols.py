"""The two kinds of player that a user writes, and what holds a seat."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from ..compiling.records import Floats, Mask
from ..game.game import Game

# What a policy is also given, by keyword, if it names them. Each has one value for each row.
EXTRAS = ("game_ids", "episode_starts", "seeds")


@runtime_checkable
class Policy(Protocol):
    """Maps a batch of observations and masks to one action for each row.

    It may also name `game_ids`, `episode_starts` and `seeds` as parameters.
    """

    def __call__(self, observations: Floats, masks: Mask, /) -> ArrayLike: ...


@runtime_checkable
class Agent(Protocol):
    """Chooses from a redealt copy of the game, which it may search and spoil."""

    def act(self, game: Game, seat: int, /) -> int | str: ...


PlayerLike = str | os.PathLike[str] | Policy | Agent | Callable[..., ArrayLike]


@dataclass(frozen=True)
class Player:
    """Whatever holds a seat. Exactly one of `pilot`, `policy` and `agent` is set."""

    name: str
    pilot: int | None = None
    policy: Callable[..., ArrayLike] | None = None
    agent: Agent | None = None
    extras: tuple[str, ...] = ()
