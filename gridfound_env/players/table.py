"""One game with its players seated: asking them, and playing what they answer."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from ..compiling.records import duplicate
from ..core.board import SEATS
from ..core.orders import drop_orders
from ..core.turn import PASS
from ..game.engine import Engine
from ..game.game import Game, engine_of, game_of
from ..game.moves import SAY, Answer, Event, IllegalMoveError
from ..game.settings import Settings
from .asking import Question
from .context import SeatContext
from .parts import deciders
from .protocols import Player


class Table:
    """A game and its four players. None is the caller. Whoever found the players closes them."""

    def __init__(self, game: Game, players: Sequence[Player | None]) -> None:
        self.game, self.players, self._context = game, list(players), SeatContext(1)
        # Each player has its own interface, and what reaches the game is always an action.
        engine_of(game).use_orders(False)

    @classmethod
    def dealt(
        cls,
        settings: Settings,
        seed: int,
        players: Sequence[Player | None],
        listening: bool = False,
    ) -> Self:
        """A new game that goes as it would in a batch. It listens if a player does."""
        settings = settings.seated([player.pilot if player else None for player in players])
        listening = listening or any(player and player.listens for player in players)
        return cls(game_of(Engine.dealt(settings, seed, listening)), players)

    def seat(self, seat: int, player: Player | None) -> None:
        """Hand a seat over. For its new holder an episode starts."""
        self.players[seat] = player
        self._context.restart(np.array([seat]))
        drop_orders(engine_of(self.game).ruleset, engine_of(self.game).games, (0, seat))

    def go_on_with(self, game: Game, seat: int) -> None:
        """Take up a later position of the same game, which knows nothing of the seat's order."""
        earlier, later, self.game = engine_of(self.game), engine_of(game), game
        if later.ruleset.orders is not None:
            held = later.ruleset.in_orders.held
            held(later.games)[0, seat] = held(earlier.games)[0, seat]

    def tell(self, events: Sequence[Event]) -> None:
        """Pass on events, the game's or any others with `seen_by`, to the agents that name them."""
        for seat, player in enumerate(self.players):
            if player and player.listens:
                self._context.tell(seat, events)

    def question(self, seat: int) -> Question:
        """A seat's decision as it stands, which any thread may `ask` while the game goes on.

        An order is kept in the game itself, so that must wait for the answer.
        """
        engine, player = engine_of(self.game), self.players[seat]
        assert player is not None
        player, rows = next(deciders(player, engine.settings, engine.games, np.array([seat])))
        games = engine.games if player.orders else duplicate(engine.games)
        self._context.chats[0] = engine.chat
        return self._context.question(player, engine.settings, games, rows)

    def ask(self, seat: int) -> Answer:
        return answer_to(self.question(seat))

    def play(self, seat: int, answer: Answer, skip: bool = True) -> bool:
        """As `Game.play`, for an exact command too: a refused one counts as `pass`."""
        game = self.game
        if not isinstance(answer, tuple):
            return game.play(seat, answer, skip=skip)
        name, arguments = answer
        if name == SAY:
            return self._say(seat, arguments, skip)
        if not engine_of(game).settings.strict and game.refusal(seat, name, **arguments):
            game.play(seat, PASS, skip=skip)
            return False
        game.command(seat, name, **arguments)
        if skip:
            game.tick(None)
        return True

    def _say(self, seat: int, arguments: dict[str, Any], skip: bool) -> bool:
        """The seat has still to decide, unless it was refused."""
        try:
            self.game.say(seat, **arguments)
        except IllegalMoveError:
            if engine_of(self.game).settings.strict:
                raise
            self.game.play(seat, PASS, skip=skip)
            return False
        return True

    def decide(self, seats: Iterable[int] = range(SEATS), skip: bool = True) -> None:
        """Play for those of `seats` that are deciding and have a player.

        All are asked before any answer is taken.
        """
        asked = [seat for seat in seats if seat in self.game.to_act and self.players[seat]]
        for seat, answer in [(seat, self.ask(seat)) for seat in asked]:
            self.play(seat, answer, skip)

    def play_out(self) -> Game:
        """Play to the end, at a table whose every seat has a player."""
        events = engine_of(self.game).events
        while not self.game.is_over:
            if events:
                self.tell(events)
                events.clear()
            self.decide()
        self._context.close()
        return self.game


def answer_to(question: Question) -> Answer:
    """The answer to a question about one seat."""
    answer = question.ask()[0]
    return answer if isinstance(answer, tuple) else int(answer)
