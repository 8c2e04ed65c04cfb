"""Scoring the learner during a run, on seeds that neither training nor `evaluate` starts from."""

import contextlib
from typing import Any

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import CERTIFIED_DISTRICT, CREDITS_PER_POINT
from gridfound_env.game.settings import Settings

from ..network.models import Model
from ..network.playing import NetworkPolicy
from .config import Config
from .league import League, Table
from .scores import LEAGUE, Score
from .team import Team

FIRST_HELD_BACK_SEED = 2**62


class Judge:
    """Keeps the scores, and says which weights are the best so far."""

    def __init__(self, config: Config, league: League, team: Team) -> None:
        self._config, self._league, self._team = config, league, team
        self.scores: list[Score] = []
        self.best_steps: int | None = None
        # The league changes, so the best weights must be kept in order to meet it again.
        self.best: Model | None = None

    def restore(self, rows: list[list[Any]], best_steps: int | None) -> None:
        self.scores = [Score(*row) for row in rows]
        times = sorted({each.steps for each in self.scores}, reverse=True)
        self.best_steps = best_steps or max(times, key=self._fixed_merit, default=None)

    def evaluate(self, model: Model, steps: int) -> list[Score]:
        config = self._config
        new = [
            self._score(model, settings, table, steps)
            for settings in config.settings()
            for table in self._league.fixed
        ]
        self.scores += new
        lead = self._fixed_merit(steps) - self._fixed_merit(self.best_steps)
        if league := self._league_scores(model, steps):
            self.scores += league
            if self.best is not None:
                theirs = merit(self._league_scores(self.best, steps), config.aim)
                lead += config.league_weight * (merit(league, config.aim) - theirs - lead)
        if self.best_steps is None or lead >= 0:
            self.best_steps, self.best = steps, model.copy() if config.league_weight else None
        return new + league

    def _fixed_merit(self, steps: int | None) -> float:
        scores = [each for each in self.scores if each.steps == steps and each.table != LEAGUE]
        return merit(scores, self._config.aim) if scores else 0.0

    def _league_scores(self, model: Model, steps: int) -> list[Score]:
        """For each charter, the mean over the pools' tables, where any of its seats may win."""
        tables = self._league.pool_tables() if self._config.league_weight else []
        return [
            Score(steps, settings.charter, LEAGUE, *np.array(rows).mean(axis=0).tolist())
            for settings in self._config.settings()
            if (rows := [self._score(model, settings, each, steps, True)[3:] for each in tables])
        ]

    def _score(
        self, model: Model, settings: Settings, table: Table, steps: int, as_side: bool = False
    ) -> Score:
        games = self._config.evaluation_games
        policy = NetworkPolicy(model, self._config.greedy)
        sums = play(policy, settings, table, self._team.portion(games), as_side)
        return Score(
            steps, settings.charter, table.name, *(self._team.total(sums) / games).tolist()
        )


def play(
    policy: NetworkPolicy, settings: Settings, table: Table, games: range, as_side: bool
) -> Any:
    """The sums of a `Score`'s measures over these of the held-back games."""
    if not games:
        return np.zeros(len(Score._fields) - 3)
    learner = policy.seated("the learner")
    seats = [seat or learner for seat in table.seats]
    with contextlib.closing(SeatedBatch(settings, len(games), seats, rotate=True)) as tables:
        tables.reset(FIRST_HELD_BACK_SEED + game for game in games)
        tables.step(Autoreset.OFF.value)
    standing, first = tables.lanes["account"]["standing"], np.array(games) % SEATS
    places = [place for place, seat in enumerate(table.seats) if seat is None] if as_side else [0]
    won, certified = (
        np.isin((standing["leader"] - first) % SEATS, places),
        standing["certified"] != 0,
    )
    own = standing["valuation"][np.arange(len(games)), first]
    columns = won, own, standing["valuation"].sum(axis=1), certified, won & certified
    return np.array([each.sum(dtype=np.float64) for each in columns])


def merit(scores: list[Score], aim: str) -> float:
    def mean(measure: str) -> float:
        return float(np.mean([getattr(each, measure) for each in scores]))

    if aim == "district":
        wealth = mean("district_valuation") / (SEATS * CREDITS_PER_POINT)
        return wealth + CERTIFIED_DISTRICT * mean("certified_rate")
    return mean(
        {"wins": "win_rate", "certified_wins": "certified_win_rate", "latest": "steps"}[aim]
    )
