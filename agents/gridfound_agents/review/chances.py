"""Each founder's chance of winning, from what `pioneer`'s critic expects of it."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from gridfound_env import Game
from gridfound_env.compiling.records import Records
from gridfound_env.core.board import SEATS
from gridfound_env.district.words import Phase
from gridfound_env.game.game import engine_of
from gridfound_env.game.moves import seat_number
from gridfound_env.game.settings import Settings

from ..network.player import softmax
from ..search.guide import Guide, Values
from ..search.playouts import Playouts
from ..search.worlds import deal_worlds, joined, picked
from .steps import position_of, unregulated

WORLDS, POSITIONS_AT_ONCE = 6, 32
# How far a lead must go, in thousands of credits, to make a win e times as likely: at the last
# markets, and more with each production to come. `benchmarks/review.py --fit` gives these.
DOUBT = 0.33, 0.1, 0.45, 0.78


@functools.cache
def pioneer() -> Guide:
    return Guide("pioneer")


def win_chances(games: Sequence[Game], seat: int) -> Values:
    """`[game, founder]`, from what `seat` knows. The games are of one ruleset."""
    if not isinstance(games, Sequence) or not all(isinstance(game, Game) for game in games):
        raise ValueError(f"win_chances takes a list of Games, not {games!r:.60}")
    if not games:
        return np.empty((0, SEATS))
    settings = unregulated(engine_of(games[0]).settings)
    if any(engine_of(game).ruleset is not settings.ruleset for game in games):
        raise ValueError("win_chances takes games of one ruleset, with the same additions")
    return chances_at(settings, joined([position_of(game) for game in games]), seat_number(seat))


def chances_at(settings: Settings, positions: Records, seat: int) -> Values:
    return chances_from(expected(settings, positions, seat), positions)


def expected(settings: Settings, positions: Records, seat: int) -> Values:
    """`[position, world, founder]`: what each can expect in all, as its next stage opens."""
    values = []
    for start in range(0, len(positions), POSITIONS_AT_ONCE):
        some = positions[start : start + POSITIONS_AT_ONCE]
        # The same seeds everywhere keep a game's curve smooth.
        seeds = np.tile(np.random.default_rng(0).integers(2**63, size=WORLDS), (len(some), 1))
        worlds = deal_worlds(settings, some, np.full(len(some), seat), seeds)
        lanes, seats = np.divmod(np.arange(SEATS * len(worlds)), SEATS)
        playouts = Playouts(pioneer(), settings, picked(worlds, lanes), seats)
        playouts.play()
        values.append(playouts.values(1))
    return np.concatenate(values).reshape(len(positions), WORLDS, SEATS)


def chances_from(values: Values, positions: Records, doubt: Any = DOUBT) -> Values:
    district, (least, more, by_productions, by_length) = positions["district"], doubt
    quarters, phase = district["rules"]["quarters"], district["phase"]
    is_before = (
        (phase <= Phase.SHIFT) | (phase == Phase.HANDOFF) | (positions["talk"]["this_round"] > 0)
    )
    productions = quarters - district["quarter"] + is_before
    spread = least + more * productions**by_productions * quarters**by_length
    odds = softmax((values / spread[:, None, None]).reshape(-1, SEATS)).reshape(values.shape)
    chances = odds.mean(axis=1)
    for place in np.flatnonzero(positions["turn"]["over"]):
        final = positions["history"]["valuation"][place, quarters[place] - 1]
        chances[place] = np.arange(SEATS) == final.argmax()
    return chances
