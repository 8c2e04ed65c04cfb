"""The keys that every ruleset has."""

from typing import Annotated as Key
from typing import Literal, NotRequired, TypedDict

Goods = dict[str, int]
Trader = int | Literal["depot"]


class Outcome(TypedDict):
    valuations: Key[list[int], "By seat"]
    winner: Key[int, "A seat"]
    reliability: Key[int, "Percent"]
    certified: Key[bool, "Whether the district met its charter"]


class Depot(TypedDict):
    stock: Key[Goods, "Units for sale"]
    pods: Key[int, "Pods for sale"]


class Parts(TypedDict):
    cash: Key[int, "Credits in hand"]
    goods: Key[int, "Stock, at `prices`"]
    land: Key[int, "500 a parcel"]
    pods: Key[int, "What the founder's pods count"]


class Quote(TypedDict):
    side: Key[str, "`buy` or `sell`"]
    price: Key[int, "Where the quote stands now"]


class Lot(TypedDict):
    parcel: Key[str, "Its label"]
    reserve: Key[int, "The lowest bid"]
    seller: Key[int | None, "None for public land"]


class Lock(TypedDict):
    buyer: Key[Trader, "Who buys"]
    seller: Key[Trader, "Who sells"]
    price: Key[int, "For each unit"]
    units: Key[int, "Traded by this pair so far"]


class Market(TypedDict):
    good: Key[str, "What is traded"]
    depot_bid: Key[int, "What the depot pays"]
    depot_ask: Key[int, "What the depot charges"]
    lock: Key[Lock | None, "The pair that is trading"]
    volume: Key[int, "Units traded so far"]
    mean_price: Key[float | None, "Of those units"]


class Account(TypedDict):
    quarter: Key[int, "From 1"]
    valuations: Key[list[int], "By seat"]
    prices: Key[Goods, "At its close"]
    reliability: Key[int, "Percent"]


class SharedFounder(TypedDict):
    seat: Key[int, "0 to 3"]
    cash: Key[int, "Credits"]
    stock: Key[Goods, "Units held"]
    reserve: Key[Goods, "Units that next quarter takes"]
    valuation: Key[int, "The score"]
    parts: Key[Parts, "What the valuation is made of"]
    rank: Key[int, "At the start of the quarter; 1 is the strongest"]
    parcels: Key[list[str], "Labels of those owned"]
    sites: Key[Goods, "Installations, by what they make"]
    surveyed: Key[list[str], "Labels of those surveyed. The findings are private"]


class SharedParcel(TypedDict):
    label: Key[str, "`A1` to `E9`"]
    owner: Key[int | None, "A seat"]
    service: Key[str | None, "The good that it makes"]
    fibre: Key[int | None, "Its hidden grade, if the observer knows it"]
    fibre_is_public: Key[bool, "Whether everyone knows that grade"]


class SharedSite(TypedDict):
    parcel: Key[str, "Its label"]
    seat: Key[int, "Its owner"]
    service: Key[str, "The good that it makes"]
    powered: Key[bool, "Whether it ran"]
    output: Key[int, "Units made"]


class Message(TypedDict):
    event: Key[Literal["chat"], "As it is among the events"]
    quarter: Key[int, "When it was said"]
    moment: Key[int, "Likewise"]
    seat: Key[int, "Who said it"]
    to: Key[int | None, "The one seat that it is for, or None for all"]
    text: Key[str, "One line, of at most 500 characters"]
    seen_by: Key[list[int], "The seats that may read it"]


class Heading(TypedDict):
    """The keys that the game gives, whatever its rules."""

    ruleset: Key[str, "`district` or `classic`"]
    charter: Key[str, "The setting of that name"]
    seat: Key[int | None, "The observer, if that is one seat"]
    moment: Key[int, "Ticks so far"]
    to_act: Key[
        list[int], "The seats that must still decide now. In orders, a seat sees no rival here"
    ]
    chat: Key[list[Message], "The last 20 that the observer may read"]
    result: Key[Outcome | None, "Once the game is over"]


class SharedState(TypedDict):
    phase: Key[
        str,
        "`grant`, `land_auction`, `handoff`, `shift`, `production`, `declaration`, `market`, "
        "`account` or `over`",
    ]
    quarter: Key[int, "From 1"]
    quarters: Key[int, "In the whole game"]
    seconds: Key[float, "The length of this phase's clock, or 0"]
    seconds_left: Key[float, "On that clock"]
    seconds_for_people: Key[int | None, "The clock of a step that waits only if a person plays"]
    active: Key[int | None, "Whose turn it is, in a phase that goes by turns"]
    reliability: Key[int, "Percent"]
    district_valuation: Key[int, "The sum of the four valuations"]
    certification: Key[dict[str, int], "The `valuation`, and any `reliability`, that it takes"]
    incident: Key[str | None, "This quarter's, once production has run"]
    personal_event: Key[str | None, "The active founder's"]
    prices: Key[Goods, "At which goods are valued"]
    depot: Key[Depot, "What it holds"]
    chassis: Key[int, "The price of a pod before its outfit"]
    history: Key[list[Account], "One for each closed quarter"]


class SharedView(Heading, SharedState):
    pass


class SharedEvent(TypedDict):
    event: Key[str, "Its kind, which settles the other keys"]
    seen_by: Key[list[int], "The seats that may know of it"]
    quarter: Key[int, "When it happened"]
    moment: NotRequired[Key[int, "Of a message"]]
    to: NotRequired[Key[int | None, "The one seat that a message is for, or None for all"]]
    text: NotRequired[Key[str, "What was said"]]
    seat: NotRequired[Key[int | None, "Whom it is about"]]
    buyer: NotRequired[Key[Trader, "Who pays"]]
    seller: NotRequired[Key[Trader | None, "Who is paid; None for public land"]]
    parcel: NotRequired[Key[str | None, "A label"]]
    service: NotRequired[Key[str, "The good that a pod makes"]]
    good: NotRequired[Key[str | None, "The good traded, used, lost or pledged"]]
    units: NotRequired[Key[int, "Of that good"]]
    price: NotRequired[Key[int, "For a parcel, or for each unit"]]
    reserve: NotRequired[Key[int, "A lot's lowest bid"]]
    credits: NotRequired[Key[int, "The change in the founder's cash"]]
    chassis: NotRequired[Key[int, "The new price of a pod"]]
    fibre: NotRequired[Key[int, "The grade found"]]
    incident: NotRequired[Key[str, "Its name"]]
    personal_event: NotRequired[Key[str, "Its name"]]
    powered: NotRequired[Key[int, "1 if the site ran"]]
    output: NotRequired[Key[int, "Units made"]]
    depot_bid: NotRequired[Key[int, "What the depot pays"]]
    depot_ask: NotRequired[Key[int, "What the depot charges"]]
    volume: NotRequired[Key[int, "Units traded in the market"]]
    reference: NotRequired[Key[int, "The price at which the good is now valued"]]
    district_valuation: NotRequired[Key[int, "The sum of the four valuations"]]
