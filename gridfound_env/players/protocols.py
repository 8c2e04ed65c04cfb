"""The two kinds of player that a user writes, and what holds a seat."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from numpy.typing import ArrayLike

from ..compiling.records import Floats, Mask
from ..game.game import Game

# What a policy is also given, by keyword, if it names them. Each has one value for each row.
EXTRAS = ("game_ids", "episode_starts", "seeds")
# The same for an agent.
AGENT_EXTRAS = ("game_id", "episode_start", "events")


@runtime_checkable
class Policy(Protocol):
    """Maps a batch of observations and masks to one action for each row.

    It may also name `game_ids`, `episode_starts` and `seeds` as parameters.
    """

    def __call__(self, observations: Floats, masks: Mask, /) -> ArrayLike: ...


@runtime_checkable
class Agent(Protocol):
    """Chooses from a redealt copy of the game, which it may search and spoil.

    It returns an action's index or name, or an exact command as `(name, arguments)`. It may also
    name `game_id`, `episode_start` and `events` as parameters, and have a method `close`.
    """

    def act(self, game: Game, seat: int, /) -> int | str | tuple[str, Mapping[str, Any]]: ...


PlayerLike = str | os.PathLike[str] | Policy | Agent | Callable[..., ArrayLike]


@dataclass(frozen=True)
class Player:
    """Whatever holds a seat. Exactly one of `pilot`, `policy`, `agent` and `parts` is set."""

    name: str
    pilot: int | None = None
    policy: Callable[..., ArrayLike] | None = None
    agent: Agent | None = None
    extras: tuple[str, ...] = ()
    additions: tuple[str, ...] = ()  # those whose values and actions a policy is handed
    orders: bool = False  # it is asked for orders, which are then carried out for it
    concurrency: int = 1  # how many of its decisions an agent may be asked at once, on threads
    parts: tuple[tuple[str, "Player"], ...] = ()  # of a shared seat: who plays each
    shares_seat: bool = False  # it is one of those

    @property
    def members(self) -> list["Player"]:
        """Those who decide: the players of its parts, or else itself."""
        return list({each.name: each for _, each in self.parts}.values()) or [self]

    @property
    def acts_together(self) -> bool:
        """Whether it is an agent that takes many games' decisions in one call."""
        return hasattr(self.agent, "act_together") and not self.extras

    @property
    def listens(self) -> bool:
        return any("events" in each.extras for each in self.members)


def close_players(players: Iterable[Player | None]) -> None:
    """Call each agent's `close`, if it has one, once however many seats it held."""
    agents = {id(one.agent): one.agent for each in players if each for one in each.members}
    for agent in agents.values():
        if callable(close := getattr(agent, "close", None)):
            close()
