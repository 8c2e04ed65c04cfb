"""Checking actions and exact commands before compiled code sees them."""

import operator
import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..compiling.bits import NONE
from ..core.board import SEATS
from ..core.interface import Interface
from ..core.ruleset import Ruleset
from ..core.turn import Command
from ..plumbing.checks import choose, whole

Event = dict[str, Any]
# What a player answers: an action's index, or an exact command's name and arguments.
Answer = int | tuple[str, dict[str, Any]]
# An agent chats by answering ("say", {"text": ..., "to": ...}), and is then asked again.
SAY = "say"


class IllegalMoveError(ValueError):
    """The rules do not allow this action or command now. The game is unchanged."""


class Move(NamedTuple):
    """An action's name, or with `arguments` an exact command's, as given at one moment."""

    moment: int
    seat: int
    name: str
    arguments: Mapping[str, Any] | None


def seat_number(seat: Any) -> int:
    return seat if type(seat) is int and 0 <= seat < SEATS else whole(seat, "seat", 0, SEATS - 1)


def action_number(interface: Interface, action: Any) -> int:
    """An action given as an index, a NumPy scalar or a name."""
    if isinstance(action, str):
        number = interface.action_numbers.get(action)
        if number is None:
            return interface.action_numbers[choose(action, interface.action_names, "action")]
        return number
    try:
        number = -1 if type(action) is bool else operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < len(interface.action_names):
        raise ValueError(
            f"an action is an integer from 0 to {len(interface.action_names) - 1} or one of "
            f"`action_names`, not {reprlib.repr(action)}"
        )
    return number


def exact_command(
    ruleset: Ruleset, name: str, given: Mapping[str, Any]
) -> tuple[Command, str, dict[str, Any]]:
    """The command's fields, with its name and arguments in canonical form."""
    name = choose(name, ruleset.commands, "command")
    spec = ruleset.commands[name]
    if unknown := set(given) - set(spec.arguments):
        takes = ", ".join(spec.arguments) or "no arguments"
        raise ValueError(f"the command {name!r} takes {takes}, not {min(unknown, key=str)!r}")
    fields = {"subject": NONE, "price": 0, "quantity": 0, "option": 0}
    canonical: dict[str, Any] = {}
    for key, argument in spec.arguments.items():
        value = given.get(key, argument.default)
        if value is None:
            raise ValueError(f"the command {name!r} needs {key!r}")
        if argument.choices:
            canonical[key] = choose(value, argument.choices, key)
            fields[argument.field] = argument.choices.index(canonical[key])
        else:
            value = int(value) if isinstance(value, bool) and argument.high == 1 else value
            fields[argument.field] = canonical[key] = whole(value, key, argument.low, argument.high)
    return Command(int(spec.kind), **fields), name, canonical


def checked_answer(ruleset: Ruleset, given: Any) -> Answer:
    if not isinstance(given, tuple):
        return action_number(ruleset, given)
    if len(given) != 2 or not isinstance(given[1], Mapping):
        raise ValueError(
            "an exact command is a name and a mapping of its arguments, such as "
            f'("bid", {{"price": 300}}), not {reprlib.repr(given)}'
        )
    if given[0] == SAY:
        if not isinstance(text := given[1].get("text"), str) or set(given[1]) - {"text", "to"}:
            raise ValueError(f"chat takes a 'text' and perhaps 'to', not {reprlib.repr(given[1])}")
        to = given[1].get("to")
        return SAY, {"text": text, "to": None if to is None else seat_number(to)}
    return exact_command(ruleset, *given)[1:]
