"""Replays: the settings, seed and moves that play a game again exactly."""

import json
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ..core.board import SEATS
from ..core.turn import FOREVER
from ..game.chat import Chat
from ..game.engine import Engine
from ..game.game import Game, engine_of, game_of
from ..game.moves import IllegalMoveError, Move
from ..game.result import Result
from ..game.saves import Stored, StoredMove, checksum, stored_move, stored_settings, unedited
from ..game.settings import Settings
from ..players.lookup import find_player
from ..players.protocols import Player, PlayerLike, close_players
from ..players.table import Table
from ..plumbing.checks import MAX_SEED, whole
from ..plumbing.documents import read_json, reading
from ..plumbing.files import PathLike, write_atomically

FORMAT = "gridfound-replay"
# A replay with chat is of the later version, so that the rest open in older releases.
VERSION, CHAT_VERSION = 1, 2
MAX_BYTES = 8 * 2**20
MAX_LABEL = 500
UNNAMED = ("",) * SEATS
_SAID = ("moment", "seat", "to", "text")


class _StoredReplay(Stored):
    seed: int
    players: list[str]
    names: list[str]
    end: dict[str, Any]
    moves: list[StoredMove]
    # A message's text and seats are checked as it is said.
    chat: tuple[tuple[int, Any, Any, Any], ...] = ()


