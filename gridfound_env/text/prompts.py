"""Putting a prompt together: the fixed part first, so that a server can cache it."""

import json
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..game.moves import Event
from .brief import brief
from .news import chat, news
from .orders import NAMES, Orders, Scene
from .position import position
from .schemas import Schema
from .sizes import quoted, strange_tokens, tokens

MAX_TOKENS = 3000
# For the headings below, and a chat template's own tokens.
_MARGIN = 80
_NOTES_TOKENS = 310


class Prompt(str):
    """A prompt's text. `question` names its kind, and `schema` is its orders' JSON Schema.

    Both are None if it asks nothing.
    """

    # PettingZoo's `api_test` compares this with the space's.
    dtype = np.dtype(str)
    question: str | None = None
    schema: Schema | None = None

    def asking(self, question: str, schema: Schema) -> Self:
        self.question, self.schema = question, schema
        return self


def compose(
    scene: Scene, events: Sequence[Event], messages: Sequence[Event], notes: str, last: list[str]
) -> Prompt:
    """`last` is the closing section. The news and the chat share the room that the rest leaves."""
    fixed = [[brief(scene)], ["# Position", *position(scene)]]
    noted = [f"> {quoted(notes, _NOTES_TOKENS)}"] if notes else []
    room = MAX_TOKENS - _MARGIN - sum(map(strange_tokens, noted))
    room -= sum(tokens(line) + 1 for section in (*fixed, last) for line in section)
    happened = news(events, scene.seat, room // 2 if messages else room)
    said = chat(messages, room - sum(tokens(line) + 1 for line in happened))
    titled = {"# Since your last prompt": happened, "# Chat": said, "# Your notes": noted}
    sections = (*fixed, *([title, *lines] for title, lines in titled.items() if lines), last)
    return Prompt("\n\n".join("\n".join(section) for section in sections))


def request(scene: Scene, orders: Orders, reason: str | None, problem: str | None) -> list[str]:
    """`reason` is why it is asked again, and `problem` what was wrong with its reply."""
    return [
        "# Your orders",
        *([f"{reason}. New orders are wanted."] if reason else []),
        *orders.instructions(scene),
        f"An example, not advice: {json.dumps(orders.example(scene))}",
        f"Without a usable reply, {orders.default}.",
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
