"""Prompts and replies as chat-format JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .clerk import Turn

FORMAT, VERSION = "gridfound-transcript", 1


def lines_of(turns: Iterable[Turn], seed: int, **about: Any) -> Iterator[str]:
    """A line for each of one seat's turns. `about` says whose, and how its game ended."""
    for number, turn in enumerate(turns):
        messages = [
            {"role": "user", "content": turn.prompt},
            {"role": "assistant", "content": turn.reply},
        ]
        metadata = {
            "format": FORMAT,
            "version": VERSION,
            # As text, since JSON readers round numbers of 64 bits.
            "seed": str(seed),
            **about,
            "turn": number,
            "quarter": turn.quarter,
            "moment": turn.moment,
            "question": turn.prompt.question,
            # Not null, since Arrow takes a column's type from its first rows.
            "problem": turn.problem or "",
        }
        yield json.dumps({"messages": messages, "metadata": metadata}) + "\n"
