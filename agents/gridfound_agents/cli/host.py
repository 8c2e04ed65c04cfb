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

from gridfound_env import Game, Replay
from gridfound_env.core.board import SEATS
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import close_players
from gridfound_env.plumbing.files import real_path, user_path
from gridfound_env.plumbing.notices import notice, printable
from gridfound_env.plumbing.stopping import uninterrupted
from gridfound_env.replays.replay import UNNAMED
from gridfound_env.session.attendance import holder_in
from gridfound_env.session.rivals import usual_rivals
from gridfound_env.session.session import Outsider

from . import options, tables

if TYPE_CHECKING:
    from gridfound_env.rooms.keys import Keys

PORT = 19830
MAX_PASSWORD = 200
PASSWORD_HELP = "the room's password (default: GRIDFOUND_ROOM_PASSWORD)"
# No two that look or sound alike. Ten of them are 49 bits.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It prints the line with which others join, and ends with the game."
    parser.add_argument(
        "--port", type=options.count(0, 65535), help=f"0 picks one (default: {PORT})"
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
        help="who plays a seat that is unclaimed, or whose owner is away: one player, or four",
    )
    tables.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    host = Host(arguments)
    with uninterrupted() as stopping:
        host.serve(lambda port: _report(f"Join with: {host.invitation(port)}"), stopping)


def password_of(arguments: argparse.Namespace) -> str | None:
    """None if none is named. An empty --password asks for a room without one."""
    password: str | None = arguments.password
    if password is None:
        password = os.environ.get("GRIDFOUND_ROOM_PASSWORD") or None
    if password and (len(password) > MAX_PASSWORD or not password.isprintable()):
        raise ValueError(f"a password is at most {MAX_PASSWORD} printable characters")
    return password


