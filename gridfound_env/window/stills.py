"""One frame of a live game, for the environments' render modes."""

import numpy as np
import pygame
from numpy.typing import NDArray

from ..game.game import Game, engine_of
from ..game.listening import witnessed
from ..render.canvas import Canvas
from ..render.frame import draw_frame
from ..render.shot import SETTLED, Shot, scenes_of, stamped
from ..replays.replay import UNNAMED
from .window import Window


class Stills:
    def __init__(self) -> None:
        self._canvas = Canvas()
        self._window: Window | None = None

    def array(self, game: Game, seat: int | None) -> NDArray[np.uint8]:
        _draw(self._canvas, game, seat)
        return self._canvas.array()

    def show(self, game: Game, seat: int | None, fps: int) -> None:
        if self._window is None or not self._window.is_open:
            self._window = Window(unseen=True)
        pygame.event.pump()
        _draw(self._window.canvas(), game, seat)
        self._window.show()
        if self._window.is_seen:
            self._window.clock.tick(fps)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()


def _draw(canvas: Canvas, game: Game, seat: int | None) -> None:
    view = game.view(seat)
    scenes = scenes_of(view["ruleset"])
    # A game in a batch reports nothing. Any other does, from its first frame on.
    events = stamped(witnessed(engine_of(game).listen(), None if seat is None else [seat]), 0)
    shot = Shot(view, view, scenes.cast(UNNAMED, UNNAMED), events, SETTLED + game.moment / 10)
    draw_frame(canvas, scenes, shot)
