"""A resizable window that shows a canvas, and the loop that runs in it."""

import os
import sys
from typing import Protocol, Self

import pygame
from numba.core import event as numba_events

from ..plumbing.stopping import uninterrupted
from ..render.art import logo
from ..render.canvas import Canvas
from ..render.pen import painted
from ..render.theme import FRAME
from . import compiling
from .widgets import Ui

FPS = 60
# A stall, such as a slow opponent's, takes no more than this off a person's clock.
_LONGEST_FRAME = 0.1


class App(Protocol):
    done: bool

    def update(self, seconds: float) -> None: ...
    def draw(self, ui: Ui) -> None: ...


class Window:
    def __init__(self, size: tuple[int, int] | None = None, unseen: bool = False) -> None:
        """With `unseen`, it draws off screen where there is no display, and does not fail."""
        self.is_seen = _open_display(unseen)
        if size is None:
            width, height = pygame.display.get_desktop_sizes()[0]
            scale = min(1, width / FRAME.w, height / FRAME.h)
            size = round(FRAME.w * scale), round(FRAME.h * scale)
        pygame.display.set_caption("GRIDFOUND")
        pygame.display.set_icon(painted(logo(), 64))
        pygame.display.set_mode(size, pygame.RESIZABLE)
        self._windowed_size, self._compiling = size, compiling.CompilingNotice()
        self.ui, self.clock = Ui(Canvas(size)), pygame.time.Clock()

    @property
    def is_open(self) -> bool:
        return pygame.display.get_surface() is not None

    def canvas(self) -> Canvas:
        """One of the window's present size."""
        size = pygame.display.get_window_size()
        if size != self.ui.canvas.surface.get_size():
            self.ui.canvas = Canvas(size)
        return self.ui.canvas

    def show(self) -> None:
        if (surface := pygame.display.get_surface()) is not None:
            surface.blit(self.ui.canvas.surface)
            pygame.display.flip()

    def run(self, app: App) -> None:
        """A signal to stop waits for the end of the frame, when the game is fit to be saved."""
        with uninterrupted() as stopping:
            while not (app.done or stopping()):
                self.frame(app, min(self.clock.tick(FPS) / 1000, _LONGEST_FRAME))

    def __enter__(self) -> Self:
        numba_events.register(compiling.EVENT, self._compiling)
        return self

    def __exit__(self, *_: object) -> None:
        numba_events.unregister(compiling.EVENT, self._compiling)
        self.close()

    def frame(self, app: App, seconds: float) -> None:
        self._compiling.dismiss()
        while event := pygame.event.poll():
            app.done |= event.type == pygame.QUIT
            self.ui.handle(event)
            if event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
                # The next event must meet the controls as this one left them.
                self._draw(app)
                self._compiling.dismiss()
        self.ui.update(seconds)
        app.update(seconds)
        self._draw(app)
        self.show()

    def _draw(self, app: App) -> None:
        self.ui.begin(self.canvas())
        app.draw(self.ui)
        self.ui.key("f11", self._toggle_full_screen)

    def _toggle_full_screen(self) -> None:
        if pygame.display.is_fullscreen():
            pygame.display.set_mode(self._windowed_size, pygame.RESIZABLE)
        else:
            self._windowed_size = pygame.display.get_window_size()
            pygame.display.set_mode(pygame.display.get_desktop_sizes()[0], pygame.FULLSCREEN)

    def close(self) -> None:
        pygame.display.quit()


def _open_display(unseen: bool) -> bool:
    """Returns whether there is a real display."""
    chosen = os.environ.get("SDL_VIDEODRIVER")
    hints = {}
    if sys.platform == "linux" and not (
        chosen or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    ):
        hints["SDL_VIDEODRIVER"] = "dummy"
    # SDL would turn SIGTERM into an event, which not every caller has a loop to act on.
    hints["SDL_NO_SIGNAL_HANDLERS"] = "1"
    hints = {name: value for name, value in hints.items() if not os.getenv(name)}
    os.environ.update(hints)
    try:
        pygame.display.init()
    except pygame.error as error:
        raise ValueError(f"cannot open a window: {error}") from None
    finally:
        for name in hints:
            del os.environ[name]
    found = pygame.display.get_driver() not in ("offscreen", "dummy")
    if not (found or unseen or chosen):
        pygame.display.quit()
        raise ValueError("there is no display to open a window on. `gridfound render` needs none")
    return found
