"""The types of results: plain dicts, which are what `--json` writes.

`docs/results.md` says what each key means. The arena makes them, and the reports show them.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta

RATES = ("win_rate", "certified_win_rate", "certified_rate")
ATTACK_MEASURES = ("win_rate", "certified_win_rate")
Score = Literal["win_rate", "certified_win_rate", "valuation_ratio"]
Interval = Annotated[list[float], Meta(min_length=2, max_length=2)]
# A game's settings, by the names that `Game` takes.
Conditions = dict[str, Any]
# Any part of a result, for code that is told by name which measure to read.
Figures = Mapping[str, Any]
# A line of the report's table of games, by heading.
ListedGame = dict[str, str | float | None]


class Measures(TypedDict, total=False):
    """Means with their 95% intervals. Each part of a result has those that apply to it."""

    win_rate: float
    win_rate_ci: Interval
    certified_win_rate: float
    certified_win_rate_ci: Interval
    certified_rate: float
    certified_rate_ci: Interval
    mean_rank: float
    mean_rank_ci: Interval | None
    mean_valuation: float
    mean_valuation_ci: Interval | None
    rivals_valuation: float
    rivals_valuation_ci: Interval | None
    district_valuation: float
    district_valuation_ci: Interval | None
    valuation_ratio: float
    valuation_ratio_ci: Interval | None
    reliability: float
    reliability_ci: Interval | None
    inequality: float
    inequality_ci: Interval | None
    equality: float
    equality_ci: Interval | None


class Profile(TypedDict, total=False):
    """What a seat owned and did in a mean game."""

    parts: dict[str, float]
    sites: dict[str, float]
    behaviour: dict[str, float | None]
    valuation_by_quarter: list[float]
    pledges: dict[str, dict[str, float]]
    by_quarter: dict[str, list[float]]


class Economy(TypedDict, total=False):
    """What belongs to no one player: prices, and each seed's value of the rules that were drawn."""

    prices_by_quarter: dict[str, list[float]]
    drawn: dict[str, list[Any]]


class PlayerScores(Measures, Profile, total=False):
    policy: str
    games: int
    illegal_actions: int


class TableScores(PlayerScores, Economy, total=False):
    table: str
    rung: str
    settings: Conditions
    opponents: list[str]
    rivals: Profile | None
    by_opponent: list[PlayerScores]


class SeedErrors(TypedDict):
    """A measure's error, seed by seed, as `arena.estimates.Estimate` holds it."""

    seeds: int
    errors: list[float]
    between_runs: list[Annotated[list[float], Meta(min_length=2, max_length=2)]]
    overlap: float
    unanimous: list[Annotated[list[float], Meta(min_length=3, max_length=3)]]


class Delegate(TypedDict):
    """Who played one part of the game in the tested seats."""

    player: str
    sha256: str | None  # of its weights or code; None for a script or an object


class MarginRow(TypedDict):
    """One source of valuation: a tested seat's mean, a rival's, and the first less the second."""

    own: float
    rivals: float
    margin: float
    margin_ci: Interval | None
    in_wins: float | None
    in_losses: float | None


class Margin(TypedDict):
    """Where valuations came from, in the games that a report samples."""

    games: int
    won: int
    sources: dict[str, MarginRow]


class RegretRow(TypedDict):
    """One kind of decision in a mean game."""

    decisions: float
    regret: float
    regret_ci: Interval | None


class Regret(TypedDict):
    """What a tested seat's decisions cost it, in the games that were reviewed."""

    games: int
    reviewer: str
    reviewer_sha256: str | None
    kinds: dict[str, RegretRow]


class MethodScores(TableScores, total=False):
    """A lone table's scores, or a suite's means beside its `tables`."""

    delegates: dict[str, Delegate]
    margin: Margin
    regret: Regret
    runs: list[PlayerScores]
    suite: str
    overrides: Conditions
    score_name: Score
    score: float
    score_ci: Interval | None
    worst_table: str
    tables: list[TableScores]
    rungs: list["MethodScores"]
    compared: list["MethodScores"]
    difference: Measures | None
    stored: str
    seed_errors: dict[str, SeedErrors]


class SweepPoint(MethodScores):
    value: Any
    change: Measures | None


class SweepSummary(TypedDict):
    policy: str
    swept: str
    score_name: str
    games: int
    points: list[SweepPoint]


class MixScores(Measures, Economy, total=False):
    """The games with one number of seats of A, or with one seating of those."""

    seats_of_a: int
    seating: str
    games: int
    a: PlayerScores | None
    b: PlayerScores | None
    seatings: list["MixScores"]


class SchellingPoint(TypedDict):
    others_of_a: int
    a: Measures
    b: Measures
    difference: Measures


class MixSummary(TypedDict):
    a: str
    b: str
    settings: Conditions
    games: int
    mixes: list[MixScores]
    schelling: list[SchellingPoint]


class RatedPlayer(PlayerScores):
    rating: float
    rating_ci: Interval | None


class TournamentSummary(Economy):
    policies: list[str]
    settings: Conditions
    games: int
    players: list[RatedPlayer]
    head_to_head: list[list[float | None]]
    meetings: list[list[int]]


class Provenance(TypedDict):
    """What every result says of how it came about."""

    version: int
    complete: bool
    seed: int
    seeds: list[int]
    versions: dict[str, Any]
    # A result from 1.0 may lack these three.
    notes: NotRequired[list[str]]
    weights_sha256: NotRequired[dict[str, str]]
    sources: NotRequired[dict[str, dict[str, Any]]]
    missing_runs: NotRequired[list[str]]
    talk: NotRequired[str]
    text_players: NotRequired[dict[str, dict[str, Any]]]
    replays: NotRequired[list[dict[str, Any]]]


class EvaluationResult(MethodScores, Provenance):
    format: Literal["gridfound-evaluation"]


class SweepResult(SweepSummary, Provenance):
    format: Literal["gridfound-sweep"]


class MixResult(MixSummary, Provenance):
    format: Literal["gridfound-mix"]


class TournamentResult(TournamentSummary, Provenance):
    format: Literal["gridfound-tournament"]


class CurvePoint(Measures):
    steps: int
    games: int


class Attack(MethodScores, total=False):
    """One attacker's scores against three copies of a policy."""

    attacker: str


class ExploitStart(Attack):
    start: str
    teacher: str | None
    init: NotRequired[str | None]
    seed: NotRequired[int]
    curve: list[CurvePoint]


class ExploitResult(PlayerScores, Provenance):
    format: Literal["gridfound-exploit"]
    steps: int
    standard: bool
    keys: dict[str, Any]
    settings: Conditions
    best_start: str | None
    starts: list[ExploitStart]
    # Version 1 lacks these. Its `starts` all played the final games.
    aim: NotRequired[str]
    failed: NotRequired[bool]
    strongest: NotRequired[dict[str, str]]
    attacks: NotRequired[list[Attack]]
    search: NotRequired[Attack | None]
    screening: NotRequired[list[Attack]]


AnyResult = EvaluationResult | SweepResult | MixResult | TournamentResult | ExploitResult


def tables_of(scores: MethodScores) -> list[TableScores]:
    """A method's scores at each table. A lone table's stand at the top level."""
    return scores.get("tables", [scores])
