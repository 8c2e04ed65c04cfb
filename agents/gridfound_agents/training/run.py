"""One run from start to finish, as every worker goes through it."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch

from gridfound_env.plumbing.stopping import uninterrupted

from ..network.models import Model, UserModel
from ..network.parcels import ParcelModel
from ..weights import Weights
from .checkpoint import State, restore, state_of
from .config import STOCK, Config, make_config
from .devices import fastest_dtype, find_device
from .evaluation import Judge
from .league import opponent_tables
from .team import Team, WorkerLostError
from .trainer import Learner, Trainer, seed_torch

if TYPE_CHECKING:
    from .keeper import Keeper


class Run:
    """Making one checks every name and file, deals the games, and writes nothing.

    The leader gives it a `start` to go on from, if there is one, and passes that on to the others.
    """

    def __init__(
        self, config: Config, team: Team, device: torch.device, start: State | Weights | None = None
    ) -> None:
        self.config, self.team = config, team
        if team.leads:
            context = {"places": dict(config.places), "trust_code": config.trust_code}
            team.announce({"keys": config.as_data(), "context": context})
        self.learner = learner = _learner(config, team, device)
        self.judge = Judge(config, learner.league, team)
        if isinstance(start, State):
            restore(start, learner, self.judge)
        elif start is not None:
            learner.model.load(start.tensors)
            ours, theirs = learner.potential, start.potential
            if ours and theirs and ours.reward == theirs.reward:
                ours.trend[:] = theirs.trend
        if team.size > 1:
            tensors, about = self.state()
            shared = State(team.announce_tensors(tensors), team.announce(about))
            if not team.leads:
                restore(shared, learner, self.judge)
        if not self.is_finished:
            learner.deal(is_new=start is None)
        self._seen = learner.steps

    @property
    def is_finished(self) -> bool:
        return self.learner.steps >= self.config.steps

    def state(self) -> State:
        return state_of(self.learner, self.judge)

    def train(self, keeper: "Keeper | None" = None) -> None:
        """Only the leader has a keeper. The first request to stop is met at the next update."""
        with contextlib.closing(self.learner), uninterrupted() as asked_to_stop:

            def carry_on() -> bool:
                self._catch_up(keeper)
                return not self.team.any(asked_to_stop())

            try:
                self.learner.train(carry_on)
                self._catch_up(keeper)
            except WorkerLostError:
                # A signal to the whole group may end another worker first.
                if not asked_to_stop():
                    self._pause(keeper)
                    raise
            if not self.is_finished:
                self._pause(keeper)

    def _pause(self, keeper: "Keeper | None") -> None:
        if keeper is not None:
            keeper.pause()

    def _catch_up(self, keeper: "Keeper | None") -> None:
        config, steps, before = self.config, self.learner.steps, self._seen
        if steps == before:
            return
        self._seen = steps

        def passed(interval: int) -> bool:
            return steps // interval > before // interval

        due = passed(config.evaluate_every) or steps in (config.imitation_steps, config.steps)
        scores = self.judge.evaluate(self.learner.model, steps) if due else []
        if keeper is not None:
            keeper.note(scores, checkpoint=due or passed(config.checkpoint_every))


def assist(team: Team, device: str, threads: int) -> None:
    """Take part in each run that the leader announces."""
    found = prepare_torch(team, device, threads)
    while job := team.announce():
        Run(make_config(job["keys"], **job["context"]), team, found).train()


def prepare_torch(team: Team, device: str, threads: int) -> torch.device:
    torch.set_num_threads(threads)
    return find_device(device, team.local_rank)


def _learner(config: Config, team: Team, device: torch.device) -> Learner:
    tables = opponent_tables(config)
    seed_torch(config)
    model: Model
    if config.network:
        model = UserModel(config.made_for, config.network, config.where(config.network))
    else:
        model = ParcelModel(config.made_for, config.width)
        model.module.dtype = fastest_dtype(device)
    make: Callable[..., Any] = Trainer
    if config.trainer == STOCK:
        from .stock import StockTrainer as make  # noqa: N813
    return make(config, model.to(device), tables, team)
