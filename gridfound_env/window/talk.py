"""The chat box, and the log of all that has been done and said."""

from functools import partial

from pygame import Rect

from ..core.board import SEATS
from ..game.chat import MAX_CHARACTERS
from ..render.frame import draw_panel
from ..render.pen import Art
from ..render.prose import first_name
from ..render.shot import Shot
from ..render.speech import news_of
from ..render.theme import BACKDROP, CAPTION, FAINT, GOLD, MUTED, STAGE
from .match import LiveMatch
from .widgets import Action, Hotspot, TextField, Ui

_LOG_ROWS, _LOG_PITCH = 17, 25


class ChatBox:
    """It takes the place of the bottom line, so that the clock and the stage stay in view."""

    def __init__(self, match: LiveMatch) -> None:
        self.match, self.is_open = match, False
        self._text = ""
        self._to: int | None = None

    def open(self) -> None:
        if self.match.controller.seats:
            self.is_open = True
        else:
            self.match.refuse("only founders can chat")

    def draw(self, ui: Ui) -> None:
        self._to = None if self._to == self.match.focus else self._to
        whom = "all" if self._to is None else first_name(self.match.cast.names[self._to])
        ui.canvas.fill(CAPTION, BACKDROP)
        colour = None if self._to is None else GOLD
        ui.button(Rect(CAPTION.topleft, (190, 34)), f"To {whom}", "tab", self._next, colour=colour)
        close = partial(setattr, self, "is_open", False)
        keys: dict[str, Action] = {"return": self._send, "escape": close, "tab": self._next}
        entry = TextField(self._text, MAX_CHARACTERS, partial(setattr, self, "_text"), keys)
        ui.entry(Rect(CAPTION.x + 196, CAPTION.y, 810, 34), entry)
        ui.button(Rect(1028, CAPTION.y, 124, 34), "Send", "return", self._send)
        ui.button(Rect(1158, CAPTION.y, 106, 34), "Close", "escape", close)

    def _next(self) -> None:
        choices = [None, *(seat for seat in range(SEATS) if seat != self.match.focus)]
        self._to = choices[(choices.index(self._to) + 1) % len(choices)]

    def _send(self) -> None:
        """What is refused is kept, to be sent later."""
        match, self.is_open = self.match, False
        if reason := self._text.strip() and match.controller.say(match.focus, self._text, self._to):
            match.refuse(reason)
        else:
            self._text = ""


class LogPanel:
    def __init__(self, match: LiveMatch) -> None:
        self.match, self.is_open = match, False
        self._back = 0  # rows scrolled back from the newest

    def toggle(self) -> None:
        self.is_open, self._back = not self.is_open, 0

    def scroll(self, rows: int) -> None:
        self.is_open, self._back = True, max(self._back + rows, 0)

    def draw(self, ui: Ui, shot: Shot) -> None:
        """Over the stage, with the newest at the bottom."""
        canvas = ui.canvas
        draw_panel(canvas, STAGE, "Log")
        help_ = "The wheel, Page Up and Page Down scroll"
        canvas.text(help_, (STAGE.right - 16, STAGE.y + 21), 13, FAINT, align="right")
        ui.area(Hotspot("log", STAGE, None, wheel=lambda steps: self.scroll(3 * steps)))
        rows: list[tuple[int, Art | None, str]] = []
        for event in reversed(shot.events):
            if len(rows) >= self._back + _LOG_ROWS:
                break
            if news := news_of(event, shot.cast.names, self.match.scenes.headline):
                first, *more = canvas.wrap(news.text, 15, STAGE.w - 110)
                rows += [(0, None, line) for line in reversed(more)]
                rows.append((event["quarter"], news.icon, first))
        self._back = min(self._back, max(len(rows) - _LOG_ROWS, 0))
        for place, (quarter, icon, line) in enumerate(rows[self._back :][:_LOG_ROWS][::-1]):
            y = STAGE.y + 54 + _LOG_PITCH * place
            if icon is not None:
                period = self.match.scenes.period[0].upper()
                canvas.text(f"{period}{quarter}", (STAGE.x + 16, y), 13, MUTED)
                canvas.sprite(icon, (STAGE.x + 62, y), 16)
            canvas.text(line, (STAGE.x + 82, y), 15, width=STAGE.w - 100)
