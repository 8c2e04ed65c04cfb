"""A replay cut into timed steps, so that any instant of it can be drawn."""

import bisect
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ..core.board import SEATS
from ..game.game import engine_of
from ..game.listening import witnessed
from ..game.moves import Event, seat_number
from ..players.lookup import find_player
from ..players.protocols import Player, PlayerLike
from ..replays.replay import Playback, Replay
from ..session.books import opening_of
from ..session.tempo import tempo_of
from .canvas import Canvas
from .frame import draw_caption, draw_frame, draw_title
from .margin import draw_margin
from .overlay import INSET, Thinker, Thought, draw_odds, draw_outlook, draw_thought
from .prose import changed_rules
from .shot import Shot, View, scenes_of, stamped
from .speech import reading_seconds
from .theme import FRAME, GOLD

TITLE_SECONDS = 2.5
CLOSING_SECONDS = 7.0
FADE_SECONDS = 0.3
# How long a network's choice among parcels is held, to be read.
THOUGHT_SECONDS = 0.35


class Cut(NamedTuple):
    start: float
    seconds: float
    moment: int
    moves: int  # taken so far
    events: int  # seen so far
    quarter: int
    phase: str
    valuations: tuple[int, ...]
    thought: Thought | None
    weighing: bool  # the thought is about the move that comes next


