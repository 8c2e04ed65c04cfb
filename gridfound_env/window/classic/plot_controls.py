"""The map as a control: claiming a plot in the grant, and the jobs of a turn."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...core.board import HUB, LABELS
from ...core.yields import OUTFIT_FEE, base_output, permitted
from ...render.board import ARROWS, TILES, draw_focus, neighbour
from ...render.classic.art import GOODS
from ...render.frame import draw_panel
from ...render.prose import first_name
from ...render.shot import Shot, View
from ...render.theme import DESK, FAINT, MUTED, SEAT_COLOURS, TEXT
from ..match import LiveMatch
from ..widgets import Hotspot, Ui, grid, ignoring_place

# Each command's label and key.
_JOBS = {
    "return": ("Return mule", "r"),
    "move": ("Move mule", "m"),
    "assay": ("Assay", "a"),
    "hunt": ("Hunt wampus", "w"),
    "list": ("List for sale", "l"),
}
_HUNT_PTU = 12


def base_of(plot: View, good: str) -> str:
    """A plot's base output: "–" where the good is not permitted, "?" for an unknown grade."""
    cell, number = LABELS.index(plot["label"]), list(GOODS).index(good)
    if cell == HUB or not permitted(cell, number):
        return "–"
    if good == "crystite" and plot["fibre"] is None:
        return "?"
    return str(base_output(cell, number, plot["mountains"], plot["fibre"] or 0))


class PlotControls:
    def __init__(self, match: LiveMatch) -> None:
        self.match = match
        self.chosen = LABELS[HUB]
        self._claims: dict[tuple[int, int], str] = {}  # the latest, by round and seat
        self._turn: object = None
        self._moving: str | None = None  # the plot whose mule awaits a destination

    def _draw_map(self, ui: Ui, shot: Shot, click: Callable[[str], object]) -> View:
        """Returns the chosen plot."""
        for label, rect in TILES.items():
            if ui.area(Hotspot(label, rect, ignoring_place(click, label))):
                ui.canvas.dim(rect.inflate(-6, -6), 0.14, TEXT)
        for arrow in ARROWS:
            ui.key(arrow, partial(self._step, arrow), repeats=True)
        draw_focus(ui.canvas, self.chosen, shot.now, SEAT_COLOURS[self.match.focus])
        return shot.view["parcels"][LABELS.index(self.chosen)]

    def _step(self, arrow: str) -> None:
        self.chosen = neighbour(self.chosen, arrow)

    def draw_grant(self, ui: Ui, shot: Shot) -> str:
        seat, plot = self.match.focus, self._draw_map(ui, shot, self._claim)
        draw_panel(ui.canvas, DESK, f"{self.chosen}  ·  {plot['terrain']}  ·  base output")
        for row, good in enumerate(GOODS.values()):
            rect, base = grid(DESK, row), base_of(plot, good.name)
            base = "–" if good.name == "crystite" and shot.view["level"] != "tournament" else base
            ui.canvas.sprite(good.icon, (rect.x + 16, rect.centery), 22)
            ui.canvas.text(good.name, (rect.x + 40, rect.centery), 16, MUTED)
            at, ink = (rect.right - 10, rect.centery), TEXT if base.isdigit() else FAINT
            ui.canvas.text(base, at, 21, ink, bold=True, align="right")
        free = not self.match.refusal(seat, "claim", parcel=self.chosen)
        claim, colour = partial(self._claim, self.chosen), SEAT_COLOURS[seat]
        ui.button(
            grid(DESK, 4), f"Claim {self.chosen}", "space", claim, enabled=free, colour=colour
        )
        advice = "click a free plot that the cursor has not passed."
        if lost := self._claims.get((shot.view["quarter"], seat)):
            owner = shot.view["parcels"][LABELS.index(lost)]["owner"]
            if owner is not None:
                advice = f"{first_name(shot.cast.names[owner])} won {lost}. Choose again: {advice}"
        return f"{shot.cast.names[seat]}: {advice}"

    def _claim(self, label: str) -> None:
        self.chosen = label
        claimant = self.match.view["quarter"], self.match.focus
        if self.match.command(self.match.focus, "claim", parcel=label):
            self._claims[claimant] = label

    def draw_turn(self, ui: Ui, shot: Shot) -> str:
        view, seat = shot.view, self.match.focus
        vacant = [p["label"] for p in view["parcels"] if p["owner"] == seat and not p["service"]]
        if self._turn != (turn := (view["moment"], seat)):
            self._turn, self._moving = turn, None
            self.chosen = vacant[0] if vacant else self.chosen
        plot = self._draw_map(ui, shot, self._choose)
        draw_panel(ui.canvas, DESK)
        for place, good in enumerate(GOODS.values()):
            cost = int(OUTFIT_FEE[place]) + (0 if plot["service"] else view["chassis"])
            label = f"{good.name.title()}: makes {base_of(plot, good.name)}, costs {cost:,}"
            self._button(ui, (place, 0, 1), label, str(place + 1), "install", service=good.name)
        for place, (job, (label, key)) in enumerate(_JOBS.items()):
            extra = {"wait": _HUNT_PTU} if job == "hunt" else {}
            cell = (4 + place // 3, place % 3, 3)
            self._button(ui, cell, label.split()[0], key, job, **extra)
        pub = partial(self.match.command, seat, "pub")
        # The pub ends the turn, so it is not put forward while a plot stands empty.
        colour = None if vacant else SEAT_COLOURS[seat]
        ui.button(grid(DESK, 5, 2, 3, titled=False), "Pub", "p", pub, colour=colour)
        if self._moving:
            ui.key("space", partial(self._choose, self.chosen))
            return f"Click another of your plots to move the mule on {self._moving} there."
        if self.chosen in vacant:
            return f"Press 1 to 4 to lead a mule to {self.chosen}, or click another plot."
        return "Click a plot and choose a job, or press P to end your turn at the pub."

    def _button(
        self, ui: Ui, cell: tuple[int, int, int], label: str, key: str, job: str, **extra: Any
    ) -> None:
        seat, name = self.match.focus, extra.get("service", job)
        # A move's destination comes later, so a mule that could be returned can be lifted.
        probe = "return" if job == "move" else job
        refusal = self.match.refusal(seat, probe, parcel=self.chosen, **extra)
        act: Callable[[], object] = partial(
            self.match.command, seat, probe, parcel=self.chosen, **extra
        )
        if job == "move" and not refusal:
            act = partial(setattr, self, "_moving", None if self._moving else self.chosen)
        icon = GOODS[name].icon if name in GOODS else None
        rect = grid(DESK, *cell, titled=False)
        ui.button(rect, label, key, act, enabled=not refusal, icon=icon, name=name)

    def _choose(self, label: str) -> None:
        self.chosen, source, self._moving = label, self._moving, None
        if source and source != label:
            self.match.command(self.match.focus, "move", parcel=source, destination=label)

    def hint(self, action: str, after: View) -> str:
        """The suggested plot is also chosen."""
        kind, _, subject = action.partition(":")
        if after["grant"]:
            self.chosen = subject or self.chosen
            return f"claim {subject}" if subject else "claim nothing"
        job = after["turn"]["job"]
        if kind == "list":
            return "list a plot for sale"
        if kind == "pass":
            return "go to the pub"
        self.chosen = job["parcel"]
        if kind == "mule":
            return f"outfit {job['parcel']} for {subject}"
        target = f" to {job['destination']}" if job["destination"] else ""
        return f"{_JOBS[job['kind']][0].lower()}: {job['parcel']}{target}"
