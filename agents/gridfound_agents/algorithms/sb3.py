"""Stable-Baselines3's unmodified `MaskablePPO`, in a run folder."""

import contextlib
from dataclasses import dataclass

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from .. import runs
from ..integrations.sb3 import ModelPolicy
from ..runs.keys import NOBODY, SELF, PlayerName, Word
from ..vec_env import GridfoundVecEnv, ShapedVecEnv
from . import ppo

# What that trainer has no place for.
REFUSED = (
    *("self_play", "snapshots", "exploiters", "imitation_steps", "pull"),
    *("win_bonus", "certified_win_bonus", "shortage_charge", "certified_target"),
    *("grid_bonus", "shift_charge", "even_stages", "drill", "veto", "rescale_inputs"),
    "deals",
)


@dataclass
class Config(ppo.Config):
    trainer: Word = "sb3"
    teacher: PlayerName = NOBODY

    def __post_init__(self) -> None:
        super().__post_init__()
        if unfit := [key for key in REFUSED if getattr(self, key)]:
            raise ValueError(f"the sb3 trainer has no {', '.join(unfit)}: leave that out")
        seats = [name.lower() for table in self.opponents for name in table]
        if len(self.charters) > 1 or len(self.opponents) > 1 or SELF in seats:
            raise ValueError("the sb3 trainer plays one seat, at one table of one charter")
        if self.milestone_every % (whole := self.rollout // self.games * self.games):
            raise ValueError(
                f"the sb3 trainer makes whole rollouts of {whole:,} steps, so milestone_every must "
                "be a multiple of that"
            )

    def unused(self) -> set[str]:
        return super().unused() | {"muon", "critic_lambda", "favour", "teacher", "sequence"}

    def check_workers(self, workers: int) -> None:
        if workers > 1:
            raise ValueError("the sb3 trainer runs in one process: use --threads, not --workers")


def learn(run: runs.Run[Config]) -> None:
    config, (settings,) = run.config, run.config.settings()
    given = settings.as_data() | {"regulator": settings.regulator}
    given["reward"], rivals = settings.reward_function or config.reward, run.league.fixed[0].seats
    games = ShapedVecEnv(GridfoundVecEnv(config.games, rivals[1:], **given))  # type: ignore[arg-type]
    games.shaper = run.shaper
    if run.model.memory_size:
        raise ValueError("the sb3 trainer has no place for a network's memory")
    if run.is_new:
        # This calibrates the network, on a founder's play where it can.
        run.experience(None if settings.orders else run.player(settings.ruleset.default_table[-1]))
    model = MaskablePPO(
        ModelPolicy,
        games,
        learning_rate=lambda _: config.schedule(run.steps).rate,
        n_steps=config.rollout // config.games,
        batch_size=config.batch,
        n_epochs=config.epochs,
        gamma=config.discount,
        gae_lambda=config.gae_lambda,
        clip_range=config.clip,
        vf_coef=config.value_weight,
        policy_kwargs={"model": run.model, "rng": run.rng},
        seed=int(run.rng.integers(2**32)),
        device=run.device,
    )
    model.set_logger(Logger(None, []))
    names = [name for name, _ in run.model.module.named_parameters()]
    model.policy.optimizer.param_groups[0]["param_names"] = names
    run.keep(optimiser=model.policy.optimizer)

    with contextlib.closing(games):
        while steps := run.next_rollout():
            model.ent_coef = config.schedule(run.steps).entropy
            # One whole rollout, of which the last may run past the total.
            model.learn(1, reset_num_timesteps=False)
            run.record(min(steps, model.n_steps * config.games), model.logger.name_to_value)


ALGORITHM = runs.Algorithm("sb3", Config, learn)
train = ALGORITHM.train
