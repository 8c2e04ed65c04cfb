"""The `gridfound` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import contextlib
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from gridfound_env import PlayerError, __version__
from gridfound_env.plumbing.checks import choose
from gridfound_env.plumbing.extras import MissingExtraError, needs
from gridfound_env.plumbing.notices import notice, printable, printed_notices
from gridfound_env.plumbing.stopping import CLOSED_PIPE, exit_status, stop_signals

COMMANDS = {
    "train": "train a policy",
    "evaluate": "score policies against opponents, suites or each other",
    "track": "score a learning curve on the ladder, and draw it beside others",
    "exploit": "find the strongest attack on three copies of a policy",
    "render": "write a game as MP4, GIF, PNG or a web page",
    "review": "grade each decision of one seat in a replay",
    "watch": "open a replay in a window",
    "play": "play in a window, with zero to four people",
    "host": "open a room for people and programs on a network",
    "join": "play in a room, watch it, or send a policy to it",
    "dataset": "record games for offline learning, in Minari's format",
    "export": "write games as prompts and orders, for training language models",
    "positions": "write one-turn problems whose replies can be graded, or score players on them",
}
FIRST_STEPS = (
    "To start, run 'gridfound train --config orders', then 'gridfound evaluate --policy "
    "runs/orders --compare veteran'."
)
BAD_INPUT = 2


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand. Set GRIDFOUND_TRACEBACK=1 to see an error's traceback."""
    # A terminal that lacks a character should not cost the user a table of results.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with stop_signals(), printed_notices("gridfound: note: "), needs():
            return _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt as stop:
        status = exit_status(stop)
        if status != 128 + CLOSED_PIPE:
            _say("\n".join(("interrupted", *getattr(stop, "__notes__", ()))))
        return status
    except (ValueError, OSError, MemoryError, PlayerError, MissingExtraError) as error:
        if os.environ.get("GRIDFOUND_TRACEBACK"):
            raise
        lack = "out of memory. " if isinstance(error, MemoryError) else ""
        _say("\n".join((f"error: {lack}{error}", *getattr(error, "__notes__", ()))))
        return BAD_INPUT


def _say(message: str) -> None:
    # The terminal may be gone, and the exit status must still be right.
    with contextlib.suppress(OSError):
        print(f"gridfound: {printable(message)}", file=sys.stderr, flush=True)


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="gridfound", description="Four founders, one grid.")
    parser.epilog = FIRST_STEPS
    parser.add_argument("--version", action="version", version=f"gridfound {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, summary in COMMANDS.items()
    }
    chosen = parser
    # Only the chosen command is imported, so that each needs only its own extra.
    if argv and not argv[0].startswith("-"):
        name = argv[0] = choose(argv[0], COMMANDS, "command")
        module = importlib.import_module(f".{name}", __name__)
        chosen = parsers[name]
        chosen.register("action", None, _LastCounts)
        module.add_arguments(chosen)
        chosen.set_defaults(run=module.run)
    _check_option_names(chosen, argv)
    arguments = parser.parse_args(argv)
    return arguments.run(arguments) or 0


def _check_option_names(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Suggest the nearest option, and accept any letter case. argparse does neither."""
    known = [*re.findall(r"--[\w-]+", parser.format_usage()), "--help"]
    for index, word in enumerate(argv):
        name, equals, value = word.partition("=")
        if re.fullmatch(r"--[\w-]+", name):
            argv[index] = choose(name, known, "option") + equals + value


class _LastCounts(argparse.Action):
    """Stores a value as argparse would, and points out an option that is given again."""

    is_given = False

    def __call__(self, parser: Any, namespace: Any, values: Any, name: str | None = None) -> None:
        if self.is_given:
            notice(f"{name} is given more than once, and only the last counts")
        self.is_given = True
        setattr(namespace, self.dest, values)
