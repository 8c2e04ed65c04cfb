"""One learner in each of a batch of games: the heart of the single-seat environments."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batch import learners
from ..batch.arrays import ALL
from ..batch.kernel import HOLD, Autoreset, Watch
from ..batch.seating import SeatedBatch
from ..batch.stepper import Stepper
from ..compiling.records import Floats, Indices, Mask
from ..core.board import SEATS
from ..core.interface import Interface
from ..core.ruleset import Ruleset
from ..game.game import Game
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from ..plumbing.checks import whole
from . import common
from .given_games import given_games
from .guard import Guard

Infos = dict[str, NDArray[Any]]


class Stepped(NamedTuple):
    vectors: Floats
    masks: Mask
    rewards: Floats
    ended: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    # The rows at which the learner sat in the games that ended, or were cut short and dealt again.
    final_rows: Indices
    info: Infos  # as a vector env gives it


_NO_ROWS = np.empty(0, np.int64)
_RESULT_KEYS = "valuation", "won", "reliability", "certified"
_RESULT_INFO = *_RESULT_KEYS, *(f"_{key}" for key in _RESULT_KEYS)
_SAME_STEP = Autoreset.SAME_STEP.value


def rivals_of(opponents: Any, ruleset: Ruleset) -> list[Any]:
    if opponents is None:
        return list(ruleset.default_opponents)
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        return [opponents] * (SEATS - 1)
    if len(opponents) != SEATS - 1 or any(each is None for each in opponents):
        raise ValueError(f"opponents must be one player or a list of three, not {opponents!r}")
    return list(opponents)


class LearnerBatch(common.OwnsItsArrays):
    """The opponents sit in order after the learner, whose seat is `seed % 4` unless it is fixed."""

    def __init__(
        self,
        count: int,
        opponents: Sequence[PlayerLike] | PlayerLike | None,
        seat: int | None,
        threads: int,
        settings: Settings,
        max_steps: int | None = None,
    ) -> None:
        self.count = whole(count, "the number of games", 1, common.MAX_GAMES)
        self._seat = None if seat is None else whole(seat, "seat", 0, SEATS - 1)
        self._max_steps = (
            None if max_steps is None else whole(max_steps, "max_episode_steps", 1, 2**63 - 1)
        )
        table = [None, *rivals_of(opponents, settings.ruleset)]
        first = -(self._seat or 0)
        self.batch = SeatedBatch(
            settings, self.count, table[first:] + table[:first], rotate=seat is None
        )
        self._stepper, self._guard = Stepper(self.batch, Watch.LEARNER, threads), Guard()
        self._first_rows = np.arange(self.count) * SEATS
        self._rows: Indices | None = None
        # Counted only under a limit.
        self._steps = np.zeros(self.count, np.int64)

    @property
    def is_dealt(self) -> bool:
        return self._rows is not None

    def rows(self) -> Indices:
        """Where the learner sits now."""
        if self._rows is None:
            raise RuntimeError(common.NOT_RESET)
        return self._rows

    def seeds(self) -> list[int]:
        return self.batch.lanes["seed"].astype(np.uint64).tolist()

    def _find_seats(self) -> None:
        seats = self.batch.lanes["seed"] & (SEATS - 1) if self._seat is None else self._seat
        self._rows = self._first_rows + seats

    @property
    def interface(self) -> Interface:
        # Not kept here, since one with additions cannot be pickled.
        return self.batch.settings.interface

    def reset(self, seed: Any, which: Any = ALL, options: Any = None) -> tuple[Floats, Mask]:
        """Deal the games in `which`, and observe them all."""
        dealing = common.settings_for(self.batch.settings, options)
        with self._guard:
            if which is not ALL:
                self.rows()
                self._guard.require_whole()
            previous = self.batch.lanes["seed"] if self.is_dealt else None
            seeds = np.array(common.lane_seeds(seed, previous, self.count), np.uint64)
            games = given_games(dealing, options, seeds[which].tolist())
            self._guard.clear()
            self._guard.attempt(self._deal, seeds[which], which, dealing, games)
            return self._stepper.observe()

    def _deal(self, seeds: Any, which: Any, *start: Any) -> None:
        self.batch.reset(seeds, which, *start)
        self._steps[which] = 0
        self._find_seats()

    def step(self, actions: Any, autoreset: int) -> Stepped:
        with self._guard:
            self._guard.require_whole()
            batch, rows = self.batch, self.rows()
            actions = common.whole_actions(actions, rows.shape)
            if not learners.hand_in(actions, rows, batch.chosen, len(self.interface.action_names)):
                common.checked_actions(self.interface, actions, rows.shape)
            if self._max_steps is not None and autoreset == Autoreset.NEXT_STEP:
                actions = np.where(self._steps >= self._max_steps, HOLD, actions)
                batch.chosen.ravel()[rows] = actions
            if batch.settings.strict:
                playing = batch.deciding.ravel()[rows] & (actions != HOLD)
                batch.require_legal(rows[playing], actions[playing])
            if self._max_steps is None:
                return self._guard.attempt(self._step, rows, autoreset)
            return self._guard.attempt(self._step_within, self._max_steps, rows, autoreset)

    def _step(self, rows: Indices, autoreset: int) -> Stepped:
        endings, vectors, masks = self._stepper.step(autoreset)
        batch, pay = self.batch, np.empty(self.count, np.float32)
        numbers = np.zeros((learners.NUMBERS, self.count), np.int64)
        flags = np.zeros((learners.FLAGS, self.count), bool)
        learners.report(
            batch.lanes, batch.final_lanes, batch.ended, batch.rewards, rows, pay, numbers, flags
        )
        self._rows, ended = numbers[0], flags[5]
        info = {"seat": numbers[1], "illegal_actions": numbers[2]}
        info["_seat"], info["_illegal_actions"] = flags[3], flags[4]
        if endings and autoreset != _SAME_STEP:
            values = numbers[3], flags[1], numbers[4], flags[2], *flags[6:]
            info.update(zip(_RESULT_INFO, values, strict=True))
        final_rows = rows[ended] if endings else _NO_ROWS
        return Stepped(vectors, masks, pay, ended, flags[0], final_rows, info)

    def _step_within(self, limit: int, rows: Indices, autoreset: int) -> Stepped:
        """A step as under Gymnasium's `TimeLimit`. Compiled code deals only after a game's end."""
        batch = self.batch
        was_over, was_cut = batch.lanes["account"]["over"] != 0, self._steps >= limit
        step = self._step(rows, autoreset)
        self._steps += ~was_over
        redeal = np.zeros(self.count, bool)
        if autoreset == Autoreset.NEXT_STEP:
            redeal = was_cut & ~was_over
            self._steps[was_over | was_cut], step.rewards[redeal] = 0, 0
        step = step._replace(truncated=(self._steps >= limit) & ~was_over)
        if autoreset == Autoreset.SAME_STEP:
            redeal = step.truncated & ~step.ended
            self._steps[step.ended] = 0
            batch.final_games[redeal] = batch.games[redeal]
            batch.final_lanes[redeal] = batch.lanes[redeal]
            step = step._replace(final_rows=rows[step.ended | redeal])
        if not redeal.any():
            return step
        previous = batch.lanes["seed"][redeal]
        self._deal(common.lane_seeds(None, previous, len(previous)), redeal)
        vectors, masks = self._stepper.observe()
        return step._replace(vectors=vectors, masks=masks, info=step.info | self.infos())

    def action_masks(self, which: Any = ALL) -> NDArray[np.bool_]:
        return self.batch.observe(self.rows()[which])[1] != 0

    def game(self, index: object) -> Game:
        return self.batch.game(common.game_index(index, len(self.rows())))

    def infos(self) -> Infos:
        """What every step's `info` holds."""
        rows = self.rows()
        illegal = self.batch.lanes["illegal"].take(rows)
        return {"seat": rows & (SEATS - 1), "illegal_actions": illegal.astype(np.int64)}

    def final_info(self, row: int) -> dict[str, Any]:
        """The `info` of a game's last step. One that was cut short has no result."""
        lane, seat = divmod(int(row), SEATS)
        final = self.batch.final_lanes[lane]
        info: dict[str, Any] = {"seat": seat, "illegal_actions": int(final["illegal"][seat])}
        if final["account"]["over"]:
            standing = final["account"]["standing"]
            info["valuation"] = int(standing["valuation"][seat])
            info["won"] = bool(standing["leader"] == seat)
            info["reliability"] = int(standing["reliability"])
            info["certified"] = bool(standing["certified"])
        return info

    def close(self) -> None:
        self._stepper.close()
