"""Playing a table of players, and keeping what chosen seats saw, did and were paid."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env import Result
from gridfound_env.batch.kernel import LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.core.board import SEATS
from gridfound_env.game.result import result_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import Player


class Episode(NamedTuple):
    """One seat's game. `observations` and `masks` have one more row, for the final position."""

    seed: int
    seat: int
    player: str
    result: Result
    observations: Floats
    masks: Mask
    actions: NDArray[np.int64]
    rewards: Floats  # all that the seat was paid from each of its decisions to its next


def play_episodes(
    settings: Settings, players: Sequence[Player], recorded: int, seeds: Sequence[int]
) -> Iterator[Episode]:
    """The episodes of the first `recorded` players. The first takes seat `seed % 4`."""
    seats = [None if place < recorded else player for place, player in enumerate(players)]
    batch = SeatedBatch(settings, len(seeds), seats, rotate=True)
    for player in players[:recorded]:
        batch.admit(player)
    batch.reset(seeds)
    # Which of `players` holds each row, `game * 4 + seat`.
    places = np.array([(seat - seed) % SEATS for seed in seeds for seat in range(SEATS)])
    paid, starting = np.zeros(len(places)), np.ones(len(places), bool)
    steps: list[tuple[NDArray[Any], ...]] = []
    while len(rows := np.flatnonzero(batch.deciding & (batch.lanes["pilots"] == LEARNER))):
        actions = np.empty(len(rows), np.int64)
        for place in np.unique(places[rows]):
            own = places[rows] == place
            actions[own] = batch.advise(players[place], rows[own])
        # What a seat is paid before its first decision counts towards that decision.
        steps.append((rows, *batch.observe(rows), actions, paid[rows] * ~starting[rows]))
        starting[rows] = False
        batch.chosen.ravel()[rows] = actions
        batch.step(Autoreset.OFF.value)
        paid += batch.rewards.ravel()

    rows, vectors, masks, actions, paid_before = map(np.concatenate, zip(*steps, strict=True))
    for row in np.flatnonzero(places < recorded).tolist():
        lane, seat = divmod(row, SEATS)
        own = rows == row
        last_vector, last_mask = batch.observe(np.array([row]))
        yield Episode(
            seeds[lane],
            seat,
            players[places[row]].name,
            result_of(batch.lanes["account"], lane),
            np.concatenate([vectors[own], last_vector]),
            np.concatenate([masks[own], last_mask]),
            actions[own],
            np.diff(paid_before[own], append=paid[row]).astype(np.float32),
        )
