"""Scoring methods on a suite's tables, and comparing them on the same seeds."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.notices import notice

from ..results import (
    EvaluationResult,
    Figures,
    Measures,
    MethodScores,
    PlayerScores,
)
from ..results.conditions import conditions_of
from .conditions import held_out_met
from .contest import Contest, Played, Terms
from .estimates import Estimate, across_runs, average
from .matches import MAX_GAMES, Match
from .measures import counts, economy, estimates, mean_of, profile, with_intervals
from .methods import Method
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


class Evaluation(Contest[EvaluationResult]):
    """The matches that score each of `methods`. In every one, entrant 0 is the tested run."""

    kind = "evaluation"

    def __init__(self, methods: Sequence[Method], suite: Suite, terms: Terms) -> None:
        self.suite, self.terms = suite, terms
        tables = suite.tables
        if terms.games is not None:
            games = whole(terms.games, "games", 1, MAX_GAMES)
            tables = tuple(replace(table, games=games) for table in tables)
        # [method][run][table]
        self._tested = [
            [[self._match(table, [run]) for table in tables] for run in method.runs]
            for method in methods
        ]
        self._methods, self._names = methods, list(map(_name, methods, self._tested))
        self.missing_runs = tuple(run for method in methods for run in method.missing)
        self._check_runs()
        if any(len(method.runs) > 1 for method in methods):
            for name, runs in zip(self._names, self._tested, strict=True):
                for match in (match for run in runs for match in run):
                    match.labels["method"] = name
        if terms.recorded:
            for number, match in enumerate(self._tested[0][0], 1):
                match.shown_as = "" if suite.name is None else f"{number:02}-{match.name}"
        self._references = [self._reference_matches(table) for table in tables]
        rows = (*(run for runs in self._tested for run in runs), *self._references)
        super().__init__(terms, (match for row in rows for match in row), suite.path)

    def _match(self, table: SuiteTable, tested: Sequence[PlayerLike]) -> Match:
        """The match at `table`, with one player for all the tested seats, or one for each."""
        specs, seats = [*tested, *table.opponents], SEATS - len(table.opponents)
        lineup = (*(place % len(tested) for place in range(seats)), *range(len(tested), len(specs)))
        entrants = tuple(self.terms.entrants.find(spec, table.settings) for spec in specs)
        return Match(
            table.name,
            table.settings,
            entrants,
            (lineup,),
            table.games,
            self.terms.seed,
            # With no opponents, turning the table would only play the same game again.
            rotations=SEATS if table.opponents else 1,
            has_tested_policy=True,
            by_quarter=self.terms.by_quarter,
        )

    def _reference_matches(self, table: SuiteTable) -> list[Match]:
        """The same games, with the scripted founders taking each tested seat in turn."""
        if self.suite.score != "valuation_ratio":
            return []
        founders, seats = table.settings.ruleset.default_table * 2, SEATS - len(table.opponents)
        stand_ins = dict.fromkeys(founders[first : first + seats] for first in range(SEATS))
        matches = (self._match(table, each) for each in stand_ins)
        return [replace(match, detailed=False, by_quarter=False) for match in matches]

    def _check_runs(self) -> None:
        methods = [[run[0].entrants[0] for run in runs] for runs in self._tested]
        for runs in methods:
            places = [
                os.path.realpath(each.source.file or "") if each.is_a_run else each for each in runs
            ]
            for run, place in zip(runs, places, strict=True):
                if places.count(place) > 1:
                    raise ValueError(f"{run.name} is listed twice, and a run counts only once")
        rivals = {each.name for match in self._tested[0][0] for each in match.entrants[1:]}
        for run in (run for runs in methods for run in runs if run.is_a_run):
            if run.source.file and (met := sorted(held_out_met(run.source.file) & rivals)):
                notice(
                    f"{run.name} met {' and '.join(met)} in training, so its score here is not "
                    "against held-out rivals"
                )
        alone = [runs[0].name for runs in methods if len(runs) == 1 and runs[0].is_a_run]
        if alone and sum(runs[0].is_a_run for runs in methods) > 1:
            notice(
                f"one run stands for {' and for '.join(alone)}, so differences leave out the luck "
                "of training. To compare methods, train each with --seeds"
            )

    def summary(self, played: Played) -> MethodScores | None:
        first, *others = self.scores(played)
        if first is None or not others:
            return first.data if first else None
        compared: list[MethodScores] = [
            {**other.data, "difference": difference(first, other)} for other in others if other
        ]
        return {**first.data, "compared": compared}

    def scores(self, played: Played) -> list[Scored | None]:
        """Each method's scores, or None where it has finished no table."""
        return [self._score_method(index, played) for index in range(len(self._methods))]

    def _score_method(self, index: int, played: Played) -> Scored | None:
        name, every = self._names[index], self._tested[index]
        runs = [run for run in every if any(match in played for match in run)]
        columns = zip(self.suite.tables, self._references, *runs, strict=True)
        tables = [
            _score_table(table, matches, references, played)
            for table, references, *matches in columns
            if matches and all(each in played for each in (*matches, *references))
        ]
        if not tables:
            return None
        scored = tables[0] if self.suite.name is None else self._score_suite(tables)
        data: MethodScores = {"policy": name, **scored.data}
        if len(every) > 1 or self._methods[index].missing:
            data["runs"] = [
                {
                    "policy": run[0].entrants[0].name,
                    "games": sum(len(played[each]["seed"]) for each in run if each in played),
                    **with_intervals(found),
                }
                for run, found in zip(runs, scored.by_run, strict=True)
            ]
        return Scored(data, scored.by_run)

    def _score_suite(self, tables: Sequence[Scored]) -> Scored:
        whole_suite, score = _mean_of_tables(tables), self.suite.score
        worst = min(tables, key=lambda table: table.data[score])
        means: Figures = whole_suite.data
        data: MethodScores = {
            "suite": str(self.suite.name),
            "overrides": self.suite.overrides,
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


def _name(method: Method, runs: Sequence[Sequence[Match]]) -> str:
    return method.folder or " + ".join(run[0].entrants[0].name for run in runs)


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


def _score_table(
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


def difference(first: Scored, other: Scored) -> Measures | None:
    """The first less the other, unless an interruption left them with different tables."""
    if not _have_the_same_tables(first, other):
        return None
    mine, theirs = first.estimates, other.estimates
    return with_intervals({name: mine[name] - theirs[name] for name in mine}, are_differences=True)


def change(first: Scored, other: Scored) -> Measures | None:
    """The same, for one method under two conditions. Each run is set against itself."""
    runs = [[each["policy"] for each in side.data.get("runs", ())] for side in (first, other)]
    if runs[0] != runs[1] or not _have_the_same_tables(first, other):
        return None
    gaps = [
        {name: mine[name] - theirs[name] for name in mine if name in theirs}
        for mine, theirs in zip(first.by_run, other.by_run, strict=True)
    ]
    return with_intervals(_pooled(gaps), are_differences=True)


def _have_the_same_tables(first: Scored, other: Scored) -> bool:
    mine, theirs = ([t["table"] for t in side.data.get("tables", ())] for side in (first, other))
    return mine == theirs
