"""Scoring a method's weights on the ladder, at each of the track's points."""

import os
import platform
import warnings
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from gridfound_env import __version__
from gridfound_env.plumbing.checks import MAX_SEED, whole
from gridfound_env.plumbing.documents import read_toml
from gridfound_env.plumbing.files import PathLike, real_path, user_path
from gridfound_env.plumbing.names import listed_seeds, seed_folder
from gridfound_env.plumbing.notices import Notice, kept_notices, notice

from ..arena.contest import Terms as ContestTerms
from ..arena.entrants import Entrants
from ..arena.evaluation import Evaluation
from ..arena.kept import KeptGames
from ..arena.matches import MAX_GAMES, Match
from ..arena.measures import estimates
from ..arena.methods import Method
from ..arena.outputs import Progress, no_progress
from ..arena.suites import read_suite
from ..arena.workers import MatchRunner, Workers
from ..config import CONFIGS
from ..results.conditions import conditions_of, described
from ..weights import milestone
from .rows import MAX_RUNS, MEASURES, Row, RunScores, Terms, checked_name

BUDGET, POINTS, SEEDS = 10_000_000, 10, 5
# At each table. The last point's are the first of those that `evaluate --suite ladder` plays.
LAST_GAMES, EARLIER_GAMES = 200, 20
LADDER = CONFIGS / "suites" / "ladder.toml"
SEED, STEPS = "{seed}", "{steps}"


