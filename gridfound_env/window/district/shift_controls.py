"""A person's handoff and shift: driving, the jobs, and listing a parcel."""

from functools import partial
from typing import Any

from pygame import Rect

from ...core.board import COLUMNS, HUB, LABELS
from ...core.yields import OUTFIT_FEE
from ...district.commands import MIN_LISTING_RESERVE
from ...district.jobs import PUNT_PAYOUTS, PUNT_STAKE
from ...district.words import MAX_PRICE, PARCEL_VALUE
from ...render.board import ARROWS, draw_focus, neighbour
from ...render.district.art import GOODS
from ...render.frame import draw_panel
from ...render.shot import Shot, View
from ...render.theme import DESK, MUTED, SEAT_COLOURS, TEXT, WARNING
from ..match import LiveMatch
from ..notices import PUNT_TERMS
from ..widgets import Field, Ui, grid
from .map_controls import MapControls, base_of, draw_base

# Each command's label and key.
JOBS = {
    "deploy": ("Deploy", "space"),
    "survey": ("Survey fibre", "s"),
    "lift": ("Lift pod", "l"),
    "return": ("Return pod", "r"),
    "pitch": ("Pitch investors", "p"),
    "punt": ("Crypto punt", "u"),
    "list": ("List a parcel", "t"),
    "end_shift": ("End shift", "e"),
}
# The bottom line, while the mouse is over a job's button.
_MEANINGS = {
    "deploy": "Set the pod in tow to work on this parcel of yours.",
    "survey": "Learn this parcel's fibre, which decides how much compute it would make.",
    "lift": "Take this parcel's pod in tow, to move, refit or return it.",
    "return": "At the hub, give the pod in tow back for a refund.",
    "pitch": "At the hub, end your shift and be paid for the seconds that are left.",
    "punt": f"At the hub, end your shift with a punt. It {PUNT_TERMS}.",
    "list": "Put a parcel of yours up for next quarter's land auction.",
    "end_shift": "End your shift here, with no pay.",
}
_PUNT = f"Punt {PUNT_STAKE} for 0–{PUNT_PAYOUTS.max()}"
_HUB = LABELS[HUB]
_CONFIRM_SECONDS = 3


