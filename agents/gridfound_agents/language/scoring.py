"""Scoring any player on graded positions: how often its reply is usable, and its mean grade."""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypedDict

import numpy as np

from gridfound_env import PlayerError, Prompt, TextPlayer
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import as_player
from gridfound_env.players.protocols import Player, PlayerLike
from gridfound_env.text.clerk import new_orders, reply_schema
from gridfound_env.text.player import point_out_unfinished
from gridfound_env.text.replies import checked_reply
from gridfound_env.text.runs import ResumableRun

from ..arena.entrants import Entrants
from ..arena.estimates import mean_by_seed
from .grading import assess, loaded
from .positions import QUESTIONS
from .problems import Posed, posed
from .translator import Translator


class Graded(TypedDict):
    id: str
    reply: str
    grade: float
    regret: int | None
    problem: str


class Means(TypedDict):
    """With 95% intervals, for which the game is the unit."""

    positions: int
    usable: float
    usable_ci: list[float]
    grade: float
    grade_ci: list[float]


class Score(Means):
    player: str
    questions: dict[str, Means]
    usage: dict[str, Any]  # what its calls cost, and of which server
    replies: list[Graded]


def score_positions(
    lines: Sequence[Mapping[str, Any]],
    player: PlayerLike,
    *,
    progress: Callable[[int], None] | None = None,
    trust_pickle: bool = False,
    trust_code: bool = False,
) -> Score:
    """Ask the player once at each position. One that reads no prompts is translated."""
    with contextlib.closing(Entrants(trust_pickle, trust_code)) as finder:
        return score(lines, finder.find(player, Settings()).player, progress)


def score(
    lines: Sequence[Mapping[str, Any]], player: Player, progress: Callable[[int], None] | None
) -> Score:
    if not (positions := [posed(each) for each in lines]):
        raise ValueError("there are no positions to score")
    agent = player.agent if isinstance(player.agent, TextPlayer) else Translator(player)
    digest = hashlib.sha256(" ".join(each.id for each in positions).encode()).hexdigest()
    seated = as_player(agent, player.name, Settings().ruleset)
    run, endings = ResumableRun([seated], ["positions", player.name, digest]), Counter[str]()

    def answer(position: Posed) -> str:
        scene = loaded(position.position).scene()
        schema = reply_schema(orders := new_orders(scene), scene)
        try:
            reply = agent.reply(Prompt(position.prompt).asking(orders.question, schema), scene)
            return checked_reply(reply)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise PlayerError(f"{player.name} failed at position {position.id}: {cause}") from error

    replies: list[Graded] = []
    with ThreadPoolExecutor(agent.concurrency) as pool:
        answers = (pool.map if agent.concurrency > 1 else map)(answer, positions)
        try:
            for line, position, reply in zip(lines, positions, answers, strict=True):
                graded: Any = {"id": position.id, "reply": str(reply)}
                replies.append(graded | assess(line, reply)._asdict())
                endings[getattr(reply, "ending", "")] += 1
                if progress is not None:
                    progress(1)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    run.finish()
    point_out_unfinished(player.name, endings)
    grades = np.array([each["grade"] for each in replies])
    games = np.unique([each.game for each in positions], return_inverse=True)[1]
    asked = np.array([each.question for each in positions])
    return Score(
        player=player.name,
        **_means(grades, games),
        questions={
            each: _means(grades[asked == each], games[asked == each])
            for each in QUESTIONS
            if each in asked
        },
        usage=agent.report(),
        replies=replies,
    )


def _means(grades: Any, games: Any) -> Means:
    usable, grade = (mean_by_seed(x, np.ones(len(games)), games) for x in (grades > 0, grades))
    low, high = grade.interval((0, 1)) or (0.0, 1.0)
    return Means(
        positions=len(grades),
        usable=usable.value,
        usable_ci=list(usable.rate_interval()),
        grade=grade.value,
        grade_ci=[max(low, 0.0), min(high, 1.0)],
    )
