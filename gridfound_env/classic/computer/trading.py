"""How the computer walks the trading floor, and haggles over food and energy."""

from ...compiling.bits import NONE, bit, has, members
from ...compiling.jit import jit
from ...core.board import ALL_SEATS, SEATS
from ...core.chance import happens, mix
from ..clocks import atu_left, rounds_left
from ..floor import SELLER_START, is_offering, seats_on, top_bidder
from ..fortune import round_luck
from ..holdings import computers, requirement, surplus
from ..state import Colony, Minds, State
from ..store import TOP_NOTCH, price_at
from ..words import STORE, Good, Luck, Side
from .orders import budget, units_wanted

FULL_PATIENCE = 250
CALM = 128
MOST_EAGER = 255
PLENTY = 6
TEMPTING_BID = 200


@jit
def plan_trades(game: State) -> None:
    """As trading opens, when every side is known."""
    colony, market = game.colony, game.colony.market
    game.secrets.minds.patience = FULL_PATIENCE
    market.available = colony.store[market.good]
    for seat in range(SEATS):
        player, spare = colony.players[seat], surplus(colony, seat, market.good)
        if player.side == Side.BUY:
            market.need += max(-spare, 0)
        else:
            market.available += max(spare, 0)
            market.plenty |= 1 if player.computer and spare >= PLENTY else 0
        if player.computer:
            word = round_luck(game, Luck.OFFER, seat, market.good)
            game.private[seat].quantity = units_wanted(colony, seat, player.side, word)
    weigh_market(colony)


@jit
def eagerness(side: int, stock: int, required: int, need: int, available: int) -> int:
    if side == Side.BUY:
        if stock == 0 or available == 0:
            return MOST_EAGER
        return min(125 * required // stock * need // available, MOST_EAGER)
    if required == 0 or need == 0:
        return MOST_EAGER
    return min(15 * stock // required * available // need, MOST_EAGER)


@jit
def weigh_market(colony: Colony) -> None:
    market, good = colony.market, colony.market.good
    scarce = market.need // 2 >= colony.store[good] if colony.store[good] else market.need > 0
    market.tight = 1 if scarce and not market.plenty else 0
    for seat in members(computers(colony)):
        player, required = colony.players[seat], requirement(colony, seat, good)
        eager = eagerness(player.side, player.stock[good], required, market.need, market.available)
        market.eagerness[seat] = eager // 2 if market.tight and player.side == Side.SELL else eager


@jit
def lose_patience(minds: Minds) -> None:
    """After a step without a trade."""
    patience = minds.patience - (2 if minds.patience >= CALM else 3)
    minds.patience = 5 if patience < 0 else patience


@jit
def note_unit(game: State) -> None:
    colony, market, buyer = game.colony, game.colony.market, game.colony.market.buyer
    if market.seller != STORE:
        market.available = max(market.available - 1, 0)
    if buyer != STORE:
        market.need = max(market.need - 1, 0)
        if colony.players[buyer].computer and budget(colony, buyer) < market.price:
            game.private[buyer].quantity = 0


@jit
def note_run(game: State) -> None:
    """A seller with more to offer may stall, the more likely the less it was paid."""
    colony, market, seller = game.colony, game.colony.market, game.colony.market.seller
    weigh_market(colony)
    if seller != STORE and colony.players[seller].computer and game.private[seller].quantity:
        word = _luck(game, Luck.STALL, seller)
        if is_haggling(colony) and happens(word, 65 - market.price // 2, 100):
            game.secrets.minds.stalled |= bit(seller)


@jit
def is_haggling(colony: Colony) -> bool:
    """Over food or energy, with players on both sides."""
    return colony.market.good <= Good.ENERGY and 0 < seats_on(colony, Side.BUY) < ALL_SEATS


@jit
def _luck(game: State, purpose: int, seat: int) -> int:
    subject = game.colony.market.good * SEATS + seat
    return round_luck(game, purpose, subject, game.colony.steps)


@jit
def trade_stride(game: State, seat: int) -> int:
    """A computer's step: +1 raises its price."""
    colony, player = game.colony, game.colony.players[seat]
    if player.side == Side.SELL:
        return _seller_stride(game, seat)
    if not game.private[seat].quantity:
        return -1
    spare = budget(colony, seat)
    if player.notch >= 0 and price_at(colony, player.notch) > spare:
        return -1
    if colony.market.buyer == seat or price_at(colony, player.notch + 1) > spare:
        return 0
    if seats_on(colony, Side.SELL) == 0:
        return 1 if colony.market.good <= Good.ENERGY and player.notch < TOP_NOTCH else 0
    if colony.market.good >= Good.SMITHORE:
        return 1 if player.notch < 0 else 0
    return _haggle_to_buy(game, seat)


@jit
def _seller_stride(game: State, seat: int) -> int:
    colony = game.colony
    if not game.private[seat].quantity:
        waiting = colony.players[seat].notch == SELLER_START
        if waiting and not has(game.secrets.minds.left, seat):
            _leave_unless_tempted(game, seat)
        return 1
    if colony.market.seller == seat:
        return 0
    return -_haggle_to_sell(game, seat) if is_haggling(colony) else -1


@jit
def _leave_unless_tempted(game: State, seat: int) -> None:
    colony, buyer = game.colony, top_bidder(game.colony)
    bid = 0 if buyer == NONE else price_at(colony, colony.players[buyer].notch)
    spare = surplus(colony, seat, colony.market.good)
    if bid >= TEMPTING_BID and rounds_left(colony) and spare > 0 and is_haggling(colony):
        game.private[seat].quantity = spare
    else:
        game.secrets.minds.left |= bit(seat)


@jit
def _sellers_have_left(game: State) -> bool:
    """A person has left when it stands off the floor with no order that it can fill."""
    for seat in members(seats_on(game.colony, Side.SELL) & ~game.secrets.minds.left):
        player = game.colony.players[seat]
        if player.computer or player.notch < SELLER_START or is_offering(game, seat):
            return False
    return True


@jit
def _concede(game: State, seat: int, word: int) -> int:
    patience = max(game.secrets.minds.patience, 1)
    return 1 if happens(word, game.colony.market.eagerness[seat], patience) else 0


@jit
def _haggle_to_buy(game: State, seat: int) -> int:
    colony, minds = game.colony, game.secrets.minds
    if has(minds.stalled, seat):
        return 0
    if colony.store[colony.market.good] == 0 and _sellers_have_left(game):
        return 0
    word = _luck(game, Luck.HAGGLE, seat)
    if colony.market.risen and happens(mix(word, 0), 5, 256):
        minds.stalled |= bit(seat)
        return 0
    return 1 if colony.players[seat].notch < 0 else _concede(game, seat, word)


@jit
def _haggle_to_sell(game: State, seat: int) -> int:
    """1 if it comes down a notch."""
    colony, minds = game.colony, game.secrets.minds
    if has(minds.stalled, seat):
        return 0
    word = _luck(game, Luck.HAGGLE, seat)
    if not colony.market.tight:
        return 1 if colony.players[seat].notch == SELLER_START else _concede(game, seat, word)
    if minds.patience < CALM:
        return _concede(game, seat, word)
    if atu_left(colony) < 16 and happens(word, 1, 2):
        minds.patience = 50
    return 0
