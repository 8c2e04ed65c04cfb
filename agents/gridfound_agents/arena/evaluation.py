"""An evaluation: methods on a suite's tables, all on the same seeds."""

import os
from collections.abc import Sequence
from dataclasses import replace

from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.notices import notice

from ..results import (
    EvaluationResult,
    MethodScores,
)
from .conditions import held_out_met
from .contest import Contest, Played, Terms
from .entrants import Entrant
from .margins import margin_of
from .matches import MAX_GAMES, Match
from .measures import with_intervals
from .methods import Method
from .regrets import REVIEWED_GAMES, pick_reviewed, regret_of
from .scoring import Scored, compared, score_suite, score_table
from .stored import seed_errors
from .suites import Suite, SuiteTable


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
            [[self._match(table, [run], method) for table in tables] for run in method.runs]
            for method in methods
        ]
        self._methods, self._names = methods, list(map(_name, methods, self._tested))
        self.delegates = self._delegates(methods[0], tables[0])
        self.missing_runs = tuple(run for method in methods for run in method.missing)
        self._check_runs()
        if any(len(method.runs) > 1 for method in methods):
            for name, runs in zip(self._names, self._tested, strict=True):
                for match in (match for run in runs for match in run):
                    match.labels["method"] = name
        if terms.recorded:
            for number, match in enumerate(self._tested[0][0], 1):
                match.shown_as = "" if suite.name is None else f"{number:02}-{match.name}"
        self.explained = [match for runs in self._tested for run in runs for match in run]
        self._references = [self._reference_matches(table) for table in tables]
        rows = (*(run for runs in self._tested for run in runs), *self._references)
        stored = [method.stored for method in methods if method.stored]
        self.read = [path for path in (suite.path, *(each.path for each in stored)) if path]
        super().__init__(terms, (match for row in rows for match in row), self.read)
        for each in stored:
            each.require_same_games(self, self._tested[0][0], suite.score)

    def reviewing(self, games: int | None) -> "Evaluation":
        """Have that many of the tested method's games reviewed. None is a few, where any can be."""
        matches = [match for run in self._tested[0] for match in run]
        pick_reviewed(matches, REVIEWED_GAMES if games is None else games)
        if games and not any(match.reviews for match in matches):
            raise ValueError("only the charters quick and full can be reviewed")
        return self

    def _match(
        self, table: SuiteTable, tested: Sequence[PlayerLike], method: Method | None = None
    ) -> Match:
        """The match at `table`, with one player for all the tested seats, or one for each."""
        specs, seats = [*tested, *table.opponents], SEATS - len(table.opponents)
        lineup = (*(place % len(tested) for place in range(seats)), *range(len(tested), len(specs)))
        first, *others = (self.terms.entrants.find(spec, table.settings) for spec in specs)
        entrants = first.delegating(self._delegates(method, table) if method else {}), *others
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

    def _delegates(self, method: Method, table: SuiteTable) -> dict[str, Entrant]:
        find = self.terms.entrants.find
        return {part: find(each, table.settings) for part, each in method.delegates.items()}

    def _reference_matches(self, table: SuiteTable) -> list[Match]:
        """The same games, with the scripted founders taking each tested seat in turn."""
        if self.suite.score != "valuation_ratio":
            return []
        founders, seats = table.settings.ruleset.default_table * 2, SEATS - len(table.opponents)
        stand_ins = dict.fromkeys(founders[first : first + seats] for first in range(SEATS))
        matches = (self._match(table, each) for each in stand_ins)
        return [replace(match, detailed=False, by_quarter=False) for match in matches]

    def _check_runs(self) -> None:
        methods = [[run[0].entrants[0].holder for run in runs] for runs in self._tested]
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
        # The name of each method that was trained, and whether one run stands for it.
        trained = [(runs[0].name, len(runs) == 1) for runs in methods if runs and runs[0].is_a_run]
        stored = (method.stored for method in self._methods if method.stored)
        trained += [(each.name, each.runs == 1) for each in stored if each.was_trained]
        if len(trained := list(dict.fromkeys(trained))) > 1 and (
            alone := [name for name, is_alone in trained if is_alone]
        ):
            notice(
                f"one run stands for {' and for '.join(alone)}, so differences leave out the luck "
                "of training. To compare methods, train each with --seeds"
            )

    def summary(self, played: Played) -> MethodScores | None:
        first, *others = self.scores(played)
        if first is None:
            return None
        return {**compared(first, others), "seed_errors": seed_errors(first.estimates)}

    def scores(self, played: Played) -> list[Scored | None]:
        """Each method's scores, or None where it has finished no table."""
        return [self._score_method(index, played) for index in range(len(self._methods))]

    def _score_method(self, index: int, played: Played) -> Scored | None:
        if stored := self._methods[index].stored:
            return stored.scored()
        name, every = self._names[index], self._tested[index]
        runs = [run for run in every if any(match in played for match in run)]
        columns = zip(self.suite.tables, self._references, *runs, strict=True)
        tables = [
            score_table(table, matches, references, played)
            for table, references, *matches in columns
            if matches and all(each in played for each in (*matches, *references))
        ]
        if not tables:
            return None
        scored = tables[0] if self.suite.name is None else score_suite(self.suite, tables)
        data: MethodScores = {"policy": name, **scored.data}
        if self._methods[index].delegates:
            data["delegates"] = {
                part: {"player": each.name, "sha256": each.stored.sha256 if each.stored else None}
                for part, each in self.delegates.items()
            }
        if margin := margin_of([[played[m] for m in run if m in played] for run in runs]):
            data["margin"] = margin
        if regret := regret_of([match for run in runs for match in run]):
            data["regret"] = regret
        if len(every) > 1 or self._methods[index].missing:
            data["runs"] = [
                {
                    "policy": run[0].entrants[0].holder.name,
                    "games": sum(len(played[each]["seed"]) for each in run if each in played),
                    **with_intervals(found),
                }
                for run, found in zip(runs, scored.by_run, strict=True)
            ]
        return Scored(data, scored.by_run)


def _name(method: Method, runs: Sequence[Sequence[Match]]) -> str:
    return method.folder or " + ".join(run[0].entrants[0].holder.name for run in runs)
