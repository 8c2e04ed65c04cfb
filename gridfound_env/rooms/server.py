"""A room behind a WebSocket: the password, the limits, and the clock that drives it."""

import asyncio
import contextlib
import logging
import ssl
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from . import protocol
from .keys import Password
from .member import Member
from .protocol import FINISHED, HOST_STOPPED, TURNED_AWAY, Answer, Hello
from .room import RefusedError, Room

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"
MAX_CONNECTIONS, MAX_FROM_ONE_ADDRESS = 128, 80
MESSAGES_A_SECOND, BURST = 100, 200
# Seconds: to say hello, to take in what is sent, and that a wrong password holds up its address.
HELLO_SECONDS, READING_SECONDS, GUESS_SECONDS = 5.0, 5.0, 1.0
PING_SECONDS, PONG_SECONDS = 2.0, 4.0
_FRAME = 0.01
# A stall, such as a slow AI's, takes no more than this off people's clocks.
_LONGEST_FRAME = 0.25
# The library would print a traceback for each stranger's bad handshake.
_SILENT = logging.Logger("rooms", logging.CRITICAL)


class Link(NamedTuple):
    connection: ServerConnection
    changed: asyncio.Event  # there may be something to send
    sending: asyncio.Lock


class RoomServer:
    def __init__(
        self,
        room: Room,
        password: Password | None = None,
        report: Callable[[str], object] = lambda line: None,
    ) -> None:
        self.room, self._password, self._report = room, password, report
        self._sockets = Counter[str]()
        self._guessing: dict[str, asyncio.Lock] = {}
        self._lines: dict[Member, Link] = {}
        self._received = asyncio.Event()

    async def run(
        self,
        address: str,
        port: int,
        listening: Callable[[int], object],
        stopping: Callable[[], bool],
        tls: ssl.SSLContext | None = None,
    ) -> None:
        """Serve until the game is over, or `stopping`. `listening` is told the port."""
        async with serve(
            self._attend,
            address,
            port,
            ssl=tls,
            # A web page that a player visits must not reach a room on their own computer.
            origins=[None],
            compression=None,
            server_header=None,
            max_size=protocol.MAX_MESSAGE_BYTES,
            open_timeout=HELLO_SECONDS,
            ping_interval=PING_SECONDS,
            ping_timeout=PONG_SECONDS,
            close_timeout=1,
            logger=_SILENT,
            create_connection=_counted(self._sockets),
        ) as server:
            listening(next(iter(server.sockets)).getsockname()[1])
            try:
                await self._keep_time(stopping)
            finally:
                await asyncio.gather(*(self._see_out(*each) for each in self._lines.items()))

    async def _keep_time(self, stopping: Callable[[], bool]) -> None:
        clock, room, told = asyncio.get_running_loop().time, self.room, None
        last = clock()
        while not (room.session.game.is_over or stopping()):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_FRAME):
                    await self._received.wait()
            self._received.clear()
            before, last = last, clock()
            room.update(min(last - before, _LONGEST_FRAME))
            if told != (told := room.revision):
                # Founders first, since they act on what they see.
                for member in sorted(self._lines, key=lambda each: not each.seats):
                    self._lines[member].changed.set()

    async def _see_out(self, member: Member, line: Link) -> None:
        if not self.room.session.game.is_over:
            return await _close(line.connection, HOST_STOPPED, "the host has stopped")
        with contextlib.suppress(ConnectionClosed, TimeoutError):
            await self._send(line, member)
        await _close(line.connection, FINISHED, "the game is over")

    async def _attend(self, connection: ServerConnection) -> None:
        try:
            await self._converse(connection)
        except* ConnectionClosed:
            # The library drops a client itself for a bad frame, a large one, or silence.
            sent = connection.protocol.close_sent
            if sent and sent.code not in (FINISHED, TURNED_AWAY, HOST_STOPPED) and sent.reason:
                self._report(f"a client was dropped: {sent.reason}")
        except* (RefusedError, msgspec.DecodeError, UnicodeError, RecursionError) as group:
            error = group.exceptions[0]
            reason = str(error) if isinstance(error, RefusedError) else f"malformed: {error}"
            self._report(f"a client was dropped: {reason[:120]}")
            await _close(connection, TURNED_AWAY, reason)

    async def _converse(self, connection: ServerConnection) -> None:
        member, welcome = self.room.admit(await self._greet(connection))
        earlier = self._lines.get(member)
        self._lines[member] = line = Link(connection, asyncio.Event(), asyncio.Lock())
        try:
            async with asyncio.TaskGroup() as tasks:
                if earlier:
                    reason = "a newer connection has taken these seats"
                    tasks.create_task(_close(earlier.connection, TURNED_AWAY, reason))
                await connection.send(protocol.encode(welcome), text=True)
                line.changed.set()
                tasks.create_task(self._tell(line, member))
                await self._hear(connection, member)
        finally:
            if self._lines.get(member) is line:
                del self._lines[member]
                self.room.leave(member)

    async def _greet(self, connection: ServerConnection) -> Hello:
        try:
            async with asyncio.timeout(HELLO_SECONDS):
                hello = protocol.from_client(await connection.recv(decode=False))
        except TimeoutError:
            raise RefusedError(f"no hello came in {HELLO_SECONDS:.0f} seconds") from None
        if not isinstance(hello, Hello):
            raise RefusedError("the first message must be a hello")
        if hello.version != protocol.VERSION:
            raise RefusedError(f"this room speaks version {protocol.VERSION} of the protocol")
        if self._password and not self.room.bearer(hello.token):
            # A right guess waits its turn too, or guessing in parallel would give it away.
            async with self._guessing.setdefault(connection.remote_address[0], asyncio.Lock()):
                if not await asyncio.to_thread(self._password.matches, hello.password):
                    await asyncio.sleep(GUESS_SECONDS)
                    unknown = "the token is unknown, and " * bool(hello.token)
                    raise RefusedError(f"{unknown}the password is wrong")
        return hello

    def _is_current(self, connection: ServerConnection, member: Member) -> bool:
        return member in self._lines and self._lines[member].connection is connection

    async def _hear(self, connection: ServerConnection, member: Member) -> None:
        clock, allowance = asyncio.get_running_loop().time, float(BURST)
        last = clock()
        while True:
            request = protocol.from_client(await connection.recv(decode=False))
            if isinstance(request, Hello):
                raise RefusedError("hello is said once")
            if not self._is_current(connection, member):
                continue
            refusal = self.room.receive(member, request)
            self._received.set()
            before, last = last, clock()
            allowance = min(allowance + (last - before) * MESSAGES_A_SECOND, BURST)
            # The room asked for an answer, so it sets their rate itself.
            allowance -= bool(refusal) or not isinstance(request, Answer)
            if allowance < 0:
                raise RefusedError(f"flooding: the limit is {MESSAGES_A_SECOND} messages a second")

    async def _tell(self, line: Link, member: Member) -> None:
        """Messages are made only when the last have gone, so a slow reader has no backlog."""
        while await line.changed.wait() and self._is_current(line.connection, member):
            line.changed.clear()
            if member.dismissal:
                raise RefusedError(member.dismissal)
            try:
                await self._send(line, member)
            except TimeoutError:
                raise RefusedError("it does not read what it is sent") from None

    async def _send(self, line: Link, member: Member) -> None:
        async with asyncio.timeout(READING_SECONDS), line.sending:
            for message in [protocol.encode(each) for each in self.room.outgoing(member)]:
                await line.connection.send(message, text=True)


async def _close(connection: ServerConnection, code: int, reason: str) -> None:
    # A close frame holds 123 bytes of reason.
    reason = reason.encode(errors="replace")[:123].decode(errors="ignore")
    try:
        async with asyncio.timeout(2):
            await connection.close(code, reason)
    except TimeoutError:
        connection.transport.abort()


def _counted(sockets: Counter[str]) -> type[ServerConnection]:
    class Counted(ServerConnection):
        """The library limits neither connections, nor the pongs that it buffers for a peer."""

        def connection_made(self, transport: Any) -> None:
            self._address = (transport.get_extra_info("peername") or [""])[0]
            sockets[self._address] += 1
            super().connection_made(transport)
            if sockets.total() > MAX_CONNECTIONS or sockets[self._address] > MAX_FROM_ONE_ADDRESS:
                transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            sockets[self._address] -= 1
            super().connection_lost(exc)

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            if self.transport.get_write_buffer_size() > protocol.MAX_ROOM_MESSAGE_BYTES:
                self.transport.abort()

    return Counted
