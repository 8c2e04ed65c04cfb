"""Land auctions: first of the plots that players listed, then of the colony's."""

from ..compiling.bits import NONE, bit, clamp, has, lowest
from ..compiling.jit import jit
from ..core.board import SEATS
from ..core.chance import pick
from ..core.turn import Log, report
from .bids import BID_NOTCH, START_NOTCH, bid_of, nearest_rival
from .clocks import AUCTION_ATU, open_auction, spend_step
from .computer.land import bid_stride, set_limits
from .events import Event
from .fortune import round_luck, variation
from .holdings import computers, owner_of, worst
from .state import Colony, State
from .words import MAX_PRICE, Level, Luck, Phase, Side

FIRST_OPENING = 160
LOWEST_OPENING = 52
DISCOUNT = 60
OPENING_STRIDE = 16


@jit
def plots_for_sale(word: int, level: int) -> int:
    return 0 if level == Level.BEGINNER else max(1 + variation(word, level), 0)


@jit
def next_opening(colony: Colony, new_set: bool) -> int:
    lot = colony.lot
    if lot.set_size == 0:
        return FIRST_OPENING
    closing = lot.set_total // lot.set_size if new_set else lot.last_closing
    return max(closing - DISCOUNT, LOWEST_OPENING)


@jit
def open_next_lot(game: State, log: Log, after_resale: bool) -> bool:
    """Put up the next plot, if there is one. `after_resale`: a player's plot was just auctioned."""
    colony, lot = game.colony, game.colony.lot
    if colony.listed:
        plot, new_set = lowest(colony.listed), not after_resale
        colony.listed &= ~bit(plot)
    else:
        due = plots_for_sale(round_luck(game, Luck.LOTS), colony.level)
        if lot.offered >= due or not colony.free:
            return False
        plot = pick(round_luck(game, Luck.LOT, lot.offered), colony.free)
        new_set = lot.offered == 0
        lot.offered += 1
    lot.plot, lot.seller, lot.opening = plot, owner_of(colony, plot), next_opening(colony, new_set)
    if new_set:
        lot.set_size = lot.set_total = 0
    open_auction(colony, Phase.LAND_AUCTION, AUCTION_ATU)
    for seat in range(SEATS):
        colony.players[seat].side = Side.SELL if seat == lot.seller else Side.BUY
    _send_to_start(colony)
    set_limits(game)
    game.turn.deciding = _interested(colony) | computers(colony)
    report(log, Event.LOT, (plot, lot.opening, lot.seller))
    return True


@jit
def _send_to_start(colony: Colony) -> None:
    colony.lot.leader = NONE
    for seat in range(SEATS):
        colony.players[seat].notch, colony.players[seat].stride = START_NOTCH, 0


@jit
def _interested(colony: Colony) -> int:
    """The seller, and everyone who could pay the opening price."""
    seats = 0
    for seat in range(SEATS):
        if seat == colony.lot.seller or colony.players[seat].cash >= colony.lot.opening:
            seats |= bit(seat)
    return seats


@jit
def step_land(game: State) -> None:
    colony, ups, downs = game.colony, 0, 0
    resale = colony.lot.seller != NONE
    if resale and _move_opening(game):
        _send_to_start(colony)
        set_limits(game)
    else:
        # All choose their step before any takes it.
        for seat in range(SEATS):
            stride = _stride(game, seat)
            ups |= bit(seat) if stride > 0 else 0
            downs |= bit(seat) if stride < 0 else 0
        for seat in range(SEATS):
            player = colony.players[seat]
            player.stride = 1 if has(ups, seat) else -1 if has(downs, seat) else 0
            player.notch += player.stride
        _find_leader(colony)
    colony.steps += 1
    if spend_step(colony, resale or ups | downs != 0):
        game.turn.deciding = _interested(colony) & ~computers(colony)


@jit
def _move_opening(game: State) -> bool:
    """The seller walks the opening price toward its target, and never past it."""
    lot = game.colony.lot
    target, before = game.private[lot.seller].target, lot.opening
    if target >= before + OPENING_STRIDE:
        lot.opening += OPENING_STRIDE
    elif 0 < target <= max(before - OPENING_STRIDE, LOWEST_OPENING):
        lot.opening = max(before - OPENING_STRIDE, LOWEST_OPENING)
    return lot.opening != before


@jit
def _stride(game: State, seat: int) -> int:
    colony, player = game.colony, game.colony.players[seat]
    if seat == colony.lot.seller:
        return 0
    stride = bid_stride(game, seat) if player.computer else _walk(game, seat)
    if stride > 0:
        return 1 if bid_of(colony, seat) + BID_NOTCH <= min(player.cash, MAX_PRICE) else 0
    return stride if player.notch > START_NOTCH else 0


@jit
def _walk(game: State, seat: int) -> int:
    """A person's step toward the target that it named."""
    colony, private = game.colony, game.private[seat]
    stride = clamp((private.target - bid_of(colony, seat)) // BID_NOTCH, -1, 1)
    safe = colony.lot.leader == seat and nearest_rival(colony, seat) > 1
    return min(stride, 0) if private.contest and safe else stride


@jit
def _find_leader(colony: Colony) -> None:
    """The leader keeps the lead on a tie. Other ties go to the worst rank."""
    leader = colony.lot.leader
    if leader != NONE and colony.players[leader].notch < 0:
        leader = NONE
    highest = -1 if leader == NONE else colony.players[leader].notch
    for place in range(SEATS):
        seat = worst(colony, place)
        if colony.players[seat].notch > highest:
            leader, highest = seat, colony.players[seat].notch
    colony.lot.leader = leader


@jit
def close_lot(colony: Colony, log: Log) -> bool:
    """False if a plot of the colony's went unsold, which ends the round's auctions."""
    lot = colony.lot
    plot, seller, buyer = lot.plot, lot.seller, lot.leader
    price = lot.opening // 2 + LOWEST_OPENING if buyer == NONE else bid_of(colony, buyer)
    lot.last_closing = price
    lot.set_size += 1
    lot.set_total += price
    lot.plot = lot.seller = lot.leader = NONE
    lot.opening = 0
    if buyer == NONE:
        report(log, Event.UNSOLD, (plot,))
        return seller != NONE
    winner = colony.players[buyer]
    winner.cash -= price
    winner.land |= bit(plot)
    winner.tally.land_bought += 1
    winner.tally.land_spent += price
    if seller == NONE:
        colony.free &= ~bit(plot)
    else:
        colony.players[seller].cash += price
        colony.players[seller].land &= ~bit(plot)
    report(log, Event.LAND_SALE, (plot, buyer, seller, price))
    return True
