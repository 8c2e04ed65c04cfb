"""Checks on what users pass in, with errors that name the valid choices."""

import difflib
import numbers
import operator
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

MAX_SEED = 2**64 - 1
LISTED_CHOICES = 30


def choose(value: object, choices: Iterable[str], what: str) -> str:
    """The choice that `value` names, in any letter case."""
    known = {choice.lower(): choice for choice in choices}
    name = value.strip().lower() if isinstance(value, str) else ""
    if name in known:
        return known[name]
    message = f"unknown {what} {reprlib.repr(value)}."
    if nearest := difflib.get_close_matches(name[:80], known, n=1):
        message += f" Did you mean {known[nearest[0]]!r}?"
    listed = ", ".join(list(known.values())[:LISTED_CHOICES])
    more = ", ..." if len(known) > LISTED_CHOICES else ""
    raise ValueError(f"{message} Choose from: {listed}{more}")


def whole(value: Any, what: str, low: int, high: int) -> int:
    """`value` as an int within `low`..`high`. A float such as 1e7 counts if it is whole."""
    number = None
    if not isinstance(value, bool | np.bool_):
        try:
            number = operator.index(value)
        except TypeError:
            if isinstance(value, numbers.Real) and float(value).is_integer():
                number = int(float(value))
    if number is None or not low <= number <= high:
        raise ValueError(
            f"{what} must be a whole number from {low:,} to {high:,}, not {reprlib.repr(value)}"
        )
    return number


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{what} must be true or false, not {reprlib.repr(value)}")
    return bool(value)


def signed_seed(seed: object) -> int:
    """A user's seed as the signed 64-bit integer that records hold."""
    number = whole(seed, "seed", 0, MAX_SEED)
    return number - 2**64 if number >= 2**63 else number
