"""The PettingZoo Parallel environment. A seat that is not deciding has a pass-only mask."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from ..core.kernels import ILLEGAL
from ..core.turn import FOREVER
from ..game.game import engine_of
from ..game.moves import action_number
from .multi_agent import AGENTS, METADATA, SEAT_OF, FourFounders

ByAgent = dict[str, Any]


class GridfoundParallelEnv(FourFounders, ParallelEnv):
    metadata = METADATA

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        with self._guard:
            self._deal(seed, options)
            return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        with self._guard:
            return self._step(actions)

    def _step(self, actions: Mapping[str, Any]) -> Any:
        game = self.game
        if game.is_over:
            if actions:
                raise RuntimeError("the game is over: call reset()")
            return {}, {}, {}, {}, {}
        for seat, action in self._checked(actions).items():
            self._illegal[seat] += bool(engine_of(game).play(seat, action, FOREVER) & ILLEGAL)
        # Choices are sealed until the last is in, so only that one can have paid anything.
        rewards = dict(zip(AGENTS, self._rewards(), strict=True))
        if game.is_over:
            self.agents = []
        terminations = dict.fromkeys(AGENTS, game.is_over)
        truncations = dict.fromkeys(AGENTS, False)
        if self._screen.is_live:
            self.render()
        return self._observations(), rewards, terminations, truncations, self._infos()

    def _checked(self, actions: Mapping[str, Any]) -> dict[int, int]:
        """The deciding seats' actions. All are checked before any is taken."""
        game = self.game
        if not isinstance(actions, Mapping):
            raise ValueError(f"actions must map agents, such as {AGENTS[0]!r}, to their actions")
        given = {self._seat(agent): action for agent, action in actions.items()}
        numbers = {
            seat: action_number(engine_of(game).interface, action)
            for seat, action in given.items()
            if action is not None
        }
        for seat in game.to_act:
            if seat not in numbers:
                raise ValueError(f"{AGENTS[seat]} is deciding, so it needs an action")
            if self._settings.strict and numbers[seat] not in game.legal_actions(seat):
                raise engine_of(game).illegal_action(seat, numbers[seat])
        return {seat: numbers[seat] for seat in game.to_act}

    def _observations(self) -> ByAgent:
        seen = {agent: self.game.observe(seat) for agent, seat in SEAT_OF.items()}
        if self._mask_in_observation:
            return seen
        return {agent: arrays["observation"] for agent, arrays in seen.items()}

    def _infos(self) -> ByAgent:
        return {agent: self._info(seat) for agent, seat in SEAT_OF.items()}
