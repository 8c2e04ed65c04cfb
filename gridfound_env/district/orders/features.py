"""The table of what a seat that plays by orders observes.

Each bound is the most that the rules allow, so nothing is clipped but `pocket`, which repeats
`cash`. A price in a market is the square root of its ratio to the depot's ask, which keeps the
dearest within what a network can take.
"""

from collections.abc import Sequence
from typing import Annotated as A
from typing import Protocol

from ...compiling.records import Many
from ...core.board import CELLS, SEATS
from ...core.layout import Feature as F
from ...core.layout import Layout, Reals

ROOT = "As the root of its ratio to the depot's ask"


class ParcelRow(Protocol):
    adds: A[Reals, F("Output that each service would add there", 4, scale=4, high=17)]
    fibre: A[float, F("The known grade, or the expected one", scale=2, high=1.5)]
    unseen: A[float, F("It is dry, and the observer does not know its grade")]
    distance: A[float, F("From the hub, in steps", scale=4, high=1.5)]
    own_neighbours: A[float, F("The observer's dry parcels beside it", scale=2, high=2)]
    fibre_nearby: A[float, F("The grades of the free parcels beside it", scale=5, high=2.4)]
    pod: A[float, F("None, coolant, power, hardware, compute", scale=4)]
    earns: A[float, F("What that pod adds, at today's price", scale=400, high=45)]


class QuestionRow(Protocol):
    asked: A[float, F("The observer is being asked")]
    job: A[Reals, F("Half given: build, refit, survey, move, scrap, list", 6)]
    service: A[Reals, F("That job's", 4)]
    second: A[float, F("Its parcel is chosen, and is the `subject`")]
    allowance: A[float, F("Questions left, counted up to 20", scale=20)]


class DistrictRow(Protocol):
    phase: A[Reals, F("Grant, land auction, shift, declaration, market", 5)]
    seconds_left: A[float, F("In this phase", scale=50, high=2)]
    last_beat: A[float, F("No decision follows in this auction")]
    quarter: A[float, F("From 1", scale=6, high=4)]
    quarters_left: A[float, F("After this one", scale=6, high=4)]
    last_quarters: A[Reals, F("None follows this one; one; two", 3)]
    season: A[Reals, F("Spring, summer, autumn, winter", 4)]
    requirement: A[float, F("Coolant for next quarter's shift", scale=5)]
    reliability: A[float, F("Of the grid", scale=100)]
    reliability_needed: A[float, F("For certification", scale=100)]
    certification: A[float, F("District valuation over the target, up to twice", high=2)]
    frauds: A[float, F("Export frauds so far", scale=2)]
    free_parcels: A[float, F("Unowned", scale=44)]
    price: A[Reals, F("Reference prices, and the export price", 4, scale=100, high=2.5)]
    depot: A[Reals, F("The depot's coolant, power and hardware", 3, scale=30, high=3400)]
    pods: A[float, F("At the depot", scale=16, high=10)]
    chassis: A[float, F("Its price", scale=300, high=3)]
    usual_output: A[Reals, F("Of all founders together", 4, scale=30, high=12)]
    power_use: A[float, F("Installations that need power", scale=20, high=3)]


class OwnRow(Protocol):
    ahead: A[float, F("Valuation above the best rival's", scale=3000, high=1e5)]
    behind: A[float, F("Valuation below it", scale=3000, high=1e5)]
    spare_power: A[float, F("Stock beyond what its sites use", scale=4, high=28)]
    short_power: A[float, F("Sites that its stock would leave idle", scale=2, high=22)]
    compute: A[
        float, F("Usual output, with the grades that it knows or expects", scale=15, high=50)
    ]
    idle_fibre: A[float, F("The grades of its land that has no compute pod", scale=5, high=24)]
    free_fibre: A[float, F("The best grade that it knows of a free parcel", scale=3)]


class RankedRow(Protocol):
    adds: A[Reals, F("What each `claim` or `build` would add", 4, scale=4, high=17)]
    refit_adds: A[Reals, F("What each ranked `refit` would add", 12, scale=4, high=17)]
    refit_loses: A[Reals, F("And what it would lose", 12, scale=4, high=17)]
    survey: A[float, F("The expected grade where `survey` would go", scale=2, high=1.5)]
    packet_caught: A[float, F("In this shift")]
    towing: A[Reals, F("A pod that was in tow when the seat took up orders", 4)]


