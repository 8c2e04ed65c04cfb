"""Which exact commands are allowed, and how those of one instant are applied."""

from ..compiling.bits import NONE, bit, has, members
from ..compiling.jit import jit
from ..core.board import LABELS
from ..core.ruleset import Argument, CommandSpec
from ..core.turn import Command, Log, command
from .floor import is_trading
from .grant import claim_refusal
from .jobs import job_refusal
from .land import LOWEST_OPENING
from .market import declare
from .refusals import Refusal
from .state import MAX_PTU, Choice, Colony, Private, State
from .turns import take_job
from .words import MAX_PRICE, MAX_STOCK, Do, Good, Phase, Side

_PLOT = {"parcel": Argument("subject", LABELS)}
_PRICE = {"price": Argument("price", low=1, high=MAX_PRICE)}
_ORDER = _PRICE | {"quantity": Argument("quantity", low=1, high=MAX_STOCK)}
_ARGUMENTS = {
    Do.PASS: {},
    Do.CLAIM: _PLOT,
    Do.INSTALL: _PLOT | {"service": Argument("option", Good.labels())},
    Do.RETURN: _PLOT,
    Do.MOVE: _PLOT | {"destination": Argument("option", LABELS)},
    Do.ASSAY: _PLOT,
    Do.LIST: _PLOT,
    Do.HUNT: _PLOT | {"wait": Argument("quantity", low=1, high=MAX_PTU)},
    Do.PUB: {},
    Do.OPENING: {"price": Argument("price", low=LOWEST_OPENING, high=MAX_PRICE)},
    Do.BID: _PRICE | {"contest": Argument("option", high=1, default=0)},
    Do.WITHDRAW: {},
    Do.BUY: _ORDER,
    Do.SELL: _ORDER,
}
COMMANDS = {kind.label: CommandSpec(kind, arguments) for kind, arguments in _ARGUMENTS.items()}


@jit
def refusal(game: State, seat: int, order: Command) -> int:
    """A person who is not deciding may still command between the steps of a grant or auction."""
    colony, deciding = game.colony, game.turn.deciding
    if not has(deciding, seat):
        if colony.active != NONE and colony.active != seat:
            return Refusal.NOT_YOUR_TURN
        if deciding:
            return Refusal.OTHERS_DECIDING
        if colony.tick == colony.bell or order.kind == Do.PASS:
            return Refusal.NOT_NOW
        if colony.phase == Phase.SHIFT:
            return Refusal.BUSY
    return rule_refusal(colony, game.private[seat], seat, order)


@jit
def rule_refusal(colony: Colony, private: Private, seat: int, order: Command) -> int:
    kind, phase = order.kind, colony.phase
    if kind == Do.PASS:
        return Refusal.NONE
    if colony.players[seat].computer:
        return Refusal.COMPUTER
    if phase == Phase.GRANT and kind == Do.CLAIM:
        return claim_refusal(colony, seat, order.subject)
    if phase == Phase.SHIFT and Do.INSTALL <= kind <= Do.START_MOVE:
        return job_refusal(colony, order) if kind < Do.PUB else Refusal.NONE
    if phase == Phase.LAND_AUCTION and Do.OPENING <= kind <= Do.WITHDRAW:
        if seat == colony.lot.seller:
            return Refusal.NONE if kind == Do.OPENING else Refusal.OWN_LOT
        if kind == Do.OPENING:
            return Refusal.NOT_THE_SELLER
        return Refusal.NONE if kind == Do.BID or private.target else Refusal.NO_ORDER
    if not is_trading(colony) or kind < Do.WITHDRAW:
        return Refusal.NOT_NOW
    if kind == Do.WITHDRAW:
        return Refusal.NONE if private.quantity else Refusal.NO_ORDER
    fixed = phase == Phase.MARKET and colony.players[seat].side != side_of(kind)
    return Refusal.SIDE_FIXED if fixed else Refusal.NONE


@jit
def side_of(kind: int) -> int:
    return Side.BUY if kind == Do.BUY else Side.SELL


@jit
def seal(choice: Choice, order: Command) -> None:
    choice.kind, choice.subject, choice.price = order.kind, order.subject, order.price
    choice.quantity, choice.option = order.quantity, order.option


@jit
def submit(game: State, log: Log, seat: int, order: Command) -> None:
    colony = game.colony
    game.turn.deciding &= ~bit(seat)
    if colony.phase == Phase.SHIFT:
        take_job(game, log, order)
        return
    seal(game.private[seat].choice, order)
    colony.sealed |= bit(seat)
    if not game.turn.deciding:
        for each in members(colony.sealed):
            _unseal(game, each)
        colony.sealed = 0


@jit
def _unseal(game: State, seat: int) -> None:
    private, choice = game.private[seat], game.private[seat].choice
    if choice.kind == Do.CLAIM:
        private.plot = choice.subject
    elif choice.kind != Do.PASS:
        private.target, private.quantity = choice.price, choice.quantity
        private.contest = choice.option
        if game.colony.phase == Phase.DECLARATION and choice.kind >= Do.BUY:
            declare(game.colony, seat, side_of(choice.kind))
    seal(choice, command(Do.PASS))
