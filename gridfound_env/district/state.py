"""One game as a record: the public district, each seat's private part, and what nobody knows."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from ..compiling.bits import NONE
from ..compiling.records import Ints, Many, Whole
from ..core.board import ALL_CELLS, ALL_SEATS, CELLS, MAX_GRADE, SEATS
from ..core.turn import FOREVER, Flag, Seed, Turn
from ..core.yields import GOODS, MAX_OUTPUT
from .words import (
    DEPOT,
    MAX_PRICE,
    MAX_QUARTERS,
    MAX_RELIABILITY,
    Awaited,
    Do,
    Incident,
    Listing,
    PersonalEvent,
    Phase,
    Side,
)

MAX_CREDITS = 10**8
MAX_UNITS = 10**5
MAX_TICKS = 2000
MAX_ORDER = 999
GRADES = MAX_GRADE + 1
TALK_ROUNDS = 3
# In the table of orders.
JOBS = 33

Credits = Annotated[int, Whole(0, MAX_CREDITS)]
Price = Annotated[int, Whole(0, MAX_PRICE)]
Units = Annotated[int, Whole(0, MAX_UNITS)]
Ticks = Annotated[int, Whole(0, MAX_TICKS)]
Percent = Annotated[int, Whole(0, 100)]
Seat = Annotated[int, Whole(0, SEATS - 1)]
SeatOrNone = Annotated[int, Whole(NONE, SEATS - 1)]
Trader = Annotated[int, Whole(NONE, DEPOT)]
ParcelOrNone = Annotated[int, Whole(NONE, CELLS - 1)]
Parcels = Annotated[int, Whole(0, ALL_CELLS)]
ParcelsByGrade = Annotated[Ints, Whole(0, ALL_CELLS, GRADES)]
Grades = Annotated[Ints, Whole(0, MAX_GRADE, CELLS, "i1")]
Prices = Annotated[Ints, Whole(0, 250, GOODS)]
Stocks = Annotated[Ints, Whole(0, MAX_UNITS, GOODS)]
Distance = Annotated[int, Whole(0, 10_000)]
Heading = Annotated[int, Whole(-(2**17), 2**17)]


class Overrides(Protocol):
    """The numbers that `rules={...}` can change, with the range of each."""

    quarters: Annotated[int, Whole(1, MAX_QUARTERS)]
    starting_cash: Annotated[int, Whole(0, 10**6)]
    starting_cash_by_seat: Annotated[Ints, Whole(NONE, 10**6, SEATS, default=NONE)]
    starting_coolant: Annotated[int, Whole(0, 99)]
    starting_power: Annotated[int, Whole(0, 99)]
    starting_hardware: Annotated[int, Whole(0, 50)]
    starting_compute: Annotated[int, Whole(0, 50)]
    certification_valuation: Credits
    certification_reliability: Percent
    reliability_penalty: Percent
    reliability_recovery: Percent
    incident_percent: Percent
    event_percent: Percent
    depot_pods: Annotated[int, Whole(0, 99)]
    depot_coolant: Annotated[int, Whole(0, 999)]
    depot_power: Annotated[int, Whole(0, 999)]
    depot_hardware: Annotated[int, Whole(0, 999)]
    depot_spread: Annotated[int, Whole(1, 100)]
    compute_spread: Annotated[int, Whole(1, 100)]
    contracts: Flag


class Tally(Protocol):
    """A founder's public record so far. No rule reads it."""

    land_bought: Units
    land_spent: Credits
    bought_from_founders: Units
    sold_to_founders: Units
    bought_from_depot: Units
    sold_to_depot: Units
    contracts: Units
    coolant_shortage: Units
    power_shortage: Units
    packets: Units
    pods_lost: Units


class Founder(Protocol):
    land: Parcels
    surveyed: Parcels
    cash: Credits
    stock: Annotated[Ints, Whole(0, 110, GOODS)]
    rank: Seat  # at the start of the quarter; 0 is the strongest
    side: Annotated[int, Whole(0, len(Side) - 1)]  # of the live quote, in any auction
    quote: Price  # its actual price
    usual_output: Stocks  # see `holdings.recount`
    tally: Tally


class Lot(Protocol):
    """A parcel for auction."""

    parcel: ParcelOrNone
    reserve: Price
    seller: SeatOrNone


class Rover(Protocol):
    """Positions are in thousandths of a parcel width, from the centre of A1."""

    x: Annotated[int, Whole(0, 8000)]
    y: Annotated[int, Whole(0, 4000)]
    destination: ParcelOrNone
    origin_x: Annotated[int, Whole(0, 8000)]
    origin_y: Annotated[int, Whole(0, 4000)]
    heading_x: Heading
    heading_y: Heading
    route: Distance
    travelled: Distance
    towing: Annotated[int, Whole(NONE, GOODS - 1)]
    refund: Price
    busy_until: Ticks
    surveying: Flag
    decide_at: Ticks  # when a job or a wait ends


class Packet(Protocol):
    parcel: ParcelOrNone  # while it shows
    hides_at: Ticks
    # The window in which it will next show. The exact second is drawn only as it comes.
    earliest: Ticks
    latest: Ticks
    caught: Flag


class Market(Protocol):
    good: Annotated[int, Whole(0, GOODS - 1)]
    buyer: Trader  # of the locked pair
    seller: Trader
    price: Price
    run: Units  # units that the pair has traded
    due: Ticks
    volume: Units
    turnover: Credits
    held_turnover: Credits  # with each unit price held near the reference (G24)


class Ledger(Protocol):
    """The latest production."""

    output: Annotated[Ints, Whole(0, MAX_OUTPUT, CELLS, "i1")]
    variation: Annotated[Ints, Whole(-2, 2, CELLS, "i1")]
    unpowered: Parcels
    burned: ParcelOrNone


