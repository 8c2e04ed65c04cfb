"""The window for playing: a match, the line that guides it, and the pause screen."""

from functools import partial
from pathlib import Path

from pygame import Rect

from ..render.canvas import Canvas
from ..render.frame import draw_caption, draw_clock, draw_panel
from ..render.theme import CAPTION, CARDS, FRAME, GOOD, INK, MUTED, SEAT_COLOURS, TEXT, WARNING
from .match import Match
from .widgets import Hotspot, Ui, ignoring_place

_KEYS = (
    ("Enter", "Continue, or skip ahead"),
    ("H", "A hint"),
    ("Tab", "The next person's controls"),
    ("Esc", "Pause"),
    ("Ctrl+S", "Save"),
    ("F11", "Full screen"),
)
_PAUSE = Rect(190, 84, 900, 540)
_LINE_WIDTH = 860


class Play:
    def __init__(self, match: Match, path: Path, paused: bool = False) -> None:
        """The game is kept at `path`, as a replay from which it can also be resumed."""
        self.match, self.path, self.paused = match, path, paused
        self.done = False
        self._saved = self._stage()

    def _stage(self) -> tuple[int, bool]:
        return self.match.scenes.quarter(self.match.view), self.match.game.is_over

    def update(self, seconds: float) -> None:
        if not self.paused:
            self.match.update(seconds)
        if self._saved != self._stage():
            self._saved = self._stage()
            self.save(quietly=True)

    def save(self, quietly: bool = False) -> None:
        try:
            self.match.replay().save(self.path)
        except OSError as error:
            self.match.say(f"Not saved: {error}", WARNING)
        else:
            if not quietly:
                self.match.say(f"Saved as {self.path.name}")

    def draw(self, ui: Ui) -> None:
        match, canvas, shot = self.match, ui.canvas, self.match.shot()
        canvas.clear()
        match.scenes.draw(canvas, shot)
        if clock := match.people_clock():
            draw_clock(canvas, *clock)
        self._draw_buttons(ui)
        if match.playing:
            advice = match.controls.draw(ui, shot)
        else:
            match.scenes.draw_desk(canvas, shot)
            advice = match.scenes.caption(shot)
        if match.game.is_over:
            advice = f"The game is over. It is kept as {self.path.name}."
        self._draw_focus(ui)
        if self.paused:
            ui.begin(canvas)
            self._draw_pause(ui)
            advice = "Paused."
        ui.key("ctrl+s", self.save)
        self._draw_line(canvas, advice)

    def _draw_line(self, canvas: Canvas, advice: str) -> None:
        left = CAPTION.x + 4
        if message := self.match.message():
            width = min(canvas.measure(message[0], 16, True) + 24, _LINE_WIDTH)
            canvas.box(Rect(CAPTION.x, CAPTION.y + 1, width, 32), message[1], 8)
            canvas.text(
                message[0], (left + 8, CAPTION.centery), 16, INK, bold=True, width=width - 20
            )
            left += width + 8
        room = CAPTION.x + _LINE_WIDTH - left
        if not message or canvas.measure(advice, 14) < room:
            canvas.text(advice, (left, CAPTION.centery), 16, width=room)

    def _draw_buttons(self, ui: Ui) -> None:
        match, y = self.match, CAPTION.y
        draw_caption(ui.canvas, "", aside="")
        main, colour = Rect(892, y, 172, 34), SEAT_COLOURS[match.focus]
        if match.game.is_over:
            ui.button(main, "Close", None, partial(setattr, self, "done", True), colour=GOOD)
        elif match.resting:
            ui.button(main, "Let time run", "return", match.proceed, colour=colour)
        elif not match.playing or (match.is_live and match.controls.may_skip(match.view)):
            ui.button(main, "Skip ahead", "return", match.hurry, enabled=not match.hurried)
        elif match.controls.may_skip(match.view):
            ui.button(main, "Continue", "return", match.proceed, colour=colour)
        ui.button(Rect(1070, y, 82, 34), "Hint", "h", match.hint, enabled=bool(match.playing))
        ui.button(Rect(1158, y, 106, 34), "Pause", "escape", self._toggle_pause)

    def _draw_focus(self, ui: Ui) -> None:
        """When several people take part, the desk serves the one whose card is chosen."""
        match = self.match
        if len(match.playing) < 2 or not match.is_live:
            return
        ui.canvas.box(CARDS[match.focus], SEAT_COLOURS[match.focus], 12, outline=3)
        for seat in match.playing:
            ui.area(
                Hotspot(f"card {seat}", CARDS[seat], ignoring_place(setattr, match, "focus", seat))
            )
        following = match.playing[(match.playing.index(match.focus) + 1) % len(match.playing)]
        ui.key("tab", partial(setattr, match, "focus", following))

    def _toggle_pause(self) -> None:
        self.paused = not self.paused

    def _draw_pause(self, ui: Ui) -> None:
        canvas, keys = ui.canvas, (*_KEYS, *self.match.controls.keys)
        canvas.dim(FRAME, 0.75)
        draw_panel(canvas, _PAUSE)
        canvas.text("Paused", (_PAUSE.x + 32, _PAUSE.y + 44), 30, bold=True)
        rows = (len(keys) + 1) // 2
        for place, (key, meaning) in enumerate(keys):
            x = _PAUSE.x + 32 + 426 * (place // rows)
            y = _PAUSE.y + 98 + min(368 / rows, 34) * (place % rows)
            canvas.text(key, (x, y), 15, TEXT, bold=True, width=116)
            canvas.text(meaning, (x + 124, y), 15, MUTED, width=286)
        first = Rect(_PAUSE.x + 32, _PAUSE.bottom - 68, 268, 42)
        ui.button(first, "Resume", "escape", self._toggle_pause, colour=GOOD)
        ui.key("return", self._toggle_pause)
        ui.button(first.move(284, 0), "Save", "ctrl+s", self.save)
        ui.button(first.move(568, 0), "Save and quit", "q", partial(setattr, self, "done", True))
