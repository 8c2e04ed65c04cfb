"""What the screen says about phases, incidents and events."""

from ...game.moves import Event
from ..art import alarm
from ..prose import first_name, label, named
from ..shot import Headline, Shot, View
from ..theme import signed
from . import art, pledges

NAMES = ("Mira Vale", "Jun Park", "Ivo Slate", "Tess Quill")
SEASONS = {
    "spring": "coolant +1",
    "summer": "coolant −1, power +1",
    "autumn": "hardware +1",
    "winter": "power −1, compute +1",
}
INCIDENTS = {
    "heatwave": "Coolant output −2, power +1",
    "rain_recovery": "Coolant output +2, power −1",
    "grid_congestion": "All output but power −2",
    "compiler_breakthrough": "Compute output +2",
    "hardware_recall": "Hardware output −2",
    "export_fraud": "All compute in stock is erased",
    "depot_fire": "The depot loses half its goods and up to two pods",
    "cooling_fire": "One installed pod is destroyed",
    "controls_held": "An export fraud was stopped in time",
}
_CAPTIONS = {
    "talk": "Founders give their word for this quarter. Nothing makes them keep it.",
    "grant": "Each founder claims one free parcel, starting with the weakest.",
    "land_auction": "Bids climb toward their targets. The highest at the bell buys the parcel.",
    "shift": "Founders take turns to tow pods from the hub to their land.",
    "production": "Every site needs a unit of stored power, unless it makes power itself.",
    "declaration": "Founders stage their quotes. Nothing trades until the market opens.",
    "market": "Sellers come down and buyers go up. Where they meet, they lock and trade.",
    "account": "Valuation is cash, goods at today's prices, 500 a parcel and 100 a pod.",
    "over": "The wealth leader wins. The district is certified, or fails, as a whole.",
}
_HEADLINES = {
    "grant": "{seat} claims {parcel}",
    "lot": "{parcel} goes to auction at {reserve:,}",
    "land_sale": "{buyer} buys {parcel} for {price:,}",
    "unsold": "Nobody bids for {parcel}",
    "buy_pod": "{seat} buys a {service} pod",
    "refit": "{seat} refits for {service}",
    "deploy": "{seat} deploys {service} on {parcel}",
    "lift": "{seat} lifts the pod on {parcel}",
    "return": "{seat} returns a pod for {credits:,}",
    "listing": "{seat} lists {parcel} at {reserve:,}",
    "finding": "{seat} finds fibre {fibre} on {parcel}",
    "bounty": "{seat} catches the packet: +{credits}",
    "pitch": "{seat} pitches investors: +{credits}",
    "punt": "{seat} takes a punt: {credits:+}",
    "lost_pod": "{seat} loses a {service} pod",
    "cooling_fire": "{seat}'s pod on {parcel} burns",
    "proposal": "{seller} offers {buyer} {quantity} at {price:,}",
    "contract": "{buyer} takes {quantity} {good} from {seller}",
    "transfer": "The regulator to {seat}: {credits:+,}",
    "contract_failed": "{seller}'s offer to {buyer} falls through",
}


def title(shot: Shot) -> str:
    view = shot.view
    if view["market"]:
        stage = "exchange" if view["phase"] == "market" else "declaration"
        return f"{label(view['market']['good'])} {stage}"
    titles = {"grant": "Site grants", "account": "Quarterly account", "over": "Final account"}
    return (
        "Development"
        if view["phase"] in ("handoff", "shift")
        else titles.get(view["phase"], label(view["phase"]))
    )


def caption(shot: Shot) -> str:
    view = shot.view
    if view["phase"] in ("handoff", "shift"):
        return f"{first_name(shot.cast.names[view['active']])} {doing(view)}. {_CAPTIONS['shift']}"
    return _CAPTIONS[view["phase"]]


def personal_effect(event: Event) -> str:
    changes = [name for name in ("credits", "coolant", "power", "hardware") if event[name]]
    return ", ".join(f"{signed(event[name])} {name}" for name in changes) or "nothing to lose"


def doing(view: View) -> str:
    """What the active founder is about."""
    rover = view["rover"]
    if view["phase"] == "grant":
        return "picks a free parcel"
    if rover is None:
        return "is next on shift"
    if not view["seconds_left"]:
        return "ends the shift"
    if rover["surveying"]:
        return f"surveys {rover['at']}"
    goal = rover["destination"] or rover["at"]
    place = "the hub" if goal == "C5" else goal or "a standstill"
    if rover["destination"]:
        return f"tows {rover['towing']} to {place}" if rover["towing"] else f"drives to {place}"
    return f"is at {place}" + (f" with a {rover['towing']} pod" if rover["towing"] else "")


def headline(event: Event, names: tuple[str, ...]) -> Headline | None:
    kind, (facts, icon) = event["event"], named(event, names)
    if kind in _HEADLINES:
        return Headline(icon, _HEADLINES[kind].format_map(facts))
    if kind in ("pledge", "ask", "pledge_due"):
        return pledges.headline(event, names)
    if kind == "personal_event":
        return Headline(icon, f"{label(event['personal_event'])}: {personal_effect(event)}")
    if kind == "incident" and event["incident"] in INCIDENTS:
        return Headline(alarm(), label(event["incident"]))
    if kind == "market_closed":
        words = "{volume} {good} traded, now worth {reference}".format_map(event)
        return Headline(art.GOODS[event["good"]].icon, words)
    for good in ("coolant", "power"):
        if short := event.get(f"{good}_short"):
            return Headline(alarm(), f"{facts['seat']} is {short} {good} short")
    return None
