"""`gridfound export`: write players' games as prompts and orders."""

import argparse
import sys

from gridfound_env.plumbing.files import is_stream
from gridfound_env.plumbing.notices import printable
from gridfound_env.plumbing.outputs import check_outputs

from ..language.export import MAX_GAMES, export_games
from . import options
from .progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = options.PLAYERS
    parser.add_argument("--policy", required=True, metavar="PLAYER", help="the player to record")
    parser.add_argument(
        "--opponents", nargs=3, metavar="PLAYER", help="three players (default: the mixed table)"
    )
    parser.add_argument("--all-seats", action="store_true", help="record the opponents too")
    parser.add_argument(
        "--games", type=options.count(1, MAX_GAMES), default=100, help="how many (default: 100)"
    )
    parser.add_argument("--seed", type=options.seed, default=0, help="picks the games (default: 0)")
    parser.add_argument("--out", required=True, metavar="FILE", help="such as games.jsonl")
    options.add_trust_options(parser)
    options.add_game_options(parser)


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.out], options.game_files(arguments))
    names = ("games", "seed", "all_seats", "trust_pickle", "trust_code")
    given = {name: getattr(arguments, name) for name in names} | options.game_settings(arguments)
    with progress_bar("Recording", arguments.games) as advance:
        lines = export_games(
            arguments.out, arguments.policy, arguments.opponents, progress=advance, **given
        )
    done = f"Wrote {lines:,} turns of {arguments.games:,} games to {arguments.out}"
    # The standard output may be the stream, whose every line must be JSON.
    print(printable(done), file=sys.stderr if is_stream(arguments.out) else sys.stdout)
