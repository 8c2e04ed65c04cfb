"""Playing candidate actions out to the end, in compiled batches of redealt worlds."""

import numpy as np
from numpy.typing import NDArray

from gridfound_env import Game
from gridfound_env.batch.arrays import GameArrays
from gridfound_env.batch.kernel import DEFERRED, LEARNER, Autoreset
from gridfound_env.compiling.records import Indices, Records, duplicate
from gridfound_env.core.board import SEATS
from gridfound_env.core.turn import PASS
from gridfound_env.district.ruleset import RULESET
from gridfound_env.district.words import Phase
from gridfound_env.game.game import engine_of
from gridfound_env.game.rollouts import pilot_of, play_out

from .candidates import ROUTINE

# It cannot know who holds a seat, so each world draws its rivals from the manual's profiles.
_RIVALS = [pilot_of(RULESET, profile) for profile in RULESET.default_table]


def margins(
    game: Game, seat: int, actions: Indices, worlds: int, luck: np.random.Generator
) -> NDArray[np.float64]:
    """`[action, world]`: the seat's final lead over its best rival.

    Every action meets the same worlds, so that luck cancels when they are compared.
    """
    dealt = duplicate(engine_of(game).games, worlds)
    RULESET.kernels.redeal(dealt, seat, luck.integers(2**63, size=worlds))
    pilots = np.tile(luck.choice(_RIVALS, (worlds, SEATS)), (len(actions), 1))
    pilots[:, seat] = LEARNER
    lanes = GameArrays(engine_of(game).settings, len(pilots), duplicate(dealt, len(actions)))
    lanes.lanes["pilots"] = pilots
    lanes.chosen[:, seat] = np.repeat(actions, worlds)
    lanes.run(DEFERRED, Autoreset.OFF.value)
    lanes.chosen[:, seat] = PASS
    # An auction has the same beats in every world, so the first speaks for all.
    while _is_mid_auction(lanes.games):
        lanes.run(DEFERRED, Autoreset.OFF.value)
    pilots[:, seat] = pilot_of(RULESET, ROUTINE)
    valuations = play_out(engine_of(game).settings, lanes.games, pilots)["standing"]["valuation"]
    leads = valuations[:, seat] - np.delete(valuations, seat, axis=1).max(axis=1)
    return leads.reshape(len(actions), worlds).astype(np.float64)


def _is_mid_auction(games: Records) -> bool:
    district = games[0].district
    bidding = district.phase == Phase.LAND_AUCTION and district.tick > 0
    return bidding or district.phase == Phase.MARKET
