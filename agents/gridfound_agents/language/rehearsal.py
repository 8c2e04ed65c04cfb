"""A player that reads no prompts, made to reply: it plays ahead in a redealt copy of the game."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gridfound_env import PlayerError, Prompt, TextPlayer
from gridfound_env.district.orders.names import JOB, ORDER_NAMES
from gridfound_env.district.ruleset import RULESET
from gridfound_env.game.game import engine_of
from gridfound_env.game.moves import SAY, Event
from gridfound_env.players.lookup import find_player
from gridfound_env.players.protocols import Player
from gridfound_env.players.table import Table
from gridfound_env.plumbing.notices import notice
from gridfound_env.text.clerk import occasion_of
from gridfound_env.text.orders import Given
from gridfound_env.text.scene import Quote, Scene


class Decision(NamedTuple):
    """One of the seat's, in the copy."""

    seconds_left: float
    good: str  # in a market
    stock: int  # of that good
    quote: Quote | None  # as the instant ended
    job: str | None  # the order that a player of orders gave now, in a shift
    events: list[Event]  # until its next decision


class Rehearser(TextPlayer, ABC):
    """The mixed table stands in for the rivals, and `teacher` is given no memory."""

    def __init__(self, teacher: Player) -> None:
        super().__init__(str)
        self._teacher = teacher
        self._rivals = [find_player(name, RULESET) for name in RULESET.default_opponents]

    @abstractmethod
    def orders(self, question: str, scene: Scene, decisions: list[Decision]) -> Given: ...

    def reply(self, prompt: Prompt, scene: Scene) -> str:
        assert prompt.question is not None
        try:
            decisions = list(self._play_ahead(scene))
        except PlayerError as error:
            # It names the copy's seed. Whoever asked us names the real game's.
            raise (error.__cause__ or error) from None
        return json.dumps(self.orders(prompt.question, scene, decisions))

    def _play_ahead(self, scene: Scene) -> Iterator[Decision]:
        seat, game, occasion = scene.seat, scene.game.copy(), occasion_of(scene)
        players = [*self._rivals[:seat], self._teacher, *self._rivals[seat:]]
        table, events, held = Table(game, players), game.listen(), engine_of(game).games["orders"]
        while not game.is_over and occasion_of(now := Scene(game, seat)) == occasion:
            before = now.seconds_left, now.good, now.stock
            moment, asked = game.moment, held["asked"].item(seat)
            while seat in game.to_act and game.moment == moment:
                answer = table.ask(seat)
                if not table.play(seat, answer, skip=False):
                    notice(f"{self._teacher.name} chose masked-out actions, played as pass")
                if not (isinstance(answer, tuple) and answer[0] == SAY):
                    break
            while rivals := set(game.to_act) - {seat}:
                table.decide(sorted(rivals), skip=False)
                if seat in game.to_act:
                    break
            is_new = now.phase == "shift" and held["asked"].item(seat) > asked
            job = ORDER_NAMES[JOB + held["job"].item(seat)] if is_new else None
            quote = Scene(game, seat).quote
            game.tick(None)
            table.tell(events)
            yield Decision(*before, quote, job, list(events))
            events.clear()


def own_events(decisions: Sequence[Decision], seat: int) -> list[Event]:
    return [event for each in decisions for event in each.events if event.get("seat") == seat]
