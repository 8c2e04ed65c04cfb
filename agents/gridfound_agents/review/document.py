"""A review as `gridfound review --json` writes it. `docs/review.md` describes each key."""

import json
from typing import Literal, NotRequired, TypedDict

from gridfound_env.plumbing.documents import read_json
from gridfound_env.plumbing.files import PathLike, write_atomically

FORMAT, VERSION = "gridfound-review", 2
MAX_BYTES = 8 * 2**20


class Effect(TypedDict):
    when: str
    what: str
    gain: bool


class Graded(TypedDict):
    moment: int
    quarter: int
    kind: str
    subject: str
    played: str
    best: str
    regret: int
    regret_ci: list[int]
    worlds: int
    mistake: bool
    reason: str
    effects: NotRequired[list[Effect]]  # from version 2


class Luck(TypedDict):
    moment: int
    quarter: int
    kind: str
    what: str
    credits: int


class Chances(TypedDict):
    moment: int
    chances: list[float]


class Review(TypedDict):
    format: Literal["gridfound-review"]
    version: int
    release: str
    reviewer: str
    reviewer_sha256: str | None
    worlds: int
    seat: int
    player: str
    moment: int
    valuations: list[int]
    decisions: list[Graded]
    luck: list[Luck]
    chances: list[Chances]


def write_review(path: PathLike, review: Review) -> None:
    write_atomically(path, json.dumps(review, indent=1) + "\n")


def read_review(path: PathLike) -> Review:
    return read_json(path, "review", Review, VERSION, FORMAT, MAX_BYTES)
