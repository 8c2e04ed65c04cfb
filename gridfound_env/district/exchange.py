"""The live exchange: quotes, matching and the lock (§6, G21–G24)."""

from ..compiling.bits import NONE, toward
from ..compiling.jit import jit
from ..core.board import ALL_SEATS, SEATS
from ..core.turn import Log, report
from ..core.yields import Good
from .accounts import weakest
from .clocks import DECLARATION_SECONDS, MARKET_SECONDS, next_beat, open_phase
from .depot import depot_ask, depot_bid, district_stock, within_bounds
from .events import Event
from .holdings import room, surplus
from .state import District, Market, State
from .words import DEPOT, Phase, Side

MARKET_ORDER = (Good.HARDWARE, Good.COOLANT, Good.POWER, Good.COMPUTE)
QUOTE_STRIDE = 5
SLOW_UNITS = 8
SLOW_INTERVAL, FAST_INTERVAL = 4, 2
REFERENCE_WEIGHT = 20
_NO_ASK = 2**30


@jit
def open_next_market(game: State, log: Log, after: int) -> bool:
    """Declare the first market that follows the good `after`, or NONE, and has any stock."""
    district, due = game.district, after == NONE
    for good in MARKET_ORDER:
        if due and district_stock(district, good) > 0:
            district.market.good = good
            open_phase(district, Phase.DECLARATION, DECLARATION_SECONDS)
            game.turn.deciding = ALL_SEATS
            report(log, Event.MARKET, (good, depot_bid(district, good), depot_ask(district, good)))
            return True
        due = due or good == after
    return False


@jit
def open_trading(game: State) -> None:
    open_phase(game.district, Phase.MARKET, MARKET_SECONDS)
    game.turn.deciding = ALL_SEATS


@jit
def quote(game: State, seat: int, side: int, target: int, quantity: int, protect: int) -> None:
    district, founder, private = game.district, game.district.founders[seat], game.private[seat]
    if founder.side != side:
        withdraw(game, seat)
        founder.side, good = side, district.market.good
        if side == Side.SELL:
            founder.quote = max(target, depot_ask(district, good))
        else:
            founder.quote = min(target, depot_bid(district, good))
    private.target, private.quantity, private.protect = target, quantity, protect


@jit
def withdraw(game: State, seat: int) -> None:
    """Leave any auction."""
    founder, private, market = (
        game.district.founders[seat],
        game.private[seat],
        game.district.market,
    )
    founder.side, founder.quote = Side.OUT, 0
    private.target = private.quantity = private.protect = 0
    if market.buyer == seat or market.seller == seat:
        unlock(market)


@jit
def unlock(market: Market) -> None:
    market.buyer = market.seller = NONE
    market.price = market.run = market.due = 0


@jit
def run_market(game: State, log: Log, ticks: int) -> int:
    """Run until the next beat or the bell, for at most `ticks`. Returns the ticks run."""
    district, start = game.district, game.district.tick
    if district.phase == Phase.DECLARATION:
        district.tick += min(ticks, district.bell - start)
        _move_quotes(game, district.tick - start)
        return district.tick - start
    pause = next_beat(district)
    stop = start + min(ticks, pause - start)
    while district.tick < stop:
        district.tick += 1
        moving = _move_quotes(game, 1)
        quiet = min(_trade_one_tick(game, log, moving), stop)
        if moving:
            _move_quotes(game, quiet - district.tick)
        district.tick = quiet
    if district.tick == pause < district.bell:
        game.turn.deciding = ALL_SEATS
    return district.tick - start


@jit
def _trade_one_tick(game: State, log: Log, moving: bool) -> int:
    """Returns the last tick up to which quotes can only move, unless an order changes."""
    district, market = game.district, game.district.market
    if market.seller != NONE and not _lock_holds(game):
        unlock(market)
    if market.seller == NONE:
        _match(game)
    if market.seller == NONE:
        return district.tick + _ticks_apart(game) if moving else district.bell
    if district.tick >= market.due:
        _transfer_unit(game, log)
        if market.seller == NONE or not _lock_holds(game):
            return district.tick
    return district.tick if moving and _is_leaving_lock(game) else market.due - 1


@jit
def _ticks_apart(game: State) -> int:
    """For how many more ticks no ask can meet a bid, however the quotes move."""
    district, good = game.district, game.district.market.good
    ask = lowest_ask = depot_ask(district, good) if district.depot[good] else _NO_ASK
    bid = highest_bid = depot_bid(district, good)
    for seat in range(SEATS):
        founder, target = district.founders[seat], game.private[seat].target
        if _can_sell(game, seat, _NO_ASK):
            ask, lowest_ask = min(ask, founder.quote), min(lowest_ask, founder.quote, target)
        elif _can_buy(district, seat, 0):
            bid = max(bid, min(founder.quote, founder.cash))
            highest_bid = max(highest_bid, min(max(founder.quote, target), founder.cash))
    if lowest_ask > highest_bid:
        return district.bell
    return max(ask - bid - 1, 0) // (2 * QUOTE_STRIDE)


