"""Each seat's own sequence of decisions, from being made to being learned from."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.board import CELLS

from ..network.features import Inputs
from ..network.models import Model

# Where a decision's successor would be, if its game has ended, or has yet to come back to it.
ENDED, PENDING = -1, -2
NO_PARCELS = -1
STAGE_PRIOR = 5  # decisions

# The numbers that are kept for each decision.
DECISION = np.dtype(
    [(name, np.int64) for name in ("stream", "next", "parcels", "action", "advice", "stage")]
    + [(name, np.float32) for name in ("log_prob", "value", "reward", "potential", "nudge")]
    + [(name, np.float32) for name in ("advantage", "target", "drilled")],
    align=True,
)


class Batch(NamedTuple):
    """Pieces of sequences, longest first: every piece's first decision, then the second ones..."""

    inputs: Inputs
    masks: Mask
    decisions: NDArray[Any]
    memory: Floats  # at the start of each piece
    widths: list[int]  # how many pieces have a first decision, a second, and so on


class Rollout:
    """Decisions in the order made, each linked to the next one of its stream: one seat of a game.

    A decision earns all that its seat is paid until then, whoever acts in between. So the latest
    of each stream cannot be learned from yet, and is carried into the next rollout.
    """

    def __init__(self, steps: int, streams: int, model: Model) -> None:
        rows, actions = steps + streams, len(model.made_for.ruleset.action_names)
        floats = model.summary_size + model.memory_size + CELLS * model.parcel_size
        _require_room(rows * (4 * floats + actions + DECISION.itemsize))
        self._summaries = np.empty((rows, model.summary_size), np.float32)
        self._parcels = np.empty((rows, CELLS, model.parcel_size), np.float32)
        self._masks = np.empty((rows, actions), np.int8)
        self._memory = np.empty((rows, model.memory_size), np.float32)
        self._decisions = np.zeros(rows, DECISION)
        self._latest = np.full(streams, ENDED)
        self._turns: list[slice] = []
        self._size = self._parcels_held = 0

    @property
    def decisions(self) -> NDArray[Any]:
        return self._decisions[: self._size]

    @property
    def complete(self) -> Indices:
        """The decisions that can be learned from."""
        return np.flatnonzero(self.decisions["next"] != PENDING)

    def begin(self) -> None:
        """Forget the complete decisions."""
        kept = np.flatnonzero(self.decisions["next"] == PENDING)
        for stored in (self._summaries, self._masks, self._memory, self._decisions):
            stored[: len(kept)] = stored[kept]
        self._size, self._turns = len(kept), [slice(len(kept))]
        places = self.decisions["parcels"]
        held = places[places != NO_PARCELS]
        self._parcels[: len(held)], self._parcels_held = self._parcels[held], len(held)
        places[places != NO_PARCELS] = np.arange(len(held))
        self._latest[self.decisions["stream"]] = np.arange(len(kept))

    def room(self) -> Inputs:
        """Where the model is to encode the next turn."""
        return Inputs(self._summaries[self._size :], None, self._parcels[self._parcels_held :])

    def add(self, streams: Indices, picking: Indices, masks: Mask, memory: Floats) -> NDArray[Any]:
        """Keep the turn that was encoded, and return its decisions for the caller to fill in."""
        turn = slice(self._size, self._size + len(streams))
        self._masks[turn], self._memory[turn] = masks, memory
        new = self._decisions[turn]
        new["stream"], new["next"], new["parcels"], new["reward"] = streams, PENDING, NO_PARCELS, 0
        new["parcels"][picking] = self._parcels_held + np.arange(len(picking))
        places, earlier = np.arange(turn.start, turn.stop), self._latest[streams]
        self._decisions["next"][earlier[earlier != ENDED]] = places[earlier != ENDED]
        self._latest[streams] = places
        self._turns.append(turn)
        self._size, self._parcels_held = turn.stop, self._parcels_held + len(picking)
        return new

    def pay(self, rewards: Floats, ended: NDArray[np.bool_]) -> None:
        """One reward and one flag for every stream."""
        waiting = self._latest != ENDED
        self._decisions["reward"][self._latest[waiting]] += rewards[waiting]
        self._decisions["next"][self._latest[waiting & ended]] = ENDED
        self._latest[ended] = ENDED

    def finish(
        self, discount: float, gae_lambda: float, critic_lambda: float, trend: Any = 0
    ) -> None:
        """Set each complete decision's advantage, and its target for the critic.

        A rise in `potential` plus `trend` by a seat's next decision is a reward, taken back at the
        end. A rise in `nudge` is a reward to keep. It is also added straight to the advantage,
        where the critic cannot learn to cancel it. The critic looks further ahead than the actor,
        or a long game's end would take too long to reach it.
        """
        made = self.decisions
        following, nudges = made["next"], made["nudge"]
        rises = np.where(following >= 0, nudges[np.maximum(following, 0)] - nudges, 0)
        # The extra entries stand for PENDING and ENDED.
        worth = np.append(made["value"] + made["potential"] + trend, [0, 0])
        surprises = made["reward"] + rises + discount * worth[following] - worth[:-2]
        # A pending decision only lends its worth to those before it.
        surprises[following == PENDING] = 0
        decays = discount * np.array([gae_lambda, critic_lambda])
        sums = np.zeros((len(worth), 2))
        for turn in reversed(self._turns):
            sums[turn] = surprises[turn, None] + decays * sums[following[turn]]
        made["advantage"], made["target"] = sums[:-2, 0] + rises, sums[:-2, 1] + made["value"]

    def even_out_stages(self) -> None:
        """Give each stage's advantages one spread, or a long game's end drowns out the rest."""
        made, complete = self.decisions, self.complete
        stages, squares = made["stage"][complete], made["advantage"][complete] ** 2
        # A stage with few decisions leans on the spread of all.
        sums = np.bincount(stages, squares) + STAGE_PRIOR * squares.sum() / max(len(stages), 1)
        spreads = np.sqrt(sums / (np.bincount(stages) + STAGE_PRIOR))
        made["advantage"][complete] /= spreads[stages] + 1e-8

    def batches(self, count: int, length: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Every complete decision once, in `count` shuffled batches. `length` bounds a piece."""
        pieces = self._pieces(length)
        for chosen in np.array_split(rng.permutation(pieces), count):
            held = chosen[np.argsort((chosen < 0).sum(axis=1), kind="stable")].T
            rows, widths = held[held >= 0], (held >= 0).sum(axis=1)
            decisions = self._decisions.take(rows)
            picking = np.flatnonzero(decisions["parcels"] != NO_PARCELS)
            parcels = self._parcels.take(decisions["parcels"][picking], axis=0)
            inputs = Inputs(self._summaries.take(rows, axis=0), picking, parcels)
            masks, memory = self._masks.take(rows, axis=0), self._memory[held[0]]
            yield Batch(inputs, masks, decisions, memory, widths[widths > 0].tolist())

    def _pieces(self, length: int) -> Indices:
        """[piece, place]: successive decisions of one seat in one game, padded with -1."""
        order = self.complete
        if length == 1:
            return order[:, None]
        order = order[np.argsort(self.decisions["stream"][order], kind="stable")]
        places = np.arange(len(order))
        opens = self.decisions["next"][np.roll(order, 1)] != order
        place = (places - np.maximum.accumulate(np.where(opens, places, 0))) % length
        pieces = np.full((np.count_nonzero(place == 0), length), -1)
        pieces[np.cumsum(place == 0) - 1, place] = order
        return pieces


def _require_room(size: int) -> None:
    """Memory is only promised at first, so too large a rollout would be killed part way through."""
    if hasattr(os, "sysconf"):
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        if size > memory:
            raise MemoryError(f"It needs {size / 2**30:.1f} GiB, of {memory / 2**30:.1f}")
