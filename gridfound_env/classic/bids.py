"""Where the bidders stand in a land auction."""

from ..compiling.jit import jit
from ..core.board import SEATS
from .state import Colony
from .words import MAX_PRICE

BID_NOTCH = 4
START_NOTCH = -12


@jit
def bid_of(colony: Colony, seat: int) -> int:
    """It counts from notch 0, the opening price."""
    return colony.lot.opening + BID_NOTCH * colony.players[seat].notch


@jit
def gap(colony: Colony, seat: int, rival: int) -> int:
    """The notches by which `rival` trails. The seller is out of the race."""
    if rival == seat or rival == colony.lot.seller:
        return MAX_PRICE
    return colony.players[seat].notch - colony.players[rival].notch


@jit
def nearest_rival(colony: Colony, seat: int) -> int:
    nearest = MAX_PRICE
    for rival in range(SEATS):
        nearest = min(nearest, gap(colony, seat, rival))
    return nearest
