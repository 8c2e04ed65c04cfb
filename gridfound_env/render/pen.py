"""Art drawn in code: painted large on a 100×100 square, then shrunk, which smooths its edges."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, Concatenate, NamedTuple, ParamSpec

import pygame

from .theme import Colour, Point

CLEAR = (0, 0, 0, 0)
SHADOW = (0, 0, 0, 70)
_Arguments = ParamSpec("_Arguments")


class Art(NamedTuple):
    """A picture that has yet to be painted. Equal pictures are painted only once."""

    paint: Callable[..., None]
    arguments: tuple[Any, ...]


class Pen:
    """Each stroke replaces what is under it. Only black may be translucent."""

    def __init__(self, surface: pygame.Surface, corner: Point, size: float) -> None:
        self._surface, self._corner, self._unit = surface, corner, size / 100

    def _at(self, x: float, y: float) -> Point:
        return self._corner[0] + x * self._unit, self._corner[1] + y * self._unit

    def _points(self, xy: tuple[float, ...]) -> list[Point]:
        return [self._at(x, y) for x, y in zip(xy[::2], xy[1::2], strict=True)]

    def rect(self, colour: Colour, x: float, y: float, w: float, h: float, r: float = 0) -> None:
        area = [round(each) for each in (*self._at(x, y), w * self._unit, h * self._unit)]
        pygame.draw.rect(self._surface, colour, area, border_radius=round(r * self._unit))

    def circle(self, colour: Colour, x: float, y: float, radius: float) -> None:
        pygame.draw.circle(self._surface, colour, self._at(x, y), radius * self._unit)

    def ellipse(self, colour: Colour, x: float, y: float, across: float, down: float) -> None:
        area = (*self._at(x - across, y - down), 2 * across * self._unit, 2 * down * self._unit)
        pygame.draw.ellipse(self._surface, colour, area)

    def polygon(self, colour: Colour, *xy: float) -> None:
        pygame.draw.polygon(self._surface, colour, self._points(xy))

    def line(self, colour: Colour, width: float, *xy: float) -> None:
        """With round ends and joins."""
        points, radius = self._points(xy), width * self._unit / 2
        for start, end in itertools.pairwise(points):
            pygame.draw.polygon(self._surface, colour, band(start, end, radius))
        for point in points:
            pygame.draw.circle(self._surface, colour, point, radius)

    def art(self, inset: Art, x: float, y: float, size: float) -> None:
        """Another picture, centred on (x, y)."""
        inner = Pen(self._surface, self._at(x - size / 2, y - size / 2), size * self._unit)
        inset.paint(inner, *inset.arguments)


def picture(paint: Callable[Concatenate[Pen, _Arguments], None]) -> Callable[_Arguments, Art]:
    """Turn `paint(pen, ...)` into a function of its other arguments that returns an `Art`."""

    @functools.wraps(paint)
    def describe(*arguments: _Arguments.args, **_: _Arguments.kwargs) -> Art:
        return Art(paint, arguments)

    return describe


def arc(
    x: float, y: float, radius: float, start: float, end: float, steps: int = 24
) -> list[float]:
    """Coordinates along a circle, in degrees clockwise from the top."""
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [each for a in angles for each in (x + radius * math.sin(a), y - radius * math.cos(a))]


def band(start: Point, end: Point, radius: float) -> list[Point]:
    """The corners of a thick line."""
    (x0, y0), (x1, y1) = start, end
    length = math.dist(start, end) or 1
    dx, dy = (y0 - y1) * radius / length, (x1 - x0) * radius / length
    return [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)]


@functools.lru_cache(maxsize=768)
def painted(art: Art, pixels: int, mirrored: bool = False) -> pygame.Surface:
    """The picture with premultiplied alpha, which is what averaging it with clear black gives."""
    large = pixels * (4 if pixels < 160 else 2)
    surface = pygame.Surface((large, large), pygame.SRCALPHA, 32)
    art.paint(Pen(surface, (0, 0), large), *art.arguments)
    small = pygame.transform.smoothscale(surface, (pixels, pixels))
    return pygame.transform.flip(small, mirrored, False)
