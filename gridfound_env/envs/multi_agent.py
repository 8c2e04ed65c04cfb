"""What the two PettingZoo environments share."""

from typing import Any

from gymnasium import spaces

from ..compiling.records import Floats, Records
from ..core.board import SEATS
from ..core.rewards import call_reward
from ..core.turn import FOREVER
from ..game.engine import Engine
from ..game.game import Game, deal_game, engine_of, game_of
from ..game.settings import Settings
from ..plumbing.checks import choose
from . import common
from .given_games import given_games
from .guard import Guard
from .screen import RENDER_FPS, RENDER_MODES, Screen

AGENTS = tuple(f"founder_{seat}" for seat in range(SEATS))
SEAT_OF = {agent: seat for seat, agent in enumerate(AGENTS)}
METADATA = {
    "name": "gridfound_v0",
    "render_modes": RENDER_MODES,
    "render_fps": RENDER_FPS,
    "is_parallelizable": False,
}


class FourFounders:
    def __init__(
        self, render_mode: str | None = None, mask_in: str = "observation", **settings: Any
    ) -> None:
        self._settings = Settings(**settings)
        self._screen = Screen(render_mode)
        self._mask_in_observation, self._mask_in_info = common.mask_places(mask_in)
        interface = self._settings.interface
        self.render_mode = self._screen.mode
        self.metadata = METADATA | {"name": interface.env_id.lower().replace("-", "_")}
        self.possible_agents = list(AGENTS)
        self.observation_spaces = {
            agent: common.observation_space(interface, self._mask_in_observation)
            for agent in AGENTS
        }
        self.action_spaces: dict[str, Any] = {
            agent: common.action_space(interface) for agent in AGENTS
        }
        self.state_space = common.vector_space(interface.state)
        self._game: Game | None = None
        self._seed: int | None = None
        self._illegal, self._guard = [0] * SEATS, Guard()

    @property
    def game(self) -> Game:
        if self._game is None:
            raise RuntimeError(common.NOT_RESET)
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[AGENTS[self._seat(agent)]]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[AGENTS[self._seat(agent)]]

    def state(self, agent: str = AGENTS[0]) -> Floats:
        """For a central critic, from this agent's side."""
        return self.game.state(self._seat(agent))

    def render(self, mode: str | None = None) -> Any:
        """`mode` is ignored. RLlib passes one."""
        return self._screen.render(self.game)

    def close(self) -> None:
        self._screen.close()

    def _deal(self, seed: int | None, options: object) -> None:
        settings = common.settings_for(self._settings, options)
        seed = common.following_seed(seed, self._seed)
        games = given_games(settings, options, [seed])
        self._game = (
            deal_game(settings, seed) if games is None else self._taken_over(games, options)
        )
        self._seed = seed
        self._illegal = [0] * SEATS
        self.agents = list(AGENTS)
        if self._screen.is_live:
            self.render()

    def _taken_over(self, games: Records, options: Any) -> Game:
        """A copy of the given game, which keeps its moves unless it was redealt."""
        given = engine_of(options["games"][0])
        is_same = options.get("redeal") is None and given.settings.regulator is None
        engine = Engine(self._settings.of(games), games, given.moves if is_same else None)
        engine.wait(FOREVER)
        if engine.turn[1]:
            raise ValueError("games[0] has no decision left")
        return game_of(engine)

    def _seat(self, agent: object) -> int:
        return SEAT_OF[agent if agent in AGENTS else choose(agent, AGENTS, "agent")]

    def _info(self, seat: int) -> dict[str, Any]:
        info: dict[str, Any] = {"illegal_actions": self._illegal[seat]}
        if self._mask_in_info:
            info["action_mask"] = self.game.observe(seat)["action_mask"]
        return info

    def _rewards(self) -> list[float]:
        """Each seat's reward for the latest call of the game's kernel."""
        function, accounts = self._settings.reward_function, engine_of(self.game).accounts
        paid = accounts["reward"] if function is None else call_reward(function, accounts)
        return paid.tolist()[0]
