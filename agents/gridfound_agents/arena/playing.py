"""Playing one chunk of games to the end, the same way in any process."""

from collections.abc import Sequence

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import Player

from .generators import repeatable
from .margins import sample_columns
from .matches import OPEN, Chunk
from .outcomes import Outcomes, outcomes_of
from .quarters import quarter_columns
from .talk import borrowed_words, donor_seed, dub
from .text_players import for_one_chunk, text_columns
from .waiting import Aside


def play_chunk(chunk: Chunk, players: Sequence[Player], aside: Aside | None = None) -> Outcomes:
    donors, players = ([for_one_chunk(each, aside) for each in players] for _ in range(2))
    batch = SeatedBatch(chunk.settings, len(chunk.seeds), [None] * SEATS)
    if chunk.recorded or chunk.by_quarter or chunk.sampled:
        # Scripted players are left out, since they can always be asked again.
        batch.answers = [[] for _ in range(batch.chosen.size)]
        batch.transfers = [[] for _ in chunk.seeds]
    if chunk.talk != OPEN:
        with repeatable(donor_seed(int(chunk.seeds[0]))):
            dub(batch, borrowed_words(chunk, donors))
    for lane, seated in enumerate(chunk.seated):
        batch.seat([players[each] for each in seated], lane)
    with repeatable(int(chunk.seeds[0])):
        batch.reset(chunk.seeds.tolist())
        batch.step(Autoreset.OFF.value)
    outcomes = outcomes_of(chunk, batch.final_games, batch.final_lanes)
    outcomes |= text_columns(chunk, players, batch.final_lanes["account"]["standing"])
    if batch.answers is None or batch.transfers is None:
        return outcomes
    script = {"answers": np.fromiter(batch.answers, object).reshape(-1, SEATS)}
    if chunk.settings.regulator is not None:
        script["transfers"] = np.fromiter(batch.transfers, object)
    if chunk.by_quarter:
        outcomes |= quarter_columns(chunk.settings, players, outcomes | script)
    if chunk.sampled:
        outcomes |= sample_columns(chunk, players, outcomes | script)
    return outcomes | script if chunk.recorded else outcomes
