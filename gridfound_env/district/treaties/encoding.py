"""The actions and the observed values that `treaties` appends."""

from collections.abc import Sequence
from typing import Annotated as A
from typing import Protocol

from ...compiling.bits import NONE, members
from ...compiling.jit import jit
from ...compiling.records import Floats, Many, Mask
from ...core.board import SEATS
from ...core.layout import Feature as F
from ...core.layout import Reals, overlay
from ...core.turn import ACCEPTED, PASS, Command, command
from ..encoding.actions import ACTION_NAMES as PLAIN_ACTIONS
from ..encoding.actions import RIVAL_NAMES, RIVALS, action_command, action_is_legal, rival_seat
from ..encoding.masks import allow_actions
from ..state import TALK_ROUNDS, State
from .talk import Say, speech_refusal
from .terms import SUPPLY, TERM_NAMES, TERMS, Kind

ACTION_NAMES = (
    *(f"pledge:{term}" for term in TERM_NAMES[:SUPPLY]),
    *(f"pledge:{term}:{rival}" for rival in RIVAL_NAMES for term in TERM_NAMES[SUPPLY:]),
    *(f"ask:{term}:{rival}" for rival in RIVAL_NAMES for term in TERM_NAMES),
)
# Where each group of actions starts.
PLEDGE = len(PLAIN_ACTIONS)
PLEDGE_TO = PLEDGE + SUPPLY
_PERSONAL = TERMS - SUPPLY
ASK = PLEDGE_TO + RIVALS * _PERSONAL
END = ASK + RIVALS * TERMS
_KINDS = len(Kind)


@jit
def pledge_action(term: int, rival: int) -> int:
    """`rival` counts from 0, as in `rival_seat`. A pledge to the whole district ignores it."""
    return PLEDGE + term if term < SUPPLY else PLEDGE_TO + rival * _PERSONAL + term - SUPPLY


@jit
def ask_action(term: int, rival: int) -> int:
    return ASK + rival * TERMS + term


@jit
def _speech(seat: int, action: int) -> Command:
    if action < PLEDGE_TO:
        return command(Say.PLEDGE, NONE, 0, 0, action - PLEDGE)
    if action < ASK:
        rival, term = (action - PLEDGE_TO) // _PERSONAL, (action - PLEDGE_TO) % _PERSONAL
        return command(Say.PLEDGE, rival_seat(seat, rival), 0, 0, SUPPLY + term)
    return command(Say.ASK, rival_seat(seat, (action - ASK) // TERMS), 0, 0, (action - ASK) % TERMS)


@jit
def decode(game: State, seat: int, action: int) -> Command:
    if action >= PLEDGE:
        return _speech(seat, action)
    return action_command(game.district, game.private[seat], seat, action)


@jit
def is_legal(game: State, seat: int, action: int) -> bool:
    if not game.talk.this_round:
        return action < PLEDGE and action_is_legal(game.district, game.private[seat], seat, action)
    if action < PLEDGE:
        return action == PASS
    return speech_refusal(game, seat, _speech(seat, action)) == ACCEPTED


@jit
def write_mask(game: State, seat: int, mask: Mask) -> None:
    if not game.talk.this_round:
        allow_actions(game.district, game.private[seat], seat, mask)
        return
    for action in range(PLEDGE, END):
        mask[action] = speech_refusal(game, seat, _speech(seat, action)) == ACCEPTED


_TERMS = "Grid; build each good; supply coolant, power; peace"


class TalkRow(Protocol):
    this_round: A[Reals, F("The round of talk under way", TALK_ROUNDS)]


class SpeakerRow(Protocol):
    pledges: A[Reals, F(f"Open, to the observer or to all. {_TERMS}", TERMS)]
    pledges_to_rivals: A[Reals, F("Open: supply coolant, power; peace. For each rival in turn", 9)]
    asks: A[Reals, F("What it has asked of the observer this quarter, by term", TERMS)]
    asked: A[Reals, F("What the observer has asked of it", TERMS)]
    kept: A[float, F("Pledges so far", scale=6, high=12)]
    broken: A[float, F("Pledges so far", scale=6, high=12)]
    broke_lately: A[float, F("It broke a pledge in this quarter or the last")]


class Pledges(Protocol):
    talk: TalkRow
    speakers: A[Sequence[SpeakerRow], Many(SEATS)]


_blank = overlay(Pledges)


@jit
def observe(game: State, observer: int, vector: Floats) -> None:
    talk, seen = game.talk, _blank(vector)
    if talk.this_round:
        seen.talk.this_round[talk.this_round - 1] = 1
    for place in range(SEATS):
        seat = (observer + place) % SEATS
        speaker, row = talk.speakers[seat], seen.speakers[place]
        for each in members(speaker.pledged & ~speaker.judged):
            term, to = each % TERMS, (each // TERMS - observer) % SEATS
            if term < SUPPLY or to == 0:
                row.pledges[term] = 1
            else:
                row.pledges_to_rivals[(to - 1) * _PERSONAL + term - SUPPLY] = 1
        for term in members(speaker.asked >> observer * TERMS & (1 << TERMS) - 1):
            row.asks[term] = 1
        for term in members(talk.speakers[observer].asked >> seat * TERMS & (1 << TERMS) - 1):
            row.asked[term] = 1
        kept = broken = 0
        for kind in range(_KINDS):
            kept, broken = kept + speaker.kept[kind], broken + speaker.broken[kind]
        row.kept, row.broken = kept, broken
        row.broke_lately = speaker.last_broken >= max(game.district.quarter - 1, 1)
