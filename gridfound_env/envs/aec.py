"""The PettingZoo AEC environment. Seats that decide at one instant go in order, unseen."""

from typing import Any

import numpy as np
from pettingzoo import AECEnv

from ..compiling.bits import lowest
from ..core.board import ALL_SEATS
from ..core.kernels import ILLEGAL, OVER, PAID
from ..core.turn import FOREVER
from ..game.game import engine_of
from ..game.moves import action_number
from .common import NOT_RESET
from .guard import BUSY
from .multi_agent import AGENTS, METADATA, SEAT_OF, FourFounders

_FIRST_AGENT = [AGENTS[max(lowest(seats), 0)] for seats in range(ALL_SEATS + 1)]
_ROW = {agent: np.array([seat]) for agent, seat in SEAT_OF.items()}
_PLAYED_OUTSIDE = "env.game was played outside the env: play a copy(), or reset()"


class GridfoundAECEnv(FourFounders, AECEnv):
    metadata = METADATA

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        with self._guard:
            self._deal(seed, options)
            self._open_books()

    def _open_books(self) -> None:
        interface = self._settings.interface
        self._width, self._actions = interface.observation.size, len(interface.action_names)
        needs_booking = self._mask_in_info or self._screen.is_live
        self._plain = self._settings.reward_function is None and not needs_booking
        self._paid = False
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: self._info(seat) for agent, seat in SEAT_OF.items()}
        self.agent_selection = AGENTS[self.game.to_act[0]]

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if self._game is None:
            raise RuntimeError(NOT_RESET)
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._game is None:
            raise RuntimeError(NOT_RESET)
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def observe(self, agent: str) -> Any:
        engine = engine_of(self._game or self.game)
        vector, mask = np.empty(self._width, np.float32), np.empty(self._actions, np.int8)
        row = _ROW.get(agent)
        if row is None:
            row = _ROW[AGENTS[self._seat(agent)]]
        engine.interface.kernels.observe(engine.games, row, vector, mask)
        return {"observation": vector, "action_mask": mask} if self._mask_in_observation else vector

    def step(self, action: Any) -> None:
        # Not `with self._guard`, whose two calls would be a tenth of this step. For the same
        # reason the property `game` is asked only for its error.
        lock = self._guard.lock
        if not lock.acquire(False):
            raise RuntimeError(BUSY)
        try:
            engine = engine_of(self._game or self.game)
            if engine.turn[1]:
                if not self.agents:
                    raise RuntimeError("the game is over: call reset()")
                self._was_dead_step(action)
                return
            agent = self.agent_selection
            seat = SEAT_OF[agent]
            if not engine.turn[0] >> seat & 1:
                raise RuntimeError(_PLAYED_OUTSIDE)
            flags = engine.play(seat, action_number(engine.interface, action), FOREVER)
            self.agent_selection = _FIRST_AGENT[flags & ALL_SEATS]
            self._cumulative_rewards[agent] = 0.0
            # Most steps pay nothing and change no info, so they stop here.
            if flags > ALL_SEATS or self._paid or not self._plain:
                self._book(agent, flags)
        finally:
            lock.release()

    def _book(self, agent: str, flags: int) -> None:
        self._paid = bool(flags & PAID)
        self.rewards = dict(zip(AGENTS, self._rewards(), strict=True))
        for each, reward in self.rewards.items():
            self._cumulative_rewards[each] += reward
        if flags & ILLEGAL:
            self._illegal[SEAT_OF[agent]] += 1
        if flags & ILLEGAL or self._mask_in_info:
            self.infos = {each: self._info(seat) for each, seat in SEAT_OF.items()}
        if flags & OVER:
            self.terminations = dict.fromkeys(AGENTS, True)
        if self._screen.is_live:
            self.render()
