"""Every message between a room and its clients, and the limits on them."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ..core.board import SEATS
from ..session.timing import Timing

VERSION = 1
MAX_MESSAGE_BYTES = 8 * 2**10
MAX_ROOM_MESSAGE_BYTES = 16 * 2**20
MAX_NAME = 40
MAX_SPECTATORS = 60
# WebSocket close codes. A client that gets either does not come back by itself.
FINISHED, TURNED_AWAY = 1000, 1008
HOST_STOPPED = 1001

Seat = Annotated[int, Meta(ge=0, lt=SEATS)]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Secret = Annotated[str, Meta(max_length=200)]
Arguments = dict[str, int | str | bool | None]
Position = Annotated[
    dict[str, Any], Meta(description="A saved game, redealt so that it holds no secret")
]


class _FromClient(Struct, tag=str.lower, forbid_unknown_fields=True):
    pass


class Hello(_FromClient):
    """A client's first message."""

    version: int
    password: Secret = ""
    token: Secret = ""
    program: bool = False


class RoomRequest(_FromClient):
    id: Count


class Claim(RoomRequest):
    """Take this seat, or with null the first that is free. Before the start it may be named."""

    seat: Seat | None = None
    name: Name = ""


class Release(RoomRequest):
    """Give a seat up. The moderator may also free one whose owner is away."""

    seat: Seat


class Rename(RoomRequest):
    """Name a seat that the client holds, before the start."""

    seat: Seat
    name: Name


class Start(RoomRequest):
    """The moderator starts or resumes the game."""


class Pause(RoomRequest):
    """The moderator pauses everyone."""


class Checkpoint(RoomRequest):
    """The moderator has the host write a checkpoint now."""


class Say(RoomRequest):
    """Chat, to one seat or with null to all."""

    seat: Seat
    text: str
    to: Seat | None = None


class Command(RoomRequest):
    """A person's exact command. With `queue`, a job waits for the trip or job under way."""

    stage: Count
    seat: Seat
    name: str
    arguments: Arguments = msgspec.field(default_factory=dict)
    queue: bool = False


class Proceed(RoomRequest):
    """A person is ready to go on, or with `hurry` to run to the end of the phase."""

    stage: Count
    hurry: bool = False


class Answer(RoomRequest):
    """A program's action for an `ask`, or with `arguments` its exact command."""

    seat: Seat
    number: Count
    action: int | str
    arguments: Arguments | None = None


class _FromRoom(Struct, tag=str.lower):
    pass


class Welcome(_FromRoom):
    """The room's first message. The token brings a client back to its seats."""

    version: int
    token: Annotated[str, Meta(pattern="^[0-9a-f]{32}$")]
    last_id: int
    env: str
    settings: dict[str, Any]
    action_names: list[str]


class Place(Struct):
    """One seat. Its `player` is `person`, `program`, or the name of the AI that plays it,
    which until the end is `speaker` for any of those.

    For the client's own seats, and for all at the end, `late` counts the questions that were not
    answered in time, and `covered` the decisions that others made in place of its owner.
    """

    name: str
    player: str
    state: Literal["free", "held", "away", "covered", "fixed"]
    yours: bool
    late: int = 0
    covered: int = 0


class Roster(_FromRoom):
    """Who is in the room. It comes again at each change."""

    status: Literal["lobby", "resume", "playing", "paused", "over"]
    seats: Annotated[list[Place], Meta(min_length=SEATS, max_length=SEATS)]
    moderator: Seat | None
    spectators: int


class Update(_FromRoom):
    """The keys of the client's view that have changed, and the events that it has not had."""

    view: dict[str, Any]
    events: list[dict[str, Any]]
    timing: Timing
    positions: dict[Seat, Position]


class Ask(_FromRoom):
    """A program's seat must decide."""

    seat: Seat
    number: Count
    legal: list[str]
    observation: list[float]
    position: Position


class Reply(_FromRoom):
    """A request was carried out, or else why not. It follows the update that shows its effect."""

    id: int
    refusal: str | None


SomeRequest = (
    Claim | Release | Rename | Start | Pause | Checkpoint | Say | Command | Proceed | Answer
)
FromClient = Hello | SomeRequest
FromRoom = Welcome | Roster | Update | Ask | Reply

encode = msgspec.json.Encoder().encode
from_client = msgspec.json.Decoder(FromClient).decode
from_room = msgspec.json.Decoder(FromRoom).decode


def schema() -> dict[str, Any]:
    """The messages as JSON Schema."""
    (client, room), parts = msgspec.json.schema_components([FromClient, FromRoom])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"GRIDFOUND rooms, version {VERSION}",
        "anyOf": [{"$ref": "#/$defs/FromClient"}, {"$ref": "#/$defs/FromRoom"}],
        "$defs": {"FromClient": client, "FromRoom": room, **parts},
    }
