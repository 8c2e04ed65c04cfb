"""`gridfound evaluate`: score policies against opponents, suites or each other."""

import argparse
import dataclasses
from typing import Any

from gridfound_env.plumbing.imports import NamedFunction
from gridfound_env.plumbing.values import parse_values

from ..arena.api import ContestOptions
from ..arena.contest import Contest
from ..arena.matches import MAX_GAMES, OPEN
from ..arena.outputs import Outputs
from ..arena.regrets import MAX_REVIEWED, REVIEWED_GAMES
from ..arena.running import run_contest
from ..arena.workers import MAX_WORKERS
from ..reports.terminal import print_results
from . import options
from .progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = options.PLAYERS
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument(
        "--policy",
        nargs="+",
        metavar="PLAYER",
        help="the player to score. Several runs, or a --seeds folder, count as one method",
    )
    who.add_argument(
        "--mix", nargs=2, metavar=("A", "B"), help="seat A and B together, in every proportion"
    )
    who.add_argument(
        "--tournament", nargs="+", metavar="PLAYER", help="rate these against each other"
    )
    parser.add_argument(
        "--opponents",
        nargs="*",
        metavar="PLAYER",
        help="three players (default: the mixed table). With fewer, the policy fills the rest",
    )
    parser.add_argument(
        "--suite", help="ladder, summit, standard, heldout, treaties, classic or a TOML file"
    )
    parser.add_argument(
        "--compare",
        nargs="+",
        metavar="PLAYER",
        help="also score these on the same games, or read their scores from a file that --json "
        "wrote. If --policy has several runs, these count as one method too",
    )
    options.add_delegate_option(parser)
    parser.add_argument(
        "--sweep",
        metavar="NAME=A,B,C",
        help="score at each value of a rule or a setting. delegate=none,land=veteran,shift=veteran,"
        "market=veteran shows which part of the game the policy loses",
    )
    parser.add_argument(
        "--talk",
        default=OPEN,
        metavar="mute|shuffle",
        help="see if talk matters: nobody speaks, or each seat says what it said in another game",
    )
    parser.add_argument(
        "--games",
        type=options.count(1, MAX_GAMES),
        help="games at each table (default: 400, or the suite's), or in a whole tournament",
    )
    parser.add_argument(
        "--review",
        type=options.count(0, MAX_REVIEWED),
        metavar="GAMES",
        help="review this many of the policy's games, for its regret by kind of decision "
        f"(default: {REVIEWED_GAMES} with --report)",
    )
    parser.add_argument("--seed", type=options.seed, default=0, help="picks the games (default: 0)")
    options.add_trust_options(parser)
    options.add_game_options(parser)
    where = parser.add_argument_group("where to play").add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=options.count(1, MAX_WORKERS), help="processes (default: every core)"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="a Ray cluster: HOST:PORT, or auto")
    add_output_options(parser)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    output = parser.add_argument_group("output")
    output.add_argument("--json", metavar="FILE", help="the results, and how to repeat them")
    output.add_argument("--csv", metavar="FILE", help="a row for each game")
    output.add_argument(
        "--by-quarter", metavar="FILE", help="a row for each game, quarter and seat"
    )
    output.add_argument("--report", metavar="FILE", help="one self-contained web page, with plots")
    output.add_argument(
        "--replays", metavar="FOLDER", help="keep each table's best, median and worst games"
    )
    output.add_argument("--videos", action="store_true", help="also film those games, as MP4")
    output.add_argument(
        "--transcripts", metavar="FILE", help="language models' prompts and replies, as JSON Lines"
    )


def given_outputs(arguments: argparse.Namespace) -> dict[str, Any]:
    return {each.name: getattr(arguments, each.name) for each in dataclasses.fields(Outputs)}


def run(arguments: argparse.Namespace) -> None:
    names = ["games", "seed", "workers", "ray", "trust_pickle", "trust_code", "talk"]
    given = {name: getattr(arguments, name) for name in names} | given_outputs(arguments)
    asked = ContestOptions(**given, **options.game_settings(arguments))
    contest = _plan(asked, arguments)
    run_contest(contest, asked.workers, asked.outputs, progress_bar, print_results)


def _plan(asked: ContestOptions, arguments: argparse.Namespace) -> Contest[Any]:
    if arguments.policy is not None:
        sweep = None if arguments.sweep is None else _sweep(arguments.sweep)
        compare = arguments.compare or ()
        return asked.evaluation(
            arguments.policy,
            arguments.opponents,
            arguments.suite,
            compare,
            sweep,
            arguments.delegate,
            arguments.review,
        )
    other = "--mix" if arguments.mix else "--tournament"
    for name in ("opponents", "suite", "compare", "sweep", "delegate", "review"):
        if getattr(arguments, name) is not None:
            raise ValueError(f"--{name} goes with --policy, not with {other}")
    return asked.mix(*arguments.mix) if arguments.mix else asked.tournament(arguments.tournament)


def _sweep(text: str) -> dict[str, list[Any]]:
    name, equals, typed = text.partition("=")
    if not equals:
        raise ValueError(f"a sweep is written like depot_spread=5,15,60, not {text!r}")
    values = parse_values(typed)
    if name.strip().lower() == "regulator":
        values = [None if str(v).lower() == "none" else NamedFunction(str(v)) for v in values]
    if name.strip().lower() == "delegate":
        values = [None if str(each).lower() == "none" else each for each in values]
    return {name: values}
