"""OpenSpiel's bots as our players, and a quick evaluator for its searches."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env import Game
from gridfound_env.core.rewards import Reward
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from gridfound_env.game.moves import action_number
from gridfound_env.plumbing.checks import choose

from .game import PARAMETERS, GridfoundGame, GridfoundState, recollection


class BotPlayer:
    """An agent that asks `make_bot(game, seat, seed).step(state)` for each order.

    The state is a redeal, with the information state that the seat would have in OpenSpiel. A bot
    serves for one decision, so that its seed settles what it does in any batch.
    """

    orders = True

    def __init__(
        self, make_bot: Callable[[GridfoundGame, int, int], Any], reward: str = "win"
    ) -> None:
        self._make_bot, self._reward = make_bot, choose(reward, Reward.labels(), "reward")
        self._recalled: dict[int, str] = {}

    def act(self, game: Game, seat: int, game_id: int = 0, episode_start: bool = True) -> int:
        engine = engine_of(game)
        if "observe_rules" in engine.ruleset.added:
            game = game_of(Engine(engine.settings.changed(observe_rules=False), engine.games))
        params = {name: each for name, each in game.settings.items() if name in PARAMETERS}
        # OpenSpiel's parameters cannot be lists. The state still plays by every rule.
        rules = {name: each for name, each in params["rules"].items() if not isinstance(each, list)}
        spiel_game = GridfoundGame(params | {"rules": rules, "reward": self._reward})
        state = spiel_game.new_initial_state()
        state.begin(game.copy(), seat)
        state.recalled[seat] = past = "" if episode_start else self._recalled[game_id]
        answer = self._make_bot(spiel_game, seat, game.seed % 2**31).step(state)
        order = action_number(engine.interface, answer)
        self._recalled[game_id] = past + recollection(game, seat, order)
        return order


class ScriptedEvaluator:
    """An evaluator for MCTS and IS-MCTS: a scripted player finishes the game in compiled code."""

    def __init__(self, profile: str = "frontier") -> None:
        self._profile = profile

    def evaluate(self, state: GridfoundState) -> NDArray[np.float64]:
        if state.game is None:
            raise ValueError("the game has yet to be dealt: play its chance nodes first")
        return np.array(state.returns_at(state.game.rollout(self._profile), is_over=True))

    def prior(self, state: GridfoundState) -> list[tuple[int, float]]:
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]
