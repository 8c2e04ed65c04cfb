"""`gridfound render`: write a game as MP4, GIF, PNG or a web page."""

import argparse
import contextlib
import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gridfound_env import Replay
from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import player_source
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.checks import choose
from gridfound_env.plumbing.files import check_writable
from gridfound_env.plumbing.notices import printable
from gridfound_env.plumbing.outputs import check_outputs
from gridfound_env.text.player import text_players
from gridfound_env.text.runs import ResumableRun

from ..arena.entrants import Entrants
from ..arena.methods import delegates_of
from . import options
from .progress import progress_bar

# The options that only a film has, with their defaults.
_FILM = {
    "speed": 1,
    "quarters": None,
    "size": None,
    "fps": None,
    "moment": None,
    "highlights": False,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = options.PLAYERS
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--policy", metavar="PLAYER", help="who to film (default: scripted founders)"
    )
    source.add_argument("--replay", metavar="FILE", help="a game that was played already")
    parser.add_argument(
        "--opponents",
        nargs="*",
        metavar="PLAYER",
        help="three players (default: the mixed table). With fewer, the policy fills the rest",
    )
    options.add_delegate_option(parser)
    parser.add_argument(
        "--seed",
        type=options.seed,
        help="picks the game (default: 0). The policy sits at seed mod 4",
    )
    parser.add_argument("--out", required=True, metavar="FILE", help=".mp4, .gif, .png or .html")
    parser.add_argument(
        "--transcripts", metavar="FILE", help="for a replay's page: a model's prompts and replies"
    )
    parser.add_argument("--save-replay", metavar="FILE", help="also keep the game as a replay")
    parser.add_argument(
        "--quarters", type=_quarters, metavar="A-B", help="film only these, such as 3 or 2-4"
    )
    parser.add_argument(
        "--moment", type=options.count(0), help="the moment that a PNG shows (default: the end)"
    )
    parser.add_argument(
        "--highlights", action="store_true", help="about 40 seconds, around the largest swings"
    )
    parser.add_argument(
        "--fps", type=options.count(), help="frames a second (default: 30, or 10 for a GIF)"
    )
    options.add_viewing_options(parser)
    options.add_trust_options(parser)
    options.add_game_options(parser)


def _quarters(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d+)\s*(?:[-–:]\s*(\d+)\s*)?", text)):
        raise argparse.ArgumentTypeError(f"quarters are written like 3 or 2-4, not {text!r}")
    return int(found[1]), int(found[2] or found[1])


def run(arguments: argparse.Namespace) -> None:
    from gridfound_env.render.video import FORMATS, checked_request, write_video

    suffix = choose(check_writable(arguments.out).suffix, [*FORMATS, ".html"], "file type")
    is_page, request = suffix == ".html", {name: getattr(arguments, name) for name in _FILM}
    if arguments.transcripts is not None and not (is_page and arguments.replay is not None):
        raise ValueError("--transcripts goes with --replay and --out FILE.html")
    if is_page:
        _check_page(arguments, request)
    else:
        checked_request(arguments.out, **request)
    settings, policy = options.game_settings(arguments), None
    entrants = Entrants(arguments.trust_pickle, arguments.trust_code)
    inputs = [*player_source(arguments.overlay or None).files, *options.game_files(arguments)]
    inputs += [] if arguments.transcripts is None else [arguments.transcripts]
    table: list[Player] = []
    outputs = arguments.out, arguments.save_replay
    check_outputs(outputs, inputs)
    if arguments.replay is not None:
        if (
            settings
            or arguments.seed is not None
            or arguments.opponents is not None
            or arguments.delegate
        ):
            raise ValueError("a replay has its own seed, players and settings: leave those out")
        check_outputs([arguments.out], [arguments.replay])
        replay = Replay.load(arguments.replay)
    else:
        seed = arguments.seed or 0
        arguments.seat = seed % SEATS if arguments.seat is None else arguments.seat
        table = _table(arguments, Settings(**settings), entrants)
        check_outputs(outputs, entrants.files())
        run = ResumableRun(table, ["render", [each.name for each in table], seed])
        with contextlib.closing(entrants):
            replay = Replay.record(table, seed, chat=is_page, **settings)
        policy = table[arguments.seat]
    overlay = options.overlay_of(arguments, replay.players, policy)
    # The game may have been dear to play, and filming can fail.
    if arguments.save_replay is not None:
        (dataclasses.replace(replay, chat=()) if table else replay).save(arguments.save_replay)
    if is_page:
        _write_page(arguments, replay, table)
        note = " (all-seeing)" * (arguments.view is None)
    else:
        with entrants.trusting():
            seconds = write_video(
                replay,
                arguments.out,
                seat=arguments.view,
                overlay=overlay,
                progress=_tracked,
                **request,
            )
        note = f" ({seconds:.0f} s)" if seconds else ""
    if arguments.replay is None:
        run.finish()
    print(printable(f"Wrote {arguments.out}") + note)


def _check_page(arguments: argparse.Namespace, request: dict[str, Any]) -> None:
    given = [f"--{name}" for name, value in request.items() if value != _FILM[name]]
    if given := given + ["--overlay"] * (arguments.overlay is not None):
        raise ValueError(f"a page holds the whole game, and takes no {', '.join(given)}")
    if arguments.replay is not None and arguments.seat is not None:
        raise ValueError("a replay has its own seats. For one seat's page, give --view, not --seat")


def _write_page(arguments: argparse.Namespace, replay: Replay, table: Sequence[Player]) -> None:
    from gridfound_env.page import prompts_in, prompts_of, write_page

    # One player may hold several seats.
    prompts = [each for model in dict.fromkeys(text_players(table)) for each in prompts_of(model)]
    if arguments.transcripts is not None:
        prompts = prompts_in(arguments.transcripts, replay)
    write_page(replay, arguments.out, seat=arguments.view, prompts=prompts)


def _table(arguments: argparse.Namespace, settings: Settings, entrants: Entrants) -> list[Player]:
    """The policy's copies and then its opponents, in order round the table from its seat."""
    ruleset, rivals = settings.ruleset, arguments.opponents
    if arguments.policy is None and rivals is None and not arguments.delegate:
        return [entrants.find(name, settings).player for name in ruleset.default_table]
    rivals = ruleset.default_opponents if rivals is None else rivals
    if len(rivals) >= SEATS:
        raise ValueError(f"give at most {SEATS - 1} opponents, not {len(rivals)}")
    name = ruleset.default_table[0] if arguments.policy is None else arguments.policy
    own, *others = (entrants.find(each, settings) for each in (name, *rivals))
    parts = {p: entrants.find(e, settings) for p, e in delegates_of(arguments.delegate).items()}
    table = [own.delegating(parts).player] * (SEATS - len(rivals)) + [e.player for e in others]
    return [table[(seat - arguments.seat) % SEATS] for seat in range(SEATS)]


def _tracked(times: Sequence[float]) -> Iterator[float]:
    with progress_bar("Frames", len(times)) as advance:
        for time in times:
            yield time
            advance(1)
