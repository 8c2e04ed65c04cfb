"""The players of an evaluation: found once, and sent to whichever process plays their games."""

import contextlib
import functools
import itertools
import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

from gridfound_env.core.board import SEATS
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import as_player, find_player, player_source, recall_player
from gridfound_env.players.parts import shared_seat
from gridfound_env.players.protocols import Player, PlayerLike, close_players
from gridfound_env.plumbing.checks import flag
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, user_path
from gridfound_env.plumbing.imports import trusting_code
from gridfound_env.plumbing.names import Source, StoredName, source_of
from gridfound_env.plumbing.notices import notice

from ..results.conditions import shared_name
from .conditions import point_out_target, unfinished, unlike_training

TRUST_ADVICE = (
    "is a Stable-Baselines3 archive, and loading one runs any code that it holds. If you trust "
    "its source, pass --trust-pickle (in Python, trust_pickle=True)"
)
READINGS = 3


@dataclass(frozen=True)
class PackedEntrant:
    """An entrant on its way to a worker."""

    name: str
    # Of a shared seat: its holder, and its delegates by part.
    source: "StoredName | bytes | tuple[PackedEntrant, dict[str, PackedEntrant]]" = field(
        compare=False
    )
    settings: Settings = field(compare=False)
    # Workers keep what they unpack, and must not take one entrant for another that looks alike.
    identity: uuid.UUID = field(default_factory=uuid.uuid4)

    def unpacked(self) -> Player:
        if isinstance(self.source, bytes):
            return cloudpickle.loads(self.source)
        if isinstance(self.source, tuple):
            holder, delegates = self.source
            by_part = {part: each.unpacked() for part, each in delegates.items()}
            return shared_seat(self.name, holder.unpacked(), by_part)
        player = find_player(recall_player(self.source), self.settings.ruleset)
        return replace(player, name=self.name)


@dataclass(frozen=True, eq=False)
class Entrant:
    """A player in a contest, with the file that it was read from."""

    player: Player
    settings: Settings
    source: Source = field(default_factory=Source)
    # As it was when it was loaded. None for an object.
    stored: StoredName | None = None
    # Of a shared seat: whose it is, and who plays each part in its place. The files are its own.
    shared: "tuple[Entrant, Mapping[str, Entrant]] | None" = None

    @property
    def name(self) -> str:
        return self.player.name

    @property
    def holder(self) -> "Entrant":
        return self.shared[0] if self.shared else self

    def delegating(self, delegates: Mapping[str, "Entrant"]) -> "Entrant":
        """Its seat, with these parts played by others."""
        if all(each is self for each in delegates.values()):
            return self
        seat = self.settings.seated([self.player.pilot] * SEATS)
        if seat.of_play() != self.settings.of_play():
            raise ValueError(
                f"the rules themselves play a seat that {self.name} holds, so it cannot be shared. "
                f"Name the other player after --policy, and delegate to {self.name}"
            )
        name = shared_name(self.name, {part: each.name for part, each in delegates.items()})
        by_part = {part: each.player for part, each in delegates.items()}
        return replace(
            self, player=shared_seat(name, self.player, by_part), shared=(self, delegates)
        )

    @property
    def has_weights(self) -> bool:
        return self.source.path is not None and not self.source.is_code

    @property
    def is_a_run(self) -> bool:
        """Whether it is weights of the user's own, which depend on the seed of their training."""
        return self.has_weights and not self.source.built_in

    @property
    def other_files(self) -> list[Path]:
        """What weights read besides themselves: normalising statistics, or a network's code."""
        # A search reads what its network does.
        policy = (
            getattr(self.player.agent, "network", self.player.policy) if self.is_a_run else None
        )
        files = list(getattr(policy, "files", ()))
        if address := getattr(getattr(policy, "model", None), "address", None):
            files += source_of(address).files
        return [each for each in files if Path(each).absolute() != self.source.file]

    @functools.cached_property
    def packed(self) -> PackedEntrant:
        if self.shared:
            delegates = {part: each.packed for part, each in self.shared[1].items()}
            return PackedEntrant(self.name, (self.holder.packed, delegates), self.settings)
        # Weights travel as they were loaded: their file may be elsewhere, or still in training.
        if self.stored is not None and not self.is_a_run:
            return PackedEntrant(self.name, self.stored, self.settings)
        try:
            return PackedEntrant(self.name, cloudpickle.dumps(self.player), self.settings)
        except Exception as error:
            raise ValueError(
                f"{self.name} cannot be sent to another process ({error}). "
                "Name it as module:object, or use one worker"
            ) from error


