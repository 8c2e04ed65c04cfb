"""Scoring the learner during a run, in the arena, and choosing its best weights."""

import numpy as np

from gridfound_env.game.settings import Settings

from ..arena.validation import validate
from ..learn.group import ProcessGroup
from ..learn.league import League, Seating
from ..network.models import Model
from ..network.playing import NetworkPolicy
from .checkpoint import RunState
from .config import Config
from .scores import LEAGUE, Validation, merit


class Evaluator:
    """Adds scores to a run's `progress`, and keeps its `best_steps`."""

    def __init__(self, config: Config, model: Model, group: ProcessGroup) -> None:
        self._config, self._model, self._group = config, model, group
        # The league changes, so the best weights must be kept in order to meet it again.
        self.best = model.copy() if config.league_weight else None

    def evaluate(self, league: League, progress: RunState) -> list[Validation]:
        config, model, steps = self._config, self._model, progress.steps
        new = [
            Validation(steps, settings.charter, table.name, *self._means(model, settings, [table]))
            for settings in config.settings()
            for table in league.fixed
        ]
        best = [s for s in progress.scores if s.steps == progress.best_steps and s.table != LEAGUE]
        lead = merit(new, config.aim) - merit(best, config.aim) if best else np.inf
        if self.best is not None and (tables := league.pool_tables()):
            new += (ours := self._league_scores(model, tables, steps))
            if best:
                theirs = self._league_scores(self.best, tables, steps)
                league_lead = merit(ours, config.aim) - merit(theirs, config.aim)
                lead += config.league_weight * (league_lead - lead)
        if lead >= 0:
            progress.best_steps = steps
            if self.best is not None:
                self.best.load(model.tensors())
        progress.scores += new
        return new

    def _league_scores(self, model: Model, tables: list[Seating], steps: int) -> list[Validation]:
        """For each charter, the mean over the pools' tables, where any of its seats may win."""
        return [
            Validation(steps, settings.charter, LEAGUE, *self._means(model, settings, tables, True))
            for settings in self._config.settings()
        ]

    def _means(
        self, model: Model, settings: Settings, tables: list[Seating], as_side: bool = False
    ) -> list[float]:
        deals = self._config.deals
        games = len(deals) or self._config.evaluation_games
        learner = NetworkPolicy(model, self._config.greedy).seated("the learner")
        table, share = settings.with_orders(False), self._group.portion(games)
        totals = [validate(learner, each.seats, table, share, as_side, deals) for each in tables]
        return (self._group.total(np.mean(totals, axis=0)) / games).tolist()
