"""The guided first quarter: a card at each new phase, and a ring around the control to use."""

from functools import partial

from pygame import Rect

from ..render.frame import draw_panel
from ..render.prose import first_name
from ..render.theme import GOLD, GOOD, HEADER, STAGE, TEXT
from .match import LiveMatch
from .widgets import Ui

_CARD = Rect(STAGE.x + 132, STAGE.y + 84, 600, 296)
_GAUGES = Rect(636, HEADER.y + 8, 632, 40)
_LAST = (
    "That was a whole {period}, and the rest go the same way, some with a land auction. H gives a "
    "hint, G opens the log, and Esc pauses and shows the keys and the rules."
)
_CLOCKS = " From now on the clock at the top runs. The pause screen can switch it off."


class Guide:
    """A phase that the first quarter lacks, as it may an auction, gets its card when it comes."""

    def __init__(self, match: LiveMatch) -> None:
        self.match = match
        self.is_open = False  # a card is up, and the game must wait
        self._read: set[str] = set()

    @property
    def is_timed(self) -> bool:
        return "last" in self._read

    def draw(self, ui: Ui, timed: bool) -> str | None:
        match, phase = self.match, self.match.view["phase"]
        self.is_open = bool(match.playing)
        if match.playing and match.view["quarter"] > 1 and not self.is_timed:
            text = _LAST.format(period=match.scenes.period) + _CLOCKS * timed
            return self._draw_card(ui, "last", "Over to you", text, None)
        if match.playing and not self._read:
            who = " and ".join(
                first_name(match.cast.names[each]) for each in match.controller.seats
            )
            heading = f"You are {who}" if len(match.controller.seats) < 3 else "Two goals"
            return self._draw_card(ui, "goals", heading, match.controls.goals, _GAUGES)
        lessons = [name for name in match.controls.lessons if name.split()[0] == phase]
        name = next((each for each in lessons if each not in self._read), None)
        if not match.playing or name is None:
            self.is_open = False
            return None
        heading, text, controls = match.controls.lessons[name]
        starts = tuple(filter(None, controls.split("|")))
        rects = [spot.rect for each, spot in ui.hotspots.items() if each.startswith(starts)]
        target = rects[0].unionall(rects) if rects else STAGE.inflate(-10, -10)
        return self._draw_card(ui, name, heading, text, target)

    def _draw_card(self, ui: Ui, name: str, heading: str, text: str, target: Rect | None) -> str:
        canvas = ui.canvas
        ui.begin(canvas)
        canvas.dim(STAGE, 0.55)
        if target is not None:
            canvas.box(target.inflate(10, 10), GOLD, 12, outline=3)
            if not target.colliderect(_CARD):
                canvas.dots(_CARD.midright, (target.x - 10, target.centery), GOLD, 5)
        draw_panel(canvas, _CARD)
        canvas.box(_CARD, GOLD, 12, outline=2)
        width = _CARD.w - 56
        canvas.text(heading, (_CARD.x + 28, _CARD.y + 38), 25, GOLD, bold=True, width=width)
        canvas.paragraph(text, Rect(_CARD.x + 28, _CARD.y + 64, width, 166), 17, TEXT)
        button = Rect(_CARD.right - 178, _CARD.bottom - 56, 150, 38)
        ui.button(button, "Got it", "return", partial(self._read.add, name), colour=GOOD)
        return "The game waits while you read."
