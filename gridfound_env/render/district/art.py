"""The district's goods, ground, installations and rover."""

import random

from ..art import WHITE, GoodStyle, bolt, head
from ..pen import CLEAR, SHADOW, Pen, arc, picture
from ..theme import GOLD, INK, MUTED, SEAT_COLOURS, Colour, mix

COOLANT, POWER = (125, 222, 245), (250, 236, 140)
HARDWARE, COMPUTE = (232, 178, 146), (200, 170, 255)
STEEL, DARK_STEEL = (206, 216, 228), (58, 70, 92)
WATER, EARTH, PAVING = (34, 104, 150), (98, 78, 62), (104, 114, 132)
# Each season's grass and leaves.
SEASONS: dict[str, tuple[Colour, Colour]] = {
    "spring": ((54, 102, 78), (96, 158, 104)),
    "summer": ((66, 102, 62), (70, 138, 78)),
    "autumn": ((84, 96, 62), (190, 124, 58)),
    "winter": ((78, 100, 112), (190, 208, 218)),
}
ROTOR_STEPS = 10


@picture
def drop(pen: Pen, colour: Colour = COOLANT) -> None:
    pen.polygon(colour, 50, 2, *arc(50, 64, 34, 56, 304))


@picture
def gear(pen: Pen, colour: Colour = HARDWARE, hole: Colour = CLEAR) -> None:
    for angle in range(0, 360, 60):
        tooth = (
            *arc(50, 50, 48, angle - 12, angle + 12, 1),
            *arc(50, 50, 30, angle + 24, angle - 24, 1),
        )
        pen.polygon(colour, *tooth)
    pen.circle(colour, 50, 50, 35)
    pen.circle(hole, 50, 50, 15)


@picture
def chip(pen: Pen, colour: Colour = COMPUTE, hole: Colour = CLEAR) -> None:
    for place in (28, 45, 62):
        pen.rect(colour, place, 3, 10, 94, 3)
        pen.rect(colour, 3, place, 94, 10, 3)
    pen.rect(colour, 16, 16, 68, 68, 10)
    pen.rect(hole, 35, 35, 30, 30, 4)


GOODS = {
    "coolant": GoodStyle("coolant", COOLANT, drop()),
    "power": GoodStyle("power", POWER, bolt(POWER)),
    "hardware": GoodStyle("hardware", HARDWARE, gear()),
    "compute": GoodStyle("compute", COMPUTE, chip()),
}


@picture
def _stencil(pen: Pen, service: str, ground: Colour) -> None:
    """A good's icon in dark ink, on something of the colour `ground`."""
    icons = {"coolant": drop(INK), "power": bolt(INK), "hardware": gear(INK, ground)}
    pen.art(icons.get(service) or chip(INK, ground), 50, 50, 100)


@picture
def estate(pen: Pen, season: str, cell: int, wooded: bool) -> None:
    grass, leaves = SEASONS[season]
    scatter = random.Random(cell)
    grass = mix(grass, INK, 0.1 * (cell % 2) + scatter.uniform(0, 0.05))
    pen.rect(grass, 2, 2, 96, 96, 9)
    for _ in range(7):
        x, y = scatter.uniform(12, 88), scatter.uniform(32, 90)
        pen.line(mix(grass, leaves, 0.35), 1.5, x - 2.5, y - 3, x, y, x + 2.5, y - 4)
    spots = [
        (scatter.uniform(20, 80), scatter.uniform(46, 80)) for _ in range(scatter.randrange(4))
    ]
    for x, y in sorted(spots, key=lambda spot: spot[1]) if wooded else ():
        pen.ellipse(mix(grass, INK, 0.25), x + 2, y + 6, 8, 3)
        pen.rect(mix(EARTH, INK, 0.2), x - 1.3, y - 2, 2.6, 8)
        pen.circle(mix(leaves, INK, 0.28), x, y - 7, 8.5)
        pen.circle(mix(leaves, INK, 0.08), x - 1.6, y - 8.6, 6.2)


