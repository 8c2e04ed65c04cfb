"""What one seat knows, as OpenSpiel's strings and tensor.

None of it says which rivals have been asked: that would give away a private offer.
"""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from gridfound_env import Game, Layout
from gridfound_env.game.game import engine_of

if TYPE_CHECKING:
    from .game import GridfoundState


def digest(*parts: bytes) -> str:
    return hashlib.blake2b(b"".join(parts), digest_size=8).hexdigest()


def position_key(game: Game, seat: int) -> str:
    """The moment, and a hash of the public district and of what the seat alone knows now."""
    engine = engine_of(game)
    public = engine.games["district"]
    public = np.frombuffer(bytearray(public.tobytes()), public.dtype)
    public["sealed"] = 0
    parts = public, engine.games["private"]["fibre"][0, seat], *engine.observe(seat)
    return f"{game.moment} {digest(*(each.tobytes() for each in parts))}"


class Observer:
    """The present alone: the observation of orders, and the seat's view as text."""

    def __init__(self, layout: Layout) -> None:
        self.tensor = np.zeros(layout.size, np.float32)
        self.dict = {name: layout.block(self.tensor, name) for name in layout.blocks}

    def set_from(self, state: "GridfoundState", player: int) -> None:
        self.tensor[:] = 0 if state.game is None else state.game.observe(player)["observation"]

    def string_from(self, state: "GridfoundState", player: int) -> str:
        if state.game is None:
            return f"founder_{player}"
        view = state.game.view(player)
        return engine_of(state.game).ruleset.text(view) + position_key(state.game, player)


class Recaller:
    """Perfect recall: a line for each order that the seat has given, and one for the present."""

    def __init__(self) -> None:
        self.tensor, self.dict = None, dict[str, None]()

    def set_from(self, state: "GridfoundState", player: int) -> None:
        """There is no tensor."""

    def string_from(self, state: "GridfoundState", player: int) -> str:
        now = "" if state.game is None else position_key(state.game, player)
        return f"founder_{player}\n{state.recalled[player]}{now}"
