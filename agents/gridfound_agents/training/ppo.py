"""MaskablePPO with a teacher and a league.

Stable-Baselines3 runs the loop, the callbacks and the logs. Collection and the update are replaced,
since a `VecEnv` has one seat to a game, and the stock loss has no place for a teacher.
"""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import explained_variance
from torch import Tensor

from ..network.potential import Potential, stages_of
from ..vec_env import GridfoundVecEnv
from .config import Config
from .games import Decisions, Games
from .league import League
from .muon import Muon
from .network import HIDDEN_LAYERS, Network, ParcelPolicy
from .nudge import building_progress
from .rollout import Batch, Choices, Rollout

# The logit of an action that the mask forbids.
NEVER = -1e4
# The share of the learning rate and the entropy bonus that is left at the last step.
FINAL_SHARE = 0.03
# At the full rate, each step of the critic's last layer would jolt every value at once.
VALUE_RATE_SHARE = 0.1


class LeaguePPO(MaskablePPO):
    """`dtype` is the precision of the layers: by default, bfloat16 wherever it is fast."""

    def __init__(
        self, config: Config, league: League, device: torch.device, dtype: torch.dtype | None = None
    ) -> None:
        self.config, self.league = config, league
        self.potential = Potential(config.shaping, config.reward) if config.shaping else None
        ruleset = config.settings()[0].ruleset
        self._layout, self._lowest_bid = ruleset.observation, ruleset.action_numbers["land:+0"]
        super().__init__(
            ParcelPolicy,
            # It gives the spaces, and is never stepped.
            GridfoundVecEnv(charter=config.charters[0]),
            n_steps=1,
            seed=int(np.random.default_rng(config.seed).integers(2**32)),
            device=device,
            policy_kwargs={"charter": config.charters[0], "width": config.width},
        )
        self.network: Network = self.policy.mlp_extractor  # type: ignore[assignment]
        self.network.dtype = dtype or (
            torch.bfloat16 if _has_fast_bfloat16(device) else torch.float32
        )
        weights = dict(self.network.named_parameters())
        hidden = [weights.pop(f"{layer}.weight") for layer in HIDDEN_LAYERS]
        value: dict[str, Any] = {"params": [weights.pop("value.weight")], "share": VALUE_RATE_SHARE}
        self.policy.optimizer = torch.optim.Adam(
            [{"params": weights.values()}, value], betas=(0.9, 0.99), eps=1e-7, fused=True
        )
        self.optimizers = [self.policy.optimizer, Muon(hidden, self.network.dtype)]

    def deal(self) -> None:
        """Start games that no earlier part of this run has played. Call it before `learn`."""
        self._rng = np.random.default_rng([self.num_timesteps, self.config.seed])
        self.games = Games(self.config, self.league, self._rng)
        sample = self.games.stagger()
        if self.num_timesteps == 0 and not self.config.init:
            self.network.standardise_on(*sample)
        self._rollout = Rollout(self.config.rollout, self.games.streams, self.network)

    @property
    def stage(self) -> str:
        if self.num_timesteps < self.config.imitation_steps:
            return "imitation"
        return "league" if self.league.is_open else "PPO"

    def _plan(self) -> None:
        """Set the schedules, which depend on the step count alone."""
        config, steps = self.config, self.num_timesteps
        self._cloning = steps < config.imitation_steps
        if self._cloning:
            done = steps / config.imitation_steps
            # As in DAgger, the learner takes over the moves while the teacher goes on labelling.
            self._teacher_moves, self._pull, self._nudge = max(1 - 2 * done, 0), 1.0, 0.0
            self._rate = config.imitation_rate * (1 - 0.8 * done)
            return
        since = steps - config.imitation_steps
        left = max(1 - since / (config.steps - config.imitation_steps), FINAL_SHARE)
        self._teacher_moves = 0.0
        self._pull = config.pull * _fading(since, config.pull_steps)
        self._nudge = config.nudge * _fading(since, config.nudge_steps)
        self._rate, self.ent_coef = config.learning_rate * left, config.entropy * left

    @torch.no_grad()
    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:
        config, rollout = self.config, self._rollout
        callback.on_rollout_start()
        if not callback.on_step():
            return False
        self._plan()
        if self.league.wants_snapshot(self.num_timesteps):
            self.league.add_snapshot(self.network.tensors())
        end = min(config.imitation_steps, config.steps) if self._cloning else config.steps
        wanted = min(config.rollout, end - self.num_timesteps)
        rollout.reset()
        self._stages: list[Any] = []
        while rollout.size < wanted:
            decisions = self.games.decisions(wanted - rollout.size)
            actions = self._decide(decisions) if len(decisions.streams) else decisions.streams
            rollout.pay(*self.games.step(actions))
        values = rollout.values(self.network, config.batch)
        critic_lambda = 1 if self._cloning else config.critic_lambda
        rollout.finish(values, config.discount, config.gae_lambda, critic_lambda)
        self.num_timesteps += rollout.size
        self.logger.record("train/explained_variance", explained_variance(values, rollout.returns))
        if self.potential is not None:
            parts = (np.concatenate(self._stages), values, rollout.returns)
            rollout.returns[rollout.usable] = self.potential.absorb(
                *(part[rollout.usable] for part in parts)
            )
        callback.on_rollout_end()
        return True

    def _decide(self, decisions: Decisions) -> Any:
        streams, observations, masks = decisions
        inputs = self.network.inputs(observations, masks)
        forbidden = self._tensor(masks == 0)
        probs = self.network.action_logits(inputs).masked_fill_(forbidden, NEVER).softmax(1)
        running = probs.cumsum(1)
        draws = self._tensor(1 - self._rng.random((len(streams), 1), np.float32))
        actions = torch.searchsorted(running, draws * running[:, -1:])[:, 0]
        advice = self._tensor(self.games.advice()) if self._pull else actions
        if self._pull and self.config.thrifty_teacher:
            # Bidding land up only sends the district's money away.
            advice = torch.where(forbidden[:, self._lowest_bid], advice, self._lowest_bid)
        if self._teacher_moves:
            taught = self._tensor(self._rng.random(len(streams)) < self._teacher_moves)
            actions = torch.where(taught, advice, actions)
        potentials: Any = 0
        if self.potential is not None:
            potentials = self.potential(self._layout, observations)
            self._stages.append(stages_of(self._layout, observations))
        nudges = self._nudge and self._nudge * building_progress(self._layout, observations)
        choices = Choices(forbidden, actions, probs.gather(1, actions[:, None])[:, 0].log(), advice)
        self._rollout.add(streams, inputs, choices, potentials, nudges)
        return actions.cpu().numpy()

    def _tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def train(self) -> None:
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = self._rate * group.get("share", 1)
        for _ in range(self.config.epochs):
            for batch in self._rollout.batches(self.config.batch, self._rng):
                self.network.zero_grad()
                self._loss(batch).backward()
                for optimizer in self.optimizers:
                    optimizer.step()
        self.logger.record("train/learning_rate", self._rate)
        self.logger.record("train/pull", self._pull)
        for name, rate in self.league.recent_win_rates().items():
            self.logger.record(f"win_rate/{name}", rate)

    def _loss(self, batch: Batch) -> Tensor:
        forbidden, actions, old_log_probs, advice = batch.choices
        logits = self.network.action_logits(batch.inputs)
        log_probs = logits.masked_fill_(forbidden, NEVER).log_softmax(1)
        taken, advised = log_probs.gather(1, torch.stack([actions, advice], 1)).unbind(1)
        values = self.network.values(batch.inputs.summaries)
        terms = {"value_loss": torch.nn.functional.mse_loss(values, batch.returns)}
        loss = terms["value_loss"]
        if self._pull:
            terms["teacher_loss"] = -advised.mean()
            loss = loss + self._pull * terms["teacher_loss"]
        if not self._cloning:
            advantages = batch.advantages - batch.advantages.mean()
            advantages /= advantages.std() + 1e-8
            ratio, clip = (taken - old_log_probs).exp(), self.config.clip
            gain = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
            # `exp` would give the same, but is slow where it underflows.
            terms["entropy"] = -(logits.softmax(1) * log_probs).sum() / len(actions)
            terms["clip_fraction"] = ((ratio - 1).abs() > clip).float().mean()
            loss = loss - gain.mean() - self.ent_coef * terms["entropy"]
        if not loss.isfinite():
            raise ValueError(f"training diverged near step {self.num_timesteps:,}: lower the rates")
        for name, term in terms.items():
            self.logger.record_mean(f"train/{name}", term.item())
        return loss


def _fading(since: int, steps: int) -> float:
    return 1 - since / steps if since < steps else 0


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