class ShiftControls:
    def __init__(self, match: LiveMatch, site_map: MapControls) -> None:
        self.match, self._map = match, site_map
        self._listing: str | None = None  # the parcel chosen, while the listing form is open
        self._reserve = PARCEL_VALUE
        self._end_confirmed_until = 0.0

    def draw_handoff(self, ui: Ui, shot: Shot) -> str:
        view, seat, self._listing = shot.view, self.match.focus, None
        self._map.draw(ui, shot)
        held, needed = view["founders"][seat]["stock"]["coolant"], view["coolant_requirement"]
        draw_panel(ui.canvas, DESK, "Handoff")
        supply = f"The shift takes {needed} coolant, and you have {held}. " + (
            "You get the full clock." if held >= needed else "Your clock will be short."
        )
        text = Rect(DESK.x + 16, DESK.y + 44, DESK.w - 32, 48)
        ui.canvas.paragraph(supply, text, 17, TEXT if held >= needed else WARNING)
        plan = (
            "Buy a pod at the hub, click your parcel to tow it there, and press Space to deploy. "
            "Come back to the hub and pitch for the seconds you have left."
        )
        ui.canvas.paragraph(plan, Rect(text.x, text.y + 60, text.w, 90), 15, MUTED)
        colour = SEAT_COLOURS[seat]
        ui.button(grid(DESK, 4), "Start my shift", "space", self.match.proceed, colour=colour)
        return (
            f"{shot.cast.names[seat]}: take the controls, and start your shift when you are ready."
        )

    def draw(self, ui: Ui, shot: Shot) -> str:
        if self._listing:
            return self._draw_listing(ui, shot)
        match, view, rover = self.match, shot.view, shot.view["rover"]
        self._map.draw(ui, shot, self._drive, partial(self._job, "deploy"))
        for parcel in _vacancies(view) if rover["towing"] and not self._map.overlay else ():
            if parcel["label"] != rover["at"]:
                draw_focus(ui.canvas, parcel["label"], shot.now, SEAT_COLOURS[match.focus])
                draw_base(ui.canvas, parcel, rover["towing"])
        here = rover["destination"] or LABELS[round(rover["y"]) * COLUMNS + round(rover["x"])]
        for arrow in ARROWS:
            ui.key(arrow, partial(self._drive, neighbour(here, arrow)))
        ui.key("c", partial(self._drive, _HUB))
        draw_panel(ui.canvas, DESK)
        for place, good in enumerate(GOODS.values()):
            cost = int(OUTFIT_FEE[place]) + (0 if rover["towing"] else view["chassis"])
            ui.button(
                grid(DESK, place // 2, place % 2, 2, titled=False),
                f"{'Refit' if rover['towing'] else good.name.title()} {cost}",
                str(place + 1),
                partial(self._job, "pod", service=good.name),
                enabled=not match.refusal(match.focus, "pod", service=good.name),
                icon=good.icon,
                name=good.name,
            )
        for place, (job, (label, key)) in enumerate(JOBS.items()):
            special = {"list": self._open_listing, "end_shift": self._end_shift}
            allowed = not (
                self._listing_refusal() if job == "list" else match.refusal(match.focus, job)
            )
            ui.button(
                grid(DESK, 2 + place // 2, place % 2, 2, titled=False),
                {"pitch": _pitch_label(view), "punt": _PUNT}.get(job, label),
                key,
                special.get(job, partial(self._job, job)),
                enabled=allowed,
                colour=SEAT_COLOURS[match.focus] if job == "deploy" else None,
                name=label,
            )
        for job, (label, _) in JOBS.items():
            if ui.hotspots[label].rect.collidepoint(ui.mouse):
                return _MEANINGS[job]
        if match.queued:
            job, arguments = match.queued.name, match.queued.arguments
            what = f"buy a {arguments['service']} pod" if job == "pod" else JOBS[job][0].lower()
            return f"Next, as soon as the rover is free: {what}."
        return _advice(view)

    def _drive(self, label: str) -> None:
        if self.match.command(self.match.focus, "drive", parcel=label):
            self.match.proceed()

    def _job(self, job: str, **arguments: Any) -> None:
        """One that is asked for during a trip or another job waits for its end."""
        match, rover = self.match, self.match.view["rover"]
        busy = bool(rover["destination"] or rover["busy_seconds"])
        if match.command(match.focus, job, queue=busy, **arguments):
            match.proceed()

    def _end_shift(self) -> None:
        if self.match.view["rover"]["towing"] and self.match.now > self._end_confirmed_until:
            self._end_confirmed_until = self.match.now + _CONFIRM_SECONDS
            self.match.refuse("you would lose the pod. Press again to end the shift anyway")
        else:
            self._job("end_shift")

    def _listing_refusal(self) -> str | None:
        match = self.match
        owned = match.view["founders"][match.focus]["parcels"] or [_HUB]
        return match.refusal(match.focus, "list", parcel=owned[0], reserve=self._reserve)

    def _open_listing(self) -> None:
        if reason := self._listing_refusal():
            self.match.refuse(reason)
        else:
            self._listing = self.match.view["founders"][self.match.focus]["parcels"][0]

    def _draw_listing(self, ui: Ui, shot: Shot) -> str:
        assert self._listing is not None
        seat, owned = self.match.focus, shot.view["founders"][self.match.focus]["parcels"]
        self._map.draw(ui, shot, self._choose)
        draw_focus(ui.canvas, self._listing, shot.now)
        for arrow, step in (("left", -1), ("right", 1)):
            ui.key(
                arrow,
                partial(self._choose, owned[(owned.index(self._listing) + step) % len(owned)]),
            )
        draw_panel(ui.canvas, DESK, "List a parcel")
        terms = (
            "It goes to auction next quarter, with any pod on it. A listing cannot be cancelled."
        )
        ui.canvas.paragraph(terms, Rect(DESK.x + 16, DESK.y + 44, DESK.w - 32, 66), 15, MUTED)
        change = partial(setattr, self, "_reserve")
        ui.number(
            grid(DESK, 2),
            Field("reserve", self._reserve, MIN_LISTING_RESERVE, MAX_PRICE, change, 50),
            ("down", "up"),
        )
        ui.button(
            grid(DESK, 3), f"List {self._listing}", "space", self._list, colour=SEAT_COLOURS[seat]
        )
        ui.button(grid(DESK, 4), "Never mind", "t", partial(setattr, self, "_listing", None))
        return "Click the parcel to sell, set its reserve, and list it."

    def _choose(self, label: str) -> None:
        if label in self.match.view["founders"][self.match.focus]["parcels"]:
            self._listing = label
        else:
            self.match.refuse("that parcel is not yours")

    def _list(self) -> None:
        label, self._listing = self._listing, None
        self._job("list", parcel=label, reserve=self._reserve)


def _pitch_label(view: View) -> str:
    """Two credits for each whole second left, and 20 to 50 more."""
    pay = 2 * int(view["seconds_left"])
    return f"Pitch +{pay + 20}–{pay + 50}"


def _vacancies(view: View) -> list[View]:
    """The active founder's empty parcels that could take the pod in tow, or any pod."""
    service = view["rover"]["towing"] or "power"
    return [
        parcel
        for parcel in view["parcels"]
        if parcel["owner"] == view["active"]
        and not parcel["service"]
        and base_of(parcel, service) != "–"
    ]


def _advice(view: View) -> str:
    rover, vacant = view["rover"], [parcel["label"] for parcel in _vacancies(view)]
    goal = rover["destination"] or rover["at"]
    when = "on arrival" if rover["destination"] else "here"
    if rover["towing"]:
        if goal in vacant:
            return f"Press Space to deploy {when}."
        if vacant:
            return f"Click one of your empty parcels, such as {vacant[0]}, to tow the pod there."
        return "You have nowhere to put this pod. Refit or return it at the hub."
    cash = view["founders"][view["active"]]["cash"]
    can_build = vacant and view["depot"]["pods"] and cash >= view["chassis"] + OUTFIT_FEE[0]
    if goal == _HUB and can_build:
        parcel = view["parcels"][LABELS.index(vacant[0])]
        base, good = max(
            (base, good) for good in GOODS if (base := base_of(parcel, good)).isdigit()
        )
        best = f"{vacant[0]} is best at {good} (key {list(GOODS).index(good) + 1})"
        return f"Buy a pod {when} with 1 to 4. {best}, and makes about {base} a quarter."
    if goal == _HUB:
        return f"Press P to pitch {when} and end the shift, or drive out to survey."
    if (packet := view["packet"]["parcel"]) and not can_build:
        return f"Drive to the packet on {packet} for a bounty, or click the hub (C) to go back."
    errand = "for a pod" if can_build else "to pitch"
    unknown = goal and base_of(view["parcels"][LABELS.index(goal)], "compute") == "?"
    return f"Click the hub (C) to go back {errand}" + (
        f", or press S to survey {when}." if unknown else "."
    )
