"""`treaties` behind the `Addition` seam."""

import dataclasses
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...compiling.jit import jit
from ...compiling.records import Records
from ...core.additions import Addition
from ...core.ruleset import Ruleset
from ...core.turn import PASS
from ..founders.advice import advice
from ..state import State
from ..veterans.speakers.advice import advise as advise_speakers
from . import encoding, play, talk, view


@jit
def _advise(game: State, seat: int, profile: int) -> int:
    """The manual's founders neither speak nor listen."""
    return (
        PASS if game.talk.this_round else advice(game.district, game.private[seat], seat, profile)
    )


def _amend(plain: Ruleset) -> dict[str, Any]:
    fingerprint = plain.rules.fingerprint
    assert plain.later_profiles is not None

    @jit
    def fingerprint_of_round(game: State) -> int:
        return fingerprint(game) ^ int(game.talk.this_round)

    return {
        "rules": plain.rules._replace(
            advance=play.advance,
            is_legal=encoding.is_legal,
            write_mask=encoding.write_mask,
            decode=encoding.decode,
            refusal=play.refusal,
            submit=play.submit,
            advise=_advise,
            fingerprint=fingerprint_of_round,
            redeal=play.redeal,
            fault=play.fault,
        ),
        "later_profiles": dataclasses.replace(plain.later_profiles, advise=advise_speakers),
        "action_names": plain.action_names + encoding.ACTION_NAMES,
        "commands": {**plain.commands, **talk.COMMANDS},
        "refusals": {**plain.refusals, **talk.REFUSALS},
        "events": {**plain.events, **talk.EVENTS},
        "event_labels": {**plain.event_labels, **talk.EVENT_LABELS},
        "faults": {**plain.faults, **play.FAULTS},
        "view": view.view,
        "summary": view.summary,
        "text": view.text,
    }


def _rounds(games: Records) -> NDArray[Any]:
    return games["talk"]["this_round"]


TREATIES = Addition(
    "treaties", encoding.Pledges, encoding.observe, Path(__file__).parent, _amend, _rounds
)
