"""The map as a control: pointing at parcels, the overlays, and claiming a grant."""

from collections.abc import Callable
from functools import partial

from pygame import Rect

from ...core.board import HUB, LABELS
from ...core.yields import Good, base_output, permitted
from ...render.board import ARROWS, TILES, draw_focus, neighbour
from ...render.canvas import Canvas
from ...render.district.art import GOODS
from ...render.frame import draw_panel
from ...render.shot import Shot, View
from ...render.theme import DESK, FAINT, GOOD, INK, MUTED, RAISED, SEAT_COLOURS, STAGE, TEXT, mix
from ..match import MESSAGE_SECONDS, LiveMatch
from ..widgets import Action, Hotspot, Ui, grid, ignoring_place

_OVERLAYS = (None, *GOODS)
_TERRAIN = {"open": "Open estate", "canal": "Canal easement", "brownfield": "Brownfield"}


def base_of(parcel: View, service: str) -> str:
    """A parcel's base output: "–" where the service is not permitted, "?" for unseen fibre."""
    cell, good = LABELS.index(parcel["label"]), Good.labels().index(service)
    if cell == HUB or not permitted(cell, good):
        return "–"
    if good == Good.COMPUTE and parcel["fibre"] is None:
        return "?"
    return str(base_output(cell, good, parcel["brownfield"], parcel["fibre"] or 0))


class MapControls:
    def __init__(self, match: LiveMatch) -> None:
        self.match = match
        self.overlay: str | None = None
        self.cursor = LABELS[HUB]
        self._hovered: str | None = None
        self._pointed_out = (LABELS[HUB], -1.0)

    def point_out(self, label: str) -> None:
        self.cursor, self._pointed_out = label, (label, self.match.now + MESSAGE_SECONDS)

    def draw(
        self,
        ui: Ui,
        shot: Shot,
        click: Callable[[str], object] | None = None,
        right_click: Action | None = None,
    ) -> None:
        hovered = None
        for label, rect in TILES.items():
            press = None if click is None else ignoring_place(click, label)
            if ui.area(Hotspot(label, rect, press, right_click=right_click)):
                hovered = label
        # The arrow keys move the cursor too, so a resting mouse must not hold it.
        if hovered and hovered != self._hovered:
            self.cursor = hovered
        self._hovered = hovered
        ui.key("m", self._next_overlay)
        if self.overlay:
            for parcel in shot.view["parcels"]:
                if parcel["terrain"] != "hub":
                    draw_base(ui.canvas, parcel, self.overlay)
        if shot.now < self._pointed_out[1]:
            draw_focus(ui.canvas, self._pointed_out[0], shot.now, GOOD)
        if hovered and click:
            ui.canvas.dim(TILES[hovered].inflate(-6, -6), 0.14, TEXT)

    def _next_overlay(self) -> None:
        self._show_overlay(_OVERLAYS[(_OVERLAYS.index(self.overlay) + 1) % len(_OVERLAYS)])

    def _show_overlay(self, service: str | None) -> None:
        self.overlay = None if service == self.overlay else service
        self.match.say(f"Overlay: base {service} output" if self.overlay else "Overlay off", TEXT)

    def draw_grant(self, ui: Ui, shot: Shot) -> str:
        seat, canvas = self.match.focus, ui.canvas
        self.draw(ui, shot, self._claim)
        for arrow in ARROWS:
            ui.key(arrow, partial(self._move_cursor, arrow), repeats=True)
        parcel = shot.view["parcels"][LABELS.index(self.cursor)]
        draw_focus(canvas, self.cursor, shot.now, SEAT_COLOURS[seat])
        draw_panel(canvas, DESK)
        heading = f"{self.cursor}  ·  {_TERRAIN.get(parcel['terrain'], 'The civic hub')}"
        canvas.text(heading, (DESK.x + 16, DESK.y + 28), 21, bold=True)
        canvas.text("Base output. Click one to map it (M).", (DESK.x + 16, DESK.y + 56), 15, MUTED)
        for column, good in enumerate(GOODS.values()):
            rect = grid(DESK, 1, column, 4).union(grid(DESK, 3, column, 4)).inflate(0, -8)
            spot = Hotspot(
                f"overlay {good.name}", rect, ignoring_place(self._show_overlay, good.name)
            )
            canvas.box(rect, mix(RAISED, TEXT, 0.14 * ui.area(spot)), 8)
            if self.overlay == good.name:
                canvas.box(rect, good.colour, 8, outline=2)
            base, x = base_of(parcel, good.name), rect.centerx
            canvas.sprite(good.icon, (x, rect.y + 26), 28)
            canvas.text(
                base,
                (x, rect.y + 64),
                28,
                TEXT if base.isdigit() else FAINT,
                bold=True,
                align="centre",
            )
            canvas.text(good.name, (x, rect.y + 95), 13, MUTED, align="centre")
        ui.button(
            grid(DESK, 4),
            f"Claim {self.cursor}",
            "space",
            partial(self._claim, self.cursor),
            enabled=not self.match.refusal(seat, "claim", parcel=self.cursor),
            colour=SEAT_COLOURS[seat],
        )
        return f"{shot.cast.names[seat]}: click a free parcel to claim it."

    def _move_cursor(self, arrow: str) -> None:
        self.cursor = neighbour(self.cursor, arrow)

    def _claim(self, label: str) -> None:
        if self.match.command(self.match.focus, "claim", parcel=label):
            self._pointed_out = (label, -1)


def draw_base(canvas: Canvas, parcel: View, service: str) -> None:
    """A parcel's base output for one service, on its tile."""
    tile, base, good = TILES[parcel["label"]], base_of(parcel, service), GOODS[service]
    rect = Rect(tile.x + 7, tile.bottom - 34, 54, 27).clamp(STAGE)
    strength = int(base) / 4 if base.isdigit() else 0
    canvas.box(rect, mix(INK, good.colour, 0.3 * strength), 9)
    canvas.box(rect, mix(INK, good.colour, 0.15 + 0.85 * strength), 9, outline=2)
    canvas.sprite(good.icon, (rect.x + 16, rect.centery), 16)
    canvas.text(
        base,
        (rect.x + 38, rect.centery),
        18,
        TEXT if strength else MUTED,
        bold=True,
        align="centre",
    )
