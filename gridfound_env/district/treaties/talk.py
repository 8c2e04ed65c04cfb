"""The rounds of talk that open a quarter, in which all four founders speak at once (G27)."""

from ...compiling.bits import NONE, bit, has
from ...compiling.jit import Code, jit
from ...core.board import ALL_SEATS, SEATS
from ...core.ruleset import Argument, CommandSpec, EventSpec
from ...core.turn import ACCEPTED, Command, Log, report
from ..quarter import open_grants
from ..refusals import Refusal
from ..state import TALK_ROUNDS, State
from ..words import Do
from .terms import (
    GOOD_OF,
    KIND_OF,
    SUPPLY,
    TERM_NAMES,
    TERMS,
    Kind,
    clause,
    is_meaningful,
    pledge_clause,
)


# These three are numbered clear of the plain game's own.
class Say(Code):
    """The kinds of command. `subject` is the rival, and `option` the term."""

    PLEDGE = 100
    ASK = 101


class Heard(Code):
    PLEDGE = 100
    ASK = 101
    PLEDGE_DUE = 102


class Silenced(Code):
    NO_RIVAL = 100
    SAID_ALREADY = 101
    MEANINGLESS = 102
    TOO_LATE = 103


_ARGUMENTS = {
    "term": Argument("option", TERM_NAMES),
    "rival": Argument("subject", low=NONE, high=SEATS - 1, default=NONE),
}
COMMANDS = {kind.label: CommandSpec(kind, _ARGUMENTS) for kind in Say}
_SAID = ("seat", "kind", "good", "rival")
EVENTS: dict[int, EventSpec] = {
    event: EventSpec(event.label, _SAID + ("kept",) * (event == Heard.PLEDGE_DUE))
    for event in Heard
}
EVENT_LABELS = {"kind": Kind.labels(), "kept": (False, True)}
REFUSALS: dict[int, str] = {
    Silenced.NO_RIVAL: "name a rival",
    Silenced.SAID_ALREADY: "that has already been said this quarter",
    Silenced.MEANINGLESS: "that pledge could not be kept, or would cost nothing to keep",
    Silenced.TOO_LATE: "no round is left in which to answer",
}
# What a founder has said and not yet been heard: nothing, or a clause added to one of these.
SILENT, PLEDGING, ASKING = 0, 1, 1 + SEATS * TERMS


@jit
def open_talk(game: State) -> None:
    game.talk.this_round, game.turn.deciding = 1, ALL_SEATS
    for seat in range(SEATS):
        speaker = game.talk.speakers[seat]
        speaker.pledged = speaker.asked = speaker.judged = speaker.failing = 0


@jit
def speech_refusal(game: State, seat: int, order: Command) -> int:
    """For a founder who has yet to speak in this round."""
    speakers, term, rival = game.talk.speakers, order.option, order.subject
    if order.kind == Do.PASS:
        return ACCEPTED
    if order.kind < Say.PLEDGE:
        return Refusal.NOT_NOW
    if (order.kind == Say.ASK or term >= SUPPLY) and (rival == NONE or rival == seat):
        return Silenced.NO_RIVAL
    if order.kind == Say.ASK:
        if game.talk.this_round == TALK_ROUNDS:
            return Silenced.TOO_LATE
        if has(speakers[seat].asked, clause(term, rival)):
            return Silenced.SAID_ALREADY
        # One may ask for just what the rival could still pledge.
        seat, rival = rival, seat
    if has(speakers[seat].pledged, pledge_clause(term, seat, rival)):
        return Silenced.SAID_ALREADY
    return ACCEPTED if is_meaningful(game.district, seat, term, rival) else Silenced.MEANINGLESS


@jit
def speak(game: State, log: Log, seat: int, order: Command) -> None:
    """Words stay sealed until all have spoken. A round of silence ends the talk."""
    talk = game.talk
    if order.kind == Say.PLEDGE:
        talk.speakers[seat].said = PLEDGING + pledge_clause(order.option, seat, order.subject)
    elif order.kind == Say.ASK:
        talk.speakers[seat].said = ASKING + clause(order.option, order.subject)
    game.turn.deciding &= ~bit(seat)
    if game.turn.deciding:
        return
    if _unseal(game, log) and talk.this_round < TALK_ROUNDS:
        talk.this_round += 1
        game.turn.deciding = ALL_SEATS
    else:
        talk.this_round = 0
        open_grants(game, log)


@jit
def _unseal(game: State, log: Log) -> bool:
    spoken = False
    for seat in range(SEATS):
        speaker = game.talk.speakers[seat]
        if speaker.said >= ASKING:
            speaker.asked |= bit(speaker.said - ASKING)
            announce(log, Heard.ASK, seat, speaker.said - ASKING, 0)
        elif speaker.said != SILENT:
            speaker.pledged |= bit(speaker.said - PLEDGING)
            announce(log, Heard.PLEDGE, seat, speaker.said - PLEDGING, 0)
        spoken = spoken or speaker.said != SILENT
        speaker.said = SILENT
    return spoken


@jit
def announce(log: Log, event: int, seat: int, said: int, kept: int) -> None:
    other, term = said // TERMS, said % TERMS
    report(log, event, (seat, KIND_OF[term], GOOD_OF[term], NONE if other == seat else other, kept))
