"""The action mask: `action_is_legal` for all actions at once, with the common work shared."""

from ...compiling.bits import NONE, members
from ...compiling.jit import jit
from ...compiling.records import Mask
from ...core.board import DRY_LAND
from ..state import Colony, Private
from ..words import Level, Phase, Side
from .actions import (
    AMOUNTS,
    BUY,
    MULE,
    OPENING,
    PARCEL,
    RUNGS,
    SELL,
    WITHDRAW,
    Amount,
    action_is_legal,
    offers_a_job,
    order_action,
    rung_price,
    units_to_buy,
    units_to_sell,
)


@jit
def allow_actions(colony: Colony, private: Private, seat: int, mask: Mask) -> None:
    """Add a deciding seat's legal actions to a mask that allows only `pass`."""
    player = colony.players[seat]
    if player.computer:
        return
    if colony.phase == Phase.GRANT:
        for plot in members(colony.grant.ahead):
            mask[PARCEL + plot] = 1
    elif colony.phase == Phase.LAND_AUCTION:
        _allow_range(colony, private, seat, OPENING, BUY, mask)
    elif colony.phase != Phase.SHIFT:
        mask[WITHDRAW] = private.quantity > 0
        _allow_orders(colony, seat, mask)
    elif private.moving:
        _allow_range(colony, private, seat, PARCEL, MULE, mask)
    elif private.plot != NONE:
        _allow_range(colony, private, seat, MULE, OPENING, mask)
    else:
        assayable = DRY_LAND if colony.level == Level.TOURNAMENT else 0
        for plot in members(player.land | colony.mountainous | assayable):
            mask[PARCEL + plot] = offers_a_job(colony, plot)


@jit
def _allow_range(
    colony: Colony, private: Private, seat: int, first: int, stop: int, mask: Mask
) -> None:
    for action in range(first, stop):
        mask[action] = action_is_legal(colony, private, seat, action)


@jit
def _allow_orders(colony: Colony, seat: int, mask: Mask) -> None:
    player, declaring = colony.players[seat], colony.phase == Phase.DECLARATION
    for amount in range(AMOUNTS):
        buys = (declaring or player.side == Side.BUY) and units_to_buy(colony, seat, amount, 1) > 0
        sells = (declaring or player.side == Side.SELL) and units_to_sell(colony, seat, amount) > 0
        for rung in range(RUNGS):
            mask[order_action(BUY, rung, amount)] = buys
            mask[order_action(SELL, rung, amount)] = sells
    # Only "all I can pay for" depends on the price.
    rung = RUNGS - 1
    while rung >= 0 and rung_price(colony, rung) > player.cash:
        mask[order_action(BUY, rung, Amount.ALL)] = 0
        rung -= 1
