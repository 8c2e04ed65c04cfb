"""Command-line options that several commands share."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from gridfound_env.plumbing.checks import MAX_SEED, whole
from gridfound_env.plumbing.imports import NamedFunction
from gridfound_env.plumbing.names import source_of
from gridfound_env.plumbing.notices import notice
from gridfound_env.plumbing.values import parse_assignment, parse_value, parse_values

PLAYERS = (
    "Players to start with: pioneer and governor (trained), search:pioneer (stronger and slower), "
    "veteran and frontier (scripts). A player can also be another built-in name, a run folder, a "
    "weights file, llm:MODEL, module:object or file.py:object. file.py:object:TEXT calls the "
    "object with TEXT, such as a checkpoint, to make the player. The mixed table is the scripts "
    "systems, broker and frontier."
)


def count(low: int = 1, high: int = 10**12) -> Callable[[str], int]:
    """An argparse type for whole numbers, written as 2000, 2_000 or 2e3."""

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
    group.add_argument("--clocks", help="standard (the default) or relaxed")
    group.add_argument("--beat", type=count(), help="seconds between decisions in an auction")
    group.add_argument(
        "--species",
        nargs=4,
        metavar="NAME",
        help="in a classic charter, one for each seat: regular, flapper, humanoid or computer",
    )
    group.add_argument(
        "--observe-rules",
        action="store_true",
        default=None,
        help="append the rules in force to each observation",
    )
    group.add_argument(
        "--treaties",
        action="store_true",
        default=None,
        help="open each quarter with rounds of talk, in which founders make pledges",
    )
    group.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="override a rule, such as quarters=3, or depot_spread=5,15,60 to draw one for each "
        "game; may be repeated",
    )
    group.add_argument(
        "--regulator",
        metavar="FILE.py:NAME",
        help="a function that gives and takes credits at each quarter's account",
    )


def add_delegate_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--delegate",
        action="append",
        metavar="PART=PLAYER",
        help="let another player take the policy's land, shift or market; may be repeated",
    )


def add_trust_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trust-code",
        action="store_true",
        help="let weights, or a suite, import the Python file that they name",
    )
    parser.add_argument(
        "--trust-pickle",
        action="store_true",
        help="load Stable-Baselines3 .zip files, which can run any code",
    )


def game_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given, for `Game` or any environment."""
    names = ("charter", "clocks", "beat", "species", "observe_rules", "treaties")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.rule:
        given["rules"] = parse_rules(arguments.rule)
    if arguments.regulator is not None:
        given["regulator"] = NamedFunction(arguments.regulator)
    return given


def parse_rules(texts: Iterable[str]) -> dict[str, Any]:
    """`NAME=VALUE` or `NAME=A,B,C`, of which the last counts for each name."""
    rules: dict[str, Any] = {}
    for text in texts:
        name, value = parse_assignment(text)
        if isinstance(value, str) and "," in value:
            value = parse_values(value)
        if rules.get(name := name.lower(), value) != value:
            notice(f"the rule {name} is given twice, and the last counts: {text}")
        rules[name] = value
    return rules


def game_files(arguments: argparse.Namespace) -> list[Path]:
    """What the settings read, which no output may replace."""
    return source_of(arguments.regulator).files if arguments.regulator else []


def size(text: str) -> tuple[int, int]:
    """An argparse type for a size in pixels, such as 1920x1080."""
    width, _, height = text.lower().replace("×", "x").partition("x")
    if not (width.strip().isdecimal() and height.strip().isdecimal()):
        raise argparse.ArgumentTypeError(f"a size is written like 1280x720, not {text!r}")
    return int(width), int(height)


def add_viewing_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what is shown")
    group.add_argument("--speed", type=float, default=1.0, help="2 is twice as fast (default: 1)")
    group.add_argument("--size", type=size, metavar="WxH", help="in pixels, such as 1920x1080")
    group.add_argument(
        "--view",
        type=count(0, 3),
        metavar="SEAT",
        help="draw only what this seat, 0 to 3, knows (default: all-seeing)",
    )
    group.add_argument(
        "--overlay",
        nargs="?",
        const="",
        metavar="PLAYER",
        help="show a network's top choices and value for --seat (default: those of --policy)",
    )
    group.add_argument(
        "--seat",
        type=count(0, 3),
        help="where the policy sits, and whose choices the overlay shows: 0 to 3",
    )


def overlay_of(
    arguments: argparse.Namespace, players: Sequence[str], policy: Any = None
) -> tuple[int, Any] | None:
    """The seat and network that --overlay asks for. A replay's labels are never loaded."""
    if arguments.overlay is None:
        return None
    if not arguments.overlay and policy is None:
        raise ValueError("a replay holds no network, so name one: --overlay PLAYER")
    labelled = [seat for seat, label in enumerate(players) if label == arguments.overlay]
    seats = [seat for seat in (arguments.seat, arguments.view, *labelled) if seat is not None]
    if not seats:
        raise ValueError(f"say whose choices to show with --seat. The players are {players}")
    return seats[0], arguments.overlay or policy
