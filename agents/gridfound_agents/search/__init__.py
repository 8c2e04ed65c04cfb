"""`search:PLAYER`: a network that plays orders, thinking each one through by playing it out."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from gridfound_env import Game
from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.game.game import engine_of
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.values import parse_value

from .guide import Guide, Network
from .race import best_orders
from .worlds import joined

DEFAULT_WORLDS = 8
MAX_WORLDS = 1024


class Search:
    """Tries the network's orders in up to `worlds` redeals, and gives the best.

    It keeps no memory. Its luck comes from the seed of the redealt game that it is handed.
    """

    orders = True

    def __init__(self, network: Network, worlds: int = DEFAULT_WORLDS) -> None:
        self.worlds = whole(worlds, "a search's worlds", 1, MAX_WORLDS)
        self.guide = Guide(network)
        self.network = self.guide.policy
        self.env_id, self.additions = self.network.env_id, self.network.additions

    def act(self, game: Game, seat: int) -> int:
        return self.act_together([game], [seat])[0]

    def act_together(self, games: Sequence[Game], seats: Sequence[int]) -> list[int]:
        """The orders that `act` would give one by one, at less cost."""
        for game, seat in zip(games, seats, strict=True):
            if not engine_of(game).settings.orders or seat not in game.to_act:
                raise ValueError("search needs a game with orders=True, and a seat that is to act")
        lucks = (np.random.default_rng(game.seed) for game in games)
        seeds = np.array([luck.integers(2**63, size=self.worlds) for luck in lucks])
        settings, positions = engine_of(games[0]).settings, [engine_of(g).games for g in games]
        return best_orders(self.guide, settings, joined(positions), np.array(seats), seeds).tolist()

    def explain(self, observations: Floats, masks: Mask) -> Any:
        """What the network thinks before any search."""
        return self.network.explain(observations, masks)


def search(option: str | None = None) -> Search:
    """The player named `search:PLAYER`, or `search:PLAYER@WORLDS`."""
    name, worlds = _parts(option or "")
    if not name:
        raise ValueError("name the network to search with, as in search:pioneer")
    return Search(name) if worlds is None else Search(name, parse_value(worlds))


def _parts(option: str) -> tuple[str, str | None]:
    """A path may hold an `@` too, so what follows it must begin as a number does."""
    found = re.fullmatch(r"(.*)@(\s*[-+]?[0-9][0-9.,_e]*\s*|)", option, re.DOTALL)
    return (found[1].strip(), found[2]) if found else (option.strip(), None)


# Results record the hash of that player's weights.
search.inner = lambda option: _parts(option)[0]  # type: ignore[attr-defined]
