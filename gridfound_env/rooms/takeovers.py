"""Who may take a free seat once the game has begun, so that nobody learns a rival's secrets."""

from ..core.board import SEATS
from ..session.session import Session
from .member import Member

OPEN_QUARTERS = 3
# A seat's next holder is not shown its chat, and the rest are not of the game.
_NO_SECRETS = ("chat", "knock", "refused", "timeout")


def is_a_rival(session: Session, member: Member, seat: int) -> bool:
    """Whether the client has had another seat, unless it is claiming several blank ones at once."""
    seats = {seat, *member.known}
    return bool(member.known) and (member.has_played or bool(seats & _with_secrets(session)))


def why_pause(session: Session, seat: int, may_be_a_spy: bool) -> str | None:
    """A new client may be a founder's second one, and a pause is the moderator's consent."""
    if session.paused:
        return None
    if session.quarter > OPEN_QUARTERS:
        return f"after quarter {OPEN_QUARTERS} a seat is taken only while paused"
    if may_be_a_spy and seat in _with_secrets(session):
        return f"seat {seat} knows secrets, so it is taken only while paused"
    return None


def _with_secrets(session: Session) -> set[int]:
    """The seats that know what others do not: a survey, a private offer, a hidden order."""
    ordering = {each["seat"] for each in session.view(None)["founders"] if each["private"]["order"]}
    return ordering | {
        seat
        for event in session.log
        if len(event["seen_by"]) < SEATS and event["event"] not in _NO_SECRETS
        for seat in event["seen_by"]
    }
