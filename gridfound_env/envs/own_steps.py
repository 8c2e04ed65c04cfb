"""For trainers that read a seat's reward only at the steps that it takes."""

from typing import Any

from pettingzoo.utils import BaseWrapper


class PayAtOwnSteps(BaseWrapper):
    """An AEC env in which `rewards` pays only the agent that has just stepped.

    Pay that falls between an agent's steps is held until its next. When the game is over each
    agent takes one more step, with a pass-only mask, for the rest. Only then are they terminated.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.reset(seed=seed, options=options)
        self.agents, self.agent_selection = list(self.env.agents), self.env.agent_selection
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards, self._held = dict(self.rewards), dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations, self.infos = dict(self.terminations), dict(self.env.infos)
        # The agents that have yet to take their closing step.
        self._closing: list[str] = []

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        # Here and in `last`, the env refuses before a reset.
        self.env.agent_iter()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self.env.last(False)
        return super().last(observe)

    def step(self, action: Any) -> None:
        if "_held" not in vars(self) or not self.agents:
            raise RuntimeError("no game is in play: call reset()")
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        if self._closing:
            self._closing.remove(agent)
            self.terminations = dict.fromkeys(self.agents, not self._closing)
        else:
            self._play(action)
        self.agent_selection = (self._closing or [self.env.agent_selection])[0]
        self.rewards = dict.fromkeys(self.agents, 0.0) | {agent: self._held[agent]}
        self._cumulative_rewards[agent], self._held[agent] = self._held[agent], 0.0

    def _play(self, action: Any) -> None:
        self.env.step(action)
        self.infos = dict(self.env.infos)
        for agent, reward in self.env.rewards.items():
            self._held[agent] += reward
        if all(self.env.terminations.values()):
            self._closing = list(self.agents)
