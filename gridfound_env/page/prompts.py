"""A language model's prompts and replies, from the player itself or from a file of transcripts."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ..plumbing.documents import from_stored, reading
from ..plumbing.files import PathLike, user_path
from ..replays.replay import Replay
from ..text.player import TextPlayer
from ..text.transcripts import FORMAT, VERSION

_LONGEST_LINE = 2**24


class Prompted(NamedTuple):
    seat: int
    quarter: int
    moment: int | None  # older transcripts give only the quarter
    question: str
    prompt: str
    reply: str
    problem: str
    reasoning: str


class _Message(msgspec.Struct):
    content: str


class _Metadata(msgspec.Struct):
    format: str
    version: int
    player: str
    seed: str
    seat: int
    valuation: int
    turn: int
    quarter: int
    question: str
    problem: str
    moment: int | None = None
    reasoning: str = ""


class _Line(msgspec.Struct):
    messages: tuple[_Message, _Message]
    metadata: _Metadata


def prompts_of(player: TextPlayer) -> list[Prompted]:
    """Those of the game that `Replay.record` has just had it play."""
    return [
        Prompted(
            clerk.seat,
            turn.quarter,
            turn.moment,
            turn.prompt.question or "",
            str(turn.prompt),
            turn.reply,
            turn.problem or "",
            turn.reasoning,
        )
        for clerk in player.clerks.values()
        for turn in clerk.transcript
    ]


def prompts_in(path: PathLike, replay: Replay) -> list[Prompted]:
    """Those of `replay`'s game, in a file that may hold many games."""
    seats = enumerate(zip(replay.players, replay.result.valuations, strict=True))
    wanted = {(str(replay.seed), seat, player, valuation) for seat, (player, valuation) in seats}
    found: dict[int, list[Prompted]] = {}
    with reading(path, "transcripts"):
        for line in _lines(path):
            (prompt, reply), about = line.messages, line.metadata
            if (about.seed, about.seat, about.player, about.valuation) in wanted:
                turns = found.setdefault(about.seat, [])
                # A sweep or a suite may play the same game twice.
                if about.turn == len(turns):
                    when = about.seat, about.quarter, about.moment, about.question
                    texts = prompt.content, reply.content, about.problem, about.reasoning
                    turns.append(Prompted(*when, *texts))
        if not any(found.values()):
            raise ValueError("no turn in it has this replay's seed, player, seat and valuation")
    return [turn for turns in found.values() for turn in turns]


def _lines(path: PathLike) -> Iterator[_Line]:
    try:
        with user_path(path).open("rb") as file:
            for number, text in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
                if text.strip():
                    yield _line(text, number)
    except OSError as error:
        raise ValueError(error.strerror) from None


def _line(text: bytes, number: int) -> _Line:
    try:
        line = from_stored(json.loads(text), _Line)
    except ValueError as error:
        raise ValueError(f"line {number} is not a turn of a transcript in UTF-8: {error}") from None
    if line.metadata.format != FORMAT or line.metadata.version > VERSION:
        raise ValueError(f"line {number} is of a format that this release does not read")
    return line
