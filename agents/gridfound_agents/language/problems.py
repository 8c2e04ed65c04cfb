"""What grading needs of a position, and the one string in which a line stores it."""

import json
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from gridfound_env import __version__
from gridfound_env.compiling.records import Records, duplicate
from gridfound_env.core.board import SEATS
from gridfound_env.game import saves
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import game_of
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.documents import from_json, from_stored
from gridfound_env.text.clerk import new_orders, orders_in
from gridfound_env.text.orders import Orders, require_words
from gridfound_env.text.replies import BadReplyError
from gridfound_env.text.scene import Scene

FORMAT, VERSION = "gridfound-position", 1
MAX_CHARACTERS, MAX_WORLDS = 2**17, 256


class _Stored(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    seat: Annotated[int, Meta(ge=0, lt=SEATS)]
    worlds: Annotated[int, Meta(ge=1, le=MAX_WORLDS)]
    best: str
    value: int
    grader_sha256: str
    release: str
    game: dict[str, Any]
    checksum: str


class Posed(Struct):
    """What scoring reads of a line."""

    id: str
    game: str
    question: str
    prompt: str
    position: str


class Problem(NamedTuple):
    """A redealt game in which `seat` is first asked a question. Its seed deals the worlds."""

    settings: Settings
    games: Records
    seat: int
    worlds: int
    best: str = ""  # the best known reply
    value: int = 0  # and what it is worth in those worlds
    grader_sha256: str = ""  # by these weights
    release: str = __version__  # and this code

    def scene(self) -> Scene:
        return Scene(game_of(Engine(self.settings, duplicate(self.games))), self.seat)

    def orders(self, reply: str) -> Orders:
        """What the reply orders. Raises `BadReplyError` where the text env would ask again."""
        orders = new_orders(scene := self.scene())
        orders.take(orders_in(reply, orders, scene), scene)
        return orders

    def dumped(self) -> str:
        document = {"format": FORMAT, "version": VERSION, **self._asdict()}
        saved = saves.Saved(document.pop("settings"), document.pop("games"), None)
        document["game"] = saves.to_document(saved)
        return json.dumps(document | {"checksum": saves.checksum(document)}, separators=(",", ":"))

    @classmethod
    def loaded(cls, payload: str) -> "Problem":
        try:
            document = from_json(payload, "position", dict[str, Any], VERSION, FORMAT)
            stored = saves.unedited(document, _Stored)
            settings, games, _ = saves.from_document(stored.game)
            require_gradable(settings)
            known = stored.best, stored.value, stored.grader_sha256, stored.release
            problem = cls(settings, games, stored.seat, stored.worlds, *known)
            if stored.seat not in problem.scene().game.to_act:
                raise ValueError("its seat is not deciding")
            problem.orders(stored.best)
        except BadReplyError as error:
            raise ValueError(
                f"cannot load a position: its best reply is unusable: {error}"
            ) from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"cannot load a position: {error}") from None
        return problem


def require_gradable(settings: Settings) -> None:
    require_words(settings.ruleset)
    if settings.regulator is not None:
        raise ValueError("a position cannot have a regulator, since a line holds no code")
    if "treaties" in settings.ruleset.added:
        raise ValueError("a position cannot have treaties, since its grader ignores pledges")
    if settings.orders:
        raise ValueError("a position has orders of its own, in words: leave out `orders`")


def posed(line: object) -> Posed:
    return from_stored(line, Posed)


def payload_of(line: object) -> str:
    """The `position` of a line, which is a mapping or its JSON text."""
    if isinstance(line, str | bytes):
        if len(line) > MAX_CHARACTERS:
            raise ValueError(f"a line of positions has at most {MAX_CHARACTERS:,} characters")
        try:
            line = json.loads(line)
        except (ValueError, RecursionError):
            raise ValueError(
                f"the line is cut short or is not JSON: {reprlib.repr(line)}"
            ) from None
    payload = line.get("position") if isinstance(line, Mapping) else None
    if not isinstance(payload, str) or len(payload) > MAX_CHARACTERS:
        raise ValueError(
            'expected a line that `gridfound positions` wrote, with its text under "position", '
            f"not {reprlib.repr(line)}"
        )
    return payload
