"""A room's keys: all that resuming it needs and a replay may not hold, in a file beside that."""

import hashlib
import hmac
import secrets
from pathlib import Path
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from ..core.board import SEATS
from ..plumbing.documents import read_json
from ..plumbing.files import naming, write_atomically
from ..replays.replay import Replay
from ..replays.save_file import make_private
from ..session.attendance import Attendance, holder_in
from ..session.session import Outsider
from .protocol import Count, Seat

FORMAT, VERSION = "gridfound-room-keys", 1
_EACH_SEAT = Meta(min_length=SEATS, max_length=SEATS)
Digest = Annotated[str, Meta(pattern="^[0-9a-f]*$")]


def token_digest(token: str) -> str:
    """A token has 128 random bits, so it needs no salt."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Password(Struct):
    """What checks a password, and does not give it away."""

    salt: Digest
    digest: Digest

    @classmethod
    def of(cls, text: str, salt: str = "") -> Self:
        salt = salt or secrets.token_hex(16)
        key = hashlib.scrypt(text.encode(errors="replace"), salt=salt.encode(), n=2**14, r=8, p=1)
        return cls(salt, key.hex())

    def matches(self, guess: str) -> bool:
        return hmac.compare_digest(self.of(guess, self.salt).digest, self.digest)


class Owner(Struct):
    """A client with seats."""

    kind: Outsider
    seats: Annotated[list[Seat], Meta(min_length=1)]
    token: Digest = ""
    moderates: bool = False


class Seating(Struct):
    """Whose the seats are, and who has played them."""

    owners: list[Owner]
    has_begun: bool = True
    attendance: Annotated[list[Attendance], _EACH_SEAT] = msgspec.field(
        default_factory=lambda: [Attendance() for _ in range(SEATS)]
    )
    # For each seat, how many messages had been said when it last changed hands.
    earlier_chat: Annotated[list[Count], _EACH_SEAT] = msgspec.field(
        default_factory=lambda: [0] * SEATS
    )

    def __post_init__(self) -> None:
        seats = [seat for owner in self.owners for seat in owner.seats]
        if len(seats) != len(set(seats)):
            raise ValueError("a seat has two owners")

    @classmethod
    def labelled(cls, replay: Replay) -> Self:
        """As much as a replay tells: which seats were clients'. No token opens them yet."""
        holders = enumerate(map(holder_in, replay.players))
        return cls([Owner(Outsider(h), [seat]) for seat, h in holders if h in list(Outsider)])


class HostOptions(Struct):
    """Those of `gridfound host`, by their names there."""

    port: Annotated[int, Meta(ge=0, le=65535)]
    lan: bool
    cert: str | None
    key: str | None
    no_clock: bool
    keep_chat: bool


class Keys(Struct):
    seed: int  # ties the file to its game
    password: Password | None
    seating: Seating
    covers: Annotated[list[str], _EACH_SEAT]  # the name of each seat's AI
    options: HostOptions
    format: str = FORMAT
    version: int = VERSION

    @classmethod
    def load(cls, path: Path, replay: Replay) -> Self | None:
        """None unless the file is there, and is this game's."""
        if not path.exists():
            return None
        try:
            keys = read_json(path, "room's keys", cls, VERSION, FORMAT)
        except ValueError as error:
            error.add_note("Move that file away, and the room opens with new tokens.")
            raise
        return keys if keys.seed == replay.seed else None

    def save(self, path: Path) -> None:
        with naming(path):
            make_private(path)
        write_atomically(path, msgspec.json.format(msgspec.json.encode(self)) + b"\n")
