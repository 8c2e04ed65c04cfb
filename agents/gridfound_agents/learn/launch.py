"""Starting the other workers on this machine, or joining those that `torchrun` has started."""

import contextlib
import ipaddress
import multiprocessing.connection
import os
import socket
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

# It registers a way to start processes that does not run the user's script again.
import joblib.externals.loky  # noqa: F401
from torch.distributed import FileStore, PrefixStore, rendezvous  # type: ignore[attr-defined]
from torch.multiprocessing.spawn import (
    ProcessExitedException,
    ProcessRaisedException,
    start_processes,
)

from gridfound_env.plumbing.stopping import follow_parent

from .group import ALONE, PATIENCE, ProcessGroup, WorkerLostError, joined, reaching
from .shared_sums import MOST_WORKERS, SharedSums, make_slots

# Seconds for a worker that has closed its connections to end.
GRACE = 5


def under_torchrun() -> bool:
    """Schedulers may set RANK too, for jobs that have nothing to do with each other."""
    return os.environ.keys() >= {"RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"}


def torchrun_group() -> contextlib.AbstractContextManager[ProcessGroup]:
    """Each worker listens at the address by which it reaches the first machine."""
    with reaching():
        store, rank, size = next(rendezvous("env://", timeout=PATIENCE))
        store = PrefixStore(os.environ.get("TORCHELASTIC_RESTART_COUNT", ""), store)
        group = ProcessGroup(rank, size, int(os.environ.get("LOCAL_RANK", 0)))
        if interface := os.environ.get("GLOO_SOCKET_IFNAME"):
            return joined(store, group, interface=interface.partition(",")[0])
        store.set(f"master/{rank}", str(socket.getaddrinfo(os.environ["MASTER_ADDR"], 1)[0][4][0]))
        master = outward(store.get(f"master/{each}").decode() for each in range(size))
    family = socket.AF_INET6 if ":" in master else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM) as probe:
        # This only picks a route, and sends nothing.
        probe.connect((master, int(os.environ["MASTER_PORT"])))
        return joined(store, group, hostname=probe.getsockname()[0])


def outward(addresses: Iterable[str]) -> str:
    """Of a machine's addresses, one that others can reach. Debian calls itself 127.0.1.1."""
    return min(addresses, key=lambda each: ipaddress.ip_address(each).is_loopback)


@contextlib.contextmanager
def local_workers(
    size: int, work: Callable[[ProcessGroup], None]
) -> Iterator[Callable[[], ProcessGroup]]:
    """Start `work` in the other workers, and yield a function that joins them as their leader.

    They meet through a private folder, and talk only on loopback.
    """
    if size == 1:
        yield lambda: ALONE
        return
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        # Workers that do not share sums need a pipe only to say that they have started.
        count = size - 1 if size <= MOST_WORKERS else 1
        pipes, ends = zip(*(multiprocessing.Pipe() for _ in range(count)), strict=True)
        for pipe in (*pipes, *ends):
            stack.enter_context(pipe)
        if size <= MOST_WORKERS:
            make_slots(os.path.join(folder, "sums"), size)
        given = work, folder, size, os.getpid(), ends
        with _safe_path():
            others = start_processes(_help, given, size - 1, False, start_method="loky")
        for process in others.processes:
            stack.callback(process.join)
            stack.callback(process.terminate)

        def join() -> ProcessGroup:
            for index in range(size - 1):
                pipe = pipes[index % count]
                if multiprocessing.connection.wait([pipe, *others.sentinels]) != [pipe]:
                    raise WorkerLostError("a worker ended as it started")
                pipe.recv_bytes()
            # A pipe tells of a worker's end only if nobody else holds that side of it.
            for end in ends:
                end.close()
            return stack.enter_context(_on_loopback(folder, 0, size, pipes))

        try:
            yield join
        except WorkerLostError as error:
            raise WorkerLostError(_ending(others) or str(error)) from error


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """Keep a user's files from standing in for the modules that a new process starts with."""
    usual, os.environ["PYTHONSAFEPATH"] = os.environ.get("PYTHONSAFEPATH", ""), "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = usual


def _on_loopback(folder: str, rank: int, size: int, pipes: Any) -> Any:
    group = ProcessGroup(rank, size, rank)
    if size <= MOST_WORKERS:
        group.shared = SharedSums(os.path.join(folder, "sums"), rank, size, pipes)
    return joined(FileStore(os.path.join(folder, "store"), size), group, hostname="127.0.0.1")


def _ending(others: Any) -> str | None:
    """Why a worker has ended."""
    for process in others.processes:
        process.join(GRACE / len(others.processes))
    try:
        for _ in others.processes:
            others.join(0, GRACE)
    except ProcessExitedException as ended:
        how = f"was killed by {ended.signal_name}" if ended.signal_name else "ended"
        return f"worker {ended.error_index + 1} {how}"
    except ProcessRaisedException as failed:
        return f"worker {failed.error_index + 1} failed: {str(failed).splitlines()[-1]}"
    return None


def _help(index: int, work: Any, folder: str, size: int, parent: int, ends: Any) -> None:
    follow_parent(parent)
    pipe = ends[index % len(ends)]
    for other in set(ends) - {pipe}:
        other.close()
    pipe.send_bytes(b"")
    # The leader reports what went wrong.
    with (
        contextlib.suppress(WorkerLostError),
        _on_loopback(folder, index + 1, size, [pipe]) as group,
    ):
        work(group)
