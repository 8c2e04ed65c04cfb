"""The files that a run's config names, kept so that they are found again after a move."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from gridfound_env.core.rewards import Reward
from gridfound_env.players.lookup import is_built_in, player_source
from gridfound_env.plumbing.files import real_path, write_atomically
from gridfound_env.plumbing.imports import from_anywhere
from gridfound_env.plumbing.names import Source, StoredName, source_of
from gridfound_env.plumbing.notices import notice

from .config import MIXED, NOBODY, SELF, Config, renamed


def _names_in(keys: Mapping[str, Any]) -> list[str]:
    names: dict[str, str] = {}
    renamed(keys, lambda name: names.setdefault(name, name))
    words = MIXED, NOBODY, SELF, *Reward.labels()
    return [name for name in names if name.lower() not in words and not is_built_in(name)]


def store_sources(
    config: Config, folder: Path, doomed: Collection[Path], refuge: Path
) -> dict[str, dict[str, str]]:
    """A stored name for each. Weights in the `doomed` files are first copied into `refuge`."""
    stored, doomed = {}, {real_path(each) for each in doomed}
    for name in _names_in(config.as_data()):
        source = player_source(config.where(name))
        if source.file is not None and real_path(source.file) in doomed:
            refuge.mkdir(exist_ok=True)
            copy = refuge / f"{source.sha256():.16}.safetensors"
            write_atomically(copy, source.file.read_bytes())
            source = Source(copy)
        stored[name] = StoredName.of(name, folder, source).as_data()
    return stored


def find_sources(
    keys: Mapping[str, Any], stored: object, folder: Path, has_checkpoint: bool
) -> dict[str, str]:
    """Where each name's file is now. One that has changed is refused."""
    places = {}
    for name in _names_in(keys):
        # A checkpoint holds all that was taken from the first weights, so those may be gone.
        is_needed = not has_checkpoint or name in _names_in({**keys, "init": ""})
        if not isinstance(stored, Mapping) or name not in stored:
            places[name] = _nearby(name, folder)
        elif is_needed:
            places[name] = StoredName.from_data(stored[name]).recall(folder)
        else:
            with contextlib.suppress(ValueError):
                places[name] = StoredName.from_data(stored[name]).recall(folder)
    return places


def _nearby(name: str, folder: Path) -> str:
    """The first release kept bare names. A missing one is sought in the folders around the run."""
    source = source_of(name)
    if source.path is None or os.path.exists(source.path):
        return name
    path, colon, attribute = name.rpartition(":") if source.is_code else (name, "", "")
    parts = Path(path).parts[Path(path).is_absolute() :]
    for start in range(len(parts)):
        for parent in real_path(folder).parents:
            found = parent.joinpath(*parts[start:])
            if found != real_path(folder) and os.path.isfile(Source(found).file or ""):
                notice(f"{path} is not there, so {found} is taken for it")
                return f"{found}{colon}{attribute}"
    return name


def as_stored(name: str, config: Config) -> str:
    """The run's own name for the file that `name` means from here."""
    for stored, place in config.places.items():
        if name == stored or from_anywhere(name) == from_anywhere(place):
            return stored
        if os.path.exists(name) and os.path.exists(place) and os.path.samefile(name, place):
            return stored
    return name
