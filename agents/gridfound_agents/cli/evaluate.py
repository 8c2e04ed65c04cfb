"""`gridfound evaluate`: score policies against opponents, suites or each other."""

import argparse
import json
import sys

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from gridfound_env.core.files import check_writable, write_atomically

from ..arena.api import Contest, plan_evaluation, plan_tournament, results_of
from ..arena.matches import MAX_GAMES
from ..arena.workers import MAX_WORKERS, Ledger, Workers
from ..reports.spreadsheet import write_csv
from ..reports.terminal import print_results
from . import INTERRUPTED, options

PLAYERS = (
    "A player is a built-in name (random, cooperative, systems, broker, frontier, planner, "
    "champion, ...), a run folder, a weights file, module:object or file.py:object."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = PLAYERS
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--policy", metavar="PLAYER", help="the player to score")
    who.add_argument("--tournament", nargs="+", metavar="PLAYER", help="players to rate")
    parser.add_argument(
        "--opponents",
        nargs="*",
        metavar="PLAYER",
        help="three (default: the mixed table); with fewer, the policy fills the other seats",
    )
    parser.add_argument("--suite", help="standard, heldout, classic, or a TOML file")
    parser.add_argument(
        "--compare", nargs="+", metavar="PLAYER", help="also score these, on the same seeds"
    )
    parser.add_argument(
        "--games",
        type=options.count(1, MAX_GAMES),
        help="games at each table (default: 400, or the suite's), or in a whole tournament",
    )
    parser.add_argument("--seed", type=options.seed, default=0, help="picks the games (default: 0)")
    parser.add_argument(
        "--trust-pickle",
        action="store_true",
        help="load Stable-Baselines3 .zip files, which can run any code",
    )
    options.add_game_options(parser)
    where = parser.add_argument_group("where to play").add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=options.count(1, MAX_WORKERS), help="processes (default: every core)"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="a Ray cluster: HOST:PORT, or auto")
    output = parser.add_argument_group("output")
    output.add_argument("--json", metavar="FILE", help="the results, and how to repeat them")
    output.add_argument("--csv", metavar="FILE", help="a row for each game")


def run(arguments: argparse.Namespace) -> int:
    for path in (arguments.json, arguments.csv):
        if path is not None:
            check_writable(path)
    contest = _plan(arguments)
    ledger = Ledger(contest.matches)
    _play(ledger, Workers(arguments.workers, arguments.ray))
    played = ledger.outcomes()
    results = results_of(contest, played)
    if results is None:
        raise KeyboardInterrupt
    if arguments.json:
        write_atomically(arguments.json, json.dumps(results, indent=2, allow_nan=False) + "\n")
    if arguments.csv:
        write_csv(arguments.csv, played, has_tested_policy=not arguments.tournament)
    print_results(results)
    return 0 if results["complete"] else INTERRUPTED


def _plan(arguments: argparse.Namespace) -> Contest:
    settings, trust = options.game_settings(arguments), arguments.trust_pickle
    games, seed = arguments.games, arguments.seed
    if arguments.policy is not None:
        opponents, suite, compare = arguments.opponents, arguments.suite, arguments.compare or ()
        return plan_evaluation(
            arguments.policy, opponents, games, seed, suite, compare, trust, settings
        )
    for name in ("opponents", "suite", "compare"):
        if getattr(arguments, name) is not None:
            raise ValueError(f"--{name} goes with --policy, not with --tournament")
    return plan_tournament(arguments.tournament, games, seed, trust, settings)


def _play(ledger: Ledger, workers: Workers) -> None:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    try:
        with Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as bar:
            task = bar.add_task("Playing", total=sum(match.games for match in ledger.matches))
            ledger.play(workers, lambda games: bar.advance(task, games))
    except KeyboardInterrupt:
        print("gridfound: stopping, and keeping the finished games", file=sys.stderr)
