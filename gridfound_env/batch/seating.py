"""A batch of games with their players seated: scripted, in Python, or left to the caller."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..compiling.records import Floats, Indices, Records
from ..core.board import SEATS
from ..core.orders import ASK, drop_orders
from ..core.pilots import RANDOM
from ..core.rewards import call_reward
from ..core.turn import ACCEPTED, PASS
from ..game.engine import Engine, require_legal
from ..game.game import Game, game_of
from ..game.moves import SAY, Answer, IllegalMoveError, exact_command
from ..game.settings import Settings
from ..players.asking import Question
from ..players.context import SeatContext
from ..players.lookup import find_player
from ..players.parts import deciders
from ..players.protocols import Player, PlayerLike, close_players
from .arrays import ALL, GameArrays
from .kernel import DEFERRED, HOLD, LEARNER, Autoreset, Restart


class SeatedBatch(GameArrays):
    """Games and who plays their seats.

    With `rotate`, the first of `seats` takes seat `seed % 4` and the others follow it.
    """

    # (rows, answers) -> what is played instead. Once it is set, Python asks scripted players too.
    censor: Callable[[Indices, Any], Any] | None = None
    carries_chat = True  # if not, a message reaches only its sender

    def __init__(
        self,
        settings: Settings,
        count: int,
        seats: Sequence[PlayerLike | Player | None],
        rotate: bool = False,
    ) -> None:
        super().__init__(settings, count)
        # Those that Python plays. The first has the pilot LEARNER - 1, and so on down.
        self.players: list[Player] = []
        # If this is set to a list for each row, what those players answer is added to it.
        self.answers: list[list[Answer]] | None = None
        self._found: list[tuple[Any, Player, int]] = []
        self._listening: list[int] = []  # pilots
        self._context, self._rows = (
            SeatContext(count),
            np.arange(count * SEATS).reshape(count, SEATS),
        )
        self.lanes["rotates"] = rotate
        self.seat(seats)

    def seat(self, seats: Sequence[PlayerLike | Player | None], which: Any = ALL) -> None:
        """Set who plays these lanes from their next deal. None is the caller."""
        if isinstance(seats, str) or not isinstance(seats, Sequence) or len(seats) != SEATS:
            raise ValueError(f"a table is a list of {SEATS} seats, not {seats!r}")
        self.lanes["table"][which] = [self._pilot(spec) for spec in seats]

    def _pilot(self, spec: PlayerLike | Player | None) -> int:
        if spec is None:
            return LEARNER
        for known, _, pilot in self._found:
            if known is spec or (
                isinstance(spec, str) and isinstance(known, str) and known == spec
            ):
                return pilot
        player = find_player(spec, self.settings.ruleset)
        if player.pilot is None or self.censor:
            self.players.append(player)
            pilot = LEARNER - len(self.players)
        else:
            pilot = player.pilot
        self._found.append((spec, player, pilot))
        self.expect_pilot(pilot)
        self.admit(player, pilot)
        return pilot

    def admit(self, player: Player, pilot: int = LEARNER) -> None:
        """Before the deal, get ready for a player that will `advise` the caller's seats."""
        if player.listens:
            self.listen()
            self._listening.append(pilot)

    def queue(self, seeds: Iterable[int], which: Any = ALL) -> None:
        super().queue(seeds, which)
        self._context.restart(self._rows[which])

    def reset(
        self,
        seeds: Iterable[int],
        which: Any = ALL,
        dealing: Settings | None = None,
        games: Records | None = None,
    ) -> None:
        """Deal these lanes, and play until the caller must decide. Others are left as they are.

        These games alone get the rules of `dealing`, which is the batch's settings `with_rules`.
        With `games`, one for each of these lanes, they go on from those instead.
        """
        self.queue(seeds, which)
        if games is not None:
            self._take_over(games, which)
        self.chosen[:] = HOLD
        self.run(DEFERRED, Autoreset.OFF.value, dealing=dealing)
        self._let_players_act()

    def first_seats(self) -> Indices:
        """The seat that each game gives to the first place at its table."""
        return np.where(self.lanes["rotates"], self.lanes["seed"] % SEATS, 0)

    def _take_over(self, games: Records, which: Any) -> None:
        # Copied as bytes, which is many times faster than field by field.
        self.games.view((np.void, games.itemsize))[which] = games.view((np.void, games.itemsize))
        self.lanes["restart"][which] = Restart.TAKES_OVER
        lanes = np.arange(len(self.games))[which]
        first = self.first_seats()[lanes]
        pilots = self.lanes["table"][lanes[:, None], (np.arange(SEATS) - first[:, None]) % SEATS]
        ordering = [LEARNER] * self.settings.orders
        ordering += [LEARNER - 1 - place for place, each in enumerate(self.players) if each.orders]
        places, seats = np.nonzero(~np.isin(pilots, ordering))
        drop_orders(self.settings.ruleset, self.games, (lanes[places], seats))

    @property
    def is_compiled(self) -> bool:
        """Whether a step is one call of `run`, which threads can share."""
        return not (self.players or self._listening) and self.settings.reward_function is None

    def step(self, autoreset: int) -> int:
        """Take the caller's actions from `chosen`, and return how many games ended.

        A table with no caller is played to its end. Read `rewards`, `ended` and `deciding`.
        """
        if self.is_compiled:
            return self.run(self.settings.reward, autoreset)
        finished = self.lanes["account"]["over"] != 0
        if self.players:
            self.chosen[self.lanes["pilots"] != LEARNER] = HOLD
            self.run(DEFERRED, Autoreset.OFF.value)
            self._let_players_act()
        endings = self.run(self.settings.reward, autoreset)
        rewards, ended = self._paid(finished), self.ended.copy()
        if autoreset != Autoreset.OFF:
            self._context.restart(
                self._rows[ended if autoreset == Autoreset.SAME_STEP else finished]
            )
            self._let_players_act()
        self.rewards[:], self.ended[:] = rewards, ended
        return endings

    def _paid(self, finished: Any) -> Floats:
        function = self.settings.reward_function
        if function is None:
            return self.rewards.copy()
        accounts = np.where(self.ended, self.final_lanes["account"], self.lanes["account"])
        return np.where(finished[:, None], np.float32(0), call_reward(function, accounts))

    def _let_players_act(self) -> None:
        self.chosen[:] = HOLD
        while self.players and self.ask_players():
            self.run(DEFERRED, Autoreset.OFF.value)
            self.chosen[:] = HOLD

    def ask_players(self) -> bool:
        """Put each deciding Python player's action in `chosen`. False if none is deciding.

        An exact command is given here, once all have been asked, and its seat is left on HOLD.
        """
        pilots = np.where(self.deciding, self.lanes["pilots"], 0).ravel()
        asked, commands = list[tuple[Player, Indices]](), []
        for pilot in np.unique(pilots[pilots < LEARNER]):
            rows, player = np.flatnonzero(pilots == pilot), self.players[LEARNER - 1 - pilot]
            asked += deciders(player, self.settings, self.games, rows)
        for player, rows in asked:
            answers = self._ask(player, rows)
            if self.censor:
                answers = self.censor(rows, answers)
            if self.answers is not None:
                listed = answers if isinstance(answers, list) else answers.tolist()
                for row, answer in zip(rows.tolist(), listed, strict=True):
                    self.answers[row].append(answer)
            if isinstance(answers, list):
                commands += [
                    (row, each, player)
                    for row, each in zip(rows.tolist(), answers, strict=True)
                    if isinstance(each, tuple)
                ]
                answers = np.array([HOLD if isinstance(each, tuple) else each for each in answers])
            acting = answers != HOLD
            by = f", chosen by {player.name},"
            self.require_legal(rows[acting], answers[acting], by, orders=False)
            self.chosen.ravel()[rows] = answers
        for row, command, player in commands:
            if command[0] == SAY:
                self._say(row, command[1])
            else:
                self._command(row, command, player)
        return len(asked) > 0

    def _ask(self, player: Player, rows: Indices) -> Indices | list[Answer]:
        illegal: list[int] = []
        answers = self._question(player, rows).ask(illegal)
        for row in illegal:
            self.lanes["illegal"][divmod(row, SEATS)] += 1
        return answers

    def _question(self, player: Player, rows: Indices) -> Question:
        if self.listener is not None:
            for lane in self.listener.unread():
                events = self.listener.drain(lane)
                for seat, pilot in enumerate(self.lanes["pilots"][lane].tolist()):
                    if pilot in self._listening:
                        self._context.tell(lane * SEATS + seat, events)
        return self._context.question(player, self.settings, self.games, rows)

    def _command(self, row: int, command: tuple[str, dict[str, Any]], player: Player) -> None:
        (lane, seat), ruleset = divmod(row, SEATS), self.settings.ruleset
        logs = self.logs if self.listener is None else self.logs[lane : lane + 1]
        fields = (*exact_command(ruleset, *command)[0],)
        code = self.kernels.order(self.games[lane : lane + 1], logs, seat, fields, True)
        if code == ACCEPTED:
            self.deciding[lane, seat] = False
        elif self.settings.strict:
            raise IllegalMoveError(
                f"{command[0]!r}, given by {player.name} for seat {seat} in game {lane}, "
                f"is refused: {ruleset.refusals[code]}"
            )
        else:
            self.lanes["illegal"][lane, seat] += 1
            self.chosen[lane, seat] = PASS

    def _say(self, row: int, arguments: dict[str, Any]) -> None:
        """The seat is asked again, unless it is refused."""
        (lane, seat), chats = divmod(row, SEATS), self._context.chats
        engine = Engine(self.settings, self.games[lane : lane + 1])
        engine.chat = chats.get(lane, ())
        try:
            engine.say(seat, **arguments)
        except IllegalMoveError:
            if self.settings.strict:
                raise
            self.lanes["illegal"][lane, seat] += 1
            self.chosen[lane, seat] = PASS
            return
        if not self.carries_chat:
            engine.chat[-1]["seen_by"] = [seat]
        chats[lane] = engine.chat
        for each, pilot in enumerate(self.lanes["pilots"][lane].tolist()):
            if pilot in self._listening:
                self._context.tell(lane * SEATS + each, engine.chat[-1:])

    def advise(self, player: Player, rows: Indices) -> Indices:
        """Any player's actions, or orders, at deciding rows that the caller holds."""
        answers = self._orders(player, rows) if self.settings.orders else self._ask(player, rows)
        for each in answers if isinstance(answers, list) else ():
            if isinstance(each, tuple):
                raise ValueError(
                    f"{player.name} gave the exact command {each[0]!r}. Only actions can be "
                    "recorded for a network or imitated by one"
                )
        actions = np.asarray(answers, np.int64)
        self.require_legal(rows, actions, f", chosen by {player.name},")
        return actions

    def _orders(self, player: Player, rows: Indices) -> Indices:
        if player.pilot == RANDOM:
            return self.suggest(rows, RANDOM)
        if not player.orders:
            raise ValueError(
                f"{player.name} plays by actions, so it has no orders to record or imitate. "
                "Name a player that was made for orders, or leave `orders` off"
            )
        question = self._question(player, rows)
        assert question.settled is not None
        orders = np.full(len(rows), PASS)
        if len(question.rows):
            orders[question.settled == ASK] = question.choices()
        return orders

    def require_legal(
        self, rows: Indices, actions: Indices, by: str = "", orders: bool | None = None
    ) -> None:
        """With `strict`, raise for the first masked-out action, before any game has changed.

        They are in the caller's interface, unless `orders` says otherwise.
        """
        if self.settings.strict:
            settings = self.settings if orders is None else self.settings.with_orders(orders)
            require_legal(settings, self.games, rows, actions, by)

    def game(self, lane: int, final: bool = False) -> Game:
        """The lane's live game, not a copy; or its latest finished one."""
        games = (self.final_games if final else self.games)[lane : lane + 1]
        return game_of(Engine(self.settings.of(games), games, in_batch=True))

    def close(self) -> None:
        """Close the agents that were found here. One who passed in a `Player` closes that."""
        close_players(player for spec, player, _ in self._found if spec is not player)
        self._context.close()
