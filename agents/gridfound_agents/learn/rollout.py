"""Each seat's own sequence of decisions, from being made to being learned from."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridfound_env.compiling.records import Floats, Indices

# Where a decision's successor would be, if its game has ended, or has yet to come back to it.
ENDED, PENDING = -1, -2
GROUP_PRIOR = 5  # decisions


class Rollout(Mapping[str, NDArray[Any]]):
    """Decisions in the order made, as named columns with a row for each. Set one to add it.

    A stream is one seat of one game. A decision earns all that its seat is paid until its `next`,
    whoever acts in between. So the last decision of each seat only bootstraps the earlier ones,
    and is carried into the next rollout.
    """

    def __init__(self, steps: int, streams: int) -> None:
        # The last row takes what is written at ENDED, and is never read.
        self._steps, self._rows = steps, steps + streams + 1
        self._stored: dict[str, NDArray[Any]] = {}
        self._names: dict[str, None] = {}  # the columns that are written in this rollout
        self._latest = np.full(streams, ENDED)
        self._turns: list[slice] = []
        self._size = 0
        self["next"] = self["stream"] = self._latest[:0]
        self["reward"] = np.zeros(0)

    def __getitem__(self, name: str) -> NDArray[Any]:
        self._names[name]
        return self._stored[name][: self._size]

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self._write(name, slice(self._size), values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def _write(self, name: str, rows: slice, values: Any) -> None:
        if name not in self._stored:
            values = np.asarray(values)
            dtype = np.dtype(np.float32) if values.dtype.kind == "f" else values.dtype
            self._require_room(self._rows * dtype.itemsize * int(np.prod(values.shape[1:])))
            self._stored[name] = np.zeros((self._rows, *values.shape[1:]), dtype)
        self._stored[name][rows], self._names[name] = values, None

    def _require_room(self, more: int) -> None:
        """Memory is only promised at first, so too large a rollout would be killed part way."""
        if hasattr(os, "sysconf"):
            size = more + sum(each.nbytes for each in self._stored.values())
            if size > (memory := os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")):
                raise ValueError(
                    f"a rollout of {self._steps:,} steps is too large for memory. It needs over "
                    f"{size / 2**30:.1f} GiB, of {memory / 2**30:.1f}"
                )

    @property
    def complete(self) -> Indices:
        """The rows that can be learned from."""
        return np.flatnonzero(self["next"] != PENDING)

    def begin(self) -> None:
        """Forget the complete decisions."""
        kept = np.flatnonzero(self["next"] == PENDING)
        for stored in self._stored.values():
            stored[: len(kept)] = stored[kept]
        self._size, self._turns = len(kept), [slice(len(kept))]
        self._names = dict.fromkeys(("next", "stream", "reward"))
        self._latest[self["stream"]] = np.arange(len(kept))

    def add(self, streams: Indices, columns: Mapping[str, ArrayLike]) -> None:
        """Keep one turn's decisions, at most one of each stream."""
        turn = slice(self._size, self._size + len(streams))
        for name, values in {"next": PENDING, "stream": streams, "reward": 0, **columns}.items():
            self._write(name, turn, values)
        rows = np.arange(turn.start, turn.stop)
        self._stored["next"][self._latest[streams]], self._latest[streams] = rows, rows
        self._turns.append(turn)
        self._size = turn.stop

    def pay(self, rewards: ArrayLike, streams: Any = slice(None), column: str = "reward") -> None:
        """Add to the latest decision of each stream, if it has made one in this game."""
        if column in self._stored:
            self._stored[column][self._latest[streams]] += rewards

    def end(self, streams: Any) -> None:
        """These streams' games are over."""
        self._stored["next"][self._latest[streams]] = self._latest[streams] = ENDED

    def advantages(self, values: ArrayLike, discount: float, gae_lambda: float) -> Floats:
        """Generalised advantage estimates from a value for each row. Add the values for returns."""
        following = self["next"]
        # The two extra entries stand for PENDING and ENDED.
        values, sums = np.append(values, [0, 0]), np.zeros(self._size + 2)
        td_errors = self["reward"] + discount * values[following] - values[:-2]
        td_errors[following == PENDING] = 0
        for turn in reversed(self._turns):
            sums[turn] = td_errors[turn] + discount * gae_lambda * sums[following[turn]]
        return sums[:-2].astype(np.float32)

    def even_out(self, column: str, by: str) -> None:
        """Scale a column to one spread in each group of rows that share a value of `by`."""
        complete = self.complete
        groups, squares = self[by][complete], self[column][complete] ** 2
        # A group with few decisions leans on the spread of all.
        sums = np.bincount(groups, squares) + GROUP_PRIOR * squares.sum() / max(len(groups), 1)
        spreads = np.sqrt(sums / (np.bincount(groups) + GROUP_PRIOR))
        self[column][complete] /= spreads[groups] + 1e-8

    def sequences(self, length: int) -> Indices:
        """[sequence, place]: the rows of one seat's successive complete decisions, then -1s."""
        order = self.complete
        if length == 1:
            return order[:, None]
        order = order[np.argsort(self["stream"][order], kind="stable")]
        places = np.arange(len(order))
        opens = self["next"][np.roll(order, 1)] != order
        place = (places - np.maximum.accumulate(np.where(opens, places, 0))) % length
        sequences = np.full((np.count_nonzero(place == 0), length), -1)
        sequences[np.cumsum(place == 0) - 1, place] = order
        return sequences
