"""Reward terms: each maps `RewardFeatures` to `[game, seat]`, as an env's `reward` does."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridfound_env import RewardFeatures

from ..network.pay import FULL_RELIABILITY, SAFE_RELIABILITY

MAX_CHARGE = 2.0
# How far the charge moves for each game, per unit of distance from the target.
CHARGE_RATE = 0.0002


@dataclass
class WinBonus:
    """Pays the winner: `always`, and `certified` more if the district is."""

    always: float
    certified: float = 0.0

    def __call__(self, features: RewardFeatures) -> ArrayLike:
        return features.won * (self.always + self.certified * features.certified)


@dataclass
class GridBonus:
    """Pays every seat for each point of reliability regained in danger, and charges for losses."""

    weight: float
    _danger: Any = 0

    def __call__(self, features: RewardFeatures) -> ArrayLike:
        danger, before = np.maximum(SAFE_RELIABILITY - features.reliability, 0), self._danger
        self._danger = np.where(features.ended, 0, danger)
        return self.weight * (before - danger)


@dataclass
class ShortageCharge:
    """Charges a seat for each unit that it goes short. Each charge has an equal run of the games.

    A prize for certifying teaches nothing while no district certifies, since no one seat's change
    can earn it. The charge is felt at once.
    """

    charges: NDArray[np.float64]
    target: float = 0.0  # the certified rate that they adapt to hold
    danger_line: float = FULL_RELIABILITY  # a shortage that leaves reliability above it is free

    def __call__(self, features: RewardFeatures) -> ArrayLike:
        games = len(features.shortages) // len(self.charges)
        charged = features.shortages * (features.reliability <= self.danger_line)
        return -self.charges.repeat(games)[:, None] * charged

    def adapt(self, games: NDArray[np.float64], certified: NDArray[np.float64]) -> None:
        """Raise each charge while too few of its games certify, and otherwise lower it."""
        if self.target:
            moved = self.charges + CHARGE_RATE * (self.target * games - certified)
            self.charges[:] = moved.clip(0, MAX_CHARGE)
