"""Each cut as the film would draw it, once for every view that the page holds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..game.listening import witnessed
from ..game.moves import Event
from ..render.canvas import Canvas
from ..render.frame import draw_caption
from ..render.margin import draw_margin
from ..render.shot import SETTLED, Cast, Scenes, Shot, View, stamped
from ..render.speech import draw_speech
from ..session.books import opening_of
from .cuts import Cut
from .recorder import Recorder, plain

# These scenes build up as they open, so they are also drawn at a few early ages.
_BUILDING = ("production", "account", "over")
_AGES, _AGE_STEP = (0.01, 0.35, 0.7, 1.05), 0.35
# How long after its events a frame is drawn, which is how far their notices have risen.
_LATE, _CALM = 0.3, 1.0
_CLOSING_SECONDS = 4


class Frame(NamedTuple):
    moment: int
    quarter: int
    seconds: float
    glides: bool  # from the frame before it
    is_stop: bool  # for the step keys, whether or not the log has a line for it
    caption: str
    pictures: list[list[int]]  # the strokes of each view


class Reel:
    """The frames so far. `views` are seats, or None for all-seeing. The first knows the most."""

    def __init__(self, scenes: Scenes, cast: Cast, views: Sequence[int | None]) -> None:
        self.recorder, self.frames = Recorder(), list[Frame]()
        self._scenes, self._cast, self._views = scenes, cast, views
        self._events: list[list[Event]] = [[] for _ in views]
        self._chat: list[list[Event]] = [[] for _ in views]
        self._before: list[View] = []
        self._time = 0.0

    def add(self, cut: Cut, is_calm: bool = False) -> None:
        """A calm frame is drawn once its notices have gone, to leave room for others."""
        views = [cut.view, *map(cut.game.view, self._views[1:])]
        news = stamped(
            cut.events if self.frames else [opening_of(cut.game), *cut.events], self._time
        )
        for seat, events, chat in zip(self._views, self._events, self._chat, strict=True):
            seen = witnessed(news, None if seat is None else (seat,))
            events += seen
            chat += (event for event in seen if event["event"] == "chat")
        seconds, glides = cut.seconds, not cut.opens_scene
        if cut.opens_scene and cut.view["phase"] in _BUILDING:
            for age in _AGES:
                self._shoot(views, age, _AGE_STEP, glides, is_stop=False)
                seconds, glides = max(seconds - _AGE_STEP, _AGE_STEP), True
        is_stop = cut.opens_scene and cut.view["phase"] != "handoff"
        self._shoot(views, SETTLED, seconds, glides, is_stop, _CALM if is_calm else _LATE)
        self._before = views

    def _shoot(
        self,
        views: Sequence[View],
        age: float,
        seconds: float,
        glides: bool,
        is_stop: bool,
        late: float = _LATE,
    ) -> None:
        shots = [
            Shot(view, before, self._cast, events, self._time + late, age)
            for view, before, events in zip(views, self._before or views, self._events, strict=True)
        ]
        caption = plain(self._scenes.caption(shots[0]))
        pictures = [
            self.recorder.record(self._draw, shot, chat, caption)
            for shot, chat in zip(shots, self._chat, strict=True)
        ]
        moment, quarter, seconds = views[0]["moment"], views[0]["quarter"], round(seconds, 2)
        self.frames.append(Frame(moment, quarter, seconds, glides, is_stop, caption, pictures))
        self._time += seconds

    def _draw(self, canvas: Canvas, shot: Shot, chat: Sequence[Event], caption: str) -> None:
        canvas.clear()
        self._scenes.draw(canvas, shot)
        # The log has the news. Without events, the desk shows what valuations are made of.
        is_account = shot.view["phase"] == "account"
        self._scenes.draw_desk(canvas, shot if is_account else replace(shot, events=()))
        draw_speech(canvas, replace(shot, events=chat))
        draw_caption(canvas, caption)

    def close(self, reviewed: int | None = None) -> None:
        """End a finished game on the card that says why its winner won, or beat a reviewed seat."""
        if (view := self._before[0])["result"]:
            shot = Shot(view, view, self._cast, self._events[0])
            loser = None if reviewed == view["result"]["winner"] else reviewed
            card = self.recorder.record(draw_margin, self._scenes, shot, loser)
            pictures = [card] * len(self._views)
            place, caption = (view["moment"], view["quarter"]), "Why the winner won"
            self.frames.append(Frame(*place, _CLOSING_SECONDS, False, True, caption, pictures))
