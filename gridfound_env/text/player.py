"""Any function from a prompt to a reply, as an agent."""

import asyncio
import copy
import functools
import inspect
import os
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from ..district.ruleset import RULESET
from ..game.game import Game
from ..game.moves import Answer, Event
from ..players.protocols import Player
from ..plumbing.checks import whole
from ..plumbing.notices import notice
from .clerk import Clerk
from .prompts import Prompt
from .replies import BLOCKED, CUT_OFF, checked_reply
from .scene import Scene

MAX_CONCURRENCY = 256
USAGE = ("calls", "failed_calls", "cached", "input_tokens", "output_tokens")
Respond = Callable[[Prompt], str | Awaitable[str | None] | None]


class TextPlayer:
    """Plays by `respond(prompt) -> reply`, which may be async, with `concurrency` calls at once."""

    env_id = RULESET.env_id

    def __init__(self, respond: Respond, concurrency: int = 1) -> None:
        if not callable(respond):
            raise ValueError(f"a text player needs a function of a prompt, not {respond!r:.80}")
        self.respond: Callable[[Prompt], str] = functools.partial(_reply_of, respond)
        self.concurrency = whole(concurrency, "concurrency", 1, MAX_CONCURRENCY)
        # Whether it waits for its replies, so that its games want threads and not processes.
        self.waits = self.concurrency > 1
        self.clerks: dict[int, Clerk] = {}  # by game id
        self.faults = Counter[str]()  # replies unfinished and defaults, in all its games here

    def act(
        self, game: Game, seat: int, game_id: int, episode_start: bool, events: list[Event]
    ) -> Answer:
        if episode_start or game_id not in self.clerks:
            self.clerks[game_id] = Clerk(seat)
        clerk, scene = self.clerks[game_id], Scene(game, seat)
        clerk.hear(events)
        while prompt := clerk.prompt(scene):
            self.faults.update(clerk.take(self.reply(prompt, scene), scene))
        return clerk.answer(scene)

    def reply(self, prompt: Prompt, scene: Scene) -> str:
        return self.respond(prompt)

    def afresh(self) -> Self:
        """The same player with no games, whose game ids will be the rows of its next batch."""
        other = copy.copy(self)
        other.clerks = {}
        return other

    def begin_run(self, replies: Path | None, namesake: "TextPlayer") -> None:
        """For one that pays: where to keep replies, and the run's first player of its name."""

    def report(self) -> dict[str, Any]:
        """What its calls have cost, for a result."""
        return dict.fromkeys(USAGE, 0)


def point_out_unfinished(name: str, tally: Mapping[str, int]) -> None:
    if count := tally[CUT_OFF]:
        notice(f"{count:,} of {name}'s replies were cut off, and not played. Allow it more tokens")
    if count := tally[BLOCKED]:
        notice(f"{count:,} of {name}'s replies were withheld, by a filter or a refusal")


def _reply_of(respond: Respond, prompt: Prompt) -> str:
    if not inspect.isawaitable(reply := respond(prompt)):
        return checked_reply(reply)

    async def awaited() -> str:
        return checked_reply(await reply)

    with _starting:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(awaited(), loop).result()


_starting = threading.Lock()


@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all calls, since an async client is bound to the loop that first uses it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def text_players(players: Iterable[Player]) -> list[TextPlayer]:
    agents: list[object] = [member.agent for each in players for member in each.members]
    return [each for each in agents if isinstance(each, TextPlayer)]
