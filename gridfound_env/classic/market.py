"""A goods auction: the declaration, then a walk on the trading floor, one notch a step."""

from ..compiling.bits import NONE, bit, clamp, has
from ..compiling.jit import jit
from ..core.board import ALL_SEATS, SEATS
from ..core.turn import Log, report
from .clocks import AUCTION_ATU, DECLARATION_ATU, open_auction, spend_step, step_ticks
from .computer.orders import declared_side
from .computer.trading import lose_patience, note_run, note_unit, plan_trades, trade_stride
from .events import Event
from .floor import BUYER_START, SELLER_START, can_buy, can_sell, is_live, is_offering, top_bidder
from .holdings import colony_stock, computers, surplus, worst
from .production import update_stocks
from .state import Colony, Market, State
from .store import NOTCH, TOP_NOTCH, notch_within, opening_low, price_at
from .words import MAX_PRICE, MAX_STOCK, STORE, Good, Level, Phase, Side

MARKET_ORDER = (Good.SMITHORE, Good.CRYSTITE, Good.FOOD, Good.ENERGY)


@jit
def open_next_market(game: State, log: Log, after: int) -> bool:
    """Update the stocks of the goods that follow `after`, or NONE, until one can be traded."""
    colony, due = game.colony, after == NONE
    for good in MARKET_ORDER:
        if due:
            update_stocks(colony, log, good)
            if colony_stock(colony, good) > 0:
                open_declaration(game, log, good)
                return True
        due = due or good == after
    return False


@jit
def open_declaration(game: State, log: Log, good: int) -> None:
    colony = game.colony
    colony.market.good, colony.market.low = good, opening_low(colony, good)
    open_auction(colony, Phase.DECLARATION, DECLARATION_ATU)
    for seat in range(SEATS):
        side: int = Side.SELL if surplus(colony, seat, good) > 0 else Side.BUY
        if colony.players[seat].computer:
            side = declared_side(colony, seat)
        declare(colony, seat, side)
    game.turn.deciding = ALL_SEATS
    report(log, Event.MARKET, (good, price_at(colony, 0), price_at(colony, TOP_NOTCH)))


@jit
def declare(colony: Colony, seat: int, side: int) -> None:
    player = colony.players[seat]
    player.side, player.notch = side, SELLER_START if side == Side.SELL else BUYER_START


