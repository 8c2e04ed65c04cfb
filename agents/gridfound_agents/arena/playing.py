"""Playing one chunk of games to the end, the same way in any process."""

import contextlib
import random
import sys
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gridfound_env.batch.kernel import HOLD, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import Player

from .matches import Chunk
from .outcomes import Outcomes, outcomes_of


class _RecordingBatch(SeatedBatch):
    """Notes what Python players choose. Scripted ones can always be asked again."""

    def __init__(self, chunk: Chunk) -> None:
        super().__init__(chunk.settings, len(chunk.seeds), [None] * SEATS)
        self.choices = [self.chosen.astype(np.int16)]

    def ask_players(self) -> bool:
        asked = super().ask_players()
        self.choices.append(self.chosen.astype(np.int16))
        return asked

    def actions(self) -> NDArray[np.object_]:
        """`[game, seat]`: each an array of that seat's actions, in order."""
        choices, actions = np.stack(self.choices, axis=2), np.empty(self.chosen.shape, object)
        for index in np.ndindex(actions.shape):
            actions[index] = choices[index][choices[index] != HOLD]
        return actions


def play_chunk(chunk: Chunk, players: Sequence[Player]) -> Outcomes:
    batch = _RecordingBatch(chunk)
    for lane, seated in enumerate(chunk.seated):
        batch.seat([players[each] for each in seated], lane)
    with _repeatable(int(chunk.seeds[0])):
        batch.reset(chunk.seeds.tolist())
        batch.step(Autoreset.OFF.value)
    outcomes = outcomes_of(chunk, batch.final_games, batch.final_lanes)
    return outcomes | {"actions": batch.actions()} if chunk.recorded else outcomes


@contextlib.contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Seed the global generators, which careless policies use, and then put them back."""
    # Hashed again, so that a policy cannot read a game's seed from a generator's state.
    seed = random.Random(seed).getrandbits(32)
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.default_generator.manual_seed(seed)
            # Sums come out differently when they are split among threads.
            torch.set_num_threads(1)
        yield
