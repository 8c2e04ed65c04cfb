"""The processes that train one network together, through `torch.distributed`."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, distributed

from ..network.player import Tensors
from ..network.tensor_files import as_float32

Array = TypeVar("Array", Tensor, np.ndarray[Any, Any])


class WorkerLostError(OSError):
    """Another of the processes has ended, or cannot be reached."""


@dataclass(frozen=True)
class Team:
    """Every worker must make the same calls in the same order. Worker 0 leads, and alone writes."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0  # among those on this machine

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def portion(self, count: int) -> range:
        """This worker's part of `range(count)`."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def total(self, values: Array) -> Array:
        """Replace a contiguous array with its sum over the workers."""
        if self.size > 1:
            whole = torch.as_tensor(values)
            held = whole.cpu()
            with _reaching():
                distributed.all_reduce(held)
            whole.copy_(held)
        return values

    def any(self, vote: bool) -> bool:
        return bool(self.total(np.array([vote], np.int64))[0])

    def copy_leader(self, values: Tensor) -> None:
        if self.size > 1:
            held = values.cpu().contiguous()
            with _reaching():
                distributed.broadcast(held, 0)
            values.copy_(held)

    def announce(self, data: Any = None) -> Any:
        """The leader's JSON-ready data. Nothing is pickled."""
        return json.loads(self._bytes(json.dumps(data).encode())) if self.size > 1 else data

    def announce_tensors(self, tensors: Tensors) -> Tensors:
        if self.size == 1:
            return tensors
        return safetensors.numpy.load(self._bytes(safetensors.numpy.save(as_float32(tensors))))

    def _bytes(self, data: bytes) -> bytes:
        size = torch.tensor([len(data)])
        self.copy_leader(size)
        held = np.frombuffer(data, np.uint8).copy() if self.leads else np.empty(int(size), np.uint8)
        self.copy_leader(torch.from_numpy(held))
        return held.tobytes()


ALONE = Team()


@contextlib.contextmanager
def joined(local_rank: int, **how: Any) -> Iterator[Team]:
    """`how` goes to `init_process_group`, which otherwise reads what `torchrun` has set."""
    # An optimiser imports this, whose default arguments would then hold the group for ever. Its
    # threads would outlive the run, and can abort the process as it exits.
    import torch.distributed.nn  # noqa: F401

    with _reaching():
        distributed.init_process_group("gloo", **how)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size(), local_rank)
    finally:
        distributed.destroy_process_group()


@contextlib.contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = str(error).partition("] ")[2].partition(". ")[0] or str(error)
        raise WorkerLostError(f"a worker has ended or cannot be reached ({cause[:200]})") from error
