"""Playing chunks on a Ray cluster. A chunk depends on nothing else, so Ray may simply retry it."""

import copy
import re
import socket
from collections.abc import Sequence
from typing import Any

import ray

from gridfound_env import PlayerError, __version__

from .entrants import PackedEntrant
from .workers import Finished, Task, play_task

RETRIES = 5
CONNECT_SECONDS = 5


def play_on_cluster(
    address: str, tasks: Sequence[Task], packed: Sequence[Sequence[PackedEntrant]]
) -> Finished:
    joined_here = not ray.is_initialized()
    if joined_here:
        _check_address(address)
        ray.init(address=address, logging_level="ERROR")
    pending: list[Any] = []
    try:
        play = ray.remote(num_cpus=1, max_retries=RETRIES)(_play_on_node)
        players = [ray.put(each) for each in packed]
        pending = [play.remote(task, players[task.match], __version__) for task in tasks]
        while pending:
            (done,), pending = ray.wait(pending)
            # Arrays come as views of Ray's shared memory, which goes when we leave the cluster.
            yield copy.deepcopy(ray.get(done))
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, PlayerError | ValueError):
            raise error.cause from None
        raise
    except ray.exceptions.RayError as error:
        raise ChildProcessError(f"the Ray cluster at {address} failed: {error}") from error
    finally:
        if joined_here:
            ray.shutdown()
        else:
            for each in pending:
                ray.cancel(each)


def _check_address(address: str) -> None:
    """Refuse a wrong address: Ray retries one for minutes, or starts a cluster of its own."""
    if address == "auto":
        return
    found = re.fullmatch(r"(?:ray://)?\[?([^/\[\]]+)\]?:(\d{1,5})", address)
    if not found or int(found[2]) >= 2**16:
        raise ValueError(f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    try:
        socket.create_connection((found[1], int(found[2])), CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from None


def _play_on_node(task: Task, packed: Sequence[PackedEntrant], version: str) -> Any:
    if version != __version__:
        raise ValueError(f"a Ray node has gridfound {__version__}, and this machine has {version}")
    return play_task(task, packed)
