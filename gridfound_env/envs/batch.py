"""Many games as arrays shaped `[game, seat, ...]`, for self-play."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batch.arrays import ALL
from ..batch.kernel import Autoreset, Watch
from ..batch.seating import SeatedBatch
from ..batch.stepper import Stepper
from ..compiling.records import Floats, Mask
from ..core.board import SEATS
from ..game.game import Game
from ..game.moves import seat_number
from ..game.result import Result, results_of
from ..game.rollouts import pilot_of
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from ..plumbing.checks import flag, whole
from . import common
from .given_games import given_games
from .guard import Guard
from .screen import Screen


class BatchStep(NamedTuple):
    observations: Floats  # [game, seat, value]; zeros for a seat that is not shown
    masks: Mask  # [game, seat, action]; pass only, unless the seat is acting
    acting: NDArray[np.bool_]  # [game, seat]; only ever your seats
    rewards: Floats  # [game, seat], for every seat
    terminated: NDArray[np.bool_]  # [game]
    results: dict[int, Result]  # of the games that have just ended
    illegal_actions: NDArray[np.int32]  # [game, seat], so far in the game just stepped


class BatchEnv(common.OwnsItsArrays):
    """A game that ends is dealt again in the same step, unless `autoreset` is false."""

    def __init__(
        self,
        num_games: int,
        seats: Sequence[PlayerLike | None] = (None,) * SEATS,
        *,
        autoreset: bool = True,
        observe_idle: bool = True,
        threads: int = 1,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.num_games = whole(num_games, "the number of games", 1, common.MAX_GAMES)
        self._batch = SeatedBatch(Settings(**settings), self.num_games, seats)
        mode = Autoreset.SAME_STEP if flag(autoreset, "autoreset") else Autoreset.OFF
        self._autoreset = mode.value
        self._yours = np.array([seat is None for seat in seats])
        watch = Watch.OWN_SEATS if flag(observe_idle, "observe_idle") else Watch.ACTING
        self._stepper, self._screen = Stepper(self._batch, watch, threads), Screen(render_mode)
        self._all_rows = np.arange(self.num_games * SEATS).reshape(-1, SEATS)
        self._started, self._guard = False, Guard()
        interface = self._batch.settings.interface
        self.render_mode = self._screen.mode
        self.action_names, self.layout = interface.action_names, interface.observation
        self.single_observation_space = common.vector_space(interface.observation)
        self.single_action_space = common.action_space(interface)
        self.state_space = common.vector_space(interface.state)

    def reset(
        self, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> BatchStep:
        dealing = common.settings_for(self._batch.settings, options)
        with self._guard:
            previous = self._batch.lanes["seed"] if self._started else None
            seeds = common.lane_seeds(seed, previous, self.num_games)
            games = given_games(dealing, options, seeds)
            self._guard.clear()
            self._guard.attempt(self._batch.reset, seeds, ALL, dealing, games)
            self._started = True
            return self._report(0, *self._stepper.observe())

    def step(self, actions: Any) -> BatchStep:
        """`actions` is `[game, seat]`. Those of seats that are not acting are ignored."""
        with self._guard:
            self._guard.require_whole()
            batch = self._live()
            actions = common.checked_actions(batch.settings.interface, actions, batch.chosen.shape)
            if batch.settings.strict:
                acting = batch.deciding & self._yours
                batch.require_legal(self._all_rows[acting], actions[acting])
            batch.chosen[:] = actions
            return self._report(*self._guard.attempt(self._stepper.step, self._autoreset))

    def _report(self, endings: int, vectors: Floats, masks: Mask) -> BatchStep:
        if self._screen.is_live:
            self.render()
        batch, results = self._batch, {}
        illegal = batch.lanes["illegal"].copy()
        if endings:
            lanes = np.flatnonzero(batch.ended)
            finals = results_of(batch.final_lanes["account"], lanes)
            results = dict(zip(lanes.tolist(), finals, strict=True))
            illegal[lanes] = batch.final_lanes["illegal"][lanes]
        rewards, ended = batch.rewards.copy(), batch.ended.copy()
        # A scripted seat may be deciding at the same instant, but that is not the caller's job.
        acting = batch.deciding & self._yours
        return BatchStep(vectors, masks, acting, rewards, ended, results, illegal)

    def _live(self) -> SeatedBatch:
        if not self._started:
            raise RuntimeError(common.NOT_RESET)
        return self._batch

    def state(self, seat: Any = 0) -> Floats:
        """`[game, value]`, for central critics. `seat` is whose side, in all games or in each."""
        if np.ndim(seat) == 0:
            return self._live().states(self._all_rows[:, seat_number(seat)])
        seats = np.asarray(seat)
        if (
            seats.shape != (self.num_games,)
            or seats.dtype.kind not in "iu"
            or (seats // SEATS).any()
        ):
            raise ValueError(f"give one seat from 0 to 3, or {self.num_games} of them")
        return self._live().states(self._all_rows[:, 0] + seats.astype(np.int64))

    def states(self) -> Floats:
        """`[game, seat, value]`: the state from every seat's side."""
        return self._live().states(self._all_rows)

    def suggest(self, profile: str) -> NDArray[np.int64]:
        """`[game, seat]`: what a scripted profile would do, and `pass` for idle seats."""
        batch = self._live()
        return batch.suggest(self._all_rows, pilot_of(batch.settings.ruleset, profile))

    def game(self, index: int) -> Game:
        """One of the live games."""
        return self._live().game(common.game_index(index, self.num_games))

    def render(self, index: int = 0) -> Any:
        return self._screen.render(self.game(index))

    def close(self) -> None:
        self._stepper.close()
        self._screen.close()
