from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import numpy as np
import pytest

from gridfound_agents.learn import ProcessGroup, shared_sums
from gridfound_agents.learn.group import WorkerLostError
from waiting import PATIENCE


def groups(path, size):
    shared_sums.make_slots(path, size)
    pipes, ends = zip(*(Pipe() for _ in range(size - 1)), strict=True)
    held = [pipes, *([end] for end in ends)]
    sums = [shared_sums.SharedSums(path, rank, size, held[rank]) for rank in range(size)]
    return [ProcessGroup(rank, size, shared=sums[rank]) for rank in range(size)], ends


def test_every_worker_gets_each_sum_however_large(tmp_path, monkeypatch):
    monkeypatch.setattr(shared_sums, "SLOT_BYTES", 64)
    arrays = [np.arange(n, dtype=kind) for n in (0, 1, 8, 50) for kind in (np.float32, np.int64)]
    arrays.append(np.arange(12.0).reshape(3, 2, 2))

    def work(group):
        return [group.total(each * (group.rank + 1)) for each in arrays]

    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(work, groups(str(tmp_path / "sums"), 3)[0], timeout=PATIENCE):
            for total, each in zip(found, arrays, strict=True):
                np.testing.assert_array_equal(total, each * (1 + 2 + 3), strict=True)


def test_nobody_waits_for_a_worker_that_has_ended(tmp_path):
    (leader, _), (end,) = groups(str(tmp_path / "sums"), 2)
    end.close()
    with pytest.raises(WorkerLostError, match="a worker has ended"):
        leader.total(np.ones(3))
