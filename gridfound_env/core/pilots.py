"""Compiled players: a ruleset's scripted profiles, and `random`."""

from collections.abc import Callable
from typing import Any

from ..compiling.jit import jit
from .chance import mix, uniform
from .rules import Rules

# A pilot is a number. A ruleset's profiles count from 0.
RANDOM = -1


def build_choice(rules: Rules, actions: int) -> Callable[[Any, int, int], int]:
    """(game, deciding seat, pilot) -> a legal action."""
    advise, fingerprint, is_legal = rules.advise, rules.fingerprint, rules.is_legal

    @jit
    def choice(game: Any, seat: int, pilot: int) -> int:
        if pilot != RANDOM:
            return advise(game, seat, pilot)
        word, tries = mix(fingerprint(game), seat), 0
        while True:
            action = uniform(mix(word, tries), 0, actions - 1)
            if is_legal(game, seat, action):
                return action
            tries += 1

    return choice


def joined_advice(
    first: Callable[[Any, int, int], int], known: int, second: Callable[[Any, int, int], int]
) -> Callable[[Any, int, int], int]:
    """The profiles of `second` are numbered after the `known` profiles of `first`."""

    @jit
    def advise(game: Any, seat: int, profile: int) -> int:
        if profile < known:
            return first(game, seat, profile)
        return second(game, seat, profile - known)

    return advise
