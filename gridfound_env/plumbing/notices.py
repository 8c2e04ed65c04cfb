"""Pointing out what is allowed, but may not be what was meant."""

import contextlib
import contextvars
import sys
import warnings
from collections.abc import Iterator
from typing import Any

_KEPT = contextvars.ContextVar[list[str] | None]("notices", default=None)


class Notice(UserWarning):
    """The call goes ahead, but may not do what was meant."""


def notice(message: str) -> None:
    """Warn, but only once within `kept_notices`."""
    with kept_notices() as kept:
        if message not in kept:
            kept.append(message)
            warnings.warn(message, Notice, stacklevel=3)


@contextlib.contextmanager
def kept_notices() -> Iterator[list[str]]:
    """Yield a growing list of the notices given since the outermost such block began."""
    outer = _KEPT.get()
    token = _KEPT.set(kept := [] if outer is None else outer)
    try:
        yield kept
    finally:
        _KEPT.reset(token)


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters, but for new lines, are spelled out."""
    return "".join(
        each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text
    )


@contextlib.contextmanager
def printed_notices(prefix: str) -> Iterator[None]:
    """Print each notice once, as a plain line. Other warnings look as they always do."""
    usual, shown = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], *more: Any, **named: Any) -> None:
        if not issubclass(category, Notice):
            usual(message, category, *more, **named)
        elif str(message) not in shown:
            shown.add(str(message))
            print(prefix + printable(str(message)), file=sys.stderr)

    with warnings.catch_warnings(action="always", category=Notice), kept_notices():
        warnings.showwarning = show
        yield
