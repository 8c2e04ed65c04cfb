"""The Inspect tasks `gridfound/positions` and `gridfound/games`."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ModelOutput, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver

from gridfound_env import Prompt
from gridfound_env.plumbing.checks import whole
from gridfound_env.text.replies import Reply

from ...arena.matches import MAX_GAMES
from ..grading import assess
from ..positions import make_positions, read_positions
from .games import OPPONENTS, Deal, check_table, deals, play, reply_of

# Positions from one game, and the turns of the table on one deal, are not independent.
METRICS = {"*": [mean(), stderr(cluster="game")]}


def _named(register: Callable[..., Any], **options: Any) -> Callable[[Any], Any]:
    """Register as `gridfound/NAME`, however this package was installed."""

    def named(function: Any) -> Any:
        # Inspect would put the module's package first, but not in an editable install.
        function.__module__ = "gridfound"
        return register(name=f"gridfound/{function.__name__}", **options)(function)

    return named


@_named(task)
def positions(file: str | None = None, count: int = 200) -> Task:
    """The positions in `file`, or else the first `count` test positions."""
    lines = make_positions(count, "test") if file is None else read_positions(file)
    kept = ("game", "question", "position")
    samples = [
        Sample(
            line["prompt"],
            id=line["id"],
            target=line["completion"],
            metadata={key: line[key] for key in kept},
        )
        for line in lines
    ]
    return Task(samples, solver=generate(), scorer=graded())


@_named(scorer, metrics=METRICS)
def graded() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        got = await asyncio.to_thread(assess, state.metadata, _reply(state.output))
        return Score(
            value={"usable": float(not got.problem), "grade": got.grade},
            answer=state.output.completion,
            explanation=got.problem or f"{got.regret} credits behind the best known reply",
        )

    return score


@_named(task)
def games(
    games: int = 40, opponents: Sequence[str] | str = OPPONENTS, seed: int = 0, **settings: Any
) -> Task:
    """The games of `gridfound evaluate`. The model fills the seats that `opponents` leave."""
    rivals = opponents.split() if isinstance(opponents, str) else opponents
    dealt = list(itertools.islice(deals("test", seed, rivals), whole(games, "games", 1, MAX_GAMES)))
    check_table(dealt[0].seats, settings)
    samples = [
        Sample(f"The game {each.seed}", metadata={"game": each.seed, "seats": each.seats})
        for each in dealt
    ]
    return Task(samples, solver=seated(settings), scorer=outcome())


@_named(solver)
def seated(settings: dict[str, Any]) -> Solver:
    """Each prompt is sent alone, or with `follow_ups`, after that seat's earlier turns."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        system = [each for each in state.messages if each.role == "system"]
        state.messages, heard = list(system), dict[int, list[Any]]()

        async def ask(seat: int, prompt: Prompt) -> Reply:
            before = heard.get(seat, system) if settings.get("follow_ups") else system
            asked = ChatMessageUser(content=str(prompt))
            state.output = await get_model().generate([*before, asked])
            heard[seat] = [*before, asked, state.output.message]
            state.messages.extend(heard[seat][-2:])
            return _reply(state.output)

        deal = Deal(state.metadata["game"], state.metadata["seats"])
        state.store.set("outcomes", list((await play(deal, settings, ask)).values()))
        return state

    return solve


@_named(scorer, metrics=METRICS)
def outcome() -> Scorer:
    """The mean over the model's seats."""

    async def score(state: TaskState, target: Target) -> Score:
        if not (seats := state.store.get("outcomes")):
            raise ValueError("a limit stopped this game before its end, so it has no score")
        return Score(value={key: fmean(each[key] for each in seats) for key in seats[0]})

    return score


def _reply(output: ModelOutput) -> Reply:
    return reply_of(output.completion, output.stop_reason if output.choices else None)
