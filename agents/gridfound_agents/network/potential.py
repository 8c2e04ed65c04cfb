"""The part of a position's value that needs no network. The critic learns only the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env import Layout
from gridfound_env.compiling.records import Floats, Indices
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import CERTIFIED_DISTRICT, CREDITS_PER_POINT

# How each reward counts the observer's gains, and each rival's.
SHARES = {"wealth": [1, 0, 0, 0], "lead": [1, -1 / 3, -1 / 3, -1 / 3], "district": [1 / 4] * 4}
# Grant, land auction and shift.
PHASES_BEFORE_PRODUCTION = 3
# Long or short game, quarters left, and phase.
STAGES, SHORT_GAME = (2, 25, 5), 6
TREND_RATE = 0.5
USUAL_EXPORT_PRICE = 100
# By good: a founder's needs beyond its shift and its sites, the credits that any unit is worth, and
# what a needed one adds to that.
USUAL_NEEDS, MARGIN = np.array([1.0, 1, 3, 0]), 1.1
SPARE_WORTH, NEEDED_WORTH = np.array([10, 10, 35, 100]), np.array([110, 120, 80, 0])


@dataclass
class Potential:
    """`shaping` times what usual output will earn at today's prices, plus a trend by stage.

    A pod costs more than it books at, so without the first, building is punished long before it
    pays. Without the second, the critic sees pods grow in number as the reward to come shrinks,
    and blames the pods.
    """

    shaping: float
    reward: str
    trend: NDArray[np.float64] = field(default_factory=lambda: np.zeros(np.prod(STAGES)))

    def __call__(self, layout: Layout, observations: Floats) -> NDArray[np.floating[Any]]:
        trend = self.trend[stages_of(layout, observations)] if self.has_trend else 0
        return self.earnings(layout, observations) + trend

    def earnings(self, layout: Layout, observations: Floats) -> Floats:
        """All but the trend."""

        def read(block: str, name: str) -> Floats:
            return in_game_units(layout, observations, block, name)

        outputs, prices = read("founders", "usual_output"), read("district", "price")
        if "compute" in layout.columns.get("own", ()):
            # Orders say what the seat's own fibre yields. The export price is drawn afresh.
            outputs[:, 0, -1], prices[:, -1] = read("own", "compute")[:, 0], USUAL_EXPORT_PRICE
        output = np.array(SHARES[self.reward], np.float32) @ outputs
        worth, standing = output * prices, np.zeros(len(output), np.float32)
        if self.reward == "district" and "reliability" in layout.columns["district"]:
            # Four learners can drive a price up together, so the district goes by need instead.
            needs = np.tile(USUAL_NEEDS, (len(output), 1))
            needs[:, 0] += np.minimum(read("district", "requirement")[:, 0], 4)
            needs[:, 1] += read("district", "power_use")[:, 0] / SEATS
            worth = SPARE_WORTH * output + NEEDED_WORTH * np.minimum(output, MARGIN * needs)
            standing = read("district", "reliability")[:, 0] * CERTIFIED_DISTRICT / 100
        this_quarter = read("district", "phase")[:, :PHASES_BEFORE_PRODUCTION].sum(axis=1)
        productions = read("district", "quarters_left")[:, 0] + this_quarter
        earnings = standing + worth.sum(axis=1) * productions / CREDITS_PER_POINT
        return self.shaping * earnings

    @property
    def has_trend(self) -> bool:
        """The lead is zero-sum, and so has none."""
        return self.reward != "lead"

    def absorb(
        self,
        stages: Indices,
        values: Floats,
        returns: Floats,
        total: Callable[[Any], Any] = np.asarray,
    ) -> Floats:
        """Move each stage's mean error into the trend, and return what the critic should fit.

        `total` adds up an array over all the processes that train.
        """
        amounts = np.ones(len(stages)), returns - values, returns
        sums = total(np.array([np.bincount(stages, each, len(self.trend)) for each in amounts]))
        errors, means = sums[1:] / np.maximum(sums[0], 1)
        self.trend += TREND_RATE * errors
        return returns - means[stages]


def stages_of(layout: Layout, observations: Floats) -> Indices:
    """A number for each observation's length of game, quarters left and phase."""
    quarter, left, phase = (
        in_game_units(layout, observations, "district", name).round().astype(int)
        for name in ("quarter", "quarters_left", "phase")
    )
    places = (quarter + left)[:, 0] <= SHORT_GAME, left[:, 0], phase.argmax(axis=1)
    return np.ravel_multi_index(places, STAGES, mode="clip")


def in_game_units(layout: Layout, observations: Floats, block: str, name: str) -> Floats:
    return layout.feature(observations, block, name) * layout.feature(layout.scale, block, name)
