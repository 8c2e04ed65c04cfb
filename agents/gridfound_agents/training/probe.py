"""The standard probe: train best responses to a policy, and find the strongest attack on it."""

import csv
import dataclasses
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.checks import choose, whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, made_folder, real_path, user_path
from gridfound_env.plumbing.notices import kept_notices, notice
from gridfound_env.plumbing.outputs import check_outputs

from ..arena.api import ContestOptions
from ..arena.estimates import mean_by_seed
from ..arena.exploits import PAR, Exploit, Target, screen
from ..arena.kept import KeptGames
from ..arena.matches import MAX_GAMES
from ..arena.measures import with_intervals
from ..arena.outputs import Progress, no_progress
from ..arena.running import run_contest
from ..config import MAX_SEEDS
from ..results import ATTACK_MEASURES, Attack, CurvePoint, ExploitResult, Figures
from . import responses

if TYPE_CHECKING:
    from ..runs.folder import RunFolder

STEPS, SEEDS, GAMES, SEARCH_GAMES = 2_500_000, 3, 2000, 200
CURVE_POINTS, CURVE_GAMES = 4, 100
# The probe sets these itself.
RESERVED = (
    *("steps", "seed", "charters", "game", "init", "teacher"),
    *("opponents", "self_play", "snapshots", "exploiters"),
)


def exploit(
    policy: PathLike,
    out: PathLike | None = None,
    *,
    progress: Progress = no_progress,
    show: Callable[[ExploitResult], None] | None = None,
    **options: Any,
) -> ExploitResult:
    """Run a `Probe` with these `options`, in the folder `out`, and return what `--json` writes.

    The result is a lower bound on what can be won against `policy`.
    """
    with kept_notices():
        probe = Probe(policy, out, **options)
        probe.train()
        return probe.score(progress, show)


