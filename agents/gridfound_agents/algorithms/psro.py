"""PSRO: a population that grows by one PPO response at a time, to a meta-solver's mix of it.

Two players meet with two seats each, and a payoff is the share of games that a side wins. So the
meta-game is symmetric and constant-sum, and its Nash equilibrium is a linear programme. The first
member comes from self-play, and each response goes on from the last one's weights.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy.optimize import linprog

from .. import runs
from ..arena.validation import validate
from ..learn.league import Pool
from ..runs.keys import Interval, Share, Word
from . import ppo

Reals = NDArray[np.float64]
MEMBER, MAX_MEMBERS = "member", 64
EVEN = 0.5


@dataclass
class Config(ppo.Config):
    trainer: Word = "psro"
    self_play: Share = 0.1
    response_steps: Interval = 1_000_000
    meta_solver: Literal["nash", "uniform"] = "nash"
    exploration: Share = 0.2
    payoff_games: Annotated[int, Meta(ge=4, le=100_000)] = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.self_play < 1:
            raise ValueError(
                "psro needs self_play between 0 and 1: it trains the first member, and the "
                "population has the rest of the games"
            )
        if self.response_steps < self.rollout:
            raise ValueError(f"response_steps must be at least rollout ({self.rollout:,})")
        if self.members > MAX_MEMBERS:
            raise ValueError(
                f"a population has at most {MAX_MEMBERS} members, so these steps need "
                f"response_steps of {-(-self.steps // MAX_MEMBERS):,} or more"
            )

    @property
    def members(self) -> int:
        return self.steps // self.response_steps

    def pools(self) -> list[Pool]:
        share = max(1 - self.self_play - self.snapshots - self.exploiters, 0)
        population = Pool(MEMBER, share, self.response_steps, self.members, seats=(1, 3))
        return [*super().pools(), population]


def nash(payoffs: Reals) -> Reals:
    """A mix that wins at least half against every member."""
    size = len(payoffs)
    return linprog(np.zeros(size), EVEN - payoffs.T, np.zeros(size), np.ones((1, size)), [1]).x


def uniform(payoffs: Reals) -> Reals:
    """Every member alike, as in fictitious play."""
    return np.full(len(payoffs), 1 / len(payoffs))


META_SOLVERS = {"nash": nash, "uniform": uniform}


class Population:
    """The members, their payoff table, and the odds at which the league draws each."""

    def __init__(self, run: runs.Run[Config]) -> None:
        self._run, self._pool, size = run, run.league.pools[MEMBER], run.config.members
        self._payoffs, self._steps = np.full((size, size), EVEN), np.zeros(size, int)
        self._pool.odds = self._odds = np.zeros(size)
        run.keep(payoffs=self._payoffs, member_steps=self._steps, meta_strategy=self._odds)

    def __len__(self) -> int:
        return len(self._pool.members)

    def add(self, steps: int) -> None:
        """Freeze the learner as a member, play it against each other one, and solve again."""
        run, new = self._run, len(self)
        run.league.add(MEMBER, run.model)
        self._steps[new] = steps
        for old in range(new):
            self._payoffs[new, old] = won = self._payoff(new, old)
            self._payoffs[old, new] = 1 - won
        payoffs, share = self._payoffs[: new + 1, : new + 1], run.config.exploration
        solved = META_SOLVERS[run.config.meta_solver](payoffs).clip(0)
        self._odds[: new + 1] = (1 - share) * solved + share * uniform(payoffs)
        names = self._steps[: new + 1].tolist()
        rows = np.column_stack([solved, payoffs]).round(4).tolist()
        body = ([name, *row] for name, row in zip(names, rows, strict=True))
        run.write_table("payoffs", [["member", "meta_strategy", *names], *body])

    def _payoff(self, first: int, second: int) -> float:
        config, group = self._run.config, self._run.group
        tables, games = self._run.league.tables_of(MEMBER), group.portion(config.payoff_games)
        player = next(filter(None, tables[first].seats))
        wins = [
            validate(player, tables[second].seats, each.with_orders(False), games, True).wins
            for each in config.settings()
        ]
        return group.total(np.array(wins, float)).mean() / config.payoff_games


def learn(run: runs.Run[Config]) -> None:
    population = Population(run)
    for steps, figures in ppo.updates(run):
        if (run.steps + steps) // run.config.response_steps > len(population):
            population.add(run.steps + steps)
        run.record(steps, figures)


ALGORITHM = runs.Algorithm("psro", Config, learn)
train = ALGORITHM.train
