"""A room's rules (§9), with no input or output: seats, the moderator, cover and checkpoints."""

import copy
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Literal

from ..core.board import SEATS
from ..game.chat import one_line
from ..game.game import Game, engine_of
from ..players.protocols import Player
from ..replays.replay import UNNAMED, Replay, short_label
from ..session.rivals import label_in_play
from ..session.session import Outsider, Session
from . import protocol, takeovers
from .keys import Owner, Seating, token_digest
from .member import Member
from .protocol import MAX_SPECTATORS, FromRoom, Hello, Place, Reply, Roster, SomeRequest, Welcome

COVER_SECONDS = 6
MODERATOR_SECONDS = 30
CHECKPOINT_SECONDS = 1
# A program that is awaited for this long, and says nothing, has frozen.
FROZEN_SECONDS = 120
# With no place for a spectator, this many may come in for this long, to claim a free seat.
MAX_STANDING, STANDING_SECONDS = 8, 120
_CROWDED = f"the room has {MAX_SPECTATORS} spectators already"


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
        seating: Seating | None = None,
        keeps_chat: bool = False,
        report: Callable[[str], object] = lambda line: None,
        executor: Executor | None = None,
    ) -> None:
        """`players` has each seat's AI, `keep` writes a checkpoint, and `report` tells the host.

        The game starts by itself once `people` seats are claimed. A room that is loaded from a
        checkpoint is given its `seating`, and reserves those seats.
        """
        self.session = Session(game, players, names, timed, paused=True, executor=executor)
        self.members: list[Member] = []
        self.moderator: Member | None = None
        self._players, self._keep, self._report, self._people = players, keep, report, people
        self._timed, self._keeps_chat = timed, keeps_chat
        self._waiting: Literal["lobby", "resume", None] = "lobby"
        # The 1983 computer's seats take no commands.
        founders = self.session.view(())["founders"]
        self._fixed = {each["seat"] for each in founders if each.get("species") == "computer"}
        self._last_owners: dict[int, Member] = {}
        self._earlier_chat = [0] * SEATS
        self._changes, self._kept_quarter, self._since_kept = 0, 0, float(CHECKPOINT_SECONDS)
        self._is_reseated = False  # since the last checkpoint
        self._reported_late = set[int]()
        if (people or 0) > SEATS - len(self._fixed):
            raise ValueError(
                f"only {SEATS - len(self._fixed)} seats are not of the computer species"
            )
        if seating is not None:
            self._restore(seating)

    def _restore(self, seating: Seating) -> None:
        session = self.session
        self._waiting = "resume" if seating.has_begun else "lobby"
        session.attendance = copy.deepcopy(seating.attendance)
        self._earlier_chat = [
            session.forget_chat(*each) for each in enumerate(seating.earlier_chat)
        ]
        for owner in seating.owners:
            self.members.append(member := Member(session, owner.kind))
            member.earlier_token, member.away = owner.token, 0
            member.hold(tuple(sorted(owner.seats)))
            member.known = dict.fromkeys(owner.seats, -1)
            self._last_owners |= dict.fromkeys(owner.seats, member)
            self.moderator = member if owner.moderates else self.moderator
        self._rearrange()

    def seating(self) -> Seating:
        owners = [
            Owner(
                each.kind,
                list(each.seats),
                each.earlier_token or token_digest(each.token),
                each is self.moderator,
            )
            for each in self.members
            if each.seats
        ]
        return Seating(owners, self.has_begun, self.session.attendance, self._earlier_chat)

    @property
    def revision(self) -> tuple[int, int]:
        """It differs whenever there may be something to send."""
        return self._changes, self.session.revision

    @property
    def has_begun(self) -> bool:
        return self._waiting != "lobby"

    def owner(self, seat: int) -> Member | None:
        return next((each for each in self.members if seat in each.seats), None)

    def bearer(self, token: str) -> Member | None:
        return next((each for each in self.members if each.bears(token)), None)

    def admit(self, hello: Hello) -> tuple[Member, Welcome]:
        """Let in a client that has shown the password or a token."""
        kind = Outsider.PROGRAM if hello.program else Outsider.PERSON
        if (member := self.bearer(hello.token)) is None:
            if len(self._spectators()) >= MAX_SPECTATORS and not self._free():
                raise RefusedError(_CROWDED)
            self.members.append(member := Member(self.session, kind))
            member.is_lost = bool(hello.token)
        else:
            self._is_reseated |= bool(member.earlier_token)
            member.token, member.earlier_token = hello.token, ""
            if member.seats:
                self._report(f"{listed(member.seats)}: back")
        member.kind, member.away, member.replies = kind, None, []
        member.idle, member.dismissal = 0, None
        member.hold(member.seats)
        self._rearrange()
        game = self.session.game
        facts = engine_of(game).ruleset.env_id, game.settings, list(game.action_names)
        return member, Welcome(protocol.VERSION, member.token, member.last_id, *facts)

    def leave(self, member: Member) -> None:
        """Its connection is gone. Its seats stay reserved."""
        member.away = 0
        if member.seats and not self.session.game.is_over:
            self._report(f"{listed(member.seats)}: away")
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
        self._dismiss_the_idle(seconds)
        self.session.update(seconds)
        for seat, attendance in enumerate(self.session.attendance):
            if attendance.late and seat not in self._reported_late:
                self._reported_late.add(seat)
                self._report(f"seat {seat}: has answered late, which counts as a pass")
        if not self._waiting and (quarter := self.session.quarter) != self._kept_quarter:
            self._kept_quarter = quarter
            self._report(self._checkpoint() or f"quarter {quarter}: checkpoint written")
        elif self._is_reseated:
            self._checkpoint()

    def _dismiss_the_idle(self, seconds: float) -> None:
        """Programs that have frozen, and those who came to a crowded room and took no seat."""
        standing = self._spectators()[MAX_SPECTATORS:]
        for member in standing:
            member.idle += seconds
            if member.idle >= STANDING_SECONDS or member in standing[:-MAX_STANDING]:
                self._dismiss(member, _CROWDED)
        for owner in {self.owner(seat) for seat in self.session.awaited if self._timed}:
            assert owner is not None
            owner.idle += seconds
            if owner.idle >= FROZEN_SECONDS:
                self._dismiss(owner, f"it answered nothing for {FROZEN_SECONDS} seconds")

    def _dismiss(self, member: Member, reason: str) -> None:
        self._changes += member.dismissal is None
        member.dismissal = reason

    def receive(self, member: Member, request: SomeRequest) -> str | None:
        """Carry a request out, or return why not. The client is told either way."""
        try:
            if request.id <= member.last_id:
                raise RefusedError("that id has been used. Each must be greater than the last")
            member.last_id = request.id
            member.idle = 0 if member.seats else member.idle
            refusal = self._carry_out(member, request)
        except ValueError as error:
            refusal = str(error)
        member.replies.append(Reply(request.id, refusal))
        self._changes += 1
        return refusal

    def outgoing(self, member: Member) -> list[FromRoom]:
        """All that the client has not been sent, as it stands now."""
        return list(member.outgoing(self._roster(member)))

    def replay(self) -> Replay:
        """A seat keeps its client's label while it is covered, with a count of what others did."""
        session = self.session
        labels = [each.label(self._holder(seat)) for seat, each in enumerate(session.attendance)]
        return Replay.of(session.game, labels, session.names, chat=self._keeps_chat)

    def _holder(self, seat: int) -> str:
        owner = self.owner(seat)
        return owner.kind.value if owner else self._players[seat].name

    def _carry_out(self, member: Member, request: SomeRequest) -> str | None:
        session = self.session
        self._authorize(member, request)
        match request:
            case protocol.Claim(seat=seat, name=name):
                self._claim(member, seat, one_line(name))
            case protocol.Release(seat=seat):
                self._release(seat)
            case protocol.Rename(seat=seat, name=name):
                if self.has_begun:
                    return "seats are renamed before the start"
                session.names[seat], self._is_reseated = one_line(name), True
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
        session, seat = self.session, self._any_seat(member) if seat is None else seat
        if reason := self._claim_refusal(member, seat):
            raise RefusedError(reason)
        if reason := self._why_pause(member, seat):
            self._knock(member, seat)
            raise RefusedError(reason)
        if name and not self.has_begun:
            session.names[seat] = name
        if self._last_owners.get(seat) is not member:
            self._earlier_chat[seat] = session.forget_chat(seat)
        self._last_owners[seat] = member
        member.known.setdefault(seat, session.decisions[seat])
        self._reseat(member, {*member.seats, seat})
        self._report(f"seat {seat}: claimed by a {member.kind.value}")

    def _any_seat(self, member: Member) -> int:
        """Not for one who may be looking for a seat of its own, and would get a rival's."""
        away = [each for each in range(SEATS) if self._state(each) in ("away", "covered")]
        if member.is_lost:
            raise RefusedError("this room does not know that token. Name a free seat to take one")
        if away and self.has_begun:
            raise RefusedError(
                f"{listed(away)}: reserved. An owner comes back with its token, and a newcomer "
                "names a free seat"
            )
        if not (free := self._free()):
            raise RefusedError("every seat is taken or reserved")
        fit = (
            s for s in free if not (self._claim_refusal(member, s) or self._why_pause(member, s))
        )
        return next(fit, free[0])

    def _claim_refusal(self, member: Member, seat: int) -> str | None:
        if seat in self._fixed:
            return f"seat {seat} is the computer's for good"
        if self.owner(seat):
            return f"seat {seat} is taken or reserved"
        is_new = self.has_begun and self._last_owners.get(seat) is not member
        if is_new and takeovers.is_a_rival(self.session, member, seat):
            return "once the game has begun, a founder cannot take another's seat"
        return None

    def _why_pause(self, member: Member, seat: int) -> str | None:
        has_founders = any(each.seats for each in self.members)
        is_new = self._last_owners.get(seat) is not member
        return takeovers.why_pause(self.session, seat, may_be_a_spy=has_founders and is_new)

    def _knock(self, member: Member, seat: int) -> None:
        """Tell a person who moderates, once, that someone waits for a pause."""
        moderator = self.moderator
        if moderator and moderator.kind is Outsider.PERSON and not member.has_knocked:
            member.has_knocked = True
            self.session.note("knock", seat, moderator.seats[:1])

    def _release(self, seat: int) -> None:
        owner = self.owner(seat)
        assert owner is not None
        if not self.has_begun:
            del owner.known[seat]
        self._reseat(owner, set(owner.seats) - {seat})
        self._report(f"seat {seat}: released")

    def _reseat(self, member: Member, seats: set[int]) -> None:
        member.hold(tuple(sorted(seats)))
        member.idle = 0
        self._is_reseated = True
        self._rearrange()

    def _is_full(self) -> bool:
        owners = [owner for seat in range(SEATS) if (owner := self.owner(seat))]
        present = [each for each in owners if each.away is None]
        if self._people is not None:
            return len(present) >= self._people
        # Among programs alone there is nobody to press a button.
        expected = (self.has_begun and len(owners)) or SEATS - len(self._fixed)
        return len(present) >= expected and all(each.kind is Outsider.PROGRAM for each in owners)

    def _start(self) -> None:
        self._waiting, self.session.paused = None, False
        self._changes += 1

    def _checkpoint(self) -> str | None:
        self._since_kept, self._is_reseated = 0, False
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

    def _spectators(self) -> list[Member]:
        return [each for each in self.members if not each.seats]

    def _free(self) -> list[int]:
        return [each for each in range(SEATS) if self._state(each) == "free"]

    def _state(self, seat: int) -> Literal["free", "held", "away", "covered", "fixed"]:
        if (owner := self.owner(seat)) is None:
            return "fixed" if seat in self._fixed else "free"
        if owner.away is None:
            return "held"
        return "away" if owner.away < COVER_SECONDS else "covered"

    def _roster(self, member: Member) -> Roster:
        session, places = self.session, [self._place(member, seat) for seat in range(SEATS)]
        moderator = self.moderator.seats[0] if self.moderator else None
        if session.game.is_over:
            return Roster("over", places, moderator, len(self._spectators()))
        status = self._waiting or ("paused" if session.paused else "playing")
        return Roster(status, places, moderator, len(self._spectators()))

    def _place(self, member: Member, seat: int) -> Place:
        session, is_own = self.session, seat in member.seats
        player = (short_label if session.game.is_over else label_in_play)(session.labels[seat])
        place = Place(session.names[seat], player, self._state(seat), is_own)
        if is_own or session.game.is_over:
            attendance = session.attendance[seat]
            place.late = attendance.late
            place.covered = sum(attendance.others(self._holder(seat)).values())
        return place


def _gives_way(moderator: Member, heir: Member) -> bool:
    """People come first, as a program may know nothing of starting and pausing."""
    outranked = (moderator.kind, heir.kind) == (Outsider.PROGRAM, Outsider.PERSON)
    return outranked or (moderator.away or 0) >= MODERATOR_SECONDS


def listed(seats: Sequence[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}"
