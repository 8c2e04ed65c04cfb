"""`gridfound join`: take seats in a room, watch it, or send any player to it."""

import argparse
import contextlib
import re
import ssl
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any

from gridfound_env import Game
from gridfound_env.core.board import SEATS
from gridfound_env.game.game import deal_game, engine_of
from gridfound_env.game.saves import stored_settings
from gridfound_env.players.protocols import Player, close_players
from gridfound_env.plumbing.files import user_path

from . import host, options, tables

if TYPE_CHECKING:
    from gridfound_env.rooms.client import Client
    from gridfound_env.window.room import RoomPlay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="ws://HOST:PORT", help="as the host printed it")
    parser.add_argument("--password", help=host.PASSWORD_HELP)
    role = parser.add_mutually_exclusive_group()
    role.add_argument("--policy", metavar="PLAYER", help="let this player play, with no window")
    role.add_argument("--watch", action="store_true", help="take no seat")
    parser.add_argument(
        "--seat",
        nargs="+",
        type=options.count(0, SEATS - 1),
        help="the seats to claim, from 0 to 3 (default: the first that is free)",
    )
    parser.add_argument(
        "--names", nargs="+", metavar="NAME", help="names for those seats, before the start"
    )
    parser.add_argument("--token", help="come back to your seats, as this command printed it")
    parser.add_argument("--ca", metavar="FILE", help="a PEM certificate to trust, for wss://")
    tables.add_window_arguments(parser)
    options.add_trust_options(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.watch and (arguments.seat or arguments.names):
        raise ValueError("a spectator has no seat: leave out --seat and --names")
    if arguments.policy:
        return _send_player(arguments)
    from gridfound_env.render.video import checked_size
    from gridfound_env.window.window import Window

    # The window comes first, so that no seat is claimed where there is no display.
    size = arguments.size and checked_size(arguments.size)
    with Window(size) as window, _in_window(arguments) as app:
        window.run(app)


def _send_player(arguments: argparse.Namespace) -> None:
    from gridfound_env.rooms.program import play_on

    with _connected(arguments) as client:
        game = _like_the_rooms(client)
        (player,) = tables.players(arguments, engine_of(game).settings, [arguments.policy])
        try:
            _sit_down(client, game, player, arguments)
            play_on(client, player)
        finally:
            close_players([player])
            _point_out_absences(client)
        result = client.view()["result"]
        worths = ", ".join(f"{each:,}" for each in result["valuations"])
        verdict = "is certified" if result["certified"] else "is not certified"
        print(f"Seat {result['winner']} wins. Valuations: {worths}. The district {verdict}.")


def _point_out_absences(client: "Client") -> None:
    for seat, place in enumerate(client.roster.seats):
        if place.late or place.covered:
            print(f"Seat {seat}: {place.late:,} late and so passed, {place.covered:,} by others.")


@contextlib.contextmanager
def _in_window(arguments: argparse.Namespace, invitation: str = "") -> Iterator["RoomPlay"]:
    from gridfound_env.rooms.protocol import MAX_SPECTATORS
    from gridfound_env.window.room import RoomPlay

    with _connected(arguments) as client:
        game = _like_the_rooms(client)
        adviser = tables.adviser(arguments, engine_of(game).settings)
        try:
            if arguments.watch and client.roster.spectators > MAX_SPECTATORS:
                raise ValueError(f"the room has {MAX_SPECTATORS} spectators already")
            if not arguments.watch:
                _sit_down(client, game, adviser, arguments)
            yield RoomPlay(
                client, adviser, invitation, is_open=not (arguments.watch or client.seats)
            )
        finally:
            close_players([adviser])


@contextlib.contextmanager
def opened_in_window(
    arguments: argparse.Namespace, wish: str, typed: Mapping[str, str]
) -> Iterator["RoomPlay"]:
    """For the start screen of `play`: join the room that was `typed`, or host one and join that."""
    vars(arguments).update(dict.fromkeys(("policy", "watch", "token", "ca", "cert", "key")))
    arguments.password = typed["password"].strip() or None
    arguments.seat = [None] * arguments.people
    if wish == "join":
        if re.fullmatch("[0-9a-f]{32}", arguments.password or ""):
            arguments.token = arguments.password
        address = typed["address"].strip()
        arguments.url = address if "://" in address else f"ws://{address}"
        with _in_window(arguments) as app:
            yield app
        return
    # In a room every seat has an AI, to cover it.
    if len(rivals := arguments.opponents or []) > 1:
        arguments.opponents = rivals[:1] * arguments.people + rivals
    arguments.port, arguments.people = 0, None
    room, port, stop = host.Host(arguments), Future[Any](), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(room.serve, port.set_result, stop.is_set)
        try:
            if port not in wait((port, serving), return_when=FIRST_COMPLETED).done:
                serving.result()
            arguments.url, arguments.password = f"ws://127.0.0.1:{port.result()}", room.password
            with _in_window(arguments, f"Others run: {room.invitation(port.result())}") as app:
                yield app
        finally:
            stop.set()
    serving.result()


def _connected(arguments: argparse.Namespace) -> "Client":
    from gridfound_env.rooms.client import Client

    try:
        tls = ssl.create_default_context(cafile=user_path(arguments.ca)) if arguments.ca else None
    except OSError as error:
        raise ValueError(f"cannot read a certificate from {arguments.ca}: {error}") from None
    password, token = host.password_of(arguments) or "", (arguments.token or "").strip().lower()
    if len(token) > host.MAX_PASSWORD:
        raise ValueError("a token is the 32 letters and digits that `join` or `host` printed")
    return Client(arguments.url, password, token, program=bool(arguments.policy), tls=tls)


def _like_the_rooms(client: "Client") -> Game:
    return deal_game(stored_settings(client.welcome.settings, client.welcome.env), 0)


def _sit_down(client: "Client", game: Game, player: Player, arguments: argparse.Namespace) -> None:
    from gridfound_env.rooms import protocol
    from gridfound_env.rooms.program import rehearse

    names = arguments.names or ()
    if len(names) > len(arguments.seat or client.seats or [None]):
        raise ValueError("give at most one name for each seat")
    if any(len(name) > protocol.MAX_NAME for name in names):
        raise ValueError(f"a name in a room has at most {protocol.MAX_NAME} characters")
    rehearse(game, player)
    named = [seat for seat in arguments.seat or () if seat is not None]
    if arguments.token and not client.seats and not named:
        raise ValueError(
            "the room has no seat for that token. If it was resumed, its host has printed a spare "
            "one. To take a free seat instead, give --seat"
        )
    # A person who comes late chooses a seat on the screen, and may have to wait for a pause.
    is_late = client.roster.status != "lobby" and not arguments.policy
    wanted = named if client.seats or is_late else arguments.seat or [None]
    client.take_seats([seat for seat in wanted if seat not in client.seats], names)
    held = f"seat {', '.join(map(str, client.seats))}" if client.seats else "no seat yet"
    print(f"You hold {held}. To come back, add: --token {client.welcome.token}", flush=True)
