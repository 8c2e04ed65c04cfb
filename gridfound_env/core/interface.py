"""What a seat sees and chooses from: a ruleset's own actions, or orders."""

from typing import Protocol

import numpy as np

from ..compiling.records import Floats, Indices, Mask, Records
from .kernels import Kernels
from .layout import Layout


class Interface(Protocol):
    """Of its kernels, `observe`, `write_states` and `suggest` speak its language."""

    @property
    def env_id(self) -> str: ...
    @property
    def action_names(self) -> tuple[str, ...]: ...
    @property
    def action_numbers(self) -> dict[str, int]: ...
    @property
    def observation(self) -> Layout: ...
    @property
    def state(self) -> Layout: ...
    @property
    def kernels(self) -> Kernels: ...


def buffers(interface: Interface, *shape: int) -> tuple[Floats, Mask]:
    """Room for observations and masks."""
    vectors = np.empty((*shape, interface.observation.size), np.float32)
    return vectors, np.empty((*shape, len(interface.action_names)), np.int8)


def observe_rows(interface: Interface, games: Records, rows: Indices) -> tuple[Floats, Mask]:
    """A row is one seat of one game, numbered `game * 4 + seat`."""
    vectors, masks = buffers(interface, *rows.shape)
    interface.kernels.observe(games, rows.ravel(), vectors.ravel(), masks.ravel())
    return vectors, masks
