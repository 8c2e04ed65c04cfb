"""Replies on disk, so that no request is paid for twice."""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gridfound_env.plumbing.files import naming

FILE = "replies-v1.sqlite"
_TABLE = "replies (request TEXT PRIMARY KEY, text TEXT, input_tokens INT, output_tokens INT)"
_WAIT_SECONDS = 60


class Completion(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


def digest(url: str, request: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([url, request], sort_keys=True).encode()).hexdigest()


class ReplyCache:
    """Any number of threads and processes may share one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        with self._opened() as database:
            database.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE}")

    def get(self, request: str) -> Completion | None:
        with self._opened() as database:
            row = database.execute("SELECT * FROM replies WHERE request = ?", [request]).fetchone()
        return row and Completion(*row[1:])

    def keep(self, request: str, completion: Completion) -> Completion:
        """The first reply to a request stands, so that a resumed game goes as it went."""
        with self._opened() as database:
            row = request, *completion
            database.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?)", row)
        return self.get(request) or completion

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with (
                contextlib.closing(sqlite3.connect(self.path, _WAIT_SECONDS)) as database,
                database,
            ):
                yield database
        except sqlite3.Error as error:
            raise OSError(f"cannot use the cache of replies {self.path}: {error}") from error
