"""Any function from a prompt to a reply, as an agent."""

import copy
from collections.abc import Callable, Iterable
from typing import Self

from ..district.ruleset import RULESET
from ..game.game import Game
from ..game.moves import Answer, Event
from ..players.protocols import Player
from ..plumbing.checks import whole
from .clerk import Clerk
from .orders import Scene
from .prompts import Prompt

MAX_CONCURRENCY = 256


class TextPlayer:
    """Plays by `respond(prompt) -> reply`. Above 1, `concurrency` calls may run at once."""

    env_id = RULESET.env_id

    def __init__(self, respond: Callable[[Prompt], str], concurrency: int = 1) -> None:
        if not callable(respond):
            raise ValueError(f"a text player needs a function of a prompt, not {respond!r:.80}")
        self.respond = respond
        self.concurrency = whole(concurrency, "concurrency", 1, MAX_CONCURRENCY)
        # Whether it waits for its replies, so that its games want threads and not processes.
        self.waits = self.concurrency > 1
        self.clerks: dict[int, Clerk] = {}  # by game id

    def act(
        self, game: Game, seat: int, game_id: int, episode_start: bool, events: list[Event]
    ) -> Answer:
        if episode_start or game_id not in self.clerks:
            self.clerks[game_id] = Clerk(seat)
        clerk, scene = self.clerks[game_id], Scene(game, seat)
        clerk.hear(events)
        while prompt := clerk.prompt(scene):
            clerk.take(self.reply(prompt, scene), scene)
        return clerk.answer(scene)

    def reply(self, prompt: Prompt, scene: Scene) -> str:
        return self.respond(prompt)

    def afresh(self) -> Self:
        """The same player with no games, whose game ids will be the rows of its next batch."""
        other = copy.copy(self)
        other.clerks = {}
        return other


def text_players(players: Iterable[Player]) -> list[TextPlayer]:
    agents: list[object] = [each.agent for each in players]
    return [each for each in agents if isinstance(each, TextPlayer)]
