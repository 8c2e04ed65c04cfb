"""Playing one chunk of games to the end, the same way in any process."""

import contextlib
import random
import sys
from collections.abc import Iterator, Sequence

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import Player

from .matches import OPEN, Chunk
from .outcomes import Outcomes, outcomes_of
from .quarters import quarter_columns
from .talk import borrowed_words, donor_seed, dub


def play_chunk(chunk: Chunk, players: Sequence[Player]) -> Outcomes:
    batch = SeatedBatch(chunk.settings, len(chunk.seeds), [None] * SEATS)
    if chunk.recorded or chunk.by_quarter:
        # Scripted players are left out, since they can always be asked again.
        batch.answers = [[] for _ in range(batch.chosen.size)]
        batch.transfers = [[] for _ in chunk.seeds]
    if chunk.talk != OPEN:
        with _repeatable(donor_seed(int(chunk.seeds[0]))):
            dub(batch, borrowed_words(chunk, players))
    for lane, seated in enumerate(chunk.seated):
        batch.seat([players[each] for each in seated], lane)
    with _repeatable(int(chunk.seeds[0])):
        batch.reset(chunk.seeds.tolist())
        batch.step(Autoreset.OFF.value)
    outcomes = outcomes_of(chunk, batch.final_games, batch.final_lanes)
    if batch.answers is None or batch.transfers is None:
        return outcomes
    script = {"answers": np.fromiter(batch.answers, object).reshape(-1, SEATS)}
    if chunk.settings.regulator is not None:
        script["transfers"] = np.fromiter(batch.transfers, object)
    if chunk.by_quarter:
        outcomes |= quarter_columns(chunk.settings, players, outcomes | script)
    return outcomes | script if chunk.recorded else outcomes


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