class QuarterlyAccount(Protocol):
    valuation: Annotated[Ints, Whole(0, 2 * MAX_CREDITS, SEATS)]
    price: Prices
    reliability: Percent


class District(Protocol):
    """All that every founder knows (G26)."""

    phase: Annotated[int, Whole(0, len(Phase) - 1)]
    tick: Ticks
    bell: Ticks  # the tick at which this phase ends
    quarter: Annotated[int, Whole(0, MAX_QUARTERS)]
    turn: Seat  # place in the order of grants or shifts
    active: SeatOrNone  # whose grant or shift it is
    sealed: Annotated[int, Whole(0, ALL_SEATS)]  # seats that have chosen at this instant
    weakest_first: Flag  # the order of this quarter's shifts
    by_rank: Annotated[Ints, Whole(0, SEATS - 1, SEATS)]

    quick: Flag
    relaxed: Flag
    beat: Annotated[int, Whole(10, 100)]  # ticks between decisions in an auction
    rules: Overrides

    reliability: Annotated[int, Whole(0, MAX_RELIABILITY)]
    incident: Annotated[int, Whole(0, len(Incident) - 1)]
    personal_event: Annotated[int, Whole(0, len(PersonalEvent) - 1)]
    frauds: Annotated[int, Whole(0, 2)]

    price: Prices  # the references, and the export price of compute
    depot: Stocks
    pods: Units
    chassis: Price
    market: Market

    free: Parcels
    brownfields: Parcels
    sites: Annotated[Ints, Whole(0, ALL_CELLS, GOODS)]  # installations, by service
    revealed: ParcelsByGrade  # fibre that production has shown to all
    founders: Annotated[Sequence[Founder], Many(SEATS)]
    rover: Rover
    packet: Packet

    lot: Lot
    public_lots: Parcels  # offered this quarter
    listed: Annotated[int, Whole(0, SEATS)]
    listings: Annotated[Sequence[Lot], Many(SEATS)]
    brownfield: Grades
    ledger: Ledger


class Offer(Protocol):
    """A private proposal. It stands while the market's tick is before `expires`."""

    buyer: Seat
    price: Price
    quantity: Annotated[int, Whole(0, 50)]
    expires: Ticks


class Choice(Protocol):
    """A sealed `Command`."""

    kind: Annotated[int, Whole(0, len(Do) - 1)]
    subject: ParcelOrNone
    price: Price
    quantity: Annotated[int, Whole(0, MAX_ORDER)]
    option: Flag


class Private(Protocol):
    """What one founder alone knows."""

    fibre: ParcelsByGrade  # survey results
    target: Price
    quantity: Annotated[int, Whole(0, MAX_ORDER)]
    protect: Flag
    choice: Choice
    listing: Annotated[int, Whole(0, len(Listing) - 1)]
    listing_parcel: ParcelOrNone
    proposal: Offer
    offers: Annotated[Sequence[Offer], Many(SEATS)]  # received, by seller


class Secrets(Protocol):
    """What nobody knows."""

    seed: Seed
    peaks: Parcels
    fibre: Grades


Clauses = Annotated[int, Whole(0, 2**32 - 1, default=0)]  # see `treaties.terms.clause`
ByKind = Annotated[Ints, Whole(0, TALK_ROUNDS * MAX_QUARTERS, 4, "i1", default=0)]


class Speaker(Protocol):
    """One founder's words this quarter, and its record of keeping them."""

    pledged: Clauses
    asked: Clauses
    judged: Clauses
    failing: Clauses  # secret until judged
    said: Annotated[int, Whole(0, 64, default=0)]  # sealed until all have spoken
    kept: ByKind
    broken: ByKind
    last_broken: Annotated[int, Whole(0, MAX_QUARTERS, default=0)]  # a quarter


class Talk(Protocol):
    """All zeros unless `treaties` is on. During a round the phase is still the last account's."""

    this_round: Annotated[int, Whole(0, TALK_ROUNDS, default=0)]
    sites_before: Annotated[Ints, Whole(0, CELLS, GOODS, "i1", default=0)]  # as the shift opened
    speakers: Annotated[Sequence[Speaker], Many(SEATS)]


Action = Annotated[int, Whole(0, 999, default=0)]


class Order(Protocol):
    """The standing order of a seat that plays by orders, which it alone knows. No rule reads it."""

    occasion: Annotated[int, Whole(0, FOREVER, default=0)]  # see `orders.questions.occasion`
    moment: Annotated[int, Whole(0, FOREVER, default=0)]  # at which it was given
    action: Action  # to play at that moment
    offer: Action  # to play as the market opens
    heard: Annotated[int, Whole(0, ALL_SEATS, default=0)]  # whose offers it was asked about
    job: Annotated[int, Whole(0, JOBS - 1, default=0)]
    step: Annotated[int, Whole(0, len(Awaited) - 1, default=0)]
    parcel: Annotated[int, Whole(0, CELLS - 1, default=0)]
    # Where a move goes, a listing's reserve, or the peaks known as prospecting began.
    option: Annotated[int, Whole(0, CELLS - 1, default=0)]
    asked: Annotated[int, Whole(0, FOREVER, default=0)]  # questions so far in the game


class State(Protocol):
    turn: Turn
    district: District
    private: Annotated[Sequence[Private], Many(SEATS)]
    secrets: Secrets
    history: Annotated[Sequence[QuarterlyAccount], Many(MAX_QUARTERS)]  # public
    talk: Talk
    orders: Annotated[Sequence[Order], Many(SEATS)]
