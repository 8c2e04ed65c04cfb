"""`planner`: a scripted founder that thinks its big choices through by playing them out."""

import numpy as np

from gridfound_env import Game
from gridfound_env.district.ruleset import RULESET
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.values import parse_value

from .candidates import candidates
from .rollouts import margins

DEFAULT_BUDGET = 256
MAX_BUDGET = 100_000
# Credits that the routine choice starts with, so that a few lucky rollouts cannot overrule it.
HEAD_START = 5000


class Planner:
    """Spends about `budget` rollouts on each grant, land bid, pod and stock that it might hold.

    It keeps no memory. Its luck comes from the seed of the redealt game that it is handed.
    """

    env_id = RULESET.env_id

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = whole(budget, "the planner's budget", 1, MAX_BUDGET)

    def act(self, game: Game, seat: int) -> int:
        actions = np.array(candidates(game, seat))
        if len(actions) == 1:
            return int(actions[0])
        luck = np.random.default_rng(game.seed)
        # Successive halving: each round gets an equal share, and drops the worse half.
        rounds, totals = (len(actions) - 1).bit_length(), np.zeros(len(actions))
        totals[0] = HEAD_START
        for _ in range(rounds):
            worlds = max(self.budget // (rounds * len(actions)), 1)
            totals += margins(game, seat, actions, worlds, luck).sum(axis=1)
            kept = np.argsort(-totals, kind="stable")[: (len(actions) + 1) // 2]
            actions, totals = actions[kept], totals[kept]
        return int(actions[0])


def planner(budget: str | None = None) -> Planner:
    """The player named `planner`, or `planner:BUDGET`."""
    return Planner() if budget is None else Planner(parse_value(budget))
