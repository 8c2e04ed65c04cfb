"""The measures of one player. `mine` marks its seats in each game, as `[game, seat]`."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..results import RATES, Economy, Measures, PlayerScores, Profile
from .estimates import Estimate, mean_by_seed
from .outcomes import FOUNDER_GROUPS, Outcomes, group

Seats = NDArray[np.bool_]
BOUNDS = dict.fromkeys(RATES, (0, 1)) | {"mean_rank": (1, 4), "reliability": (0, 100)}


def mean_of(outcomes: Outcomes, values: NDArray[Any], seats: Seats) -> Estimate:
    """The mean over `seats` of values that are `[game, seat]`, or `[game]` for the whole table."""
    totals = (values.reshape(len(seats), -1) * seats).sum(axis=1)
    return mean_by_seed(totals, seats.sum(axis=1), outcomes["number"])


def estimates(outcomes: Outcomes, mine: Seats) -> dict[str, Estimate]:
    columns = {
        "win_rate": outcomes["won"],
        "certified_win_rate": outcomes["won"] & outcomes["certified"][:, None],
        "mean_rank": outcomes["rank"],
        "mean_valuation": outcomes["valuation"],
        "certified_rate": outcomes["certified"],
        "reliability": outcomes["reliability"],
        "inequality": gini(outcomes["valuation"]),
    }
    found = {name: mean_of(outcomes, values, mine) for name, values in columns.items()}
    if (rivals := ~mine & mine.any(axis=1, keepdims=True)).any():
        found["rivals_valuation"] = mean_of(outcomes, outcomes["valuation"], rivals)
    return found


def gini(valuations: NDArray[Any]) -> NDArray[np.float64]:
    """Each game's Gini coefficient: 0 if all are worth the same, and 0.75 if one has all."""
    gaps = np.abs(valuations[:, :, None] - valuations[:, None, :]).sum(axis=(1, 2))
    return gaps / np.maximum(2 * valuations.shape[1] * valuations.sum(axis=1), 1)


def with_intervals(found: Mapping[str, Estimate], are_differences: bool = False) -> Measures:
    """Each measure, and beside it `NAME_ci`."""
    data: dict[str, Any] = {}
    for name, estimate in found.items():
        interval = estimate.interval(None if are_differences else BOUNDS.get(name))
        if name in RATES:
            interval = estimate.gap_interval() if are_differences else estimate.rate_interval()
        elif interval and are_differences and name in BOUNDS:
            interval = estimate.gap_interval(BOUNDS[name])
        data[name], data[f"{name}_ci"] = estimate.value, interval and list(interval)
    # A certified win is both a win and a certified game, so each interval bounds the other.
    if not are_differences and (both := data.get("certified_win_rate_ci")):
        for wider in filter(None, map(data.get, ("win_rate_ci", "certified_rate_ci"))):
            wider[0], both[1] = max(wider[0], both[0]), min(wider[1], both[1])
    return cast(Measures, data)


def counts(outcomes: Outcomes, mine: Seats) -> PlayerScores:
    return {
        "games": int(mine.any(axis=1).sum()),
        "illegal_actions": int(outcomes["illegal"][mine].sum()),
    }


def profile(outcomes: Outcomes, seats: Seats) -> Profile:
    """What a player owned and did in a mean game."""
    data: dict[str, Any] = {
        heading: {
            name: float(column[seats].mean()) for name, column in group(outcomes, heading).items()
        }
        for heading in FOUNDER_GROUPS
    }
    behaviour = data["behaviour"]
    if "land_spent" in behaviour:
        bought = behaviour["land_bought"]
        behaviour["land_price"] = behaviour["land_spent"] / bought if bought else None
    for name in [name for name in behaviour if "_pledges_" in name]:
        kind, _, fate = name.partition("_pledges_")
        data.setdefault("pledges", {}).setdefault(kind, {})[fate] = behaviour.pop(name)
    data["valuation_by_quarter"] = _by_quarter(outcomes["history.valuations"].swapaxes(1, 2)[seats])
    if books := group(outcomes, "quarters"):
        data["by_quarter"] = {
            name: _by_quarter(column.swapaxes(1, 2)[seats]) for name, column in books.items()
        }
    return cast(Profile, data)


def economy(outcomes: Outcomes) -> Economy:
    prices = {good: _by_quarter(each) for good, each in group(outcomes, "prices").items()}
    found = Economy(prices_by_quarter=prices)
    if drawn := group(outcomes, "drawn"):
        firsts = np.unique(outcomes["number"], return_index=True)[1]
        columns = {"seed": outcomes["seed"], **drawn}
        found["drawn"] = {name: each[firsts].tolist() for name, each in columns.items()}
    return found


def _by_quarter(values: NDArray[np.float32]) -> list[float]:
    """The mean of `[row, quarter]` over the games that lasted that long."""
    reached = (column[~np.isnan(column)] for column in values.T)
    return [float(column.mean(dtype=np.float64)) for column in reached if len(column)]
