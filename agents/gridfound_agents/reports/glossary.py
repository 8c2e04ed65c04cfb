"""What each figure is called, what it means, and how it is written."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..results import AnyResult, Figures
from ..results.conditions import shared_name

MISSING = "-"


class Sheet(NamedTuple):
    """A table of text, with a title."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


class Measure(NamedTuple):
    title: str
    format: str
    # The least and the most that it can be.
    low: float
    high: float
    meaning: str


def _rate(title: str, meaning: str) -> Measure:
    return Measure(title, ".1%", 0, 1, meaning)


def _credits(title: str, meaning: str) -> Measure:
    return Measure(title, ",.0f", 0, math.inf, f"In credits: {meaning}")


MEASURES = {
    "rating": Measure(
        "Rating",
        ",.0f",
        -math.inf,
        math.inf,
        "In points, with a mean of 1,000. A lead of 400 means finishing ahead ten times as often "
        "as behind.",
    ),
    "valuation_ratio": Measure(
        "Ratio to par",
        ".3f",
        0,
        math.inf,
        "Valuation, divided by that of the scripted founders in the same seats of the same games.",
    ),
    "win_rate": _rate(
        "Win rate",
        "How often a seat of this player ended as the richest. Four equals get 25% each.",
    ),
    "certified_win_rate": _rate(
        "Win rate, certified", "How often it ended as the richest of a certified district."
    ),
    "mean_rank": Measure("Mean rank", ".2f", 1, 4, "Its place by wealth, from 1, the best, to 4."),
    "mean_valuation": _credits("Valuation", "a seat's cash, goods, land and pods at the end."),
    "rivals_valuation": _credits("Rivals' valuation", "the same, for a rival's seat."),
    "district_valuation": _credits("District's total", "all four valuations together."),
    "certified_rate": _rate(
        "Certified", "How often the district ended with the wealth and reliability to certify."
    ),
    "reliability": Measure(
        "Reliability", ".1f", 0, 100, "The grid's at the end, from 0 to 100. Shortages lower it."
    ),
    "inequality": Measure(
        "Inequality (Gini)", ".3f", 0, 0.75, "0 if all are worth the same, 0.75 if one has all."
    ),
    "equality": Measure(
        "Equality", ".3f", 0, 1, "1 if all are worth the same, and 0 if one has everything."
    ),
}
GROUP_TITLES = {"parts": "Valuation in {}", "sites": "Sites: {}", "behaviour": "{}"}
# The rows of a mean game. Each is for one seat.
CONDUCT = {
    "Valuation in ...": "In credits: the parts of the final valuation.",
    "Sites": "Parcels that run each service at the end.",
    "Land bought, spent, price": "Parcels won at auction, the credits paid, and credits a parcel.",
    "Bought, sold": "Units of all goods, traded with other founders or with the depot.",
    "Contracts": "Private deals that settled.",
    "Shortage": "Units of coolant or power that were needed and lacking.",
    "Packets, pods lost, surveys": "Bounties caught, pods still in tow at a shift's end, and "
    "parcels surveyed.",
    "Illegal actions": "Masked-out actions, in all games together. Each was played as pass.",
}


def value(data: Figures | None, name: str, sign: str = "") -> str:
    return format(data[name], sign + MEASURES[name].format) if data and name in data else MISSING


def clipped(data: Figures, name: str, is_difference: bool = False) -> list[float]:
    """The interval, cut to what is possible. Empty if there is none."""
    _, _, low, high, _ = MEASURES[name]
    low, high = (low - high, high - low) if is_difference else (low, high)
    return [min(max(end, low), high) for end in data.get(f"{name}_ci") or ()]


def interval(data: Figures | None, name: str, sign: str = "") -> str:
    found = clipped(data or {}, name, is_difference=bool(sign))
    return " to ".join(format(end, sign + MEASURES[name].format) for end in found) or MISSING


def with_interval(data: Figures | None, name: str, sign: str = "") -> str:
    return f"{value(data, name, sign)} ({interval(data, name, sign)})" if data else MISSING


def titles(*names: str) -> list[str]:
    return [MEASURES[name].title for name in names]


def conduct(data: Figures) -> dict[str, float | None]:
    """What a player owned and did, by title."""
    return {
        title.format(name.replace("_", " ")).capitalize(): mean
        for group, title in GROUP_TITLES.items()
        for name, mean in data.get(group, {}).items()
    }


def amount(mean: float | None) -> str:
    return MISSING if mean is None else format(mean, ",.0f" if abs(mean) >= 100 else ".2f")


def games_played(results: AnyResult) -> str:
    talk = {"mute": " with talk muted", "shuffle": " with talk shuffled"}
    missing = len(results.get("missing_runs", ()))
    why = f" (incomplete: {plural(missing, 'run')} missing)" if missing else " (interrupted)"
    played = plural(results["games"], "game") + talk.get(results.get("talk", ""), "")
    return played if results["complete"] else played + why


def who(scores: Figures) -> str:
    """The policy's name, with any players that took parts of the game for it."""
    delegates = {part: each["player"] for part, each in scores.get("delegates", {}).items()}
    return shared_name(scores["policy"], delegates)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def scores(
    title: str, entries: Iterable[tuple[str, Figures]], shown: Sequence[str], corner: str = ""
) -> Sheet:
    """A row for each named entry, with the measures `shown`. The first gets its interval."""
    first, *others = shown
    rows = [
        [name, f"{each['games']:,}", value(each, first), interval(each, first)]
        + [value(each, measure) for measure in others]
        for name, each in entries
    ]
    return Sheet(title, (corner, "Games", *titles(first), "95% interval", *titles(*others)), rows)
