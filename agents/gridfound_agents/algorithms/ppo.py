"""PPO with optional imitation: collect, work out advantages, update, and record."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

import torch
from msgspec import Meta
from torch import Tensor

from gridfound_env.compiling.records import Floats
from gridfound_env.core.board import SEATS
from gridfound_env.players.lookup import built_in_names, is_built_in
from gridfound_env.plumbing.checks import choose

from .. import recipes, runs
from ..learn import Batch, Optimiser, Rollout, entropy_and_log_probs
from ..learn.experience import NONE, Columns
from ..learn.league import Pool
from ..network.playing import NetworkPolicy
from ..network.potential import stages_of
from ..runs.keys import NOBODY, Interval, PlayerName, Share, Steps, Weight, Word, looks_like_path

# More terms of the loss, by name. Each takes a minibatch and its logits.
Losses = Mapping[str, Callable[[Batch, Tensor], Tensor]]
# The share of the learning rate and the entropy bonus that is left at the last step.
FINAL_SHARE = 0.03


class Critic(Protocol):
    """A critic apart from the model, such as a central one. Advantages come from its values."""

    def values(self, rollout: Rollout) -> Floats:
        """One for each row."""

    def fit(self, batch: Batch, rate: float) -> Tensor:
        """Take one step toward the column `target`, and return the loss."""


class Schedule(NamedTuple):
    """What changes as a run goes on. It depends on the step count alone."""

    imitating: bool
    rate: float
    pull: float  # the weight of the teacher's loss
    entropy: float = 0.0
    teacher_moves: float = 0.0  # the share of moves that the teacher makes


@dataclass
class Config(recipes.RecipeKeys, runs.Config):
    """A run's keys, with PPO's and its teacher's."""

    # The teacher would undo what those weights have learned.
    WITH_INIT: ClassVar = {"imitation_steps": 0, "pull": 0.0}
    NEEDS: ClassVar = runs.Config.NEEDS | {
        "sequence": "network",
        "imitation_rate": "imitation_steps",
        "pull_steps": "pull",
        **dict.fromkeys(("exploiter_every", "exploiter_steps"), "exploiters"),
    }

    trainer: Word = "gridfound"
    batch: Annotated[int, Meta(ge=2, le=2**20)] = 1024
    epochs: Annotated[int, Meta(ge=1, le=100)] = 1
    sequence: Annotated[int, Meta(ge=1, le=4096)] = 8
    muon: bool = True
    learning_rate: Share = 0.003
    gae_lambda: Share = 0.8
    critic_lambda: Share = 0.95
    even_stages: bool = False
    clip: Share = 0.2
    entropy: Share = 0.01
    entropy_floor: Share = 0.0
    value_weight: Weight = 1.0

    teacher: PlayerName = ""
    imitation_steps: Steps = 500_000
    imitation_rate: Share = 0.004
    pull: Weight = 0.02
    pull_steps: Steps = 1_000_000

    exploiters: Share = 0.0
    exploiter_every: Interval = 4_000_000
    exploiter_steps: Interval = 1_000_000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rollout < self.batch:
            raise ValueError(f"rollout must be at least batch ({self.batch:,})")
        ruleset, orders = self.made_for.ruleset, self.made_for.orders
        name = self.teacher = self.teacher or (NOBODY if orders else ruleset.default_table[-1])
        is_file = looks_like_path(name) or os.path.exists(name)
        if ":" not in name and (is_built_in(name) or not is_file):
            self.teacher = choose(name, (NOBODY, *built_in_names(ruleset)), "teacher")
        if orders and self.teacher in ruleset.scripted:
            raise ValueError(
                f"{self.teacher} plays by actions, and cannot teach orders: set teacher to none"
            )
        if self.teacher == NOBODY:
            self.imitation_steps, self.pull, self.pull_steps = 0, 0.0, 0
        recipes.check(self)

    def unused(self) -> set[str]:
        untaught = {"imitation_steps", "pull"} if self.teacher == NOBODY else set()
        return super().unused() | untaught | recipes.unused(self)

    def pools(self) -> list[Pool]:
        # An exploiter has learned to be the one stranger at the table.
        exploiters = Pool("exploiter", self.exploiters, self.exploiter_every, self.pool, seats=(3,))
        return [*super().pools(), exploiters]

    @property
    def warm_up(self) -> int:
        return self.imitation_steps

    def schedule(self, steps: int) -> Schedule:
        if steps < self.imitation_steps:
            done = steps / self.imitation_steps
            # As in DAgger, the learner takes over the moves while the teacher goes on labelling.
            rate, moves = self.imitation_rate * (1 - 0.8 * done), max(1 - 2 * done, 0)
            return Schedule(imitating=True, rate=rate, pull=1.0, teacher_moves=moves)

        def left_of(length: int) -> float:
            return max(1 - (steps - self.imitation_steps) / length, 0) if length > 0 else 0

        left = max(left_of(self.steps - self.imitation_steps), FINAL_SHARE)
        pull, entropy = self.pull * left_of(self.pull_steps), self.entropy * left
        return Schedule(False, self.learning_rate * left, pull, max(entropy, self.entropy_floor))


def learn(
    run: runs.Run[Any], columns: Columns = NONE, losses: Losses = NONE, critic: Critic | None = None
) -> None:
    """Train to the run's last step. The rollouts get `columns`, and the loss gets `losses`."""
    for steps, figures in updates(run, columns, losses, critic):
        run.record(steps, figures)


