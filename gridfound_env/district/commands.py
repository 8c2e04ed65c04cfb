"""Which exact commands are allowed, and how those of one instant are applied (G25)."""

from ..compiling.bits import NONE, bit, has
from ..compiling.jit import jit
from ..core.board import LABELS, SEATS
from ..core.ruleset import Argument, CommandSpec
from ..core.turn import Command, Log, command
from ..core.yields import Good
from .accounts import weakest
from .contracts import (
    MAX_CONTRACT_UNITS,
    accept,
    acceptance_refusal,
    contracts_refusal,
    proposal_refusal,
    propose,
)
from .exchange import quote, withdraw
from .jobs import do_job, job_refusal
from .land import bid, bid_refusal, grant, timeout_pick
from .refusals import Refusal
from .state import MAX_ORDER, Choice, District, Private, State
from .words import MAX_PRICE, Do, Phase, Side

MIN_LISTING_RESERVE = 10

_PARCEL = {"parcel": Argument("subject", LABELS)}
_PRICE = Argument("price", low=1, high=MAX_PRICE)
_ORDER = {"price": _PRICE, "quantity": Argument("quantity", low=1, high=MAX_ORDER)}
_SEAT = Argument("subject", high=SEATS - 1)
_ARGUMENTS = {
    Do.CLAIM: _PARCEL,
    Do.DRIVE: _PARCEL,
    Do.POD: {"service": Argument("subject", Good.labels())},
    Do.LIST: _PARCEL | {"reserve": Argument("price", low=MIN_LISTING_RESERVE, high=MAX_PRICE)},
    Do.BID: {"price": _PRICE},
    Do.BUY: _ORDER,
    Do.SELL: _ORDER | {"protect": Argument("option", high=1, default=1)},
    Do.PROPOSE: {
        "buyer": _SEAT,
        "price": Argument("price", high=MAX_PRICE),
        "quantity": Argument("quantity", low=1, high=MAX_CONTRACT_UNITS),
    },
    Do.ACCEPT: {"seller": _SEAT},
}
COMMANDS = {
    kind.label: CommandSpec(kind, _ARGUMENTS.get(kind, {}))
    for kind in Do
    if kind not in (Do.START_LISTING, Do.PICK_LISTING)
}


@jit
def refusal(game: State, seat: int, order: Command) -> int:
    """A founder who is not deciding may still command between ticks, as a person does."""
    district, deciding = game.district, game.turn.deciding
    if not has(deciding, seat):
        if district.active != NONE and district.active != seat:
            return Refusal.NOT_YOUR_TURN
        if deciding:
            return Refusal.OTHERS_DECIDING
        if district.tick == district.bell or order.kind == Do.PASS:
            return Refusal.NOT_NOW
    return rule_refusal(district, game.private[seat], seat, order)


@jit
def rule_refusal(district: District, private: Private, seat: int, order: Command) -> int:
    kind, phase = order.kind, district.phase
    if kind == Do.PASS:
        return Refusal.NONE
    if phase == Phase.GRANT and kind == Do.CLAIM:
        return Refusal.NONE if has(district.free, order.subject) else Refusal.NOT_FREE
    if phase == Phase.SHIFT and Do.DRIVE <= kind <= Do.PICK_LISTING:
        return job_refusal(district, private, order)
    if phase == Phase.LAND_AUCTION and kind == Do.BID:
        return bid_refusal(district, seat, order.price)
    trading = Phase.DECLARATION <= phase <= Phase.MARKET
    if kind == Do.WITHDRAW and (trading or phase == Phase.LAND_AUCTION):
        return Refusal.NOT_QUOTING if district.founders[seat].side == Side.OUT else Refusal.NONE
    if not trading or kind < Do.BUY:
        return Refusal.NOT_NOW
    if kind <= Do.SELL:
        return Refusal.NONE
    if contracts_refusal(district) != Refusal.NONE:
        return contracts_refusal(district)
    if kind == Do.PROPOSE:
        return proposal_refusal(district, seat, order.subject, order.quantity)
    return acceptance_refusal(district, private, seat, order.subject)


@jit
def seal(choice: Choice, order: Command) -> None:
    choice.kind, choice.subject, choice.price = order.kind, order.subject, order.price
    choice.quantity, choice.option = order.quantity, order.option


@jit
def submit(game: State, log: Log, seat: int, order: Command) -> None:
    district = game.district
    game.turn.deciding &= ~bit(seat)
    if district.phase == Phase.GRANT:
        parcel = order.subject if order.kind == Do.CLAIM else timeout_pick(district)
        grant(district, log, seat, parcel)
    elif district.phase == Phase.SHIFT:
        do_job(game, log, order)
    else:
        seal(game.private[seat].choice, order)
        district.sealed |= bit(seat)
        if not game.turn.deciding:
            _unseal(game, log)


@jit
def _unseal(game: State, log: Log) -> None:
    """Acceptances go first; within each group, the weakest founder does."""
    district = game.district
    for place in range(SEATS):
        seat = weakest(district, place)
        if game.private[seat].choice.kind == Do.ACCEPT:
            accept(game, log, seat, game.private[seat].choice.subject)
    for place in range(SEATS):
        seat = weakest(district, place)
        choice = game.private[seat].choice
        if choice.kind == Do.BID:
            bid(game, seat, choice.price)
        elif choice.kind == Do.WITHDRAW:
            withdraw(game, seat)
        elif Do.BUY <= choice.kind <= Do.SELL:
            side = Side.BUY if choice.kind == Do.BUY else Side.SELL
            quote(game, seat, side, choice.price, choice.quantity, choice.option)
        elif choice.kind == Do.PROPOSE:
            propose(game, log, seat, choice.subject, choice.price, choice.quantity)
        seal(choice, command(Do.PASS))
    district.sealed = 0
