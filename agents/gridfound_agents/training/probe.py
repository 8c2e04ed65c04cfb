"""The standard probe: train best responses to a policy, and score them against it."""

import csv
import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import is_built_in
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, made_folder, real_path, user_path
from gridfound_env.plumbing.notices import kept_notices
from gridfound_env.plumbing.outputs import check_outputs

from ..arena.api import ContestOptions
from ..arena.entrants import Entrant
from ..arena.estimates import mean_by_seed
from ..arena.exploits import Exploit, Response
from ..arena.matches import MAX_GAMES
from ..arena.measures import with_intervals
from ..arena.outputs import Progress, no_progress
from ..arena.running import run_contest
from ..results import CurvePoint, ExploitResult

if TYPE_CHECKING:
    from ..runs.folder import RunFolder

STEPS, GAMES = 6_000_000, 2000
# Published figures rest on these. The other keys have their defaults.
RECIPE = {"shaping": 0.8, "learning_rate": 0.0015, "win_bonus": 1, "rollout": 16_384, "batch": 2048}
CURVE_POINTS, CURVE_GAMES = 12, 200
# The probe sets these itself.
RESERVED = (
    *("steps", "seed", "charters", "game", "init", "teacher"),
    *("opponents", "self_play", "snapshots", "exploiters"),
)


@kept_notices()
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
    show: Callable[[ExploitResult], None] | None = None,
    **more: Any,
) -> ExploitResult:
    """Train for `steps` from each start, in the folder `out`, and return what `--json` writes.

    `keys` are training keys, with which it is no longer the standard probe. `more` is as for
    `arena.evaluate`. The result is a lower bound on what can be won against `policy`.
    """
    with needs("train"):
        from ..algorithms import ppo
        from ..reports.plots import write_picture
        from ..reports.study_plots import budget
        from ..runs.keys import MAX_STEPS
        from ..runs.request import Request
        from ..runs.start import RunOptions

    if not isinstance(policy, str | os.PathLike):
        raise ValueError("a run must store whom it meets, so give the policy by its name or path")
    name, steps = os.fspath(policy), whole(steps, "steps", CURVE_POINTS, MAX_STEPS)
    request = ContestOptions(whole(games, "games", 1, MAX_GAMES), seed, workers, **more)
    settings, terms = Settings(**request.settings), request.terms
    target = terms.entrants.find(name, settings)
    folder = _usual_folder(name, settings) if out is None else user_path(out)
    picture, outputs = folder / "exploit.png", request.outputs
    if outputs.json is None:
        outputs = dataclasses.replace(outputs, json=folder / "exploit.json")

    shared = _shared_keys(name, steps, request, keys or {})
    given: Any = {
        "resume": resume,
        "overwrite": overwrite,
        "usual": {"evaluation_games": CURVE_GAMES},
    }
    given["trust_code"] = bool(more.get("trust_code"))
    starts = {
        start: Request(None, folder / start, [own, *shared], **given)
        for start, own in _starts(name, target, settings).items()
    }
    about = {"steps": steps, "standard": steps == STEPS and not keys, "keys": dict(keys or {})}

    def contest(responses: list[Response]) -> Exploit:
        return Exploit(name, responses, about, request.settings, terms)

    with made_folder(folder if out is None else out):
        # The policy stands in for its exploiters, so that no output is refused after training.
        outputs.prepare(rehearsal := contest([Response(start, name, {}) for start in starts]))
        files = *outputs.files, picture
        check_outputs(files, rehearsal.files())
        for each in starts.values():
            each.may_begin = True
            _check_outside(each.folder.path, [*filter(None, files), *rehearsal.files()])

        def outdate(*_: object) -> None:
            # If this probe is stopped, an earlier one's results must not pass for its own.
            for file in (picture, folder / "exploit.json"):
                file.unlink(missing_ok=True)

        ppo.ALGORITHM.carry_out(list(starts.values()), RunOptions(workers, device, log=outdate))

    def finish(results: ExploitResult) -> None:
        try:
            write_picture(picture, budget, results)
        finally:
            if show:
                show(results)

    responses = [_response(start, each.folder) for start, each in starts.items()]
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
    }
    return [RECIPE | ours, dict(keys)]


def _check_outside(run: Path, files: list[PathLike]) -> None:
    for file in files:
        if real_path(file).is_relative_to(real_path(run)):
            raise ValueError(f"{file} is in {run}, where the probe trains: name another --out")


def _response(start: str, run: "RunFolder") -> Response:
    keys = run.keys()
    with run.scores.open(encoding="utf-8", newline="") as file:
        curve = [_point(row, keys["evaluation_games"]) for row in csv.DictReader(file)]
    began = {"teacher": None if keys["init"] else keys["teacher"], "curve": curve}
    return Response(start, run.path, began)


def _point(row: Mapping[str, str], games: int) -> CurvePoint:
    """Its interval takes the games to be independent."""
    numbers = np.arange(games)
    found = {
        name: mean_by_seed(numbers < round(float(row[name]) * games), np.ones(games), numbers)
        for name in ("win_rate", "certified_win_rate")
    }
    return {"steps": int(row["steps"]), "games": games, **with_intervals(found)}
