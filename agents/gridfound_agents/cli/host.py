"""`gridfound host`: open a room for people and programs."""

import argparse
import asyncio
import ipaddress
import os
import secrets
import socket
import ssl
from collections.abc import Callable
from typing import TYPE_CHECKING

from gridfound_env.core.board import SEATS
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import close_players
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.notices import notice, printable
from gridfound_env.plumbing.stopping import uninterrupted
from gridfound_env.replays.replay import UNNAMED
from gridfound_env.session.session import Outsider

from . import options, tables

if TYPE_CHECKING:
    from gridfound_env.rooms.room import Room

PORT = 19830
MAX_PASSWORD = 200
PASSWORD_HELP = "the room's (default: GRIDFOUND_ROOM_PASSWORD)"
# No two that look or sound alike. Ten of them are 49 bits.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It prints the line with which others join, and ends with the game."
    parser.add_argument(
        "--port", type=options.count(0, 65535), default=PORT, help=f"0 picks one (default: {PORT})"
    )
    parser.add_argument("--lan", action="store_true", help="listen beyond this computer")
    parser.add_argument("--password", help=f"{PASSWORD_HELP}. With --lan, one is made up")
    parser.add_argument("--cert", metavar="FILE", help="a PEM certificate, to serve wss://")
    parser.add_argument("--key", metavar="FILE", help="its private key, unless that file has it")
    parser.add_argument(
        "--people",
        type=options.count(0, SEATS),
        help="start once this many seats are claimed (default: when the moderator says)",
    )
    parser.add_argument(
        "--opponents",
        nargs="+",
        metavar="PLAYER",
        help="the AI of unclaimed and covered seats: one, or one for each of the four",
    )
    tables.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    host = Host(arguments)
    with uninterrupted() as stopping:
        host.serve(lambda port: _report(f"Join with: {host.invitation(port)}"), stopping)


def password_of(arguments: argparse.Namespace) -> str:
    password: str = arguments.password or os.environ.get("GRIDFOUND_ROOM_PASSWORD", "")
    if len(password) > MAX_PASSWORD or not password.isprintable():
        raise ValueError(f"a password is at most {MAX_PASSWORD} printable characters")
    return password


class Host:
    """A room as the options ask for it, checked before anything listens."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        from gridfound_env.rooms.server import EVERY_ADDRESS, LOOPBACK

        self._arguments, self._path = arguments, tables.save_path(arguments)
        self.address = EVERY_ADDRESS if arguments.lan else LOOPBACK
        self.password, self._tls = password_of(arguments), _tls(arguments)
        if arguments.lan and not self.password:
            self.password = "".join(secrets.choice(_LETTERS) for _ in range(10))
        if arguments.lan and not self._tls:
            notice("without --cert, others on the network can read the password, game and chat")
        self.room = self._room()

    def _room(self) -> "Room":
        from gridfound_env.rooms.program import rehearse
        from gridfound_env.rooms.room import Room

        arguments, vacated = self._arguments, None
        if arguments.resume:
            replay, game = tables.resumed(arguments)
            names, vacated = replay.names, tables.seats_labelled(replay, list(Outsider))
            usual = list(replay.players)
            for seat in vacated:
                usual[seat] = engine_of(game).ruleset.default_table[seat]
        else:
            settings = Settings(**options.game_settings(arguments))
            seed = secrets.randbits(64) if arguments.seed is None else arguments.seed
            game = game_of(Engine.dealt(settings, seed, listening=True))
            names, usual = UNNAMED, list(settings.ruleset.default_table)
        self._players = tables.rivals(arguments, engine_of(game).settings, usual)
        for player in self._players:
            rehearse(game, player)
        return Room(
            game,
            self._players,
            lambda replay: replay.save(self._path),
            names=tables.names(arguments, names),
            timed=not arguments.no_clock,
            people=arguments.people,
            vacated=vacated,
            report=_report,
            executor=tables.agents_thread(),
        )

    def invitation(self, port: int) -> str:
        name = _own_name(by_number=not self._tls) if self._arguments.lan else self.address
        url = f"{'wss' if self._tls else 'ws'}://{name}:{port}"
        return tables.command("join", url, *self._password_option())

    def _password_option(self) -> list[str]:
        if self.password.startswith("-"):
            return [f"--password={self.password}"]
        return ["--password", self.password] if self.password else []

    def serve(self, listening: Callable[[int], object], stopping: Callable[[], bool]) -> None:
        """However it ends, a game that has begun is kept."""
        from gridfound_env.rooms.server import RoomServer

        arguments, room = self._arguments, self.room

        def opened(port: int) -> None:
            arguments.port = port
            listening(port)
            _report(f"Checkpoints go to {self._path}")

        server = RoomServer(room, self.password, _report)
        try:
            asyncio.run(server.run(self.address, arguments.port, opened, stopping, self._tls))
        finally:
            try:
                if room.has_begun:
                    self._keep()
            finally:
                close_players(self._players)

    def _keep(self) -> None:
        arguments, is_over = self._arguments, self.room.session.game.is_over
        self.room.replay(chat=arguments.keep_chat and is_over).save(self._path)
        again = tables.repeated(arguments, "port", "lan", "cert", "key", *tables.UNSAVED)
        resume = ["host", "--resume", self._path, *self._password_option(), *again]
        words = ["watch", self._path] if is_over else resume
        _report(f"The game is kept. Open it with: {tables.command(*words)}")


def _report(line: str) -> None:
    print(printable(line), flush=True)


def _tls(arguments: argparse.Namespace) -> ssl.SSLContext | None:
    if not arguments.cert:
        if arguments.key:
            raise ValueError("--key goes with --cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(
            user_path(arguments.cert), arguments.key and user_path(arguments.key)
        )
    except OSError as error:
        raise ValueError(f"cannot use {arguments.cert} and its key for TLS: {error}") from None
    return context


def _own_name(by_number: bool) -> str:
    """How others on the network reach this computer. A certificate is for its name."""
    name = socket.gethostname()
    try:
        addresses = socket.gethostbyname_ex(name)[2] if by_number else []
    except OSError:
        addresses = []
    return next((each for each in addresses if not ipaddress.ip_address(each).is_loopback), name)
