"""Chat on the screen: a bubble along the foot of the stage, and a line in the news."""

from collections.abc import Callable

from pygame import Rect

from ..game.moves import Event
from .art import alarm, emblem
from .canvas import Canvas
from .prose import first_name
from .shot import Headline, Shot
from .theme import GOLD, INK, SEAT_COLOURS, STAGE, TEXT

# A bubble shows one line at a time, for this long.
PAGE_SECONDS = 6.0
_LONGEST = 10 * PAGE_SECONDS
_SIZE, _PITCH = 15, 30


def reading_seconds(event: Event) -> float:
    """How long a video holds still for a message."""
    return PAGE_SECONDS * (0.3 + len(event["text"]) // 80)


def _addressed(event: Event, names: tuple[str, ...]) -> str:
    return "" if event["to"] is None else f" to {first_name(names[event['to']])}, in private"


def draw_speech(canvas: Canvas, shot: Shot) -> None:
    """Each founder's latest message until it has been read, with the newest lowest."""
    spoken, bottom, names = set(), STAGE.bottom - 6, shot.cast.names
    for event, share in shot.recent(_LONGEST):
        if event["event"] != "chat" or (seat := event["seat"]) in spoken:
            continue
        spoken.add(seat)
        speaker = f"{first_name(names[seat])}{_addressed(event, names)}:"
        indent = 40 + canvas.measure(speaker, _SIZE, True)
        lines = canvas.wrap(event["text"], _SIZE, STAGE.w - indent - 30)
        if (page := int(share * _LONGEST / PAGE_SECONDS)) >= len(lines):
            continue
        rect = Rect(STAGE.x + 6, bottom - 27, indent + canvas.measure(lines[page], _SIZE) + 14, 27)
        bottom -= _PITCH
        canvas.box(rect, INK, 10)
        canvas.box(rect, SEAT_COLOURS[seat], 10, outline=2)
        canvas.sprite(emblem(seat), (rect.x + 18, rect.centery), 14)
        canvas.text(speaker, (rect.x + 32, rect.centery), _SIZE, SEAT_COLOURS[seat], bold=True)
        ink = TEXT if event["to"] is None else GOLD
        canvas.text(lines[page], (rect.x + indent, rect.centery), _SIZE, ink)


def news_of(
    event: Event,
    names: tuple[str, ...],
    headline: Callable[[Event, tuple[str, ...]], Headline | None],
) -> Headline | None:
    """What people say and are told, or else the ruleset's `headline`."""
    if event["event"] == "chat":
        speaker = first_name(names[event["seat"]]) + _addressed(event, names)
        return Headline(emblem(event["seat"]), f"{speaker}: “{event['text']}”")
    if event["event"] == "notice":
        return Headline(alarm(GOLD), event["text"]) if event["is_news"] else None
    return headline(event, names)
