"""Chat on the screen: a bubble over the speaker's card, and a line in the news."""

from collections.abc import Callable

from pygame import Rect

from ..game.moves import Event
from .art import alarm, emblem
from .canvas import Canvas
from .prose import first_name
from .shot import Headline, Shot
from .theme import CARDS, GOLD, INK, SEAT_COLOURS, TEXT

# A bubble shows two lines at a time, for this long.
PAGE_SECONDS = 4.0
_LONGEST = 12 * PAGE_SECONDS
_SIZE, _PITCH = 14, 18


def reading_seconds(event: Event) -> float:
    """How long a video holds still for a message."""
    return PAGE_SECONDS * (0.4 + len(event["text"]) // 70)


def _addressed(event: Event, names: tuple[str, ...]) -> str:
    return "" if event["to"] is None else f" to {first_name(names[event['to']])}, in private"


def draw_speech(canvas: Canvas, shot: Shot) -> None:
    """Each founder's latest message, until it has been read."""
    spoken = set()
    for event, share in shot.recent(_LONGEST):
        if event["event"] != "chat" or event["seat"] in spoken:
            continue
        spoken.add(event["seat"])
        card, private = CARDS[event["seat"]], event["to"] is not None
        prefix = f"To {first_name(shot.cast.names[event['to']])}: " if private else ""
        page = int(share * _LONGEST / PAGE_SECONDS)
        lines = canvas.wrap(prefix + event["text"], _SIZE, card.w - 24)[2 * page : 2 * page + 2]
        if not lines:
            continue
        rect = Rect(card.x, card.y - 14 - _PITCH * len(lines), card.w, 12 + _PITCH * len(lines))
        canvas.box(rect, INK, 10)
        canvas.box(rect, SEAT_COLOURS[event["seat"]], 10, outline=2)
        for row, line in enumerate(lines):
            at = rect.x + 12, rect.y + 15 + _PITCH * row
            canvas.text(line, at, _SIZE, GOLD if private else TEXT, width=card.w - 24)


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
        return Headline(alarm(GOLD), event["text"])
    return headline(event, names)
