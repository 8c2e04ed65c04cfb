"""The Python face of `gridfound evaluate`. Each function returns what `--json` writes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, overload

from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.notices import kept_notices

from ..results import EvaluationResult, MixResult, SweepResult, TournamentResult
from .commands import command_line
from .contest import Contest, R, Terms
from .entrants import Entrants
from .evaluation import Evaluation
from .matches import OPEN
from .methods import MethodLike, delegates_of, methods_of
from .mixes import Mix
from .outputs import Outputs
from .running import run_contest
from .suites import lone_table, read_suite
from .sweeps import Sweep
from .workers import Workers

C = TypeVar("C", bound=Contest[Any])
Opponents = Sequence[PlayerLike] | None
Delegates = Mapping[str, PlayerLike] | Sequence[str] | str | None
Swept = Mapping[str, Sequence[Any]]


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
        # Neither where the games are played, whose address may hold a secret, nor the outputs.
        self._repeated = more | {
            "games": games,
            "seed": seed,
            "talk": None if talk == OPEN else talk,
        }
        self._repeated |= {"trust_code": trust_code, "trust_pickle": trust_pickle}

    def evaluation(
        self,
        policy: MethodLike,
        opponents: Opponents,
        suite: PathLike | None,
        compare: Sequence[MethodLike],
        sweep: Swept | None,
        delegate: Delegates = None,
        review: int | None = None,
    ) -> Evaluation | Sweep:
        tested, *others = methods_of(policy, compare)
        delegates = delegates_of(delegate)
        given = self.settings | ({"delegate": delegates} if delegates else {})
        reviewed = review if self.outputs.report is not None and sweep is None else review or 0

        def plan(settings: dict[str, Any]) -> Evaluation:
            terms = dataclasses.replace(self.terms, talk=settings.pop("talk", self.terms.talk))
            parts = delegates_of(settings.pop("delegate", None))
            methods = [tested._replace(delegates=parts), *others]
            if suite is None:
                tables = lone_table(opponents, settings)
            elif opponents is not None or "charter" in settings:
                raise ValueError("a suite names its own opponents and charters, so leave those out")
            else:
                tables = read_suite(suite, settings, terms.entrants.trust_code)
            return Evaluation(methods, tables, terms).reviewing(reviewed)

        contest = plan(given) if sweep is None else Sweep(sweep, given, plan, self.terms)
        who = {"policy": policy, "delegate": delegates, "opponents": opponents, "suite": suite}
        return self._named(contest, **who, compare=compare or None, sweep=sweep, review=review)

    def mix(self, a: PlayerLike, b: PlayerLike) -> Mix:
        return self._named(Mix(a, b, Settings(**self.settings), self.terms), mix=[a, b])

    def tournament(self, policies: Sequence[PlayerLike]) -> Contest[TournamentResult]:
        if self.terms.recorded:
            raise ValueError("a tournament has no tested policy whose replays to keep")
        with needs("evaluate"):
            from .tournaments import Tournament

        contest = Tournament(policies, Settings(**self.settings), self.terms)
        return self._named(contest, tournament=policies)

    def _named(self, contest: C, **who: Any) -> C:
        contest.command = command_line(who | self._repeated)
        return contest

    def run(self, contest: Contest[R]) -> R:
        return run_contest(contest, self.workers, self.outputs)


@overload
def evaluate(
    policy: MethodLike, opponents: Opponents = None, *, sweep: None = None, **options: Any
) -> EvaluationResult: ...
@overload
def evaluate(
    policy: MethodLike, opponents: Opponents = None, *, sweep: Swept, **options: Any
) -> SweepResult: ...
def evaluate(
    policy: MethodLike,
    opponents: Opponents = None,
    *,
    suite: PathLike | None = None,
    compare: Sequence[MethodLike] = (),
    sweep: Swept | None = None,
    delegate: Delegates = None,
    review: int | None = None,
    **options: Any,
) -> EvaluationResult | SweepResult:
    """Score `policy` at one table, or on a suite. It fills the seats that `opponents` leave.

    A list of runs, or a folder of seeds, is scored as one method. Each of `compare` plays the same
    games, as does each value of `sweep`. `delegate`, such as `{"land": "veteran"}`, lets others
    play the `land`, `shift` or `market` part of the game for `policy`. `review` is how many of its
    games to review, for its regret by kind of decision.

    `options` are `games`, for each run at each table; `seed`; `workers`, for which None is every
    core; `ray`, a cluster's address; `talk`, `trust_pickle` and `trust_code`; the outputs `json`,
    `csv`, `by_quarter`, `report`, `replays`, `videos` and `transcripts`; and `Game`'s settings.
    """
    with kept_notices():
        asked = ContestOptions(**options)
        contest: Contest[Any] = asked.evaluation(
            policy, opponents, suite, compare, sweep, delegate, review
        )
        return asked.run(contest)


@kept_notices()
def mix(a: PlayerLike, b: PlayerLike, **options: Any) -> MixResult:
    """Play `games` games with each of 0 to 4 seats of `a` among `b`. See `evaluate`."""
    asked = ContestOptions(**options)
    return asked.run(asked.mix(a, b))


@kept_notices()
def tournament(policies: Sequence[PlayerLike], **options: Any) -> TournamentResult:
    """Rate `policies` against each other over `games` games in all. See `evaluate`."""
    asked = ContestOptions(**options)
    return asked.run(asked.tournament(policies))
