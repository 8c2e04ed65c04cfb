"""`gridfound play`: zero to four people at one computer, against any players."""

import argparse
import contextlib
import os
import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gridfound_env.core.board import SEATS
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import Player, close_players
from gridfound_env.plumbing.extras import MissingExtraError
from gridfound_env.plumbing.stopping import uninterrupted
from gridfound_env.replays.replay import UNNAMED
from gridfound_env.replays.save_file import SaveFile
from gridfound_env.session.attendance import holder_in
from gridfound_env.session.rivals import usual_rivals
from gridfound_env.session.session import Holder, Outsider, Session

from . import options, tables

if TYPE_CHECKING:
    from gridfound_env.window.window import Window

_CHARTERS = {
    "6 quarters": "quick",
    "12 quarters": "full",
    "1983, short": "classic-beginner",
    "1983, long": "classic-tournament",
}
# For GRIDFOUND and for the 1983 rules. None is the ruleset's scripted table.
_RIVALS = {
    "Aimless": ("random", "random"),
    "Fair": (None, None),
    "Strong": ("veteran", "classic-magnate"),
    "Magnate": ("magnate", "classic-magnate"),
    "Pioneer": ("pioneer", "pioneer"),
    "Governor": ("governor", "governor"),
}
_HINTS = {"By a script": None, "By Pioneer": "pioneer", "By Governor": "governor"}
_NOTES = {
    "Aimless": "They choose at random.",
    "Fair": "The scripted founders, each with a style of its own.",
    "Strong": "The best script, or in the 1983 game a trained network.",
    "Magnate": "A network that learned from the best script, and then passed it.",
    "Pioneer": "A network that taught itself, and plays only to win.",
    "Governor": "A network that taught itself to win while it keeps the grid supplied.",
    "By Pioneer": "H shows what Pioneer would do in your place.",
    "By Governor": "H shows what Governor would do in your place.",
}
_ROWS = {
    "Charter": tuple(_CHARTERS),
    "People": ("1", "2", "3", "4"),
    "Rivals": tuple(_RIVALS),
    "Hints": tuple(_HINTS),
    "Clocks": ("Relaxed", "Standard", "Off"),
    "Pledges": ("No pledges", "Each quarter"),
    "Guide": ("For the first quarter", "No guide"),
    "Hosting": ("For this computer", "For the local network"),
}
# -P keeps a file in the working folder from standing in for a library.
_REVIEW = (sys.executable, "-P", "-m", "gridfound_agents", "review")
_OF_A_GAME = ("people", "opponents", "names", "seed", "resume")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no game options, a start screen asks. Esc pauses and lists the keys."
    parser.add_argument("--people", type=options.count(0, SEATS), help="0 to 4 (default: 1)")
    parser.add_argument(
        "--opponents",
        nargs="+",
        metavar="PLAYER",
        help="a player for each other seat, or one for them all (default: scripted founders)",
    )
    parser.add_argument("--guide", action="store_true", help="explain the first quarter")
    tables.add_window_arguments(parser)
    tables.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from gridfound_env.render.video import checked_size
    from gridfound_env.window.window import Window

    size, file = arguments.size and checked_size(arguments.size), tables.save_file(arguments)
    given = any(getattr(arguments, name) is not None for name in _OF_A_GAME)
    if given or arguments.no_clock or arguments.guide or options.game_settings(arguments):
        session, adviser = _seated(arguments)
        session.paused = bool(session.people or arguments.resume)
        with Window(size) as window:
            _play(window, session, adviser, file, arguments)
    else:
        with Window(size) as window:
            _ask(window, arguments)


def _ask(window: "Window", given: argparse.Namespace) -> None:
    """Show the start screen until what it is asked for can be done."""
    from gridfound_env.window.start import StartScreen

    saved = _latest_game()
    start = StartScreen(_ROWS, saved.name if saved else None, _NOTES)
    start.chosen["Rivals"] = "Fair"
    while True:
        window.run(start)
        if start.wish is None:
            return
        arguments = argparse.Namespace(**vars(given))
        arguments.hint = _HINTS[start.chosen["Hints"]] or given.hint
        with contextlib.ExitStack() as stack:
            try:
                if start.wish == "resume":
                    arguments.resume, arguments.no_clock = saved, start.chosen["Clocks"] == "Off"
                else:
                    vars(arguments).update(_chosen(start.chosen))
                if start.wish in ("host", "join"):
                    from .join import opened_in_window

                    app = stack.enter_context(opened_in_window(arguments, start.wish, start.typed))
                else:
                    file, (session, adviser) = tables.save_file(arguments), _seated(arguments)
            except (ValueError, OSError, MissingExtraError) as error:
                start.again(str(error))
                continue
            if start.wish in ("host", "join"):
                return window.run(app)
            session.paused = start.wish == "resume"
            return _play(window, session, adviser, file, arguments)


