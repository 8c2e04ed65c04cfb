"""An action in words and units, as it would fall in one position."""

from ..core.board import HUB, LABELS, SEATS
from ..core.turn import PASS
from ..district.encoding.actions import RIVAL_NAMES
from ..game.game import Game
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
        return f"Offer seat {terms['buyer']} {terms['quantity']} at {terms['price']:,}"
    return f"{label(kind)} {terms['quantity']} {view['market']['good']} at {terms['target']:,}"
