"""A method is one player, or several runs of one recipe that are scored together."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gridfound_env.players.lookup import is_built_in
from gridfound_env.players.parts import PARTS
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import choose
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.names import (
    RUN_WEIGHTS,
    SEEDS_FILES,
    listed_seeds,
    seed_folder,
    seed_runs,
)
from gridfound_env.plumbing.notices import notice

from ..results import Figures
from .stored import StoredResult, is_stored

MAX_RUNS, SEEDS = 100, SEEDS_FILES[0]
MethodLike = PlayerLike | Sequence[PlayerLike] | Figures


class Method(NamedTuple):
    runs: tuple[PlayerLike, ...]
    folder: str | None = None  # that `train --seeds` made
    missing: tuple[str, ...] = ()  # that folder's runs that have no weights
    stored: StoredResult | None = None  # in place of runs to play
    delegates: Mapping[str, PlayerLike] = {}  # who plays each of these parts for it


def methods_of(policy: MethodLike, compare: Sequence[MethodLike]) -> list[Method]:
    """The tested method, then the others. Beside several runs, lone ones are one method too."""
    if not isinstance(compare, list | tuple):
        raise ValueError(f"compare must be a list of players, not {compare!r}")
    first, loose = _method(policy), list[PlayerLike]()
    others: list[Method | None] = []
    for given in compare:
        method = Method((), stored=StoredResult.read(given)) if is_stored(given) else _method(given)
        is_alone = any(run is given for run in method.runs) and not is_built_in(given)
        if is_alone and len(first.runs) > 1:
            others += [] if loose else [None]
            loose += method.runs
        else:
            others.append(method)
    return [first, *(method or _method(loose) for method in others)]


def delegates_of(given: object) -> dict[str, PlayerLike]:
    """By part, in the game's order: from a mapping, or from texts such as `land=veteran`."""
    listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
    found: dict[str, PlayerLike] = {}
    for name, player in given.items() if isinstance(given, Mapping) else map(_assigned, listed):
        if (part := choose(name, PARTS, "part of the game")) in found:
            raise ValueError(f"{part} is delegated twice, and one player takes a part")
        found[part] = player
    return {part: found[part] for part in PARTS if part in found}


def _assigned(text: object) -> tuple[str, str]:
    part, _, player = text.partition("=") if isinstance(text, str) else ("", "", "")
    if not player.strip():
        raise ValueError(
            f"a part ({', '.join(PARTS)}) is delegated like land=veteran, not {text!r:.80}"
        )
    return part, player.strip()


def _method(given: MethodLike) -> Method:
    listed: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if stored := next(filter(is_stored, listed), None):
        raise ValueError(
            f"{stored if isinstance(stored, str) else 'a result'} is not a player. A stored result "
            "goes after --compare, and a player of your own is named as file.py:object"
        )
    folders = [each for each in listed if _holds_seeds(each)]
    if len(folders) > 1:
        raise ValueError(
            f"{folders[0]} and {folders[1]} each hold a method's runs. To compare them, name one "
            f"after --compare. To pool them, list their runs: {os.path.join(folders[0], 'seed-*')}"
        )
    trained, missing = _seed_runs(os.fspath(folders[0])) if folders else ([], [])
    runs = [run for each in listed for run in (trained if _holds_seeds(each) else [each])]
    if not 1 <= len(runs) <= MAX_RUNS:
        raise ValueError(f"a method is a list of 1 to {MAX_RUNS} runs, not of {len(runs)}")
    name = os.fspath(folders[0]) if folders and len(listed) == 1 else None
    return Method(tuple(runs), name, tuple(missing))


def _holds_seeds(given: object) -> bool:
    """Whether it is a folder that `train --seeds` made."""
    if not isinstance(given, str | os.PathLike) or not os.fspath(given) or is_built_in(given):
        return False
    is_listed, is_a_run = (os.path.exists(user_path(given) / n) for n in (SEEDS, RUN_WEIGHTS))
    return not is_a_run and (is_listed or bool(seed_runs(given)))


def _seed_runs(folder: str) -> tuple[list[str], list[str]]:
    """Its runs that have weights, and those that have none."""
    found, about = seed_runs(folder), user_path(folder) / SEEDS
    planned = [os.path.join(folder, seed_folder(seed)) for seed in listed_seeds(folder)] or found
    # A folder that was overwritten with fewer seeds still holds the rest of its old runs.
    if strays := [run for run in found if run not in planned]:
        notice(f"{about} does not list {', '.join(strays)}, which are left out")
    missing = [run for run in planned if not os.path.exists(user_path(run) / RUN_WEIGHTS)]
    if not (trained := [run for run in planned if run not in missing]):
        raise ValueError(f"no run in {folder} has weights yet")
    if missing:
        notice(
            f"only {len(trained)} of the {len(planned)} runs in {folder} can be scored: there are "
            f"no weights yet in {', '.join(map(os.path.basename, missing))}"
        )
    return trained, missing
