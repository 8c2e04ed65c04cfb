"""The tested policy's best, median and worst games, as replays."""

import re
from collections.abc import Iterator

import numpy as np

from gridfound_env import Replay
from gridfound_env.game.game import deal_game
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
    settings = match.settings.seated([player.pilot for player in players])
    game = deal_game(settings, int(outcomes["seed"][index]))
    taken = [iter(actions.tolist()) for actions in outcomes["actions"][index]]
    while not game.is_over:
        for seat in game.to_act:
            scripted = players[seat].pilot is not None
            game.play(
                seat, game.suggest(seat, players[seat].name) if scripted else next(taken[seat])
            )
    if list(game.result().valuations) != outcomes["valuation"][index].tolist():
        raise RuntimeError(f"the game with seed {game.seed} did not replay as it was scored")
    return Replay.of(game, [player.name[-MAX_LABEL:] for player in players])
