"""Pictures that every ruleset uses: the founders, their emblems and the frame's icons."""

from typing import NamedTuple

from .pen import CLEAR, Art, Pen, arc, picture
from .theme import GOLD, INK, MUTED, PANEL, RAISED, SEAT_COLOURS, TEXT, WARNING, Colour, mix

WHITE = (255, 255, 255)
_SKIN = ((176, 116, 78), (240, 200, 160), (250, 208, 182), (124, 78, 54))
_HAIR = ((50, 32, 30), (28, 28, 38), (122, 74, 44), (44, 30, 36))


class GoodStyle(NamedTuple):
    name: str
    colour: Colour
    icon: Art


@picture
def emblem(pen: Pen, seat: int, colour: Colour | None = None) -> None:
    """A seat's shape: circle, square, triangle or diamond."""
    colour = colour or SEAT_COLOURS[seat]
    if seat == 0:
        pen.circle(colour, 50, 50, 42)
    elif seat == 1:
        pen.rect(colour, 12, 12, 76, 76, 10)
    elif seat == 2:
        pen.polygon(colour, 50, 6, 98, 88, 2, 88)
    else:
        pen.polygon(colour, 50, 0, 98, 50, 50, 100, 2, 50)


@picture
def badge(pen: Pen, seat: int) -> None:
    pen.rect(SEAT_COLOURS[seat], 0, 0, 100, 100, 28)
    pen.art(emblem(seat, INK), 50, 50, 58)


@picture
def head(pen: Pen, seat: int) -> None:
    """A founder's face under their hardhat."""
    skin, hair, hat = _SKIN[seat], _HAIR[seat], SEAT_COLOURS[seat]
    if seat == 0:
        pen.rect(hair, 17, 40, 66, 52, 16)
    elif seat == 3:
        for x, y in ((21, 52), (79, 52), (17, 66), (83, 66), (23, 79), (77, 79)):
            pen.circle(hair, x, y, 11)
    for x in (24, 76):
        pen.circle(mix(skin, INK, 0.12), x, 63, 6)
    pen.rect(skin, 25, 30, 50, 64, 24)
    pen.rect(mix(skin, INK, 0.22), 25, 44, 50, 9)
    if seat == 1:
        pen.polygon(hair, 25, 46, 75, 46, 75, 59, 69, 52, 31, 52, 25, 59)
        for x in (38, 62):
            pen.circle(INK, x, 64, 10)
            pen.circle(mix(skin, WHITE, 0.5), x, 64, 7.6)
        pen.line(INK, 2.4, 47, 63, 53, 63)
    elif seat == 2:
        jaw = arc(50, 73, 26, 90, 270)
        pen.polygon(hair, 24, 50, 29, 52, 32, 76, 42, 72, 58, 72, 68, 76, 71, 52, 76, 50, *jaw)
    for x in (39, 61):
        pen.ellipse(INK, x, 63.5, 3, 3.8)
    if seat >= 2:
        pen.polygon(WHITE, *arc(50, 78, 5 + 1.5 * seat, 90, 270))
    else:
        pen.line(mix(skin, INK, 0.7), 2.8, *arc(50, 72, 12, 142, 218, 8))
    pen.polygon(hat, *arc(50, 42, 33, -90, 90))
    pen.polygon(mix(hat, INK, 0.14), *arc(50, 42, 33, 38, 90), 70, 42)
    pen.rect(mix(hat, WHITE, 0.4), 43, 5, 14, 16, 4)
    pen.rect(mix(hat, INK, 0.22), 9, 39, 82, 10, 5)
    pen.art(emblem(seat, INK), 50, 29, 16)


@picture
def portrait(pen: Pen, seat: int) -> None:
    colour = SEAT_COLOURS[seat]
    pen.circle(mix(PANEL, colour, 0.26), 50, 50, 50)
    pen.ellipse(mix(colour, INK, 0.15), 50, 102, 37, 24)
    for x in (30, 64):
        pen.rect(TEXT, x, 82, 6, 18)
    pen.rect(mix(_SKIN[seat], INK, 0.25), 41, 70, 18, 17, 8)
    pen.art(head(seat), 50, 45, 78)
    pen.polygon(CLEAR, *arc(50, 50, 50, 90, 270), -9, 50, -9, 109, 109, 109, 109, 50)


@picture
def crown(pen: Pen) -> None:
    pen.polygon(GOLD, 12, 82, 4, 28, 30, 50, 50, 14, 70, 50, 96, 28, 88, 82)


@picture
def dial(pen: Pen, degrees: int, colour: Colour) -> None:
    pen.circle(RAISED, 50, 50, 50)
    if degrees:
        pen.polygon(colour, 50, 50, *arc(50, 50, 50, 0, degrees, 48))
    pen.circle(CLEAR, 50, 50, 39)


@picture
def logo(pen: Pen) -> None:
    """Four founders on one grid."""
    for seat in range(4):
        pen.art(emblem(seat), 26 + 48 * (seat % 2), 26 + 48 * (seat // 2), 46)


@picture
def verdict(pen: Pen, passed: bool, colour: Colour) -> None:
    pen.circle(colour, 50, 50, 50)
    if passed:
        pen.line(INK, 11, 28, 52, 44, 67, 73, 35)
    else:
        pen.line(INK, 11, 33, 33, 67, 67)
        pen.line(INK, 11, 33, 67, 67, 33)


@picture
def bolt(pen: Pen, colour: Colour) -> None:
    pen.polygon(colour, 62, 0, 16, 57, 45, 57, 36, 100, 85, 39, 54, 39)


@picture
def depot(pen: Pen) -> None:
    pen.polygon(MUTED, 50, 6, 100, 38, 90, 38, 90, 94, 10, 94, 10, 38, 0, 38)
    pen.rect(CLEAR, 32, 52, 36, 44)


@picture
def alarm(pen: Pen, colour: Colour = WARNING) -> None:
    pen.polygon(colour, 50, 12, 92, 86, 8, 86)
    pen.line(colour, 12, 50, 12, 92, 86, 8, 86, 50, 12)
    pen.line(INK, 10, 50, 36, 50, 60)
    pen.circle(INK, 50, 76, 6)


@picture
def die(pen: Pen, colour: Colour) -> None:
    pen.rect(colour, 6, 6, 88, 88, 20)
    for place in (28, 50, 72):
        pen.circle(INK, place, 100 - place, 10)


@picture
def flame(pen: Pen) -> None:
    pen.polygon((240, 96, 56), 46, 2, 68, 32, 76, 22, *arc(50, 64, 34, 70, 290), 28, 26, 36, 38)
    pen.polygon(GOLD, 52, 42, *arc(50, 76, 18, 60, 300))
