"""One step at a time, and none after a step that failed halfway."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
BUSY = "another thread is stepping this environment: give each thread its own"


class Guard:
    """Compiled code runs without the GIL, and would corrupt a game that two threads played."""

    def __init__(self, failure: str | None = None) -> None:
        self.lock = threading.Lock()
        self._failure = failure

    def __enter__(self) -> None:
        if not self.lock.acquire(False):
            raise RuntimeError(BUSY)

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self.lock.release()

    def attempt(self, move: Callable[..., T], *arguments: Any) -> T:
        """If a player or a reward function raises, the caller never learns where the games are."""
        try:
            return move(*arguments)
        except Exception as error:
            self._failure = f"{type(error).__name__}: {error}"
            raise

    def clear(self) -> None:
        self._failure = None

    def require_whole(self) -> None:
        if self._failure is not None:
            raise RuntimeError(f"call reset(): the last step stopped halfway. {self._failure}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Guard, (self._failure,)
