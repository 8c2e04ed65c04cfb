"""The flat action table, and the exact command that each action stands for."""

import numpy as np

from ...compiling.bits import NONE, has, members
from ...compiling.jit import Code, jit
from ...core.board import CELLS, DRY_LAND, LABELS
from ...core.turn import Command, command
from ...core.yields import GOODS
from ..commands import rule_refusal
from ..floor import saleable
from ..holdings import public_grades, surplus
from ..jobs import job_refusal
from ..refusals import Refusal
from ..state import Colony, Private
from ..store import TOP_NOTCH, price_at
from ..words import MAX_PRICE, MAX_STOCK, Do, Good, Phase

WAITS = np.array([4, 12, 30])
OPENINGS = np.array([52, 250, 400, 550, 700, 900, 1200, 2000])
LAND_STEPS = np.array([0, 24, 60, 100, 160, 240, 320, 400, 500, 640, 800, 1000])
BUFFER = 2


class Rung(Code):
    """Prices: notches from the store's bid to its ask, then multiples of its ask."""

    BID = 0
    PLUS_7 = 1
    PLUS_14 = 2
    PLUS_21 = 3
    PLUS_28 = 4
    ASK = 5
    X1_25 = 6
    X1_5 = 7
    X2 = 8
    X4 = 9


class Amount(Code):
    """How much to trade. A buyer fills up to a level, and a seller sells down to it."""

    RESERVE = 0  # the requirement
    ONE = 1
    FOUR = 2
    BUFFER = 3  # the requirement and two more
    ALL = 4


RUNGS, AMOUNTS = len(Rung), len(Amount)
_NOTCHES_PER_RUNG = TOP_NOTCH // Rung.ASK
_ASK_QUARTERS = np.array([4, 5, 6, 8, 16])

_RUNG_NAMES = [rung.label.replace("plus_", "+").replace("_", ".") for rung in Rung]
_AMOUNT_NAMES = ["reserve", "1", "4", "buffer", "all"]
ACTION_NAMES = (
    "pass",
    *(f"parcel:{label}" for label in LABELS),
    *(f"mule:{good.label}" for good in Good),
    "return",
    "move",
    "assay",
    "list",
    *(f"hunt:{wait}" for wait in WAITS),
    *(f"opening:{price}" for price in OPENINGS),
    *(f"land:+{step}" for step in LAND_STEPS),
    "withdraw",
    *(f"buy:{rung}:{amount}" for rung in _RUNG_NAMES for amount in _AMOUNT_NAMES),
    *(f"sell:{rung}:{amount}" for rung in _RUNG_NAMES for amount in _AMOUNT_NAMES),
)

# Where each action, or group of actions, starts.
PARCEL = 1
MULE = PARCEL + CELLS
RETURN, MOVE, ASSAY, LIST, HUNT = range(MULE + GOODS, MULE + GOODS + 5)
OPENING = HUNT + len(WAITS)
LAND = OPENING + len(OPENINGS)
WITHDRAW = LAND + len(LAND_STEPS)
BUY = WITHDRAW + 1
SELL = BUY + RUNGS * AMOUNTS


@jit
def order_action(group: int, rung: int, amount: int) -> int:
    """`group` is BUY or SELL."""
    return group + rung * AMOUNTS + amount


