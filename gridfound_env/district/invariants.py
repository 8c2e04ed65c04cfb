"""What is true of every game. A loaded record must pass, since the rules rely on all of it."""

from ..compiling.bits import NONE, bit, count, has
from ..compiling.jit import Code, jit
from ..core.board import (
    ALL_SEATS,
    CANAL,
    CELLS,
    DRY_LAND,
    MAX_GRADE,
    PARCELS,
    PEAKS,
    SEATS,
    cells_of_grade,
)
from ..core.yields import GOODS, Good
from .contracts import MAX_CONTRACT_UNITS
from .depot import within_bounds
from .development import shift_seat
from .holdings import is_last_quarter, usual_output
from .jobs import listing_refusal
from .land import bidders
from .refusals import Refusal
from .rover import course_is_true, standing_on
from .state import District, Lot, State
from .words import DEPOT, Do, Listing, Phase, Side


class Fault(Code):
    NONE = 0
    CLOCK = 1
    RANKS = 2
    LAND = 3
    FIBRE = 4
    STOCKS = 5
    LOTS = 6
    TURN = 7
    SHIFT = 8
    ORDERS = 9
    OFFERS = 10


FAULTS: dict[int, str] = {
    Fault.CLOCK: "the quarter, phase and clock disagree",
    Fault.RANKS: "the ranks are not an order of the four founders",
    Fault.LAND: "the land and installations do not fit the map",
    Fault.FIBRE: "the known fibre disagrees with the map",
    Fault.STOCKS: "a stock, price or output is impossible",
    Fault.LOTS: "a parcel for auction is not its seller's to sell",
    Fault.TURN: "the wrong founders are to act",
    Fault.SHIFT: "the rover, packet or listing is impossible",
    Fault.ORDERS: "a quote, lock or sealed choice is impossible",
    Fault.OFFERS: "the two parties to a proposal disagree",
}


@jit
def fault(game: State) -> int:
    district = game.district
    if not _clock_holds(game):
        return Fault.CLOCK
    for rank in range(SEATS):
        if district.founders[district.by_rank[rank]].rank != rank:
            return Fault.RANKS
    if not _land_holds(district):
        return Fault.LAND
    if not _fibre_holds(game):
        return Fault.FIBRE
    if not _stocks_hold(district):
        return Fault.STOCKS
    if not _lots_hold(district):
        return Fault.LOTS
    if not _turn_holds(game):
        return Fault.TURN
    if not _shift_holds(game):
        return Fault.SHIFT
    for seat in range(SEATS):
        if not (_order_holds(game, seat) and _choice_holds(game, seat)):
            return Fault.ORDERS
        if not _offer_holds(game, seat):
            return Fault.OFFERS
    return Fault.NONE if _lock_holds(district) else Fault.ORDERS


@jit
def _clock_holds(game: State) -> bool:
    district, phase = game.district, game.district.phase
    timed = Phase.LAND_AUCTION <= phase <= Phase.MARKET
    return (
        1 <= district.quarter <= district.rules.quarters
        and 0 <= district.tick <= district.bell
        and (timed or district.bell == 0)
        and (phase == Phase.OVER) == (game.turn.over != 0)
        and (phase < Phase.ACCOUNT or (phase == Phase.OVER) == is_last_quarter(district))
    )


@jit
def _land_holds(district: District) -> bool:
    placed, built, brownfields = district.free, 0, 0
    for seat in range(SEATS):
        if placed & district.founders[seat].land or built & district.sites[seat]:
            return False
        placed |= district.founders[seat].land
        built |= district.sites[seat]
    for cell in range(CELLS):
        brownfields |= bit(cell) if district.brownfield[cell] else 0
    return (
        placed == PARCELS
        and built & (district.free | ~PARCELS) == 0
        and (district.sites[Good.HARDWARE] | district.sites[Good.COMPUTE]) & CANAL == 0
        and brownfields == district.brownfields
        and count(brownfields) == count(brownfields & DRY_LAND) == 10
    )


@jit
def _fibre_holds(game: State) -> bool:
    district, peaks = game.district, game.secrets.peaks
    for grade in range(MAX_GRADE + 1):
        cells = cells_of_grade(peaks, grade) & DRY_LAND
        if district.revealed[grade] & ~cells:
            return False
        for cell in range(CELLS):
            if grade and has(cells, cell) != (game.secrets.fibre[cell] == grade):
                return False
        for seat in range(SEATS):
            surveyed = district.founders[seat].surveyed
            if game.private[seat].fibre[grade] != surveyed & cells or surveyed & ~DRY_LAND:
                return False
    return count(peaks) == PEAKS


@jit
def _stocks_hold(district: District) -> bool:
    for good in range(GOODS):
        price = district.price[good]
        if district.depot[good] < 0 or price != within_bounds(good, price):
            return False
        for seat in range(SEATS):
            founder = district.founders[seat]
            if founder.stock[good] < 0 or founder.cash < 0:
                return False
            if founder.usual_output[good] != usual_output(district, seat, good):
                return False
    return district.pods >= 0 and 100 <= district.chassis <= 700


@jit
def _is_for_sale(district: District, lot: Lot) -> bool:
    held = district.free if lot.seller == NONE else district.founders[lot.seller].land
    return lot.parcel != NONE and has(held, lot.parcel) and lot.reserve > 0