class Film:
    """`seat` is whose view it is, or None for all-seeing. `overlay` is a seat and its network."""

    def __init__(
        self,
        replay: Replay,
        seat: int | None = None,
        overlay: tuple[int, PlayerLike | Player] | None = None,
    ) -> None:
        self.replay, self.seat = replay, None if seat is None else seat_number(seat)
        self._playback = Playback(replay)
        ruleset = engine_of(self._playback.game).ruleset
        self.scenes = scenes_of(ruleset.name)
        # A seat knows neither who plays its rivals nor the seed.
        players = [
            each if self.seat in (None, at) else "" for at, each in enumerate(replay.players)
        ]
        self.cast = self.scenes.cast(replay.names, players)
        self._rules = changed_rules(replay.settings)
        playback, self._thinker = Playback(replay, listening=True), None
        if overlay is not None:
            player = find_player(overlay[1], ruleset)
            self._thinker = Thinker(player, playback.game, seat_number(overlay[0]))
            if self.seat not in (None, self._thinker.seat):
                raise ValueError("one seat's view cannot show another seat's network")
        self._events: list[Event] = stamped([opening_of(playback.game)], 0)
        self._views: dict[int, View] = {}
        self.cuts: list[Cut] = []
        self._uncut = self._cut(playback)

    def _cut(self, playback: Playback) -> Iterator[Cut]:
        moves, thinker = self.replay.moves, self._thinker
        game, watchers = playback.game, None if self.seat is None else (self.seat,)
        playback.run_to(game.moment, 0)
        log, before = game.listen(), game.view(self.seat)
        time, thought, pace = TITLE_SECONDS, None, tempo_of(before["ruleset"]).pace
        while True:
            view, seen = game.view(self.seat), stamped(witnessed(log, watchers), time)
            log.clear()
            self._events += seen
            seconds, stride = pace(before, view, seen)
            seconds += max((reading_seconds(e) for e in seen if e["event"] == "chat"), default=0)
            due = playback.taken
            while due < len(moves) and moves[due].moment == game.moment:
                due += 1
            if view["phase"] == "talk":
                # Its rounds all share one moment with the first grant.
                due = min(due, playback.taken + len(game.to_act))
            own = [m for m in moves[playback.taken : due] if thinker and m.seat == thinker.seat]
            weighing = False
            if thinker and own and thinker.seat in game.to_act:
                latest = thinker.think(own[0].name)
                thought = latest or thought
                weighing = latest is not None and own[0].name.startswith("parcel:")
            place = (game.moment, playback.taken, len(self._events), view["quarter"])
            valuations = tuple(each["valuation"] for each in view["founders"])
            seconds += THOUGHT_SECONDS * weighing
            yield Cut(time, seconds, *place, view["phase"], valuations, thought, weighing)
            time, before = time + seconds, view
            if due > playback.taken:
                playback.run_to(game.moment, due)
                continue
            stop = moves[due].moment if due < len(moves) else self.replay.moment
            if stop == game.moment:
                return
            playback.run_to(min(game.moment + stride, stop), due)

    def span(self, quarters: tuple[int, int] | None = None) -> tuple[float, float]:
        """When these quarters, or the whole film, start and end. Later ones are not cut yet."""
        for cut in self._uncut:
            self.cuts.append(cut)
            if quarters is not None and cut.quarter > quarters[1]:
                break
        first, last = quarters or (1, self.cuts[-1].quarter)
        if last > self.cuts[-1].quarter:
            raise ValueError(f"there is no quarter {last}: the game has {self.cuts[-1].quarter}")
        cuts = [cut for cut in self.cuts if first <= cut.quarter <= last]
        end = cuts[-1].start + cuts[-1].seconds
        if quarters is not None:
            return cuts[0].start, end
        return 0, end + CLOSING_SECONDS * (cuts[-1].phase == "over")

    def events(self) -> Iterator[tuple[int, Event]]:
        """Those of the cuts so far, each with the index of the cut in which it shows."""
        bounds = itertools.pairwise([0, *(cut.events for cut in self.cuts)])
        for index, (first, last) in enumerate(bounds):
            yield from ((index, event) for event in self._events[first:last])

    def index_at(self, time: float) -> int:
        return max(bisect.bisect_right(self.cuts, time, key=lambda cut: cut.start) - 1, 0)

    def _view(self, index: int) -> View:
        if index not in self._views:
            cut, playback = self.cuts[index], self._playback
            if (cut.moment, cut.moves) < (playback.game.moment, playback.taken):
                playback = self._playback = Playback(self.replay)
            playback.run_to(cut.moment, cut.moves)
            near = {each: view for each, view in self._views.items() if abs(each - index) == 1}
            self._views = near | {index: playback.game.view(self.seat)}
        return self._views[index]

    def draw(self, canvas: Canvas, time: float, caption: str = "") -> None:
        """The frame at `time`, within a span that has been asked for, and under any `caption`."""
        if time < TITLE_SECONDS:
            charter = self.replay.settings["charter"].replace("_", " ").capitalize()
            whose = f"seed {self.replay.seed}" if self.seat is None else f"seat {self.seat}'s view"
            draw_title(canvas, self.cast, f"{charter} charter  ·  {whose}", self._rules, time)
            if (fade := 1 - (TITLE_SECONDS - time) / FADE_SECONDS) > 0:
                canvas.dim(FRAME, fade)
        elif (last := self.cuts[-1]).phase == "over" and time >= last.start + last.seconds:
            view = self._view(len(self.cuts) - 1)
            draw_margin(canvas, self.scenes, Shot(view, view, self.cast, self._events))
        else:
            self.draw_cut(canvas, self.index_at(time), time, caption)

    def draw_cut(self, canvas: Canvas, index: int, time: float, caption: str = "") -> None:
        cut = self.cuts[index]
        before, view, age = self._view(max(index - 1, 0)), self._view(index), time - cut.start
        moving = cut.seconds - THOUGHT_SECONDS * cut.weighing
        blend = age / moving if age < moving else 1
        shot = Shot(view, before, self.cast, self._events[: cut.events], time, age, blend)
        stage = canvas
        if self._thinker is not None:
            canvas.clear()
            stage = canvas.inset(INSET)
            draw_thought(canvas, self._thinker.seat, self.cast, cut.thought)
            thoughts = [(c.moment, c.thought) for c in self.cuts[: index + 1] if c.thought]
            if cut.phase == "over" and thoughts and thoughts[-1][1].chances:
                won = tuple(float(seat == view["result"]["winner"]) for seat in range(SEATS))
                thoughts[-1] = cut.moment, thoughts[-1][1]._replace(chances=won)
            draw_outlook(canvas, self.cast, thoughts, self.replay.moment)
        draw_frame(stage, self.scenes, shot)
        if caption:
            draw_caption(stage, caption, GOLD)
        elif cut.phase == "over":
            draw_caption(stage, self._rules or self.scenes.caption(shot))
        if cut.thought is not None and cut.weighing:
            draw_odds(stage, cut.thought)