class Host:
    """A room as the options and its checkpoint ask for it, checked before anything listens."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        from gridfound_env.rooms.keys import Keys, Seating
        from gridfound_env.rooms.program import rehearse
        from gridfound_env.rooms.room import Room

        self._arguments, self._file = arguments, tables.save_file(arguments)
        keys = seating = None
        if arguments.resume:
            replay, game = tables.resumed(arguments)
            keys = Keys.load(tables.keys_path(arguments.resume), replay)
            seating = keys.seating if keys else Seating.labelled(replay)
            names, covers = replay.names, keys.covers if keys else _covers(replay, game)
            _take_up(keys, arguments)
        else:
            game = _dealt(arguments)
            names, covers = UNNAMED, usual_rivals(engine_of(game).settings, game.seed, SEATS)
        self._choose_password(keys)
        self._tls = _tls(arguments)
        if arguments.lan and not self._tls:
            notice("without --cert, others on the network can read the password, game and chat")
        self._players = tables.rivals(arguments, engine_of(game).settings, covers)
        for player in self._players:
            rehearse(game, player)
        self.room = Room(
            game,
            self._players,
            self._keep,
            names=tables.names(arguments, names),
            timed=not arguments.no_clock,
            people=arguments.people,
            seating=seating,
            keeps_chat=arguments.keep_chat,
            report=_report,
            executor=tables.agents_thread(),
        )
        self._is_open = False

    def _choose_password(self, keys: "Keys | None") -> None:
        """`password` is its text, which is not known for one that the keys have kept."""
        from gridfound_env.rooms.keys import Password

        arguments = self._arguments
        given = password_of(arguments)
        kept = keys.password if keys and given is None else None
        may_have_had_one = arguments.resume and keys is None and given is None
        if may_have_had_one or (arguments.lan and not (given or kept)):
            given = "".join(secrets.choice(_LETTERS) for _ in range(10))
        self.password, self._lock = given or "", Password.of(given) if given else kept

    @property
    def address(self) -> str:
        from gridfound_env.rooms.server import EVERY_ADDRESS, LOOPBACK

        return EVERY_ADDRESS if self._arguments.lan else LOOPBACK

    def invitation(self, port: int) -> str:
        if self.password.startswith("-"):
            return self._join(port, f"--password={self.password}")
        return self._join(port, *["--password", self.password] * bool(self.password))

    def _join(self, port: int, *words: str) -> str:
        name = _own_name(by_number=not self._tls) if self._arguments.lan else self.address
        return tables.command("join", f"{'wss' if self._tls else 'ws'}://{name}:{port}", *words)

    def serve(self, listening: Callable[[int], object], stopping: Callable[[], bool]) -> None:
        """However it ends, a game that has begun is kept."""
        from gridfound_env.rooms.server import RoomServer

        def opened(port: int) -> None:
            self._arguments.port = port
            self._keep(self.room.replay())
            listening(port)
            self._open(port)

        port = PORT if self._arguments.port is None else self._arguments.port
        server = RoomServer(self.room, self._lock, _report)
        try:
            asyncio.run(server.run(self.address, port, opened, stopping, self._tls))
        finally:
            try:
                if self._is_open:
                    self._close()
            finally:
                close_players(self._players)

    def _open(self, port: int) -> None:
        from gridfound_env.rooms.room import listed

        self._is_open = True
        _report(f"Checkpoints go to {self._file.path}")
        if self._lock and not self.password:
            _report("Newcomers add --password, with the one that the room had.")
        for member in self.room.members:
            who = ", ".join(filter(None, (self.room.session.names[each] for each in member.seats)))
            _report(
                f"{listed(member.seats)}: reserved for {who or f'a {member.kind}'}. A spare token, "
                f"for that owner only: {self._join(port, '--token', member.token)}"
            )

    def _keep(self, replay: Replay) -> None:
        from gridfound_env.rooms.keys import HostOptions, Keys

        given, before = self._arguments, self._file.path
        self._file.write(replay)
        if self._is_open and self._file.path != before:
            _report(f"Another process has written {before}. Checkpoints go to {self._file.path}")
        cert, key = (each and str(real_path(each)) for each in (given.cert, given.key))
        hosting = HostOptions(given.port, given.lan, cert, key, given.no_clock, given.keep_chat)
        covers = [each.name for each in self._players]
        keys = Keys(replay.seed, self._lock, self.room.seating(), covers, hosting)
        keys.save(tables.keys_path(self._file.path))

    def _close(self) -> None:
        arguments, replay = self._arguments, self.room.replay()
        is_over = self.room.session.game.is_over
        self._keep(replay)
        path, is_wanted = self._file.path, self.room.has_begun or arguments.resume
        if is_over or not is_wanted:
            tables.keys_path(path).unlink()
        if not is_wanted:
            return self._file.remove()
        for seat, label in enumerate(replay.players):
            if label != holder_in(label):
                _report(f"seat {seat}: played by {label}")
        again = tables.repeated(arguments, "lan", *tables.UNSAVED)
        words = ["watch", path] if is_over else ["host", "--resume", path, *again]
        _report(f"The game is kept. Open it with: {tables.command(*words)}")


def _dealt(arguments: argparse.Namespace) -> Game:
    if arguments.seed is not None:
        notice("whoever guesses the --seed knows every secret. Without it, one is drawn")
    seed = secrets.randbits(64) if arguments.seed is None else arguments.seed
    settings = Settings(**options.game_settings(arguments))
    return game_of(Engine.dealt(settings, seed, listening=True))


def _covers(replay: Replay, game: Game) -> list[str]:
    """Each seat's AI, as far as a replay tells."""
    usual = usual_rivals(engine_of(game).settings, game.seed, SEATS)
    holders = enumerate(map(holder_in, replay.players))
    return [usual[seat] if holder in list(Outsider) else holder for seat, holder in holders]


def _take_up(keys: "Keys | None", arguments: argparse.Namespace) -> None:
    """Host as before, where no option says otherwise."""
    if keys is None:
        return notice(
            f"{arguments.resume} has no keys beside it, so the room's earlier password, tokens, "
            "options and counts are unknown. Hand each owner the new token of its seat"
        )
    before = keys.options
    arguments.port = before.port if arguments.port is None else arguments.port
    arguments.no_clock |= before.no_clock
    arguments.keep_chat |= before.keep_chat
    if not (arguments.cert or arguments.key):
        arguments.cert, arguments.key = before.cert, before.key
    # A file alone never opens a computer to its network.
    if before.lan and not arguments.lan:
        notice("this room was open to the network, and now is not. For that, give --lan again")


def _report(line: str) -> None:
    print(printable(line), flush=True)


def _tls(arguments: argparse.Namespace) -> ssl.SSLContext | None:
    if not arguments.cert:
        if arguments.key:
            raise ValueError("--key goes with --cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    # A ticket that arrives while a threaded client writes its request can end the connection.
    context.num_tickets = 0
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
