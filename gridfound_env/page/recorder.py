"""The film's drawing, kept as strokes that browser/paint.js paints at any size."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pygame import Rect

from ..render.canvas import Canvas
from ..render.pen import Art, Pen
from ..render.theme import BACKDROP, FRAME, INK, TEXT, Colour, Point

Stroke = tuple[Any, ...]
# A layer is remembered for each of the five views.
_REMEMBERED = 5
# Text that is too wide shrinks to this share of its size, and then the browser cuts it short.
_SMALLEST = 0.85


@functools.cache
def css(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def _rounded(numbers: Iterable[float]) -> tuple[float, ...]:
    return tuple([round(number, 1) for number in numbers])


class Recorder(Canvas):
    """A canvas that numbers each distinct stroke and piece of art, and paints nothing.

    A stroke is its kind, its coordinates and then its style.
    """

    def __init__(self) -> None:
        super().__init__()
        self.strokes: dict[Stroke, int] = {}
        self.arts: list[list[Stroke]] = []
        self._art_numbers: dict[Art, int] = {}
        self._recent: dict[tuple[int, ...], deque[tuple[Any, int]]] = {}
        self._drawn: list[int] = []
        self._widths: dict[tuple[str, int, bool], int] = {}

    def record(self, draw: Callable[..., None], *facts: Any) -> list[int]:
        """The numbers of the strokes that `draw(canvas, *facts)` makes."""
        outer, self._drawn = self._drawn, []
        draw(self, *facts)
        drawn, self._drawn = self._drawn, outer
        return drawn

    def art_number(self, art: Art) -> int:
        if art not in self._art_numbers:
            art.paint(pen := _RecordingPen(self), *art.arguments)
            self._art_numbers[art] = len(self.arts)
            self.arts.append(pen.strokes)
        return self._art_numbers[art]

    def _add(self, kind: str, place: Iterable[float], *style: Any) -> None:
        stroke = kind, _rounded(place), *style
        self._drawn.append(self.strokes.setdefault(stroke, len(self.strokes)))

    def layer(self, rect: Rect, draw: Callable[..., None], *facts: Any) -> None:
        recent = self._recent.setdefault(tuple(rect), deque(maxlen=_REMEMBERED))
        for held, number in recent:
            if held == (draw, facts):
                self._drawn.append(number)
                return
        self._add("layer", (), tuple(self.record(draw, *facts)))
        recent.appendleft(((draw, facts), self._drawn[-1]))

    def clear(self) -> None:
        self.fill(FRAME, BACKDROP)

    def fill(self, rect: Rect, colour: Colour) -> None:
        self.box(rect, colour, 0)

    def dim(self, rect: Rect, share: float, colour: Colour = INK) -> None:
        self.fill(rect, (*colour, round(255 * share)))

    def box(self, rect: Rect, colour: Colour, radius: float = 10, outline: float = 0) -> None:
        self._add("box", rect, css(colour), radius, outline)

    def line(self, points: Sequence[Point], colour: Colour, width: float = 2) -> None:
        self._add("line", (each for point in points for each in point), css(colour), width)

    def sprite(self, art: Art, centre: Point, size: float, mirrored: bool = False) -> None:
        self._add("sprite", centre, self.art_number(art), size, bool(mirrored))

    def measure(self, text: str, size: int, bold: bool = False) -> int:
        if (key := (text, size, bold)) not in self._widths:
            self._widths[key] = super().measure(*key)
        return self._widths[key]

    def text(
        self,
        text: str,
        at: Point,
        size: int = 15,
        colour: Colour = TEXT,
        *,
        bold: bool = False,
        align: str = "left",
        width: float | None = None,
    ) -> float:
        taken = self.measure(text, size, bold)
        limit = width if width is not None and taken > width else None
        if limit:
            size = max(int(size * limit / taken), round(size * _SMALLEST))
        self._add("text", at, css(colour), size, bold, align, limit, plain(text))
        return limit or taken


def plain(text: str) -> str:
    """With no control character, such as one that would turn the words after it round."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


class _RecordingPen(Pen):
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.strokes: list[Stroke] = []

    def rect(self, colour: Colour, x: float, y: float, w: float, h: float, r: float = 0) -> None:
        self.strokes.append(("box", _rounded((x, y, w, h)), css(colour), r, 0))

    def circle(self, colour: Colour, x: float, y: float, radius: float) -> None:
        self.ellipse(colour, x, y, radius, radius)

    def ellipse(self, colour: Colour, x: float, y: float, across: float, down: float) -> None:
        self.strokes.append(("ellipse", _rounded((x, y, across, down)), css(colour)))

    def polygon(self, colour: Colour, *xy: float) -> None:
        self.strokes.append(("polygon", _rounded(xy), css(colour)))

    def line(self, colour: Colour, width: float, *xy: float) -> None:
        self.strokes.append(("line", _rounded(xy), css(colour), width))

    def art(self, inset: Art, x: float, y: float, size: float) -> None:
        self.strokes.append(("inset", _rounded((x, y)), self._recorder.art_number(inset), size))
