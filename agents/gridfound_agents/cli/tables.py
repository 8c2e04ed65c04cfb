"""What `play` and `host` share: dealing or loading a live game, its AI, and its file."""

import argparse
import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from gridfound_env import Game, Replay
from gridfound_env.core.board import SEATS
from gridfound_env.game.game import regulate_again
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import built_in_names
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.files import PathLike, check_writable, is_stream, real_path
from gridfound_env.replays.replay import MAX_LABEL, Playback
from gridfound_env.replays.save_file import SaveFile

from ..arena.entrants import Entrants
from . import options

SAVED = "gridfound-{}.replay.json"
# The options that a saved game does not hold.
UNSAVED = ("no_clock", "keep_chat", "trust_code", "trust_pickle", "regulator", "opponents")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--names", nargs="+", metavar="NAME", help="the founders' names, in seat order"
    )
    parser.add_argument("--seed", type=options.seed, help="picks the game (default: a new one)")
    parser.add_argument("--no-clock", action="store_true", help="time waits for each decision")
    parser.add_argument(
        "--save", metavar="FILE", help="where to keep the game (default: a new file in this folder)"
    )
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved game")
    parser.add_argument("--keep-chat", action="store_true", help="put the chat in the replay")
    options.add_trust_options(parser)
    options.add_game_options(parser)


def add_window_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hint", metavar="PLAYER", help="who answers the hint key")
    parser.add_argument("--size", type=options.size, metavar="WxH", help="of the window, in pixels")


def save_file(arguments: argparse.Namespace) -> SaveFile:
    named = arguments.save or arguments.resume
    path = check_writable(named or SAVED.format(time.strftime("%Y%m%d-%H%M%S")))
    if is_stream(path):
        raise ValueError(f"{path} is not a plain file, and a game is saved to it again and again")
    is_resumed = bool(arguments.resume) and real_path(path) == real_path(arguments.resume)
    if named and path.exists() and not is_resumed:
        raise ValueError(f"{path} exists already. Go on with it by --resume, or save elsewhere")
    return SaveFile(path, is_resumed)


def keys_path(checkpoint: PathLike) -> Path:
    """Where a room keeps its keys, until its game is over."""
    return Path(f"{real_path(checkpoint)}.keys")


def resumed(arguments: argparse.Namespace) -> tuple[Replay, Game]:
    """The saved game, with all its events waiting for a listener."""
    settings = options.game_settings(arguments)
    regulator = settings.pop("regulator", None)
    if settings or arguments.seed is not None:
        raise ValueError("a saved game has its own seed and settings: leave those out")
    replay = Replay.load(arguments.resume)
    playback = Playback(replay, listening=True)
    playback.run_to(replay.moment, len(replay.moves))
    if playback.game.is_over:
        raise ValueError(f"that game is over. See it with: {command('watch', arguments.resume)}")
    if not regulate_again(playback.game, regulator, arguments.resume):
        raise ValueError("that game is played under a regulator: name it again with --regulator")
    # The chat that a file holds is not lost when the file is written again.
    arguments.keep_chat |= bool(replay.chat)
    return replay, playback.game


def players(
    arguments: argparse.Namespace, settings: Settings, names: Sequence[str]
) -> list[Player]:
    entrants = Entrants(arguments.trust_pickle, arguments.trust_code)
    return [entrants.find(each, settings).player for each in names]


def rivals(arguments: argparse.Namespace, settings: Settings, usual: Sequence[str]) -> list[Player]:
    """One for each of the `usual`, which may have been read from a file."""
    # A file must not choose code to run, so it may name only built-in players.
    if not arguments.opponents and not set(usual) <= set(built_in_names(settings.ruleset)):
        raise ValueError(f"name the other seats' players again with --opponents. They were {usual}")
    given = arguments.opponents or usual
    if len(given) != len(usual) and (len(given) != 1 or not usual):
        raise ValueError(f"{len(usual)} seats are left for opponents, and you gave {len(given)}")
    return players(arguments, settings, given) * (len(usual) if len(given) == 1 else 1)


def agents_thread() -> Executor:
    """One only, since an agent may hold several seats. It starts when an agent is first asked."""
    return ThreadPoolExecutor(1, "agents")


def names(arguments: argparse.Namespace, stored: Sequence[str]) -> Sequence[str]:
    given = arguments.names or ()
    if len(given) > SEATS or any(len(name) > MAX_LABEL for name in given):
        raise ValueError(f"give at most {SEATS} names, of at most {MAX_LABEL} characters")
    return (*given, *stored[len(given) :])


def adviser(arguments: argparse.Namespace, settings: Settings) -> Player:
    return players(arguments, settings, [arguments.hint or settings.ruleset.profiles[0]])[0]


def command(*words: object) -> str:
    """A line to paste into this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["gridfound", *map(str, words)])


def repeated(arguments: argparse.Namespace, *names: str) -> list[str]:
    """Those of these options that were given, as they would be typed again."""
    words = []
    for name in names:
        if value := getattr(arguments, name, None):
            value = "{}x{}".format(*value) if name == "size" else value
            values = [] if value is True else value if isinstance(value, list) else [value]
            words += ["--" + name.replace("_", "-"), *map(str, values)]
    return words
