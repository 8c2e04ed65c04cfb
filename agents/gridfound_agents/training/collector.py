"""Playing the games with the network, to fill a rollout."""

import numpy as np
import torch

from gridfound_env.compiling.records import Indices, Mask
from gridfound_env.core.turn import PASS

from ..network.models import Model
from ..network.nudge import building_progress
from ..network.potential import Potential, stages_of
from .actions import draw_actions
from .config import Config
from .games import Decisions, Games
from .rollout import Rollout
from .schedule import Plan

# In every ruleset's `phase`.
SHIFT = 2


class Collector:
    """`steps` is the most that one rollout will be asked for."""

    def __init__(
        self,
        config: Config,
        model: Model,
        potential: Potential | None,
        games: Games,
        steps: int,
        rng: np.random.Generator,
    ) -> None:
        self._config, self._model, self._potential = config, model, potential
        self._games, self._rng, self._ruleset = games, rng, model.made_for.ruleset
        self._memory = model.blank_memory(games.streams)
        self.rollout = Rollout(steps, games.streams, model)

    @torch.no_grad()
    def collect(self, steps: int, plan: Plan) -> None:
        """Make exactly `steps` more decisions."""
        self.rollout.begin()
        while steps:
            decisions = self._games.decisions(steps)
            actions = self._decide(decisions, plan) if len(decisions.streams) else decisions.streams
            rewards, ended = self._games.step(actions)
            self.rollout.pay(rewards, ended)
            if self._model.memory_size:
                self._memory[torch.from_numpy(ended)] = 0
            steps -= len(actions)

    def _decide(self, decisions: Decisions, plan: Plan) -> Indices:
        (streams, observations, masks), model = decisions, self._model
        inputs, memory = (
            model.encode(observations, masks, self.rollout.room()),
            self._memory[streams],
        )
        made = self.rollout.add(streams, inputs.picking, masks, memory.cpu().numpy())
        logits, values, self._memory[streams] = model(inputs, masks, memory)

        advice = self._advice(masks) if plan.pull else None
        imposed = None
        if advice is not None and plan.teacher_moves:
            imposed = np.where(self._rng.random(len(streams)) < plan.teacher_moves, advice, -1)
        actions, made["log_prob"] = draw_actions(logits, masks, self._rng, imposed)
        made["action"], made["value"] = actions, values.cpu().numpy()
        made["advice"] = actions if advice is None else advice
        made["drilled"] = advice is not None and self._games.drilled(streams)

        layout = self._ruleset.observation
        if charge := self._config.shift_charge:
            made["reward"] = -charge * layout.feature(observations, "district", "phase")[:, SHIFT]
        made["nudge"] = plan.nudge and plan.nudge * building_progress(layout, observations)
        if self._potential is not None:
            made["potential"] = self._potential.earnings(layout, observations)
        if self._config.even_stages or (self._potential and self._potential.has_trend):
            made["stage"] = stages_of(layout, observations)
        return actions

    def _advice(self, masks: Mask) -> Indices:
        advice = self._games.advice()
        if self._config.thrifty_teacher:
            # Bidding land up only sends the district's money away.
            lowest = self._ruleset.action_numbers["land:+0"]
            advice = np.where(masks[:, lowest], lowest, advice)
        # The game would take a masked-out action as a pass.
        return np.where(masks[np.arange(len(advice)), advice], advice, PASS)
