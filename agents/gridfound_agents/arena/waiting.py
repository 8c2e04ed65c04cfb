"""Games side by side, for text players that spend their time waiting for a server.

One game runs at a time, until it waits. So no other player is ever called from two threads.
"""

import contextlib
import contextvars
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from gridfound_env import Prompt

from .generators import generators_kept

T = TypeVar("T")
R = TypeVar("R")
Respond = Callable[[Prompt], str]
Aside = Callable[[Respond], Respond]


def side_by_side(play: Callable[[T, Aside], R], tasks: deque[T], count: int) -> Iterator[R]:
    """Play `count` tasks at once, and yield their results. After a failure, those begun finish.

    `play` must wrap each function that waits in its `Aside`, which lets another task run.
    """
    running, stopped = threading.Lock(), threading.Event()
    finished: queue.SimpleQueue[R | None] = queue.SimpleQueue()
    failures: list[BaseException] = []

    def aside(respond: Respond) -> Respond:
        def wait_for(prompt: Prompt) -> str:
            if stopped.is_set():
                raise InterruptedError("the games were stopped")
            with generators_kept(), _released(running):
                return respond(prompt)

        return wait_for

    def work() -> None:
        try:
            with running:
                while tasks and not failures and not stopped.is_set():
                    finished.put(play(tasks.popleft(), aside))
        except BaseException as failure:
            failures.append(failure)
        finally:
            finished.put(None)

    with generators_kept(), contextlib.ExitStack() as stack:
        stack.callback(stopped.set)
        count = min(count, len(tasks))
        for _ in range(count):
            # A stop does not wait for the server.
            threading.Thread(
                target=contextvars.copy_context().run, args=[work], daemon=True
            ).start()
        for _ in range(count):
            yield from iter(finished.get, None)
    if failures:
        raise failures[0]


@contextlib.contextmanager
def _released(lock: threading.Lock) -> Iterator[None]:
    lock.release()
    try:
        yield
    finally:
        lock.acquire()
