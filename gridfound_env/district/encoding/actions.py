"""The flat action table, and the exact command that each action stands for."""

import numpy as np

from ...compiling.bits import NONE
from ...compiling.jit import Code, jit
from ...core.board import CELLS, LABELS, SEATS
from ...core.turn import Command, command
from ...core.yields import GOODS, Good
from ..clocks import next_beat
from ..commands import rule_refusal
from ..contracts import MAX_CONTRACT_UNITS
from ..depot import depot_ask, depot_bid
from ..holdings import room, surplus
from ..land import highest_bidder
from ..refusals import Refusal
from ..state import District, Private
from ..words import MAX_PRICE, Do, Listing, Phase

LAND_STEPS = np.array([0, 50, 100, 150, 200, 250, 300, 375, 450, 550, 700, 900, 1150, 1500])
OUTBID_MARGIN = 10
LISTING_RESERVES = np.array([10, 250, 500, 650, 800, 1200, 2000, 5000])
BUFFER = 2


class Rung(Code):
    """Prices, from just under the depot's bid to eight times its ask."""

    UNDERCUT = 0
    BID = 1
    LOW = 2
    HIGH = 3
    ASK = 4
    X1_25 = 5
    X1_5 = 6
    X2 = 7
    X4 = 8
    X8 = 9


class Amount(Code):
    """How much to trade. A buyer fills up to a level, and a seller sells down to it."""

    ONE = 0
    FOUR = 1
    RESERVE = 2
    BUFFER = 3  # the reserve and two more
    ALL = 4


class Terms(Code):
    """A contract's price."""

    GIFT = 0
    MID = 1
    ASK = 2
    X2 = 3


RUNGS, AMOUNTS, TERMS = len(Rung), len(Amount), len(Terms)
# A contract is for one of the first three amounts.
CONTRACT_AMOUNTS = 3
RIVALS = SEATS - 1
_ASK_QUARTERS = np.array([4, 5, 6, 8, 16, 32])
_JOBS = (Do.DEPLOY, Do.LIFT, Do.RETURN, Do.SURVEY, Do.PITCH, Do.PUNT, Do.END_SHIFT)

_RUNG_NAMES = [rung.label.replace("_", ".") for rung in Rung]
_AMOUNT_NAMES = ["1", "4", "reserve", "buffer", "all"]
RIVAL_NAMES = ["next", "opposite", "previous"]
ACTION_NAMES = (
    "pass",
    *(f"parcel:{label}" for label in LABELS),
    *(f"pod:{service.label}" for service in Good),
    *(job.label for job in _JOBS),
    "list",
    *(f"reserve:{reserve}" for reserve in LISTING_RESERVES),
    *(f"land:+{step}" for step in LAND_STEPS),
    "land:outbid",
    "withdraw",
    *(f"buy:{rung}:{amount}" for rung in _RUNG_NAMES for amount in _AMOUNT_NAMES),
    *(f"sell:{rung}:{amount}" for rung in _RUNG_NAMES for amount in _AMOUNT_NAMES),
    *(
        f"propose:{rival}:{terms.label}:{amount}"
        for rival in RIVAL_NAMES
        for terms in Terms
        for amount in _AMOUNT_NAMES[:CONTRACT_AMOUNTS]
    ),
    *(f"accept:{rival}" for rival in RIVAL_NAMES),
)

# Where each group of actions starts.
PARCEL = 1
POD = PARCEL + CELLS
JOB = POD + GOODS
LIST = JOB + len(_JOBS)
RESERVE = LIST + 1
LAND = RESERVE + len(LISTING_RESERVES)
OUTBID = LAND + len(LAND_STEPS)
WITHDRAW = OUTBID + 1
BUY = WITHDRAW + 1
SELL = BUY + RUNGS * AMOUNTS
PROPOSE = SELL + RUNGS * AMOUNTS
ACCEPT = PROPOSE + RIVALS * TERMS * CONTRACT_AMOUNTS


@jit
def job_action(job: int) -> int:
    return JOB + job - Do.DEPLOY


@jit
def order_action(group: int, rung: int, amount: int) -> int:
    """`group` is BUY or SELL."""
    return group + rung * AMOUNTS + amount


@jit
def proposal_action(rival: int, terms: int, amount: int) -> int:
    return PROPOSE + (rival * TERMS + terms) * CONTRACT_AMOUNTS + amount


@jit
def rival_seat(seat: int, rival: int) -> int:
    """Rivals 0, 1 and 2 sit one, two and three seats on."""
    return (seat + 1 + rival) % SEATS


