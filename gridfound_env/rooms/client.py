"""A mirror on a WebSocket, which it opens again whenever it is lost."""

import asyncio
import contextlib
import itertools
import logging
import queue
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Self

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidURI, WebSocketException
from websockets.uri import parse_uri

from . import protocol
from .mirror import Mirror
from .protocol import FINISHED, HOST_STOPPED, TURNED_AWAY, FromRoom, Hello, Welcome
from .server import PING_SECONDS, PONG_SECONDS

# How long a client goes on trying to come back.
PATIENCE_SECONDS = 30.0
_RETRY_SECONDS = 0.5
_ADMISSION_SECONDS, _LEAVING_SECONDS = 30, 2
# A drag gives an order at every pixel. Those that come within this are sent as one.
_SENDING_SECONDS = 0.03
_SILENT = logging.Logger("rooms", logging.CRITICAL + 1)


class RoomClosedError(ConnectionError):
    """The room cannot be reached, or has turned this client away."""


class Client(Mirror):
    def __init__(
        self,
        url: str,
        password: str = "",
        token: str = "",
        program: bool = False,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        """Returns once the room has shown the game."""
        super().__init__()
        try:
            secure = parse_uri(url).secure
        except (InvalidURI, ValueError):
            raise ValueError(f"a room's address is written ws://HOST:PORT, not {url!r}") from None
        if tls is not None and not secure:
            raise ValueError("a certificate goes with an address that starts with wss://")
        self.url, self._tls = url, tls or (ssl.create_default_context() if secure else None)
        self._hello = Hello(protocol.VERSION, password, token, program)
        # What the room has sent, and None once it has no more.
        self._inbox = queue.SimpleQueue[FromRoom | None]()
        # While it is connected: hands over a message to send, or None to hang up.
        self._outbox: Callable[[bytes | None], object] | None = None
        self._leaving, self._sent_at = threading.Event(), 0.0
        # Why the room is gone for good, if it is, and the game is not over.
        self.failure: str | None = None
        self._failure: str | None = None
        self.host_has_stopped = False  # it said so, and may yet resume
        self._thread = threading.Thread(target=self._stay_connected, daemon=True)
        self._thread.start()
        self.wait_until(lambda: self.is_ready)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        if self._outbox:
            self._post(None)
            self._thread.join(_LEAVING_SECONDS)

    @property
    def is_connected(self) -> bool:
        return self._outbox is not None and self.failure is None

    def update(self, seconds: float) -> None:
        super().update(seconds)
        while not self._inbox.empty():
            self._take_in(self._inbox.get())
        if time.monotonic() - self._sent_at >= _SENDING_SECONDS:
            self._send()

    def wait_until(self, condition: Callable[[], Any]) -> None:
        while True:
            self._send()
            if condition():
                return
            if self.failure is not None:
                raise RoomClosedError(self.failure)
            # A wait with no end could not be interrupted on Windows.
            with contextlib.suppress(queue.Empty):
                self._take_in(self._inbox.get(timeout=0.2))

    def take_seats(self, seats: Sequence[int | None], names: Sequence[str] = ()) -> None:
        """Raises ValueError, and keeps none of them, unless each can be claimed."""
        held = set(self.seats)
        for seat, name in zip(seats, itertools.chain(names, itertools.repeat("")), strict=False):
            self.request(protocol.Claim, seat, name)
        self.wait_until(lambda: not self.unanswered)
        if refusals := [event["reason"] for event in self._news if "reason" in event]:
            for seat in set(self.seats) - held:
                self.request(protocol.Release, seat)
            self.wait_until(lambda: not self.unanswered)
            raise ValueError(f"the room refuses: {refusals[-1]}")

    def _take_in(self, message: FromRoom | None) -> None:
        if self.failure is not None:
            return
        if message is None:
            self.failure = self._failure
        elif isinstance(message, Welcome) and self._has_lost_its_seats(message):
            self.failure = (
                f"the room at {self.url} no longer knows this client: its seats were released, "
                "or that is another game"
            )
            self.__exit__()
        else:
            self.receive(message)

    def _has_lost_its_seats(self, welcome: Welcome) -> bool:
        return self.is_ready and bool(self.seats) and welcome.token != self.welcome.token

    def _send(self) -> None:
        if self._outbox:
            for request in self.outgoing():
                self._sent_at = time.monotonic()
                self._post(protocol.encode(request))

    def _post(self, message: bytes | None) -> None:
        # A request that is lost is still unanswered, and so goes again on the next connection.
        with contextlib.suppress(RuntimeError):
            if outbox := self._outbox:
                outbox(message)

    def _stay_connected(self) -> None:
        lost_at = None
        while not self._leaving.is_set():
            welcomed = self._hello
            try:
                asyncio.run(self._listen())
            except ConnectionClosed as closed:
                self._failure = f"the room at {self.url} closed the connection"
                if closed.rcvd and closed.rcvd.reason:
                    self._failure += f": {closed.rcvd.reason}"
                self.host_has_stopped = bool(closed.rcvd and closed.rcvd.code == HOST_STOPPED)
                if closed.rcvd and closed.rcvd.code in (FINISHED, TURNED_AWAY):
                    break
            except (OSError, WebSocketException, msgspec.DecodeError, UnicodeError) as error:
                if not self.host_has_stopped:
                    self._failure = f"cannot reach a room at {self.url}: {error}"
            lost_at = lost_at if welcomed is self._hello else time.monotonic()
            if lost_at is None or time.monotonic() - lost_at > PATIENCE_SECONDS:
                break
            self._leaving.wait(_RETRY_SECONDS)
        self._inbox.put(None)

    async def _listen(self) -> None:
        """One thread reads and writes, since two would corrupt a TLS session."""
        async with connect(
            self.url,
            ssl=self._tls,
            # The password is for the room, and not for the system's proxy.
            proxy=None,
            compression=None,
            max_size=protocol.MAX_ROOM_MESSAGE_BYTES,
            open_timeout=10,
            ping_interval=PING_SECONDS,
            ping_timeout=PONG_SECONDS,
            close_timeout=1,
            logger=_SILENT,
        ) as connection:
            await connection.send(protocol.encode(self._hello), text=True)
            try:
                async with asyncio.timeout(_ADMISSION_SECONDS):
                    welcome = protocol.from_room(await connection.recv(decode=False))
            except TimeoutError:
                raise TimeoutError(f"no welcome came in {_ADMISSION_SECONDS} seconds") from None
            if not isinstance(welcome, Welcome):
                raise msgspec.DecodeError("its first message is no welcome")
            self._hello = msgspec.structs.replace(self._hello, token=welcome.token)
            waiting, loop = asyncio.Queue[bytes | None](), asyncio.get_running_loop()
            writer = asyncio.create_task(_write(connection, waiting))
            self._outbox = lambda message: loop.call_soon_threadsafe(waiting.put_nowait, message)
            self.host_has_stopped = False
            self._inbox.put(welcome)
            try:
                while not self._leaving.is_set():
                    self._inbox.put(protocol.from_room(await connection.recv(decode=False)))
                # What was posted before leaving still goes.
                waiting.put_nowait(None)
                await writer
            finally:
                self._outbox = None
                writer.cancel()


async def _write(connection: ClientConnection, waiting: asyncio.Queue[bytes | None]) -> None:
    with contextlib.suppress(ConnectionClosed):
        while (message := await waiting.get()) is not None:
            await connection.send(message, text=True)
        await connection.close()
