"""What an adviser would do next, and the facts on the screen that speak for it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.board import HUB, LABELS, SEATS
from ..core.turn import PASS
from ..core.yields import base_output, permitted
from ..game.game import Game, engine_of
from ..players.protocols import Player
from ..players.table import Table, answer_to
from ..render.actions import job_words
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


class Hint(NamedTuple):
    action: str
    after: View  # how it would leave the game
    reason: str


class Adviser:
    """A player that gives hints. One that plays by orders sees a job through, hint by hint."""

    def __init__(self, player: Player, is_half_made: Callable[[View, int], bool]) -> None:
        self._player, self._is_half_made = player, is_half_made
        self._orders: dict[int, Any] = {}  # each seat's latest

    def hint(self, game: Game, seat: int) -> Hint | None:
        """The seat's next action in this phase. `game` is spoiled."""
        view, table = game.view(seat), Table(game, [self._player] * SEATS)
        _run_to_decision(game, seat)
        if seat not in game.to_act or game.view(seat)["phase"] != view["phase"]:
            return None
        if not self._player.orders:
            action = self._take(table, seat)
            return Hint(action, after := game.view(seat), why(action, after, view, seat))
        held = engine_of(game).ruleset.in_orders.held(engine_of(game).games)[0]
        if view["phase"] == "shift" and seat in self._orders:
            fresh, held[seat] = held[seat].copy(), self._orders[seat]
            if not _finishes(Table(game.copy(), table.players), seat):
                held[seat] = fresh
        action = self._take(table, seat)
        order = self._orders[seat] = held[seat].copy()
        if view["phase"] == "declaration" and order["offer"]:
            _run_to_decision(game, seat)
            return Hint(self._take(table, seat), game.view(seat), "Wait until the market opens")
        after = game.view(seat)
        plan = f"The plan: {job_words(order)}" * (view["phase"] == "shift" and action != "pitch")
        return Hint(action, after, plan or why(action, after, view, seat))

    def _take(self, table: Table, seat: int) -> str:
        """Play the adviser's choice, while the others pass."""
        game, answer = table.game, table.ask(seat)
        for each in game.to_act:
            table.play(each, answer if each == seat else PASS, skip=False)
        while seat in game.to_act and self._is_half_made(game.view(seat), seat):
            table.play(seat, answer := table.ask(seat), skip=False)
        return answer[0] if isinstance(answer, tuple) else game.action_names[answer]


def _run_to_decision(game: Game, seat: int) -> None:
    while seat not in game.to_act and not game.is_over:
        for other in game.to_act:
            game.play(other, PASS, skip=False)
        game.tick(None)


def _finishes(table: Table, seat: int) -> bool:
    """Whether the seat's standing order can be carried out before its shift ends."""
    while table.game.to_act == (seat,) and table.game.view(seat)["phase"] == "shift":
        question = table.question(seat)
        if len(question.rows):
            return True
        table.play(seat, answer_to(question))
    return False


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
