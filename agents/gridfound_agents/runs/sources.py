"""The files that a run's config names, kept so that they are found again after a move."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridfound_env.players.lookup import is_built_in, player_source
from gridfound_env.plumbing.files import real_path, write_atomically
from gridfound_env.plumbing.imports import from_anywhere
from gridfound_env.plumbing.names import Source, StoredName

from .config import Config
from .keys import names_in

if TYPE_CHECKING:
    from .folder import RunFolder


def _files_in(keys: Mapping[str, Any]) -> list[str]:
    return [name for name in names_in(keys) if not is_built_in(name)]


def store_sources(config: Config, folder: "RunFolder", doomed: Collection[Path]) -> dict[str, Any]:
    """A stored name for each. The folder first inherits any weights in the `doomed` files."""
    stored, doomed = {}, {real_path(each) for each in doomed}
    for name in _files_in(config.as_data()):
        source = player_source(config.where(name))
        if source.file is not None and real_path(source.file) in doomed:
            folder.inherited.mkdir(exist_ok=True)
            copy = folder.inherited / f"{source.sha256():.16}.safetensors"
            write_atomically(copy, source.file.read_bytes())
            source = Source(copy)
        stored[name] = StoredName.of(name, folder.path, source).as_data()
    return stored


def find_sources(
    keys: Mapping[str, Any], stored: Mapping[str, Any], folder: Path, has_checkpoint: bool
) -> dict[str, str]:
    """Where each name's file is now. One that has changed is refused."""
    places = {}
    for name in stored.keys() & _files_in(keys):
        # A checkpoint holds all that was taken from the first weights, so those may be gone.
        is_needed = not has_checkpoint or name in _files_in({**keys, "init": ""})
        with contextlib.suppress(*[] if is_needed else [ValueError]):
            places[name] = StoredName.from_data(stored[name]).recall(folder)
    return places


def as_stored(name: str, config: Config) -> str:
    """The run's own name for the file that `name` means from here."""
    for stored, place in config.places.items():
        if name == stored or from_anywhere(name) == from_anywhere(place):
            return stored
        if os.path.exists(name) and os.path.exists(place) and os.path.samefile(name, place):
            return stored
    return name
