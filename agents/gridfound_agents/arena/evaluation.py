"""Scoring policies on a suite's tables, and comparing them on the same seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import whole

from .entrants import Entrants
from .estimates import Estimate, average
from .matches import MAX_GAMES, Match
from .measures import Data, counts, estimates, mean_of, prices_by_quarter, profile, with_intervals
from .outcomes import Outcomes
from .suites import Suite, Table

Played = Mapping[Match, Outcomes]


@dataclass(frozen=True)
class _Scored:
    data: Data
    estimates: dict[str, Estimate]


class Evaluation:
    """The matches that score each of `policies`. In every one, entrant 0 is the tested policy."""

    kind = "evaluation"

    def __init__(
        self,
        policies: Sequence[PlayerLike],
        suite: Suite,
        games: int | None,
        seed: int,
        entrants: Entrants,
        recorded: bool = False,
    ) -> None:
        self.suite, self.seed, self.entrants = suite, seed, entrants
        tables = suite.tables
        if games is not None:
            games = whole(games, "games", 1, MAX_GAMES)
            tables = tuple(replace(table, games=games) for table in tables)
        # [policy][table]
        self.tested = [[self._match(table, [policy]) for table in tables] for policy in policies]
        self.tested[0] = [replace(match, recorded=recorded) for match in self.tested[0]]
        self._references = [self._reference_matches(table) for table in tables]
        self.matches = [match for row in (*self.tested, *self._references) for match in row]

    def _match(self, table: Table, tested: Sequence[PlayerLike]) -> Match:
        """`tested` holds one player for all the tested seats, or one for each."""
        specs, seats = [*tested, *table.opponents], SEATS - len(table.opponents)
        lineup = (*(place % len(tested) for place in range(seats)), *range(len(tested), len(specs)))
        entrants = tuple(self.entrants.find(spec, table.settings) for spec in specs)
        # With no opponents, turning the table would only play the same game again.
        rotations = SEATS if table.opponents else 1
        return Match(
            table.name, table.settings, entrants, (lineup,), table.games, self.seed, rotations
        )

    def _reference_matches(self, table: Table) -> list[Match]:
        """The same games, with the scripted founders taking each tested seat in turn."""
        if self.suite.score != "valuation_ratio":
            return []
        founders, seats = table.settings.ruleset.default_table * 2, SEATS - len(table.opponents)
        stand_ins = dict.fromkeys(founders[first : first + seats] for first in range(SEATS))
        return [replace(self._match(table, each), detailed=False) for each in stand_ins]

    def results(self, played: Played) -> Data | None:
        """None if the first policy has finished no table."""
        first, *others = (self._score_policy(row, played) for row in self.tested)
        if first is None:
            return None
        compared = [other.data | _difference(first, other) for other in others if other]
        return first.data | ({"compared": compared} if others else {})

    def _score_policy(self, row: Sequence[Match], played: Played) -> _Scored | None:
        tables = [
            _score_table(match, references, played)
            for match, references in zip(row, self._references, strict=True)
            if all(each in played for each in (match, *references))
        ]
        if not tables:
            return None
        policy = {"policy": row[0].entrants[0].name}
        if self.suite.name is None:
            return _Scored(policy | tables[0].data, tables[0].estimates)
        means = {
            name: average([table.estimates[name] for table in tables])
            for name in tables[0].estimates
            if all(name in table.estimates for table in tables)
        }
        overall, score = with_intervals(means), self.suite.score
        data = {
            **policy,
            "suite": self.suite.name,
            "score_name": score,
            "score": overall[score],
            "score_ci": overall[f"{score}_ci"],
            "worst_table": min(tables, key=lambda table: table.data[score]).data["table"],
            "games": sum(table.data["games"] for table in tables),
            "illegal_actions": sum(table.data["illegal_actions"] for table in tables),
            **overall,
            "tables": [table.data for table in tables],
        }
        return _Scored(data, means)


def _score_table(match: Match, references: Sequence[Match], played: Played) -> _Scored:
    outcomes, seats = played[match], match.lineups[0].count(0)
    mine = outcomes["seated"] == 0
    found = estimates(outcomes, mine)
    if references:
        par = average(
            [
                mean_of(games, games["valuation"], games["seated"] < seats)
                for games in (played[each] for each in references)
            ]
        )
        if not par.value:
            raise ValueError(f"the scripted founders are worth nothing at the table {match.name}")
        found["valuation_ratio"] = found["mean_valuation"] / par
    data = {
        "table": match.name,
        "settings": match.settings.of_play(),
        "opponents": [entrant.name for entrant in match.entrants[1:]],
        **counts(outcomes, mine),
        **with_intervals(found),
        **profile(outcomes, mine),
        "rivals": None if mine.all() else profile(outcomes, ~mine),
        "by_opponent": [_opponent(match, outcomes, each) for each in range(1, len(match.entrants))],
        "prices_by_quarter": prices_by_quarter(outcomes),
    }
    return _Scored(data, found)


def _opponent(match: Match, outcomes: Outcomes, entrant: int) -> Data:
    found = estimates(outcomes, outcomes["seated"] == entrant)
    returns = {name: found[name] for name in ("win_rate", "mean_valuation")}
    return {"policy": match.entrants[entrant].name, **with_intervals(returns)}


def _difference(first: _Scored, other: _Scored) -> Data:
    """The first policy less the other, unless an interruption left them with different tables."""
    mine, theirs = ([each["table"] for each in tables_of(side.data)] for side in (first, other))
    if mine != theirs:
        return {"difference": None}
    gaps = {name: first.estimates[name] - other.estimates[name] for name in first.estimates}
    return {"difference": with_intervals(gaps, are_differences=True)}


def tables_of(results: Data) -> list[Data]:
    """A policy's results at each table. A lone table's stand at the top level."""
    return results.get("tables", [results])
