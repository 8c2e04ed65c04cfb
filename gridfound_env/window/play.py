"""The window for playing: a match, the line that guides it, and the pause screen."""

import abc
from functools import partial
from typing import ClassVar

from pygame import Rect

from ..render.canvas import Canvas
from ..render.frame import draw_caption, draw_clock, draw_panel
from ..render.margin import draw_margin
from ..render.prose import first_name
from ..render.shot import Shot
from ..render.speech import draw_speech
from ..render.theme import (
    CAPTION,
    CARDS,
    DESK,
    FRAME,
    GOLD,
    GOOD,
    HEADER,
    INK,
    MUTED,
    SEAT_COLOURS,
    TEXT,
)
from ..session.tempo import may_skip
from .match import LiveMatch
from .notices import draw_notices
from .talk import ChatBox, LogPanel
from .widgets import Hotspot, Ui, ignoring_place

_KEYS = (
    ("Enter", "Continue, or skip a rival's turn"),
    ("N", "Run an auction to the bell"),
    ("H", "A hint"),
    ("/  G", "Chat, and the log"),
    ("Tab", "The next person's controls"),
    ("F11", "Full screen"),
)
DIALOG = Rect(190, 84, 900, 540)
_LINE_WIDTH = 860
_LAST_CALL = 10


