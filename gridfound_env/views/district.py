"""The keys of GRIDFOUND's own rules."""

from typing import Annotated as Key
from typing import NotRequired, TypedDict

from .shared import (
    Heading,
    Lot,
    Market,
    Quote,
    SharedEvent,
    SharedFounder,
    SharedParcel,
    SharedSite,
    SharedState,
)


class Order(TypedDict):
    target: Key[int, "The price that the quote moves to"]
    quantity: Key[int, "Units still to trade"]
    protect: Key[bool, "Whether a seller keeps its reserve"]


class OpenListing(TypedDict):
    needs: Key[str, "The next action: `parcel` or `reserve`"]
    parcel: Key[str | None, "Once it is picked"]


class Offer(TypedDict):
    seller: Key[int, "A seat"]
    buyer: Key[int, "A seat"]
    price: Key[int, "For each unit"]
    quantity: Key[int, "All or nothing"]
    seconds_left: Key[float, "Until it lapses"]


class Private(TypedDict):
    order: Key[Order | None, "Behind the quote"]
    listing: Key[OpenListing | None, "One that is half made, with discrete actions"]
    proposal: Key[Offer | None, "The founder's own offer"]
    offers: Key[list[Offer], "Those made to the founder"]


class Founder(SharedFounder):
    quote: Key[Quote | None, "In the auction under way"]
    private: Key[Private | None, "None unless the observer holds this seat"]


class Parcel(SharedParcel):
    terrain: Key[str, "`open`, `brownfield`, `canal` or `hub`"]
    brownfield: Key[int, "Its grade, 0 to 3"]


class Rover(TypedDict):
    x: Key[float, "In parcels, from the centre of A1"]
    y: Key[float, "Likewise"]
    at: Key[str | None, "The parcel that it stands on"]
    destination: Key[str | None, "While it drives"]
    towing: Key[str | None, "The pod's service"]
    refund: Key[int, "For returning that pod"]
    surveying: Key[bool, "Whether a survey is under way"]
    busy_seconds: Key[float, "Until the job under way ends"]


class Packet(TypedDict):
    parcel: Key[str | None, "While it shows"]
    seconds_left: Key[float, "Until it hides"]
    caught: Key[bool, "In this shift"]


class Site(SharedSite):
    terms: Key[
        dict[str, int] | None,
        "`base`, `adjacent_bonus`, `scale_bonus`, `season`, `incident` and `variation`, if it ran",
    ]


class Ledger(TypedDict):
    sites: Key[list[Site], "Every installation"]
    burned: Key[str | None, "The parcel of a cooling fire"]


class Said(TypedDict):
    seat: Key[int, "Who spoke"]
    term: Key[str, "As the commands `pledge` and `ask` name it, such as `build:power`"]
    kind: Key[str, "`grid`, `build`, `supply` or `peace`"]
    good: Key[str | None, "To be built or supplied"]
    rival: Key[int | None, "The seat pledged to or asked; None for a pledge to all"]


class Pledge(Said):
    kept: Key[bool | None, "None until it falls due"]


class Talk(TypedDict):
    round: Key[int | None, "From 1, while the phase is `talk`"]
    rounds: Key[int, "The most that a quarter has"]
    pledges: Key[list[Pledge], "This quarter's"]
    asks: Key[list[Said], "This quarter's"]
    kept: Key[list[int], "Pledges so far, by seat"]
    broken: Key[list[int], "Likewise"]


class DistrictState(SharedState):
    season: Key[str, "`spring`, `summer`, `autumn` or `winter`"]
    coolant_requirement: Key[int, "Units that a shift takes this quarter"]
    contracts: Key[bool, "Whether private offers are allowed"]
    frauds: Key[int, "Export frauds so far"]
    founders: Key[list[Founder], "By seat"]
    parcels: Key[list[Parcel], "Row by row"]
    lot: Key[Lot | None, "In a land auction"]
    listings: Key[list[Lot], "Parcels that founders have put up for sale"]
    rover: Key[Rover | None, "In a shift"]
    packet: Key[Packet | None, "In a shift"]
    market: Key[Market | None, "In a declaration or a market"]
    ledger: Key[Ledger | None, "From production to the end of the quarter"]
    talk: NotRequired[Key[Talk, "With `treaties=True`"]]


class DistrictView(Heading, DistrictState):
    pass


class DistrictEvent(SharedEvent):
    quantity: NotRequired[Key[int, "Units in a contract"]]
    reliability: NotRequired[Key[int, "Percent"]]
    pods_built: NotRequired[Key[int, "By the depot"]]
    export_price: NotRequired[Key[int, "Of compute, this quarter"]]
    exported: NotRequired[Key[int, "Compute that left the depot"]]
    seconds: NotRequired[Key[int, "The length of the shift"]]
    coolant: NotRequired[Key[int, "Units: the change in a founder's, or the depot's loss"]]
    power: NotRequired[Key[int, "Likewise"]]
    hardware: NotRequired[Key[int, "Likewise"]]
    pods: NotRequired[Key[int, "Lost by the depot"]]
    coolant_used: NotRequired[Key[int, "By the shift"]]
    coolant_short: NotRequired[Key[int, "Units that it lacked"]]
    coolant_spoiled: NotRequired[Key[int, "Units"]]
    power_used: NotRequired[Key[int, "By the founder's sites"]]
    power_short: NotRequired[Key[int, "Units that they lacked"]]
    power_spoiled: NotRequired[Key[int, "Units"]]
    base: NotRequired[Key[int, "A term of a site's output"]]
    adjacent_bonus: NotRequired[Key[int, "Likewise"]]
    scale_bonus: NotRequired[Key[int, "Likewise"]]
    modifier: NotRequired[Key[int, "Likewise: the season's and the incident's"]]
    variation: NotRequired[Key[int, "Likewise: luck"]]
    kind: NotRequired[Key[str, "Of a pledge: `grid`, `build`, `supply` or `peace`"]]
    rival: NotRequired[Key[int | None, "The seat pledged to or asked; None for a pledge to all"]]
    kept: NotRequired[Key[bool, "The verdict on a pledge"]]
