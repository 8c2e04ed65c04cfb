"""An action or an order in words and units, as it would fall in one position."""

from typing import Any

import numpy as np

from ..core.board import HUB, LABELS, SEATS
from ..core.turn import PASS
from ..core.yields import Good
from ..district.encoding.actions import LISTING_RESERVES, RIVAL_NAMES
from ..district.orders.names import JOB_KIND, JOB_SERVICE
from ..district.words import JobKind
from ..game.game import Game, engine_of, game_of
from .prose import label
from .shot import View

_WORDS = {
    "pod": "Buy a {} pod",
    "mule": "Outfit it for {}",
    "reserve": "List it at {} credits",
    "opening": "Open at {} credits",
    "hunt": "Wait {} for the wampus",
    "accept": "Accept the offer",
    "deploy": "Deploy the pod",
    "lift": "Lift the pod",
    "return": "Return it for a refund",
    "survey": "Survey the fibre",
    "pitch": "Pitch investors",
    "punt": "Take a crypto punt",
    "list": "List a parcel for sale",
    "end_shift": "End the shift",
}
_ORDERS = {
    "build:at": "Build {} on a parcel",
    "refit:at": "Refit a site to {}",
    "survey:at": "Survey a chosen parcel",
    "move": "Move a pod",
    "scrap": "Scrap a pod",
    "prospect": "Prospect for fibre",
    "packet": "Wait for the packet",
}
_JOBS = {
    "build": "Build {service} on {parcel}",
    "refit": "Refit {parcel} to {service}",
    "survey": "Survey {parcel}",
    "move": "Move the pod on {parcel} to {to}",
    "scrap": "Scrap the pod on {parcel}",
    "list": "List {parcel} at {reserve:,}",
}
_AMOUNTS = {"1": "1", "4": "4", "reserve": "its surplus"}
_TERMS = {
    "gift": "for nothing",
    "mid": "at mid price",
    "ask": "at the ask",
    "x2": "at twice the ask",
}


def order_words(game: Game, seat: int, order: str) -> str:
    """The game is played by orders, the seat is being asked, and the order is legal."""
    kind, *terms = order.split(":")
    if words := _ORDERS.get(f"{kind}:at" if terms[-1:] == ["at"] else kind):
        return words.format(*terms)
    engine = engine_of(game).copy()
    orders, rows = engine.ruleset.in_orders, np.array([seat])
    action = orders.give(engine.games, rows, np.array([orders.action_numbers[order]]))[0][0]
    if kind == "claim":
        return f"Claim {engine.ruleset.action_names[action].partition(':')[2]} for {terms[0]}"
    if kind in ("build", "refit", "survey"):
        return job_words(orders.held(engine.games)[0, seat])
    if kind == "offer":
        rival = (seat + 1 + RIVAL_NAMES.index(terms[0])) % SEATS
        return f"Offer {_AMOUNTS[terms[2]]} to seat {rival} {_TERMS[terms[1]]}"
    if game.view(seat)["phase"] == "shift" and kind in ("pass", "parcel"):
        return f"Choose {terms[0]}" if terms else "End the shift"
    engine = engine_of(game).copy()
    engine.use_orders(False)
    if kind == "bid":
        order = engine.ruleset.action_names[action]
    return action_words(game_of(engine), seat, order)


def job_words(order: Any) -> str:
    """The job of a standing order that was given in a shift."""
    kind, option = JobKind(JOB_KIND[order["job"]]).label, order["option"]
    return (_WORDS | _ORDERS | _JOBS)[kind].format(
        service=Good.labels()[JOB_SERVICE[order["job"]]],
        parcel=LABELS[order["parcel"]],
        to=LABELS[option] if kind == "move" else "",
        reserve=LISTING_RESERVES[option] if kind == "list" else 0,
    )


def action_words(game: Game, seat: int, action: str) -> str:
    """The seat is deciding, and the action is legal."""
    kind, _, subject = action.partition(":")
    if kind in _WORDS:
        return _WORDS[kind].format(subject)
    if kind in ("buy", "sell", "land", "propose"):
        return _order(kind, _after(game, seat, action), seat) or label(action.replace(":", " "))
    if kind in ("pledge", "ask"):
        return _speech(kind, subject.split(":"), seat)
    if kind not in ("pass", "parcel"):
        return label(action.replace(":", " "))
    view = game.view(seat)
    if view["phase"] == "talk":
        return "Say nothing"
    if kind == "pass" and view["phase"] == "shift":
        return "Wait" if view.get("rover") else "Go to the pub"
    if kind == "pass":
        has_order = view["founders"][seat]["private"]["order"]
        return "Keep its order" if has_order else "Sit out"
    if view["phase"] == "grant":
        return f"Claim {subject}"
    if not view.get("rover") or view["founders"][seat]["private"]["listing"]:
        return f"Choose {subject}"
    return f"Drive to {'the hub' if subject == LABELS[HUB] else subject}"


def _speech(verb: str, term: list[str], seat: int) -> str:
    if term[-1] not in RIVAL_NAMES:
        return f"Pledge: {' '.join(term)}"
    rival = (seat + 1 + RIVAL_NAMES.index(term[-1])) % SEATS
    return f"{label(verb)} seat {rival}: {' '.join(term[:-1])}"


def _after(game: Game, seat: int, action: str) -> View:
    copy = game.copy()
    for each in game.to_act:
        copy.play(each, action if each == seat else PASS, skip=False)
    return copy.view(seat)


def _order(kind: str, view: View, seat: int) -> str | None:
    private = view["founders"][seat]["private"]
    if not (terms := private["proposal" if kind == "propose" else "order"]):
        return None
    if kind == "land":
        return f"Bid up to {terms['target']:,}"
    if kind == "propose":
        return f"Offer {terms['quantity']} to seat {terms['buyer']} at {terms['price']:,}"
    return f"{label(kind)} {terms['quantity']} {view['market']['good']} at {terms['target']:,}"
