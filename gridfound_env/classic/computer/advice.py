"""The computer's choice for a person's seat, as a discrete action.

It has only what that person knows, so its luck comes from public facts. It cannot walk notch by
notch, so in an auction it names the price at which the computer would tend to stand.
"""

import numpy as np

from ...compiling.bits import NONE, bit, members
from ...compiling.jit import jit
from ...core.board import ALL_CELLS
from ...core.chance import luck
from ...core.turn import PASS, command
from ..charts import inferred, own_chart
from ..clocks import beats_left, ticks_left
from ..encoding.actions import (
    AMOUNTS,
    ASSAY,
    BUY,
    LAND,
    LAND_STEPS,
    MULE,
    PARCEL,
    SELL,
    WITHDRAW,
    Rung,
    order_action,
    rung_price,
    units_to_buy,
    units_to_sell,
)
from ..jobs import job_ptu
from ..state import Colony, Private
from ..words import Do, Good, Luck, Phase, Side
from .development import assay_target, best_change
from .land import bid_limit, grant_target
from .orders import budget, declared_side, units_wanted
from .trading import is_haggling

# Where a haggler stands in the first quarter of the time, the second, and from then on.
_BUYING = np.array([Rung.PLUS_21, Rung.ASK, Rung.X1_5])
_SELLING = np.array([Rung.PLUS_21, Rung.PLUS_7, Rung.BID])


@jit
def advice(colony: Colony, private: Private, seat: int) -> int:
    if colony.players[seat].computer:
        return PASS
    word = luck(colony.mountainous, colony.round_number, Luck.ADVICE, seat)
    if colony.phase == Phase.GRANT:
        chart = inferred(own_chart(colony, private))
        return PARCEL + grant_target(colony, chart, seat, colony.grant.ahead, word)
    if colony.phase == Phase.LAND_AUCTION:
        return _land_advice(colony, private, seat, word)
    if colony.phase == Phase.SHIFT:
        return _turn_advice(colony, private, word)
    return _market_advice(colony, private, seat, word)


@jit
def _land_advice(colony: Colony, private: Private, seat: int, word: int) -> int:
    if seat == colony.lot.seller:
        return PASS
    limit = bid_limit(colony, inferred(own_chart(colony, private)), seat, word)
    action = WITHDRAW if private.target else PASS
    for step in range(len(LAND_STEPS)):
        if colony.lot.opening + LAND_STEPS[step] <= limit:
            action = LAND + step
    return action


@jit
def _in_reach(colony: Colony, kind: int, plots: int) -> int:
    for plot in members(plots):
        if job_ptu(colony, command(kind, plot)) > ticks_left(colony):
            plots &= ~bit(plot)
    return plots


@jit
def _turn_advice(colony: Colony, private: Private, word: int) -> int:
    """The plot of the best job, and once a plot is picked the job itself."""
    if private.moving:
        return PASS
    chart, picked = inferred(own_chart(colony, private)), private.plot != NONE
    plots = bit(private.plot) if picked else ALL_CELLS
    own = _in_reach(colony, Do.INSTALL, plots & colony.players[colony.active].land)
    change = best_change(colony, chart, own)
    if change.kind != Do.PASS:
        return MULE + change.option if picked else PARCEL + change.subject
    plot = assay_target(colony, chart, _in_reach(colony, Do.ASSAY, plots), word)
    return PASS if plot == NONE else ASSAY if picked else PARCEL + plot


@jit
def _market_advice(colony: Colony, private: Private, seat: int, word: int) -> int:
    declaring = colony.phase == Phase.DECLARATION
    side = declared_side(colony, seat) if declaring else colony.players[seat].side
    units = units_wanted(colony, seat, side, word)
    rung = _rung(colony, side)
    if side == Side.BUY:
        while rung >= 0 and rung_price(colony, rung) > budget(colony, seat):
            rung -= 1
    best, nearest = WITHDRAW if private.quantity else PASS, units
    for amount in range(AMOUNTS if rung >= 0 else 0):
        if side == Side.BUY:
            offered = units_to_buy(colony, seat, amount, rung_price(colony, rung))
        else:
            offered = units_to_sell(colony, seat, amount)
        if offered > 0 and abs(offered - units) < nearest:
            best = order_action(BUY if side == Side.BUY else SELL, rung, amount)
            nearest = abs(offered - units)
    return best


@jit
def _rung(colony: Colony, side: int) -> int:
    good = colony.market.good
    if colony.phase == Phase.MARKET and is_haggling(colony):
        stage = 2 if beats_left(colony) == 0 else min(4 * colony.tick // colony.bell, 2)
        return _BUYING[stage] if side == Side.BUY else _SELLING[stage]
    return Rung.ASK if side == Side.BUY and good <= Good.ENERGY else Rung.BID
