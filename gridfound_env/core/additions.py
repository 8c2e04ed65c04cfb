"""Opt-in settings that append to the observation and the action table, which stay a prefix."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..compiling.jit import jit
from ..compiling.records import Floats, Records
from .layout import Layout, scaler
from .rules import Rules


@dataclass(frozen=True)
class Addition:
    name: str  # of the setting that switches it on
    features: type  # blocks of `Feature`s, declared as an observation's are
    # (game, seat, its part of the vector): fill that in, in the game's own units.
    observe: Callable[[Any, int, Floats], None]

    # The rest are for one that changes play.
    folder: Path | None = None  # an edit under it recompiles only the games that have it
    # The ruleset without it -> the fields of that `Ruleset` that it replaces
    amend: Callable[[Any], dict[str, Any]] | None = None
    # For each game, which of its own decisions is under way, counted from 1, or 0 for none.
    # A policy that was not made for the addition passes those unasked.
    own_decision: Callable[[Records], NDArray[Any]] | None = None


def appended(rules: Rules, addition: Addition, width: int, state_width: int) -> Rules:
    """These rules, with the addition's features after `width` values of each observation."""
    observe, write_state, fill = rules.observe, rules.write_state, addition.observe
    scale = scaler(Layout(addition.features))

    @jit
    def append(game: Any, seat: int, part: Floats) -> None:
        fill(game, seat, part)
        scale(part)

    @jit
    def observe_more(game: Any, seat: int, vector: Floats) -> None:
        observe(game, seat, vector[:width])
        append(game, seat, vector[width:])

    @jit
    def write_more(game: Any, seat: int, vector: Floats) -> None:
        write_state(game, seat, vector[:state_width])
        append(game, seat, vector[state_width:])

    return rules._replace(observe=observe_more, write_state=write_more)
