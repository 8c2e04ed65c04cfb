"""Reading the compiled log of some games as events."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..compiling.bits import NONE
from ..compiling.records import Records, blank, field_at
from ..core.board import SEATS
from ..core.ruleset import Ruleset
from ..core.turn import Log
from ..core.viewing import Observers
from .moves import Event

_TRADERS = ("seat", "buyer", "seller", "rival")


def witnessed(events: Iterable[Event], observers: Observers) -> list[Event]:
    """The public events, and those that any of the observers saw."""
    return [
        event
        for event in events
        if observers is None
        or len(event["seen_by"]) == SEATS
        or any(seat in event["seen_by"] for seat in observers)
    ]


class Listener:
    """A log for each game, which kernels fill from now on."""

    def __init__(self, ruleset: Ruleset, games: Records) -> None:
        self.logs = blank(Log, len(games))
        self.logs["listening"] = 1
        self._specs, self._labels = ruleset.events, ruleset.event_labels
        # Each quarter's first event says which it is.
        self._quarters = field_at(games, ruleset.quarter).tolist()

    def unread(self) -> list[int]:
        """The games whose logs are not empty."""
        return np.flatnonzero(self.logs["length"]).tolist()

    def drain(self, index: int = 0) -> list[Event]:
        """Empty a log into dicts with the event's name, its values and who may see it."""
        length = self.logs["length"].item(index)
        if not length:
            return []
        self.logs["length"][index] = 0
        entries = self.logs["entries"][index, :length].tolist()
        return [self._event(index, kind, values.tolist()) for kind, values in entries]

    def _event(self, index: int, kind: int, values: list[Any]) -> Event:
        spec = self._specs[kind]
        event: Event = {"event": spec.name}
        for name, value in zip(spec.values, values, strict=False):
            if name in self._labels:
                value = None if value == NONE else self._labels[name][value]
            elif name in _TRADERS:
                value = None if value == NONE else "depot" if value == SEATS else value
            event[name] = value
        self._quarters[index] = event.setdefault("quarter", self._quarters[index])
        event["seen_by"] = sorted(event[name] for name in spec.witnesses) or list(range(SEATS))
        return event

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, logs=np.array(state["logs"]).view(blank(Log).dtype))