class LotRow(Protocol):
    reserve: A[float, F("Of the parcel under auction", scale=500, high=10)]
    target: A[float, F("Of the observer's bid", scale=500, high=10)]
    best_bid: A[float, F("The highest of the rivals'", scale=500, high=10)]
    lots_to_come: A[float, F("Listed parcels that wait", scale=2, high=2)]


class MarketRow(Protocol):
    good: A[Reals, F("The good being traded", 4)]
    depot_bid: A[float, F("For that good", scale=100, high=2.5)]
    depot_ask: A[float, F("For that good", scale=100, high=3.5)]
    depot_offer: A[float, F("The depot's stock of it", scale=10, high=1e4)]
    stock: A[float, F("The observer's", scale=10, high=11)]
    rivals_surplus: A[float, F("Above their reserves, in all", scale=10, high=33)]
    rivals_shortfall: A[float, F("Below their reserves, in all", scale=5, high=10)]
    best_bid: A[float, F(f"Of a rival. {ROOT}", high=18)]
    best_ask: A[float, F(f"Of a rival. {ROOT}", high=18)]
    target: A[float, F(f"Of the observer's quote. {ROOT}", high=18)]
    quantity: A[float, F("Still to trade under that quote", scale=5, high=200)]
    closing_reference: A[float, F("If the market closed now, over the opening one", high=2)]
    offered: A[float, F("The observer's own offer stands")]
    offer_price: A[Reals, F(f"Of each rival's offer. {ROOT}", 3, high=18)]
    offer_quantity: A[Reals, F("Units", 3, scale=5, high=10)]


class FounderRow(Protocol):
    cash: A[float, F("Credits", scale=5000, high=2e4)]
    pocket: A[float, F("The same, finely, while it limits what can be bought", scale=500, high=4)]
    valuation: A[float, F("Now", scale=10_000, high=2e4)]
    lead: A[float, F("Valuation over the founders' mean", high=4)]
    rank: A[float, F("At the start of the quarter; 0 is the strongest", scale=3)]
    stock: A[Reals, F("Coolant, power, hardware, compute", 4, scale=10, high=11)]
    sites: A[Reals, F("Installations, by service", 4, scale=4, high=11)]
    usual_output: A[Reals, F("Base and bonuses; unseen fibre counts 1", 4, scale=15, high=24)]
    empty_parcels: A[float, F("Owned, with no pod", scale=2, high=22)]
    buying: A[float, F("Has a live bid, for land or goods")]
    selling: A[float, F("Has a live ask, or is selling the parcel under auction")]
    quote: A[float, F("A land bid over 500, or the root of a quote over the depot's ask", high=18)]
    surplus: A[float, F("Of the traded good, above its reserve", scale=5, high=22)]
    shortfall: A[float, F("Of the traded good, below its reserve", scale=3, high=15)]


class Observation(Protocol):
    parcels: A[Sequence[ParcelRow], Many(CELLS)]
    subject: ParcelRow
    question: QuestionRow
    district: DistrictRow
    own: OwnRow
    ranked: RankedRow
    lot: LotRow
    market: MarketRow
    founders: A[Sequence[FounderRow], Many(SEATS)]


class HiddenRow(Protocol):
    fibre: A[float, F("The true grade", scale=3)]


class SecretsRow(Protocol):
    compute_fibre: A[float, F("The true grades under its compute pods", scale=5, high=24)]
    idle_fibre: A[float, F("Those of the rest of its land", scale=5, high=24)]
    free_fibre: A[float, F("The best grade that it knows of a free parcel", scale=3)]
    target: A[float, F("Of its bid or quote, scaled as `quote` is", high=18)]
    quantity: A[float, F("Still to trade under its quote", scale=5, high=200)]


class CriticState(Protocol):
    observation: Observation
    hidden: A[Sequence[HiddenRow], Many(CELLS)]
    secrets: A[Sequence[SecretsRow], Many(SEATS)]


OBSERVATION = Layout(Observation)
STATE = Layout(CriticState)