def updates(
    run: runs.Run[Any], columns: Columns = NONE, losses: Losses = NONE, critic: Critic | None = None
) -> Iterator[tuple[int, dict[str, float]]]:
    """Yield each update's steps and figures, which the caller must `record`."""
    config: Config = run.config
    model, optimiser = run.model, Optimiser(run.model, run.group, config.muon)
    run.keep(optimiser=optimiser)
    teacher = None if config.teacher == NOBODY else run.player(config.teacher)
    experience = run.experience(teacher)
    experience.columns |= columns
    if config.even_stages or (config.shaping and run.shaper.potential.has_trend):
        layout = config.made_for.interface.observation
        experience.columns["stage"] = lambda decisions: stages_of(layout, decisions.observations)
    teacher_columns, teacher_losses = recipes.teaching(run, teacher)

    while steps := run.next_rollout():
        if config.exploiters and run.league.is_due("exploiter") and not add_exploiter(run):
            continue
        now = config.schedule(run.steps)
        rollout = experience.collect(steps, teacher_columns if now.pull else {}, now.teacher_moves)
        if critic:
            rollout["value"] = critic.values(rollout)
        explained_variance = set_targets(rollout, run, 1 if now.imitating else config.critic_lambda)

        history = defaultdict(list)
        for batch in experience.minibatches(config.batch, config.epochs, config.sequence):
            logits, values = batch.replay(model)
            loss, terms = objective(batch, logits, values, config, now)
            for name, term in {**losses, **(teacher_losses if now.pull else {})}.items():
                terms[name] = term(batch, logits)
                loss = loss + terms[name]
            loss.backward()
            optimiser.step(now.rate)
            if critic:
                terms["critic_loss"] = critic.fit(batch, now.rate)
            for name, value in terms.items():
                history[name].append(value.detach())

        figures = {name: torch.stack(each).mean().item() for name, each in history.items()}
        figures |= {"learning_rate": now.rate, "pull": now.pull, "entropy_bonus": now.entropy}
        figures["explained_variance"] = explained_variance
        yield steps, {f"train/{name}": value for name, value in figures.items()}


def set_targets(rollout: Rollout, run: runs.Run[Any], critic_lambda: float) -> float:
    """Add the columns `advantage` and `target`. Returns the critic's explained variance.

    The critic looks further ahead than the actor, or a long game's end would be slow to reach it.
    """
    config, values, complete = run.config, rollout["value"], rollout.complete
    # The nudge also goes straight to the advantage, where the critic cannot learn to cancel it.
    advantages = rollout.advantages(values, config.discount, config.gae_lambda)
    rollout["advantage"] = advantages + rollout.get("nudge", 0)
    rollout["target"] = values + rollout.advantages(values, config.discount, critic_lambda)
    if config.even_stages:
        rollout.even_out("advantage", by="stage")
    values, returns = values[complete], rollout["target"][complete]
    if config.shaping and (potential := run.shaper.potential).has_trend:
        stages = rollout["stage"][complete]
        rollout["target"][complete] = potential.absorb(stages, values, returns, run.group.total)
    spread = returns.var() if len(returns) else 0
    return float(1 - (returns - values).var() / spread) if spread else 0.0


def objective(
    batch: Batch, logits: Tensor, values: Tensor, config: Config, now: Schedule
) -> tuple[Tensor, dict[str, Tensor]]:
    """PPO's clipped loss, with the critic's and the teacher's, and the terms to log.

    The columns `reward_weight` and `teacher_weight`, if there are any, weigh each decision.
    """
    actions = [batch["action"], batch["advice"]] if now.pull else [batch["action"]]
    entropy, taken, *advised = entropy_and_log_probs(logits, batch["mask"], *actions)
    terms = {"value_loss": (values - batch["target"]).square().mean()}
    loss = config.value_weight * terms["value_loss"]
    if now.pull:
        terms["teacher_loss"] = -advised[0].mean()
        loss = loss - now.pull * (advised[0] * batch.get("teacher_weight", 1)).mean()
    if not now.imitating:
        spread, mean = torch.std_mean(batch["advantage"], correction=0)
        advantages = (batch["advantage"] - mean) / (spread + 1e-8)
        ratio = (taken - batch["log_prob"]).exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        gains = torch.min(ratio * advantages, clipped * advantages) * batch.get("reward_weight", 1)
        terms["entropy"], terms["clip_fraction"] = entropy.mean(), (ratio != clipped).float().mean()
        loss = loss - gains.mean() - now.entropy * terms["entropy"]
    return loss, terms


def add_exploiter(run: runs.Run[Any]) -> bool:
    """Train a copy of the learner to beat three of it, for the league. False if cut short.

    An exploiter plays only to lead, whatever the learner is paid for.
    """
    kept = (
        *("charters", "game", "network", "width", "games", "rollout", "batch", "sequence"),
        "deals",
        *("muon", "value_weight", "learning_rate", "entropy", "gae_lambda", "even_stages"),
    )
    keys = {key: getattr(run.config, key) for key in kept}
    keys |= {"steps": run.config.exploiter_steps, "seed": int(run.rng.integers(2**63))}
    config = Config(**keys, teacher=NOBODY, win_bonus=1, shaping=0.8, places=run.config.places)
    learner = NetworkPolicy(run.model, run.config.greedy).seated("the learner")
    with contextlib.closing(run.branch(config, [None, *[learner] * (SEATS - 1)])) as exploiter:
        learn(exploiter)
    if exploiter.is_finished:
        run.league.add("exploiter", exploiter.model)
    return exploiter.is_finished


ALGORITHM = runs.Algorithm("gridfound", Config, learn)
train = ALGORITHM.train
