"""A replay cut into timed steps, so that any instant of it can be drawn."""

import bisect
from collections.abc import Iterator
from typing import NamedTuple

from ..game.game import engine_of
from ..game.moves import Event, seat_number
from ..players.lookup import find_player
from ..players.protocols import PlayerLike
from ..replays.replay import Playback, Replay
from .canvas import Canvas
from .frame import draw_frame, draw_title
from .overlay import Thinker, Thought, draw_thought
from .shot import Shot, View, scenes_of, witnessed
from .theme import FRAME

TITLE_SECONDS = 2.5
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
    thought: Thought | None
    weighing: bool  # the thought is about the move that comes next


class Film:
    """`seat` is whose view it is, or None for all-seeing. `overlay` is a seat and its network."""

    def __init__(
        self,
        replay: Replay,
        seat: int | None = None,
        overlay: tuple[int, PlayerLike] | None = None,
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
        playback, self._thinker = Playback(replay), None
        if overlay is not None:
            player = find_player(overlay[1], ruleset)
            self._thinker = Thinker(player, playback.game, seat_number(overlay[0]))
            if self.seat not in (None, self._thinker.seat):
                raise ValueError("one seat's view cannot show another seat's network")
        self._events: list[Event] = []
        self._views: dict[int, View] = {}
        self.cuts: list[Cut] = []
        self._uncut = self._cut(playback)

    def _cut(self, playback: Playback) -> Iterator[Cut]:
        moves, thinker = self.replay.moves, self._thinker
        game, watchers = playback.game, () if self.seat is None else (self.seat,)
        log, before = game.listen(), game.view(self.seat)
        time, thought = TITLE_SECONDS, None
        while True:
            view, seen = game.view(self.seat), witnessed(log, watchers, time)
            log.clear()
            self._events += seen
            seconds, stride = self.scenes.pace(before, view, seen)
            due = playback.taken
            while due < len(moves) and moves[due].moment == game.moment:
                due += 1
            own = [m for m in moves[playback.taken : due] if thinker and m.seat == thinker.seat]
            weighing = False
            if thinker and own and thinker.seat in game.to_act:
                thought = thinker.think(own[0].name)
                weighing = own[0].name.startswith("parcel:")
            place = (game.moment, playback.taken, len(self._events), self.scenes.quarter(view))
            seconds += THOUGHT_SECONDS * weighing
            yield Cut(time, seconds, *place, thought, weighing)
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
        return 0 if quarters is None else cuts[0].start, cuts[-1].start + cuts[-1].seconds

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

    def draw(self, canvas: Canvas, time: float) -> None:
        """The frame at `time`, within a span that has been asked for."""
        if time < TITLE_SECONDS:
            charter = self.replay.settings["charter"].replace("_", " ").capitalize()
            whose = f"seed {self.replay.seed}" if self.seat is None else f"seat {self.seat}'s view"
            draw_title(canvas, self.cast, f"{charter} charter  ·  {whose}", time)
            if (fade := 1 - (TITLE_SECONDS - time) / FADE_SECONDS) > 0:
                canvas.dim(FRAME, fade)
        else:
            self.draw_cut(canvas, self.index_at(time), time)

    def draw_cut(self, canvas: Canvas, index: int, time: float) -> None:
        cut = self.cuts[index]
        before, view, age = self._view(max(index - 1, 0)), self._view(index), time - cut.start
        moving = cut.seconds - THOUGHT_SECONDS * cut.weighing
        blend = age / moving if age < moving else 1
        shot = Shot(view, before, self.cast, self._events[: cut.events], time, age, blend)
        draw_frame(canvas, self.scenes, shot, desk=cut.thought is None)
        if cut.thought is not None:
            draw_thought(canvas, cut.thought, cut.weighing)
