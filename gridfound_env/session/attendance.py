"""Who made a seat's decisions, and how a replay's label says so."""

import re
from dataclasses import dataclass, field

from ..replays.replay import short_label

_REMARKS = re.compile(r" \(\d+ (late(, .+)?|by .+)\)$")


@dataclass
class Attendance:
    decisions: dict[str, int] = field(default_factory=dict)  # by who held the seat
    late: int = 0  # those of a program that were passes, as it had not answered in time

    def count(self, holder: str) -> None:
        name = short_label(holder)
        self.decisions[name] = self.decisions.get(name, 0) + 1

    def others(self, holder: str) -> dict[str, int]:
        """The decisions that were not this holder's."""
        return {name: n for name, n in self.decisions.items() if name != short_label(holder)}

    def label(self, holder: str) -> str:
        """Such as `program (2 late, 40 by broker)`, or only `program` if it made them all."""
        remarks = [f"{self.late} late"] * bool(self.late)
        remarks += [f"{count} by {name}" for name, count in self.others(holder).items()]
        return f"{holder} ({', '.join(remarks)})" if remarks else holder


def holder_in(label: str) -> str:
    return _REMARKS.sub("", label)