@jit
def _is_leaving_lock(game: State) -> bool:
    market = game.district.market
    return (market.seller != DEPOT and game.private[market.seller].target > market.price) or (
        market.buyer != DEPOT and game.private[market.buyer].target < market.price
    )


@jit
def _move_quotes(game: State, ticks: int) -> bool:
    """True if any quote has further to go."""
    moving = False
    for seat in range(SEATS):
        founder, target = game.district.founders[seat], game.private[seat].target
        if founder.quote != target:
            founder.quote = toward(founder.quote, target, QUOTE_STRIDE * ticks)
            moving = moving or founder.quote != target
    return moving


@jit
def _can_sell(game: State, trader: int, price: int) -> bool:
    """Whether a trader's ask is at most `price`, and backed by a unit."""
    district, good = game.district, game.district.market.good
    if trader == DEPOT:
        return district.depot[good] > 0 and depot_ask(district, good) <= price
    founder = district.founders[trader]
    if founder.side != Side.SELL or founder.quote > price:
        return False
    protect = game.private[trader].protect
    return (surplus(district, trader, good) if protect else founder.stock[good]) > 0


@jit
def _can_buy(district: District, trader: int, price: int) -> bool:
    """Whether a trader's bid is at least `price`, and backed by cash and room."""
    good = district.market.good
    if trader == DEPOT:
        return depot_bid(district, good) >= price
    founder = district.founders[trader]
    return (
        founder.side == Side.BUY
        and founder.quote >= price
        and founder.cash >= price
        and room(district, trader, good) > 0
    )


@jit
def _lock_holds(game: State) -> bool:
    market = game.district.market
    return _can_sell(game, market.seller, market.price) and _can_buy(
        game.district, market.buyer, market.price
    )


@jit
def _match(game: State) -> None:
    """Lock the best ask with the best bid. Ties go to the weaker founder, and the depot is last."""
    district, market = game.district, game.district.market
    seller, ask = NONE, _NO_ASK
    for place in range(SEATS):
        seat = weakest(district, place)
        if _can_sell(game, seat, ask - 1):
            seller, ask = seat, district.founders[seat].quote
    if _can_sell(game, DEPOT, ask - 1):
        seller, ask = DEPOT, depot_ask(district, market.good)
    if seller == NONE:
        return
    buyer, best = NONE, 0
    for place in range(SEATS):
        seat = weakest(district, place)
        if district.founders[seat].quote > best and _can_buy(district, seat, ask):
            buyer, best = seat, district.founders[seat].quote
    if depot_bid(district, market.good) > best and _can_buy(district, DEPOT, ask):
        buyer = DEPOT
    if buyer != NONE:
        market.buyer, market.seller, market.price, market.due = buyer, seller, ask, district.tick


@jit
def hand_over(district: District, buyer: int, seller: int, price: int, units: int) -> None:
    """Move units of the market's good one way and credits the other."""
    good = district.market.good
    if buyer == DEPOT:
        district.depot[good] += units
        district.founders[seller].tally.sold_to_depot += units
    elif seller == DEPOT:
        district.depot[good] -= units
        district.founders[buyer].tally.bought_from_depot += units
    else:
        district.founders[seller].tally.sold_to_founders += units
        district.founders[buyer].tally.bought_from_founders += units
    if buyer != DEPOT:
        district.founders[buyer].stock[good] += units
        district.founders[buyer].cash -= price * units
    if seller != DEPOT:
        district.founders[seller].stock[good] -= units
        district.founders[seller].cash += price * units


@jit
def _transfer_unit(game: State, log: Log) -> None:
    district, market = game.district, game.district.market
    buyer, seller, price = market.buyer, market.seller, market.price
    hand_over(district, buyer, seller, price, 1)
    report(log, Event.TRADE, (buyer, seller, market.good, price))
    reference = district.price[market.good]
    market.volume += 1
    market.turnover += price
    market.held_turnover += toward(reference, price, reference // 4)
    market.run += 1
    market.due = district.tick + (SLOW_INTERVAL if market.run < SLOW_UNITS else FAST_INTERVAL)
    for trader in (buyer, seller):
        if trader != DEPOT:
            game.private[trader].quantity -= 1
            if game.private[trader].quantity == 0:
                withdraw(game, trader)


@jit
def closing_reference(district: District) -> int:
    """The good's reference if its market closed now."""
    market, opening = district.market, district.price[district.market.good]
    if market.good == Good.COMPUTE:
        return opening
    weighted = REFERENCE_WEIGHT * opening + market.held_turnover
    return within_bounds(market.good, weighted // (REFERENCE_WEIGHT + market.volume))


@jit
def close_market(district: District, log: Log) -> None:
    market, exported = district.market, district.depot[Good.COMPUTE]
    district.price[market.good] = closing_reference(district)
    district.depot[Good.COMPUTE] = 0
    closed = (market.good, market.volume, district.price[market.good], exported)
    report(log, Event.MARKET_CLOSED, closed)
    market.volume = market.turnover = market.held_turnover = 0
