"""`gridfound track`: score a method's learning curve on the ladder, and set rows side by side."""

import argparse
import json
import shutil
from pathlib import Path

import msgspec

from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, is_stream, real_path, write_atomically
from gridfound_env.plumbing.notices import notice
from gridfound_env.plumbing.outputs import check_outputs, write_outputs

from ..arena.matches import MAX_GAMES
from ..arena.workers import MAX_WORKERS, Workers
from ..reports.terminal import print_sheets
from ..track import rows as stored
from ..track.exports import marl_eval, require_as_many_runs
from ..track.rows import Row
from ..track.scoring import BUDGET, LAST_GAMES, POINTS, STEPS, Scoring
from ..track.tables import sheets
from . import options
from .progress import progress_bar

FOR_SCORING = ("name", "seeds", "steps", "games")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "methods",
        nargs="*",
        metavar="METHOD",
        help="stored rows, and at most one method to score: a folder that train --seeds made, or a "
        "player's name with {seed} and {steps} in it",
    )
    parser.add_argument("--alone", action="store_true", help="leave out the package's own rows")
    parser.add_argument("--figure", metavar="FILE.png", help="draw the curves")
    parser.add_argument(
        "--marl-eval", metavar="FILE", help="write all the rows as marl-eval's JSON"
    )
    group = parser.add_argument_group("the method to score")
    group.add_argument("--json", metavar="FILE", help="store its row. A stopped scoring resumes")
    group.add_argument("--name", help="of its row (default: the folder's)")
    group.add_argument(
        "--seeds", type=options.seed, nargs="+", help="(default: the folder's, or 0 1 2 3 4)"
    )
    group.add_argument(
        "--steps",
        type=options.count(),
        help=f"the budget, in {POINTS} points (default: {BUDGET:_})",
    )
    group.add_argument(
        "--games",
        type=options.count(1, MAX_GAMES),
        help=f"at each table, at the last point (default: {LAST_GAMES})",
    )
    group.add_argument(
        "--workers", type=options.count(1, MAX_WORKERS), help="processes (default: every core)"
    )
    options.add_trust_options(parser)


def run(arguments: argparse.Namespace) -> None:
    files = [each for each in arguments.methods if _is_stored(each)]
    scoring = _scoring([each for each in arguments.methods if each not in files], arguments)
    rows = [*([scoring.blank] if scoring else []), *map(stored.read_row, files)]
    rows += [] if arguments.alone else _baselines(rows)
    if not rows:
        raise ValueError("name a method to score, or a row that --json wrote")
    stored.require_comparable(rows)
    if arguments.marl_eval is not None:
        require_as_many_runs(rows)
    if arguments.figure is not None:
        if Path(arguments.figure).suffix.lower() != ".png":
            raise ValueError(f"--figure writes a PNG, so name it so, not {arguments.figure!r}")
        with needs("evaluate"):
            from ..reports.plots import write_picture
            from ..track.figure import curves
    outputs = arguments.json, arguments.figure, arguments.marl_eval
    check_outputs(outputs, [*files, *(scoring.files() if scoring else ())])

    kept = _kept_games(arguments.json)
    if scoring:
        rows[0] = scoring.play(Workers(arguments.workers, None), kept, progress_bar)
    for note in (note for row in rows for note in row.notes):
        notice(note)
    writers = (
        lambda path: stored.write_row(path, rows[0]),
        lambda path: write_picture(path, curves, rows),
        lambda path: write_atomically(path, json.dumps(marl_eval(rows))),
    )
    write_outputs(zip(outputs, writers, strict=True))
    if kept:
        shutil.rmtree(kept, ignore_errors=True)
    print_sheets(sheets(rows))


def _is_stored(method: str) -> bool:
    return method.lower().endswith(".json") and STEPS not in method


def _scoring(methods: list[str], arguments: argparse.Namespace) -> Scoring | None:
    given = {name: value for name in FOR_SCORING if (value := getattr(arguments, name)) is not None}
    if len(methods) > 1:
        raise ValueError(
            f"{methods[0]} and {methods[1]} are both to be scored. Store each with --json, and "
            "then name the files"
        )
    if not methods and (unused := [*given, *["json"] * (arguments.json is not None)]):
        raise ValueError(f"--{unused[0]} is for a method to score, and none is named")
    trust = {"trust_code": arguments.trust_code, "trust_pickle": arguments.trust_pickle}
    return Scoring(methods[0], **given, **trust) if methods else None


def _baselines(rows: list[Row]) -> list[Row]:
    """The package's rows that can stand beside these."""
    found, taken = [], {row.name.casefold() for row in rows}
    for row in stored.shipped_rows():
        if rows and (why := stored.difference(rows[0], row)):
            notice(f"{row.name} is left out, since it is of other games: {why}")
        elif row not in rows:
            name = f"{row.name} (shipped)" if row.name.casefold() in taken else row.name
            found.append(msgspec.structs.replace(row, name=name))
    return found


def _kept_games(row: PathLike | None) -> Path | None:
    """Where the games so far lie until the row is written."""
    if row is None or is_stream(row):
        return None
    return real_path(row).with_name(f".{real_path(row).name[:50]}.games")
