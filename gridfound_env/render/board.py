"""The five-by-nine map on the stage."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from pygame import Rect

from ..core.board import COLUMNS, LABELS, ROWS
from . import art
from .canvas import Canvas
from .pen import Art, Pen, picture
from .theme import INK, SEAT_COLOURS, STAGE, TEXT, Colour, Point, between, ease

TILE = STAGE.w // COLUMNS
TILES = {
    label: Rect(STAGE.x + cell % COLUMNS * TILE, STAGE.y + cell // COLUMNS * TILE, TILE, TILE)
    for cell, label in enumerate(LABELS)
}
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_LABEL_INK = (214, 224, 226)


class Tile(NamedTuple):
    label: str
    ground: Art
    owner: int | None = None
    pictures: tuple[Art, ...] = ()  # each the size of the tile, in the order they are drawn


def place(x: float, y: float) -> Point:
    """Where a position lies on the frame, in parcel widths from the centre of A1."""
    return STAGE.x + (x + 0.5) * TILE, STAGE.y + (y + 0.5) * TILE


def neighbour(label: str, arrow: str) -> str:
    row, column = divmod(LABELS.index(label), COLUMNS)
    column = min(max(column + ARROWS[arrow][0], 0), COLUMNS - 1)
    return LABELS[min(max(row + ARROWS[arrow][1], 0), ROWS - 1) * COLUMNS + column]


def draw_board(canvas: Canvas, tiles: Sequence[Tile]) -> None:
    canvas.layer(STAGE, _draw_tiles, tuple(tiles))


def _draw_tiles(canvas: Canvas, tiles: Sequence[Tile]) -> None:
    for tile in tiles:
        rect = TILES[tile.label]
        # A pixel over, so that rounding leaves no seam in a canal.
        canvas.sprite(tile.ground, rect.center, TILE + (canvas.scale != 1))
    for tile in tiles:
        rect = TILES[tile.label]
        for each in tile.pictures:
            canvas.sprite(each, rect.center, TILE)
        canvas.text(tile.label, (rect.x + 9, rect.y + 15), 13, _LABEL_INK, bold=True)
        if tile.owner is not None:
            canvas.box(rect.inflate(-4, -4), SEAT_COLOURS[tile.owner], 9, outline=3)
            canvas.sprite(art.badge(tile.owner), (rect.right - 14, rect.bottom - 14), 24)


@picture
def _brackets(pen: Pen, colour: Colour) -> None:
    for ink, width in ((INK, 8), (colour, 4.2)):
        for x, y in itertools.product((5, 95), repeat=2):
            pen.line(ink, width, x, between(y, 50, 0.42), x, y, between(x, 50, 0.42), y)


def draw_focus(canvas: Canvas, label: str, now: float, colour: Colour = TEXT) -> None:
    """Pulsing brackets around a parcel."""
    swell = 2 * round(2 + 2 * math.sin(now * 7))
    canvas.sprite(_brackets(colour), TILES[label].center, TILE + 8 + swell)


def draw_notice(canvas: Canvas, text: str, at: Point, colour: Colour, share: float) -> None:
    """A few words that rise from the place where something happened."""
    y = max(at[1] - 30 - 22 * ease(share * 1.5), STAGE.y + 14)
    half = canvas.measure(text, 15, True) / 2 + 10
    canvas.tag(text, (min(max(at[0], STAGE.x + half), STAGE.right - half), y), colour)
