"""The standard probe: train best responses to a policy, and score them against it."""

import csv
import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import is_built_in
from gridfound_env.plumbing.checks import flag, whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, made_folder, real_path, user_path
from gridfound_env.plumbing.outputs import check_outputs

from ..arena.api import ContestOptions
from ..arena.entrants import Entrant
from ..arena.estimates import mean_by_seed
from ..arena.exploits import Exploit, Response
from ..arena.matches import MAX_GAMES
from ..arena.measures import Data, with_intervals
from ..arena.outputs import Progress, no_progress
from ..arena.running import run_contest
from . import command
from .config import MAX_STEPS, Config, make_config
from .folder import RunFolder

STEPS, GAMES = 6_000_000, 2000
# Published figures rest on these. The other keys have their defaults.
RECIPE = {"shaping": 0.8, "learning_rate": 0.0015, "win_bonus": 1, "rollout": 16_384, "batch": 2048}
CURVE_POINTS, CURVE_GAMES = 12, 200
# The probe sets these itself.
RESERVED = (
    *("steps", "seed", "charters", "game", "init", "teacher"),
    *("opponents", "self_play", "snapshots", "exploiters"),
)


def exploit(
    policy: PathLike,
    out: PathLike | None = None,
    *,
    steps: int = STEPS,
    games: int = GAMES,
    seed: int = 0,
    workers: int = 1,
    keys: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    progress: Progress = no_progress,
    show: Callable[[Data], None] | None = None,
    **more: Any,
) -> Data:
    """Train for `steps` from each start, in the folder `out`, and return what `--json` writes.

    `keys` are training keys, with which it is no longer the standard probe. `more` is as for
    `arena.evaluate`. The result is a lower bound on what can be won against `policy`.
    """
    with needs("train"):
        from ..reports.plots import write_picture
        from ..reports.study_plots import budget

    if not isinstance(policy, str | os.PathLike):
        raise ValueError("a run must store whom it meets, so give the policy by its name or path")
    if flag(resume, "resume") & flag(overwrite, "overwrite"):
        raise ValueError("resume and overwrite rule each other out")
    name, steps = os.fspath(policy), whole(steps, "steps", CURVE_POINTS, MAX_STEPS)
    request = ContestOptions(whole(games, "games", 1, MAX_GAMES), seed, workers, **more)
    settings, terms = Settings(**request.settings), request.terms
    target = terms.entrants.find(name, settings)
    folder = _usual_folder(name, settings) if out is None else user_path(out)
    picture, outputs = folder / "exploit.png", request.outputs
    if outputs.json is None:
        outputs = dataclasses.replace(outputs, json=folder / "exploit.json")

    shared = _shared_keys(name, steps, request, keys or {})
    starts = {start: [own, *shared] for start, own in _starts(name, target, settings).items()}
    runs = {start: RunFolder(folder / start) for start in starts}
    trust_code = bool(more.get("trust_code"))
    configs = {start: make_config(*starts[start], trust_code=trust_code) for start in starts}
    about = {"steps": steps, "standard": steps == STEPS and not keys, "keys": dict(keys or {})}

    def contest(responses: list[Response]) -> Exploit:
        return Exploit(name, responses, about, request.settings, terms)

    with made_folder(folder if out is None else out):
        # The policy stands in for its exploiters, so that no output is refused after training.
        outputs.prepare(rehearsal := contest([Response(start, name, {}) for start in starts]))
        files = *outputs.files, picture
        check_outputs(files, rehearsal.files())
        for run in runs.values():
            _check_run(run, [*filter(None, files), *rehearsal.files()], resume or overwrite)
        given = {"resume": resume, "overwrite": overwrite, "trust_code": trust_code}
        jobs = [
            command.Request(
                str(run.path), {}, False, starts[start], may_begin=True, seeds=None, **given
            )
            for start, run in runs.items()
        ]
        command.train_together(jobs, workers, device)

    def finish(results: Data) -> None:
        try:
            write_picture(picture, budget, results)
        finally:
            if show:
                show(results)

    responses = [_response(start, runs[start], configs[start]) for start in starts]
    return run_contest(contest(responses), request.workers, outputs, progress, finish)


def _usual_folder(name: str, settings: Settings) -> Path:
    words = re.findall(r"\w+", name.removesuffix(".safetensors"), re.ASCII)[-3:]
    return Path("runs", "-".join(["exploit", *(w for w in words if w != "runs"), settings.charter]))


def _starts(name: str, target: Entrant, settings: Settings) -> dict[str, dict[str, Any]]:
    teacher = settings.ruleset.default_table[-1]
    usual = {"imitation": {"teacher": teacher}}
    if target.has_weights:
        return {"own": {"init": name}} | usual
    # An agent is slow to ask at every decision, and may give commands that no network can.
    if target.player.agent is not None or (is_built_in(name) and target.name == teacher):
        return usual
    return {"copy": {"teacher": name}} | usual


def _shared_keys(
    name: str, steps: int, request: ContestOptions, keys: Mapping[str, Any]
) -> list[dict[str, Any]]:
    if taken := [key for key in keys if key.lower().replace("-", "_") in RESERVED]:
        raise ValueError(f"the probe sets {taken[0]} itself. To choose that, use train --exploit")
    game = dict(request.settings)
    game.pop("charter", None)
    ours = {
        "steps": steps,
        "seed": request.terms.seed,
        "charters": Settings(**request.settings).charter,
        "game": game,
        "opponents": [name],
        "evaluate_every": steps // CURVE_POINTS,
        "evaluation_games": min(max(request.terms.games or GAMES, 4), CURVE_GAMES),
    }
    return [RECIPE | ours, dict(keys)]


def _check_run(run: RunFolder, files: list[PathLike], may_exist: bool) -> None:
    for file in files:
        if real_path(file).is_relative_to(real_path(run.path)):
            raise ValueError(f"{file} is in {run.path}, where the probe trains: name another --out")
    if not may_exist:
        run.require_unused()


def _response(start: str, run: RunFolder, config: Config) -> Response:
    with run.scores.open(encoding="utf-8", newline="") as file:
        curve = [_point(row, config.evaluation_games) for row in csv.DictReader(file)]
    began = {"teacher": None if config.init else config.teacher, "curve": curve}
    return Response(start, run.path, began)


def _point(row: Mapping[str, str], games: int) -> Data:
    """Each of training's held-back games has a seed of its own."""
    numbers = np.arange(games)
    found = {
        name: mean_by_seed(numbers < round(float(row[name]) * games), np.ones(games), numbers)
        for name in ("win_rate", "certified_win_rate")
    }
    return {"steps": int(row["steps"]), "games": games, **with_intervals(found)}
