"""`gridfound evaluate`: score policies against opponents, suites or each other."""

import argparse
import importlib
import json
import sys
from pathlib import Path

from gridfound_env.plumbing.files import check_writable, user_path, write_atomically

from ..arena.api import Contest, plan_evaluation, plan_tournament, results_of
from ..arena.evaluation import Evaluation, Played
from ..arena.highlights import highlights
from ..arena.matches import MAX_GAMES
from ..arena.measures import Data
from ..arena.workers import MAX_WORKERS, Ledger, Workers
from ..reports.spreadsheet import write_csv
from ..reports.terminal import print_results
from . import INTERRUPTED, options
from .progress import progress_bar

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
    output.add_argument("--report", metavar="FILE", help="one self-contained web page, with plots")
    output.add_argument(
        "--replays", metavar="FOLDER", help="each table's best, median and worst games"
    )
    output.add_argument("--videos", action="store_true", help="also film those games, as MP4")


def run(arguments: argparse.Namespace) -> int:
    _check_outputs(arguments)
    contest = _plan(arguments)
    if arguments.replays:
        user_path(arguments.replays).mkdir(parents=True, exist_ok=True)
        check_writable(user_path(arguments.replays) / "best.replay.json")
    ledger = Ledger(contest.matches)
    _play(ledger, Workers(arguments.workers, arguments.ray))
    played = ledger.outcomes()
    results = results_of(contest, played)
    if results is None:
        raise KeyboardInterrupt
    try:
        _write_files(arguments, results, played)
    finally:
        print_results(results)
    if isinstance(contest, Evaluation) and arguments.replays:
        filmed = arguments.videos and results["complete"]
        _write_highlights(contest, played, user_path(arguments.replays), filmed)
    return 0 if results["complete"] else INTERRUPTED


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Fail before the games for all that could go wrong after them."""
    lists = arguments.opponents, arguments.compare, arguments.tournament
    inputs = [arguments.suite, arguments.policy, *(each for many in lists for each in many or ())]
    taken = {user_path(each).resolve() for each in inputs if each and user_path(each).is_file()}
    for path in (arguments.json, arguments.csv, arguments.report):
        if path is not None:
            target = check_writable(path).resolve()
            if target in taken:
                raise ValueError(f"{path} is named twice: an output needs a file of its own")
            taken.add(target)
    if arguments.videos and not arguments.replays:
        raise ValueError("--videos films the games that --replays FOLDER saves, so give that too")
    if arguments.report:
        importlib.import_module("gridfound_agents.reports.page")
    if arguments.videos:
        importlib.import_module("gridfound_env.render")


def _plan(arguments: argparse.Namespace) -> Contest:
    settings, trust = options.game_settings(arguments), arguments.trust_pickle
    games, seed = arguments.games, arguments.seed
    if arguments.policy is not None:
        opponents, suite, compare = arguments.opponents, arguments.suite, arguments.compare or ()
        recorded = bool(arguments.replays)
        return plan_evaluation(
            arguments.policy, opponents, games, seed, suite, compare, trust, settings, recorded
        )
    for name in ("opponents", "suite", "compare", "replays"):
        if getattr(arguments, name) is not None:
            raise ValueError(f"--{name} goes with --policy, not with --tournament")
    return plan_tournament(arguments.tournament, games, seed, trust, settings)


def _write_files(arguments: argparse.Namespace, results: Data, played: Played) -> None:
    if arguments.json:
        write_atomically(arguments.json, json.dumps(results, indent=2, allow_nan=False) + "\n")
    if arguments.csv:
        write_csv(arguments.csv, played, has_tested_policy=not arguments.tournament)
    if arguments.report:
        from ..reports.page import write_page

        write_page(arguments.report, results)


def _write_highlights(evaluation: Evaluation, played: Played, folder: Path, filmed: bool) -> None:
    replays = dict(highlights(evaluation, played))
    for stem, replay in replays.items():
        replay.save(folder / f"{stem}.replay.json")
    if filmed:
        from gridfound_env.render import write_video

        with progress_bar("Filming", len(replays)) as advance:
            for stem, replay in replays.items():
                write_video(replay, folder / f"{stem}.mp4")
                advance(1)


def _play(ledger: Ledger, workers: Workers) -> None:
    try:
        with progress_bar("Playing", sum(match.games for match in ledger.matches)) as advance:
            ledger.play(workers, advance)
    except KeyboardInterrupt:
        print("gridfound: stopping, and keeping the finished games", file=sys.stderr)
