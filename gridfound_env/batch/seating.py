"""A batch of games with their players seated: scripted, in Python, or left to the caller."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..compiling.records import Floats, Indices
from ..core.board import SEATS
from ..core.rewards import call_reward
from ..game.engine import Engine
from ..game.game import Game, engine_of, game_of
from ..game.settings import Settings
from ..players.asking import ask
from ..players.lookup import find_player
from ..players.protocols import Player, PlayerLike
from .arrays import ALL, GameArrays
from .kernel import DEFERRED, HOLD, LEARNER, Autoreset


class SeatedBatch(GameArrays):
    """With `rotate`, the first of `seats` takes seat `seed % 4` and the others follow it."""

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
        self._found: list[tuple[Any, int]] = []
        self._starting = np.ones(count * SEATS, bool)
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
        for known, pilot in self._found:
            if known is spec or (
                isinstance(spec, str) and isinstance(known, str) and known == spec
            ):
                return pilot
        player = find_player(spec, self.settings.ruleset)
        if player.pilot is None:
            self.players.append(player)
        pilot = LEARNER - len(self.players) if player.pilot is None else player.pilot
        self._found.append((spec, pilot))
        return pilot

    def queue(self, seeds: Iterable[int], which: Any = ALL) -> None:
        super().queue(seeds, which)
        self._starting.reshape(-1, SEATS)[which] = True

    def reset(self, seeds: Iterable[int], which: Any = ALL) -> None:
        """Deal these lanes, and play until the caller must decide. Others are left as they are."""
        self.queue(seeds, which)
        self.chosen[:] = HOLD
        self.run(DEFERRED, Autoreset.OFF.value)
        self._let_players_act()

    @property
    def is_compiled(self) -> bool:
        """Whether a step is one call of `run`, which threads can share."""
        return not self.players and self.settings.reward_function is None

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
        if self.players and autoreset != Autoreset.OFF:
            dealt = ended if autoreset == Autoreset.SAME_STEP else finished
            self._starting.reshape(-1, SEATS)[dealt] = True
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
        """Put each deciding Python player's action in `chosen`. False if none is deciding."""
        pilots = np.where(self.deciding, self.lanes["pilots"], 0).ravel()
        asked = np.unique(pilots[pilots < LEARNER])
        for pilot in asked:
            rows, player = np.flatnonzero(pilots == pilot), self.players[LEARNER - 1 - pilot]
            actions = ask(player, self.settings, self.games, rows, self._starting[rows])
            self._starting[rows] = False
            self.require_legal(rows, actions, f", chosen by {player.name},")
            self.chosen.ravel()[rows] = actions
        return len(asked) > 0

    def require_legal(self, rows: Indices, actions: Indices, by: str = "") -> None:
        """With `strict`, raise for the first masked-out action, before any game has changed."""
        if self.settings.strict:
            legal = self.observe(rows)[1][np.arange(len(rows)), actions]
            for index in np.flatnonzero(legal == 0):
                lane, seat = divmod(int(rows[index]), SEATS)
                where = f"{by} in game {lane}" if len(self.games) > 1 else by.rstrip(",")
                raise engine_of(self.game(lane)).illegal_action(seat, int(actions[index]), where)

    def game(self, lane: int, final: bool = False) -> Game:
        """The lane's live game, not a copy; or its latest finished one."""
        games = self.final_games if final else self.games
        return game_of(Engine(self.settings, games[lane : lane + 1]))
