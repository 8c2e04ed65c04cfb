"""The `gridfound` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from gridfound_env import PlayerError, __version__
from gridfound_env.core.checks import choose
from gridfound_env.extras import MissingExtraError, needs

COMMANDS = {
    "train": "train a policy",
    "evaluate": "score policies against opponents, suites or each other",
    "render": "write a game as MP4, GIF or PNG",
    "watch": "open a replay in a window",
    "play": "play in a window, with zero to four people",
    "dataset": "record games for offline learning, in Minari's format",
}
BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand. Set GRIDFOUND_TRACEBACK=1 to see an error's traceback."""
    try:
        with needs():
            return _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        print("gridfound: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (ValueError, OSError, PlayerError, MissingExtraError) as error:
        if os.environ.get("GRIDFOUND_TRACEBACK"):
            raise
        print(f"gridfound: error: {error}", file=sys.stderr)
        return BAD_INPUT


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="gridfound", description="Four founders, one grid.")
    parser.add_argument("--version", action="version", version=f"gridfound {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, summary in COMMANDS.items()
    }
    # Only the chosen command is imported, so that each needs only its own extra.
    if argv and not argv[0].startswith("-"):
        name = argv[0] = choose(argv[0], COMMANDS, "command")
        module = importlib.import_module(f".{name}", __name__)
        module.add_arguments(parsers[name])
        parsers[name].set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    return arguments.run(arguments) or 0
