"""Replies on disk, so that no request is paid for twice."""

import contextlib
import hashlib
import json
import sqlite3
from pathlib import Path
from typing import Any

from gridfound_env.plumbing.files import naming

from .completions import Completion

FILE, FILE_V1 = "replies-v2.sqlite", "replies-v1.sqlite"
_TABLE = f"replies (request TEXT PRIMARY KEY, {', '.join(Completion._fields)})"
_WAIT_SECONDS = 60


def digest(url: str, request: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([url, request], sort_keys=True).encode()).hexdigest()


class ReplyCache:
    """Any number of threads and processes may share one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with naming(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        old = path.with_name(FILE_V1)
        # Version 1 kept a failure of the server as an empty reply.
        taken = "INSERT OR IGNORE INTO replies SELECT *, '', '', '' FROM v1.replies WHERE text > ''"
        self._run(*[("ATTACH ? AS v1", str(old)), (taken,)] * (path.name == FILE and old.exists()))

    def get(self, request: str) -> Completion | None:
        row = self._run(("SELECT * FROM replies WHERE request = ?", request))
        return row and Completion(*row[1:])

    def keep(self, request: str, completion: Completion) -> Completion:
        """The first reply to a request stands, so that a resumed game goes as it went."""
        insert = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._run((insert, request, *completion))
        return self.get(request) or completion

    def _run(self, *statements: tuple[Any, ...]) -> Any:
        """Each is SQL and its values. It returns the last one's first row."""
        try:
            database = sqlite3.connect(self.path, _WAIT_SECONDS)
            with contextlib.closing(database), database:
                cursor = database.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE}")
                for statement, *values in statements:
                    cursor.execute(statement, values)
                return cursor.fetchone()
        except sqlite3.Error as error:
            raise OSError(f"cannot use the cache of replies {self.path}: {error}") from error
