"""Private contracts (§6, G25)."""

from ..compiling.jit import jit
from ..core.board import SEATS
from ..core.turn import Log, report
from .events import Event
from .exchange import hand_over
from .holdings import room
from .refusals import Refusal
from .state import District, Offer, Private, State
from .words import TICKS_PER_SECOND, Phase

OFFER_TICKS = 12 * TICKS_PER_SECOND
MAX_CONTRACT_UNITS = 50


@jit
def stands(district: District, offer: Offer) -> bool:
    return district.tick < offer.expires


@jit
def _write_offer(offer: Offer, buyer: int, price: int, quantity: int, expires: int) -> None:
    offer.buyer, offer.price, offer.quantity, offer.expires = buyer, price, quantity, expires


@jit
def cancel_offer(game: State, seller: int) -> None:
    """Both parties hold a copy, so that each can be shown only its own private part."""
    proposal = game.private[seller].proposal
    _write_offer(game.private[proposal.buyer].offers[seller], 0, 0, 0, 0)
    _write_offer(proposal, 0, 0, 0, 0)


@jit
def cancel_offers(game: State) -> None:
    for seller in range(SEATS):
        cancel_offer(game, seller)


@jit
def contracts_refusal(district: District) -> int:
    if not district.rules.contracts:
        return Refusal.NO_CONTRACTS
    return Refusal.NONE if district.phase == Phase.MARKET else Refusal.NOT_NOW


@jit
def proposal_refusal(district: District, seller: int, buyer: int, quantity: int) -> int:
    if buyer == seller:
        return Refusal.OWN_OFFER
    if quantity > district.founders[seller].stock[district.market.good]:
        return Refusal.NO_STOCK
    return Refusal.NONE


@jit
def propose(game: State, log: Log, seller: int, buyer: int, price: int, quantity: int) -> None:
    district = game.district
    expires = min(district.tick + OFFER_TICKS, district.bell)
    cancel_offer(game, seller)
    _write_offer(game.private[seller].proposal, buyer, price, quantity, expires)
    _write_offer(game.private[buyer].offers[seller], buyer, price, quantity, expires)
    report(log, Event.PROPOSAL, (buyer, seller, district.market.good, price, quantity))


@jit
def acceptance_refusal(district: District, private: Private, buyer: int, seller: int) -> int:
    offer, good = private.offers[seller], district.market.good
    if not stands(district, offer):
        return Refusal.NO_OFFER
    if offer.quantity > district.founders[seller].stock[good]:
        return Refusal.SELLER_SHORT
    if offer.price * offer.quantity > district.founders[buyer].cash:
        return Refusal.NO_CASH
    return Refusal.NO_ROOM if offer.quantity > room(district, buyer, good) else Refusal.NONE


@jit
def accept(game: State, log: Log, buyer: int, seller: int) -> None:
    """Settle in full, or not at all if an acceptance of the same instant got in the way."""
    district, offer = game.district, game.private[buyer].offers[seller]
    if acceptance_refusal(district, game.private[buyer], buyer, seller) != Refusal.NONE:
        report(log, Event.CONTRACT_FAILED, (buyer, seller))
        return
    hand_over(district, buyer, seller, offer.price, offer.quantity)
    district.founders[buyer].tally.contracts += 1
    district.founders[seller].tally.contracts += 1
    report(log, Event.CONTRACT, (buyer, seller, district.market.good, offer.price, offer.quantity))
    cancel_offer(game, seller)