@picture
def brownfield(pen: Pen, grade: int, cell: int, littered: bool) -> None:
    scatter = random.Random(cell)
    pen.rect(EARTH, 2, 2, 96, 96, 9)
    for _ in range(16):
        shade = mix(EARTH, scatter.choice((INK, HARDWARE)), 0.18)
        pen.ellipse(shade, scatter.uniform(10, 90), scatter.uniform(28, 78), 2.6, 1.5)
    for x, y in ((52, 50), (34, 64), (68, 70))[:grade] if littered else ():
        pen.polygon(mix(EARTH, INK, 0.3), x - 17, y + 5, x - 8, y - 6, x + 2, y - 11, x + 17, y + 5)
        pen.line(mix(EARTH, STEEL, 0.45), 2.4, x - 9, y + 1, x + 7, y - 13)
        pen.rect((150, 96, 64), x + 1, y - 4, 8, 9, 1.5)
    for mark in range(grade):
        pen.art(gear(HARDWARE, EARTH), 15 + 13 * mark, 86, 12)


@picture
def canal(pen: Pen, season: str, cell: int) -> None:
    scatter = random.Random(cell)
    pen.rect(mix(SEASONS[season][0], INK, 0.1), 2, 2, 96, 96, 9)
    pen.rect(PAVING, 7, 0, 86, 100)
    pen.rect(mix(WATER, INK, 0.25), 10, 0, 80, 100)
    pen.rect(WATER, 15, 0, 75, 100)
    for y in (32, 52, 72, 90):
        x = scatter.uniform(24, 62)
        wave = (*arc(x, y - 4, 5, 230, 130, 5), *arc(x + 7.7, y - 4, 5, 230, 130, 5))
        pen.line(mix(WATER, COOLANT, 0.35), 1.6, *wave)


@picture
def hub(pen: Pen) -> None:
    pen.rect(WATER, 10, 0, 80, 100)
    pen.rect(PAVING, 1, 2, 98, 96, 9)
    pen.ellipse(mix(PAVING, WHITE, 0.12), 50, 68, 44, 24)
    pen.ellipse(mix(PAVING, INK, 0.25), 52, 72, 36, 6)
    pen.line(STEEL, 1.6, 50, 9, 50, 24)
    pen.polygon(GOLD, 51, 8, 62, 12, 51, 16)
    pen.polygon((96, 190, 176), *arc(50, 40, 18, -90, 90))
    pen.polygon((70, 156, 148), *arc(50, 40, 18, 15, 90), 58, 40)
    pen.rect(DARK_STEEL, 24, 44, 52, 24)
    for x in range(24, 76, 12):
        pen.rect(STEEL, x, 44, 5, 24)
    pen.rect(WHITE, 20, 39, 61, 6, 2)
    pen.rect(STEEL, 17, 66, 67, 6, 1.5)


@picture
def fibre(pen: Pen, grade: int) -> None:
    """Signal bars in a tile's corner."""
    for bar in range(3):
        colour = COMPUTE if bar < grade else (0, 0, 0, 80)
        pen.rect(colour, 72 + 6.5 * bar, 15 - 3.5 * bar, 4.5, 7 + 3.5 * bar, 1.2)


