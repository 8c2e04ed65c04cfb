"""Grading a reply: it is carried out in redealt worlds, and `pioneer` values what it leaves."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gridfound_env import __version__
from gridfound_env.batch.kernel import LEARNER
from gridfound_env.compiling.records import duplicate
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import CREDITS_PER_POINT
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import game_of
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.players.asking import mixed
from gridfound_env.players.lookup import player_source
from gridfound_env.plumbing.notices import notice
from gridfound_env.text.clerk import occasion_of
from gridfound_env.text.orders import Orders
from gridfound_env.text.replies import BadReplyError, checked_reply
from gridfound_env.text.scene import Scene

from ..review.grading import STRANGER
from ..search.guide import Guide, Values
from ..search.playouts import STAGES, Playouts
from ..search.worlds import deal_worlds
from .problems import Problem, payload_of

GRADER = "pioneer"
# The regret, in credits, at which the grade is a half.
HALF = 200
# The critic is asked at each stage of two quarters, but for the first few: it misjudges what an
# odd reply leaves until some of that has been played. Playing on further adds only luck.
_TOO_SOON = 3


class Assessment(NamedTuple):
    grade: float
    regret: int | None  # in credits. None if the reply is unusable
    problem: str  # why it is, or ""


def grade(line: Mapping[str, Any] | str, reply: str | None) -> float:
    """From 0, for an unusable reply, to 1, for one as good as the best known."""
    return assess(line, reply).grade


def assess(line: Mapping[str, Any] | str, reply: str | None) -> Assessment:
    """A reply's grade, with its regret or what was wrong with it."""
    problem, reply = loaded(payload_of(line)), checked_reply(reply)
    try:
        orders = problem.orders(reply)
    except BadReplyError as error:
        return Assessment(0.0, None, str(error))
    # Another kind of processor may round the best reply's value otherwise than the stored one.
    is_best = vars(orders) == vars(problem.orders(problem.best))
    regret = 0 if is_best else max(problem.value - round(worth(problem, [orders]).mean()), 0)
    return Assessment(HALF / (HALF + regret), regret, "")


@functools.cache
def grader() -> tuple[Guide, str]:
    """The network, and the hash of its weights."""
    return Guide(GRADER), str(player_source(GRADER).sha256())


@functools.lru_cache(maxsize=1024)
def loaded(payload: str) -> Problem:
    """With its best reply's value by this release and its weights."""
    problem, weights = Problem.loaded(payload), grader()[1]
    if (problem.grader_sha256, problem.release) == (weights, __version__):
        return problem
    if problem.grader_sha256 != weights:
        notice(
            f"these positions were made with other weights than this release's {GRADER}, which "
            "values their best replies anew. Do not compare the grades with earlier ones"
        )
    return problem._replace(value=round(worth(problem, [problem.orders(problem.best)]).mean()))


def worth(problem: Problem, replies: Sequence[Orders]) -> Values:
    """`[reply, world]`: the lead that the seat can expect, in credits and but for a constant.

    A world goes the same way whichever others are played beside it.
    """
    settings, seat, count = problem.settings, problem.seat, problem.worlds
    numbers: Any = problem.games["secrets"]["seed"] + np.arange(count)
    seeds = mixed(numbers.view(np.uint64)).view(np.int64)
    dealt = deal_worlds(settings, problem.games, np.array([seat]), seeds[None])
    worlds = duplicate(dealt, len(replies))
    # Were every rival the grader itself, a reply would be paid for playing on its quirks.
    pilots = np.full((len(replies), count, SEATS), LEARNER)
    pilots[:, 1::2, np.arange(SEATS) != seat] = pilot_of(settings.ruleset, STRANGER)
    seats = np.full(len(worlds), seat)
    playouts = Playouts(grader()[0], settings, worlds, seats, pilots.reshape(-1, SEATS))
    carry_out(problem, playouts, [copy.deepcopy(each) for each in replies for _ in range(count)])
    values = playouts.values(2 * STAGES)[:, _TOO_SOON:].mean(axis=1)
    return CREDITS_PER_POINT * values.reshape(len(replies), count)


def carry_out(problem: Problem, playouts: Playouts, standing: Sequence[Orders]) -> None:
    """Follow each world's orders until they lapse, as a clerk does with no prompt to spare."""
    batch, seat, occasion = playouts.batch, problem.seat, occasion_of(problem.scene())
    listener, going = batch.listen(), {}
    for lane in range(len(standing)):
        engine = Engine(problem.settings, batch.games[lane : lane + 1])
        engine.logs = listener.logs[lane : lane + 1]
        going[lane] = game_of(engine)
    while going:
        playouts.play()
        playouts.play_rivals()
        for lane, game in list(going.items()):
            orders, scene = standing[lane], Scene(game, seat)
            if game.is_over or occasion_of(scene) != occasion:
                listener.logs["listening"][lane] = 0
                del going[lane]
                continue
            for event in listener.drain(lane):
                orders.hear(event, seat)
            while orders.trouble(scene):
                pass
            if isinstance(answer := orders.answer(scene), tuple):
                game.command(seat, answer[0], **answer[1])
            else:
                game.play(seat, answer, skip=False)
    if occasion[1] == "exchange":
        # Its orders have covered all the markets, which are the quarter's last stages.
        playouts.opening[:] = (occasion[0] + 1) * STAGES - 1
