"""The processes that train one network together."""

import contextlib
import datetime
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, distributed

from ..network.tensor_files import Tensors, as_float32
from .shared_sums import SharedSums

Array = TypeVar("Array", Tensor, np.ndarray[Any, Any])
PATIENCE = datetime.timedelta(minutes=30)


class WorkerLostError(OSError):
    """Another of the processes has ended, or cannot be reached."""


@dataclass
class ProcessGroup:
    """The workers. Each must make the same calls in the same order. Rank 0 leads, and writes."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0  # among those on this machine
    gloo: Any = None
    shared: SharedSums | None = None  # if all are on one machine

    def portion(self, count: int) -> range:
        """This worker's part of `range(count)`."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def total(self, values: Array) -> Array:
        """Replace a contiguous array with its sum over the workers."""
        if self.size > 1:
            whole = torch.as_tensor(values)
            held = whole.cpu()
            with reaching():
                if self.shared:
                    self.shared.total(held.view(-1).numpy())
                else:
                    self.gloo.allreduce([held]).wait()
            whole.copy_(held)
        return values

    def any(self, vote: bool) -> bool:
        return bool(self.total(np.array([vote], np.int64))[0])

    def broadcast(self, data: Any = None) -> Any:
        """The leader's JSON-ready data. Nothing is pickled."""
        return json.loads(self._bytes(json.dumps(data).encode())) if self.size > 1 else data

    def broadcast_tensors(self, tensors: Tensors) -> Tensors:
        if self.size == 1:
            return tensors
        return safetensors.numpy.load(self._bytes(safetensors.numpy.save(as_float32(tensors))))

    def _bytes(self, data: bytes) -> bytes:
        (size,) = self.total(np.array([0 if self.rank else len(data)]))
        held = np.empty(size, np.uint8) if self.rank else np.frombuffer(data, np.uint8).copy()
        with reaching():
            self.gloo.broadcast([torch.from_numpy(held)]).wait()
        return held.tobytes()


ALONE = ProcessGroup()


@contextlib.contextmanager
def joined(store: Any, group: ProcessGroup, **listening: str) -> Iterator[ProcessGroup]:
    """Connect a group whose workers meet at `store`. It listens at a `hostname` or `interface`."""
    gloo: Any = distributed.ProcessGroupGloo
    with reaching():
        # `init_process_group` takes no address, and would choose one by this machine's name.
        options = gloo._Options()  # noqa: SLF001
        options._devices, options._timeout = [gloo.create_device(**listening)], PATIENCE  # noqa: SLF001
        group.gloo = gloo(store, group.rank, group.size, options)
        del options
    try:
        yield group
    finally:
        # Its threads end with it. Left running, they can abort the process as it exits.
        group.gloo = group.shared = None


@contextlib.contextmanager
def reaching() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError) as error:
        raise WorkerLostError("a worker has ended or cannot be reached") from error
    except RuntimeError as error:
        cause = str(error).partition("] ")[2].partition(". ")[0] or str(error)
        raise WorkerLostError(f"a worker has ended or cannot be reached ({cause[:200]})") from error
