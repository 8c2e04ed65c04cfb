"""The Python face of `gridfound evaluate`. Each function returns what `--json` writes."""

import platform
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Protocol

from gridfound_env import __version__
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import MAX_SEED, flag, whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike

from .entrants import Entrants
from .evaluation import Evaluation, Played
from .matches import Match
from .measures import Data
from .suites import lone_table, read_suite
from .workers import Ledger, Workers

FORMAT_VERSION = 1


class Contest(Protocol):
    """An evaluation or a tournament: some matches, and a way to sum them up."""

    kind: str
    seed: int
    entrants: Entrants
    matches: list[Match]

    def results(self, played: Played) -> Data | None: ...


def evaluate(
    policy: PlayerLike,
    opponents: Sequence[PlayerLike] | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    suite: PathLike | None = None,
    compare: Sequence[PlayerLike] = (),
    workers: int | None = 1,
    ray: str | None = None,
    trust_pickle: bool = False,
    **settings: Any,
) -> Data:
    """Score `policy` at one table, or on a suite. It fills the seats that `opponents` leave.

    `games` is for each table. Each of `compare` plays the same games. `workers=None` uses every
    core, and `ray` is a cluster's address. `settings` are those of `Game`.
    """
    contest = plan_evaluation(
        policy, opponents, games, seed, suite, compare, trust_pickle, settings
    )
    return _run(contest, Workers(workers, ray))


def tournament(
    policies: Sequence[PlayerLike],
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = 1,
    ray: str | None = None,
    trust_pickle: bool = False,
    **settings: Any,
) -> Data:
    """Rate `policies` against each other over `games` games in all."""
    return _run(
        plan_tournament(policies, games, seed, trust_pickle, settings), Workers(workers, ray)
    )


def plan_evaluation(
    policy: PlayerLike,
    opponents: Sequence[PlayerLike] | None,
    games: int | None,
    seed: int,
    suite: PathLike | None,
    compare: Sequence[PlayerLike],
    trust_pickle: bool,
    settings: dict[str, Any],
    recorded: bool = False,
) -> Evaluation:
    if suite is not None and (opponents is not None or "charter" in settings):
        raise ValueError("a suite names its own opponents and charters, so leave those out")
    if not isinstance(compare, list | tuple):
        raise ValueError(f"compare must be a list of players, not {compare!r}")
    tables = lone_table(opponents, settings) if suite is None else read_suite(suite, settings)
    return Evaluation([policy, *compare], tables, games, *_common(seed, trust_pickle), recorded)


def plan_tournament(
    policies: Sequence[PlayerLike],
    games: int | None,
    seed: int,
    trust_pickle: bool,
    settings: dict[str, Any],
) -> Contest:
    with needs("evaluate"):
        from .tournaments import Tournament

    return Tournament(policies, Settings(**settings), games, *_common(seed, trust_pickle))


def _common(seed: int, trust_pickle: bool) -> tuple[int, Entrants]:
    return whole(seed, "seed", 0, MAX_SEED), Entrants(flag(trust_pickle, "trust_pickle"))


def _run(contest: Contest, workers: Workers) -> Data:
    ledger = Ledger(contest.matches)
    ledger.play(workers)
    results = results_of(contest, ledger.outcomes())
    assert results is not None
    return results


def results_of(contest: Contest, played: Played) -> Data | None:
    """The results, and all that is needed to repeat them. None if too little was played."""
    results = contest.results(played)
    if results is None:
        return None
    matches = contest.matches
    finished = sum(len(outcomes["seed"]) for outcomes in played.values())
    libraries = ["numpy", "numba", *(["torch"] if "torch" in sys.modules else [])]
    return {
        "format": f"gridfound-{contest.kind}",
        "version": FORMAT_VERSION,
        "complete": finished == sum(match.games for match in matches),
        **results,
        "seed": contest.seed,
        "seeds": max(matches, key=lambda match: match.games / match.rotations).seeds,
        "weights_sha256": contest.entrants.digests(),
        "versions": {
            "gridfound": __version__,
            "environments": sorted({match.settings.ruleset.env_id for match in matches}),
            "python": platform.python_version(),
            **{library: version(library) for library in libraries},
        },
    }
