"""The start screen: what the game is about, and every choice on one page."""

from collections.abc import Mapping, Sequence
from functools import partial

from pygame import Rect

from ..render.art import crown, logo, verdict
from ..render.frame import draw_panel
from ..render.theme import CAPTION, GOOD, MUTED, TEXT, WARNING
from .widgets import TextField, Ui

_GOALS = (
    "To win, end with the highest valuation: your cash, goods, land and pods.",
    "Together, get the district certified: reach a joint valuation, and keep the grid supplied.",
)
_HOW = "Click a choice to change it, or use the arrows."
_CHOICES, _ELSEWHERE = Rect(16, 176, 808, 496), Rect(836, 176, 428, 496)
_FIELDS = {"address": "ws://host:port", "password": "Its password, or your token"}


class StartScreen:
    """It ends with `wish` as play, resume, host or join, or as None if the window was closed."""

    def __init__(
        self, rows: Mapping[str, Sequence[str]], saved: str | None, notes: Mapping[str, str]
    ) -> None:
        """`rows` has the labels to choose among, the default first. `saved` can be resumed.

        `notes` say what some of the labels mean.
        """
        self._rows, self._saved, self._notes = rows, saved, notes
        self.chosen = {name: labels[0] for name, labels in rows.items()}
        self.typed = dict.fromkeys(_FIELDS, "")
        self.wish: str | None = None
        self.trouble, self.done = "", False
        self._row, self._field = 0, ""

    def again(self, trouble: str) -> None:
        """The wish could not be met."""
        self.wish, self.done, self.trouble = None, False, trouble[:1].upper() + trouble[1:]

    def update(self, seconds: float) -> None:
        pass

    def _finish(self, wish: str) -> None:
        if wish == "join" and not self.typed["address"].strip():
            self._field = "address"
        elif wish != "resume" or self._saved:
            self.wish, self.done = wish, True

    def _step(self, rows: int, places: int) -> None:
        self.trouble = ""
        self._row = (self._row + rows) % len(self._rows)
        name, labels = list(self._rows.items())[self._row]
        self.chosen[name] = labels[(labels.index(self.chosen[name]) + places) % len(labels)]

    def _choose(self, row: int, name: str, label: str) -> None:
        self._row, self.chosen[name], self._field = row, label, ""
        self.trouble = ""

    def draw(self, ui: Ui) -> None:
        canvas = ui.canvas
        canvas.clear()
        canvas.sprite(logo(), (60, 88), 76)
        canvas.text("GRIDFOUND", (112, 88), 48, bold=True)
        for row, (icon, goal) in enumerate(
            zip((crown(), verdict(True, GOOD)), _GOALS, strict=True)
        ):
            canvas.sprite(icon, (462, 68 + 40 * row), 24)
            canvas.text(goal, (486, 68 + 40 * row), 18, width=776)
        self._draw_choices(ui)
        self._draw_elsewhere(ui)
        note = self._notes.get(list(self.chosen.values())[self._row])
        line = self.trouble or f"Enter plays. {note or _HOW}"
        ink = WARNING if self.trouble else MUTED
        canvas.text(line, (CAPTION.x + 4, CAPTION.centery), 16, ink, width=CAPTION.w - 8)

    def _draw_choices(self, ui: Ui) -> None:
        draw_panel(ui.canvas, _CHOICES, "A new game")
        for row, (name, labels) in enumerate(self._rows.items()):
            y, ink = _CHOICES.y + 44 + 47 * row, TEXT if row == self._row else MUTED
            ui.canvas.text(name, (_CHOICES.x + 20, y + 19), 17, ink, bold=True)
            pitch = (_CHOICES.w - 132) / max(len(labels), 3)
            for place, label in enumerate(labels):
                ui.button(
                    Rect(_CHOICES.x + 120 + pitch * place, y, pitch - 8, 38),
                    label,
                    None,
                    partial(self._choose, row, name, label),
                    colour=TEXT if label == self.chosen[name] else None,
                )
        for key, step in {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}.items():
            ui.key(key, partial(self._step, *step))
        play = Rect(_CHOICES.x + 120, _CHOICES.bottom - 70, 442, 50)
        ui.button(play, "Play", "return", partial(self._finish, "play"), colour=GOOD)
        host = Rect(play.right + 8, play.y, 218, 50)
        ui.button(host, "Host it in a room", "h", partial(self._finish, "host"))

    def _draw_elsewhere(self, ui: Ui) -> None:
        canvas, row = ui.canvas, Rect(_ELSEWHERE.x + 20, _ELSEWHERE.y, _ELSEWHERE.w - 40, 42)
        draw_panel(canvas, _ELSEWHERE, "A game that you left")
        saved = self._saved or "There is none in this folder"
        canvas.text(saved, (row.x, row.y + 71), 15, MUTED, width=row.w)
        resume = partial(self._finish, "resume")
        ui.button(row.move(0, 110), "Resume", "r", resume, enabled=bool(self._saved))
        canvas.text("SOMEONE ELSE'S ROOM", (_ELSEWHERE.x + 16, row.y + 262), 13, MUTED, bold=True)
        join = partial(self._finish, "join")
        for place, (name, prompt) in enumerate(_FIELDS.items()):
            rect, other = row.move(0, 290 + 60 * place), list(_FIELDS)[1 - place]
            ui.button(rect, "", None, partial(setattr, self, "_field", name), name=name)
            keys = {
                "return": join,
                "tab": partial(setattr, self, "_field", other),
                "escape": partial(setattr, self, "_field", ""),
            }
            entry = TextField(self.typed[name], 200, partial(self.typed.__setitem__, name), keys)
            ui.entry(rect, entry, self._field == name, prompt)
        ui.button(Rect(row.x, _ELSEWHERE.bottom - 70, row.w, 50), "Join", "j", join)