class Scoring:
    """A method's games. All that can be refused is refused as it is made, before any is played."""

    def __init__(
        self,
        method: PathLike,
        name: str | None = None,
        seeds: Sequence[int] | None = None,
        steps: int = BUDGET,
        games: int = LAST_GAMES,
        trust_code: bool = False,
        trust_pickle: bool = False,
    ) -> None:
        if whole(steps, "steps", POINTS, 10**12) % POINTS:
            raise ValueError(f"steps must be a multiple of {POINTS}, since it has as many points")
        points = [int(steps) // POINTS * number for number in range(1, POINTS + 1)]
        last = whole(games, "games", 1, MAX_GAMES)
        counts = [min(EARLIER_GAMES, last)] * (POINTS - 1) + [last]
        method, self._entrants = os.fspath(method), Entrants(trust_pickle, trust_code)
        if STEPS in method and name is None:
            raise ValueError("a pattern has no name to give its row, so give one with --name")
        self._name = checked_name(real_path(method).name if name is None else name)
        self._players = (_by_pattern if STEPS in method else _in_folder)(method, seeds, points)
        suite = read_suite(LADDER, {})
        with kept_notices() as notes, warnings.catch_warnings(action="ignore", category=Notice):
            earlier = len(notes)
            # [run][point][table]
            self._matches = [
                [
                    Evaluation(
                        [Method((each,))], suite, ContestTerms(n, seed, self._entrants)
                    ).matches
                    for each, n, seed in zip(run, counts, _seeds_of_games(place), strict=True)
                ]
                for place, run in enumerate(self._players.values())
            ]
            found, notes[earlier:] = notes[earlier:], []
        self._notes = list(dict.fromkeys(map(self._of_the_method, found)))
        if not all(point[0].entrants[0].player.orders for run in self._matches for point in run):
            self._notes.append(
                f"{self._name} plays by actions, so its steps are not those of orders"
            )
        if len(self._players) < SEEDS:
            self._notes.append(
                f"{self._name} has {len(self._players)} of the track's {SEEDS} seeds"
            )
        unscored = [RunScores(seed, [], [], [], []) for seed in self._players]
        self.blank = Row(self._name, self._terms(points, counts), unscored)

    def _of_the_method(self, note: str) -> str:
        """What is said of one file is said of fifty, so it is said once, of the method."""
        names = (each for run in self._players.values() for each in run)
        return next((self._name + note[len(n) :] for n in names if note.startswith(f"{n} ")), note)

    def _terms(self, points: list[int], counts: list[int]) -> Terms:
        tables, digests = self._matches[0][0], self._entrants.digests()
        rivals = [
            ", ".join(
                f"{e.name} {digests.get(e.name, '')[:16]}".strip() for e in match.entrants[1:]
            )
            for match in tables
        ]
        rules = [described(conditions_of(match.settings)) for match in tables]
        environments = sorted({match.settings.ruleset.env_id for match in tables})
        return Terms(
            points, counts, 0, [match.name for match in tables], rules, rivals, environments
        )

    def files(self) -> list[Path]:
        """All that was read, which no output may replace."""
        return self._entrants.files()

    def play(self, workers: Workers, kept: Path | None, progress: Progress = no_progress) -> Row:
        """Games that the folder `kept` holds are not played again."""
        matches = [match for run in self._matches for point in run for match in point]
        for match in matches:
            match.detailed = False
        for note in self._notes:
            notice(note)
        runner = MatchRunner(matches, KeptGames(kept) if kept else None)
        try:
            with progress("Playing", sum(match.games for match in matches)) as advance:
                runner.play(workers, advance)
        finally:
            self._entrants.close()
        played, digests, runs = runner.outcomes(), self._entrants.digests(), []
        for seed, run in zip(self._players, self._matches, strict=True):
            found = [[_rates(played[match]) for match in point] for point in run]
            rates = {m: [[table[m] for table in point] for point in found] for m in MEASURES}
            runs.append(RunScores(seed, [digests.get(_tested(each)) for each in run], **rates))
        if illegal := sum(each["illegal"][each["seated"] == 0].sum() for each in played.values()):
            self._notes.append(f"{self._name} chose {illegal:,} masked-out actions")
            notice(self._notes[-1])
        versions = {"gridfound": __version__, "python": platform.python_version()}
        versions |= {each: metadata.version(each) for each in ("numpy", "numba")}
        return Row(self._name, self.blank.terms, runs, self._notes, versions)


def score(method: PathLike, *, workers: int | None = 1, **options: Any) -> Row:
    """Score a `--seeds` folder, or a player's name with `{seed}` and `{steps}` in it.

    `options` are `name`, `seeds`, `steps`, `games`, `trust_code` and `trust_pickle`.
    """
    return Scoring(method, **options).play(Workers(workers, None), None)


def _seeds_of_games(place: int) -> list[int]:
    """For each point of a row's run. Were the few early deals shared, their luck would be too."""
    return [*range(POINTS * place + 1, POINTS * (place + 1)), 0]


def _tested(matches: Sequence[Match]) -> str:
    return matches[0].entrants[0].name


def _rates(outcomes: Any) -> dict[str, float]:
    found = estimates(outcomes, outcomes["seated"] == 0)
    return {measure: round(found[measure].value, 6) for measure in MEASURES}


def _checked_seeds(seeds: Sequence[int]) -> list[int]:
    found = [whole(each, "a seed", 0, MAX_SEED) for each in seeds]
    if not 1 <= len(found) <= MAX_RUNS or len(set(found)) < len(found):
        raise ValueError(f"a row has 1 to {MAX_RUNS} runs, each with a seed of its own")
    return found


def _by_pattern(
    pattern: str, seeds: Sequence[int] | None, points: list[int]
) -> dict[int, list[str]]:
    listed = _checked_seeds(range(SEEDS) if seeds is None else seeds)
    if len(listed) > 1 and SEED not in pattern:
        raise ValueError(f"{pattern} has no {SEED}, so all its runs would be the same one")
    named = {seed: pattern.replace(SEED, str(seed)) for seed in listed}
    return {seed: [named[seed].replace(STEPS, str(at)) for at in points] for seed in listed}


def _in_folder(folder: str, seeds: Sequence[int] | None, points: list[int]) -> dict[int, list[str]]:
    if planned := listed_seeds(folder):
        runs = {seed: user_path(folder) / seed_folder(seed) for seed in planned}
    elif os.path.isfile(user_path(folder) / "config.toml"):
        runs = {_config(user_path(folder)).get("seed", 0): user_path(folder)}
    else:
        raise ValueError(
            f"{folder} is neither a folder that `gridfound train` made, nor a stored row, nor a "
            f"player's name with {SEED} and {STEPS} in it"
        )
    players = {}
    for seed in _checked_seeds(list(runs) if seeds is None else seeds):
        if seed not in runs:
            raise ValueError(f"{folder} has no run of the seed {seed}")
        _require_fit(runs[seed], points)
        players[seed] = [str(milestone(runs[seed], at)) for at in points]
    return players


def _config(run: Path) -> dict[str, Any]:
    return read_toml(run / "config.toml", "run's config", dict[str, Any])


def _require_fit(run: Path, points: list[int]) -> None:
    keys = _config(run)
    is_taught = keys.get("teacher") and (keys.get("imitation_steps") or keys.get("pull"))
    if is_taught or keys.get("init"):
        raise ValueError(f"{run} had a teacher or first weights, and the track is from scratch")
    if keys.get("exploiters"):
        raise ValueError(f"{run} trained exploiters, whose steps its budget does not count")
    if missing := [at for at in points if not milestone(run, at).is_file()]:
        every = keys.get("milestone_every")
        advice = f"Train with steps = {points[-1]:_} and milestone_every = {points[0]:_}"
        if every and not points[0] % every and keys.get("steps", 0) >= points[-1]:
            advice = "Finish it with --resume"
        raise ValueError(f"{run} has no weights of step {missing[0]:,}. {advice}")
