"""Command-line options that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from gridfound_env.core.checks import MAX_SEED, whole

from ..config import parse_assignment, parse_value


def count(low: int = 1, high: int = 10**12) -> Callable[[str], int]:
    """An argparse type for whole numbers, written as 2000, 2_000, 2,000 or 2e3."""

    def parse(text: str) -> int:
        try:
            return whole(parse_value(text), "it", low, high)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


seed = count(0, MAX_SEED)


def add_game_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the game")
    group.add_argument("--charter", help="quick (the default), full, or a classic level")
    group.add_argument("--clocks", help="standard or relaxed")
    group.add_argument("--beat", type=count(), help="seconds between decisions in an auction")
    group.add_argument("--species", nargs=4, metavar="NAME", help="classic charters: one a seat")
    group.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="override a rule, such as quarters=3; may be repeated",
    )


def game_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given, for `Game` or any environment."""
    names = ("charter", "clocks", "beat", "species")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.rule:
        given["rules"] = dict(parse_assignment(rule) for rule in arguments.rule)
    return given
