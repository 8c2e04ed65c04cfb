"""A notice over the window while the rules are compiled, which stops all else."""

import threading
import time

import pygame
from numba.core import event
from pygame import Rect

from ..render.canvas import Canvas
from ..render.frame import draw_panel
from ..render.theme import FRAME, GOLD, MUTED

# Numba tells of each pass over each function, and of none when a kernel comes from the cache.
EVENT = "numba:run_pass"
_CARD = Rect(340, 290, 600, 124)
_REDRAW_SECONDS = 0.2
_INPUT = (pygame.KEYDOWN, pygame.TEXTINPUT, pygame.MOUSEBUTTONDOWN)


class CompilingNotice(event.Listener):
    """It keeps the window answering its system, and drops what is pressed meanwhile."""

    def __init__(self) -> None:
        self._thread, self._drawn_at = threading.current_thread(), 0.0
        self._canvas: Canvas | None = None

    def on_start(self, _: event.Event) -> None:
        # The window goes on by itself while another thread compiles.
        surface = pygame.display.get_surface()
        if surface is None or threading.current_thread() is not self._thread:
            return
        if self._canvas is None:
            self._canvas = Canvas(surface.get_size())
            self._canvas.surface.blit(surface)
            draw_notice(self._canvas)
        elif time.monotonic() < self._drawn_at + _REDRAW_SECONDS:
            return
        self._drawn_at = time.monotonic()
        pygame.event.pump()
        surface.blit(self._canvas.surface)
        pygame.display.flip()

    def on_end(self, _: event.Event) -> None:
        pass

    def dismiss(self) -> None:
        if self._canvas is not None:
            self._canvas = None
            pygame.event.clear(_INPUT)


def draw_notice(canvas: Canvas) -> None:
    canvas.dim(FRAME, 0.7)
    draw_panel(canvas, _CARD)
    canvas.box(_CARD, GOLD, 12, outline=2)
    x, lines = _CARD.centerx, "It takes under a minute, this once. Keys do nothing meanwhile."
    canvas.text("Compiling the rules…", (x, _CARD.y + 42), 25, GOLD, bold=True, align="centre")
    canvas.text(lines, (x, _CARD.y + 84), 17, MUTED, align="centre")
