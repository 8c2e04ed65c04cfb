"""A seat's turns, with what each earned, as chat-format JSON Lines."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ..compiling.records import blank
from ..core.rewards import Account, call_reward, close_step
from ..game.engine import Engine
from ..game.settings import Settings
from .clerk import Turn

FORMAT, VERSION = "gridfound-transcript", 1


def rewarded(
    turns: Sequence[Turn], settings: Settings, seed: int, seat: int, final_standing: Any
) -> list[Turn]:
    """Each turn with its reward, for all that happened until the next, as `text_env` pays it."""
    opening = Engine.dealt(settings, seed).accounts["standing"][0]
    standings = [opening, *(each.standing for each in turns[1:]), final_standing]
    accounts = blank(Account, len(turns)).view(np.recarray)
    for step, (before, after) in enumerate(itertools.pairwise(standings)):
        accounts.standing[step] = after
        accounts.gain[step], accounts.caused[step] = -before["valuation"], -before["shortages"]
        close_step(accounts[step], step == len(turns) - 1, settings.reward)
    function = settings.reward_function
    paid = accounts.reward if function is None else call_reward(function, accounts)
    # By way of `str`, a float32 keeps its few digits.
    return [turn._replace(reward=float(str(paid[at, seat]))) for at, turn in enumerate(turns)]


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
            "reward": turn.reward,
            "reasoning": turn.reasoning,
        }
        yield json.dumps({"messages": messages, "metadata": metadata}) + "\n"
