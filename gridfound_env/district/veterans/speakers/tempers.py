"""How each speaker treats its own word and its rivals'."""

from typing import NamedTuple

import numpy as np

from ....compiling.bits import bit
from ....compiling.jit import jit
from ....core.board import SEATS
from ...state import Speaker, State
from ...treaties.terms import Kind
from ..styles import PROFILES

KINDS = len(Kind)
# Bad luck breaks a pledge of supply or for the grid now and then. This many kept ones excuse one.
EXCUSE = 3


class Temper(NamedTuple):
    speaks: int = 1
    keeps_word: int = 1
    enforces: int = 0


TEMPERS = {"honest": Temper(), "cheat": Temper(keeps_word=0), "enforcer": Temper(enforces=1)}
RECORD = np.dtype((np.record, [(name, "i8") for name in Temper._fields]))
_TABLE = np.array([TEMPERS.get(name, Temper(speaks=0)) for name in PROFILES], RECORD)


@jit
def temper_of(profile: int) -> Temper:
    return _TABLE[profile]


@jit
def record_of(speaker: Speaker) -> tuple[int, int]:
    """The pledges that a founder has kept and broken."""
    kept = broken = 0
    for kind in range(KINDS):
        kept, broken = kept + speaker.kept[kind], broken + speaker.broken[kind]
    return kept, broken


@jit
def offenders(game: State, seat: int, temper: Temper) -> int:
    """The rivals whose broken word it holds against them. Nobody breaks the peace by bad luck."""
    seats = 0
    for rival in range(SEATS if temper.enforces else 0):
        speaker = game.talk.speakers[rival]
        kept, broken = record_of(speaker)
        if speaker.broken[Kind.PEACE] or EXCUSE * broken > kept:
            seats |= bit(rival)
    return seats & ~bit(seat)
