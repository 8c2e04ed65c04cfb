"""The window for replays: pause, step, speed and seek."""

import bisect
import itertools
from functools import partial

from pygame import Rect

from ..render.canvas import disc
from ..render.film import Film
from ..render.frame import draw_caption
from ..render.shot import SETTLED
from ..render.theme import BACKDROP, CAPTION, MUTED, RAISED, TEXT, Point
from .widgets import Hotspot, Ui

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
TIMELINE = Rect(604, CAPTION.centery - 4, 460, 8)


class ReplayViewer:
    def __init__(self, film: Film, speed: float = 1) -> None:
        self.film, self.speed = film, speed
        self.length = film.span()[1]
        self.time = 0.0
        self.paused = self.done = False
        # Steps that take no time on screen share one, so the one stepped to is kept.
        self.stepped_to: int | None = None
        pairs = list(enumerate(itertools.pairwise(film.cuts), 1))
        # Each decision, each stop that is held, and the end.
        steps = [at - 1 for at, (a, b) in pairs if a.moves != b.moves or a.seconds >= 1]
        self._steps = [*steps, len(film.cuts) - 1]
        self._quarters = [0, *(at for at, (a, b) in pairs if a.quarter != b.quarter)]

    @property
    def index(self) -> int:
        return self.film.index_at(self.time) if self.stepped_to is None else self.stepped_to

    def update(self, seconds: float) -> None:
        if not self.paused:
            self.seek(self.time + seconds * self.speed)
            self.paused = self.time == self.length

    def seek(self, time: float) -> None:
        self.time, self.stepped_to = min(max(time, 0), self.length), None

    def draw(self, ui: Ui) -> None:
        canvas, film = ui.canvas, self.film
        if self.stepped_to is None:
            film.draw(canvas, self.time)
        else:
            film.draw_cut(canvas, self.stepped_to, self.time + SETTLED)
        draw_caption(canvas, "", aside=f"moment {film.cuts[self.index].moment:,}")
        buttons = (
            ("Play" if self.paused else "Pause", "space", 124, self._toggle),
            ("Back", "left", 98, partial(self._step, self._steps, -1)),
            ("Step", "right", 104, partial(self._step, self._steps, 1)),
            ("Slower", "down", 124, partial(self._change_speed, -1)),
            ("Faster", "up", 100, partial(self._change_speed, 1)),
        )
        x = CAPTION.x
        for label, key, width, action in buttons:
            ui.button(Rect(x, CAPTION.y, width, CAPTION.h), label, key, action)
            ui.key(key, action, repeats=key in ("left", "right"))
            x += width + 5
        ui.key("page up", partial(self._step, self._quarters, -1))
        ui.key("page down", partial(self._step, self._quarters, 1))
        ui.key("home", partial(self.seek, 0))
        ui.key("end", partial(self.seek, self.length))
        ui.key("escape", partial(setattr, self, "done", True))
        self._draw_timeline(ui)

    def _draw_timeline(self, ui: Ui) -> None:
        canvas, scale = ui.canvas, TIMELINE.w / self.length
        ui.area(Hotspot("timeline", TIMELINE.inflate(16, 26), self._scrub, drags=True))
        canvas.bar(TIMELINE, self.time / self.length, MUTED, RAISED)
        for index in self._quarters[1:]:
            x = TIMELINE.x + self.film.cuts[index].start * scale
            canvas.fill(Rect(x - 1, TIMELINE.y, 3, TIMELINE.h), BACKDROP)
        canvas.sprite(disc(TEXT), (TIMELINE.x + self.time * scale, TIMELINE.centery), 16)
        canvas.text(f"{self.speed:g}×", (TIMELINE.right + 16, TIMELINE.centery), 15, bold=True)

    def _scrub(self, at: Point) -> None:
        self.seek(self.length * (at[0] - TIMELINE.x) / TIMELINE.w)

    def _toggle(self) -> None:
        if self.time == self.length:
            self.seek(0)
        self.paused = not self.paused

    def _step(self, stops: list[int], direction: int) -> None:
        search = bisect.bisect_right if direction > 0 else bisect.bisect_left
        place = search(stops, self.index) - (direction < 0)
        if 0 <= place < len(stops):
            self.time, self.stepped_to = self.film.cuts[stops[place]].start, stops[place]
            self.paused |= stops is self._steps

    def _change_speed(self, direction: int) -> None:
        others = [each for each in SPEEDS[::direction] if (each - self.speed) * direction > 0]
        self.speed = others[0] if others else self.speed
