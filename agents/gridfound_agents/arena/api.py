"""The Python face of `gridfound evaluate`. Each function returns what `--json` writes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.notices import kept_notices

from .contest import Contest, Terms
from .entrants import Entrants
from .evaluation import Evaluation
from .matches import OPEN
from .measures import Data
from .methods import MethodLike, methods_of
from .mixes import Mix
from .outputs import Outputs
from .running import run_contest
from .suites import lone_table, read_suite
from .sweeps import Sweep
from .workers import Workers


class ContestOptions:
    """The keywords that every contest takes. All others are the game's settings."""

    def __init__(
        self,
        /,
        games: int | None = None,
        seed: int = 0,
        workers: int | None = 1,
        ray: str | None = None,
        trust_pickle: bool = False,
        trust_code: bool = False,
        talk: str = OPEN,
        **more: Any,
    ) -> None:
        files = [each.name for each in dataclasses.fields(Outputs)]
        self.outputs = Outputs(**{name: more.pop(name) for name in files if name in more})
        self.workers, self.settings = Workers(workers, ray), more
        entrants = Entrants(trust_pickle, trust_code)
        kept = self.outputs.replays is not None, self.outputs.by_quarter is not None
        self.terms = Terms(games, seed, entrants, *kept, talk)

    def evaluation(
        self,
        policy: MethodLike,
        opponents: Sequence[PlayerLike] | None,
        suite: PathLike | None,
        compare: Sequence[MethodLike],
        sweep: Mapping[str, Sequence[Any]] | None,
    ) -> Contest:
        methods = methods_of(policy, compare)

        def plan(settings: dict[str, Any]) -> Evaluation:
            terms = dataclasses.replace(self.terms, talk=settings.pop("talk", self.terms.talk))
            if suite is None:
                return Evaluation(methods, lone_table(opponents, settings), terms)
            if opponents is not None or "charter" in settings:
                raise ValueError("a suite names its own opponents and charters, so leave those out")
            return Evaluation(methods, read_suite(suite, settings), terms)

        if sweep is None:
            return plan(self.settings)
        return Sweep(sweep, self.settings, plan, self.terms)

    def mix(self, a: PlayerLike, b: PlayerLike) -> Contest:
        return Mix(a, b, Settings(**self.settings), self.terms)

    def tournament(self, policies: Sequence[PlayerLike]) -> Contest:
        if self.terms.recorded:
            raise ValueError("a tournament has no tested policy whose replays to keep")
        with needs("evaluate"):
            from .tournaments import Tournament

        return Tournament(policies, Settings(**self.settings), self.terms)

    def run(self, contest: Contest) -> Data:
        return run_contest(contest, self.workers, self.outputs)


@kept_notices()
def evaluate(
    policy: MethodLike,
    opponents: Sequence[PlayerLike] | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    suite: PathLike | None = None,
    compare: Sequence[MethodLike] = (),
    sweep: Mapping[str, Sequence[Any]] | None = None,
    workers: int | None = 1,
    ray: str | None = None,
    **more: Any,
) -> Data:
    """Score `policy` at one table, or on a suite. It fills the seats that `opponents` leave.

    A list of runs, or a folder of seeds, is scored as one method. `games` is for each run at each
    table. Each of `compare` plays the same games, as does each value of `sweep`. `workers=None`
    uses every core, and `ray` is a cluster's address.

    `more` holds the settings of `Game`; `talk`, `trust_pickle` and `trust_code`; and the outputs
    `json`, `csv`, `by_quarter`, `report`, `replays`, `videos` and `transcripts`.
    """
    options = ContestOptions(games, seed, workers, ray, **more)
    return options.run(options.evaluation(policy, opponents, suite, compare, sweep))


@kept_notices()
def mix(
    a: PlayerLike,
    b: PlayerLike,
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = 1,
    ray: str | None = None,
    **more: Any,
) -> Data:
    """Play `games` games with each of 0 to 4 seats of `a` among `b`. See `evaluate`."""
    options = ContestOptions(games, seed, workers, ray, **more)
    return options.run(options.mix(a, b))


@kept_notices()
def tournament(
    policies: Sequence[PlayerLike],
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = 1,
    ray: str | None = None,
    **more: Any,
) -> Data:
    """Rate `policies` against each other over `games` games in all. See `evaluate`."""
    options = ContestOptions(games, seed, workers, ray, **more)
    return options.run(options.tournament(policies))
