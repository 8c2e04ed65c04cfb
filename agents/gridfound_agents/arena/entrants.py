"""The players of an evaluation: found once, and sent to whichever process plays their games."""

import functools
import hashlib
import os
import uuid
from dataclasses import dataclass, field, replace

import cloudpickle

from gridfound_env.core.ruleset import Ruleset
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import as_player, find_player
from gridfound_env.players.protocols import Player, PlayerLike
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import user_path

from ..weights import BEST

TRUST_ADVICE = (
    "is a Stable-Baselines3 archive, and loading one runs any code that it holds. If you trust "
    "its source, pass --trust-pickle (in Python, trust_pickle=True)"
)


@dataclass(frozen=True)
class Packed:
    """An entrant on its way to a worker."""

    name: str
    source: str | bytes
    charter: str
    # Workers keep what they unpack, and must not take one entrant for another that looks alike.
    identity: uuid.UUID = field(default_factory=uuid.uuid4)

    def unpacked(self) -> Player:
        if isinstance(self.source, bytes):
            return cloudpickle.loads(self.source)
        return replace(find_player(self.source, ruleset_of(self.charter)), name=self.name)


@dataclass(frozen=True, eq=False)
class Entrant:
    player: Player
    charter: str
    # The name or `module:object` by which another process can find it, if there is one.
    address: str | None = None
    sha256: str | None = None  # of its weights file

    @property
    def name(self) -> str:
        return self.player.name

    @functools.cached_property
    def packed(self) -> Packed:
        # Weights travel as they were loaded: their file may be elsewhere, or still in training.
        try:
            return Packed(self.name, self.address or cloudpickle.dumps(self.player), self.charter)
        except Exception as error:
            raise ValueError(
                f"{self.name} cannot be sent to another process ({error}). "
                "Name it as module:object, or use one worker"
            ) from error


class Entrants:
    """Finds each player once, however many tables it sits at."""

    def __init__(self, trust_pickle: bool = False) -> None:
        self._trust_pickle = trust_pickle
        # Each spec is kept beside its entrant, so that its id is not reused.
        self._found: dict[tuple[object, Ruleset], tuple[PlayerLike, Entrant]] = {}

    def find(self, spec: PlayerLike, settings: Settings) -> Entrant:
        if isinstance(spec, str) and spec.strip().lower() in ("random", *settings.ruleset.profiles):
            spec = spec.strip().lower()
        key = spec if isinstance(spec, str | os.PathLike) else id(spec), settings.ruleset
        if key not in self._found:
            self._found[key] = spec, _enter(spec, settings.charter, self._trust_pickle)
        return self._found[key][1]

    def digests(self) -> dict[str, str]:
        return {each.name: each.sha256 for _, each in self._found.values() if each.sha256}


def _enter(spec: PlayerLike, charter: str, trust_pickle: bool) -> Entrant:
    ruleset = ruleset_of(charter)
    if not isinstance(spec, str | os.PathLike):
        return Entrant(find_player(spec, ruleset), charter)
    text, path = os.fspath(spec), user_path(spec)
    if path.suffix.lower() == ".zip" and path.is_file():
        player = _load_archive(text, ruleset, trust_pickle)
    else:
        player = find_player(spec, ruleset)
    if player.pilot is not None or not os.path.exists(path):
        file, colon, name = text.rpartition(":")
        file = str(user_path(file).absolute()) if file.endswith(".py") else file
        return Entrant(player, charter, address=file + colon + name)
    weights = path / BEST if path.is_dir() else path
    digest = hashlib.sha256(weights.read_bytes()).hexdigest() if weights.is_file() else None
    return Entrant(player, charter, sha256=digest)


def _load_archive(path: str, ruleset: Ruleset, trusted: bool) -> Player:
    if not trusted:
        raise ValueError(f"{path} {TRUST_ADVICE}")
    with needs("train"):
        from .sb3 import ArchivedPolicy

    return as_player(ArchivedPolicy(path, ruleset), path, ruleset)
