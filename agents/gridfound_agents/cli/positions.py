"""`gridfound positions`: write one-turn problems for language models, or score players on them."""

import argparse
import contextlib
import json
import sys

from gridfound_env import __version__
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.files import is_stream, user_path, write_atomically
from gridfound_env.plumbing.notices import printable
from gridfound_env.plumbing.outputs import check_outputs

from ..arena.entrants import Entrants
from ..language.grading import GRADER, grader
from ..language.positions import MAX_COUNT, QUESTIONS, read_positions, write_positions
from ..language.scoring import Means, Score, score
from . import options
from .progress import progress_bar

FORMAT, VERSION = "gridfound-position-scores", 1
COUNT = 200
_TO_WRITE = ("count", "split", "seed", "question", "charter", "clocks", "beat", "rule")
_TO_SCORE = ("policy", "json", "trust_code", "trust_pickle")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--out", metavar="FILE", help="write positions, such as positions.jsonl")
    task.add_argument("--score", metavar="FILE", help="score players on the positions in a file")
    write = parser.add_argument_group("with --out")
    write.add_argument(
        "--count", type=options.count(1, MAX_COUNT), help=f"how many (default: {COUNT})"
    )
    write.add_argument("--split", help="train (the default) or test, which share no game")
    write.add_argument("--seed", type=options.seed, help="picks the games (default: 0)")
    write.add_argument("--question", nargs="+", help=f"only these of {', '.join(QUESTIONS)}")
    write.add_argument("--charter", help="quick or full (default: both)")
    write.add_argument("--clocks", help="standard (the default) or relaxed")
    write.add_argument(
        "--beat", type=options.count(), help="seconds between decisions in an auction"
    )
    write.add_argument(
        "--rule", action="append", metavar="NAME=VALUE", help="override a rule; may be repeated"
    )
    scoring = parser.add_argument_group("with --score")
    scoring.add_argument("--policy", nargs="+", metavar="PLAYER", help="such as llm:MODEL")
    scoring.add_argument("--json", metavar="FILE", help="the scores, and every reply's grade")
    options.add_trust_options(parser)


def run(arguments: argparse.Namespace) -> None:
    is_scoring = arguments.score is not None
    for name in _TO_WRITE if is_scoring else _TO_SCORE:
        if (value := getattr(arguments, name)) is not None and value is not False:
            task = "--out" if is_scoring else "--score"
            raise ValueError(f"--{name.replace('_', '-')} goes with {task}")
    (_score if is_scoring else _write)(arguments)


def _write(arguments: argparse.Namespace) -> None:
    names = ("split", "seed", "charter", "clocks", "beat")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.rule:
        given["rules"] = options.parse_rules(arguments.rule)
    count, out = arguments.count or COUNT, arguments.out
    with progress_bar("Positions", count) as advance:
        write_positions(out, count, questions=arguments.question, progress=advance, **given)
    # The standard output may be the stream, whose every line must be JSON.
    done = printable(f"Wrote {count:,} position{'s' * (count > 1)} to {out}")
    print(done, file=sys.stderr if is_stream(out) else sys.stdout)


def _score(arguments: argparse.Namespace) -> None:
    if not arguments.policy:
        raise ValueError("say whom to score with --policy, such as reader or llm:MODEL")
    lines, scores = read_positions(arguments.score), []
    shown = sys.stderr if arguments.json and is_stream(arguments.json) else sys.stdout
    with contextlib.closing(Entrants(arguments.trust_pickle, arguments.trust_code)) as finder:
        players = [finder.find(each, Settings()).player for each in arguments.policy]
        check_outputs([arguments.json], [user_path(arguments.score), *finder.files()])
        try:
            for player in players:
                with progress_bar("Scoring", len(lines)) as advance:
                    scores.append(score(lines, player, advance))
                print(_table(scores[-1]), file=shown, flush=True)
        finally:
            # A later player's failure does not cost the replies that were paid for.
            if scores and arguments.json is not None:
                about = {"format": FORMAT, "version": VERSION, "release": __version__}
                about |= {"grader": GRADER, "grader_sha256": grader()[1], "scores": scores}
                write_atomically(arguments.json, json.dumps(about, indent=1) + "\n")


def _table(scored: Score) -> str:
    def row(name: str, means: Means) -> str:
        usable = "{:.1%} ({:.1%} to {:.1%})".format(means["usable"], *means["usable_ci"])
        grade = "{:.3f} ({:.3f} to {:.3f})".format(means["grade"], *means["grade_ci"])
        return f"  {name:<9}{means['positions']:>9,}  {usable:>26}  {grade:>22}"

    head = f"  {'Question':<9}Positions  {'Usable (95% interval)':>26}  {'Grade':>22}"
    rows = [row(*each) for each in (scored["questions"] | {"all": scored}).items()]
    return "\n".join([printable(scored["player"]), head, *rows])
