"""`gridfound watch`: open a replay in a window."""

import argparse

from gridfound_env import Replay
from gridfound_env.game.settings import Settings

from . import options, tables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Space pauses, Left and Right step, Up and Down change the speed, Page Up and Page Down "
        "go by quarters, and the timeline seeks."
    )
    parser.add_argument("replay", metavar="FILE", help="a replay, or a game saved by play")
    options.add_viewing_options(parser)
    options.add_trust_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from gridfound_env.render.film import Film
    from gridfound_env.render.video import checked_size, checked_speed
    from gridfound_env.window.watch import ReplayViewer
    from gridfound_env.window.window import Window

    speed, size = checked_speed(arguments.speed), arguments.size and checked_size(arguments.size)
    replay = Replay.load(arguments.replay)
    if overlay := options.overlay_of(arguments, replay.players):
        (network,) = tables.players(arguments, Settings(**replay.settings), [overlay[1]])
        overlay = overlay[0], network
    film = Film(replay, arguments.view, overlay)
    with Window(size) as window:
        # The title card stands while the film is cut.
        film.draw(window.canvas(), 0)
        window.show()
        window.run(ReplayViewer(film, speed))
