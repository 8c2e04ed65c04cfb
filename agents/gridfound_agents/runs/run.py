"""What an algorithm is handed: the parts that its config describes, and the run's bookkeeping."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic

import numpy as np
import torch

from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import RewardFunction
from gridfound_env.players.lookup import find_player
from gridfound_env.players.protocols import Player, close_players
from gridfound_env.plumbing.imports import trusting_code

from ..learn.experience import Experience
from ..learn.games import Decisions, Games
from ..learn.group import ALONE, ProcessGroup
from ..learn.league import League, Seating
from ..learn.rewards import GridBonus, ShortageCharge, WinBonus
from ..network.models import Model, UserModel
from ..network.pay import Pay
from ..network.player import TrainedPolicy
from ..network.playing import NetworkPolicy
from ..network.tensor_files import under
from ..shaping import Shaper
from ..weights import Weights
from .checkpoint import KEPT, Checkpoint, RunState, restore, saved
from .config import C
from .evaluation import Evaluator
from .keys import MIXED, SELF
from .log import RunLog

CPU = torch.device("cpu")
# The turns over which the first games are spread, by actions and by orders: a game's or more.
STAGGER_TURNS = 600, 250
# A rehearsal's games of each charter, its turns of staggering, and its steps.
FEW_GAMES, FEW_TURNS, FEW_STEPS = 4, 40, 64
# In every ruleset's `phase`.
SHIFT = 2


class Run(Generic[C]):
    """One worker's view of a run. Only the leader's has a `log`, and writes anything.

    A `rehearsal` makes one small update and no evaluation, to find what would fail later.
    """

    def __init__(
        self,
        config: C,
        group: ProcessGroup = ALONE,
        device: torch.device = CPU,
        start: Checkpoint | None = None,
        log: RunLog | None = None,
        rehearsal: bool = False,
    ) -> None:
        self.config, self.group, self.device, self.log = config, group, device, log
        self._stored, self.progress = start or Checkpoint({}, RunState())
        self._rehearsal, self._evaluates, self._is_saved = rehearsal, not rehearsal, self.steps > 0
        self.asked_to_stop: Callable[[], bool] = bool
        self._parts: dict[str, Any] = {}
        self._players: dict[str, Player] = {}
        self._games: Games | None = None
        self.is_new, self.was_stopped = not self._stored, False
        self.rng = np.random.default_rng([self.steps, group.rank, config.seed])

        tables = [self._table(names) for names in config.opponents]
        torch.manual_seed(int(np.random.default_rng(config.seed).integers(2**32)))
        if config.network:
            model: Model = UserModel(config.made_for, config.network, config.where(config.network))
        else:
            model = Model(config.made_for, config.width)
        self.model, opens = model.to(device), max(config.league_start, config.warm_up)
        self.league = League(model, tables, config.pools(), config.self_play, config.favour, opens)
        self.league.steps = self.steps
        self._evaluator = Evaluator(config, model, group)

        kind = config.shaped_reward if config.shaping else "lead"
        self.shaper = Shaper(kind, config.shaping, config.nudge, config.nudge_steps)
        charges = np.full(len(config.charters), config.shortage_charge)
        self._charge = ShortageCharge(charges, config.certified_target, config.danger_line)
        self.terms: list[RewardFunction] = []
        if config.win_bonus or config.certified_win_bonus:
            self.terms.append(WinBonus(config.win_bonus, config.certified_win_bonus))
        if config.grid_bonus:
            self.terms.append(GridBonus(config.grid_bonus))
        if config.shortage_charge or config.certified_target:
            self.terms.append(self._charge)
        self.keep(network=model, league=self.league, best=self._evaluator.best)
        self.keep(trend=self.shaper.potential.trend, charges=charges)

    @property
    def steps(self) -> int:
        return self.progress.steps

    @property
    def is_finished(self) -> bool:
        return self.steps >= (1 if self._rehearsal else self.config.steps)

    def keep(self, **parts: Any) -> None:
        """Put these in each checkpoint, and if the run is resuming, restore them now.

        Each is an array, a tensor, a torch module or optimiser, or has
        `tensors()` and `load(tensors)`.
        """
        for name, part in parts.items():
            if name in self._parts:
                raise ValueError(f"this run already keeps a {name}: choose another name")
            if not isinstance(part, KEPT | None) and not hasattr(part, "tensors"):
                raise ValueError(
                    f"{name} cannot be kept, since its type is {type(part).__name__}. Give a NumPy "
                    "array, a tensor, a model, a torch module or an optimiser"
                )
            if part is not None:
                self._parts[name] = part
                if stored := under(name, self._stored):
                    restore(part, stored)

    def player(self, name: str) -> Player:
        """A player by name. Trained weights are played as the learner's are, which is faster."""
        if name not in self._players:
            with trusting_code(self.config.trust_code):
                player = find_player(self.config.where(name), self.config.made_for.ruleset)
            if isinstance(trained := player.policy, TrainedPolicy):
                model = Model(trained.made_for, trained.width).to(CPU)
                model.load(trained.tensors)
                player = NetworkPolicy(model, trained.greedy).seated(player.name)
            self._players[name] = player
        return self._players[name]

    def _table(self, names: tuple[str, ...]) -> Seating:
        rivals = names * ((SEATS - 1) // len(names))
        if len(names) == 1 and names[0].lower() == MIXED:
            rivals = self.config.made_for.ruleset.default_opponents
        seats = [None if name.lower() == SELF else self.player(name) for name in rivals]
        return Seating("+".join(names), [None, *seats])

    def experience(self, teacher: Player | None = None) -> Experience:
        """Deal this worker's games, spread over the quarters, and calibrate a new network."""
        config, model, group = self.config, self.model, self.group
        count = len(group.portion(config.games // len(config.charters)))
        turns = STAGGER_TURNS[config.made_for.orders]
        if self._rehearsal:
            count, turns = FEW_GAMES, FEW_TURNS
        parts = self.league, self.terms, self.rng, teacher, config.deals
        self._games = Games(config.settings(), count, *parts)
        self.sample = model.inputs(*self._games.stagger(turns))
        if self.is_new:
            model.calibrate(*self.sample)
            model.load(group.broadcast_tensors(model.tensors()))
        most = min(config.rollout, config.steps)
        shaper = self.shaper if config.shaping or config.nudge else None
        found = Experience(self._games, model, most, group, self.rng, shaper, config.discount)
        if config.shift_charge:
            found.columns["reward"] = self._shift_charges
        return found

    def _shift_charges(self, decisions: Decisions) -> Any:
        layout = self.config.made_for.interface.observation
        phases = layout.feature(decisions.observations, "district", "phase")
        return -self.config.shift_charge * phases[:, SHIFT]

    def next_rollout(self) -> int:
        """How many steps to make before `record`. It is 0 once the run is over or must stop."""
        config, league = self.config, self.league
        if not self._is_saved:
            # From here on it can be resumed, whatever becomes of the weights that it began with.
            self.save(is_best=bool(config.init))
        self.was_stopped = not self.is_finished and self.group.any(self.asked_to_stop())
        if self.is_finished or self.was_stopped:
            return 0
        if (config.self_play or config.snapshots) and league.is_due("snapshot"):
            league.add("snapshot", self.model)
        self.shaper.steps = self.steps - config.warm_up
        if self._games is not None:
            is_early = self.steps < config.charters_start
            self._games.charters_in_play = 1 if is_early else len(config.charters)
        end = min(config.warm_up, config.steps) if self.steps < config.warm_up else config.steps
        if every := config.milestone_every:
            end = min(end, (self.steps // every + 1) * every)
        return min(FEW_STEPS if self._rehearsal else config.steps, config.rollout, end - self.steps)

    def record(self, steps: int, figures: Mapping[str, Any] = {}) -> None:
        """Count an update's steps and log its figures. Evaluate and save if that is due."""
        config, league = self.config, self.league
        logged = {name: _as_figure(name, value) for name, value in figures.items()}
        self.progress.steps += steps
        if self._games is not None:
            games, wins, certified = self.group.total(self._games.take_tally())
            league.record(self.steps, games.sum(axis=0), wins.sum(axis=0))
            self._charge.adapt(games @ league.own_tables(), certified @ league.own_tables())
        logged |= {f"win_rate/{name}": rate for name, rate in league.recent_win_rates().items()}
        if config.certified_target:
            names = (f"shortage_charge/{charter}" for charter in config.charters)
            logged |= zip(names, self._charge.charges.tolist(), strict=True)

        def passed(interval: int) -> bool:
            return self.steps % interval < steps

        due = passed(config.evaluate_every) or self.steps in (config.warm_up, config.steps)
        scores = self._evaluator.evaluate(league, self.progress) if due and self._evaluates else []
        if self.log is not None:
            self.log.record(self.steps, logged, scores)
            if is_milestone := config.milestone_every and passed(config.milestone_every):
                self.log.save_milestone(self.progress, self._weights())
            if due or is_milestone or passed(config.checkpoint_every):
                self.save(is_best=self.progress.best_steps == self.steps)
            if due:
                policy = NetworkPolicy(self.model, config.greedy)
                self.log.announce(self.progress, [s or policy for s in league.fixed[0].seats])

    def save(self, is_best: bool = False) -> None:
        """Write the checkpoint and the latest weights."""
        self._is_saved = True
        if self.log is not None:
            self.log.save(self.checkpoint(), self._weights(), is_best)

    def write_table(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        """Write these rows, the header first, as the run folder's `tables/NAME.csv`."""
        if self.log is not None:
            self.log.write_table(name, rows)

    def _weights(self) -> Weights:
        config, potential = self.config, self.shaper.potential if self.config.shaping else None
        parts = config.made_for, self.model.tensors(), config.width, config.greedy, potential
        return Weights(*parts, pay=self._pay())

    def _pay(self) -> Pay:
        config = self.config
        bonuses = config.win_bonus, config.certified_win_bonus, config.grid_bonus
        charges = dict(zip(config.charters, self._charge.charges.tolist(), strict=True))
        return Pay(config.reward, *bonuses, charges, config.danger_line)

    def pause(self) -> None:
        """Save a run that has further to go, and say so."""
        if self.log is not None and self._is_saved and not self.is_finished:
            self.save()
            self.log.conclude(self.progress)

    def checkpoint(self) -> Checkpoint:
        parts = ((name, saved(part)) for name, part in self._parts.items())
        tensors = {f"{name}/{key}": part[key] for name, part in parts for key in part}
        return Checkpoint(tensors, self.progress)

    def branch(self, config: C, seats: list[Player | None]) -> "Run[C]":
        """A run that trains a copy of the model at one table, and keeps no record. Close it."""
        network = {f"network/{name}": each for name, each in self.model.tensors().items()}
        start = Checkpoint(network, RunState())
        run = Run(config, self.group, self.device, start, rehearsal=self._rehearsal)
        run.league = League(run.model, [Seating("rival", seats)], config.pools())
        run.asked_to_stop, run._evaluates = self.asked_to_stop, False
        return run

    def close(self) -> None:
        if self._games is not None:
            self._games.close()
        close_players(self._players.values())


def _as_figure(name: str, value: Any) -> float:
    try:
        return float(value.item() if isinstance(value, torch.Tensor | np.ndarray) else value)
    except (TypeError, ValueError, RuntimeError):
        raise ValueError(f"the figure {name} must be one number, such as a mean") from None
