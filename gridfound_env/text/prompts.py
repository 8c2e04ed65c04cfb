"""Putting a prompt together: the fixed part first, so that a server can cache it."""

import functools
import json
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..game.moves import Event
from .brief import brief
from .news import chat, news
from .orders import Orders
from .position import position
from .scene import NAMES, Scene
from .schemas import Schema
from .sizes import quoted, strange_tokens, tokens

MAX_TOKENS = 3000
# For the headings below, and a chat template's own tokens.
_MARGIN = 80
_NOTES_TOKENS = 310


class Prompt(str):
    """A prompt's text. `question` names its kind, and `schema` is its orders' JSON Schema.

    Both are None if it asks nothing. `whole` stands alone, which a follow-up does not.
    """

    # PettingZoo's `api_test` compares this with the space's.
    dtype = np.dtype(str)
    question: str | None = None
    schema: Schema | None = None

    @functools.cached_property
    def whole(self) -> str:
        return str(self)

    def asking(self, question: str, schema: Schema) -> Self:
        self.question, self.schema = question, schema
        return self


def compose(
    scene: Scene, events: Sequence[Event], messages: Sequence[Event], notes: str, last: list[str]
) -> Prompt:
    """A prompt that stands alone. `last` is the closing section."""
    fixed = [[brief(scene)], ["# Position", *position(scene).values()]]
    return assemble(fixed, events, messages, notes, last, scene.seat)


def assemble(
    fixed: list[list[str]],
    events: Sequence[Event],
    messages: Sequence[Event],
    notes: str,
    last: list[str],
    seat: int,
) -> Prompt:
    """The news and the chat share the room that the other sections leave."""
    noted = [f"> {quoted(notes, _NOTES_TOKENS)}"] if notes else []
    room = MAX_TOKENS - _MARGIN - sum(map(strange_tokens, noted))
    room -= sum(tokens(line) + 1 for section in (*fixed, last) for line in section)
    happened = news(events, seat, room // 2 if messages else room)
    said = chat(messages, room - sum(tokens(line) + 1 for line in happened))
    titled = {"# Since your last prompt": happened, "# Chat": said, "# Your notes": noted}
    sections = (*fixed, *([title, *lines] for title, lines in titled.items() if lines), last)
    return Prompt("\n\n".join("\n".join(section) for section in sections))


def pattern(scene: Scene, orders: Orders) -> list[str]:
    example = f"An example, not advice: {json.dumps(orders.example(scene))}"
    return [example, f"Without a usable reply, {orders.default}."]


def request(lines: list[str], reason: str | None, problem: str | None) -> list[str]:
    """`reason` is why it is asked again, and `problem` what was wrong with its reply."""
    return [
        "# Your orders",
        *([f"{reason}. New orders are wanted."] if reason else []),
        *lines,
        *(
            [f"Your last reply could not be used. {problem}. This is your last try."]
            if problem
            else []
        ),
    ]


def no_request(scene: Scene) -> list[str]:
    if (result := scene.view["result"]) is None:
        return ["# Your orders", "None are wanted now."]
    verdict = "is certified" if result["certified"] else "is not certified"
    return ["# The game is over", f"{NAMES[result['winner']]} wins. The district {verdict}."]
