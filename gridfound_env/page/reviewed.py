"""A review on the page: its mistakes and luck as marks, and its chances of winning as a chart."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from ..render.art import alarm, die
from ..render.mistakes import Mistake, draw_lesson, mistakes_of, named
from ..render.prose import first_name
from ..render.theme import GOOD, WARNING, signed
from ..replays.replay import Replay, short_label
from .log import LUCK, MISTAKES, Card, Line, Log
from .recorder import Recorder, plain
from .timeline import Chart, by_seat

# Luck of fewer credits counts in the total, and gets no mark.
NOTABLE_LUCK = 150
_LONGEST_LABEL = 30
_PLACES = ("first", "second", "third", "last")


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
        player = plain(short_label(replay.players[self._seat]))
        self._player = player if len(player) <= _LONGEST_LABEL else f"{player[:_LONGEST_LABEL]}…"
        self._is_over = replay.game().is_over
        self._mistakes = mistakes_of(review, self._names)
        luck = [each for each in review["luck"] if abs(each["credits"]) >= NOTABLE_LUCK]
        self.moments = [each["moment"] for each in (*self._mistakes, *luck)]
        due = sorted((*luck, *self._mistakes, *review["chances"]), key=lambda each: each["moment"])
        self._due, self._chances = deque(due), dict[int, list[int]]()

    def has_mistake(self, moment: int) -> bool:
        return any(each["moment"] == moment for each in self._mistakes)

    def note(self, frame: int, moment: int, log: Log, recorder: Recorder) -> None:
        """Place at this frame all that has come due. It shows in every view that the page has."""
        while self._due and self._due[0]["moment"] <= moment:
            if "chances" in (due := self._due.popleft()):
                self._chances[frame] = [round(100 * each) for each in due["chances"]]
            elif "credits" in due:
                name, what = self._names[self._seat], named(due["what"], self._names)
                text = f"{name}'s luck: {signed(due['credits'])} credits. {what}"
                icon = die(GOOD if due["credits"] > 0 else WARNING)
                log.add(Line(frame, icon, text, [self._seat], mark=LUCK))
            else:
                log.add(self._line(frame, due, recorder))

    def _line(self, frame: int, mistake: Mistake, recorder: Recorder) -> Line:
        rank, cost = self._mistakes.index(mistake) + 1, mistake["regret"]
        where = f"Q{mistake['quarter']} {mistake['where']}"
        gains = [e["what"].partition(" (price")[0] for e in mistake.get("effects", ()) if e["gain"]]
        card = Card(
            rank=rank,
            where=where,
            cost=f"{cost:,}",
            error=f"± {mistake['regret_ci'][1] - cost:,}",
            rows=[("Played", mistake["played"]), ("Better", mistake["best"])]
            + [("Gains", each[:1].upper() + each[1:]) for each in gains[:1]],
            reason=mistake["reason"],
            strokes=recorder.record(draw_lesson, mistake, rank),
        )
        text = f"Mistake {rank}: {self._names[self._seat]}'s {where} cost {cost:,} credits of lead"
        return Line(frame, alarm(), text, [self._seat], mark=MISTAKES, card=card)

    def chart(self) -> Chart:
        chart = by_seat("Chance to win", list(self._chances.items()))
        return chart._replace(low=0, high=100, unit="%")

    def summary(self) -> dict[str, Any]:
        """What the seat's game came to, and how that was found."""
        review, name, count = self._review, self._names[self._seat], len(self._mistakes)
        valuations = review["valuations"]
        order = sorted(range(len(valuations)), key=lambda seat: -valuations[seat])
        standing = f"{'ends' if self._is_over else 'stands'} {_PLACES[order.index(self._seat)]}"
        if order[0] != self._seat:
            gap = valuations[order[0]] - valuations[self._seat]
            standing += f", {gap:,} credits behind {self._names[order[0]]}"
        reviewer = plain(short_label(review["reviewer"]))
        luck = signed(sum(each["credits"] for each in review["luck"]))
        return {
            "seat": self._seat,
            "result": f"{name}{f' ({self._player})' * bool(self._player)} {standing}",
            "tally": f"{count} of {len(review['decisions'])} decisions "
            f"{'was a mistake' if count == 1 else 'were mistakes'}. "
            f"Luck in yields, events and prices gave {luck} credits.",
            "key": "Lead is valuation over the rivals' mean, ± a 95% interval. "
            "Losses overlap, so they do not add up." * bool(count),
            "method": f"Each decision is judged from what {name} knew, with {reviewer} playing on.",
        }
