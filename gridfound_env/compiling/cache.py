"""The disk cache of compiled kernels.

Numba's own cache misses an edit to a called function in another file, and raises where nothing is
writable. This one is keyed by the content of every source file, and works without a folder.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize

from ..plumbing.files import write_atomically

KEPT_PER_KERNEL = 24


class KernelCache(caching.NullCache):
    def __init__(self, name: str, sources: Sequence[Path]) -> None:
        self._name = name
        self._sources = tuple(sources)
        self._file: Path | None = None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        folder = cache_folder()
        if folder is not None:
            key = (
                _digest(self._sources),
                str(sig),
                target_context.codegen().magic_tuple(),
                (sys.version, numba.__version__, np.__version__),
                (numba.config.BOUNDSCHECK, int(numba.config.OPT)),
            )
            self._file = folder / f"{self._name}-{_hash(repr(key).encode())}.bin"
            with contextlib.suppress(OSError):
                checksum, _, payload = self._file.read_bytes().partition(b"\n")
                if checksum.decode("ascii", "replace") == _hash(payload):
                    return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        _announce(self._name.partition(".")[0], cached=folder is not None)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._file is None or cres.library.has_dynamic_globals:
            return
        payload = serialize.dumps(cres._reduce())
        with contextlib.suppress(OSError):
            write_atomically(self._file, _hash(payload).encode() + b"\n" + payload)
            builds = sorted(self._file.parent.glob(f"{self._name}-*.bin"), key=os.path.getmtime)
            for stale in builds[:-KEPT_PER_KERNEL]:
                stale.unlink()


@functools.cache
def cache_folder() -> Path | None:
    """The first usable folder of: the one asked for, the user's cache, a temporary one."""
    user = os.getuid() if hasattr(os, "getuid") else None
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    chosen = os.environ.get("GRIDFOUND_CACHE_DIR")
    for name in filter(None, [chosen, f"{base}/gridfound", None if user is None else "temp"]):
        with contextlib.suppress(OSError, RuntimeError):
            shared = name == "temp"
            path = f"{tempfile.gettempdir()}/gridfound-{user}" if shared else name
            folder = Path(path).expanduser()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Cached kernels are executable, so in a shared place trust only our own folder.
            if shared and (folder.lstat().st_uid != user or folder.lstat().st_mode & 0o022):
                continue
            if os.access(folder, os.W_OK):
                return folder
    return None


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


@functools.cache
def _digest(sources: tuple[Path, ...]) -> str:
    files = [file for source in sources for file in sorted(source.rglob("*.py"))]
    return _hash(b"\0".join(file.read_bytes() for file in files))


@functools.cache
def _announce(ruleset: str, cached: bool) -> None:
    later = "Later starts reuse it" if cached else "No folder is writable, so it cannot be kept"
    print(
        f"GRIDFOUND is compiling its {ruleset} rules, which takes under a minute. {later}.",
        file=sys.stderr,
        flush=True,
    )
