"""The guided first quarter: a card at each new phase, and a ring around the control to use."""

import math
from functools import partial

from pygame import Rect

from ..render.frame import draw_panel
from ..render.theme import GOLD, GOOD, STAGE, TEXT
from .match import Match
from .widgets import Ui

_CARD = Rect(STAGE.x + 132, STAGE.y + 110, 600, 250)
_LAST = (
    "Over to you",
    "That was a whole turn, and every one goes the same way. H gives a hint, G opens the log, and "
    "Esc pauses and lists the keys.",
)
_CLOCKS = " From now on the clock at the top runs. The pause screen can switch it off."


class Guide:
    """The game has no clock meanwhile, so it waits wherever a card is shown."""

    def __init__(self, match: Match) -> None:
        self.match, self.is_over = match, False
        self._read: set[str] = set()

    def draw(self, ui: Ui, timed: bool) -> str | None:
        match, view = self.match, self.match.view
        if not match.playing:
            return None
        if view["quarter"] > 1:
            done = partial(setattr, self, "is_over", True)
            return self._draw_card(ui, _LAST[0], _LAST[1] + _CLOCKS * timed, None, done)
        if (lesson := match.controls.lessons.get(view["phase"])) is None:
            return None
        heading, text, control = lesson
        names = [name for name in ui.hotspots if name.startswith(control)]
        target = ui.hotspots[names[0]].rect if names else None
        waits = match.timing.resting or not match.timing.live
        if view["phase"] not in self._read and waits:
            return self._draw_card(
                ui, heading, text, target, partial(self._read.add, view["phase"])
            )
        return None

    def _draw_card(
        self, ui: Ui, heading: str, text: str, target: Rect | None, done: partial[None]
    ) -> str:
        canvas = ui.canvas
        ui.begin(canvas)
        canvas.dim(STAGE, 0.55)
        if target is not None:
            swell = 8 + 2 * round(1 + math.sin(self.match.now * 6))
            canvas.box(target.inflate(swell, swell), GOLD, 12, outline=3)
            canvas.dots(_CARD.midright, (target.x - 10, target.centery), GOLD, 5)
        draw_panel(canvas, _CARD)
        canvas.box(_CARD, GOLD, 12, outline=2)
        canvas.text(heading, (_CARD.x + 28, _CARD.y + 38), 25, GOLD, bold=True)
        canvas.paragraph(text, Rect(_CARD.x + 28, _CARD.y + 64, _CARD.w - 56, 120), 17, TEXT)
        button = Rect(_CARD.right - 178, _CARD.bottom - 56, 150, 38)
        ui.button(button, "Got it", "return", done, colour=GOOD)
        return "The game waits while you read."
