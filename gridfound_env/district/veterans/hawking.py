"""Bad deals, tried now and then in case a rival takes one."""

from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.chance import happens, mix, pick, uniform
from ...core.turn import PASS
from ..clocks import beats_left
from ..encoding.actions import (
    BUY,
    CONTRACT_AMOUNTS,
    LAND,
    LIST,
    OUTBID,
    PARCEL,
    RESERVE,
    RIVALS,
    SELL,
    WITHDRAW,
    Amount,
    Rung,
    Terms,
    action_is_legal,
    land_target,
    order_action,
    proposal_action,
)
from ..state import District, Private
from ..words import Listing, Phase, Side
from .styles import Style

# The places, among a listing's reserves and the steps of a bid, of the cheapest that it tries.
_LEAST_RESERVE, _LEAST_STEP = 4, 8


@jit
def _whim(district: District, seat: int) -> int:
    """A random word from public facts, since a player may not read the game's seed."""
    word = mix(district.quarter * SEATS + seat, district.tick)
    for each in range(SEATS):
        word = mix(word, district.founders[each].cash)
    return mix(word, district.market.good)


@jit
def hawked_action(district: District, private: Private, seat: int, style: Style) -> int:
    """PASS where it has no whim, and plays as a veteran."""
    if district.phase == Phase.GRANT:
        return PASS
    if district.phase == Phase.LAND_AUCTION:
        action = _false_bid(district, seat, style)
    elif district.phase == Phase.SHIFT:
        action = _dear_listing(district, private, seat, style)
    else:
        action = _bad_deal(district, seat, style)
    return action if action_is_legal(district, private, seat, action) else PASS


@jit
def _false_bid(district: District, seat: int, style: Style) -> int:
    """Run a lot up, and mostly leave it at the last beat to whoever followed."""
    word = mix(mix(district.brownfields, district.quarter * SEATS + seat), district.lot.parcel)
    action = uniform(mix(word, 0), LAND + _LEAST_STEP, OUTBID - 1)
    if not happens(word, style.hawking_share, 100) or not land_target(district, seat, action):
        return PASS
    if beats_left(district) or happens(mix(word, 1), 1, 4):
        return action
    return PASS if district.founders[seat].side == Side.OUT else WITHDRAW


@jit
def _dear_listing(district: District, private: Private, seat: int, style: Style) -> int:
    """Begin a shift by listing any parcel, at a reserve of 800 or more."""
    word = _whim(district, seat)
    if private.listing == Listing.PARCEL:
        return PARCEL + pick(mix(word, 0), district.founders[seat].land)
    if private.listing == Listing.RESERVE:
        return uniform(mix(word, 1), RESERVE + _LEAST_RESERVE, LAND - 1)
    return LIST if district.tick == 0 and happens(word, style.hawking_share, 100) else PASS


@jit
def _bad_deal(district: District, seat: int, style: Style) -> int:
    """A dear offer, a high ask or a low bid."""
    word = _whim(district, seat)
    if not happens(word, style.hawking_share, 100):
        return PASS
    kind, amount = uniform(mix(word, 0), 0, 5), uniform(mix(word, 1), 0, CONTRACT_AMOUNTS - 1)
    if kind == 0:
        return order_action(BUY, uniform(mix(word, 2), Rung.UNDERCUT, Rung.LOW), Amount.FOUR)
    if kind == 1:
        return order_action(SELL, uniform(mix(word, 2), Rung.X1_5, Rung.X8), amount)
    # The dearest terms come up twice as often.
    terms = min(uniform(mix(word, 2), Terms.MID, Terms.X2 + 1), Terms.X2 + 0)
    return proposal_action(uniform(mix(word, 3), 0, RIVALS - 1), terms, amount)
