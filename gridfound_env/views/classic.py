"""The keys of the 1983 rules.

A key has GRIDFOUND's name where it means the same: a round is a `quarter`, a plot a `parcel`, a
mule a `pod`, the store the `depot` and a crystite grade `fibre`.
"""

from typing import Annotated as Key
from typing import NotRequired, TypedDict

from .shared import (
    Goods,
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


class Ending(TypedDict):
    ran_out: Key[bool, "Whether the colony ran out of food or energy"]
    rating: Key[int | None, "0 to 6, if it is rated"]
    verdict: Key[str, "`failure`, `survival` or `success`"]
    first_founder: Key[int | None, "The winner, on success"]


class NotchedQuote(Quote):
    notch: Key[int, "The player's place on the floor"]
    live: Key[bool, "Whether the player has stepped onto it"]


class Limit(TypedDict):
    target: Key[int, "The price that the player walks to"]
    quantity: Key[int, "Units still to trade"]
    contest: Key[bool, "Whether a bid climbs only while it is in danger"]


class Intent(TypedDict):
    order: Key[Limit | None, "Behind the quote"]
    parcel: Key[str | None, "Picked in the grant, or for a job"]
    moving: Key[bool, "Whether that plot's mule awaits a destination"]


class Colonist(SharedFounder):
    species: Key[str, "`regular`, `flapper`, `humanoid` or `computer`"]
    output: Key[Goods, "Made in the latest production"]
    quote: Key[NotchedQuote | None, "In the auction under way"]
    private: Key[Intent | None, "None unless the observer holds this seat"]


class Plot(SharedParcel):
    terrain: Key[str, "`plain`, `mountain`, `river` or `store`"]
    mountains: Key[int, "0 to 3"]
    crater: Key[bool, "Whether a meteor struck it"]
    distance: Key[int | None, "From the store, in time units"]


class Grant(TypedDict):
    cursor: Key[str | None, "The plot that it is on"]
    resting: Key[bool, "Whether it rests before moving on"]
    served: Key[list[int], "The seats that have their plot"]


class LedLot(Lot):
    leader: Key[int | None, "The highest bidder"]


class Listed(TypedDict):
    parcel: Key[str, "Its label"]
    seller: Key[int, "Its owner"]


class Job(TypedDict):
    kind: Key[str, "The command's name"]
    parcel: Key[str | None, "Where it is done"]
    destination: Key[str | None, "Of a move"]
    started: Key[int, "In time units"]
    ends: Key[int, "Likewise"]
    wait: Key[int, "For the wampus, in time units"]


class Wampus(TypedDict):
    parcel: Key[str | None, "While it shows"]
    last_seen: Key[str | None, "In this turn"]
    caught: Key[bool, "In this turn"]


class Turn(TypedDict):
    ptu: Key[int, "Time units spent"]
    ptu_left: Key[int, "Time units left"]
    job: Key[Job | None, "The latest"]
    event_credits: Key[int, "From the personal event"]
    event_parcel: Key[str | None, "Gained or lost by it"]
    winnings: Key[int, "At the pub"]
    wampus: Key[Wampus, "What is known of it"]


class StockUpdate(TypedDict):
    used: Key[int, "Units of the good"]
    spoiled: Key[int, "Likewise"]
    made: Key[int, "Likewise"]


class Auction(Market):
    notch: Key[int, "Credits in one step"]
    risen: Key[bool, "Whether the price scale has moved up"]
    stock_update: Key[list[StockUpdate], "By seat"]


class Mule(SharedSite):
    capacity: Key[int, "Its output before luck and the round event"]


class Production(TypedDict):
    sites: Key[list[Mule], "Every installed mule"]
    struck: Key[str | None, "The plot that the round event hit"]
    moved_to: Key[str | None, "Where a quake moved its mountain"]


class ClassicState(SharedState):
    level: Key[str, "`beginner`, `standard` or `tournament`"]
    seconds_per_moment: Key[float, "In the original"]
    ending: Key[Ending | None, "Once the game is over"]
    food_need: Key[int, "Units that a turn takes this round"]
    shortages: Key[list[str], "Goods that the colony lacked at the last summary"]
    deck: Key[dict[str, int], "Round events that are left"]
    used_events: Key[list[str], "Personal events that have happened"]
    founders: Key[list[Colonist], "By seat"]
    parcels: Key[list[Plot], "Row by row"]
    grant: Key[Grant | None, "In the land grant"]
    lot: Key[LedLot | None, "In a land auction"]
    listings: Key[list[Listed], "Plots that players have put up for sale"]
    turn: Key[Turn | None, "In a handoff or a shift"]
    market: Key[Auction | None, "In a declaration or a market"]
    ledger: Key[Production | None, "From production to the end of the round"]


class ClassicView(Heading, ClassicState):
    pass


class ClassicEvent(SharedEvent):
    destination: NotRequired[Key[str | None, "Where a mule or a mountain went"]]
    ptu: NotRequired[Key[int, "The length of the turn, in time units"]]
    mules: NotRequired[Key[int, "Built by the store"]]
    food: NotRequired[Key[int, "The change in the player's stock"]]
    energy: NotRequired[Key[int, "Likewise"]]
    smithore: NotRequired[Key[int, "Likewise"]]
    used: NotRequired[Key[int, "Units of the good"]]
    spoiled: NotRequired[Key[int, "Likewise"]]
    gained: NotRequired[Key[int, "Likewise"]]
