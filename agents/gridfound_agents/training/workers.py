"""Starting the other workers on this machine, or joining those that `torchrun` has started."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gridfound_env import PlayerError
from gridfound_env.plumbing.stopping import follow_parent

if TYPE_CHECKING:
    from .team import Team

MAX_WORKERS = 256
# Seconds for a worker that has closed its connections to end.
GRACE = 5


def torchrun_rank() -> int | None:
    """Schedulers may set RANK too, for jobs that have nothing to do with each other."""
    needed = "RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"
    return int(os.environ["RANK"]) if all(name in os.environ for name in needed) else None


@contextlib.contextmanager
def torchrun_team() -> Iterator["Team"]:
    from .team import joined

    with joined(int(os.environ.get("LOCAL_RANK", 0))) as team:
        yield team


@contextlib.contextmanager
def local_team(size: int, device: str, threads: int) -> Iterator["Team"]:
    """This process leads. The others meet it through a private folder, and talk on loopback."""
    with contextlib.ExitStack() as stack:
        folder, helpers = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        if size > 1 and os.name == "posix":
            # The first interface is the loopback.
            os.environ.setdefault("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
        for rank in range(1, size):
            given = folder, os.getpid(), rank, size, device, threads
            # -P keeps a user's files from standing in for the modules that it imports.
            command = [sys.executable, "-P", "-m", __name__, *map(str, given)]
            helpers.append(stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL)))
            stack.callback(helpers[-1].kill)
        # These take seconds, which the others spend in the same way.
        from . import run  # noqa: F401
        from .team import ALONE, WorkerLostError

        if not helpers:
            yield ALONE
            return
        while not all((folder / f"ready-{rank}").exists() for rank in range(1, size)):
            if ending := _ending(helpers, folder, 0.05):
                raise WorkerLostError(ending)
        with _joined(folder, 0, size) as team:
            try:
                yield team
            except WorkerLostError as error:
                raise WorkerLostError(_ending(helpers, folder, GRACE) or str(error)) from error


def _joined(folder: Path, rank: int, size: int) -> contextlib.AbstractContextManager["Team"]:
    from torch.distributed import FileStore  # type: ignore[attr-defined]

    from .team import joined

    return joined(rank, store=FileStore(str(folder / "store"), size), rank=rank, world_size=size)


def _ending(helpers: list["subprocess.Popen[bytes]"], folder: Path, wait: float) -> str:
    """Why a worker has ended, if one does within `wait` seconds."""
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline:
        for rank, helper in enumerate(helpers, 1):
            if (note := folder / f"failed-{rank}").exists():
                return f"worker {rank} failed: {note.read_text('utf-8')}"
            if (status := helper.poll() or 0) < 0:
                return f"worker {rank} was killed by {signal.Signals(-status).name}"
            if status:
                return f"worker {rank} ended with status {status}"
        time.sleep(0.01)
    return ""


def _help(folder: Path, parent: int, rank: int, size: int, device: str, threads: int) -> None:
    follow_parent(parent)
    from gridfound_env.plumbing.files import write_atomically

    from .run import assist
    from .team import WorkerLostError

    (folder / f"ready-{rank}").touch()
    # The leader reports what went wrong, and its notices are the same as ours.
    with contextlib.suppress(WorkerLostError), _joined(folder, rank, size) as team:
        try:
            assist(team, device, threads)
        except (ValueError, MemoryError, PlayerError) as error:
            write_atomically(folder / f"failed-{rank}", str(error))


if __name__ == "__main__":
    place, parent, rank, size, device, threads = sys.argv[1:]
    _help(Path(place), int(parent), int(rank), int(size), device, int(threads))