@jit
def run_declaration(colony: Colony, steps: int) -> int:
    """Nobody walks, so the clock runs fast. Returns the steps run."""
    stride = step_ticks(colony, False)
    steps = min(steps, -((colony.tick - colony.bell) // stride))
    colony.tick = min(colony.tick + steps * stride, colony.bell)
    return steps


@jit
def _stock_on_offer(colony: Colony) -> bool:
    for seat in range(SEATS):
        player = colony.players[seat]
        if player.side == Side.SELL and player.stock[colony.market.good] > 0:
            return True
    return colony.store[colony.market.good] > 0


@jit
def open_trading(game: State) -> bool:
    """False if there is nothing to buy."""
    if not _stock_on_offer(game.colony):
        return False
    open_auction(game.colony, Phase.MARKET, AUCTION_ATU)
    plan_trades(game)
    game.turn.deciding = _people_who_can_trade(game.colony)
    return True


@jit
def _people_who_can_trade(colony: Colony) -> int:
    seats, supplied = 0, _stock_on_offer(colony)
    for seat in range(SEATS):
        if can_sell(colony, seat) or (supplied and can_buy(colony, seat, colony.market.low)):
            seats |= bit(seat)
    return seats & ~computers(colony)


@jit
def step_market(game: State, log: Log) -> None:
    """Everyone moves. Then either the locked pair trades a unit, or the clock runs."""
    colony, market = game.colony, game.colony.market
    ups, downs = 0, 0
    # All choose their step before any takes it.
    for seat in range(SEATS):
        stride = _stride(game, seat)
        ups |= bit(seat) if stride > 0 else 0
        downs |= bit(seat) if stride < 0 else 0
    busy = ups | downs != 0 and _move(colony, ups, downs)
    colony.steps += 1
    if market.seller != NONE:
        backs_away = has(downs, market.buyer) or has(ups, market.seller)
        able = can_sell(colony, market.seller) and can_buy(colony, market.buyer, market.price)
        if able and not backs_away:
            _transfer_unit(game)
            return
        _end_run(game, log)
    lose_patience(game.secrets.minds)
    if spend_step(colony, busy):
        game.turn.deciding = _people_who_can_trade(colony)
    if colony.tick < colony.bell:
        _match(colony)


@jit
def _walk(game: State, seat: int) -> int:
    """A person's step: toward the price that it named, or off the floor when it has no order."""
    colony, player, private = game.colony, game.colony.players[seat], game.private[seat]
    if player.side == Side.BUY:
        goal = notch_within(colony, private.target) if private.quantity else BUYER_START
    elif is_offering(game, seat):
        goal = notch_within(colony, private.target - 1) + 1
    else:
        goal = SELLER_START
    return clamp(goal - player.notch, -1, 1)


@jit
def _stride(game: State, seat: int) -> int:
    """The step that a player wants, if the floor allows it."""
    colony, market, player = game.colony, game.colony.market, game.colony.players[seat]
    stride = trade_stride(game, seat) if player.computer else _walk(game, seat)
    if stride == 0:
        return 0
    notch, locked = player.notch + stride, market.seller != NONE
    price = price_at(colony, notch)
    if player.side == Side.SELL:
        allowed = 0 <= notch <= SELLER_START and not (
            locked and stride < 0 and price < market.price
        )
    elif stride < 0:
        allowed = notch >= BUYER_START
    elif locked:
        allowed = price <= min(player.cash, market.price)
    else:
        can_rise = colony.level != Level.BEGINNER and colony.store[market.good] == 0
        allowed = price <= min(player.cash, MAX_PRICE) and (notch <= TOP_NOTCH or can_rise)
    return stride if allowed else 0


@jit
def _move(colony: Colony, ups: int, downs: int) -> bool:
    """True if a player moved among the live quotes."""
    busy, pushed = False, False
    for seat in range(SEATS):
        if has(ups | downs, seat):
            player = colony.players[seat]
            player.notch += 1 if has(ups, seat) else -1
            pushed = pushed or (player.side == Side.BUY and player.notch > TOP_NOTCH)
            busy = busy or is_live(player.notch)
    if pushed:
        _raise_floor(colony)
    return busy or pushed


@jit
def _raise_floor(colony: Colony) -> None:
    """A buyer has pushed past an empty store's price. Buyers keep their price, sellers a notch."""
    colony.market.low += NOTCH[colony.market.good]
    colony.market.risen = 1
    for seat in range(SEATS):
        player = colony.players[seat]
        if player.side == Side.BUY:
            player.notch = max(player.notch - 1, BUYER_START)


@jit
def _match(colony: Colony) -> None:
    """Lock the best bid with the best ask, or else either of them with the store."""
    market, buyer = colony.market, top_bidder(colony)
    bid = NONE if buyer == NONE else colony.players[buyer].notch
    seller, ask = NONE, SELLER_START
    for place in range(SEATS):
        seat = worst(colony, place)
        if colony.players[seat].notch < ask and can_sell(colony, seat):
            seller, ask = seat, colony.players[seat].notch
    if bid < ask:
        if bid == TOP_NOTCH and colony.store[market.good] > 0:
            seller, ask = STORE, TOP_NOTCH
        elif ask == 0 and not market.risen:
            buyer = STORE
        else:
            return
    market.buyer, market.seller, market.price = buyer, seller, price_at(colony, ask)


@jit
def _transfer_unit(game: State) -> None:
    colony, market = game.colony, game.colony.market
    good, price = market.good, market.price
    if market.buyer == STORE:
        colony.store[good] = min(colony.store[good] + 1, MAX_STOCK)
    else:
        buyer = colony.players[market.buyer]
        buyer.stock[good] += 1
        buyer.cash -= price
        buyer.notch = max(min(buyer.notch, notch_within(colony, buyer.cash)), BUYER_START)
        buyer.tally.bought_from_depot += 1 if market.seller == STORE else 0
        buyer.tally.bought_from_founders += 0 if market.seller == STORE else 1
    if market.seller == STORE:
        colony.store[good] -= 1
    else:
        seller = colony.players[market.seller]
        seller.stock[good] -= 1
        seller.cash += price
        seller.tally.sold_to_depot += 1 if market.buyer == STORE else 0
        seller.tally.sold_to_founders += 0 if market.buyer == STORE else 1
    for trader in (market.buyer, market.seller):
        if trader != STORE:
            game.private[trader].quantity = max(game.private[trader].quantity - 1, 0)
    market.run += 1
    market.volume += 1
    market.turnover += price
    note_unit(game)


@jit
def _end_run(game: State, log: Log) -> None:
    market = game.colony.market
    if market.run:
        note_run(game)
        run = (market.buyer, market.seller, market.good, market.price, market.run)
        report(log, Event.TRADE, run)
    unlock(market)


@jit
def unlock(market: Market) -> None:
    market.buyer = market.seller = NONE
    market.price = market.run = 0


@jit
def close_market(colony: Colony, log: Log) -> None:
    market = colony.market
    if market.volume:
        colony.price[market.good] = market.turnover // market.volume
    colony.store[Good.CRYSTITE] = 0
    report(log, Event.MARKET_CLOSED, (market.good, market.volume, colony.price[market.good]))
    market.low = market.risen = market.volume = market.turnover = 0
    market.need = market.available = market.plenty = market.tight = 0
    for seat in range(SEATS):
        market.eagerness[seat] = 0
