"""One learner in each of a batch of games: the heart of the single-seat environments."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batch.arrays import ALL
from ..batch.kernel import Watch
from ..batch.seating import SeatedBatch
from ..batch.stepper import Stepper
from ..compiling.records import Floats, Indices, Mask
from ..core.board import SEATS
from ..core.ruleset import Ruleset
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from ..plumbing.checks import whole
from . import common

Infos = dict[str, NDArray[Any]]


class Stepped(NamedTuple):
    vectors: Floats
    masks: Mask
    rewards: Floats
    ended: NDArray[np.bool_]
    # The rows at which the learner sat in the games that ended.
    final_rows: Indices


_NO_ROWS = np.empty(0, np.int64)


def rivals_of(opponents: Any, ruleset: Ruleset) -> list[Any]:
    if opponents is None:
        return list(ruleset.default_opponents)
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        return [opponents] * (SEATS - 1)
    if len(opponents) != SEATS - 1 or any(each is None for each in opponents):
        raise ValueError(f"opponents must be one player or a list of three, not {opponents!r}")
    return list(opponents)


class LearnerBatch:
    """The opponents sit in order after the learner, whose seat is `seed % 4` unless it is fixed."""

    def __init__(
        self,
        count: int,
        opponents: Sequence[PlayerLike] | PlayerLike | None,
        seat: int | None,
        threads: int,
        settings: Settings,
    ) -> None:
        count = whole(count, "the number of games", 1, common.MAX_GAMES)
        self.ruleset = settings.ruleset
        self._seat = None if seat is None else whole(seat, "seat", 0, SEATS - 1)
        table = [None, *rivals_of(opponents, self.ruleset)]
        first = -(self._seat or 0)
        self.batch = SeatedBatch(
            settings, count, table[first:] + table[:first], rotate=seat is None
        )
        self._stepper = Stepper(self.batch, Watch.LEARNER, threads)
        self._first_rows = np.arange(count) * SEATS
        self._rows: Indices | None = None

    def rows(self) -> Indices:
        """Where the learner sits now."""
        if self._rows is None:
            raise RuntimeError(common.NOT_RESET)
        return self._rows

    def _find_seats(self) -> None:
        seats = self.batch.lanes["seed"] & (SEATS - 1) if self._seat is None else self._seat
        self._rows = self._first_rows + seats

    def reset(self, seed: Any, which: Any = ALL) -> tuple[Floats, Mask]:
        previous = None if self._rows is None else self.batch.lanes["seed"]
        seeds = np.array(common.lane_seeds(seed, previous, len(self._first_rows)), np.uint64)
        self.batch.reset(seeds[which], which)
        self._find_seats()
        return self._stepper.observe()

    def step(self, actions: Any, autoreset: int) -> Stepped:
        batch, rows = self.batch, self.rows()
        actions = common.checked_actions(self.ruleset, actions, rows.shape)
        if batch.settings.strict:
            deciding = batch.deciding.ravel()[rows]
            batch.require_legal(rows[deciding], actions[deciding])
        batch.chosen.ravel()[rows] = actions
        endings, vectors, masks = self._stepper.step(autoreset)
        self._find_seats()
        ended = batch.ended.copy()
        final_rows = rows[ended] if endings else _NO_ROWS
        return Stepped(vectors, masks, batch.rewards.take(rows), ended, final_rows)

    def infos(self) -> Infos:
        """What every step's `info` holds."""
        rows = self.rows()
        illegal = self.batch.lanes["illegal"].take(rows)
        return {"seat": rows & (SEATS - 1), "illegal_actions": illegal.astype(np.int64)}

    def final_infos(self, rows: Indices) -> Infos:
        """The `info` of each of these games' last step."""
        lanes, seats = np.divmod(rows, SEATS)
        finals = self.batch.final_lanes
        standing = finals["account"]["standing"]
        return {
            "seat": seats,
            "illegal_actions": finals["illegal"][lanes, seats].astype(np.int64),
            "valuation": standing["valuation"][lanes, seats].astype(np.int64),
            "won": standing["leader"][lanes] == seats,
            "reliability": standing["reliability"][lanes].astype(np.int64),
            "certified": standing["certified"][lanes] != 0,
        }

    def final_info(self, row: int) -> dict[str, Any]:
        return {key: values.item() for key, values in self.final_infos(np.array([row])).items()}

    def close(self) -> None:
        self._stepper.close()
