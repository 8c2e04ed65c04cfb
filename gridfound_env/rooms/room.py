"""A room's rules (§9), with no input or output: seats, the moderator, cover and checkpoints."""

import hmac
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from typing import Literal

from ..core.board import SEATS
from ..game.chat import one_line
from ..game.game import Game, engine_of
from ..players.protocols import Player
from ..replays.replay import UNNAMED, Replay, short_label
from ..session.session import Outsider, Session
from . import protocol
from .member import Member
from .protocol import FromRoom, Hello, Place, Reply, Roster, SomeRequest, Welcome

COVER_SECONDS = 6
MODERATOR_SECONDS = 30
OPEN_QUARTERS = 3
MAX_SPECTATORS = 60
CHECKPOINT_SECONDS = 1


class RefusedError(ValueError):
    """The room turns a request or a client down, and is unchanged."""


class Room:
    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        keep: Callable[[Replay], object],
        *,
        names: Sequence[str] = UNNAMED,
        timed: bool = True,
        people: int | None = None,
        vacated: Collection[int] | None = None,
        report: Callable[[str], object] = lambda line: None,
        executor: Executor | None = None,
    ) -> None:
        """`players` has each seat's AI, `keep` writes a checkpoint, and `report` tells the host.

        The game starts by itself once `people` seats are claimed. A room that is loaded from a
        checkpoint is given the seats that clients had `vacated`.
        """
        self.session = Session(game, players, names, timed, paused=True, executor=executor)
        self.members: list[Member] = []
        self.moderator: Member | None = None
        self._players, self._keep, self._report, self._people = players, keep, report, people
        self._waiting: Literal["lobby", "resume", None] = "lobby" if vacated is None else "resume"
        self._vacated = set(vacated or ())
        # The 1983 computer's seats take no commands.
        founders = self.session.view(())["founders"]
        self._fixed = {each["seat"] for each in founders if each.get("species") == "computer"}
        self._changes, self._kept_quarter, self._since_kept = 0, 0, float(CHECKPOINT_SECONDS)
        if (people or 0) > SEATS - len(self._fixed):
            raise ValueError(
                f"only {SEATS - len(self._fixed)} seats are not of the computer species"
            )

    @property
    def revision(self) -> tuple[int, int]:
        """It differs whenever there may be something to send."""
        return self._changes, self.session.revision

    @property
    def has_begun(self) -> bool:
        return self._waiting is None

    def owner(self, seat: int) -> Member | None:
        return next((each for each in self.members if seat in each.seats), None)

    def bearer(self, token: str) -> Member | None:
        given = token.encode(errors="replace")
        return next((m for m in self.members if hmac.compare_digest(m.token.encode(), given)), None)

    def admit(self, hello: Hello) -> tuple[Member, Welcome]:
        """Let in a client that has shown the password or a token."""
        kind = Outsider.PROGRAM if hello.program else Outsider.PERSON
        if (member := self.bearer(hello.token)) is None:
            if self._spectators() >= MAX_SPECTATORS:
                raise RefusedError(f"the room has {MAX_SPECTATORS} spectators already")
            self.members.append(member := Member(self.session, kind))
        elif member.seats:
            self._report(f"{_listed(member.seats)}: back")
        member.kind, member.away, member.replies = kind, None, []
        member.hold(member.seats)
        self._rearrange()
        game = self.session.game
        facts = engine_of(game).ruleset.env_id, game.settings, list(game.action_names)
        return member, Welcome(protocol.VERSION, member.token, member.last_id, *facts)

    def leave(self, member: Member) -> None:
        """Its connection is gone. Its seats stay reserved."""
        member.away = 0
        if member.seats and not self.session.game.is_over:
            self._report(f"{_listed(member.seats)}: away")
        self._rearrange()

    def update(self, seconds: float) -> None:
        for member in self.members:
            if member.away is not None:
                before, member.away = member.away, member.away + seconds
                if any(before < at <= member.away for at in (COVER_SECONDS, MODERATOR_SECONDS)):
                    self._rearrange()
        self._since_kept += seconds
        if self._waiting and self._is_full():
            self._start()
        self.session.update(seconds)
        if not self._waiting and (quarter := self.session.quarter) != self._kept_quarter:
            self._kept_quarter = quarter
            self._report(self._checkpoint() or f"quarter {quarter}: checkpoint written")

    def receive(self, member: Member, request: SomeRequest) -> str | None:
        """Carry a request out, or return why not. The client is told either way."""
        try:
            if request.id <= member.last_id:
                raise RefusedError("that id has been used. Each must be greater than the last")
            member.last_id = request.id
            refusal = self._carry_out(member, request)
        except ValueError as error:
            refusal = str(error)
        member.replies.append(Reply(request.id, refusal))
        self._changes += 1
        return refusal

    def outgoing(self, member: Member) -> list[FromRoom]:
        """All that the client has not been sent, as it stands now."""
        return list(member.outgoing(self._roster(member)))

    def replay(self, chat: bool = False) -> Replay:
        """A seat keeps its client's label while it is covered, or waits to be reclaimed."""
        labels = self.session.labels
        for seat in range(SEATS):
            if owner := self.owner(seat):
                labels[seat] = owner.kind.value
            elif self._waiting and seat in self._vacated:
                labels[seat] = Outsider.PERSON.value
        return Replay.of(self.session.game, labels, self.session.names, chat=chat)

    def _carry_out(self, member: Member, request: SomeRequest) -> str | None:
        session = self.session
        self._authorize(member, request)
        match request:
            case protocol.Claim(seat=seat, name=name):
                self._claim(member, seat, one_line(name))
            case protocol.Release(seat=seat):
                self._release(seat)
            case protocol.Rename(seat=seat, name=name):
                if self._waiting != "lobby":
                    return "seats are renamed before the start"
                session.names[seat] = one_line(name)
            case protocol.Start():
                self._start()
            case protocol.Pause():
                session.paused = True
            case protocol.Checkpoint():
                if self._since_kept < CHECKPOINT_SECONDS:
                    return "a checkpoint has only just been written"
                return self._checkpoint()
            case protocol.Say(seat=seat, text=text, to=to):
                return session.say(seat, text, to)
            case protocol.Command(seat=seat, name=name, arguments=arguments, queue=queue):
                return session.command(seat, name, arguments, queue)
            case protocol.Proceed(hurry=hurry):
                session.proceed(member.seats, hurry)
            case protocol.Answer(seat=seat, number=number, action=action, arguments=arguments):
                if number != session.decisions[seat]:
                    return "that question is closed"
                return session.answer(seat, action if arguments is None else (action, arguments))
        return None

    def _authorize(self, member: Member, request: SomeRequest) -> None:
        moderates = member is self.moderator
        if isinstance(request, protocol.Start | protocol.Pause | protocol.Checkpoint):
            if not moderates:
                raise RefusedError("only the moderator may do that")
        elif isinstance(request, protocol.Proceed):
            if not member.seats:
                raise RefusedError("a spectator cannot move the game on")
        elif not isinstance(request, protocol.Claim) and request.seat not in member.seats:
            owner = self.owner(request.seat)
            frees = isinstance(request, protocol.Release) and moderates
            if not (frees and owner and owner.away is not None):
                raise RefusedError("that seat is not yours")
        if getattr(request, "stage", self.session.stage) != self.session.stage:
            raise RefusedError("too late: the phase that this was meant for is over")

    def _claim(self, member: Member, seat: int | None, name: str) -> None:
        free = [each for each in range(SEATS) if self._state(each) == "free"]
        if seat is None:
            if not free:
                raise RefusedError("every seat is taken or reserved")
            seat = min(free, key=lambda each: each not in self._vacated)
        if seat not in free:
            whose = "the computer's for good" if seat in self._fixed else "taken or reserved"
            raise RefusedError(f"seat {seat} is {whose}")
        if self.session.quarter > OPEN_QUARTERS and not self.session.paused:
            raise RefusedError(f"after quarter {OPEN_QUARTERS} a seat is taken only while paused")
        if name and self._waiting == "lobby":
            self.session.names[seat] = name
        self.session.forget_chat(seat)
        member.hold(tuple(sorted((*member.seats, seat))))
        self._report(f"seat {seat}: claimed by a {member.kind.value}")
        self._rearrange()

    def _release(self, seat: int) -> None:
        owner = self.owner(seat)
        assert owner is not None
        owner.hold(tuple(each for each in owner.seats if each != seat))
        self._report(f"seat {seat}: released")
        self._rearrange()

    def _is_full(self) -> bool:
        owners = [owner for seat in range(SEATS) if (owner := self.owner(seat))]
        if self._people is not None:
            return len(owners) >= self._people
        # Among programs alone there is nobody to press a button.
        expected = len(self._vacated) or SEATS - len(self._fixed)
        return len(owners) >= expected and all(each.kind is Outsider.PROGRAM for each in owners)

    def _start(self) -> None:
        self._waiting, self.session.paused = None, False
        self._changes += 1

    def _checkpoint(self) -> str | None:
        self._since_kept = 0
        try:
            self._keep(self.replay())
        except (OSError, ValueError) as error:
            self._report(str(error))
            # The cause names a path on the host, which is not for clients.
            return "the host could not write the checkpoint"
        return None

    def _rearrange(self) -> None:
        """Bring the session's seats, its pace and the moderator into line with the members."""
        self._changes += 1
        self.members = [each for each in self.members if each.seats or each.away is None]
        founders = [owner for seat in range(SEATS) if (owner := self.owner(seat))]
        present = [each for each in founders if each.away is None]
        self.session.paced = not present or any(
            each.kind is Outsider.PERSON or not each.seats for each in self.members
        )
        for seat, player in enumerate(self._players):
            owner = self.owner(seat)
            holds = owner is not None and (owner.away or 0) < COVER_SECONDS
            self.session.seat(seat, owner.kind if owner and holds else player)
        heir = min(present, key=lambda each: each.kind is Outsider.PROGRAM, default=None)
        now = self.moderator
        if now is None or not now.seats or (heir and _gives_way(now, heir)):
            self.moderator = heir

    def _spectators(self) -> int:
        return sum(not each.seats for each in self.members)

    def _state(self, seat: int) -> Literal["free", "held", "away", "covered", "fixed"]:
        if (owner := self.owner(seat)) is None:
            return "fixed" if seat in self._fixed else "free"
        if owner.away is None:
            return "held"
        return "away" if owner.away < COVER_SECONDS else "covered"

    def _roster(self, member: Member) -> Roster:
        session = self.session
        places = [
            # An AI's name may be a path on the host, of which only the end is told.
            Place(name, short_label(label), self._state(seat), seat in member.seats)
            for seat, (name, label) in enumerate(zip(session.names, session.labels, strict=True))
        ]
        moderator = self.moderator.seats[0] if self.moderator else None
        if session.game.is_over:
            return Roster("over", places, moderator, self._spectators())
        status = self._waiting or ("paused" if session.paused else "playing")
        return Roster(status, places, moderator, self._spectators())


def _gives_way(moderator: Member, heir: Member) -> bool:
    """People come first, as a program may know nothing of starting and pausing."""
    outranked = (moderator.kind, heir.kind) == (Outsider.PROGRAM, Outsider.PERSON)
    return outranked or (moderator.away or 0) >= MODERATOR_SECONDS


def _listed(seats: Sequence[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}"
