"""One worker's part in training: collect, work out advantages, update, and keep up the league."""

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import close_players

from ..network.models import Model
from ..network.playing import NetworkPolicy
from ..network.potential import Potential
from .collector import Collector
from .config import NOBODY, Config, exploiter_config
from .games import Games
from .league import League, Table, training_player
from .optimiser import Optimiser
from .payments import Payments
from .ppo import update
from .schedule import Plan, plan_at
from .team import Team


class Learner:
    """What a run needs of any way of training."""

    steps = 0

    def __init__(self, config: Config, model: Model, tables: list[Table], team: Team) -> None:
        self.config, self.model, self.team = config, model, team
        self.league, self.payments = League(config, tables), Payments(config)
        self.potential = Potential(config.shaping, config.shaped_reward) if config.shaping else None
        # Of the latest update, for the log.
        self.figures: dict[str, float] = {}

    @property
    def stage(self) -> str:
        if self.steps < self.config.imitation_steps:
            return "imitation"
        return "league" if self.league.is_open else "PPO"

    def optimiser_states(self) -> dict[str, dict[str, Tensor]]:
        """By parameter. A tensor that is missing may be put in."""
        raise NotImplementedError

    def deal(self, is_new: bool) -> None:
        """Start games that no earlier part of this run has played. A new network is calibrated."""
        raise NotImplementedError

    def train(self, carry_on: Callable[[], bool]) -> None:
        """Train to the config's last step, asking `carry_on` before each rollout."""
        raise NotImplementedError

    def close(self) -> None:
        close_players(seat for table in self.league.fixed for seat in table.seats)


class Trainer(Learner):
    """The config's games, rollout and batch are totals, which the workers share."""

    def __init__(self, config: Config, model: Model, tables: list[Table], team: Team) -> None:
        super().__init__(config, model, tables, team)
        self._count = len(team.portion(config.games // len(config.charters)))
        self._teacher = (
            None if config.teacher == NOBODY else training_player(config, config.teacher)
        )
        self._optimiser = Optimiser(model, team, config.muon)
        self._closing = contextlib.ExitStack()

    def optimiser_states(self) -> dict[str, dict[str, Tensor]]:
        return self._optimiser.states()

    def deal(self, is_new: bool) -> None:
        config, team = self.config, self.team
        self._rng = rng = np.random.default_rng([self.steps, team.rank, config.seed])
        self._games = Games(config, self._count, self.league, self.payments, self._teacher, rng)
        self._closing.callback(self._games.close)
        most = -(-min(config.rollout, config.steps) // team.size)
        try:
            self._collector = Collector(config, self.model, self.potential, self._games, most, rng)
        except MemoryError as error:
            raise ValueError(
                f"a rollout of {config.rollout:,} steps is too large for memory. {error}"
            ) from None
        observations, masks = self._games.stagger()
        if is_new:
            self.model.calibrate(observations, masks)
        if config.rescale_inputs and not self.steps:
            self.model.rescale(observations, masks)
            for weights in self.model.module.parameters():
                team.copy_leader(weights.data)
        self._share_buffers()
        # A network that answers wrongly is found out before anything is written.
        observations, masks = observations[:3], masks[:3]
        with torch.no_grad():
            inputs = self.model.encode(observations, masks)
            self.model(inputs, masks, self.model.blank_memory(len(masks)))

    def train(self, carry_on: Callable[[], bool]) -> None:
        league = self.league
        while self.steps < self.config.steps and carry_on():
            if league.wants(league.snapshots, self.steps):
                league.add(league.snapshots, self.model.copy())
            if league.wants(league.exploiters, self.steps) and not self._add_exploiter(carry_on):
                return
            self.advance()

    def advance(self) -> None:
        """One rollout, and the update from it."""
        config, team, rollout = self.config, self.team, self._collector.rollout
        plan = plan_at(config, self.steps)
        end = min(config.imitation_steps, config.steps) if plan.imitating else config.steps
        steps = min(config.rollout, end - self.steps)

        self._collector.collect(len(team.portion(steps)), plan)
        explained = self._set_targets(plan)
        batches = max(round(steps / config.batch), 1)
        try:
            terms = update(self.model, self._optimiser, rollout, batches, config, plan, self._rng)
        except FloatingPointError:
            raise ValueError(
                f"training diverged near step {self.steps:,}: the gradient holds NaN or infinity. "
                "Lower the rates, or check the network and the reward"
            ) from None
        if not self.model.parcel_size:
            # Such as the statistics of a user's batch norm.
            self._share_buffers()
        self.steps += steps

        games, wins, certified = team.total(self._games.take_tally())
        self.league.record(games.sum(axis=0), wins.sum(axis=0))
        own = self.league.own_tables()
        self.payments.adapt(games @ own, certified @ own)
        self._note(terms | {"explained_variance": explained}, plan)

    def _set_targets(self, plan: Plan) -> float:
        """Returns the share of the targets' variance that the critic foresaw."""
        config, potential, rollout = self.config, self.potential, self._collector.rollout
        made, complete = rollout.decisions, rollout.complete
        trend = 0 if potential is None else potential.trend[made["stage"]]
        critic_lambda = 1 if plan.imitating else config.critic_lambda
        rollout.finish(config.discount, config.gae_lambda, critic_lambda, trend)
        if config.even_stages:
            rollout.even_out_stages()
        stages, values, targets = (made[name][complete] for name in ("stage", "value", "target"))
        if potential is not None and potential.has_trend:
            made["target"][complete] = potential.absorb(stages, values, targets, self.team.total)
        spread = targets.var() if len(targets) else 0
        return float(1 - (targets - values).var() / spread) if spread else 0.0

    def _share_buffers(self) -> None:
        for buffer in self.model.module.buffers():
            self.team.copy_leader(buffer)

    def _note(self, terms: dict[str, float], plan: Plan) -> None:
        terms |= {"learning_rate": plan.rate, "pull": plan.pull, "entropy_bonus": plan.entropy}
        self.figures = {f"train/{name}": value for name, value in terms.items()}
        for name, rate in self.league.recent_win_rates().items():
            self.figures[f"win_rate/{name}"] = rate
        if self.config.certified_target:
            charges: Any = self.payments.charges
            for charter, charge in zip(self.config.charters, charges, strict=True):
                self.figures[f"shortage_charge/{charter}"] = charge

    def _add_exploiter(self, carry_on: Callable[[], bool]) -> bool:
        """Train a copy of the learner to beat three of it. False if that was cut short."""
        seat = NetworkPolicy(self.model.copy(), self.config.greedy).seated("the learner")
        config = dataclasses.replace(
            exploiter_config(self.config), seed=int(self._rng.integers(2**63))
        )
        table = Table("the learner", [None, *[seat] * (SEATS - 1)])
        with contextlib.closing(Trainer(config, self.model.copy(), [table], self.team)) as rival:
            rival.deal(is_new=False)
            rival.train(carry_on)
        if rival.steps < config.steps:
            return False
        self.league.add(self.league.exploiters, rival.model)
        return True

    def close(self) -> None:
        self._closing.close()
        close_players([self._teacher])
        super().close()


def seed_torch(config: Config) -> None:
    torch.manual_seed(int(np.random.default_rng(config.seed).integers(2**32)))
