"""A surface of any size, drawn on in the coordinates of the 1280×720 frame."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect

from .lettering import lettered, wrapped
from .pen import CLEAR, Art, Pen, band, painted, picture
from .theme import BACKDROP, FRAME, INK, TEXT, Colour, Point

# Blue, green, red and a spare byte in memory, which the video encoder reads as it is.
_MASKS = (0xFF0000, 0x00FF00, 0x0000FF, 0)
_ALIGN = {"left": 0, "centre": 0.5, "right": 1}


@picture
def disc(pen: Pen, colour: Colour, hole: float = 0) -> None:
    pen.circle(colour, 50, 50, 50)
    pen.circle(CLEAR, 50, 50, 50 * hole)


class Canvas:
    def __init__(self, size: tuple[int, int] = FRAME.size) -> None:
        self.surface = pygame.Surface(size, 0, 32, _MASKS)
        self.scale = min(size[0] / FRAME.w, size[1] / FRAME.h)
        self._left = (size[0] - FRAME.w * self.scale) / 2
        self._top = (size[1] - FRAME.h * self.scale) / 2
        self._layers: dict[tuple[int, ...], tuple[Any, pygame.Surface]] = {}
        self._insets: dict[tuple[int, ...], Canvas] = {}

    def inset(self, rect: Rect) -> "Canvas":
        """A canvas that draws a whole frame, scaled down, within `rect` of this one."""
        if (key := tuple(rect)) not in self._insets:
            inset = self._insets[key] = Canvas(self._area(rect).size)
            inset.surface = self.surface.subsurface(self._area(rect))
        return self._insets[key]

    def pixel(self, point: Sequence[float]) -> tuple[int, int]:
        x, y = point
        return round(self._left + x * self.scale), round(self._top + y * self.scale)

    def point(self, pixel: Sequence[float]) -> Point:
        return (pixel[0] - self._left) / self.scale, (pixel[1] - self._top) / self.scale

    def _area(self, rect: Rect) -> Rect:
        (left, top), (right, bottom) = self.pixel(rect.topleft), self.pixel(rect.bottomright)
        return Rect(left, top, right - left, bottom - top)

    def _length(self, length: float) -> int:
        return max(round(length * self.scale), 1)

    def array(self) -> NDArray[np.uint8]:
        """A new height × width × RGB array."""
        width, height = self.surface.get_size()
        data = bytearray(pygame.image.tobytes(self.surface, "RGB"))
        return np.frombuffer(data, np.uint8).reshape(height, width, 3)

    def clear(self) -> None:
        self.surface.fill(BACKDROP)

    def layer(self, rect: Rect, draw: Callable[..., None], *facts: Any) -> None:
        """Call `draw(canvas, *facts)` to fill `rect`, unless that is what it last held."""
        area, known = self._area(rect), self._layers.get(tuple(rect))
        if known is not None and known[0] == (draw, facts):
            self.surface.blit(known[1], area)
        else:
            draw(self, *facts)
            self._layers[tuple(rect)] = (draw, facts), self.surface.subsurface(area).copy()

    def fill(self, rect: Rect, colour: Colour) -> None:
        self.surface.fill(colour, self._area(rect))

    def dim(self, rect: Rect, share: float, colour: Colour = INK) -> None:
        """Move what is there `share` of the way to a colour."""
        veil = pygame.Surface(self._area(rect).size, 0, self.surface)
        veil.fill(colour)
        veil.set_alpha(round(255 * share))
        self.surface.blit(veil, self._area(rect))

    def box(self, rect: Rect, colour: Colour, radius: float = 10, outline: float = 0) -> None:
        """A rounded rectangle: solid, or only an outline of that width."""
        area, surface = self._area(rect), self.surface
        r = min(self._length(radius), area.w // 2, area.h // 2)
        edge = self._length(outline) if outline else max(r, 1)
        if r > 0:
            corners = painted(disc(colour, max(r - edge, 0) / r), 2 * r)
            for right, low in itertools.product((0, 1), repeat=2):
                place = area.x + right * (area.w - r), area.y + low * (area.h - r)
                quarter = (right * r, low * r, r, r)
                surface.blit(corners, place, quarter, pygame.BLEND_PREMULTIPLIED)
        surface.fill(colour, (area.x + r, area.y, area.w - 2 * r, edge))
        surface.fill(colour, (area.x + r, area.bottom - edge, area.w - 2 * r, edge))
        if outline:
            surface.fill(colour, (area.x, area.y + r, edge, area.h - 2 * r))
            surface.fill(colour, (area.right - edge, area.y + r, edge, area.h - 2 * r))
        else:
            surface.fill(colour, (area.x, area.y + r, area.w, area.h - 2 * r))

    def line(self, points: Sequence[Point], colour: Colour, width: float = 2) -> None:
        """Smooth hairlines side by side, since pygame's thick lines are jagged."""
        strands = 2 * self._length(width) - 1
        for start, end in itertools.pairwise(points):
            for strand in range(strands):
                edge = band(self.pixel(start), self.pixel(end), (strand - strands // 2) / 2)
                pygame.draw.aaline(self.surface, colour, edge[0], edge[1])

    def dots(
        self, start: Point, end: Point, colour: Colour, size: float = 4, gap: int = 11
    ) -> None:
        """A dotted line, whose dots stay put while its start moves."""
        step = pygame.Vector2(start) - end
        for distance in range(0, int(step.length()), gap):
            x, y = step * (distance / step.length()) + end
            self.sprite(disc(colour), (x, y), size)

    def sprite(self, art: Art, centre: Point, size: float, mirrored: bool = False) -> None:
        pixels = self._length(size)
        corner = self.pixel((centre[0] - size / 2, centre[1] - size / 2))
        image = painted(art, pixels, bool(mirrored))
        self.surface.blit(image, corner, None, pygame.BLEND_PREMULTIPLIED)

    def measure(self, text: str, size: int, bold: bool = False) -> int:
        return round(lettered(text, self._length(size), TEXT, bold, None).get_width() / self.scale)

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
        """One line, centred on `at`'s height and fitted to `width`. Returns the width it took."""
        limit = None if width is None else self._length(width)
        image = lettered(text, self._length(size), colour, bold, limit)
        x, y = self.pixel(at)
        corner = x - round(image.get_width() * _ALIGN[align]), y - image.get_height() // 2
        self.surface.blit(image, corner)
        return image.get_width() / self.scale

    def wrap(self, text: str, size: int, width: float) -> tuple[str, ...]:
        return wrapped(text, self._length(size), self._length(width))

    def paragraph(self, text: str, rect: Rect, size: int = 15, colour: Colour = TEXT) -> None:
        """Wrapped text, in as many lines as `rect` holds."""
        lines, pitch = self.wrap(text, size, rect.w), round(size * 1.35)
        last = max(rect.h // pitch, 1) - 1
        for row, line in enumerate([*lines[:last], " ".join(lines[last:])]):
            self.text(line, (rect.x, rect.y + pitch * (row + 0.5)), size, colour, width=rect.w)

    def tag(
        self, text: str, centre: Point, fill: Colour, colour: Colour = INK, size: int = 15
    ) -> Rect:
        """Bold text on a pill, kept within the frame."""
        rect = Rect(0, 0, self.measure(text, size, True) + size + 2, round(size * 1.6))
        rect.center = round(centre[0]), round(centre[1])
        rect.clamp_ip(FRAME.inflate(-16, -16))
        self.box(rect, fill, rect.h / 2)
        self.text(text, rect.center, size, colour, bold=True, align="centre")
        return rect

    def bar(self, rect: Rect, share: float, colour: Colour, track: Colour) -> None:
        self.box(rect, track, rect.h / 2)
        if share > 0:
            length = max(round(rect.w * min(share, 1)), rect.h)
            self.box(Rect(rect.topleft, (length, rect.h)), colour, rect.h / 2)
