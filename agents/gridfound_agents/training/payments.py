"""What the trainer pays on top of the environment's reward."""

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Floats, Records

from .config import MAX_CHARGE, Config

# How far the charge moves for each game, per unit of distance from the target.
CHARGE_RATE = 0.0002
# Above this reliability the grid is in no danger, and its changes are not paid for.
SAFE_RELIABILITY = 60


class Payments:
    """Bonuses for the winner and for the grid, and a charge for a seat's own shortages.

    A prize for certifying teaches nothing while no district certifies, since no one seat's change
    can earn it. The charge is felt at once. Each charter has its own.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self.charges = np.full(len(config.charters), config.shortage_charge)
        self._danger: dict[int, NDArray[np.int64]] = {}

    def add_to(
        self, rewards: Floats, charter: int, accounts: Records, ended: NDArray[np.bool_]
    ) -> None:
        """Call it after every step of that charter's games."""
        config = self._config
        if config.grid_bonus:
            danger = np.maximum(SAFE_RELIABILITY - accounts["standing"]["reliability"], 0)
            rewards += config.grid_bonus * (self._danger.get(charter, 0) - danger)[:, None]
            self._danger[charter] = np.where(ended, 0, danger)
        if charge := self.charges[charter]:
            rewards -= charge * accounts["caused"]
        if config.win_bonus or config.certified_win_bonus:
            lanes = np.flatnonzero(ended)
            standing = accounts["standing"][lanes]
            prize = config.win_bonus + config.certified_win_bonus * (standing["certified"] != 0)
            rewards[lanes, standing["leader"]] += prize

    def adapt(self, games: NDArray[np.float64], certified: NDArray[np.float64]) -> None:
        """Raise a charter's charge while too few of its games certify, and otherwise lower it."""
        if target := self._config.certified_target:
            moved = self.charges + CHARGE_RATE * (target * games - certified)
            self.charges = moved.clip(0, MAX_CHARGE)