class Probe:
    """The attacks on one policy: `train` them, and then `score` them.

    It trains `seeds` runs of `steps` for each of `starts`, paid for `aim`. `keys` are training
    keys, with which it is no longer the standard probe. `more` is as for `arena.evaluate`.
    """

    def __init__(
        self,
        policy: PathLike,
        out: PathLike | None = None,
        *,
        steps: int = STEPS,
        games: int = GAMES,
        seed: int = 0,
        seeds: int = SEEDS,
        starts: Sequence[str] | None = None,
        aim: str | None = None,
        search_games: int = SEARCH_GAMES,
        workers: int = 1,
        keys: Mapping[str, Any] | None = None,
        resume: bool = False,
        overwrite: bool = False,
        device: str = "auto",
        **more: Any,
    ) -> None:
        with needs("train"):
            from ..runs.keys import MAX_STEPS
            from ..runs.request import Request
            from ..runs.start import RunOptions

        if not isinstance(policy, str | os.PathLike):
            raise ValueError("a run must store whom it meets, so give the policy's name or path")
        name, keys = os.fspath(policy), dict(keys or {})
        if taken := [key for key in keys if key.lower().replace("-", "_") in RESERVED]:
            raise ValueError(f"the probe sets {taken[0]} itself. To choose it, use train --exploit")
        steps = whole(steps, "steps", CURVE_POINTS, MAX_STEPS)
        seeds = whole(seeds, "seeds", 1, MAX_SEEDS)
        search_games = whole(search_games, "search_games", 0, MAX_GAMES)
        asked = ContestOptions(whole(games, "games", 1, MAX_GAMES), seed, workers, **more)
        settings, self._target = (
            Settings(**asked.settings),
            Target(name, asked.settings, asked.terms),
        )
        entrant, offered = asked.terms.entrants.find(name, settings), responses.starts_of(settings)
        listed = offered if starts is None else [starts] if isinstance(starts, str) else starts
        starts = list(dict.fromkeys(choose(each, offered, "start") for each in listed))
        suited = responses.suited_aim(entrant, settings)
        aim = suited if aim is None else choose(aim, responses.AIMS, "aim")

        if out == "":
            raise ValueError("the name of the probe's folder is empty")
        self._folder = folder = _usual_folder(name, settings) if out is None else user_path(out)
        self._may_replace = resume or overwrite
        self._picture, self._json = folder / "exploit.png", folder / "exploit.json"
        json = self._json if asked.outputs.json is None else asked.outputs.json
        self._outputs = dataclasses.replace(asked.outputs, json=json)
        self._workers, self._machine = asked.workers, RunOptions(workers, device)
        self._kept = KeptGames(folder / "games", reuse=resume)
        self._shipped = responses.shipped_attackers(entrant, settings)
        searcher = responses.searcher(name, entrant, settings)
        self._search = (searcher, search_games) if searcher and search_games else None
        is_whole = steps == STEPS and seeds >= SEEDS and len(starts) == len(offered)
        self._about = {"steps": steps, "aim": aim, "standard": is_whole and not keys, "keys": keys}

        given: Any = {"resume": resume, "overwrite": overwrite}
        given["trust_code"] = asked.terms.entrants.trust_code
        given["usual"] = {"evaluation_games": CURVE_GAMES}
        budget = {"steps": steps, "evaluate_every": steps // CURVE_POINTS}
        self._runs: dict[str, Request] = {}
        for start in starts:
            for number in range(1, seeds + 1):
                run = responses.run_name(start, aim, number)
                own = responses.run_keys(self._target, start, aim, aim == suited, number)
                self._runs[run] = Request(None, folder / run, [own | budget, keys], **given)
                self._runs[run].may_begin = True

    def _check_outputs(self) -> None:
        """The policy stands in for its attackers, so that no output is refused after training."""
        if self._json.exists() and not self._may_replace:
            raise ValueError(
                f"{self._folder} already holds a probe. Go on with --resume, replace it with "
                "--overwrite, or name another --out"
            )
        stand_ins = dict.fromkeys(ATTACK_MEASURES, self._target.policy)
        self._outputs.prepare(rehearsal := Exploit(self._target, stand_ins, self._search, {}))
        files = *self._outputs.files, self._picture
        check_outputs(files, rehearsal.files())
        for run in (each.folder.path for each in self._runs.values()):
            for file in (*filter(None, files), *rehearsal.files()):
                if real_path(file).is_relative_to(real_path(run)):
                    raise ValueError(
                        f"{file} is in {run}, where the probe trains: name another --out"
                    )

    def train(self, only: Sequence[str] = ()) -> None:
        """Finish every run, or just those named. Other processes may train the rest meanwhile."""
        from ..algorithms import ppo

        def outdate(*_: object) -> None:
            # If this probe is stopped, an earlier one's results must not pass for its own.
            for file in (self._picture, self._json):
                file.unlink(missing_ok=True)

        names = dict.fromkeys(choose(each, tuple(self._runs), "run") for each in only) or self._runs
        with made_folder(self._folder):
            self._check_outputs()
            if runs := [self._runs[name] for name in names]:
                ppo.ALGORITHM.carry_out(runs, self._machine._replace(log=outdate))

    def score(
        self, progress: Progress = no_progress, show: Callable[[ExploitResult], None] | None = None
    ) -> ExploitResult:
        """Screen the trained runs and the shipped players, and score the strongest on new games."""
        from ..reports.plots import write_picture
        from ..reports.study_plots import budget

        def finish(results: ExploitResult) -> None:
            try:
                write_picture(self._picture, budget, results)
            finally:
                if show:
                    show(results)

        shipped = {name: name for name in self._shipped}
        trained = {name: run.folder.path for name, run in self._runs.items()}
        entering = shipped, trained
        chosen, screening = screen(self._target, entering, self._workers, self._kept, progress)
        starts = [
            _start(each, self._runs[each["attacker"]].folder)
            for each in screening
            if each["attacker"] in self._runs
        ]
        best = max(starts, key=lambda each: each["win_rate"], default=None)
        if best and best["win_rate"] < PAR:
            notice("no best response reached par in screening, so training failed as an attack")
        about = self._about | {"screening": screening, "best_start": best and best["start"]}
        about["starts"] = sorted(starts, key=lambda each: each["start"])
        contest = Exploit(self._target, chosen, self._search, about)
        return run_contest(contest, self._workers, self._outputs, progress, finish, self._kept)


def _usual_folder(name: str, settings: Settings) -> Path:
    words = re.findall(r"\w+", name.removesuffix(".safetensors"), re.ASCII)[-3:]
    return Path("runs", "-".join(["exploit", *(w for w in words if w != "runs"), settings.charter]))


def _start(screened: Attack, run: "RunFolder") -> Figures:
    keys = run.keys()
    with run.scores.open(encoding="utf-8", newline="") as file:
        curve = [_point(row, keys["evaluation_games"]) for row in csv.DictReader(file)]
    began = {"init": keys["init"] or None, "seed": keys["seed"], "teacher": None, "curve": curve}
    return {"start": screened["attacker"], **screened, **began}


def _point(row: Mapping[str, str], games: int) -> CurvePoint:
    """Its interval takes the games to be independent."""
    numbers = np.arange(games)
    found = {
        name: mean_by_seed(numbers < round(float(row[name]) * games), np.ones(games), numbers)
        for name in ATTACK_MEASURES
    }
    return {"steps": int(row["steps"]), "games": games, **with_intervals(found)}
