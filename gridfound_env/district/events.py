"""What the rules report. Every movement of credits, goods and pods is one of these."""

from ..compiling.jit import Code
from ..core.board import LABELS
from ..core.ruleset import EventSpec
from ..core.yields import Good
from .words import Incident, PersonalEvent


class Event(Code):
    QUARTER = 0
    GRANT = 1
    LOT = 2
    LAND_SALE = 3
    UNSOLD = 4
    PERSONAL_EVENT = 5
    SHIFT = 6
    BUY_POD = 7
    REFIT = 8
    DEPLOY = 9
    LIFT = 10
    RETURN = 11
    LISTING = 12
    SURVEY = 13
    FINDING = 14
    PACKET = 15
    BOUNTY = 16
    PITCH = 17
    PUNT = 18
    LOST_POD = 19
    INCIDENT = 20
    DEPOT_FIRE = 21
    COOLING_FIRE = 22
    UPKEEP = 23
    SITE = 24
    OVERFLOW = 25
    FRAUD = 26
    MARKET = 27
    TRADE = 28
    PROPOSAL = 29
    CONTRACT = 30
    CONTRACT_FAILED = 31
    MARKET_CLOSED = 32
    ACCOUNT = 33
    TRANSFER = 34


_VALUES = {
    Event.QUARTER: "quarter pods_built chassis export_price reliability",
    Event.GRANT: "seat parcel",
    Event.LOT: "parcel reserve seller",
    Event.LAND_SALE: "parcel buyer seller price",
    Event.UNSOLD: "parcel",
    Event.PERSONAL_EVENT: "seat personal_event credits coolant power hardware",
    Event.SHIFT: "seat seconds coolant_used coolant_short",
    Event.BUY_POD: "seat service credits",
    Event.REFIT: "seat service credits",
    Event.DEPLOY: "seat parcel service",
    Event.LIFT: "seat parcel service",
    Event.RETURN: "seat credits",
    Event.LISTING: "seat parcel reserve",
    Event.SURVEY: "seat parcel",
    Event.FINDING: "seat parcel fibre",
    Event.PACKET: "parcel",
    Event.BOUNTY: "seat parcel credits",
    Event.PITCH: "seat credits",
    Event.PUNT: "seat credits",
    Event.LOST_POD: "seat service",
    Event.INCIDENT: "incident",
    Event.DEPOT_FIRE: "coolant power hardware pods",
    Event.COOLING_FIRE: "seat parcel service",
    Event.UPKEEP: "seat power_used power_short coolant_spoiled power_spoiled",
    Event.SITE: "seat parcel service powered output",
    Event.OVERFLOW: "seat good units",
    Event.FRAUD: "seat units",
    Event.MARKET: "good depot_bid depot_ask",
    Event.TRADE: "buyer seller good price",
    Event.PROPOSAL: "buyer seller good price quantity",
    Event.CONTRACT: "buyer seller good price quantity",
    Event.CONTRACT_FAILED: "buyer seller",
    Event.MARKET_CLOSED: "good volume reference exported",
    Event.ACCOUNT: "quarter district_valuation reliability",
    Event.TRANSFER: "seat credits",
}
_VALUES[Event.SITE] += " base adjacent_bonus scale_bonus modifier variation"
_WITNESSES = {
    Event.FINDING: ("seat",),
    Event.PROPOSAL: ("buyer", "seller"),
    Event.CONTRACT_FAILED: ("buyer", "seller"),
}

EVENTS: dict[int, EventSpec] = {
    event: EventSpec(event.label, tuple(values.split()), _WITNESSES.get(event, ()))
    for event, values in _VALUES.items()
}
EVENT_LABELS = {
    "parcel": LABELS,
    "service": Good.labels(),
    "good": Good.labels(),
    "incident": Incident.labels(),
    "personal_event": PersonalEvent.labels(),
}
