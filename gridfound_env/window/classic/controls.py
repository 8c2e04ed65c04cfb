"""How people play the 1983 rules: which controls each phase has, and the hints."""

from collections.abc import Sequence

from ...core.board import SEATS
from ...render.classic import scenes
from ...render.shot import Shot, View
from ..match import Controls, Match
from ..widgets import Ui
from .order_controls import OrderControls
from .plot_controls import PlotControls


class ClassicControls(Controls):
    keys = (
        ("Click, arrows", "Choose a plot"),
        ("Space", "Claim it, in the grant"),
        ("1  2  3  4", "Install a mule there, or refit it"),
        ("R  M", "Return its mule, or move it"),
        ("A  W", "Assay it, or wait for the wampus"),
        ("L", "List it for sale"),
        ("P", "End the turn at the pub"),
        ("Drag your lane", "Bid or quote"),
        ("↑  ↓", "Move your price; Shift for ten steps"),
        ("←  →", "Fewer or more units"),
        ("Digits, Enter", "Type an exact price"),
        ("B  S  X", "Buy, sell, sit out"),
        ("Space", "Enter the auction, or withdraw"),
        ("QA ED UJ IK", "Price up and down, a pair for each seat"),
    )

    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self._plots, self._orders = PlotControls(match), OrderControls(match)

    def moment_seconds(self, view: View) -> float:
        return view["seconds_per_moment"]

    def is_half_made(self, view: View, seat: int) -> bool:
        return view["phase"] == "shift" and bool(view["founders"][seat]["private"]["parcel"])

    def concerned(self, view: View) -> Sequence[int]:
        phase, players = view["phase"], view["founders"]
        if phase in ("production", "account"):
            return range(SEATS)
        if phase == "handoff":
            return [view["active"]] if view["personal_event"] else ()
        if view["seconds_for_people"] or phase == "shift":
            return view["to_act"]
        if phase == "grant":
            # Those with no target yet may still claim as the cursor goes by.
            waiting = [each for each in players if each["seat"] not in view["grant"]["served"]]
            idle = [each for each in waiting if each["private"] and not each["private"]["parcel"]]
            return [each["seat"] for each in idle] if view["grant"]["cursor"] else ()
        if phase == "over" or not view["seconds_left"]:
            return ()
        lot = view["lot"]
        return [
            each["seat"]
            for each in players
            if not lot or each["seat"] == lot["seller"] or each["cash"] >= lot["reserve"]
        ]

    def rests(self, view: View) -> bool:
        return True

    def may_skip(self, view: View) -> bool:
        return view["phase"] not in ("grant", "shift")

    def draw(self, ui: Ui, shot: Shot) -> str:
        view = shot.view
        if view["market"]:
            return self._orders.draw_market(ui, shot)
        if view["lot"]:
            return self._orders.draw_bidding(ui, shot)
        if view["grant"]:
            return self._plots.draw_grant(ui, shot)
        if view["phase"] == "shift":
            return self._plots.draw_turn(ui, shot)
        scenes.draw_desk(ui.canvas, shot)
        ui.key("space", self.match.proceed)
        return self.match.scenes.caption(shot)

    def hint(self, action: str, after: View) -> str:
        desk = self._orders if after["market"] or after["lot"] else self._plots
        return desk.hint(action, after)


CONTROLS = ClassicControls
