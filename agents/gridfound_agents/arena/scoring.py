"""A method's scores at a table and on a suite, and the differences between methods."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from gridfound_env.core.board import SEATS

from ..results import (
    Figures,
    Measures,
    MethodScores,
    PlayerScores,
    tables_of,
)
from ..results.conditions import conditions_of
from .contest import Played
from .estimates import Estimate, across_runs, average
from .matches import Match
from .measures import counts, economy, estimates, mean_of, profile, with_intervals
from .outcomes import Outcomes, joined
from .suites import Suite, SuiteTable

Estimates = dict[str, Estimate]


@dataclass(frozen=True)
class Scored:
    """A method's results at one table or several."""

    data: MethodScores
    by_run: list[Estimates]

    @property
    def estimates(self) -> Estimates:
        return _pooled(self.by_run)


def score_suite(suite: Suite, tables: Sequence[Scored]) -> Scored:
    """A method's means over a suite's tables, and over each rung's."""
    whole_suite, score = _mean_of_tables(tables), suite.score
    worst = min(tables, key=lambda table: table.data[score])
    means: Figures = whole_suite.data
    data: MethodScores = {
        "suite": str(suite.name),
        "overrides": suite.overrides,
        "score_name": score,
        "score": means[score],
        "score_ci": means[f"{score}_ci"],
        "worst_table": worst.data["table"],
        **whole_suite.data,
        "tables": [table.data for table in tables],
    }
    rungs: dict[str, list[Scored]] = {}
    for table in tables:
        if "rung" in table.data:
            rungs.setdefault(table.data["rung"], []).append(table)
    if rungs:
        data["rungs"] = [{"rung": name, **_mean_of_tables(rungs[name]).data} for name in rungs]
    return Scored(data, whole_suite.by_run)


def _pooled(by_run: Sequence[Mapping[str, Estimate]]) -> Estimates:
    return {name: across_runs([run[name] for run in by_run]) for name in by_run[0]}


def _mean_of_tables(tables: Sequence[Scored]) -> Scored:
    by_run = [
        {
            name: average([table[name] for table in run])
            for name in run[0]
            if all(name in table for table in run)
        }
        for run in zip(*(table.by_run for table in tables), strict=True)
    ]
    games = sum(each.data["games"] for each in tables)
    illegal = sum(each.data["illegal_actions"] for each in tables)
    means = with_intervals(_pooled(by_run))
    return Scored({"games": games, "illegal_actions": illegal, **means}, by_run)


def score_table(
    table: SuiteTable, matches: Sequence[Match], references: Sequence[Match], played: Played
) -> Scored:
    """A method's scores at one table, from a match for each of its runs."""
    runs, rivals = [played[match] for match in matches], matches[0].entrants[1:]
    by_run = [estimates(run, run["seated"] == 0) for run in runs]
    if references:
        par = _par(table, [played[each] for each in references])
        for found in by_run:
            found["valuation_ratio"] = found["mean_valuation"] / par
    outcomes = joined(runs)
    mine = outcomes["seated"] == 0
    data: MethodScores = {
        "table": table.name,
        "settings": conditions_of(table.settings),
        "opponents": [entrant.name for entrant in rivals],
        **counts(outcomes, mine),
        **with_intervals(_pooled(by_run)),
        **profile(outcomes, mine),
        "rivals": None if mine.all() else profile(outcomes, ~mine),
        "by_opponent": [_opponent(each.name, runs, at) for at, each in enumerate(rivals, 1)],
        **economy(outcomes),
    }
    if table.rung:
        data["rung"] = table.rung
    return Scored(data, by_run)


def _par(table: SuiteTable, references: Sequence[Outcomes]) -> Estimate:
    seats = SEATS - len(table.opponents)
    par = average([mean_of(each, each["valuation"], each["seated"] < seats) for each in references])
    if not par.value:
        raise ValueError(f"the scripted founders are worth nothing at the table {table.name}")
    return par


def _opponent(name: str, runs: Sequence[Outcomes], entrant: int) -> PlayerScores:
    found = _pooled([estimates(run, run["seated"] == entrant) for run in runs])
    return {"policy": name, **with_intervals({n: found[n] for n in ("win_rate", "mean_valuation")})}


def compared(first: Scored, others: Sequence[Scored | None]) -> MethodScores:
    """The first method's scores, with those of the others that have any."""
    entries: list[MethodScores] = [
        {**other.data, "difference": _difference(first, other)} for other in others if other
    ]
    return {**first.data, "compared": entries} if others else first.data


def _difference(first: Scored, other: Scored) -> Measures | None:
    """The first less the other, unless an interruption left them with different tables."""
    if not _have_the_same_tables(first, other):
        return None
    # The luck of its training is on both sides.
    if "stored" not in other.data and _runs(first) == _runs(other):
        return change(first, other)
    mine = first.estimates
    if not other.by_run:
        return _unpaired(first.data, other.data, [name for name in mine if name in other.data])
    theirs = other.estimates
    gaps = {name: mine[name] - theirs[name] for name in mine if name in theirs}
    return with_intervals(gaps, are_differences=True)


def _unpaired(first: Figures, other: Figures, names: Sequence[str]) -> Measures:
    """Differences from the two sides' own intervals, by Newcombe's method."""
    found: dict[str, object] = {}
    for name in names:
        a, b, ours, theirs = first[name], other[name], first[f"{name}_ci"], other.get(f"{name}_ci")
        found[name], found[f"{name}_ci"] = a - b, None
        if ours and theirs:
            down, up = (
                math.dist((a, b), (ours[0], theirs[1])),
                math.dist((a, b), (ours[1], theirs[0])),
            )
            found[f"{name}_ci"] = [a - b - down, a - b + up]
    return cast(Measures, found)


def change(first: Scored, other: Scored) -> Measures | None:
    """The same, for one method under two conditions. Each run is set against itself."""
    if _runs(first) != _runs(other) or not _have_the_same_tables(first, other):
        return None
    gaps = [
        {name: mine[name] - theirs[name] for name in mine if name in theirs}
        for mine, theirs in zip(first.by_run, other.by_run, strict=True)
    ]
    return with_intervals(_pooled(gaps), are_differences=True)


def _runs(scored: Scored) -> list[str]:
    return [each["policy"] for each in scored.data.get("runs", [scored.data])]


def _have_the_same_tables(first: Scored, other: Scored) -> bool:
    mine, theirs = ([each["table"] for each in tables_of(side.data)] for side in (first, other))
    return mine == theirs
