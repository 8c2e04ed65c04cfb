"""Finished games as files, so that a later process plays only those that are missing."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np

from gridfound_env import __version__
from gridfound_env.plumbing.files import write_atomically
from gridfound_env.plumbing.imports import NamedFunction
from gridfound_env.plumbing.names import source_of

from ..results.conditions import conditions_of
from .entrants import Entrant
from .matches import Chunk, Match
from .outcomes import Outcomes


class KeptGames:
    """A file in `folder` for each chunk, named by all that decides its games. Any may be deleted.

    A longer match begins with a shorter one's chunks. Without `reuse`, files are only written.
    """

    def __init__(self, folder: Path, reuse: bool = True) -> None:
        self._folder, self._reuse = folder, reuse
        self._keys: dict[Match, str] = {}

    def identity(self, entrant: Entrant, conditions: str) -> object:
        """What tells this player from any that would play otherwise."""
        return __version__, entrant.name, entrant.stored and entrant.stored.as_data()

    def load(self, match: Match, chunk: Chunk) -> Outcomes | None:
        if not (self._reuse and _can_keep(match)):
            return None
        try:
            with self._file(match, chunk.numbers).open("rb") as file, np.load(file) as columns:
                return dict(columns)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, match: Match, outcomes: Outcomes) -> None:
        if _can_keep(match):
            np.savez_compressed(packed := io.BytesIO(), allow_pickle=False, **outcomes)
            self._folder.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file(match, outcomes["number"]), packed.getvalue())

    def _file(self, match: Match, numbers: np.ndarray) -> Path:
        if match not in self._keys:
            conditions = json.dumps(conditions_of(match.settings), sort_keys=True)
            players = [self.identity(entrant, conditions) for entrant in match.entrants]
            if isinstance(regulator := match.settings.regulator, NamedFunction):
                players.append(source_of(regulator.address).sha256())
            games = match.lineups, match.seed, match.rotations, match.turns_table, match.talk
            whole = json.dumps([conditions, players, games, match.detailed], sort_keys=True)
            self._keys[match] = hashlib.sha256(whole.encode()).hexdigest()[:32]
        return self._folder / f"{self._keys[match]}-{numbers[0]}-{len(numbers)}.npz"


def _can_keep(match: Match) -> bool:
    """Not moves, books or words, nor games with anything that has no file to know it by."""
    regulator = match.settings.regulator
    return (
        not (match.shown_as is not None or match.by_quarter or match.sampled)
        and not match.text_players
        and (regulator is None or isinstance(regulator, NamedFunction))
        and all(entrant.stored for entrant in match.entrants)
        and match.chunk_size % match.rotations == 0
    )
