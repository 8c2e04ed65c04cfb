"""Duplicate play: which games a match holds, and how it is cut into chunks of work.

A line-up lists four players by *place*. Each seed is played once for each rotation, in which
place 0 takes seat `rotation` and the others follow it round the table.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.text.player import TextPlayer, text_players

from ..review import Review
from .entrants import Entrant

MAX_GAMES = 10**6
# Spreadsheets and JavaScript keep 48 bits exactly, and training's seeds are all above 2**63.
SEED_BYTES = 6
# Chunks never depend on the workers, so a network sees the same batches wherever it runs.
SCRIPTED_CHUNK, POLICY_CHUNK, TOGETHER_CHUNK, AGENT_CHUNK = 256, 200, 100, SEATS
# Networks play a sixth faster in these, which leave fewer chunks for workers to share.
LARGE_CHUNK = 400

OPEN, MUTE, SHUFFLE = TALK = "open", "mute", "shuffle"

Lineup = tuple[int, ...]


def game_seeds(seed: int, numbers: range) -> list[int]:
    """The seeds with these numbers: hashes, so that neighbouring values of `seed` share none."""
    texts = (f"{seed}/{number}".encode() for number in numbers)
    return [int.from_bytes(hashlib.sha256(text).digest()[:SEED_BYTES]) for text in texts]


@dataclass(frozen=True)
class Chunk:
    """The games that one process plays together. Each array has a row for each game."""

    settings: Settings
    numbers: NDArray[np.int64]  # of the seeds, counting from 0
    seeds: NDArray[np.int64]
    rotations: NDArray[np.int64]
    seated: NDArray[np.int64]  # [game, seat]: an index into the match's entrants
    talk: str
    detailed: bool
    recorded: bool
    by_quarter: bool
    transcribed: bool = False
    sampled: int = 0


@dataclass(eq=False)
class Match:
    """Some entrants' games under one set of rules, and what is to be kept of them."""

    name: str
    settings: Settings
    entrants: tuple[Entrant, ...]
    lineups: tuple[Lineup, ...]  # indices into `entrants`; the seeds take them in turn
    games: int
    seed: int
    rotations: int = SEATS
    talk: str = OPEN
    # If false, nobody is turned: each seed is played once with each line-up, seat by seat.
    turns_table: bool = True
    has_tested_policy: bool = False  # in which case it is entrant 0
    detailed: bool = True  # keep each founder's behaviour and the history
    by_quarter: bool = False  # keep each seat's books
    transcribed: bool = False  # keep text players' prompts and replies
    sampled: int = 0  # how many of its first games a report looks into
    # The games to review, by their places in the match, each with its review once it has one.
    reviews: dict[int, Review | None] = field(default_factory=dict)
    shown_as: str | None = None  # how its replays' names begin, if it keeps any
    labels: dict[str, Any] = field(default_factory=dict)  # more columns for its rows
    policy_chunk: int = POLICY_CHUNK

    @property
    def seeds(self) -> list[int]:
        return game_seeds(self.seed, range(-(-self.games // self.rotations)))

    @property
    def text_players(self) -> list[TextPlayer]:
        return text_players(entrant.player for entrant in self.entrants)

    @property
    def chunk_size(self) -> int:
        players = [member for entrant in self.entrants for member in entrant.player.members]
        if any(each.waits for each in self.text_players):
            return 1
        if agents := [player for player in players if player.agent is not None]:
            return TOGETHER_CHUNK if all(each.acts_together for each in agents) else AGENT_CHUNK
        if any(player.policy is not None for player in players):
            return self.policy_chunk
        return SCRIPTED_CHUNK

    def chunks(self, start: int = 0) -> Iterator[Chunk]:
        """Its games, from the one numbered `start`."""
        seeds, lineups, size = np.array(self.seeds), np.array(self.lineups), self.chunk_size
        for first in range(start, self.games, size):
            games = np.arange(first, min(first + size, self.games))
            numbers, rotations = np.divmod(games, self.rotations)
            places: Any = (np.arange(SEATS) - rotations[:, None]) % SEATS
            turned = lineups[numbers[:, None] % len(lineups), places]
            yield Chunk(
                self.settings,
                numbers,
                seeds[numbers],
                rotations,
                turned if self.turns_table else lineups[rotations],
                self.talk,
                self.detailed,
                self.shown_as is not None or first <= max(self.reviews, default=-1),
                self.by_quarter,
                self.transcribed,
                int((games < self.sampled).sum()),
            )
