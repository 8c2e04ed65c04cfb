"""What an adviser would do next, and the facts on the screen that speak for it."""

from collections.abc import Callable

from ..core.board import HUB, LABELS, SEATS
from ..core.turn import PASS
from ..core.yields import base_output, permitted
from ..game.game import Game
from ..players.protocols import Player
from ..players.table import Table
from ..render.shot import View

_REASONS = {
    "bid": "A parcel counts 500, and can make goods every quarter",
    "deploy": "A pod makes nothing until it is deployed",
    "survey": "Fibre decides how much compute a parcel makes",
    "assay": "The grade decides how much crystite a plot makes",
    "pitch": "It pays for the seconds that you have left",
    "pledge": "Rivals see every pledge that you keep",
    "ask": "A rival can answer in the next round",
    "return": "It would earn less than its refund",
}


def suggestion(
    game: Game, seat: int, adviser: Player, is_half_made: Callable[[View, int], bool]
) -> tuple[str, View] | None:
    """The seat's next action in this phase, and how it would leave `game`, which is spoiled."""
    phase, table = game.view(seat)["phase"], Table(game, [adviser] * SEATS)
    while seat not in game.to_act and not game.is_over:
        for other in game.to_act:
            game.play(other, PASS, skip=False)
        game.tick(None)
    if seat not in game.to_act or game.view(seat)["phase"] != phase:
        return None
    answer = table.ask(seat)
    for each in game.to_act:
        table.play(each, answer if each == seat else PASS, skip=False)
    while seat in game.to_act and is_half_made(game.view(seat), seat):
        table.play(seat, answer := table.ask(seat), skip=False)
    return answer[0] if isinstance(answer, tuple) else game.action_names[answer], game.view(seat)


def why(action: str, after: View, view: View, seat: int) -> str:
    """An adviser gives no reasons, so these are read from the position."""
    (kind, _, subject), founder = action.partition(":"), view["founders"][seat]
    if view["market"]:
        return _holding(founder, view["market"]["good"])
    if kind in ("pod", "mule"):
        price = view["prices"][subject]
        need = f"You use {founder['reserve'][subject]} a turn, and it" * bool(
            founder["reserve"][subject]
        )
        return f"{need or 'It'} is worth {price} a unit"
    if subject in LABELS and view["phase"] == "grant":
        return _promise(view, subject)
    if subject in LABELS:
        return _errand(view, subject, seat)
    if view["lot"] and kind != "bid":
        return f"A parcel counts 500, and your {founder['cash']:,} must also buy pods"
    return _REASONS.get("pitch" if kind == "pass" and view.get("turn") else kind, "")


def _holding(founder: View, good: str) -> str:
    held, needed = founder["stock"][good], founder["reserve"][good]
    if not needed:
        return f"You hold {held}, and use no {good} yourself"
    return f"You hold {held} {good}, and will need {needed}"


def _promise(view: View, label: str) -> str:
    cell = LABELS.index(label)
    parcel = view["parcels"][cell]
    grade = parcel.get("brownfield", parcel.get("mountains"))
    base, _, good = max(
        (base_output(cell, number, grade, parcel["fibre"] or 0), price, good)
        for number, (good, price) in enumerate(view["prices"].items())
        if permitted(cell, number)
    )
    return f"It makes a base of {base} {good}"


def _errand(view: View, label: str, seat: int) -> str:
    parcel, rover = view["parcels"][LABELS.index(label)], view.get("rover")
    if not rover:
        return ""
    if label == LABELS[HUB]:
        return "Pods are bought there, and pitches made"
    if rover["towing"] and parcel["owner"] == seat:
        return "That parcel is yours, and can take the pod"
    if view["packet"]["parcel"] == label:
        return "The packet is there, and pays a bounty"
    return "Nobody has shown you its fibre" if parcel["fibre"] is None else ""
