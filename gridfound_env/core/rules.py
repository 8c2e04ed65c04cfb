"""The compiled functions that a ruleset hands over."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..compiling.jit import jit
from ..compiling.records import Floats, Mask
from .regulation import Facts
from .rewards import Standing
from .turn import Command, Log


@jit
def _seat_anyone(game: Any, seat: int, pilot: int) -> None:
    """Most rules do not care who plays."""


class Rules(NamedTuple):
    """A ruleset's compiled functions. The first argument of each is one game's record."""

    # Start a game from a configured record. Time has yet to run to the first decision.
    deal: Callable[[Any, int], None]
    # Let at most this many moments pass, stopping when a seat must decide, or it ends or halts.
    advance: Callable[[Any, Log, int], None]
    # Whether a deciding seat may take an action. `write_mask` is its fast twin for all actions.
    is_legal: Callable[[Any, int, int], bool]
    write_mask: Callable[[Any, int, Mask], None]
    # The command that a legal action stands for.
    decode: Callable[[Any, int, int], Command]
    # Why a seat may not give a command now, or ACCEPTED.
    refusal: Callable[[Any, int, Command], int]
    # Take an accepted command. A deciding seat's stays sealed until the last one has chosen.
    submit: Callable[[Any, Log, int, Command], None]
    observe: Callable[[Any, int, Floats], None]
    # All that any seat knows, and the fibre, from one seat's side.
    write_state: Callable[[Any, int, Floats], None]
    write_standing: Callable[[Any, Standing], None]
    # (game, deciding seat, profile) -> a legal action
    advise: Callable[[Any, int, int], int]
    # A hash of public facts that differs between games and instants.
    fingerprint: Callable[[Any], int]
    # (game, seat, seed): redraw all that the seat cannot know.
    redeal: Callable[[Any, int, int], None]
    # The first invariant that the record breaks, or 0.
    fault: Callable[[Any], int]
    # For a regulator: a seat's public facts, a transfer to it, and the account that was put off.
    write_facts: Callable[[Any, int, Facts], None]
    pay: Callable[[Any, Log, int, int], None]
    take_account: Callable[[Any, Log], None]
    # (game, seat, pilot), just before a batch deals. `Ruleset.seated` does the same for a `Game`.
    take_seat: Callable[[Any, int, int], None] = _seat_anyone
