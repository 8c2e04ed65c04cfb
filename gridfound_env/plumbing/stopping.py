"""One way to stop. Ctrl-C, SIGTERM, SIGHUP and a closed pipe all raise `Stopped`.

It unwinds like any failure, so one `finally` keeps finished work from all of them.
"""

import _thread
import contextlib
import errno
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from .files import naming

SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
# SIGPIPE's number, which Windows lacks.
CLOSED_PIPE = 13
# Seconds. A closing terminal, `timeout` and job schedulers each send their signal more than once.
ECHO = 1.0


class Stopped(KeyboardInterrupt):
    """The process was asked to end, by the signal `number`."""

    def __init__(self, number: int = signal.SIGINT) -> None:
        super().__init__()
        self.number = int(number)


def exit_status(stop: KeyboardInterrupt) -> int:
    """As a shell reports it: 130 for Ctrl-C, 143 for SIGTERM, 129 for SIGHUP, 141 for a pipe."""
    return 128 + getattr(stop, "number", signal.SIGINT)


@dataclass
class _Requests:
    holds: int = 0
    held: int | None = None
    last: float = -ECHO


_requests = _Requests()


def _on_signal(number: int, _frame: object = None) -> None:
    now = time.monotonic()
    if number != signal.SIGINT and now - _requests.last < ECHO:
        return
    _requests.last = now
    if _requests.holds and _requests.held is None:
        _requests.held = number
    else:
        raise Stopped(number)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def handling(numbers: Iterable[int] = SIGNALS) -> Iterator[None]:
    """Have these signals raise `Stopped`, unless they are ignored or have a handler already."""
    with contextlib.ExitStack() as stack:
        for number in numbers if _in_main_thread() else ():
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                stack.callback(signal.signal, number, signal.signal(number, _on_signal))
        yield


@contextlib.contextmanager
def uninterrupted() -> Iterator[Callable[[], bool]]:
    """Put off a stop until the block ends. A second request does not wait.

    It yields a function that says whether one is waiting, for a loop that ends at a good point.
    """
    if not _in_main_thread():
        yield lambda: False
        return
    with handling([signal.SIGINT]):
        _requests.holds += 1
        try:
            yield lambda: _requests.held is not None
        finally:
            _requests.holds -= 1
            held = None if _requests.holds else _requests.held
            if held is not None:
                _requests.held = None
        if held is not None:
            raise Stopped(held)


@contextlib.contextmanager
def stop_signals() -> Iterator[None]:
    """For a whole program: turn each way of asking it to end into `Stopped`."""
    usual = sys.stdout, sys.stderr, sys.unraisablehook

    def ask_again(lost: Any) -> None:
        # Python drops what is raised in a finaliser or in a callback from C, as h5py's are.
        if not isinstance(lost.exc_value, KeyboardInterrupt):
            return usual[2](lost)
        _requests.last = -ECHO
        number, here = exit_status(lost.exc_value) - 128, set[None]()
        threading.Thread(target=_interrupt_after, args=(weakref.ref(here), number)).start()

    _requests.last, sys.unraisablehook = -ECHO, ask_again
    sys.stdout = sys.stdout and _Output(sys.stdout, is_wanted=True)
    sys.stderr = sys.stderr and _Output(sys.stderr, is_wanted=False)
    try:
        with handling():
            yield
            if sys.stdout:
                sys.stdout.flush()
    finally:
        # Whatever is still buffered would otherwise fail as Python exits, and change the status.
        with contextlib.suppress(Stopped, OSError, AttributeError):
            sys.stdout.flush()
        sys.stdout, sys.stderr, sys.unraisablehook = usual


def _interrupt_after(local: Callable[[], object], number: int) -> None:
    """A stop would be dropped in that hook too, so it waits until the hook's `local` has gone."""
    while local() is not None:
        time.sleep(0.01)
    _thread.interrupt_main(signal.Signals(number))


class _Output:
    """A standard stream that goes quiet once nobody reads it, so that saving work can print."""

    def __init__(self, stream: TextIO, is_wanted: bool) -> None:
        self._stream, self._is_wanted = stream, is_wanted

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guarded():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guarded():
            self._stream.flush()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with naming("the standard output"):
                yield
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            # EIO is a terminal that has closed, which SIGHUP reports.
            if not self._is_wanted or error.errno == errno.EIO:
                return
            if not isinstance(error, BrokenPipeError):
                raise
            if _in_main_thread() and _requests.held is None:
                _on_signal(CLOSED_PIPE)


def follow_parent(parent: int) -> None:
    """For a worker process: leave stopping to the process `parent`, and never outlive it."""
    for number in set(SIGNALS) - {signal.SIGTERM}:
        signal.signal(number, signal.SIG_IGN)

    def watch() -> None:
        if sys.platform == "win32":
            import _winapi

            # There an orphan keeps its parent's id, so the parent itself is waited for.
            with contextlib.suppress(OSError):
                handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
                _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
