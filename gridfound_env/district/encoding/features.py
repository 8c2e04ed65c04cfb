"""The table of observation fields. It gives the writer its names, and users the slices and docs."""

from collections.abc import Sequence
from typing import Annotated as A
from typing import Protocol

from ...compiling.records import Many
from ...core.board import CELLS, SEATS
from ...core.layout import Feature as F
from ...core.layout import Layout, Reals


class ParcelRow(Protocol):
    canal: A[float, F("A canal easement")]
    brownfield: A[float, F("Visible brownfield grade", scale=3)]
    fibre_known: A[float, F("The observer knows the fibre grade")]
    fibre: A[float, F("That grade, or 0", scale=3)]
    owner: A[Reals, F("The observer, then the rivals in seat order", 4)]
    service: A[Reals, F("Installed pod: coolant, power, hardware, compute", 4)]
    rivals_know: A[float, F("Rivals who know the grade, by survey or production", scale=3)]
    focus: A[float, F("The parcel under auction, being listed, or under the rover")]
    packet: A[float, F("The rogue packet shows here")]
    listed: A[float, F("Waiting to be auctioned")]


class DistrictRow(Protocol):
    phase: A[Reals, F("Grant, land auction, shift, declaration, market", 5)]
    seconds_left: A[float, F("In this phase", scale=50, high=2)]
    beats_left: A[float, F("Decisions to come in this auction", scale=6, high=9)]
    last_beat: A[float, F("No decision follows in this auction")]
    quarter: A[float, F("From 1", scale=12, high=2)]
    quarters_left: A[float, F("After this one", scale=6, high=4)]
    last_quarter: A[float, F("This is the final quarter")]
    season: A[Reals, F("Spring, summer, autumn, winter", 4)]
    quick: A[float, F("The quick charter")]
    requirement: A[float, F("Coolant for next quarter's shift", scale=5)]
    reliability: A[float, F("Of the grid", scale=100)]
    reliability_needed: A[float, F("For certification", scale=100)]
    certification: A[float, F("District valuation over the charter's target", high=4)]
    incident: A[Reals, F("This quarter's, in the rules' order, then controls held", 9)]
    frauds: A[float, F("Export frauds so far", scale=2)]
    free_parcels: A[float, F("Unowned", scale=44)]
    public_lots: A[float, F("Public parcels offered this quarter", scale=2)]
    weakest_first: A[float, F("The order of the latest shifts")]
    price: A[Reals, F("Reference prices, and the export price", 4, scale=100, high=2.5)]
    depot: A[Reals, F("The depot's stocks", 4, scale=30, high=10)]
    pods: A[float, F("At the depot", scale=16, high=8)]
    chassis: A[float, F("Its price", scale=300, high=3)]
    usual_output: A[Reals, F("Of all founders together", 4, scale=30, high=12)]
    power_use: A[float, F("Installations that need power", scale=20, high=3)]
    lot_reserve: A[float, F("Of the parcel under auction", scale=500, high=10)]
    market: A[Reals, F("The good being traded", 4)]
    depot_bid: A[float, F("For that good", scale=100, high=2.5)]
    depot_ask: A[float, F("For that good", scale=100, high=3.5)]
    depot_offer: A[float, F("The depot's stock of that good", scale=10, high=10)]
    volume: A[float, F("Units traded in this market", scale=20, high=10)]
    mean_price: A[float, F("Of those units, over the depot's ask", high=10)]
    closing_reference: A[float, F("If the market closed now, over the opening one", high=2)]
    lock_price: A[float, F("Of the locked pair, over the depot's ask", high=10)]
    lock_run: A[float, F("Units that the pair has traded", scale=8)]
    rover: A[Reals, F("Across and down, in parcel widths from A1", 2, scale=8)]
    driving: A[float, F("The rover has a destination")]
    destination: A[Reals, F("Across and down", 2, scale=8)]
    at_centre: A[float, F("The rover is at the centre of a cell")]
    at_hub: A[float, F("The rover is at the hub")]
    towing: A[Reals, F("The pod in tow", 4)]
    refund: A[float, F("For returning it", scale=300, high=3)]
    packet_seconds: A[float, F("Until the packet hides", scale=4)]
    packet_due: A[float, F("Most seconds until it shows", scale=10)]
    packet_caught: A[float, F("In this shift")]


class FounderRow(Protocol):
    cash: A[float, F("Credits", scale=2000, high=50)]
    pocket: A[float, F("The same, finely, while it limits what can be bought", scale=500, high=4)]
    valuation: A[float, F("Now", scale=10_000, high=20)]
    lead: A[float, F("Valuation over the founders' mean", high=4)]
    rank: A[float, F("At the start of the quarter; 0 is the strongest", scale=3)]
    stock: A[Reals, F("Coolant, power, hardware, compute", 4, scale=10, high=11)]
    sites: A[Reals, F("Installations, by service", 4, scale=4, high=11)]
    usual_output: A[Reals, F("Base and bonuses; unseen fibre counts 1", 4, scale=15, high=24)]
    empty_parcels: A[float, F("Owned, with no pod", scale=2, high=22)]
    active: A[float, F("It is this founder's grant or shift")]
    turn_to_come: A[float, F("Its grant or shift follows in this round of them")]
    listing_reserve: A[float, F("Of its listed parcel", scale=500, high=10)]
    buying: A[float, F("Has a live bid, for land or goods")]
    selling: A[float, F("Has a live ask, or is selling the parcel under auction")]
    land_bid: A[float, F("Its actual bid", scale=500, high=10)]
    quote: A[float, F("Its actual quote, over the depot's ask", high=10)]
    ahead: A[float, F("Leads the land auction, or is in the locked pair")]
    surplus: A[float, F("Of the traded good, above its reserve", scale=5, high=22)]
    shortfall: A[float, F("Of the traded good, below its reserve", scale=3, high=15)]


class PrivateRow(Protocol):
    land_target: A[float, F("Of the standing bid", scale=500, high=10)]
    target: A[float, F("Of the standing order, over the depot's ask", high=10)]
    quantity: A[float, F("Still to trade", scale=5, high=22)]
    protect: A[float, F("The order protects the reserve")]
    listing: A[Reals, F("A listing awaits its parcel; its reserve", 2)]
    proposal_to: A[Reals, F("The rival who holds this founder's proposal", 3)]
    proposal_price: A[float, F("Over the depot's ask", high=10)]
    proposal_quantity: A[float, F("Units", scale=5, high=10)]
    proposal_seconds: A[float, F("Until it expires", scale=12)]
    offer_price: A[Reals, F("Each rival's offer, over the depot's ask", 3, high=10)]
    offer_quantity: A[Reals, F("Units", 3, scale=5, high=10)]
    offer_seconds: A[Reals, F("Until it expires", 3, scale=12)]


class Observation(Protocol):
    parcels: A[Sequence[ParcelRow], Many(CELLS)]
    district: DistrictRow
    private: PrivateRow
    founders: A[Sequence[FounderRow], Many(SEATS)]


class HiddenRow(Protocol):
    fibre: A[float, F("The true grade", scale=3)]
    known_to: A[Reals, F("Who knows it: the observer, then the rivals", 4)]


class CriticState(Protocol):
    observation: Observation
    hidden: A[Sequence[HiddenRow], Many(CELLS)]
    rivals_private: A[Sequence[PrivateRow], Many(SEATS - 1)]


OBSERVATION = Layout(Observation)
STATE = Layout(CriticState)
