"""Graded positions: one-turn problems from varied games, as JSON Lines."""

import hashlib
import itertools
import json
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gridfound_env import Game, Prompt
from gridfound_env.core.board import SEATS
from gridfound_env.core.orders import drop_orders
from gridfound_env.game.game import engine_of
from gridfound_env.game.listening import witnessed
from gridfound_env.game.moves import Event
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.players.protocols import Player
from gridfound_env.players.table import Table
from gridfound_env.plumbing.checks import MAX_SEED, choose, whole
from gridfound_env.plumbing.documents import from_json, read_lines, reading
from gridfound_env.plumbing.files import PathLike
from gridfound_env.text.clerk import Clerk, Occasion, occasion_of
from gridfound_env.text.orders import Orders
from gridfound_env.text.replies import BadReplyError
from gridfound_env.text.scene import Scene

from .candidates import candidates
from .grading import GRADER, grader, worth
from .lines import write_lines
from .problems import FORMAT, MAX_CHARACTERS, VERSION, Problem, posed, require_gradable

Line = dict[str, Any]
MAX_COUNT = 100_000
# How many worlds grade each question. A claim's worth rests most on what is hidden.
WORLDS = {"grant": 48, "lot": 32, "shift": 24, "exchange": 24}
QUESTIONS = tuple(WORLDS)
# The top bits of a game's seed. Training and `export` set the first, and evaluation has 48 bits.
SPLITS = {"train": 2**63, "test": 2**62}
CHARTERS = ("quick", "full", "quick")
PLAYERS = (
    *("pioneer", "pioneer", "magnate", "veteran", "huckster"),
    *("cooperative", "systems", "broker", "frontier", "random"),
)
POSITIONS_A_GAME = 4
# A position is kept if some reply that was tried is surely this many credits behind the best.
LEAST_STAKE = 50
ONLY_REPLY = (
    "This time you will not be asked again: ask does nothing, and a later job that cannot be "
    "done is skipped."
)
_BARREN_GAMES = 25


class _Pick(NamedTuple):
    """A seat's first question of this kind, in this quarter."""

    seat: int
    quarter: int
    question: str


def make_positions(
    count: int,
    split: str = "train",
    seed: int = 0,
    questions: Iterable[str] | str | None = None,
    **settings: Any,
) -> Iterator[Line]:
    """`count` lines. A longer run begins with a shorter one's."""
    count, seed = whole(count, "count", 1, MAX_COUNT), whole(seed, "seed", 0, MAX_SEED)
    named = [questions] if isinstance(questions, str) else questions or QUESTIONS
    asked = sorted({choose(each, QUESTIONS, "question") for each in named})
    charters = [Settings(**{"charter": each} | settings) for each in CHARTERS]
    require_gradable(charters[0])
    return itertools.islice(_lines(charters, choose(split, SPLITS, "split"), seed, asked), count)


def write_positions(
    out: PathLike,
    count: int,
    split: str = "train",
    seed: int = 0,
    questions: Iterable[str] | str | None = None,
    progress: Callable[[int], None] | None = None,
    **settings: Any,
) -> None:
    """After a stop or a failure, `out` holds the positions that were finished, if any were."""
    lines = make_positions(count, split, seed, questions, **settings)
    write_lines(out, ([json.dumps(each) + "\n"] for each in lines), "positions", progress)


def read_positions(path: PathLike) -> list[Line]:
    """A file's lines, each checked as `grade` would."""
    lines: list[Line] = []
    with reading(path, "positions"):
        for number, text in read_lines(path, MAX_CHARACTERS):
            try:
                lines.append(line := from_json(text, "position", Line, VERSION, FORMAT))
                Problem.loaded(posed(line).position)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
            if len(lines) > MAX_COUNT:
                raise ValueError(f"it has over {MAX_COUNT:,} lines")
        if not lines:
            raise ValueError("it is empty")
    return lines


def game_seed(split: str, seed: int, number: int) -> int:
    return SPLITS[split] | _hashed("positions", split, seed, number) >> 2


