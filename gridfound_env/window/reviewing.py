"""A finished game's review: made by another process, and shown in a dialog."""

import itertools
import json
import subprocess
import tempfile
import webbrowser
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pygame import Rect

from ..render.canvas import Canvas
from ..render.mistakes import Mistake, mistakes_of
from ..render.prose import first_name
from ..render.theme import CAPTION, GOLD, GOOD, MUTED, TEXT, WARNING, signed
from .play import DIALOG, Play, dialog_button
from .widgets import Ui

SHOWN = 3
_LEFT, _WIDTH = DIALOG.x + 32, DIALOG.w - 64
_WAIT = "Each decision is played out in many worlds. It takes under a minute."


class Reviewing:
    """One seat's review. It has a process of its own, since writing its page draws too."""

    def __init__(self, command: Sequence[str], replay: Path, seat: int) -> None:
        """`command` starts `gridfound review`. The page goes beside the replay, over no file."""
        stem = replay.name.removesuffix(".json").removesuffix(".replay")
        names = (f"{stem}.seat-{seat}{f'-{n}' * (n > 1)}.html" for n in itertools.count(1))
        self.page = next(p for p in map(replay.absolute().with_name, names) if not p.exists())
        self.found: dict[str, Any] | None = None
        self.trouble = ""
        self._folder = tempfile.TemporaryDirectory()
        self._json, self._errors = (Path(self._folder.name, each) for each in ("json", "errors"))
        words = replay.absolute(), "--seat", seat, "--out", self.page, "--json", self._json
        with self._errors.open("wb") as errors:
            self._process = subprocess.Popen(
                [*command, *map(str, words)], stdout=subprocess.DEVNULL, stderr=errors
            )

    def poll(self) -> None:
        if self.found or self.trouble or (status := self._process.poll()) is None:
            return
        if status == 0:
            self.found = json.loads(self._json.read_text("utf-8"))
        else:
            *_, said = "it was stopped", *self._errors.read_text("utf-8", "replace").splitlines()
            self.trouble = f"There is no review: {said.removeprefix('gridfound: error: ')}"

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._folder.cleanup()

    def draw(self, canvas: Canvas, names: Sequence[str], now: float) -> None:
        if self.found is None:
            waiting = f"Reviewing{'.' * int(2 * now % 4)}"
            canvas.text("" if self.trouble else waiting, (_LEFT, DIALOG.y + 100), 18, GOLD)
            canvas.paragraph(self.trouble or _WAIT, Rect(_LEFT, DIALOG.y + 120, _WIDTH, 200), 17)
            return
        decisions, luck = self.found["decisions"], sum(e["credits"] for e in self.found["luck"])
        mistakes = mistakes_of(self.found, names)
        summary = (
            f"Mistakes: {len(mistakes)} in {len(decisions)} decisions, as {self.found['reviewer']} "
            f"judges them. Luck: {signed(luck)} credits."
        )
        canvas.text(summary, (_LEFT, DIALOG.y + 82), 16, MUTED, width=_WIDTH)
        for place, each in enumerate(mistakes[:SHOWN]):
            _draw_mistake(canvas, DIALOG.y + 116 + 120 * place, each)


class Reviews:
    """The Review button of a finished game, and the dialog that it opens."""

    def __init__(self, play: Play, command: Sequence[str], keep: Callable[[], Path]) -> None:
        """`command` starts `gridfound review`. `keep` saves the replay, and says where."""
        self._play, self._match, self.command, self._keep = play, play.match, command, keep
        self.started: dict[int, Reviewing] = {}
        self.shown: int | None = None  # the seat whose review is open

    def poll(self) -> None:
        for each in self.started.values():
            each.poll()

    def close(self) -> None:
        """Stop any that is under way."""
        for each in self.started.values():
            each.close()

    def show(self, seat: int) -> None:
        try:
            if seat not in self.started:
                self.started[seat] = Reviewing(self.command, self._keep(), seat)
            self.shown = seat
        except (OSError, ValueError) as error:
            self._match.say(f"There is no review: {error}", WARNING)

    def draw_buttons(self, ui: Ui) -> None:
        start = partial(self.show, self._match.focus)
        ui.button(Rect(1070, CAPTION.y, 112, 34), "Review", "r", start, colour=GOLD)
        ui.button(Rect(1188, CAPTION.y, 76, 34), "Close", None, self._play.quit)

    def draw(self, ui: Ui, seat: int, seats: Sequence[int]) -> str:
        """`seats` are those that this screen may review. Returns what the bottom line says."""
        review, names = self.started[seat], [first_name(each) for each in self._match.cast.names]
        self._play.open_dialog(ui, f"{names[seat]}'s costliest decisions")
        review.draw(ui.canvas, names, self._match.now)
        show, is_ready = partial(self._open_page, review), review.found is not None
        ui.button(dialog_button(0, 3), "Open its page", "o", show, enabled=is_ready, colour=GOOD)
        if len(seats) > 1:
            following = partial(self.show, seats[(seats.index(seat) + 1) % len(seats)])
            ui.button(dialog_button(1, 3), "The next founder", "tab", following)
        ui.button(dialog_button(2, 3), "Back", "escape", partial(setattr, self, "shown", None))
        return f"The page, {review.page.name}, has the whole game and every mistake." * is_ready

    def _open_page(self, review: Reviewing) -> None:
        if review.found and not webbrowser.open(review.page.as_uri()):
            self._match.refuse(f"no browser would open. The page is {review.page.name}")


def _draw_mistake(canvas: Canvas, y: int, mistake: Mistake) -> None:
    low, high = mistake["regret_ci"]
    canvas.text(
        f"Quarter {mistake['quarter']}, {mistake['where']}", (_LEFT, y), 17, GOLD, bold=True
    )
    cost = f"cost {mistake['regret']:,} credits ({low:,} to {high:,})"
    canvas.text(cost, (_LEFT + _WIDTH, y), 16, WARNING, bold=True, align="right")
    for row, (heading, key, ink) in enumerate(
        (("Played", "played", TEXT), ("Better", "best", GOOD))
    ):
        canvas.text(heading, (_LEFT, y + 22 + 20 * row), 15, MUTED)
        canvas.text(mistake[key], (_LEFT + 64, y + 22 + 20 * row), 15, ink, width=_WIDTH - 64)
    canvas.paragraph(mistake["reason"], Rect(_LEFT + 64, y + 53, _WIDTH - 64, 57), 14, MUTED)
