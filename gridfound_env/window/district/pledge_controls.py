"""A person's word in a round of talk: a pledge, a request for one, or silence."""

from functools import partial
from typing import Any

from ...core.board import SEATS
from ...render.art import emblem
from ...render.district.art import GOODS
from ...render.district.pledges import deed, draw_terms
from ...render.frame import draw_panel
from ...render.prose import first_name
from ...render.shot import Shot, View
from ...render.theme import DESK, SEAT_COLOURS, TEXT
from ..match import LiveMatch
from ..widgets import Ui, grid

# Each kind's goods, and the test of keeping it.
_KINDS = {
    "grid": (
        (),
        "Kept if every site runs, and the markets close with next quarter's coolant and power in "
        "stock.",
    ),
    "build": (tuple(GOODS), "Kept if the shift ends with one more site of that good."),
    "supply": (
        ("coolant", "power"),
        "Kept if, in that good's market, the shortfall is offered at no more than the depot's "
        "ask, by a quote or a private offer. Also kept if there is no shortfall.",
    ),
    "peace": (
        (),
        "Kept by never entering a land auction that the rival leads, nor passing the rival's bid.",
    ),
}
_PERSONAL = ("supply", "peace")


class PledgeControls:
    def __init__(self, match: LiveMatch) -> None:
        self.match = match
        self._turn: object = None
        self._verb, self._kind = "pledge", ""
        self._good = self._rival = 0  # places among those that can be chosen

    def _draft(self) -> dict[str, Any]:
        goods, seat = _KINDS[self._kind][0] if self._kind else (), self.match.focus
        has_rival = self._verb == "ask" or self._kind in _PERSONAL
        return {
            "seat": seat,
            "kind": self._kind,
            "good": goods[self._good % len(goods)] if goods else None,
            "rival": (seat + 1 + self._rival % (SEATS - 1)) % SEATS if has_rival else None,
        }

    def _terms(self) -> dict[str, Any]:
        draft = self._draft()
        term = {"term": ":".join(filter(None, (draft["kind"], draft["good"])))}
        return term if draft["rival"] is None else term | {"rival": draft["rival"]}

    def draw(self, ui: Ui, shot: Shot) -> str:
        match, seat, names = self.match, self.match.focus, shot.cast.names
        # A new round starts blank, so that a stray Space pledges nothing.
        if self._turn != (turn := (match.timing.stage, seat)):
            self._turn, self._verb, self._kind = turn, "pledge", ""
        cell = partial(grid, DESK, titled=False)
        draw_panel(ui.canvas, DESK)
        for column, verb in enumerate(("pledge", "ask")):
            choose, colour = partial(setattr, self, "_verb", verb), verb == self._verb and TEXT
            ui.button(cell(0, column, 2), verb.title(), verb[0], choose, colour=colour or None)
        for place, kind in enumerate(_KINDS):
            choose, colour = partial(setattr, self, "_kind", kind), kind == self._kind and TEXT
            rect = cell(1 + place // 2, place % 2, 2)
            ui.button(rect, kind.title(), str(place + 1), choose, colour=colour or None)
        draft = self._draft()
        if good := draft["good"]:
            turn_on = partial(setattr, self, "_good", self._good + 1)
            ui.button(cell(3, 0, 2), good.title(), "c", turn_on, icon=GOODS[good].icon, name="good")
        if (rival := draft["rival"]) is not None:
            turn_on, name = partial(setattr, self, "_rival", self._rival + 1), names[rival]
            ui.button(
                cell(3, 1, 2), first_name(name), "r", turn_on, icon=emblem(rival), name="rival"
            )
        refusal = match.refusal(seat, self._verb, **self._terms()) if self._kind else None
        allowed, colour = bool(self._kind and not refusal), SEAT_COLOURS[seat]
        ui.button(cell(4), "Say it", "space", self._speak, enabled=allowed, colour=colour)
        ui.button(cell(5), "Say nothing", "x", partial(match.command, seat, "pass"))
        if not self._kind:
            return f"{first_name(names[seat])}: choose a pledge with 1 to 4, or X to say nothing."
        draw_terms(ui.canvas, self._kind.title(), _KINDS[self._kind][1])
        if refusal:
            return f"Not this one: {refusal}."
        return f"Press Space to {_in_words(self._verb, draft, names)}."

    def _speak(self) -> None:
        if self._kind:
            self.match.command(self.match.focus, self._verb, **self._terms())
        else:
            self.match.refuse("choose what to say first, with 1 to 4")

    def hint(self, action: str, after: View) -> str:
        verb, seat = action.partition(":")[0], self.match.focus
        if verb == "pass":
            return "say nothing"
        before, now = (view["talk"][f"{verb}s"] for view in (self.match.view, after))
        said = next(each for each in now if each["seat"] == seat and each not in before)
        return _in_words(verb, said, self.match.cast.names)


def _in_words(verb: str, said: View, names: tuple[str, ...]) -> str:
    if verb == "ask":
        return f"ask {first_name(names[said['rival']])} to {deed(said, names, asked=True)}"
    return f"pledge to {deed(said, names).replace('their', 'your')}"
