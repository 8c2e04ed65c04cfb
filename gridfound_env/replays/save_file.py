"""The file to which a live game is saved again and again."""

import contextlib
import itertools
from pathlib import Path

from ..plumbing.files import naming, real_path
from .replay import Replay

# A game's seed gives away all its secrets.
PRIVATE = 0o600


class SaveFile:
    """Only its owner can read it, and it never replaces what another process has written.

    If it finds its `path` taken, it moves on to `name-2.json`, and so on.
    """

    def __init__(self, path: Path, resumed: bool = False) -> None:
        self.path = self._wanted = path
        self._stamp = _stamp(path) if resumed else None

    def write(self, replay: Replay) -> None:
        is_new = not self._is_ours()
        with naming(self.path):
            if is_new:
                self._reserve()
            make_private(self.path)
        try:
            replay.save(self.path)
        except BaseException:
            if is_new:
                real_path(self.path).unlink()
            raise
        self._stamp = _stamp(self.path)

    def remove(self) -> None:
        if self._is_ours():
            real_path(self.path).unlink()

    def _is_ours(self) -> bool:
        return self._stamp is not None and self._stamp == _stamp(self.path)

    def _reserve(self) -> None:
        stem, dot, suffixes = self._wanted.name.partition(".")
        for number in itertools.count(2):
            with contextlib.suppress(FileExistsError):
                return real_path(self.path).touch(PRIVATE, exist_ok=False)
            self.path = self._wanted.with_name(f"{stem}-{number}{dot}{suffixes}")


def make_private(path: Path) -> None:
    """Make the file if need be. What is then written over it keeps its mode."""
    if not path.exists():
        path.touch(PRIVATE)
    # Some file systems have no modes.
    with contextlib.suppress(OSError):
        path.chmod(PRIVATE)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    with contextlib.suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None
