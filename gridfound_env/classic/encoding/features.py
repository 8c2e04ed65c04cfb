"""The table of observation fields. A field has GRIDFOUND's name where it means the same."""

from collections.abc import Sequence
from typing import Annotated as A
from typing import Protocol

from ...compiling.records import Many
from ...core.board import CELLS, SEATS
from ...core.layout import Feature as F
from ...core.layout import Layout, Reals


class ParcelRow(Protocol):
    canal: A[float, F("River")]
    brownfield: A[float, F("Mountains", scale=3)]
    fibre_known: A[float, F("The observer knows the crystite grade")]
    fibre: A[float, F("That grade, or 0", scale=3, high=1.5)]
    owner: A[Reals, F("The observer, then the rivals in seat order", 4)]
    service: A[Reals, F("Installed mule: food, energy, smithore, crystite", 4)]
    rivals_know: A[float, F("Rivals who assayed it; all, if the grade is public", scale=3)]
    focus: A[float, F("The plot under auction, or picked for a job")]
    packet: A[float, F("The wampus is visible here (1), or was last seen here (0.5)")]
    listed: A[float, F("Waiting to be auctioned")]
    distance: A[float, F("From the store", scale=5)]
    open: A[float, F("The grant's cursor has yet to leave it")]
    changed: A[float, F("A mule was put here in this turn")]


class ColonyRow(Protocol):
    phase: A[Reals, F("Grant, land auction, turn, declaration, trading", 5)]
    ptu_left: A[float, F("In this turn", scale=100, high=1.1)]
    atu_left: A[float, F("In this auction", scale=70)]
    beats_left: A[float, F("Decisions to come in this auction", scale=3, high=12)]
    last_beat: A[float, F("No decision follows in this auction")]
    quarter: A[float, F("The round, from 1", scale=12)]
    quarters_left: A[float, F("Rounds after this one", scale=6, high=2)]
    last_quarter: A[float, F("This is the last round")]
    level: A[Reals, F("Beginner, standard, tournament", 3)]
    food_need: A[float, F("For a full turn in this round", scale=5)]
    requirement: A[float, F("Food for a full turn in the next", scale=5)]
    certification: A[float, F("The colony's total over 60,000", high=4)]
    shortage: A[Reals, F("Of food, energy and smithore, at the last summary", 3)]
    incident: A[Reals, F("This round's event, in the rules' order", 9)]
    deck: A[Reals, F("Cards left of each round event", 8, scale=3)]
    used_events: A[Reals, F("Player events that have happened, in the rules' order", 22)]
    free_parcels: A[float, F("Unowned", scale=44)]
    public_lots: A[float, F("Colony plots offered this round", scale=2, high=2.5)]
    next_opening: A[float, F("Of the next set, from the lots closed so far", scale=500, high=10)]
    weakest_first: A[float, F("The order of the latest turns")]
    price: A[Reals, F("Of each good", 4, scale=100, high=6)]
    depot: A[Reals, F("The store's stocks", 4, scale=30, high=8.5)]
    pods: A[float, F("Mules at the store", scale=16, high=4)]
    chassis: A[float, F("A mule's price", scale=300, high=4)]
    usual_output: A[Reals, F("Of all players together", 4, scale=30, high=12)]
    power_use: A[float, F("Mules that need energy", scale=20, high=3)]
    lot_reserve: A[float, F("The opening price of the plot under auction", scale=500, high=10)]
    market: A[Reals, F("The good being traded", 4)]
    depot_bid: A[float, F("The price of notch 0", scale=100, high=10)]
    depot_ask: A[float, F("The price of notch 35", scale=100, high=10)]
    depot_offer: A[float, F("The store's stock of that good", scale=10, high=10)]
    risen: A[float, F("Buyers have pushed the prices up, so the store buys no more")]
    volume: A[float, F("Units traded in this auction", scale=20, high=10)]
    mean_price: A[float, F("Of those units, over the store's ask", high=2)]
    lock_price: A[float, F("Of the locked pair, over the store's ask")]
    packet_caught: A[float, F("The wampus, in this turn")]


class PrivateRow(Protocol):
    picked: A[float, F("A plot is picked, and awaits its job")]
    moving: A[float, F("The picked plot's mule awaits its destination")]
    land_target: A[float, F("The standing bid's limit, or opening price", scale=500, high=10)]
    target: A[float, F("Of the standing order, over the store's ask", high=10)]
    quantity: A[float, F("Still to trade", scale=5, high=20)]


class FounderRow(Protocol):
    cash: A[float, F("Credits", scale=2000, high=50)]
    pocket: A[float, F("The same, finely, while it limits what can be bought", scale=500, high=4)]
    valuation: A[float, F("The score now", scale=10_000, high=20)]
    lead: A[float, F("The score over the players' mean", high=4)]
    rank: A[float, F("At the last summary; 0 is the leader", scale=3)]
    computer: A[float, F("The seat is a computer's")]
    pace: A[float, F("BTU in its PTU", scale=7, high=2)]
    stock: A[Reals, F("Food, energy, smithore, crystite", 4, scale=10, high=25.5)]
    output: A[Reals, F("This round's, until the good's stock update", 4, scale=15, high=24)]
    sites: A[Reals, F("Installed mules, by good", 4, scale=4, high=11)]
    usual_output: A[Reals, F("Their capacity", 4, scale=15, high=24)]
    empty_parcels: A[float, F("Owned, with no mule", scale=2, high=22)]
    active: A[float, F("It is this player's turn")]
    turn_to_come: A[float, F("Its turn follows, or it has no plot yet from this grant")]
    buying: A[float, F("Is a buyer, of land or goods")]
    selling: A[float, F("Is a seller, of land or goods")]
    land_bid: A[float, F("Its bid, if that counts", scale=500, high=10)]
    live: A[float, F("Its quote for goods is live")]
    quote: A[float, F("Its notch, counted from the buyers' start", scale=46)]
    ahead: A[float, F("Leads the land auction, or is in the locked pair")]
    surplus: A[float, F("Of the traded good, above its requirement", scale=5, high=22)]
    shortfall: A[float, F("Of the traded good, below its requirement", scale=3, high=15)]


class Observation(Protocol):
    parcels: A[Sequence[ParcelRow], Many(CELLS)]
    district: ColonyRow
    private: PrivateRow
    founders: A[Sequence[FounderRow], Many(SEATS)]


class HiddenRow(Protocol):
    fibre: A[float, F("The true crystite grade", scale=3, high=1.5)]
    known_to: A[Reals, F("Who knows it: the observer, then the rivals", 4)]
    charted: A[float, F("The grade on the computers' shared map", scale=3, high=1.5)]


class CriticState(Protocol):
    observation: Observation
    hidden: A[Sequence[HiddenRow], Many(CELLS)]
    rivals_private: A[Sequence[PrivateRow], Many(SEATS - 1)]


OBSERVATION = Layout(Observation)
STATE = Layout(CriticState)
