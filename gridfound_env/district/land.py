"""Site grants and land auctions (§3, G3, G11–G13)."""

import numpy as np

from ..compiling.bits import NONE, bit, clamp, has, members, toward
from ..compiling.jit import jit
from ..core.board import CELLS, COLUMNS, HUB, SEATS
from ..core.chance import happens, luck, pick
from ..core.turn import Log, report
from ..core.yields import Good, base_output
from .accounts import weakest
from .clocks import LAND_AUCTION_SECONDS, next_beat, open_phase
from .events import Event
from .holdings import recount, service_at
from .refusals import Refusal
from .state import District, Lot, State
from .words import Luck, Phase, Side

PUBLIC_RESERVE = 250
BID_STRIDE = 10

_ROW, _COLUMN = np.divmod(np.arange(CELLS), COLUMNS)
SQUARED_HUB_DISTANCE = (_ROW - _ROW[HUB]) ** 2 + (_COLUMN - _COLUMN[HUB]) ** 2


@jit
def timeout_pick(district: District) -> int:
    """The highest visible base output, then the nearest to the hub, then the first by label."""
    best, highest = NONE, -1
    for parcel in members(district.free):
        output = 0
        for service in range(Good.COMPUTE):
            output = max(output, base_output(parcel, service, district.brownfield[parcel], 0))
        score = 100 * output - SQUARED_HUB_DISTANCE[parcel]
        if score > highest:
            best, highest = parcel, score
    return best


@jit
def grant(district: District, log: Log, seat: int, parcel: int) -> None:
    district.free &= ~bit(parcel)
    district.founders[seat].land |= bit(parcel)
    report(log, Event.GRANT, (seat, parcel))


@jit
def set_lot(lot: Lot, parcel: int, reserve: int, seller: int) -> None:
    lot.parcel, lot.reserve, lot.seller = parcel, reserve, seller


@jit
def _take_listing(district: District) -> None:
    first = district.listings[0]
    set_lot(district.lot, first.parcel, first.reserve, first.seller)
    district.listed -= 1
    for place in range(district.listed):
        later = district.listings[place + 1]
        set_lot(district.listings[place], later.parcel, later.reserve, later.seller)
    set_lot(district.listings[district.listed], NONE, 0, NONE)


@jit
def _draw_public_lot(game: State) -> int:
    """Odds of 3/4 for a first lot and 1/3 for a second give none, one or two at 1:2:1."""
    district, seed = game.district, game.secrets.seed
    offered = district.public_lots
    if offered & (offered - 1):
        return NONE
    ordinal = 1 if offered else 0
    word = luck(seed, district.quarter, Luck.ANOTHER_LOT, 0, ordinal)
    if not (happens(word, 1, 3) if offered else happens(word, 3, 4)):
        return NONE
    return pick(luck(seed, district.quarter, Luck.LOT, 0, ordinal), district.free & ~offered)


@jit
def open_next_auction(game: State, log: Log) -> bool:
    """Put up the next listed or public parcel, if there is one."""
    district, lot = game.district, game.district.lot
    if district.listed:
        _take_listing(district)
    else:
        parcel = _draw_public_lot(game)
        if parcel == NONE:
            return False
        district.public_lots |= bit(parcel)
        set_lot(lot, parcel, PUBLIC_RESERVE, NONE)
    district.active = NONE
    open_phase(district, Phase.LAND_AUCTION, LAND_AUCTION_SECONDS)
    game.turn.deciding = bidders(district)
    report(log, Event.LOT, (lot.parcel, lot.reserve, lot.seller))
    return True


@jit
def bid_refusal(district: District, seat: int, target: int) -> int:
    if seat == district.lot.seller:
        return Refusal.OWN_LOT
    if district.founders[seat].cash < district.lot.reserve:
        return Refusal.NO_CASH
    return Refusal.BELOW_RESERVE if target < district.lot.reserve else Refusal.NONE


@jit
def bidders(district: District) -> int:
    seats = 0
    for seat in range(SEATS):
        if bid_refusal(district, seat, district.lot.reserve) == Refusal.NONE:
            seats |= bit(seat)
    return seats


@jit
def bid(game: State, seat: int, target: int) -> None:
    founder = game.district.founders[seat]
    if founder.side == Side.OUT:
        founder.side, founder.quote = Side.BUY, game.district.lot.reserve
    game.private[seat].target = target


@jit
def highest_bidder(district: District, ignoring: int) -> int:
    """A tie favours the weaker rank."""
    leader, highest = NONE, 0
    for place in range(SEATS):
        seat = weakest(district, place)
        founder = district.founders[seat]
        if seat != ignoring and founder.side == Side.BUY and founder.quote > highest:
            leader, highest = seat, founder.quote
    return leader


@jit
def run_auction(game: State, ticks: int) -> int:
    """Move the bids until the next beat or the bell, for at most `ticks`. Returns the ticks run."""
    district = game.district
    pause = next_beat(district)
    ticks = min(ticks, pause - district.tick)
    for seat in range(SEATS):
        founder = district.founders[seat]
        if founder.side == Side.BUY:
            target = clamp(game.private[seat].target, district.lot.reserve, founder.cash)
            founder.quote = toward(founder.quote, target, BID_STRIDE * ticks)
    district.tick += ticks
    if district.tick == pause < district.bell:
        game.turn.deciding = bidders(district)
    return ticks


@jit
def close_auction(district: District, log: Log) -> None:
    parcel, seller = district.lot.parcel, district.lot.seller
    buyer = highest_bidder(district, NONE)
    set_lot(district.lot, NONE, 0, NONE)
    if buyer == NONE:
        report(log, Event.UNSOLD, (parcel,))
        return
    winner = district.founders[buyer]
    winner.cash -= winner.quote
    winner.land |= bit(parcel)
    winner.tally.land_bought += 1
    winner.tally.land_spent += winner.quote
    if has(district.free, parcel):
        district.free &= ~bit(parcel)
    else:
        district.founders[seller].cash += winner.quote
        district.founders[seller].land &= ~bit(parcel)
        service = service_at(district, parcel)
        if service != NONE:
            recount(district, seller, service)
            recount(district, buyer, service)
    report(log, Event.LAND_SALE, (parcel, buyer, seller, winner.quote))