class Play(abc.ABC):
    """What a game at one computer and a game in a room have in common."""

    menu = "Pause"
    menu_keys: ClassVar[tuple[tuple[str, str], ...]] = (("Esc", "Pause"), ("Ctrl+S", "Save"))

    def __init__(self, match: LiveMatch) -> None:
        self.match, self.done = match, False
        self.chat, self.log = ChatBox(match), LogPanel(match)
        self._margin_is_open = False

    @abc.abstractmethod
    def update(self, seconds: float) -> None: ...

    @abc.abstractmethod
    def toggle_menu(self) -> None: ...

    @abc.abstractmethod
    def draw_over(self, ui: Ui) -> str | None:
        """Draw any dialog, and return what the bottom line says under it."""

    def is_teaching(self) -> bool:
        """Whether a guide's card is up. Notices wait for it."""
        return False

    def may_hurry(self) -> bool:
        """Whether this screen has a say in skipping what concerns no person."""
        return True

    def draw_ending(self, ui: Ui) -> None:
        """The last buttons of the bottom line, once the game is over."""
        ui.button(Rect(1070, CAPTION.y, 194, 34), "Close", None, self.quit)

    def quit(self) -> None:
        self.done = True

    def draw(self, ui: Ui) -> None:
        match, canvas, shot = self.match, ui.canvas, self.match.shot()
        canvas.clear()
        if self._margin_is_open:
            draw_margin(canvas, match.scenes, shot)
            self._draw_buttons(ui)
            advice = ""
        else:
            advice = self._draw_table(ui, shot)
        self._draw_line(canvas, self.draw_over(ui) or advice)
        if self.chat.is_open:
            self.chat.draw(ui)

    def _draw_table(self, ui: Ui, shot: Shot) -> str:
        match, canvas = self.match, ui.canvas
        match.scenes.draw(canvas, shot)
        self._draw_buttons(ui)
        if match.playing:
            advice = match.controls.draw(ui, shot)
        else:
            match.scenes.draw_desk(canvas, shot)
            ui.area(Hotspot("news", DESK, ignoring_place(self.log.toggle), wheel=self.log.scroll))
            advice = match.scenes.caption(shot)
        if (clock := match.people_clock()) and match.view["phase"] != "shift":
            draw_clock(canvas, *clock)
        elif clock and match.playing and clock[0] < _LAST_CALL:
            # The dial has the turn's own clock, and a second one would confuse.
            advice = "Choose a job now, or your turn ends."
        self._draw_focus(ui)
        ui.button(Rect(356, HEADER.y + 14, 82, 28), "Chat", "/", self.chat.open)
        ui.button(Rect(444, HEADER.y + 14, 76, 28), "Log", "g", self.log.toggle)
        ui.key("page up", partial(self.log.scroll, 8), repeats=True)
        ui.key("page down", partial(self.log.scroll, -8), repeats=True)
        if self.log.is_open:
            self.log.draw(ui, shot)
        else:
            draw_speech(canvas, shot)
            if not self.is_teaching():
                draw_notices(canvas, shot, lasting=match.timing.resting and not match.playing)
        if match.timing.stalled:
            return "A rival is thinking, and the clock waits."
        return self._draw_awaited(canvas) or advice

    def _draw_awaited(self, canvas: Canvas) -> str | None:
        """Mark those for whom this screen waits, and name them unless there is more to watch."""
        match = self.match
        if match.timing.live and not match.timing.ready:
            return None
        for seat in match.awaited:
            canvas.tag("Awaited", (CARDS[seat].x + 42, CARDS[seat].y + 66), GOLD, size=12)
        if match.awaited and not match.timing.live:
            return f"Waiting for {self._awaited_names()}."
        return None

    def _awaited_names(self) -> str:
        *others, last = (first_name(self.match.cast.names[each]) for each in self.match.awaited)
        return " and ".join(filter(None, (", ".join(others), last)))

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
        """Enter never costs a person a grant, a turn or more than a beat of an auction."""
        match, timing, y = self.match, self.match.timing, CAPTION.y
        draw_caption(ui.canvas, "", aside="")
        main = Rect(892, y, 172, 34)
        hurry, skips = partial(match.proceed, hurry=True), may_skip(match.view)
        waiting = timing.ready or timing.hurried
        if match.view["result"]:
            label = "The podium" if self._margin_is_open else "Why they won"
            toggle = partial(setattr, self, "_margin_is_open", not self._margin_is_open)
            ui.button(main, label, "return", toggle, colour=GOOD)
            self.draw_ending(ui)
            return
        if timing.resting and not match.playing:
            ui.button(main, "Continue", "return", match.proceed, colour=GOOD)
        elif not match.playing:
            # Another person's time is theirs.
            if self.may_hurry() and not match.others_play:
                ui.button(main, "Skip ahead", "return", hurry, enabled=not waiting)
        elif timing.live and timing.ready and match.awaited:
            # The bottom line goes on advising, since the auction does not stop.
            why = partial(match.refuse, f"{self._awaited_names()} must ask to run on too")
            who = self._awaited_names() if len(match.awaited) == 1 else len(match.awaited)
            ui.button(main, f"Waiting for {who}", None, why, enabled=False)
        elif timing.live and skips and timing.timed:
            ui.button(main, "To the bell", "n", hurry, enabled=not waiting)
            ui.key("return", partial(match.refuse, "N skips the rest of this auction"))
        elif timing.live and skips:
            ui.button(main, "Next beat", "return", match.proceed, enabled=not waiting)
        elif timing.resting:
            ui.button(main, "Wait a second", "return", match.proceed)
        elif skips:
            # A handoff has a button of its own on the desk.
            colour = None if match.view["phase"] == "handoff" else SEAT_COLOURS[match.focus]
            ui.button(main, "Continue", "return", match.proceed, colour=colour, enabled=not waiting)
        if match.playing and skips and (match.view["market"] or match.view["lot"]):
            ui.key("n", hurry)
        ui.button(Rect(1070, y, 82, 34), "Hint", "h", match.hint, enabled=bool(match.playing))
        ui.button(Rect(1158, y, 106, 34), self.menu, "escape", self.toggle_menu)

    def _draw_focus(self, ui: Ui) -> None:
        """When several people take part, the desk serves the one whose card is chosen."""
        match = self.match
        seats = match.playing or match.controller.seats
        if len(seats) < 2:
            return
        if match.view["market"] or match.view["lot"] or self.chat.is_open:
            ui.canvas.box(CARDS[match.focus], SEAT_COLOURS[match.focus], 12, outline=3)
        for seat in seats:
            ui.area(
                Hotspot(f"card {seat}", CARDS[seat], ignoring_place(setattr, match, "focus", seat))
            )
        following = seats[(seats.index(match.focus) + 1) % len(seats)]
        ui.key("tab", partial(setattr, match, "focus", following))

    def open_dialog(self, ui: Ui, title: str) -> None:
        """Only what is declared after this takes input."""
        ui.begin(ui.canvas)
        ui.canvas.dim(FRAME, 0.75)
        draw_panel(ui.canvas, DIALOG)
        ui.canvas.text(title, (DIALOG.x + 32, DIALOG.y + 44), 30, bold=True)

    def draw_keys(self, canvas: Canvas) -> None:
        keys = (*_KEYS, *self.menu_keys, *self.match.controls.keys)
        rows = (len(keys) + 1) // 2
        for place, (key, meaning) in enumerate(keys):
            x = DIALOG.x + 32 + 426 * (place // rows)
            y = DIALOG.y + 98 + min(368 / rows, 34) * (place % rows)
            canvas.text(key, (x, y), 15, TEXT, bold=True, width=116)
            canvas.text(meaning, (x + 124, y), 15, MUTED, width=286)

    def draw_rules(self, canvas: Canvas) -> None:
        for place, (heading, text) in enumerate(self.match.controls.rules):
            x, y = DIALOG.x + 32 + 426 * (place // 3), DIALOG.y + 92 + 124 * (place % 3)
            canvas.text(heading, (x, y), 16, GOLD, bold=True)
            canvas.paragraph(text, Rect(x, y + 12, 406, 100), 14, TEXT)


def dialog_button(place: int, count: int) -> Rect:
    """One of a row along the bottom of the dialog."""
    pitch = (DIALOG.w - 52) / count
    return Rect(DIALOG.x + 32 + pitch * place, DIALOG.bottom - 68, pitch - 12, 42)
