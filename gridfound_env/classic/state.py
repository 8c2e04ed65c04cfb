"""One game as a record: the public colony, each seat's private part, and what no person knows."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from ..compiling.bits import NONE
from ..compiling.records import Ints, Many, Whole
from ..core.board import ALL_CELLS, ALL_SEATS, CELLS, MAX_GRADE, SEATS
from ..core.turn import Flag, Seed, Turn
from ..core.yields import GOODS, MAX_OUTPUT
from .words import (
    CRATER_GRADE,
    MAX_PRICE,
    MAX_ROUNDS,
    MAX_STOCK,
    STORE,
    Card,
    Do,
    Level,
    Phase,
    PlayerEvent,
    Side,
    Species,
)

MAX_CASH = 10**8
MAX_TICKS = 10**6
MAX_PTU = 101
DECK = len(Card) - 1

Cash = Annotated[int, Whole(0, MAX_CASH)]
Price = Annotated[int, Whole(0, MAX_PRICE)]
Units = Annotated[int, Whole(0, MAX_STOCK)]
Count = Annotated[int, Whole(0, 10**6)]
Ticks = Annotated[int, Whole(0, MAX_TICKS)]
Seat = Annotated[int, Whole(0, SEATS - 1)]
Seats = Annotated[int, Whole(0, ALL_SEATS)]
SeatOrNone = Annotated[int, Whole(NONE, SEATS - 1)]
Trader = Annotated[int, Whole(NONE, STORE)]
PlotOrNone = Annotated[int, Whole(NONE, CELLS - 1)]
Plots = Annotated[int, Whole(0, ALL_CELLS)]
PlotsByGrade = Annotated[Ints, Whole(0, ALL_CELLS, MAX_GRADE + 1)]
Prices = Annotated[Ints, Whole(0, MAX_PRICE, GOODS)]
Stocks = Annotated[Ints, Whole(0, MAX_STOCK, GOODS)]


class Tally(Protocol):
    """A player's public record so far, under GRIDFOUND's names. No rule reads it."""

    land_bought: Count
    land_spent: Cash
    bought_from_founders: Count
    sold_to_founders: Count
    bought_from_depot: Count
    sold_to_depot: Count
    coolant_shortage: Count  # food
    power_shortage: Count  # energy
    packets: Count  # wampus catches
    pods_lost: Count  # mules that events destroyed
    surveys: Count  # assays


class Player(Protocol):
    land: Plots
    assayed: Plots
    species: Annotated[int, Whole(0, len(Species) - 1)]
    computer: Flag
    cash: Cash
    stock: Stocks
    # This round's, until each good's stock update brings it in.
    output: Annotated[Ints, Whole(0, CELLS * MAX_OUTPUT, GOODS)]
    rank: Seat  # at the last summary; 0 is the leader
    side: Annotated[int, Whole(0, len(Side) - 1)]
    notch: Annotated[int, Whole(-12, MAX_PRICE)]
    stride: Annotated[int, Whole(-1, 1)]  # its last step in a land auction
    # In the latest stock update.
    used: Units
    spoiled: Units
    made: Units
    tally: Tally


class Grant(Protocol):
    ahead: Plots  # the free plots that the cursor has yet to leave; it is on the first
    rest: Annotated[int, Whole(0, 4)]
    served: Seats


class Lot(Protocol):
    """The plot under auction, and what sets the next opening price."""

    plot: PlotOrNone
    opening: Price
    seller: SeatOrNone
    leader: SeatOrNone
    offered: Annotated[int, Whole(0, 5)]  # colony plots this round
    last_closing: Price
    set_size: Annotated[int, Whole(0, CELLS)]  # auctions closed in the latest set
    set_total: Annotated[int, Whole(0, CELLS * MAX_PRICE)]  # their closing prices


class Shift(Protocol):
    """A turn. The job is the latest, which lasts from PTU `started` to `ends`."""

    changed: Plots
    job: Annotated[int, Whole(0, Do.PUB.value)]
    plot: PlotOrNone
    destination: PlotOrNone
    started: Annotated[int, Whole(0, MAX_PTU)]
    ends: Annotated[int, Whole(0, 2 * MAX_PTU)]
    wait: Annotated[int, Whole(0, MAX_PTU)]
    event: Annotated[int, Whole(0, len(PlayerEvent) - 1)]
    event_cash: Annotated[int, Whole(-MAX_PRICE, MAX_PRICE)]
    winnings: Price  # at the pub
    wampus: PlotOrNone  # while it is visible
    wampus_seen: PlotOrNone
    wampus_caught: Flag


class Ledger(Protocol):
    """The latest production, and what the round event did."""

    unpowered: Plots
    card: Annotated[int, Whole(NONE, len(Card) - 1)]
    struck: PlotOrNone  # for acid rain, the first plot of its row
    moved_to: PlotOrNone  # where a quake put the mountain
    output: Annotated[Ints, Whole(0, MAX_OUTPUT, CELLS, "i1")]


class Market(Protocol):
    good: Annotated[int, Whole(0, GOODS - 1)]
    low: Price  # the price of notch 0
    risen: Flag
    buyer: Trader  # of the locked pair
    seller: Trader
    price: Price
    run: Count  # units that the pair has traded
    volume: Count
    turnover: Cash
    # The rest guides the computers' haggling, and follows from public facts.
    need: Count
    available: Count
    plenty: Flag  # a computer seller began with a large surplus
    tight: Flag
    eagerness: Annotated[Ints, Whole(0, 255, SEATS)]


class Account(Protocol):
    score: Annotated[Ints, Whole(0, 2 * MAX_CASH, SEATS)]
    price: Prices


class Colony(Protocol):
    """All that every player knows."""

    phase: Annotated[int, Whole(0, len(Phase) - 1)]
    tick: Ticks
    bell: Ticks  # the tick at which this phase ends
    steps: Count  # of this auction
    round_number: Annotated[int, Whole(0, MAX_ROUNDS)]
    turn: Seat  # place in the order of turns
    active: SeatOrNone
    sealed: Seats  # those that have chosen at this instant
    worst_first: Flag  # the order of this round's turns
    by_rank: Annotated[Ints, Whole(0, SEATS - 1, SEATS)]

    level: Annotated[int, Whole(0, len(Level) - 1)]
    beat: Annotated[int, Whole(2, 20)]  # ATU between decisions in an auction

    failed: Flag
    shortage: Annotated[Ints, Whole(0, 1, GOODS - 1)]  # food, energy, smithore, at the last summary
    used_events: Annotated[int, Whole(0, 2 ** len(PlayerEvent) - 1)]
    deck: Annotated[Ints, Whole(0, 3, DECK)]

    price: Prices
    store: Stocks
    mules: Units
    mule_price: Annotated[int, Whole(0, 2 * MAX_PRICE)]

    free: Plots
    listed: Plots
    mountainous: Plots
    craters: Plots
    sites: Annotated[Ints, Whole(0, ALL_CELLS, GOODS)]  # installed mules, by good
    revealed: PlotsByGrade  # grades that a crystite mule has shown to all
    players: Annotated[Sequence[Player], Many(SEATS)]
    grant: Grant
    lot: Lot
    shift: Shift
    market: Market
    ledger: Ledger
    mountains: Annotated[Ints, Whole(0, 3, CELLS, "i1")]


class Choice(Protocol):
    """A sealed `Command`."""

    kind: Annotated[int, Whole(0, len(Do) - 1)]
    subject: PlotOrNone
    price: Price
    quantity: Units
    option: Flag


class Private(Protocol):
    """What one player alone knows."""

    grades: PlotsByGrade  # its assays
    plot: PlotOrNone  # the grant's target, or the plot picked for a job
    moving: Flag  # the picked plot's mule awaits a destination
    target: Price  # a computer's is its limit for land
    quantity: Units
    contest: Flag  # the bid for land climbs only while it is in danger
    choice: Choice


class Wampus(Protocol):
    lair: PlotOrNone
    showing: Flag
    until: Annotated[int, Whole(0, 2 * MAX_PTU)]


class Minds(Protocol):
    """What the computers share."""

    # `chart[grade]` holds the cells known to have at least that grade.
    chart: Annotated[Ints, Whole(0, ALL_CELLS, CRATER_GRADE + 1)]
    patience: Annotated[int, Whole(0, 250)]
    stalled: Seats  # in a land auction, those that gave up
    left: Seats


class Secrets(Protocol):
    seed: Seed
    deposits: Plots  # their centres
    minds: Minds
    wampus: Wampus
    grade: Annotated[Ints, Whole(0, MAX_GRADE, CELLS, "i1")]  # before any meteor


class State(Protocol):
    turn: Turn
    colony: Colony
    private: Annotated[Sequence[Private], Many(SEATS)]
    secrets: Secrets
    history: Annotated[Sequence[Account], Many(MAX_ROUNDS)]  # public
