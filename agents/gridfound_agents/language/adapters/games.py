"""Whole games for a library that asks its model itself: which are dealt, and how one is played."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gridfound_env import Prompt, text_env
from gridfound_env.core.board import SEATS
from gridfound_env.envs.common import following_seed
from gridfound_env.envs.multi_agent import SEAT_OF
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.checks import MAX_SEED, choose, whole
from gridfound_env.text.replies import BLOCKED, CUT_OFF, Reply

from ...arena.matches import game_seeds

OPPONENTS = Settings().ruleset.default_opponents
# By the libraries' words for why a reply stopped.
_ENDINGS = dict.fromkeys(("length", "max_tokens", "model_length"), CUT_OFF)
_ENDINGS["content_filter"] = BLOCKED
Seats = Sequence[str | None]  # None for a model's


class Deal(NamedTuple):
    seed: str  # as text, since JSON readers round numbers of 64 bits
    seats: Seats


def deals(split: str, seed: int, opponents: Sequence[str]) -> Iterator[Deal]:
    """Games without end: `evaluate`'s for "test", and `export`'s for "train".

    The model fills the seats that `opponents` leave, and the table turns from game to game.
    """
    is_test = choose(split, ("train", "test"), "split") == "test"
    dealt = seed = whole(seed, "seed", 0, MAX_SEED)
    if len(opponents) >= SEATS:
        raise ValueError(f"{len(opponents)} opponents leave the model no seat: name at most 3")
    table = [*[None] * (SEATS - len(opponents)), *opponents]
    for number in itertools.count():
        nth = number // SEATS
        dealt = game_seeds(seed, range(nth, nth + 1))[0] if is_test else following_seed(None, dealt)
        yield Deal(str(dealt), [table[(seat - number) % SEATS] for seat in range(SEATS)])


def check_table(seats: Seats, settings: Mapping[str, Any]) -> None:
    """A wrong player or setting is one error before any call, and not one in every game."""
    text_env(seats, **settings).close()


def reply_of(text: str, stop_reason: str | None) -> Reply:
    """A reply that was cut off or withheld is unusable, as it is for `llm:`."""
    reply = Reply(text)
    reply.ending = _ENDINGS.get(stop_reason or "", "")
    return reply


async def play(
    deal: Deal, settings: Mapping[str, Any], ask: Callable[[int, Prompt], Awaitable[str | None]]
) -> dict[int, dict[str, float]]:
    """Play to the end by `ask(seat, prompt)`, and return how each of the model's seats did."""
    outcomes: dict[int, dict[str, float]] = {}
    with contextlib.closing(text_env(deal.seats, **settings)) as env:
        # An opponent may think for long, or wait for a server of its own.
        await asyncio.to_thread(env.reset, int(deal.seed))
        returns = dict.fromkeys(env.agents, 0.0)
        for agent in env.agent_iter():
            prompt, reward, is_over, _, info = env.last()
            returns[agent] += reward
            seat = SEAT_OF[agent]
            if is_over:
                result = env.game.result()
                outcomes[seat] = {
                    "reward": returns[agent],
                    "won": float(result.winner == seat),
                    "valuation": result.valuations[seat],
                    "defaults": sum(info["defaults"].values()),
                }
            await asyncio.to_thread(env.step, None if is_over else await ask(seat, prompt))
    return outcomes