@jit
def rung_price(district: District, rung: int) -> int:
    bid, ask = depot_bid(district, district.market.good), depot_ask(district, district.market.good)
    if rung == Rung.UNDERCUT:
        return bid - 1
    if rung < Rung.ASK:
        return bid + (ask - bid) * (rung - Rung.BID) // 3
    return ask * _ASK_QUARTERS[rung - Rung.ASK] // 4


@jit
def contract_price(district: District, terms: int) -> int:
    bid, ask = depot_bid(district, district.market.good), depot_ask(district, district.market.good)
    if terms <= Terms.MID:
        return 0 if terms == Terms.GIFT else (bid + ask) // 2
    return ask if terms == Terms.ASK else 2 * ask


@jit
def units_to_buy(district: District, seat: int, amount: int, price: int) -> int:
    good = district.market.good
    if amount <= Amount.FOUR:
        wanted = 1 if amount == Amount.ONE else 4
    elif amount == Amount.ALL:
        wanted = district.founders[seat].cash // price
    else:
        wanted = (BUFFER if amount == Amount.BUFFER else 0) - surplus(district, seat, good)
    return min(wanted, room(district, seat, good))


@jit
def units_to_sell(district: District, seat: int, amount: int) -> int:
    if amount == Amount.ALL:
        return district.founders[seat].stock[district.market.good]
    spare = surplus(district, seat, district.market.good)
    if amount <= Amount.FOUR:
        return min(1 if amount == Amount.ONE else 4, spare)
    return spare - BUFFER if amount == Amount.BUFFER else spare


@jit
def units_to_propose(district: District, seat: int, amount: int) -> int:
    if amount == Amount.RESERVE:
        return min(surplus(district, seat, district.market.good), MAX_CONTRACT_UNITS)
    return min(
        1 if amount == Amount.ONE else 4, district.founders[seat].stock[district.market.good]
    )


@jit
def land_target(district: District, seat: int, action: int) -> int:
    """0 if the founder could not pay it, or has nobody to outbid."""
    if action == OUTBID:
        rival = highest_bidder(district, seat)
        target = 0 if rival == NONE else district.founders[rival].quote + OUTBID_MARGIN
    else:
        target = district.lot.reserve + LAND_STEPS[action - LAND]
    return target if target <= min(district.founders[seat].cash, MAX_PRICE) else 0


@jit
def can_be_answered(district: District) -> bool:
    """Whether another decision comes before a proposal made now would expire."""
    return next_beat(district) < district.bell


@jit
def action_command(district: District, private: Private, seat: int, action: int) -> Command:
    if action < PARCEL:
        return command(Do.PASS)
    if action < POD:
        in_shift = Do.DRIVE if private.listing == Listing.CLOSED else Do.PICK_LISTING
        return command(Do.CLAIM if district.phase == Phase.GRANT else in_shift, action - PARCEL)
    if action < JOB:
        return command(Do.POD, action - POD)
    if action < RESERVE:
        return command(Do.START_LISTING if action == LIST else Do.DEPLOY + action - JOB)
    if action < LAND:
        return command(Do.LIST, private.listing_parcel, LISTING_RESERVES[action - RESERVE])
    if action < WITHDRAW:
        return command(Do.BID, NONE, land_target(district, seat, action))
    if action < BUY:
        return command(Do.WITHDRAW)
    if action < SELL:
        price, amount = rung_price(district, (action - BUY) // AMOUNTS), (action - BUY) % AMOUNTS
        return command(Do.BUY, NONE, price, units_to_buy(district, seat, amount, price))
    if action < PROPOSE:
        price, amount = rung_price(district, (action - SELL) // AMOUNTS), (action - SELL) % AMOUNTS
        protect = 0 if amount == Amount.ALL else 1
        return command(Do.SELL, NONE, price, units_to_sell(district, seat, amount), protect)
    if action < ACCEPT:
        deal, amount = (action - PROPOSE) // CONTRACT_AMOUNTS, (action - PROPOSE) % CONTRACT_AMOUNTS
        buyer, price = rival_seat(seat, deal // TERMS), contract_price(district, deal % TERMS)
        return command(Do.PROPOSE, buyer, price, units_to_propose(district, seat, amount))
    return command(Do.ACCEPT, rival_seat(seat, action - ACCEPT))


@jit
def action_is_legal(district: District, private: Private, seat: int, action: int) -> bool:
    """For a seat that is deciding."""
    order = action_command(district, private, seat, action)
    if order.kind == Do.LIST and private.listing != Listing.RESERVE:
        return False
    if Do.BUY <= order.kind <= Do.PROPOSE and order.quantity <= 0:
        return False
    if order.kind == Do.PROPOSE and not can_be_answered(district):
        return False
    return rule_refusal(district, private, seat, order) == Refusal.NONE