@picture
def installation(pen: Pen, service: str) -> None:
    pen.ellipse(SHADOW, 51, 75, 36, 7)
    colour = GOODS[service].colour
    shade = mix(colour, INK, 0.25)
    if service == "coolant":
        pen.line(STEEL, 4, 50, 64, 70, 64)
        for x, top, half in ((70, 47, 11), (40, 29, 19)):
            pen.rect(shade, x - half, top + 4, 2 * half, 72 - top, 5)
            pen.rect(colour, x - half, top + 4, 1.55 * half, 72 - top, 5)
            pen.ellipse(WHITE, x, top + 5, half, half / 3.2)
            pen.ellipse(WATER, x, top + 5, half - 3, half / 3.2 - 1.6)
        pen.art(_stencil(service, colour), 39, 58, 23)
    elif service == "power":
        pen.polygon(STEEL, 63.5, 36, 66.5, 36, 68.5, 75, 61.5, 75)
        pen.rect(shade, 19, 46, 37, 30, 4)
        pen.rect(colour, 19, 46, 31, 30, 4)
        pen.polygon(WHITE, 21, 33, 52, 33, 59, 47, 15, 47)
        for left, right in ((0, 0.31), (0.345, 0.655), (0.69, 1)):
            corners = (22.5 + 28 * left, 35, 22.5 + 28 * right, 35, 18.5 + 37 * right, 45)
            pen.polygon((44, 78, 150), *corners, 18.5 + 37 * left, 45)
        pen.art(_stencil(service, colour), 35, 62, 22)
    elif service == "hardware":
        pen.rect(DARK_STEEL, 68, 27, 9, 30)
        pen.rect(STEEL, 67, 26, 11, 4, 1)
        pen.polygon(shade, 19, 52, 19, 35, 39, 46, 39, 35, 59, 46, 59, 35, 81, 47, 81, 52)
        pen.rect(colour, 19, 48, 62, 28, 3)
        pen.rect(DARK_STEEL, 56, 57, 18, 19)
        for y in (61, 66, 71):
            pen.rect(MUTED, 58, y, 14, 1.5)
        pen.art(_stencil(service, colour), 37, 62, 22)
    else:
        pen.rect(mix(DARK_STEEL, INK, 0.4), 50, 29, 28, 47, 3)
        for row in range(5):
            pen.rect(mix(DARK_STEEL, STEEL, 0.25), 53, 32.5 + 8.4 * row, 22, 6, 1.2)
            pen.circle((140, 255, 210) if row % 3 else WHITE, 71, 35.5 + 8.4 * row, 1.6)
        pen.line(STEEL, 1.8, 33, 44, 33, 33)
        pen.circle(WHITE, 33, 32, 2.4)
        pen.rect(shade, 21, 42, 35, 34, 4)
        pen.rect(colour, 21, 42, 30, 34, 4)
        pen.art(_stencil(service, colour), 36, 59, 22)


@picture
def rotor(pen: Pen, step: int) -> None:
    for blade in range(3):
        angle = 120 * (blade + step / ROTOR_STEPS)
        root = arc(50, 50, 14, angle - 22, angle + 22, 1)
        pen.polygon(WHITE, 50, 50, *root[:2], *arc(50, 50, 49, angle, angle + 3, 1), *root[2:])
    pen.circle(STEEL, 50, 50, 7)


@picture
def spotlight(pen: Pen) -> None:
    """A soft shadow that lifts the rover off a busy map."""
    for ring in range(20):
        pen.circle((0, 0, 0, 5 * ring), 50, 50, 50 - 1.2 * ring)


@picture
def rover(pen: Pen, seat: int) -> None:
    colour = SEAT_COLOURS[seat]
    pen.ellipse(SHADOW, 50, 88, 44, 7)
    pen.line(STEEL, 2.5, 14, 56, 10, 26)
    pen.circle(colour, 10, 25, 4)
    pen.art(head(seat), 46, 31, 58)
    pen.polygon((176, 226, 244), 70, 38, 84, 56, 70, 56)
    pen.rect(INK, 4, 52, 92, 29, 12)
    pen.rect(colour, 6, 54, 88, 25, 10)
    pen.rect(mix(colour, INK, 0.25), 8, 70, 84, 9, 4)
    pen.circle(WHITE, 88, 62, 4)
    for x in (26, 73):
        pen.circle(INK, x, 79, 14)
        pen.circle(STEEL, x, 79, 6)


@picture
def pod(pen: Pen, service: str) -> None:
    """On its trailer."""
    colour = GOODS[service].colour
    pen.ellipse(SHADOW, 50, 90, 42, 7)
    pen.rect(INK, 12, 8, 76, 70, 16)
    pen.rect(colour, 15, 11, 70, 64, 13)
    pen.art(_stencil(service, colour), 50, 41, 46)
    pen.rect(DARK_STEEL, 6, 70, 88, 10, 5)
    for x in (30, 70):
        pen.circle(INK, x, 84, 12)
        pen.circle(STEEL, x, 84, 5)


@picture
def packet(pen: Pen) -> None:
    pen.rect(INK, 8, 20, 84, 62, 12)
    pen.rect(GOLD, 12, 24, 76, 54, 9)
    pen.line(mix(GOLD, INK, 0.6), 6, 20, 33, 50, 56, 80, 33)
