"""The palette, and where things lie on the 1280×720 frame."""

from pygame import Rect

Colour = tuple[int, ...]
Point = tuple[float, float]

BACKDROP = (13, 19, 32)
PANEL = (23, 32, 50)
RAISED = (35, 47, 70)
RULE = (54, 69, 98)
INK = (11, 16, 27)
TEXT = (240, 244, 250)
MUTED = (152, 166, 192)
FAINT = (100, 115, 145)
GOOD = (122, 222, 196)
WARNING = (255, 143, 120)
GOLD = (255, 214, 102)

# Hardhat colours. They differ in lightness as well as hue, and each has a shape of its own.
SEAT_COLOURS = ((255, 200, 46), (72, 152, 255), (240, 88, 70), (190, 244, 226))

FRAME = Rect(0, 0, 1280, 720)
HEADER = Rect(16, 6, 1248, 56)
STAGE = Rect(16, 68, 864, 480)
# Beside the stage: the phase's facts, then the news, a network's choices or a person's controls.
INFO = Rect(892, 68, 372, 212)
DESK = Rect(892, 290, 372, 258)
CARDS = tuple(Rect(16 + 315 * seat, 558, 303, 116) for seat in range(4))
CAPTION = Rect(16, 680, 1248, 34)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour`, moved `share` of the way to `other`."""
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))


def between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def ease(share: float) -> float:
    """Quick at first, then settling. It holds at 0 and 1 outside them."""
    return 1 - (1 - min(max(share, 0), 1)) ** 3


def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−")
