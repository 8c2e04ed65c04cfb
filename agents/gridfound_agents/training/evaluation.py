"""Scoring the learner during a run, on seeds that neither training nor `evaluate` starts from."""

from typing import NamedTuple

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import CERTIFIED_DISTRICT, CREDITS_PER_POINT
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import as_player

from ..network.player import TrainedPolicy
from .league import Table

FIRST_HELD_BACK_SEED = 2**62


class Score(NamedTuple):
    steps: int
    charter: str
    table: str
    win_rate: float
    valuation: float
    district_valuation: float
    certified_rate: float


def score(policy: TrainedPolicy, settings: Settings, table: Table, games: int, steps: int) -> Score:
    learner = as_player(policy, "the learner", settings.ruleset)
    tables = SeatedBatch(settings, games, [seat or learner for seat in table.seats], rotate=True)
    tables.reset(range(FIRST_HELD_BACK_SEED, FIRST_HELD_BACK_SEED + games))
    tables.step(Autoreset.OFF.value)
    standing, seats = tables.lanes["account"]["standing"], np.arange(games) % SEATS
    columns = (
        standing["leader"] == seats,
        standing["valuation"][np.arange(games), seats],
        standing["valuation"].sum(axis=1),
        standing["certified"] != 0,
    )
    return Score(steps, settings.charter, table.name, *(float(each.mean()) for each in columns))


def merit(scores: list[Score], reward: str) -> float:
    """What picks the best weights: the `district` reward if that is the aim, or else wins."""
    if reward != "district":
        return float(np.mean([each.win_rate for each in scores]))
    wealth = np.mean([each.district_valuation for each in scores]) / (SEATS * CREDITS_PER_POINT)
    return float(wealth + CERTIFIED_DISTRICT * np.mean([each.certified_rate for each in scores]))
