"""The global generators of Python, NumPy and torch, which careless policies use."""

import contextlib
import random
import sys
from collections.abc import Iterator

import numpy as np


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    """Restore the generators, and torch's number of threads, after the block."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            stack.callback(torch.set_num_threads, torch.get_num_threads())
        yield


@contextlib.contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed the generators for the block alone."""
    # Hashed again, so that a policy cannot read a game's seed from a generator's state.
    seed = random.Random(seed).getrandbits(32)
    with generators_kept():
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
            # Sums come out differently when they are split among threads.
            torch.set_num_threads(1)
        yield
