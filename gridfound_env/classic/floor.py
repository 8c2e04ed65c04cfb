"""Where the players stand on the trading floor, and what they can trade there."""

from ..compiling.bits import NONE, bit
from ..compiling.jit import jit
from ..core.board import SEATS
from .holdings import surplus, worst
from .state import Colony, State
from .store import TOP_NOTCH, price_at
from .words import MAX_STOCK, STORE, Level, Phase, Side

BUYER_START = -10
SELLER_START = TOP_NOTCH + 1


@jit
def is_trading(colony: Colony) -> bool:
    return Phase.DECLARATION <= colony.phase <= Phase.MARKET


@jit
def is_live(notch: int) -> bool:
    return 0 <= notch <= TOP_NOTCH


@jit
def seats_on(colony: Colony, side: int) -> int:
    seats = 0
    for seat in range(SEATS):
        seats |= bit(seat) if colony.players[seat].side == side else 0
    return seats


@jit
def saleable(colony: Colony, seat: int) -> int:
    """A computer, or anyone at beginner level, may not sell below its requirement."""
    player, good = colony.players[seat], colony.market.good
    if player.computer or colony.level == Level.BEGINNER:
        return surplus(colony, seat, good)
    return player.stock[good]


@jit
def can_sell(colony: Colony, trader: int) -> bool:
    if trader == STORE:
        return colony.store[colony.market.good] > 0
    return colony.players[trader].side == Side.SELL and saleable(colony, trader) > 0


@jit
def is_offering(game: State, seat: int) -> bool:
    """Whether a person has an order to sell, and a unit to fill it."""
    return game.private[seat].quantity > 0 and can_sell(game.colony, seat)


@jit
def can_buy(colony: Colony, trader: int, price: int) -> bool:
    if trader == STORE:
        return True
    player = colony.players[trader]
    room = player.stock[colony.market.good] < MAX_STOCK
    return player.side == Side.BUY and player.cash >= price and room


@jit
def top_bidder(colony: Colony) -> int:
    """The buyer with the highest live bid, or NONE. A tie goes to the worst rank."""
    buyer, bid = NONE, -1
    for place in range(SEATS):
        seat = worst(colony, place)
        notch = colony.players[seat].notch
        if notch > bid and can_buy(colony, seat, price_at(colony, notch)):
            buyer, bid = seat, notch
    return buyer
