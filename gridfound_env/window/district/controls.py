"""How people play GRIDFOUND: which controls each phase has, and the hints."""

from collections.abc import Sequence

from ...core.board import SEATS
from ...render.board import TILES
from ...render.district import production, scenes
from ...render.shot import Shot, View
from ..match import Controls, Match
from ..widgets import Ui
from .map_controls import MapControls
from .order_controls import OrderControls
from .shift_controls import JOBS, ShiftControls


class DistrictControls(Controls):
    keys = (
        ("M", "Map overlay: each service's base output"),
        ("L", "In production: the whole ledger"),
        ("Click, arrows", "Claim a parcel, or drive to it"),
        ("C", "Drive to the hub"),
        ("1  2  3  4", "Buy or refit a pod, at the hub"),
        ("Space", "Deploy (or right-click the map)"),
        ("L  S  R", "Lift, survey, return a pod"),
        ("P  U  E", "Pitch, punt, end the shift"),
        ("T", "List a parcel for sale"),
        ("Drag your lane", "Bid or quote"),
        ("↑  ↓", "Move your price; Shift for ten steps"),
        ("←  →", "Fewer or more units"),
        ("Digits, Enter", "Type an exact price"),
        ("B  S  X", "Buy, sell, sit out"),
        ("Space", "Enter the auction, or withdraw"),
        ("R", "Protect your reserve"),
        ("O  Y", "Make a private offer, accept one"),
        ("QA ED UJ IK", "Price up and down, a pair for each seat"),
    )

    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self._map, self._orders = MapControls(match), OrderControls(match)
        self._shift = ShiftControls(match, self._map)
        self._ledger_is_open = False

    def concerned(self, view: View) -> Sequence[int]:
        phase = view["phase"]
        if phase == "grant":
            return view["to_act"]
        if phase in ("handoff", "production", "account"):
            return range(SEATS) if view["active"] is None else [view["active"]]
        if not view["seconds_left"] and phase != "declaration":
            return ()
        if phase == "shift":
            return [view["active"]]
        lot = view["lot"]
        return [
            founder["seat"]
            for founder in view["founders"]
            if not lot or (founder["seat"] != lot["seller"] and founder["cash"] >= lot["reserve"])
        ]

    def rests(self, view: View) -> bool:
        return not (view["rover"] and view["rover"]["destination"])

    def may_skip(self, view: View) -> bool:
        return view["phase"] not in ("grant", "shift")

    def draw(self, ui: Ui, shot: Shot) -> str:
        view, phase = shot.view, shot.view["phase"]
        if view["market"]:
            return self._orders.draw_market(ui, shot)
        if phase == "land_auction":
            self._map.draw(ui, shot)
            return self._orders.draw_bidding(ui, shot)
        if phase == "grant":
            return self._map.draw_grant(ui, shot)
        if phase == "handoff":
            return self._shift.draw_handoff(ui, shot)
        if phase == "shift":
            return self._shift.draw(ui, shot)
        ui.key("space", self.match.proceed)
        if phase == "account":
            scenes.draw_desk(ui.canvas, shot)
            return "Review the quarter, then continue."
        ui.key("l", self._toggle_ledger)
        if self._ledger_is_open:
            production.draw_ledger(ui.canvas, view["ledger"]["sites"])
            production.draw_upkeep(ui.canvas, shot)
            return (
                "Base + adjacent + scale + season + incident + luck, within 0 to 8. L for the map."
            )
        production.draw_latest_sites(ui.canvas, shot)
        self._map.draw(ui, shot)
        return "Press L for the whole ledger. The exchanges open when you continue."

    def _toggle_ledger(self) -> None:
        self._ledger_is_open = not self._ledger_is_open

    def hint(self, action: str, after: View) -> str:
        if after["market"] or after["lot"]:
            return self._orders.hint(action, after)
        kind, _, subject = action.partition(":")
        if subject in TILES:
            self._map.point_out(subject)
            place = "the hub" if subject == "C5" else subject
            return f"claim {subject}" if after["phase"] == "grant" else f"drive to {place}"
        when = "on arrival, " if self.match.view["rover"]["destination"] else ""
        if kind == "pod":
            return f"{when}buy a {subject} pod"
        return when + (JOBS[kind][0].lower() if kind in JOBS else "wait")


CONTROLS = DistrictControls
