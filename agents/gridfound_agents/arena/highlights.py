"""The tested policy's best, median and worst games, as replays."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from gridfound_env import Game, Replay
from gridfound_env.game.moves import Answer
from gridfound_env.players.protocols import Player
from gridfound_env.players.table import Table
from gridfound_env.replays.replay import MAX_LABEL

from .evaluation import Evaluation, Played
from .matches import Match
from .outcomes import Outcomes

MAX_STEM = 60


def highlights(evaluation: Evaluation, played: Played) -> Iterator[tuple[str, Replay]]:
    """Three games for each table, each with a stem for its file names."""
    for number, match in enumerate(evaluation.tested[0], 1):
        if match not in played:
            continue
        # The number keeps apart names that differ only in characters that a path cannot hold.
        table = f"{number:02}-{re.sub(r'[^A-Za-z0-9]+', '-', match.name)[:MAX_STEM].strip('-')}-"
        order = np.argsort(_leads(played[match]), kind="stable")
        for kind, index in (("best", -1), ("median", len(order) // 2), ("worst", 0)):
            stem = kind if evaluation.suite.name is None else table + kind
            yield stem, _replay(match, played[match], order[index])


def _leads(outcomes: Outcomes) -> np.ndarray:
    """Its valuation less the best rival's, or just its valuation where it has no rivals."""
    valuations, mine = outcomes["valuation"], outcomes["seated"] == 0
    return valuations.mean(axis=1, where=mine) - valuations.max(axis=1, where=~mine, initial=0)


def _replay(match: Match, outcomes: Outcomes, index: int) -> Replay:
    """Built from the actions taken, so it is the scored game even if a policy cannot repeat it."""
    players = [match.entrants[each].player for each in outcomes["seated"][index]]
    table = [
        player if player.pilot is not None else Player(player.name, agent=_Repeater(answers))
        for player, answers in zip(players, outcomes["answers"][index], strict=True)
    ]
    game = Table.dealt(match.settings, int(outcomes["seed"][index]), table).play_out()
    if list(game.result().valuations) != outcomes["valuation"][index].tolist():
        raise RuntimeError(f"the game with seed {game.seed} did not replay as it was scored")
    return Replay.of(game, [player.name[-MAX_LABEL:] for player in players])


class _Repeater:
    def __init__(self, answers: Iterable[Answer]) -> None:
        self._answers = iter(answers)

    def act(self, game: Game, seat: int) -> Answer:
        return next(self._answers)
