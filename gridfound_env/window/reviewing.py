"""A finished game's review: made by another process, and shown in a dialog."""

import itertools
import json
import subprocess
import tempfile
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pygame import Rect

from ..render.canvas import Canvas
from ..render.theme import GOLD, GOOD, MUTED, TEXT, WARNING, signed
from .play import DIALOG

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

    def open_page(self) -> bool:
        return webbrowser.open(self.page.as_uri())

    def draw(self, canvas: Canvas, now: float) -> None:
        if self.found is None:
            waiting = f"Reviewing{'.' * int(2 * now % 4)}"
            canvas.text("" if self.trouble else waiting, (_LEFT, DIALOG.y + 100), 18, GOLD)
            canvas.paragraph(self.trouble or _WAIT, Rect(_LEFT, DIALOG.y + 120, _WIDTH, 200), 17)
            return
        decisions, luck = self.found["decisions"], sum(e["credits"] for e in self.found["luck"])
        mistakes = sorted((e for e in decisions if e["mistake"]), key=lambda e: -e["regret"])
        summary = (
            f"Mistakes: {len(mistakes)} in {len(decisions)} decisions, as {self.found['reviewer']} "
            f"judges them. Luck: {signed(luck)} credits."
        )
        canvas.text(summary, (_LEFT, DIALOG.y + 86), 16, MUTED, width=_WIDTH)
        for place, each in enumerate(mistakes[:SHOWN]):
            _draw_mistake(canvas, DIALOG.y + 126 + 114 * place, each)


def _draw_mistake(canvas: Canvas, y: int, mistake: dict[str, Any]) -> None:
    low, high = mistake["regret_ci"]
    where = f"Quarter {mistake['quarter']}, {mistake['kind']} {mistake['subject']}"
    canvas.text(where, (_LEFT, y), 17, GOLD, bold=True)
    cost = f"cost {mistake['regret']:,} credits ({low:,} to {high:,})"
    canvas.text(cost, (_LEFT + _WIDTH, y), 16, WARNING, bold=True, align="right")
    for row, (heading, key, ink) in enumerate(
        (("Played", "played", TEXT), ("Better", "best", GOOD))
    ):
        canvas.text(heading, (_LEFT, y + 24 + 21 * row), 15, MUTED)
        canvas.text(mistake[key], (_LEFT + 64, y + 24 + 21 * row), 15, ink, width=_WIDTH - 64)
    canvas.paragraph(mistake["reason"], Rect(_LEFT + 64, y + 56, _WIDTH - 64, 40), 14, MUTED)