@jit
def rung_price(colony: Colony, rung: int) -> int:
    if rung < Rung.ASK:
        return price_at(colony, rung * _NOTCHES_PER_RUNG)
    return min(price_at(colony, TOP_NOTCH) * _ASK_QUARTERS[rung - Rung.ASK] // 4, MAX_PRICE)


@jit
def units_to_buy(colony: Colony, seat: int, amount: int, price: int) -> int:
    player, good = colony.players[seat], colony.market.good
    if amount == Amount.ONE or amount == Amount.FOUR:
        wanted = 1 if amount == Amount.ONE else 4
    elif amount == Amount.ALL:
        wanted = player.cash // max(price, 1)
    else:
        wanted = (BUFFER if amount == Amount.BUFFER else 0) - surplus(colony, seat, good)
    return min(wanted, MAX_STOCK - player.stock[good])


@jit
def units_to_sell(colony: Colony, seat: int, amount: int) -> int:
    if amount == Amount.ALL:
        return saleable(colony, seat)
    spare = surplus(colony, seat, colony.market.good)
    if amount == Amount.ONE or amount == Amount.FOUR:
        return min(1 if amount == Amount.ONE else 4, spare)
    return spare - BUFFER if amount == Amount.BUFFER else spare


@jit
def job_command(action: int, plot: int) -> Command:
    """For an action from MULE up to OPENING, on the picked plot."""
    if action < RETURN:
        return command(Do.INSTALL, plot, 0, 0, action - MULE)
    if action >= HUNT:
        return command(Do.HUNT, plot, 0, WAITS[action - HUNT])
    return command(Do.START_MOVE if action == MOVE else Do.RETURN + action - RETURN, plot)


@jit
def action_command(colony: Colony, private: Private, seat: int, action: int) -> Command:
    if action < PARCEL:
        return command(Do.PASS)
    if action < MULE:
        if private.moving:
            return command(Do.MOVE, private.plot, 0, 0, action - PARCEL)
        return command(Do.CLAIM if colony.phase == Phase.GRANT else Do.PICK, action - PARCEL)
    if action < OPENING:
        return job_command(action, private.plot)
    if action < LAND:
        return command(Do.OPENING, NONE, OPENINGS[action - OPENING])
    if action < WITHDRAW:
        return command(Do.BID, NONE, colony.lot.opening + LAND_STEPS[action - LAND], 0, 1)
    if action < BUY:
        return command(Do.WITHDRAW)
    if action < SELL:
        price, amount = rung_price(colony, (action - BUY) // AMOUNTS), (action - BUY) % AMOUNTS
        return command(Do.BUY, NONE, price, units_to_buy(colony, seat, amount, price))
    price, amount = rung_price(colony, (action - SELL) // AMOUNTS), (action - SELL) % AMOUNTS
    return command(Do.SELL, NONE, price, units_to_sell(colony, seat, amount))


@jit
def job_is_open(colony: Colony, action: int, plot: int) -> bool:
    """Whether a job can be done on a plot. Actions leave out an assay that would tell nothing."""
    player = colony.players[colony.active]
    if action == MOVE:
        for other in members(player.land):
            if job_refusal(colony, command(Do.MOVE, plot, 0, 0, other)) == Refusal.NONE:
                return True
        return False
    if action == ASSAY and not has(DRY_LAND & ~player.assayed & ~public_grades(colony), plot):
        return False
    return job_refusal(colony, job_command(action, plot)) == Refusal.NONE


@jit
def offers_a_job(colony: Colony, plot: int) -> bool:
    if job_is_open(colony, HUNT, plot) or job_is_open(colony, ASSAY, plot):
        return True
    if has(colony.players[colony.active].land, plot):
        for action in range(LIST, MULE - 1, -1):
            if job_is_open(colony, action, plot):
                return True
    return False


@jit
def action_is_legal(colony: Colony, private: Private, seat: int, action: int) -> bool:
    """For a seat that is deciding."""
    player = colony.players[seat]
    if action >= PARCEL and player.computer:
        return False
    if MULE <= action < OPENING:
        picked = colony.phase == Phase.SHIFT and private.plot != NONE and not private.moving
        return picked and job_is_open(colony, action, private.plot)
    order = action_command(colony, private, seat, action)
    if order.kind == Do.PICK:
        free_to_pick = colony.phase == Phase.SHIFT and private.plot == NONE
        return free_to_pick and offers_a_job(colony, order.subject)
    if order.kind == Do.BID and order.price > min(player.cash, MAX_PRICE):
        return False
    if order.kind >= Do.BUY and order.quantity <= 0:
        return False
    return rule_refusal(colony, private, seat, order) == Refusal.NONE
