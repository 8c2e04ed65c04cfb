"""The game on orders, as an OpenSpiel game and state."""

from collections.abc import Callable, Mapping
from typing import Any

import pyspiel

from gridfound_env import Game, Result
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import (
    CERTIFIED_DISTRICT,
    CERTIFIED_RUNNER_UP,
    CREDITS_PER_POINT,
    Reward,
)
from gridfound_env.district.orders.questions import QUESTIONS_A_QUARTER
from gridfound_env.district.state import MAX_CREDITS
from gridfound_env.game.game import deal_game, engine_of
from gridfound_env.game.moves import action_number
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.checks import whole

from .observing import Observer, Recaller, digest, position_key

BY_CHANCE = -1
# To OpenSpiel a nested parameter is a game, and `rules=(quarters=1)` is one with no name.
_NAMELESS = {"name": ""}
PARAMETERS: dict[str, Any] = {
    "charter": "quick",
    "rules": _NAMELESS,
    "clocks": "standard",
    "beat": 5,
    "treaties": False,
    "reward": "win",
    "seed": BY_CHANCE,
}
# Each opening chance node draws one byte of the seed. The first byte is fixed, since evaluation
# never uses a seed whose top bit is set.
SEED_PREFIX, SEED_BYTES = b"\x80", 8
_BYTES = [(value, 1 / 256) for value in range(256)]

_Type = pyspiel.GameType
# The most that a record's valuation can hold, in points.
_RICHEST = 2 * MAX_CREDITS / CREDITS_PER_POINT
# For each reward: its kind, its bounds, and its sum if that is constant.
_UTILITIES = {
    Reward.WEALTH: (_Type.Utility.GENERAL_SUM, -_RICHEST, _RICHEST, None),
    Reward.LEAD: (_Type.Utility.ZERO_SUM, -2 * _RICHEST, 2 * _RICHEST, 0.0),
    Reward.WIN: (_Type.Utility.CONSTANT_SUM, 0.0, 1.0, 1.0),
    Reward.CHARTER: (_Type.Utility.GENERAL_SUM, 0.0, 1.0, None),
    Reward.DISTRICT: (_Type.Utility.IDENTICAL, -_RICHEST, _RICHEST + CERTIFIED_DISTRICT, None),
}


def _game_type(reward: Reward, by_chance: bool) -> Any:
    chance, model = _Type.ChanceMode, _Type.RewardModel
    return _Type(
        short_name="gridfound",
        long_name="GRIDFOUND",
        dynamics=_Type.Dynamics.SEQUENTIAL,
        chance_mode=chance.EXPLICIT_STOCHASTIC if by_chance else chance.DETERMINISTIC,
        information=_Type.Information.IMPERFECT_INFORMATION,
        utility=_UTILITIES[reward][0],
        reward_model=model.TERMINAL if reward in (Reward.WIN, Reward.CHARTER) else model.REWARDS,
        max_num_players=SEATS,
        min_num_players=SEATS,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=PARAMETERS,
    )


class GridfoundGame(pyspiel.Game):
    """What `pyspiel.load_game("gridfound", params)` returns."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = PARAMETERS | dict(params or {})
        params["rules"] = _NAMELESS | params["rules"]
        # Without the defaults, so that a classic charter is refused for its lack of orders.
        settings = {name: each for name, each in params.items() if each != PARAMETERS[name]}
        settings["reward"] = params["reward"]
        if "rules" in settings:
            settings["rules"] = {k: each for k, each in params["rules"].items() if k != "name"}
        self.seed = whole(settings.pop("seed", BY_CHANCE), "seed", BY_CHANCE, 2**31 - 1)
        self.settings = Settings(orders=True, **settings)
        reward, by_chance = Reward(self.settings.reward), self.seed == BY_CHANCE
        _, lowest, highest, total = _UTILITIES[reward]
        quarters = self.settings.template["district"]["rules"]["quarters"].item()
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.settings.interface.action_names),
            max_chance_outcomes=len(_BYTES) if by_chance else 0,
            num_players=SEATS,
            min_utility=lowest,
            max_utility=highest,
            utility_sum=total,
            max_game_length=SEATS * QUESTIONS_A_QUARTER * quarters,
        )
        super().__init__(_game_type(reward, by_chance), info, params)

    def new_initial_state(self) -> "GridfoundState":
        state = GridfoundState(self)
        if self.seed != BY_CHANCE:
            state.begin(deal_game(self.settings, self.seed))
        return state

    def max_chance_nodes_in_history(self) -> int:
        return SEED_BYTES - len(SEED_PREFIX) if self.seed == BY_CHANCE else 0

    def make_py_observer(self, kind: Any = None, params: Any = None) -> Observer | Recaller | None:
        """None for any kind but one seat's knowledge, public and private together."""
        # Asked for no kind, OpenSpiel's C++ puts the parameters in its place.
        if isinstance(kind, Mapping):
            kind, params = None, kind
        if params:
            raise ValueError(f"observations take no parameters, and were given {params!r:.80}")
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return Recaller() if kind.perfect_recall else Observer(self.settings.interface.observation)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)


