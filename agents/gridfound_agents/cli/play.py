"""`gridfound play`: zero to four people at one computer, against any players."""

import argparse
import secrets
import time
from collections.abc import Sequence
from pathlib import Path

from gridfound_env import Game, Replay
from gridfound_env.core.board import SEATS
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.game.game import deal_game, engine_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import built_in_names, find_player
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.files import check_writable
from gridfound_env.replays.replay import MAX_LABEL, UNNAMED, Playback

from . import options

Table = list[Player | None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "In the window, Esc pauses and lists the keys."
    parser.add_argument("--people", type=options.count(0, SEATS), help="0 to 4 (default: 1)")
    parser.add_argument(
        "--opponents",
        nargs="+",
        metavar="PLAYER",
        help="one for each other seat, or one for them all (default: scripted founders)",
    )
    parser.add_argument("--names", nargs="+", metavar="NAME", help="the founders', in seat order")
    parser.add_argument("--seed", type=options.seed, help="the game (default: a new one)")
    parser.add_argument("--no-clock", action="store_true", help="time waits for each decision")
    parser.add_argument("--hint", metavar="PLAYER", help="who answers the hint key")
    parser.add_argument("--save", metavar="FILE", help="where to keep the game (default: here)")
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved game")
    parser.add_argument("--size", type=options.size, metavar="WxH", help="the window's, in pixels")
    options.add_game_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from gridfound_env.render.video import checked_size
    from gridfound_env.window.match import PERSON, Match
    from gridfound_env.window.play import Play
    from gridfound_env.window.window import Window

    size, path = arguments.size and checked_size(arguments.size), _save_path(arguments)
    game, table, names = _resumed(arguments, PERSON) if arguments.resume else _dealt(arguments)
    if arguments.names:
        if len(arguments.names) > SEATS or max(map(len, arguments.names)) > MAX_LABEL:
            raise ValueError(f"give at most {SEATS} names, of at most {MAX_LABEL} characters")
        names = (*arguments.names, *names[len(arguments.names) :])
    adviser = find_player(
        arguments.hint or engine_of(game).ruleset.profiles[0], engine_of(game).ruleset
    )
    match = Match(game, table, names, adviser, timed=not arguments.no_clock)
    window = Window(size)
    try:
        window.run(Play(match, path, paused=bool(arguments.resume)))
    finally:
        match.replay().save(path)
        command = "watch" if game.is_over else "play --resume"
        print(f'The game is kept. Open it with: gridfound {command} "{path}"')


def _save_path(arguments: argparse.Namespace) -> Path:
    if arguments.resume and not arguments.save:
        return check_writable(arguments.resume)
    path = check_writable(arguments.save or time.strftime("gridfound-%Y%m%d-%H%M%S.replay.json"))
    if path.exists():
        raise ValueError(f"{path} exists already. Go on with it by --resume, or save elsewhere")
    return path


def _dealt(arguments: argparse.Namespace) -> tuple[Game, Table, Sequence[str]]:
    settings = Settings(**options.game_settings(arguments))
    people = 1 if arguments.people is None else arguments.people
    rivals = _rivals(arguments, settings.ruleset, settings.ruleset.default_table[people:])
    table: Table = [*[None] * people, *rivals]
    seed = secrets.randbelow(10**9) if arguments.seed is None else arguments.seed
    seated = settings.seated([player.pilot if player else None for player in table])
    return deal_game(seated, seed), table, UNNAMED


def _resumed(arguments: argparse.Namespace, person: str) -> tuple[Game, Table, Sequence[str]]:
    if (
        options.game_settings(arguments)
        or arguments.seed is not None
        or arguments.people is not None
    ):
        raise ValueError("a saved game has its own seed, people and settings: leave those out")
    replay = Replay.load(arguments.resume)
    playback = Playback(replay)
    game, labels = playback.game, [label for label in replay.players if label != person]
    game.listen()
    playback.run_to(replay.moment, len(replay.moves))
    if game.is_over:
        raise ValueError(f"that game is over. See it with: gridfound watch {arguments.resume}")
    # A file must not choose code to run, so it may name only built-in players.
    if not arguments.opponents and not set(labels) <= set(built_in_names(engine_of(game).ruleset)):
        raise ValueError(
            f"name the other seats' players again with --opponents. They were {labels}"
        )
    rivals = iter(_rivals(arguments, engine_of(game).ruleset, labels))
    return (
        game,
        [None if label == person else next(rivals) for label in replay.players],
        replay.names,
    )


def _rivals(arguments: argparse.Namespace, ruleset: Ruleset, usual: Sequence[str]) -> list[Player]:
    given = arguments.opponents or usual
    if len(given) != len(usual) and (len(given) != 1 or not usual):
        raise ValueError(f"{len(usual)} seats are left for opponents, and you gave {len(given)}")
    return [find_player(each, ruleset) for each in given] * (len(usual) if len(given) == 1 else 1)
