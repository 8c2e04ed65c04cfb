"""The colony's goods, ground, mules and wildlife."""

import random

from ..art import WHITE, GoodStyle, bolt, head
from ..pen import SHADOW, Pen, arc, picture
from ..theme import GOLD, INK, SEAT_COLOURS, Colour, mix

FOOD, ENERGY = (150, 226, 124), (250, 236, 140)
SMITHORE, CRYSTITE = (226, 176, 150), (150, 214, 255)
DUST, ROCK, WATER = (104, 76, 84), (158, 128, 136), (40, 112, 132)
METAL, DARK_METAL = (206, 212, 224), (62, 62, 84)
FUR = (196, 150, 240)


@picture
def sprout(pen: Pen, colour: Colour) -> None:
    pen.line(colour, 11, 50, 94, 50, 50)
    pen.polygon(colour, 50, 68, 22, 66, 6, 50, 2, 26, 28, 28, 44, 44)
    pen.polygon(colour, 50, 54, 54, 26, 72, 8, 98, 6, 94, 32, 78, 50)


@picture
def ingots(pen: Pen, colour: Colour) -> None:
    for x, y in ((1, 56), (52, 56), (26, 16)):
        pen.polygon(colour, x, y + 34, x + 10, y, x + 37, y, x + 47, y + 34)


@picture
def crystal(pen: Pen, colour: Colour) -> None:
    pen.polygon(colour, 26, 10, 74, 10, 98, 37, 2, 37)
    pen.polygon(colour, 3, 44, 97, 44, 50, 98)


_ICONS = {"food": sprout, "energy": bolt, "smithore": ingots, "crystite": crystal}
GOODS = {
    name: GoodStyle(name, colour, _ICONS[name](colour))
    for name, colour in zip(_ICONS, (FOOD, ENERGY, SMITHORE, CRYSTITE), strict=True)
}


@picture
def plain(pen: Pen, cell: int, mountains: int = 0, cratered: bool = False) -> None:
    scatter = random.Random(cell)
    dust = mix(DUST, INK, 0.1 * (cell % 2) + scatter.uniform(0, 0.05))
    pen.rect(dust, 2, 2, 96, 96, 9)
    for _ in range(9):
        shade = mix(dust, scatter.choice((INK, ROCK)), 0.25)
        pen.ellipse(shade, scatter.uniform(12, 88), scatter.uniform(30, 90), 2.8, 1.4)
    if cratered:
        pen.ellipse(mix(dust, ROCK, 0.6), 50, 70, 40, 19)
        pen.ellipse(mix(dust, INK, 0.55), 50, 71, 32, 13)
    for x, y in ((50, 46), (24, 56), (76, 56))[:mountains]:
        pen.polygon(ROCK, x - 20, y, x, y - 30, x + 20, y)
        pen.polygon(mix(ROCK, INK, 0.35), x, y - 30, x + 20, y, x + 4, y)
        pen.polygon(WHITE, x, y - 30, x + 6, y - 21, x, y - 23, x - 6, y - 21)


@picture
def river(pen: Pen, cell: int) -> None:
    pen.rect(mix(DUST, FOOD, 0.22), 2, 2, 96, 96, 9)
    bends = [each for y in range(-4, 108, 4) for each in (50 + 7 * _sway(y), y)]
    pen.line(mix(WATER, INK, 0.3), 50, *bends)
    pen.line(WATER, 42, *bends)
    for y in (30, 56, 82):
        x = 44 + 7 * _sway(y) + 8 * ((cell + y) % 3 - 1)
        pen.line(mix(WATER, WHITE, 0.3), 1.6, x, y, x + 10, y)


def _sway(y: float) -> float:
    """One wave from a tile's top to its bottom, so that the river runs on into the next."""
    return arc(0, 0, 1, 3.6 * y, 3.6 * y, 1)[0]


@picture
def store(pen: Pen) -> None:
    pen.rect(WATER, 27, 0, 46, 100)
    pen.rect(mix(DUST, METAL, 0.25), 1, 3, 98, 94, 9)
    pen.ellipse(mix(DUST, INK, 0.2), 52, 76, 42, 7)
    pen.line(METAL, 1.8, 72, 40, 78, 16)
    pen.circle(GOLD, 78, 15, 3.5)
    pen.polygon(METAL, *arc(50, 74, 40, -90, 90))
    pen.polygon(mix(METAL, INK, 0.2), *arc(50, 74, 40, 35, 90), 72, 74)
    pen.rect(DARK_METAL, 41, 54, 18, 20, 3)
    for x in (21, 66):
        pen.rect(GOLD, x, 58, 12, 7, 2)


@picture
def assay_marks(pen: Pen, grade: int) -> None:
    """A crystal for each grade, or a dash for none, in a tile's corner."""
    pen.rect((0, 0, 0, 110), 88 - 12 * max(grade, 1), 7, 12 * max(grade, 1) + 4, 15, 5)
    if not grade:
        pen.rect(ROCK, 80, 13.5, 8, 2)
    for mark in range(grade):
        pen.art(crystal(CRYSTITE), 84 - 12 * mark, 14.5, 11)


@picture
def mule(pen: Pen, good: str) -> None:
    """A walking hopper with its outfit painted on."""
    colour = GOODS[good].colour
    pen.ellipse(SHADOW, 50, 90, 40, 6)
    for x, knee in ((22, -7), (36, -7), (56, 7), (68, 7)):
        pen.line(INK, 8, x, 62, x + knee, 76, x, 88)
        pen.line(METAL, 4.5, x, 62, x + knee, 76, x, 88)
    pen.line(METAL, 7, 68, 44, 82, 28)
    pen.rect(INK, 7, 24, 68, 46, 12)
    pen.rect(colour, 10, 27, 62, 40, 10)
    pen.art(_ICONS[good](INK), 41, 47, 30)
    pen.circle(INK, 84, 25, 13)
    pen.circle(METAL, 84, 25, 10.5)
    pen.circle(DARK_METAL, 87, 24, 5)


@picture
def installed(pen: Pen, good: str) -> None:
    pen.art(mule(good), 48, 56, 56)


@picture
def colonist(pen: Pen, seat: int, stepping: bool) -> None:
    pen.ellipse(SHADOW, 50, 94, 26, 5)
    for x, swing in ((43, -9), (57, 9)):
        pen.line(INK, 11, x, 76, x + swing * stepping, 91)
    pen.rect(INK, 31, 48, 38, 34, 11)
    pen.rect(SEAT_COLOURS[seat], 33, 50, 34, 30, 10)
    pen.art(head(seat), 50, 29, 58)


@picture
def wampus(pen: Pen) -> None:
    for ink, swell in ((INK, 4), (FUR, 0)):
        for angle in range(0, 360, 30):
            x, y = arc(50, 54, 30, angle, angle, 1)[:2]
            pen.circle(ink, x, y, 10 + swell)
    pen.circle(FUR, 50, 54, 32)
    for x in (32, 50, 68):
        pen.circle(WHITE, x, 50 - 7 * (x == 50), 9)
        pen.circle(INK, x + 1, 51 - 7 * (x == 50), 4)
    pen.line(INK, 4, *arc(50, 58, 14, 140, 220, 6))
