"""A method is one player, or several runs of one recipe that are scored together."""

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from gridfound_env.players.lookup import is_built_in
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.files import PathLike, read_text, user_path
from gridfound_env.plumbing.names import RUN_WEIGHTS, SEEDS_FILES, seed_runs
from gridfound_env.plumbing.notices import notice

MAX_RUNS = 100
MethodLike = PlayerLike | Sequence[PlayerLike]


class Method(NamedTuple):
    runs: tuple[PlayerLike, ...]
    folder: str | None = None  # that `train --seeds` made


def methods_of(policy: MethodLike, compare: Sequence[MethodLike]) -> list[Method]:
    """Beside several runs, the lone runs in `compare` are one method too."""
    if not isinstance(compare, list | tuple):
        raise ValueError(f"compare must be a list of players, not {compare!r}")
    first, loose = _method(policy), list[PlayerLike]()
    others: list[Method | None] = []
    for given in compare:
        method = _method(given)
        is_alone = method.runs[0] is given and not is_built_in(given)
        if is_alone and len(first.runs) > 1:
            others += [] if loose else [None]
            loose += method.runs
        else:
            others.append(method)
    return [first, *(method or _method(loose) for method in others)]


def _method(given: MethodLike) -> Method:
    listed: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    folders = [_seed_runs(each) for each in listed]
    runs = [run for each, found in zip(listed, folders, strict=True) for run in found or [each]]
    if not 1 <= len(runs) <= MAX_RUNS:
        raise ValueError(f"a method is a list of 1 to {MAX_RUNS} runs, not of {len(runs)}")
    if len(listed) > 1 and sum(map(bool, folders)) > 1:
        notice("the runs of several folders count as one method. To compare them, use --compare")
    is_folder = len(listed) == 1 and folders[0]
    return Method(tuple(runs), os.fspath(listed[0]) if is_folder else None)


def _seed_runs(given: object) -> list[str]:
    """The runs in a folder that `train --seeds` made, or nothing."""
    if not isinstance(given, str | os.PathLike) or not os.fspath(given) or is_built_in(given):
        return []
    runs = [] if os.path.exists(user_path(given) / RUN_WEIGHTS) else seed_runs(given)
    runs = _listed(given, runs)
    trained = [run for run in runs if os.path.exists(user_path(run) / RUN_WEIGHTS)]
    if runs and not trained:
        raise ValueError(f"no run in {os.fspath(given)} has weights yet")
    for run in runs:
        if run not in trained:
            notice(f"{run} has no weights yet, and is left out")
    return trained


def _listed(folder: PathLike, runs: list[str]) -> list[str]:
    """A folder that was overwritten with fewer seeds still holds the rest of its old runs."""
    if not runs or not os.path.exists(about := user_path(folder) / SEEDS_FILES[0]):
        return runs
    text = read_text(about, "list of seeds", 2**20)
    try:
        names = {f"seed-{seed}" for seed in json.loads(text)["seeds"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{about} is truncated or damaged") from None
    if strays := [run for run in runs if os.path.basename(run) not in names]:
        notice(f"{about} does not list {', '.join(strays)}, which are left out")
    return [run for run in runs if run not in strays]
