"""Saved games: versioned JSON, checked in full before compiled code sees any of it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..compiling.records import Records, field_at, from_data, to_data
from ..core.ruleset import Ruleset
from ..core.turn import FOREVER
from ..plumbing.checks import whole
from ..plumbing.files import PathLike, read_text, write_atomically
from .moves import Move, action_number, exact_command, seat_number
from .settings import Settings

FORMAT = "gridfound-game"
VERSION = 1
MAX_BYTES = 8 * 2**20
_KEYS = ("format", "version", "env", "settings", "state", "moves", "checksum")
T = TypeVar("T")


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
    return read_document(path, "saved game", MAX_BYTES, from_document)


def read_document(path: PathLike, what: str, limit: int, parse: Callable[[object], T]) -> T:
    text = read_text(path, what, limit)
    try:
        return parse(json.loads(text))
    except json.JSONDecodeError as error:
        cause = f"it is cut short or is not JSON ({error.msg} at line {error.lineno})"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise ValueError(f"cannot load the {what} {path}: {cause}")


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


def checked_document(
    document: object, form: str, version: int, keys: Sequence[str], what: str
) -> dict[str, Any]:
    """A stored document of the right format and version, whole and unedited."""
    if not isinstance(document, dict) or document.get("format") != form:
        raise ValueError(f"it is not a GRIDFOUND {what}")
    if document.get("version") != version:
        raise ValueError(
            f"it has format version {document.get('version')!r:.20}, and this release reads "
            f"version {version}"
        )
    if set(document) != set(keys):
        raise ValueError(f"it must have exactly the keys {', '.join(keys)}")
    if document["checksum"] != checksum(document):
        raise ValueError("its checksum is wrong, so it was edited or damaged")
    return document


def from_document(stored: object) -> Saved:
    document = checked_document(stored, FORMAT, VERSION, _KEYS, "saved game")
    settings = stored_settings(document["settings"], document["env"])
    ruleset = settings.ruleset
    games = from_data(ruleset.record, document["state"])
    faults = np.zeros(1, np.int64)
    ruleset.kernels.check(games, faults)
    if faults[0]:
        raise ValueError(f"it is not a possible game: {ruleset.faults[faults[0]]}")
    if not _agree(games, settings):
        raise ValueError("its state was not dealt with its settings")
    moves = document["moves"]
    if moves is not None and not isinstance(moves, list):
        raise ValueError("its moves must be a list")
    return Saved(settings, games, moves and [stored_move(ruleset, move) for move in moves])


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


def stored_move(ruleset: Ruleset, move: object) -> Move:
    if not (isinstance(move, list) and len(move) == len(Move._fields)):
        raise ValueError("each move must be a moment, a seat, a name and arguments")
    moment, seat = whole(move[0], "a move's moment", 0, FOREVER), seat_number(move[1])
    if move[3] is None:
        return Move(moment, seat, ruleset.action_names[action_number(ruleset, move[2])], None)
    if not isinstance(move[3], dict):
        raise ValueError("a command's arguments must map names to values")
    return Move(moment, seat, *exact_command(ruleset, move[2], move[3])[1:])


def _agree(games: Records, settings: Settings) -> bool:
    """Whether the record holds what the settings put in a fresh one."""
    paths = ("turn.regulated", *settings.ruleset.configured)
    return all((field_at(games, each) == field_at(settings.template, each)).all() for each in paths)
