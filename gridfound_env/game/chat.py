"""Free text between seats (§6). It lives beside the game's record, and changes no result."""

import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..core.board import SEATS
from ..plumbing.checks import whole
from .moves import Event, IllegalMoveError

MAX_CHARACTERS = 500
MAX_A_QUARTER = 30
# How many of the latest messages a view holds.
IN_A_VIEW = 20
Chat = tuple[Event, ...]


def message(
    chat: Sequence[Event], moment: int, quarter: int, seat: int, text: Any, to: Any
) -> Event:
    """The event for what `seat` says after `chat`: one line, which can steer no terminal."""
    if not isinstance(text, str):
        raise ValueError(f"a message is a text, not {reprlib.repr(text)}")
    to = None if to is None else whole(to, "the seat that a message is to", 0, SEATS - 1)
    if len(text) > MAX_CHARACTERS:
        raise IllegalMoveError(f"a message has at most {MAX_CHARACTERS} characters")
    if not (text := one_line(text)):
        raise IllegalMoveError("the message is empty")
    if to == seat:
        raise IllegalMoveError("a message is to another seat, or to all")
    if sum((each["seat"], each["quarter"]) == (seat, quarter) for each in chat) >= MAX_A_QUARTER:
        raise IllegalMoveError(f"a seat may say {MAX_A_QUARTER} messages in a quarter")
    said = {"event": "chat", "quarter": quarter, "moment": moment, "seat": seat, "to": to}
    return said | {
        "text": text,
        "seen_by": list(range(SEATS)) if to is None else sorted((seat, to)),
    }


def one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def chat_lines(chat: Iterable[Event]) -> Iterator[str]:
    """Each is quoted, so that it cannot pass for the game's own words."""
    for each in chat:
        audience = "all" if each["to"] is None else f"founder_{each['to']} in private"
        yield f"founder_{each['seat']} says to {audience}: {each['text']!r}\n"
