"""A review on the page: its mistakes and luck as marks, and its chances of winning as a chart."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from ..render.art import alarm, die
from ..render.prose import first_name
from ..render.theme import GOOD, WARNING, signed
from ..replays.replay import Replay, short_label
from .log import LUCK, MISTAKES, Line, Log
from .recorder import plain
from .timeline import Chart, by_seat

# Luck of fewer credits counts in the total, and gets no mark.
NOTABLE_LUCK = 150
_PLACES = ("first", "second", "third", "last")
_WHERE = {"grant": "grant", "lot": "lot {}", "shift": "shift", "market": "{} market"}


class Reviewed:
    """`review` is what `gridfound review --json` writes. `view` is whose page it is."""

    def __init__(
        self, review: Mapping[str, Any], replay: Replay, view: int | None, names: Sequence[str]
    ) -> None:
        ending = review.get("moment"), review.get("valuations")
        if ending != (replay.moment, list(replay.result.valuations)):
            raise ValueError("the review is not of this replay")
        self._review, self._seat = review, review["seat"]
        if view not in (None, self._seat):
            raise ValueError(f"seat {view}'s page cannot hold what seat {self._seat} knew")
        self._names = [first_name(plain(name)) for name in names]
        mistakes = (each for each in review["decisions"] if each["mistake"])
        self._mistakes = sorted(mistakes, key=lambda each: -each["regret"])
        luck = [each for each in review["luck"] if abs(each["credits"]) >= NOTABLE_LUCK]
        self.moments = [each["moment"] for each in (*self._mistakes, *luck)]
        due = sorted((*luck, *self._mistakes, *review["chances"]), key=lambda each: each["moment"])
        self._due, self._chances = deque(due), dict[int, list[int]]()

    def note(self, frame: int, moment: int, log: Log) -> None:
        """Place at this frame all that has come due."""
        own = [self._seat]
        while self._due and self._due[0]["moment"] <= moment:
            if "chances" in (due := self._due.popleft()):
                self._chances[frame] = [round(100 * each) for each in due["chances"]]
            elif "credits" in due:
                text = f"{self._names[self._seat]}'s luck: {signed(due['credits'])}. {due['what']}"
                icon = die(GOOD if due["credits"] > 0 else WARNING)
                log.add(Line(frame, icon, self._named(text), own, own, LUCK))
            else:
                rank, error = self._mistakes.index(due) + 1, due["regret_ci"][1] - due["regret"]
                where = f"Q{due['quarter']} {_WHERE[due['kind']].format(due['subject'])}"
                text = f"{rank}. {where} cost {due['regret']:,} ± {error:,}"
                parts = ("Played", "played"), ("Better", "best"), ("Why", "reason")
                details = [(heading, self._named(due[key])) for heading, key in parts]
                log.add(Line(frame, alarm(), text, own, own, MISTAKES, None, details, rank))

    def _named(self, text: str) -> str:
        return re.sub(r"seat ([0-3])", lambda found: self._names[int(found[1])], text)

    def chart(self) -> Chart:
        return by_seat("Winning", list(self._chances.items()))._replace(low=0, high=100, unit="%")

    def summary(self) -> tuple[str, str]:
        """What the seat's game came to, and how that was found."""
        review, name, count = self._review, self._names[self._seat], len(self._mistakes)
        valuations, own = review["valuations"], review["valuations"][self._seat]
        place = _PLACES[sum((each, -at) > (own, -self._seat) for at, each in enumerate(valuations))]
        behind = f", {max(valuations) - own:,} behind" * (place != _PLACES[0])
        reviewer = plain(short_label(review["reviewer"]))
        luck = signed(sum(each["credits"] for each in review["luck"]))
        return (
            f"{name} ends {place}{behind}. {count} of {len(review['decisions'])} decisions "
            f"{'is a mistake' if count == 1 else 'are mistakes'}. Luck: {luck}.",
            f"Costs are credits of lead over the rivals' mean, with 95% intervals. They are from "
            f"what {name} knew, if {reviewer} had played on from there.",
        )