def _hashed(*parts: object) -> int:
    """64 bits, from which the parts cannot be worked out."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


def _lines(charters: list[Settings], split: str, seed: int, asked: list[str]) -> Iterator[Line]:
    players = {name: find_player(name, charters[0].ruleset) for name in PLAYERS}
    barren = 0
    for number in itertools.count():
        luck = random.Random(dealt := game_seed(split, seed, number))
        table = Table.dealt(
            charters[number % len(charters)],
            dealt,
            seated := [players[luck.choice(PLAYERS)] for _ in range(SEATS)],
            listening=True,
        )
        quarters = table.game.view(0)["quarters"]
        kinds = itertools.islice(itertools.cycle(asked), number, number + POSITIONS_A_GAME)
        picks = {_Pick(luck.randrange(SEATS), luck.randint(1, quarters), each) for each in kinds}
        name, barren = f"{_hashed('game', dealt):016x}", barren + 1
        for pick, news in _reach(table, picks):
            graded = position_at(table.game, pick.seat, news, _hashed(dealt, *pick))
            if graded is not None:
                barren = 0
                yield graded | _about(pick, table.game, name, split, seated[pick.seat])
        if barren == _BARREN_GAMES:
            raise ValueError(
                f"{barren} games in a row had no {' or '.join(asked)} whose choice matters. "
                "Choose other rules or questions"
            )


def _about(pick: _Pick, game: Game, name: str, split: str, player: Player) -> Line:
    return {
        "format": FORMAT,
        "version": VERSION,
        "id": f"{name}-{pick.quarter}-{pick.seat}-{pick.question}",
        "game": name,
        "split": split,
        "charter": game.settings["charter"],
        **pick._asdict(),
        "player": player.name,
    }


def _reach(table: Table, picks: set[_Pick]) -> Iterator[tuple[_Pick, list[Event]]]:
    """Play on, stopping at each pick with what its seat has seen since its last question."""
    game, events = table.game, table.game.listen()
    last: dict[int, tuple[Occasion, int]] = {}
    while picks and not game.is_over:
        now = occasion_of(Scene(game, 0))
        for seat in game.to_act:
            occasion, heard = last.get(seat, (None, 0))
            if occasion != now:
                last[seat] = now, len(events)
                if (pick := _Pick(seat, now[0], str(now[1]))) in picks:
                    yield pick, witnessed(events[heard:], [seat])
                    picks = picks - {pick}
        # A quarter may have no lot.
        picks = {each for each in picks if each.quarter >= now[0]}
        table.decide()


def position_at(game: Game, seat: int, news: list[Event], seed: int) -> Line | None:
    """A line's prompt and grading, for a seat's first question. None if its choice matters little.

    All of it is made from a redeal by `seed`, so nothing that is hidden can reach it.
    """
    redealt = engine_of(game.redeal(seat, seed))
    drop_orders(redealt.ruleset, redealt.games, (0, seat))
    question = str(occasion_of(Scene(game, seat))[1])
    problem = Problem(redealt.settings, redealt.games, seat, WORLDS[question])
    clerk, scene = Clerk(seat), problem.scene()
    clerk.hear(news)
    prompt = clerk.prompt(scene)
    assert prompt is not None
    replies = _usable(problem, prompt)
    values = worth(problem, list(replies.values()))
    # Of those that are worth the same to a credit, the first is the plainest.
    best = int(values.mean(axis=1).round().argmax())
    gaps = values[best] - values
    errors = gaps.std(axis=1, ddof=1) / np.sqrt(problem.worlds)
    if (gaps.mean(axis=1) - 2 * errors).max() < LEAST_STAKE:
        return None
    problem = problem._replace(
        best=list(replies)[best], value=round(values[best].mean()), grader_sha256=grader()[1]
    )
    return {
        "prompt": f"{prompt}\n{ONLY_REPLY}" if question == "shift" else str(prompt),
        "completion": problem.best,
        "position": problem.dumped(),
        "stake": round(gaps.mean(axis=1).max()),
        "grader": GRADER,
        "grader_sha256": problem.grader_sha256,
    }


def _usable(problem: Problem, prompt: Prompt) -> dict[str, Orders]:
    """The candidates that can be carried out, each once."""
    found: dict[str, Orders] = {}
    for reply in map(json.dumps, candidates(prompt, problem.scene())):
        try:
            orders = problem.orders(reply)
        except BadReplyError:
            continue
        if all(vars(orders) != vars(each) for each in found.values()):
            found[reply] = orders
    return found
