"""`gridfound review`: grade each decision of one seat in a replay."""

import argparse
import importlib
import textwrap
from collections.abc import Iterator

from gridfound_env import Replay
from gridfound_env.players.lookup import player_source
from gridfound_env.plumbing.checks import choose
from gridfound_env.plumbing.files import PathLike, check_writable, is_stream
from gridfound_env.plumbing.imports import trusting_code
from gridfound_env.plumbing.notices import printable
from gridfound_env.plumbing.outputs import check_outputs, write_outputs

from ..review import DEFAULT_WORLDS, MAX_WORLDS, REVIEWER, Review, review, write_review
from ..review.decisions import KINDS
from ..review.grading import FEWEST_WORLDS
from . import options
from .progress import progress_bar

SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    seat = options.count(0, 3)
    parser.add_argument("replay", metavar="REPLAY", help="a game of the quick or full charter")
    parser.add_argument("--seat", type=seat, default=0, help="whose decisions (default: 0)")
    parser.add_argument("--out", metavar="FILE.html", help="the game as a page, with its review")
    parser.add_argument("--json", metavar="FILE", help="every decision, the luck and the chances")
    parser.add_argument(
        "--view", type=seat, metavar="SEAT", help="the page holds only what the reviewed seat knows"
    )
    parser.add_argument(
        "--transcripts", metavar="FILE", help="for the page: a model's prompts and replies"
    )
    parser.add_argument(
        "--reviewer",
        default=REVIEWER,
        metavar="PLAYER",
        help=f"the network that grades. It must play orders (default: {REVIEWER})",
    )
    parser.add_argument(
        "--worlds",
        type=options.count(FEWEST_WORLDS, MAX_WORLDS),
        default=DEFAULT_WORLDS,
        help=f"redealt games that measure a doubtful decision (default: {DEFAULT_WORLDS})",
    )
    parser.add_argument(
        "--trust-code", action="store_true", help="let the reviewer's weights import their network"
    )


def run(arguments: argparse.Namespace) -> None:
    out, transcripts, view = arguments.out, arguments.transcripts, arguments.view
    inputs = [arguments.replay, *player_source(arguments.reviewer).files]
    check_outputs([out, arguments.json], inputs + [transcripts] * bool(transcripts))
    if out is not None:
        choose(check_writable(out).suffix, [".html"], "file type")
        # A missing extra is found before the work.
        page = importlib.import_module("gridfound_env.page")
    elif view is not None or transcripts is not None:
        raise ValueError("--view and --transcripts are for a page: add --out FILE.html")
    if view not in (None, arguments.seat):
        raise ValueError(f"a review holds what its seat knew, so --view {view} needs --seat {view}")
    replay = Replay.load(arguments.replay)
    prompts = [] if transcripts is None else page.prompts_in(transcripts, replay)
    with trusting_code(arguments.trust_code):
        found = review(replay, arguments.seat, arguments.reviewer, arguments.worlds, progress_bar)

    def write_page(path: PathLike) -> None:
        page.write_page(replay, path, seat=view, prompts=prompts, review=found)

    try:
        write_outputs([(arguments.json, lambda path: write_review(path, found)), (out, write_page)])
    finally:
        if not (arguments.json and is_stream(arguments.json)):
            print(printable("\n".join(_lines(found))))
    for path in (arguments.json, out):
        if path is not None and not is_stream(path):
            print(printable(f"Wrote {path}"))


def _lines(found: Review) -> Iterator[str]:
    decisions, player = found["decisions"], " ".join(found["player"].split())
    mistakes = sorted((each for each in decisions if each["mistake"]), key=lambda x: -x["regret"])
    yield f"Seat {found['seat']}{f' ({player})' * bool(player)}, reviewed by {found['reviewer']}"
    yield f"\n{'':8}{'Decisions':>10}{'Mistakes':>10}{'Their cost':>12}"
    for kind in (*KINDS, "all"):
        count = sum(kind in (each["kind"], "all") for each in decisions)
        costs = [each["regret"] for each in mistakes if kind in (each["kind"], "all")]
        yield f"{kind:8}{count:10}{len(costs):10}{sum(costs):12,}"
    yield "Each cost is the lead lost against good play from there, so costs can overlap."
    yield f"\nLuck: {sum(each['credits'] for each in found['luck']):+,} credits"
    for rank, each in enumerate(mistakes[:SHOWN], 1):
        (low, high), where = each["regret_ci"], f"{each['kind']} {each['subject']}".strip()
        yield (
            f"\n{rank}. Quarter {each['quarter']}, {where}, at moment {each['moment']}: "
            f"{each['regret']:,} credits ({low:,} to {high:,})"
        )
        for heading, words in (("Played", each["played"]), ("Better", each["best"])):
            yield textwrap.fill(
                words, 80, initial_indent=f"   {heading}: ", subsequent_indent=" " * 11
            )
        yield textwrap.fill(each["reason"], 80, initial_indent="   ", subsequent_indent="   ")
