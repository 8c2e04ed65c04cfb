"""The disk cache of compiled kernels.

Numba's own cache misses an edit to a called function in another file, and raises where nothing is
writable. This one is keyed by the content of every source file, and works without a folder.
"""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_dir

from ..plumbing.files import write_atomically

KEPT_PER_KERNEL = 24
_PACKAGE = Path(__file__).parents[1]


def _stamp(file: Path) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        status = file.stat()
        return status.st_mtime_ns, status.st_size
    return None


# Each source as it was when first seen, which for this package is before its rules are imported.
_STAMPS = {file: _stamp(file) for file in _PACKAGE.rglob("*.py")}


class KernelFile:
    """Where one kernel is kept. Every kernel is also made from `compiling` and `core`."""

    def __init__(self, name: str, sources: Sequence[Path]) -> None:
        self._name, self._path = name, Path()
        self._files = _files((_PACKAGE / "compiling", _PACKAGE / "core", *sources))
        self._is_kept = False

    def read(self, build: object) -> bytes | None:
        """The kernel's payload for this processor and these libraries, if it is there and whole."""
        folder = cache_folder()
        # A file that changed after its import no longer describes the code that will be compiled.
        self._is_kept = folder is not None and all(_stamp(x) == _STAMPS[x] for x in self._files)
        if folder is not None and self._is_kept:
            key = repr((_digest(self._files), sys.version, build))
            self._path = folder / f"{self._name}-{_hash(key.encode())}.bin"
            with contextlib.suppress(OSError):
                checksum, _, payload = self._path.read_bytes().partition(b"\n")
                if checksum.decode("ascii", "replace") == _hash(payload):
                    return payload
        _announce(cached=folder is not None)
        return None

    def write(self, payload: bytes) -> None:
        if self._is_kept:
            with contextlib.suppress(OSError):
                write_atomically(self._path, _hash(payload).encode() + b"\n" + payload)
                builds = self._path.parent.glob(f"{self._name}-*.bin")
                for stale in sorted(builds, key=os.path.getmtime)[:-KEPT_PER_KERNEL]:
                    stale.unlink()


@functools.cache
def cache_folder() -> Path | None:
    """The folder asked for, or else the user's own cache. None if it cannot be written."""
    with contextlib.suppress(OSError, RuntimeError):
        chosen = os.environ.get("GRIDFOUND_CACHE_DIR")
        folder = Path(chosen or user_cache_dir("gridfound", appauthor=False)).expanduser()
        # Cached kernels are executable, so the folder is private.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


@functools.cache
def _digest(files: tuple[Path, ...]) -> str:
    return _hash(b"\0".join(file.read_bytes() for file in files))


@functools.cache
def _files(sources: tuple[Path, ...]) -> tuple[Path, ...]:
    """Each source is a file, or a folder of them."""
    files = [file for x in sources for file in (sorted(x.rglob("*.py")) if x.is_dir() else [x])]
    for file in files:
        _STAMPS.setdefault(file, _stamp(file))
    return tuple(files)


@functools.cache
def _announce(cached: bool) -> None:
    unkept = "To keep the result, set GRIDFOUND_CACHE_DIR to a folder that can be written"
    later = "Later starts reuse it" if cached else unkept
    print(
        f"GRIDFOUND is compiling its rules, which takes under a minute. {later}.",
        file=sys.stderr,
        flush=True,
    )