class Entrants:
    """A contest's players. Each is found once, however many tables it sits at."""

    def __init__(self, trust_pickle: bool = False, trust_code: bool = False) -> None:
        self._trust_pickle = flag(trust_pickle, "trust_pickle")
        self.trust_code = flag(trust_code, "trust_code")
        # Each spec is kept beside its entrant, so that its id is not reused.
        self._found: dict[tuple[object, Ruleset], tuple[PlayerLike, Entrant]] = {}
        self._digests: dict[str, str | None] = {}

    def find(self, spec: PlayerLike, settings: Settings) -> Entrant:
        key = os.fspath(spec) if isinstance(spec, str | os.PathLike) else id(spec), settings.ruleset
        if key not in self._found:
            with self.trusting():
                new = self._told_apart(_enter(spec, settings, self._trust_pickle), settings.ruleset)
            self._found[key] = spec, new
            # Hashed now, as they were read.
            self._digests |= {str(each): Source(each).sha256() for each in new.other_files}
            if new.is_a_run and new.source.path and (how := unfinished(new.source.path)):
                notice(f"{new.name} {how}")
        entrant = self._found[key][1]
        weights = entrant.source.file
        if entrant.is_a_run and weights and (how := unlike_training(weights, settings)):
            notice(f"{entrant.name} {how}")
        point_out_target(settings)
        return entrant

    def trusting(self) -> contextlib.AbstractContextManager[object]:
        """Within this, weights of a user's network load if that was allowed."""
        return trusting_code(self.trust_code)

    def _told_apart(self, new: Entrant, ruleset: Ruleset) -> Entrant:
        """The entrant under a name of its own, since results are kept by name."""
        others = {old.name: old for (_, of), (_, old) in self._found.items() if of is ruleset}
        if namesake := others.get(name := new.name):
            if new.stored and namesake.stored and new.stored.sha256 == namesake.stored.sha256:
                return namesake
            if new.player.pilot is not None:
                raise ValueError(f"a player of yours is called {name}, as a built-in one here is")
            name = next(n for at in itertools.count(2) if (n := f"{name} #{at}") not in others)
            notice(f"two players are both called {new.name}, so the later is shown as {name}")
        for old in others.values():
            is_alike = old.source.around == new.source.around
            if is_alike and _digest(new) and _digest(new) == _digest(old):
                notice(f"{old.name} and {name} hold the same weights")
        return replace(new, player=replace(new.player, name=name))

    def _all(self) -> list[Entrant]:
        return [entrant for _, entrant in self._found.values()]

    def close(self) -> None:
        close_players(each.player for each in self._all())

    def digests(self) -> dict[str, str]:
        found = {each.name: _digest(each) for each in self._all()} | self._digests
        return {name: digest for name, digest in found.items() if digest}

    def sources(self, folder: PathLike) -> dict[str, dict[str, Any]]:
        """What a file in `folder` keeps of each player that was read from a file."""
        return {
            each.name: each.stored.kept_in(folder).as_data()
            for each in self._all()
            if each.stored and each.stored.sha256
        }

    def files(self) -> list[Path]:
        """All that was read, which no output may replace."""
        return [path for each in self._all() for path in (*each.source.files, *each.other_files)]


def _digest(entrant: Entrant) -> str | None:
    """The hash of its weights, or of the checkpoint that its code was given."""
    weights = entrant.stored and (
        entrant.stored if entrant.has_weights else entrant.stored.argument
    )
    return weights.sha256 if weights else None


def _enter(spec: PlayerLike, settings: Settings, trust_pickle: bool) -> Entrant:
    # A worker needs only the ruleset, and a regulator may be hard to send.
    ruleset, settings = settings.ruleset, settings.changed(regulator=None)
    if not isinstance(spec, str | os.PathLike):
        return Entrant(find_player(spec, ruleset), settings)
    source, path = player_source(spec, ruleset), user_path(spec)
    # Training may replace the weights between their hashing and their loading.
    for _ in range(READINGS):
        stored = StoredName.of(spec, os.curdir, source)
        if path.suffix.lower() == ".zip" and path.is_file():
            player = _load_archive(os.fspath(spec), ruleset, trust_pickle)
        else:
            player = find_player(spec, ruleset)
        if StoredName.of(spec, os.curdir, source := player_source(spec, ruleset)) == stored:
            return Entrant(player, settings, source, stored)
    raise ValueError(f"{os.fspath(spec)} keeps changing while it is read. Score a copy of it")


def _load_archive(path: str, ruleset: Ruleset, trusted: bool) -> Player:
    if not trusted:
        raise ValueError(f"{path} {TRUST_ADVICE}")
    with needs("train"):
        from .sb3 import ArchivedPolicy

    return as_player(ArchivedPolicy(path, ruleset), path, ruleset)
