"""`render_mode`, for every environment."""

from typing import Any

import gymnasium

from ..core.checks import choose
from ..game import Game

RENDER_MODES = ["ansi"]
RENDER_FPS = 10


class Screen:
    def __init__(self, mode: str | None) -> None:
        self.mode = None if mode is None else choose(mode, RENDER_MODES, "render_mode")

    def render(self, game: Game, seat: int | None = None) -> Any:
        """Draw what `seat` knows, or everything for None."""
        if self.mode is None:
            gymnasium.logger.warn("render() does nothing unless the env has a render_mode")
            return None
        return game.text(seat)

    def close(self) -> None:
        pass