@jit
def _lots_hold(district: District) -> bool:
    auction = district.phase == Phase.LAND_AUCTION
    if not (_is_for_sale(district, district.lot) if auction else district.lot.parcel == NONE):
        return False
    # Listings follow the order of shifts, so nobody has two and four places are enough.
    developing = district.phase == Phase.SHIFT or district.phase == Phase.HANDOFF
    shifts = district.turn + (district.phase == Phase.SHIFT) if developing else SEATS
    turn, sellers = 0, bit(district.lot.seller) if auction and district.lot.seller != NONE else 0
    for place in range(district.listed):
        lot = district.listings[place]
        while developing and turn < shifts and shift_seat(district, turn) != lot.seller:
            turn += 1
        if lot.seller == NONE or has(sellers, lot.seller) or turn >= shifts:
            return False
        if not _is_for_sale(district, lot):
            return False
        sellers |= bit(lot.seller)
    return True


@jit
def _turn_holds(game: State) -> bool:
    district, phase, deciding = game.district, game.district.phase, game.turn.deciding
    if deciding & district.sealed or (district.sealed and not deciding):
        return False
    if deciding and (
        district.free == 0 if phase == Phase.GRANT else district.tick == district.bell
    ):
        return False
    if phase == Phase.GRANT or phase == Phase.SHIFT or phase == Phase.HANDOFF:
        due = district.by_rank[SEATS - 1 - district.turn]
        due = due if phase == Phase.GRANT else shift_seat(district, district.turn)
        return district.active == due and (deciding | district.sealed) & ~bit(due) == 0
    eligible = bidders(district) if phase == Phase.LAND_AUCTION else ALL_SEATS
    return district.active == NONE and (not deciding or deciding | district.sealed == eligible)


@jit
def _shift_holds(game: State) -> bool:
    district, rover, packet = game.district, game.district.rover, game.district.packet
    for seat in range(SEATS):
        private = game.private[seat]
        if private.listing != Listing.CLOSED:
            if district.phase != Phase.SHIFT or not has(game.turn.deciding, seat):
                return False
            if listing_refusal(district) != Refusal.NONE:
                return False
            picked = private.listing_parcel
            owned = picked != NONE and has(district.founders[seat].land, picked)
            if private.listing == Listing.RESERVE and not owned:
                return False
    idle = rover.towing == NONE and rover.destination == NONE and not rover.surveying
    if district.phase != Phase.SHIFT:
        return idle and packet.parcel == NONE and rover.busy_until == 0
    site = standing_on(rover)
    working = rover.surveying != 0 or district.tick < rover.busy_until
    return (
        course_is_true(rover)
        and not (working and game.turn.deciding)
        and not 0 < rover.decide_at < rover.busy_until
        and (not rover.surveying or (site != NONE and has(DRY_LAND, site)))
        and (not rover.surveying or rover.destination == NONE)
        and (packet.parcel == NONE or has(district.brownfields, packet.parcel))
    )


@jit
def _order_holds(game: State, seat: int) -> bool:
    district, founder, private = game.district, game.district.founders[seat], game.private[seat]
    if founder.side == Side.OUT:
        return founder.quote == 0 and private.target == 0 and private.quantity == 0
    if district.phase == Phase.LAND_AUCTION:
        bidding = founder.side == Side.BUY and has(bidders(district), seat)
        return bidding and district.lot.reserve <= founder.quote <= founder.cash
    trading = Phase.DECLARATION <= district.phase <= Phase.MARKET
    return trading and founder.quote > 0 and private.target > 0 and private.quantity > 0


@jit
def _choice_holds(game: State, seat: int) -> bool:
    choice, phase = game.private[seat].choice, game.district.phase
    if choice.kind == Do.PASS:
        return True
    if not has(game.district.sealed, seat):
        return False
    if phase == Phase.LAND_AUCTION or choice.kind <= Do.WITHDRAW:
        bidding = phase == Phase.LAND_AUCTION and choice.price >= game.district.lot.reserve
        return choice.kind == Do.WITHDRAW or (choice.kind == Do.BID and bidding)
    if choice.kind <= Do.SELL:
        return choice.price > 0 and choice.quantity > 0
    if phase != Phase.MARKET or not 0 <= choice.subject < SEATS or choice.subject == seat:
        return False
    return choice.kind == Do.ACCEPT or 0 < choice.quantity <= MAX_CONTRACT_UNITS


@jit
def _offer_holds(game: State, seller: int) -> bool:
    proposal = game.private[seller].proposal
    for buyer in range(SEATS):
        offer, sent = game.private[buyer].offers[seller], proposal.buyer == buyer
        terms = (proposal.price, proposal.quantity, proposal.expires) if sent else (0, 0, 0)
        if offer.price != terms[0] or offer.quantity != terms[1] or offer.expires != terms[2]:
            return False
    open_market = game.district.phase == Phase.MARKET
    return proposal.expires == 0 or (open_market and proposal.buyer != seller)


@jit
def _lock_holds(district: District) -> bool:
    market = district.market
    if market.buyer == NONE or market.seller == NONE:
        return market.buyer == market.seller
    return (
        district.phase == Phase.MARKET
        and market.buyer != market.seller
        and market.price > 0
        and (market.buyer == DEPOT or district.founders[market.buyer].side == Side.BUY)
        and (market.seller == DEPOT or district.founders[market.seller].side == Side.SELL)
    )
