"""What the rules report. Every movement of cash, goods and mules is one of these."""

from ..compiling.jit import Code
from ..core.board import LABELS
from ..core.ruleset import EventSpec
from .words import Card, Good, PlayerEvent


class Event(Code):
    QUARTER = 0
    GRANT = 1
    LOT = 2
    LAND_SALE = 3
    UNSOLD = 4
    PERSONAL_EVENT = 5
    SHIFT = 6
    INSTALL = 7
    REFIT = 8
    MOVE = 9
    RETURN = 10
    LISTING = 11
    SURVEY = 12
    FINDING = 13
    WAMPUS = 14
    PUB = 15
    INCIDENT = 16
    LOST_MULE = 17
    LOST_GOODS = 18
    SITE = 19
    UPKEEP = 20
    MARKET = 21
    TRADE = 22
    MARKET_CLOSED = 23
    MULES_BUILT = 24
    ACCOUNT = 25
    TRANSFER = 26


_VALUES = {
    Event.QUARTER: "quarter",
    Event.GRANT: "seat parcel",
    Event.LOT: "parcel reserve seller",
    Event.LAND_SALE: "parcel buyer seller price",
    Event.UNSOLD: "parcel",
    Event.PERSONAL_EVENT: "seat personal_event credits food energy smithore parcel",
    Event.SHIFT: "seat ptu",
    Event.INSTALL: "seat parcel service credits",
    Event.REFIT: "seat parcel service credits",
    Event.MOVE: "seat parcel destination",
    Event.RETURN: "seat parcel credits",
    Event.LISTING: "seat parcel",
    Event.SURVEY: "seat parcel",
    Event.FINDING: "seat parcel fibre",
    Event.WAMPUS: "seat parcel credits",
    Event.PUB: "seat credits",
    Event.INCIDENT: "incident parcel destination",
    Event.LOST_MULE: "seat parcel service",
    Event.LOST_GOODS: "seat good units",
    Event.SITE: "seat parcel service powered output",
    Event.UPKEEP: "seat good used spoiled gained",
    Event.MARKET: "good depot_bid depot_ask",
    Event.TRADE: "buyer seller good price units",
    Event.MARKET_CLOSED: "good volume reference",
    Event.MULES_BUILT: "mules chassis",
    Event.ACCOUNT: "quarter district_valuation",
    Event.TRANSFER: "seat credits",
}

EVENTS: dict[int, EventSpec] = {
    event: EventSpec(event.label, tuple(values.split()), ("seat",) * (event == Event.FINDING))
    for event, values in _VALUES.items()
}
EVENT_LABELS = {
    "parcel": LABELS,
    "destination": LABELS,
    "service": Good.labels(),
    "good": Good.labels(),
    "incident": Card.labels(),
    "personal_event": PlayerEvent.labels(),
}