@dataclass(frozen=True, repr=False)
class Replay:
    """A game from its deal up to `moment`, which is usually its end."""

    settings: dict[str, Any]
    seed: int
    moves: tuple[Move, ...]
    moment: int
    result: Result
    # Labels only: a replay never loads a player. An empty name is the ruleset's own.
    players: tuple[str, ...] = UNNAMED
    names: tuple[str, ...] = UNNAMED
    chat: Chat = ()

    @classmethod
    def record(
        cls,
        players: Sequence[PlayerLike | Player],
        seed: int = 0,
        *,
        chat: bool = False,
        **settings: Any,
    ) -> Self:
        """Play one game with a player in each seat, just as a batch would play it."""
        checked = Settings(**settings)
        if isinstance(players, str) or not isinstance(players, Sequence) or len(players) != SEATS:
            raise ValueError(f"a table is a list of {SEATS} players, not {players!r}")
        table = [find_player(player, checked.ruleset) for player in players]
        try:
            game = Table.dealt(checked, seed, table).play_out()
        finally:
            close_players(each for each in table if not any(each is given for given in players))
        return cls.of(game, [player.name for player in table], chat=chat)

    @classmethod
    def of(
        cls,
        game: Game,
        players: Sequence[str] = UNNAMED,
        names: Sequence[str] = UNNAMED,
        *,
        chat: bool = False,
    ) -> Self:
        """The replay of a game so far, such as a PettingZoo environment's `game`."""
        if not isinstance(game, Game):
            raise ValueError(f"a replay is of a Game, such as `env.game`, not {game!r:.80}")
        moves = engine_of(game).history()
        if moves is None:
            raise ValueError(
                "this game kept no moves, because it was redealt or played in a batch. "
                "Play it again with Replay.record(players, seed)"
            )
        labels = _labels(players, "players", cut=True), _labels(names, "names")
        settings = engine_of(game).as_played().of_play()
        said = engine_of(game).chat if chat else ()
        return cls(settings, game.seed, tuple(moves), game.moment, game.result(), *labels, said)

    def game(self, moment: int | None = None) -> Game:
        """The game as the replay leaves it, or as it reached an earlier moment."""
        playback = Playback(self)
        if moment is None:
            playback.run_to(self.moment, len(self.moves))
        else:
            moment = whole(moment, "the moment", playback.game.moment, self.moment)
            playback.run_to(moment, sum(move.moment < moment for move in self.moves))
        return playback.game

    def save(self, path: PathLike) -> None:
        head = {
            "format": FORMAT,
            "version": CHAT_VERSION if self.chat else VERSION,
            "env": engine_of(Playback(self).game).ruleset.env_id,
            "settings": self.settings,
            "seed": self.seed,
            "players": self.players,
            "names": self.names,
            "end": _end(self.moment, self.result),
        }
        if self.chat:
            head["chat"] = [[each[key] for key in _SAID] for each in self.chat]
        head["checksum"] = checksum(head | {"moves": self.moves})
        # One key or move a line, so that replays can be read and compared.
        keys = "".join(f'"{key}": {json.dumps(value)},\n' for key, value in head.items())
        moves = ",\n".join(json.dumps(move, separators=(",", ":")) for move in self.moves)
        text = f'{{\n{keys}"moves": [\n{moves}\n]}}\n'
        if len(text) > MAX_BYTES:
            raise ValueError(f"cannot save {path}: its moves take it over {MAX_BYTES:,} bytes")
        write_atomically(path, text)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Raises ValueError, with the cause, unless the file plays out exactly as it says."""
        with reading(path, "replay"):
            document = read_json(path, "replay", dict[str, Any], CHAT_VERSION, FORMAT, MAX_BYTES)
            return cls._checked(unedited(document, _StoredReplay))

    @classmethod
    def _checked(cls, stored: _StoredReplay) -> Self:
        settings = stored_settings(stored.settings, stored.env)
        seed = whole(stored.seed, "its seed", 0, MAX_SEED)
        moves = tuple(stored_move(settings.ruleset, move) for move in stored.moves)
        moment = whole(stored.end.get("moment"), "its last moment", 0, FOREVER)
        for said, *_ in stored.chat:
            whole(said, "a message's moment", 0, moment)
        chat = tuple(dict(zip(_SAID, each, strict=True)) for each in stored.chat)
        game = cls(
            settings.of_play(), seed, moves, moment, Result((), 0, 0, False), chat=chat
        ).game()
        if (end := _end(moment, game.result())) != stored.end:
            raise ValueError(f"it plays out to {end}, which is not the end that it records")
        return cls.of(game, _labels(stored.players, "players"), stored.names, chat=True)

    def __repr__(self) -> str:
        return f"<Replay {self.settings['charter']} seed={self.seed} moves={len(self.moves)}>"


class Playback:
    """A replay's game, moved forward on request."""

    def __init__(self, replay: Replay, listening: bool = False) -> None:
        self.game = game_of(Engine.dealt(Settings(**replay.settings), replay.seed, listening))
        self._unsaid = deque(replay.chat)
        self.taken = 0
        self._moves = replay.moves

    def run_to(self, moment: int, moves: int) -> None:
        """Take moves until `moves` have been taken, then let time pass up to `moment`."""
        game = self.game
        for move in self._moves[self.taken : moves]:
            self._wait_for(move.moment)
            try:
                if move.arguments is not None:
                    game.command(move.seat, move.name, **move.arguments)
                elif not game.play(move.seat, move.name, skip=False):
                    raise IllegalMoveError("it is masked out")
            except IllegalMoveError as error:
                raise ValueError(
                    f"move {self.taken + 1} ({move.name}, by seat {move.seat} at moment "
                    f"{move.moment}) cannot be played: {error}"
                ) from None
            self.taken += 1
        self._wait_for(moment)

    def _wait_for(self, moment: int) -> None:
        while self._unsaid and self._unsaid[0]["moment"] <= moment:
            said = self._unsaid.popleft()
            self._tick_to(said["moment"])
            self.game.say(said["seat"], said["text"], said["to"])
        self._tick_to(moment)

    def _tick_to(self, moment: int) -> None:
        if moment > self.game.moment:
            self.game.tick(moment - self.game.moment)
        if moment != self.game.moment:
            raise ValueError(
                f"after {self.taken} moves it should be at moment {moment}, "
                f"but the game stands at moment {self.game.moment}"
            )


def _end(moment: int, result: Result) -> dict[str, Any]:
    valuations = list(result.valuations)
    return {"moment": moment, "valuations": valuations, "reliability": result.reliability}


def short_label(player: str) -> str:
    """The end of a path, which is the part that tells players apart."""
    parts = player.replace("\\", "/").removesuffix("/policy.safetensors").rstrip("/").split("/")
    return parts[-1].removesuffix(".safetensors")


def _labels(labels: object, what: str, cut: bool = False) -> tuple[str, ...]:
    if cut and isinstance(labels, Iterable) and not isinstance(labels, str):
        labels = [each[-MAX_LABEL:] if isinstance(each, str) else each for each in labels]
    if not (
        isinstance(labels, list | tuple)
        and len(labels) == SEATS
        and all(isinstance(label, str) and len(label) <= MAX_LABEL for label in labels)
    ):
        raise ValueError(f"{what} must be {SEATS} texts of at most {MAX_LABEL} characters")
    return tuple(labels)
