"""GRIDFOUND behind the `Ruleset` seam.

This is the one place where a seat's share of the record is cut out, so nothing that observes,
masks or advises can read another seat's secrets.
"""

from pathlib import Path

from ..compiling.jit import jit
from ..compiling.records import Floats, Mask
from ..core.chance import mix
from ..core.rules import Rules
from ..core.ruleset import LaterProfiles, Ruleset
from ..core.turn import Command
from ..core.yields import Good
from .accounts import pay, write_facts, write_standing
from .commands import COMMANDS, refusal, submit
from .encoding.actions import ACTION_NAMES, action_command, action_is_legal
from .encoding.features import OBSERVATION, STATE
from .encoding.masks import allow_actions
from .encoding.observation import write_observation, write_state
from .encoding.rules_in_force import OBSERVE_RULES
from .events import EVENT_LABELS, EVENTS
from .founders.advice import advice
from .founders.styles import PROFILES
from .invariants import FAULTS, fault
from .orders.spec import ORDERS
from .quarter import advance, close_quarter, deal
from .redeal import redeal
from .refusals import REFUSALS
from .settings import CHARTERS, OPTIONS, OVERRIDABLE, configure
from .state import State
from .text import text
from .treaties.addition import TREATIES
from .veterans import advice as veteran_advice
from .veterans import styles as veteran_styles
from .view import summary, view


@jit
def _is_legal(game: State, seat: int, action: int) -> bool:
    return action_is_legal(game.district, game.private[seat], seat, action)


@jit
def _write_mask(game: State, seat: int, mask: Mask) -> None:
    allow_actions(game.district, game.private[seat], seat, mask)


@jit
def _decode(game: State, seat: int, action: int) -> Command:
    return action_command(game.district, game.private[seat], seat, action)


@jit
def _observe(game: State, seat: int, vector: Floats) -> None:
    write_observation(game.district, game.private[seat], seat, vector)


@jit
def _advise(game: State, seat: int, profile: int) -> int:
    return advice(game.district, game.private[seat], seat, profile)


@jit
def _fingerprint(game: State) -> int:
    district = game.district
    word = mix(district.brownfields, district.price[Good.COMPUTE])
    # The steps of a listing share a moment, so the one who lists needs them to differ.
    listing = game.private[district.active].listing if district.active >= 0 else 0
    return mix(word, 4 * int(game.turn.moment) + listing)


RULESET = Ruleset(
    name="district",
    env_id="Gridfound-v0",
    folder=Path(__file__).parent,
    charters=tuple(CHARTERS),
    record=State,
    quarter="district.quarter",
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
        take_account=close_quarter,
    ),
    options=OPTIONS,
    configure=configure,
    action_names=ACTION_NAMES,
    observation=OBSERVATION,
    state=STATE,
    profiles=PROFILES,
    default_opponents=("systems", "broker", "frontier"),
    default_table=("cooperative", "systems", "broker", "frontier"),
    commands=COMMANDS,
    refusals=REFUSALS,
    events=EVENTS,
    event_labels=EVENT_LABELS,
    faults=FAULTS,
    view=view,
    summary=summary,
    text=text,
    configured=("district.quick", "district.relaxed", "district.beat", "district.rules"),
    overridable=OVERRIDABLE,
    additions=(OBSERVE_RULES, TREATIES),
    orders=ORDERS,
    later_profiles=LaterProfiles(
        veteran_styles.PROFILES, veteran_advice.advise, Path(__file__).with_name("veterans")
    ),
)
