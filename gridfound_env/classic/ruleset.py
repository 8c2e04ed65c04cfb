"""The 1983 rules behind the `Ruleset` seam.

This is the one place where a seat's share of the record is cut out, so nothing that observes,
masks or advises can read another seat's secrets, or the computers' map.
"""

from pathlib import Path

from ..compiling.bits import NONE
from ..compiling.jit import jit
from ..compiling.records import Floats, Mask
from ..core.chance import mix
from ..core.rules import Rules
from ..core.ruleset import Ruleset
from ..core.turn import Command
from .accounts import pay, write_facts, write_standing
from .commands import COMMANDS, refusal, submit
from .computer.advice import advice
from .encoding.actions import ACTION_NAMES, action_command, action_is_legal
from .encoding.features import OBSERVATION, STATE
from .encoding.masks import allow_actions
from .encoding.observation import write_observation, write_state
from .events import EVENT_LABELS, EVENTS
from .invariants import FAULTS, fault
from .redeal import redeal
from .refusals import REFUSALS
from .rounds import advance, close_round, deal
from .settings import CHARTERS, OPTIONS, PROFILES, configure, seated, take_seat
from .state import State
from .text import text
from .view import summary, view


@jit
def _is_legal(game: State, seat: int, action: int) -> bool:
    return action_is_legal(game.colony, game.private[seat], seat, action)


@jit
def _write_mask(game: State, seat: int, mask: Mask) -> None:
    allow_actions(game.colony, game.private[seat], seat, mask)


@jit
def _decode(game: State, seat: int, action: int) -> Command:
    return action_command(game.colony, game.private[seat], seat, action)


@jit
def _observe(game: State, seat: int, vector: Floats) -> None:
    write_observation(game.colony, game.private[seat], seat, vector)


@jit
def _advise(game: State, seat: int, profile: int) -> int:
    return advice(game.colony, game.private[seat], seat)


@jit
def _fingerprint(game: State) -> int:
    colony = game.colony
    word = mix(mix(colony.mountainous, colony.listed), game.turn.moment)
    if colony.active == NONE:
        return word
    # The steps of a job share a moment, so the one who takes them needs them to differ.
    private = game.private[colony.active]
    return mix(word, 2 * private.plot + private.moving)


RULESET = Ruleset(
    name="classic",
    env_id="GridfoundClassic-v0",
    folder=Path(__file__).parent,
    charters=tuple(CHARTERS),
    record=State,
    quarter="colony.round_number",
    rules=Rules(
        deal=deal,
        advance=advance,
        is_legal=_is_legal,
        write_mask=_write_mask,
        decode=_decode,
        refusal=refusal,
        submit=submit,
        observe=_observe,
        write_state=write_state,
        write_standing=write_standing,
        advise=_advise,
        fingerprint=_fingerprint,
        redeal=redeal,
        fault=fault,
        write_facts=write_facts,
        pay=pay,
        take_account=close_round,
        take_seat=take_seat,
    ),
    options=OPTIONS,
    configure=configure,
    action_names=ACTION_NAMES,
    observation=OBSERVATION,
    state=STATE,
    profiles=PROFILES,
    default_opponents=("computer", "computer", "computer"),
    default_table=("computer", "computer", "computer", "computer"),
    commands=COMMANDS,
    refusals=REFUSALS,
    events=EVENTS,
    event_labels=EVENT_LABELS,
    faults=FAULTS,
    view=view,
    summary=summary,
    text=text,
    seated=seated,
    # Not the species, since a batch seats its computers after `configure`.
    configured=("colony.level", "colony.beat"),
)
