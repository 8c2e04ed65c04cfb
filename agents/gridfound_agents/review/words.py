"""Decisions and luck in plain words. A rival is called `seat N`."""

import itertools
from collections.abc import Sequence
from typing import Any

from gridfound_env.compiling.records import Records
from gridfound_env.core.turn import Command
from gridfound_env.core.yields import Good
from gridfound_env.district.encoding.actions import ACTION_NAMES, action_command
from gridfound_env.district.ruleset import RULESET
from gridfound_env.district.words import Do, Phase, Side
from gridfound_env.game.moves import Event, Move, exact_command

ENDINGS = {
    "prospect": "Prospect for fibre, then pitch to investors",
    "packet": "Chase the packet's bounty, then pitch to investors",
    "pitch": "End the shift, and pitch to investors",
    "punt": "End the shift on a crypto punt",
}


def job_of(events: Sequence[Event]) -> tuple[str, list[str]]:
    """What a seat's own events of one job come to: in words, and as orders if any would do it."""
    last = {event["event"]: event for event in events}
    lift, deploy = last.get("lift"), last.get("deploy")
    source = lift and lift["parcel"]
    if deploy:
        service, parcel = deploy["service"], deploy["parcel"]
        if not lift:
            return f"Build {service} on {parcel}", [f"build:{service}:at", f"parcel:{parcel}"]
        if source == parcel:
            words = f"Refit {parcel} from {lift['service']} to {service}"
            return words, [f"refit:{service}:at", f"parcel:{parcel}"]
        orders = ["move", f"parcel:{source}", f"parcel:{parcel}"] * (service == lift["service"])
        words = f"Move the {lift['service']} pod on {source} to {parcel}"
        return words + f", as {service}" * (not orders), orders
    if "return" in last and lift:
        return f"Scrap the {lift['service']} pod on {source}", ["scrap", f"parcel:{source}"]
    if "return" in last:
        return "Buy a pod, and return it", []
    if listing := last.get("listing"):
        orders = ["list", f"parcel:{listing['parcel']}", f"reserve:{listing['reserve']}"]
        return "List {parcel} for sale at {reserve:,}".format_map(listing), orders
    if survey := last.get("survey"):
        return f"Survey {survey['parcel']} for fibre", ["survey:at", f"parcel:{survey['parcel']}"]
    if lost := last.get("lost_pod"):
        return f"End the shift with a {lost['service']} pod in tow, and lose it", []
    for ending in ("pitch", "punt"):
        if ending in last:
            return ENDINGS[ending], [ending]
    return "End the shift with no pitch", []


def quotes_in_words(moves: Sequence[tuple[Records, Move]]) -> str:
    """Moves in one auction, each with its position. Of a run of like ones, the first and last."""
    said = [(_command(at[0], move), at[0], move.seat) for at, move in moves if move.name != "pass"]
    parts: list[str] = []
    for _, like in itertools.groupby(said, lambda each: each[0].kind):
        first, *rest = (_quote(*each) for each in like)
        parts += dict.fromkeys([first, *rest[-1:]])
    position, move = moves[0]
    district = position[0].district
    if not parts and district.founders[move.seat].side != Side.OUT:
        own = position[0].private[move.seat]
        side = "bid" if district.founders[move.seat].side == Side.BUY else "ask"
        parts = [f"leave its {side} at {own.target:,}"]
    idle = "make no bid" if district.phase == Phase.LAND_AUCTION else "neither buy nor sell"
    words = ", then ".join(parts) or idle
    return words[0].upper() + words[1:]


def _command(game: Any, move: Move) -> Command:
    if move.arguments is not None:
        return exact_command(RULESET, move.name, move.arguments)[0]
    action = ACTION_NAMES.index(move.name)
    return action_command(game.district, game.private[move.seat], move.seat, action)


def _quote(command: Command, game: Any, seat: int) -> str:
    good = Good(game.district.market.good).label
    if command.kind == Do.BID:
        return f"bid up to {command.price:,}"
    if command.kind == Do.BUY:
        return f"buy {command.quantity} {good} at up to {command.price:,}"
    if command.kind == Do.SELL:
        return f"sell {command.quantity} {good} at {command.price:,} or more"
    if command.kind == Do.PROPOSE:
        return f"offer {command.quantity} {good} to seat {command.subject} at {command.price:,}"
    if command.kind == Do.ACCEPT:
        offer = game.private[seat].offers[command.subject]
        return f"accept seat {command.subject}'s {offer.quantity} {good} at {offer.price:,}"
    return "withdraw"


def fortune_in_words(events: Sequence[Event]) -> tuple[str, str]:
    """Its kind, and what happened."""
    last = {event["event"]: event for event in events}
    if "upkeep" in last or "incident" in last:
        incident = last.get("incident", {}).get("incident", "none").replace("_", " ")
        return "production", "Production" + f" ({incident})" * (incident != "none")
    if quarter := last.get("quarter"):
        return "price", f"Compute exports at {quarter['export_price']}"
    event = last["personal_event"]
    return (
        "event",
        f"{event['personal_event'].replace('_', ' ').capitalize()}, for seat {event['seat']}",
    )
