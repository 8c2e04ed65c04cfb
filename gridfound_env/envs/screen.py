"""`render_mode`, for every environment."""

import functools
from typing import TYPE_CHECKING, Any

import gymnasium

from ..game.game import Game
from ..plumbing.checks import choose

if TYPE_CHECKING:
    from ..window.stills import Stills

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 10


class Screen:
    def __init__(self, mode: str | None) -> None:
        self.mode = None if mode is None else choose(mode, RENDER_MODES, "render_mode")
        # Whether the environment must draw by itself after each reset and step.
        self.is_live = self.mode == "human"

    @functools.cached_property
    def _stills(self) -> "Stills":
        # Not before the first frame: Stable-Baselines3 asks for `rgb_array` and may never draw.
        from ..window.stills import Stills

        return Stills()

    def render(self, game: Game, seat: int | None = None) -> Any:
        """Draw what `seat` knows, or everything for None."""
        if self.mode is None:
            gymnasium.logger.warn("render() does nothing unless the env has a render_mode")
        elif self.mode == "ansi":
            return game.text(seat)
        elif self.mode == "rgb_array":
            return self._stills.array(game, seat)
        else:
            self._stills.show(game, seat, RENDER_FPS)
        return None

    def close(self) -> None:
        if "_stills" in vars(self):
            self._stills.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self.mode,)