def _latest_game() -> Path | None:
    """Of those in this folder that are neither another user's nor a room's."""
    found = Path().glob(tables.SAVED.format("*"))
    own = [p for p in found if os.access(p, os.R_OK) and not tables.keys_path(p).exists()]
    return max(own, key=os.path.getmtime, default=None)


def _chosen(labels: dict[str, str]) -> dict[str, object]:
    """The start screen's choices as options."""
    charter = _CHARTERS[labels["Charter"]]
    is_classic, people = charter.startswith("classic"), int(labels["People"])
    if is_classic and labels["Pledges"] == "Each quarter":
        raise ValueError("the 1983 game has no pledges")
    rival = _RIVALS[labels["Rivals"]][is_classic]
    if is_classic and {rival, _HINTS[labels["Hints"]]} & {"pioneer", "governor"}:
        raise ValueError("Pioneer and Governor do not know the 1983 game")
    rivals = [rival] if rival and people < SEATS else None
    if labels["Pledges"] == "Each quarter" and labels["Rivals"] in ("Fair", "Strong"):
        rivals = None
    return {
        "charter": charter,
        "people": people,
        "opponents": rivals,
        "clocks": "relaxed" if labels["Clocks"] == "Relaxed" and not is_classic else None,
        "no_clock": labels["Clocks"] == "Off",
        "treaties": True if labels["Pledges"] == "Each quarter" else None,
        "guide": labels["Guide"] == _ROWS["Guide"][0],
        "lan": labels["Hosting"] == "For the local network",
    }


def _play(
    window: "Window",
    session: Session,
    adviser: Player,
    file: SaveFile,
    arguments: argparse.Namespace,
) -> None:
    from gridfound_env.window.local import LocalPlay

    review = _REVIEW if engine_of(session.game).ruleset.orders else ()
    app = LocalPlay(session, adviser, file, arguments.guide, arguments.keep_chat, review)
    try:
        window.run(app)
    finally:
        with uninterrupted():
            app.close()
            app.keep()
        arguments.no_clock = not app.timed
        path, again = file.path, tables.repeated(arguments, "hint", "size", *tables.UNSAVED)
        words = ["watch", path] if session.game.is_over else ["play", "--resume", path, *again]
        print(f"The game is kept. Open it with: {tables.command(*words)}")
        close_players([adviser, *(each for each in session.holders if isinstance(each, Player))])


def _seated(arguments: argparse.Namespace) -> tuple[Session, Player]:
    """The session, and who gives its hints."""
    if arguments.resume:
        if arguments.people is not None:
            raise ValueError("a saved game has its own people: leave --people out")
        if tables.keys_path(arguments.resume).exists():
            hosted = tables.command("host", "--resume", arguments.resume)
            raise ValueError(f"that game is a room's, and its seats have owners. Run: {hosted}")
        replay, game = tables.resumed(arguments)
        settings, names = engine_of(game).settings, replay.names
        labels = [holder_in(each) for each in replay.players]
        people = [seat for seat, label in enumerate(labels) if label == Outsider.PERSON]
        usual = [label for label in labels if label != Outsider.PERSON]
        rivals = tables.rivals(arguments, settings, usual)
    else:
        settings = Settings(**options.game_settings(arguments))
        seed = secrets.randbits(64) if arguments.seed is None else arguments.seed
        people = list(range(1 if arguments.people is None else arguments.people))
        rivals = tables.rivals(
            arguments, settings, usual_rivals(settings, seed, SEATS - len(people))
        )
        settings = settings.seated([None] * len(people) + [each.pilot for each in rivals])
        names, game = UNNAMED, game_of(Engine.dealt(settings, seed, listening=True))
    holders: list[Holder] = [
        Outsider.PERSON if seat in people else rivals.pop(0) for seat in range(SEATS)
    ]
    cast, timed = tables.names(arguments, names), not arguments.no_clock
    session = Session(game, holders, cast, timed, one_screen=True, executor=tables.agents_thread())
    return session, tables.adviser(arguments, settings)