class GridfoundState(pyspiel.State):
    """A position. Seats that decide at one instant take turns, and their choices stay sealed.

    OpenSpiel clones and serialises a state by its attributes.
    """

    def __init__(self, spiel_game: GridfoundGame) -> None:
        super().__init__(spiel_game)
        # Our own `Game`, secrets and all, once it has been dealt.
        self.game: Game | None = None
        # Each seat's past, as the lines of its information state.
        self.recalled = [""] * SEATS
        self._seed, self._player = SEED_PREFIX, int(pyspiel.PlayerId.CHANCE)
        self._opening = (0,) * SEATS
        self._returns = self._earlier_returns = [0.0] * SEATS

    def begin(self, game: Game, seat: int | None = None) -> None:
        """Go on from `game`, with `seat` the first to decide. Returns count from here."""
        self.game, self._opening = game, game.result().valuations
        self._player = game.to_act[0] if seat is None else seat

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self.game is not None and self.game.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(_BYTES) if self.game is None else []

    def _legal_actions(self, player: int) -> list[int]:
        assert self.game is not None
        return self.game.legal_actions(player)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"seed:{action}"
        interface = self.get_game().settings.interface
        return interface.action_names[action_number(interface, action)]

    def _apply_action(self, action: int) -> None:
        if (game := self.game) is None:
            self._seed += bytes([whole(action, "a chance outcome", 0, len(_BYTES) - 1)])
            if len(self._seed) == SEED_BYTES:
                self.begin(deal_game(self.get_game().settings, int.from_bytes(self._seed)))
            return
        if game.is_over:
            raise ValueError("the game is over")
        seat, engine = self._player, engine_of(game)
        if not engine.observe(seat)[1][action_number(engine.interface, action)]:
            raise engine.illegal_action(seat, action)
        self.recalled[seat] += recollection(game, seat, action)
        game.play(seat, action)
        self._player = int(pyspiel.PlayerId.TERMINAL) if game.is_over else game.to_act[0]
        self._earlier_returns = self._returns
        self._returns = self.returns_at(game.result(), game.is_over)

    def returns(self) -> list[float]:
        return list(self._returns)

    def rewards(self) -> list[float]:
        return [now - then for now, then in zip(self._returns, self._earlier_returns, strict=True)]

    def returns_at(self, result: Result, is_over: bool) -> list[float]:
        """The sum of each seat's rewards, were the game to stand at `result`."""
        reward = self.get_game().settings.reward
        if reward == Reward.WIN:
            return [float(is_over and seat == result.winner) for seat in range(SEATS)]
        if reward == Reward.CHARTER:
            shares = (1.0 if s == result.winner else CERTIFIED_RUNNER_UP for s in range(SEATS))
            return [share * result.certified for share in shares]
        gains = [now - then for now, then in zip(result.valuations, self._opening, strict=True)]
        if reward == Reward.WEALTH:
            return [gain / CREDITS_PER_POINT for gain in gains]
        mean = sum(gains) / SEATS
        if reward == Reward.LEAD:
            return [(gain - mean) * SEATS / (SEATS - 1) / CREDITS_PER_POINT for gain in gains]
        return [mean / CREDITS_PER_POINT + CERTIFIED_DISTRICT * result.certified] * SEATS

    def resample_from_infostate(
        self, player: int, sampler: Callable[[], float]
    ) -> "GridfoundState":
        """A state in which all that `player` cannot know, future luck too, is drawn afresh.

        It has no history and no rival's past, since those hold the true seed and sealed orders.
        """
        world = GridfoundState(self.get_game())
        if self.game is None:
            return world
        world.__dict__.update(
            vars(self),
            game=self.game.redeal(player, int(sampler() * 2**53)),
            recalled=[past if seat == player else "" for seat, past in enumerate(self.recalled)],
            _seed=SEED_PREFIX,
        )
        return world

    def __str__(self) -> str:
        """All that there is to know, which no bot should read."""
        if self.game is None:
            return f"Drawing the seed: {self._seed.hex()}"
        record = digest(engine_of(self.game).games.tobytes())
        return f"{self.game.text()}Seed {self.game.seed}, record {record}"


def recollection(game: Game, seat: int, order: int) -> str:
    """The line that the seat's information state keeps for giving this order now."""
    return f"{position_key(game, seat)} {game.action_names[order]}\n"


pyspiel.register_game(_game_type(Reward.WIN, by_chance=True), GridfoundGame)
