"""Saved games: versioned JSON, checked in full before compiled code sees any of it."""

import hashlib
import json
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct

from ..compiling.records import Records, field_at, from_data, to_data
from ..core.ruleset import Ruleset
from ..core.turn import FOREVER
from ..plumbing.checks import whole
from ..plumbing.documents import from_stored, read_json, reading
from ..plumbing.files import PathLike, write_atomically
from .moves import Move, action_number, exact_command, seat_number
from .settings import Settings

FORMAT = "gridfound-game"
VERSION = 1
MAX_BYTES = 8 * 2**20
T = TypeVar("T")
# A moment, a seat, the name of an action or a command, and a command's arguments.
StoredMove = tuple[int, int, Any, dict[str, Any] | None]


class Stored(Struct, forbid_unknown_fields=True):
    """The keys that saved games and replays share."""

    format: str
    version: int
    env: str
    settings: dict[str, Any]
    checksum: str


class _StoredGame(Stored):
    state: Any
    moves: list[StoredMove] | None


class Saved(NamedTuple):
    settings: Settings
    games: Records
    moves: list[Move] | None


def write(path: PathLike, saved: Saved) -> None:
    text = json.dumps(to_document(saved), separators=(",", ":")) + "\n"
    if len(text) > MAX_BYTES:
        raise ValueError(f"cannot save {path}: its moves take it over {MAX_BYTES:,} bytes")
    write_atomically(path, text)


def read(path: PathLike) -> Saved:
    with reading(path, "saved game"):
        document = read_json(path, "saved game", dict[str, Any], VERSION, FORMAT, MAX_BYTES)
        return from_document(document)


def to_document(saved: Saved) -> dict[str, Any]:
    ruleset = saved.settings.ruleset
    document = {
        "format": FORMAT,
        "version": VERSION,
        "env": ruleset.env_id,
        "settings": saved.settings.as_data(),
        "state": to_data(ruleset.record, saved.games[0], defaults=False),
        "moves": None if saved.moves is None else [list(move) for move in saved.moves],
    }
    return document | {"checksum": checksum(document)}


def unedited(document: Any, into: type[T]) -> T:
    stored = from_stored(document, into)
    if document["checksum"] != checksum(document):
        raise ValueError("its checksum is wrong, so it was edited or damaged")
    return stored


def from_document(document: object) -> Saved:
    stored = unedited(document, _StoredGame)
    settings = stored_settings(stored.settings, stored.env)
    ruleset = settings.ruleset
    games = from_data(ruleset.record, stored.state)
    faults = np.zeros(1, np.int64)
    ruleset.kernels.check(games, faults)
    if faults[0]:
        raise ValueError(f"it is not a possible game: {ruleset.faults[faults[0]]}")
    if not _agree(games, settings):
        raise ValueError("its state was not dealt with its settings")
    moves = None if stored.moves is None else [stored_move(ruleset, x) for x in stored.moves]
    return Saved(settings, games, moves)


def checksum(document: dict[str, Any]) -> str:
    content = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def stored_settings(given: object, env_id: object) -> Settings:
    """Settings from a file that says it was made for the env version `env_id`."""
    if not isinstance(given, dict):
        raise ValueError("its settings must map the names of settings to values")
    settings = Settings(**given)
    if env_id != settings.ruleset.env_id:
        raise ValueError(
            f"it is for {env_id!r:.40}, and this release plays {settings.ruleset.env_id}"
        )
    if len(settings.draws):
        raise ValueError("each of its rules must have the one value that was drawn")
    return settings


def stored_move(ruleset: Ruleset, move: StoredMove) -> Move:
    moment, seat = whole(move[0], "a move's moment", 0, FOREVER), seat_number(move[1])
    if move[3] is None:
        return Move(moment, seat, ruleset.action_names[action_number(ruleset, move[2])], None)
    return Move(moment, seat, *exact_command(ruleset, move[2], move[3])[1:])


def _agree(games: Records, settings: Settings) -> bool:
    """Whether the record holds what the settings put in a fresh one."""
    paths = ("turn.regulated", *settings.ruleset.configured)
    return all((field_at(games, each) == field_at(settings.template, each)).all() for each in paths)
