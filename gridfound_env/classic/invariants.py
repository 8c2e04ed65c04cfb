"""What is true of every game. A loaded record must pass, since the rules rely on all of it."""

from ..compiling.bits import NONE, bit, count, has
from ..compiling.jit import Code, jit
from ..core.board import (
    CANAL,
    CANAL_COLUMN,
    CELLS,
    COLUMNS,
    DRY_LAND,
    MAX_GRADE,
    PARCELS,
    PEAKS,
    ROWS,
    SEATS,
    cells_of_grade,
)
from ..core.turn import command
from ..core.yields import GOODS
from .bids import START_NOTCH, bid_of
from .clocks import AUCTION_ATU, DECLARATION_ATU, rounds_left, ticks_per_atu
from .commands import rule_refusal
from .floor import BUYER_START, SELLER_START, is_trading
from .holdings import installed, owner_of
from .land import LOWEST_OPENING
from .refusals import Refusal
from .round_events import COPIES
from .state import DECK, MAX_PTU, Colony, State
from .store import BEGINNER_MULES, TOP_NOTCH, opening_low, price_at
from .turns import turn_seat
from .words import CRATER_GRADE, MAX_PRICE, STORE, Card, Do, Good, Level, Phase, Side

# The store's bid for food or energy is 15 under a price that is at least 25.
LOWEST_PRICE = 10


class Fault(Code):
    NONE = 0
    CLOCK = 1
    RANKS = 2
    LAND = 3
    GRADES = 4
    STOCKS = 5
    DECK = 6
    TURN = 7
    GRANT = 8
    LOT = 9
    SHIFT = 10
    ORDERS = 11


FAULTS: dict[int, str] = {
    Fault.CLOCK: "the round, phase and clock disagree",
    Fault.RANKS: "the ranks are not an order of the four players",
    Fault.LAND: "the plots, mountains and mules do not fit the map",
    Fault.GRADES: "the known crystite grades disagree with the map",
    Fault.STOCKS: "a stock, price or output is impossible",
    Fault.DECK: "the round events left do not fit the round",
    Fault.TURN: "the wrong players are to act",
    Fault.GRANT: "the grant's cursor is impossible",
    Fault.LOT: "the land auction is impossible",
    Fault.SHIFT: "the job or the wampus is impossible",
    Fault.ORDERS: "a quote, lock or sealed choice is impossible",
}


@jit
def fault(game: State) -> int:
    colony = game.colony
    if not _clock_holds(game):
        return Fault.CLOCK
    for rank in range(SEATS):
        if colony.players[colony.by_rank[rank]].rank != rank:
            return Fault.RANKS
    if not (_land_holds(colony) and _mountains_hold(colony)):
        return Fault.LAND
    if not _grades_hold(game):
        return Fault.GRADES
    if not _stocks_hold(colony):
        return Fault.STOCKS
    if not _deck_holds(colony):
        return Fault.DECK
    if not _turn_holds(game):
        return Fault.TURN
    if not _grant_holds(game):
        return Fault.GRANT
    if not _lot_holds(colony):
        return Fault.LOT
    if not _shift_holds(game):
        return Fault.SHIFT
    for seat in range(SEATS):
        if not (_place_holds(colony, seat) and _choice_holds(game, seat)):
            return Fault.ORDERS
    return Fault.NONE if _market_holds(colony) else Fault.ORDERS


@jit
def _clock_holds(game: State) -> bool:
    colony, phase = game.colony, game.colony.phase
    bell = 1 if phase == Phase.GRANT else 0
    if phase == Phase.SHIFT:
        bell = min(colony.bell, MAX_PTU)
    elif phase == Phase.LAND_AUCTION or is_trading(colony):
        atu = DECLARATION_ATU if phase == Phase.DECLARATION else AUCTION_ATU
        bell = atu * ticks_per_atu(colony)
    finished = rounds_left(colony) == 0 or colony.failed != 0
    return (
        colony.round_number >= 1
        and rounds_left(colony) >= 0
        and colony.tick <= colony.bell == bell
        and (phase == Phase.OVER) == (game.turn.over != 0)
        and (not colony.failed if phase < Phase.ACCOUNT else (phase == Phase.OVER) == finished)
    )


@jit
def _land_holds(colony: Colony) -> bool:
    placed, built = colony.free, 0
    for seat in range(SEATS):
        if placed & colony.players[seat].land or built & colony.sites[seat]:
            return False
        placed |= colony.players[seat].land
        built |= colony.sites[seat]
    return (
        placed == PARCELS
        and (built | colony.listed) & (colony.free | ~PARCELS) == 0
        and (colony.sites[Good.SMITHORE] | colony.sites[Good.CRYSTITE]) & CANAL == 0
        and (colony.level == Level.TOURNAMENT or colony.sites[Good.CRYSTITE] == 0)
    )


@jit
def _mountains_hold(colony: Colony) -> bool:
    """Each row has four, with at least one on each bank."""
    mountainous = 0
    for row in range(ROWS):
        left, total = 0, 0
        for column in range(COLUMNS):
            mountains = int(colony.mountains[row * COLUMNS + column])
            mountainous |= bit(row * COLUMNS + column) if mountains else 0
            left += mountains if column < CANAL_COLUMN else 0
            total += mountains
        if total != 4 or not 0 < left < total:
            return False
    return mountainous == colony.mountainous & DRY_LAND == colony.mountainous


@jit
def _grades_hold(game: State) -> bool:
    colony, secrets = game.colony, game.secrets
    public = colony.craters
    for grade in range(MAX_GRADE + 1):
        cells = cells_of_grade(secrets.deposits, grade) & DRY_LAND
        public |= colony.revealed[grade]
        if colony.revealed[grade] & ~cells:
            return False
        for cell in range(CELLS):
            if grade and has(cells, cell) != (secrets.grade[cell] == grade):
                return False
        for seat in range(SEATS):
            assayed = colony.players[seat].assayed
            if game.private[seat].grades[grade] != assayed & cells or assayed & ~DRY_LAND:
                return False
    for level in range(CRATER_GRADE):
        if secrets.minds.chart[level + 1] & ~secrets.minds.chart[level]:
            return False
    return (
        count(secrets.deposits) == PEAKS
        and colony.craters & (secrets.deposits | ~DRY_LAND) == 0
        and count(colony.craters) == COPIES[Card.METEOR] - colony.deck[Card.METEOR]
        and colony.sites[Good.CRYSTITE] & ~public == 0
    )


@jit
def _stocks_hold(colony: Colony) -> bool:
    for good in range(GOODS):
        due = _is_still_to_trade(colony, good)
        low = opening_low(colony, good) if due else colony.price[good]
        if low < LOWEST_PRICE or colony.store[good] < 0:
            return False
        for seat in range(SEATS):
            player = colony.players[seat]
            if player.stock[good] < 0 or player.cash < 0:
                return False
            if player.output[good] and not due:
                return False
    return 0 <= colony.mules <= BEGINNER_MULES + CELLS - count(installed(colony))


@jit
def _is_still_to_trade(colony: Colony, good: int) -> bool:
    """Markets go round the goods from smithore, which is the third."""
    later = (good + 2) % GOODS > (colony.market.good + 2) % GOODS
    return colony.phase == Phase.PRODUCTION or (is_trading(colony) and later)


@jit
def _deck_holds(colony: Colony) -> bool:
    drawn = 0
    for card in range(DECK):
        if colony.deck[card] > COPIES[card]:
            return False
        drawn += COPIES[card] - colony.deck[card]
    produced = is_trading(colony) or colony.phase >= Phase.PRODUCTION
    this_round = 1 if produced and rounds_left(colony) else 0
    return drawn == colony.round_number - 1 + this_round and produced == (
        colony.ledger.card != NONE
    )


@jit
def _turn_holds(game: State) -> bool:
    colony, deciding = game.colony, game.turn.deciding
    if deciding & colony.sealed or (colony.sealed and not deciding):
        return False
    if deciding and colony.tick == colony.bell:
        return False
    if colony.phase == Phase.SHIFT or colony.phase == Phase.HANDOFF:
        due = turn_seat(colony, colony.turn)
        return colony.active == due and deciding & ~bit(due) == 0 and not colony.sealed
    return colony.active == NONE


@jit
def _grant_holds(game: State) -> bool:
    colony, grant = game.colony, game.colony.grant
    if colony.phase != Phase.GRANT:
        return grant.ahead == 0 and grant.rest == 0 and grant.served == 0
    for seat in range(SEATS):
        target = game.private[seat].plot
        if target != NONE and (has(grant.served, seat) or not has(grant.ahead, target)):
            return False
    asked = game.turn.deciding | colony.sealed
    running = grant.ahead != 0 or (not asked and (grant.rest != 0 or colony.tick == colony.bell))
    return running and grant.ahead & ~colony.free == 0 and asked & grant.served == 0


@jit
def _lot_holds(colony: Colony) -> bool:
    lot = colony.lot
    if lot.set_total > lot.set_size * MAX_PRICE:
        return False
    if colony.phase != Phase.LAND_AUCTION:
        return lot.plot == NONE and lot.seller == NONE and lot.leader == NONE
    return (
        lot.plot != NONE
        and has(PARCELS & ~colony.listed, lot.plot)
        and lot.seller == owner_of(colony, lot.plot)
        and lot.opening >= LOWEST_OPENING
        and (lot.leader == NONE or colony.players[lot.leader].notch >= 0)
    )


@jit
def _shift_holds(game: State) -> bool:
    colony, shift, lair = game.colony, game.colony.shift, game.secrets.wampus.lair
    for seat in range(SEATS):
        private = game.private[seat]
        picking = colony.phase == Phase.SHIFT and has(game.turn.deciding, seat)
        if private.plot != NONE and not picking and colony.phase != Phase.GRANT:
            return False
        if private.moving and not (picking and private.plot != NONE):
            return False
    if colony.phase != Phase.SHIFT:
        return shift.job == Do.PASS and shift.ends == 0 and shift.wampus == NONE
    if Do.PASS < shift.job < Do.PUB and (shift.plot == NONE or shift.ends <= shift.started):
        return False
    if shift.job == Do.MOVE and shift.destination == NONE:
        return False
    if not colony.players[colony.active].computer and (lair == NONE or shift.wampus_seen == NONE):
        return False
    if game.turn.deciding:
        return colony.tick == shift.ends
    return shift.started <= colony.tick and (colony.tick < shift.ends or colony.tick == colony.bell)


@jit
def _place_holds(colony: Colony, seat: int) -> bool:
    player, notch = colony.players[seat], colony.players[seat].notch
    if colony.phase == Phase.LAND_AUCTION:
        if seat == colony.lot.seller:
            return player.side == Side.SELL and notch == START_NOTCH and not player.computer
        covered = notch == START_NOTCH or bid_of(colony, seat) <= min(player.cash, MAX_PRICE)
        return player.side == Side.BUY and covered
    if not is_trading(colony):
        return player.side == Side.OUT
    if player.side == Side.SELL:
        return 0 <= notch <= SELLER_START
    covered = notch == BUYER_START or price_at(colony, notch) <= player.cash
    return player.side == Side.BUY and BUYER_START <= notch <= TOP_NOTCH and covered


@jit
def _choice_holds(game: State, seat: int) -> bool:
    private, choice = game.private[seat], game.private[seat].choice
    if choice.kind == Do.PASS:
        return True
    if not has(game.colony.sealed, seat) or (choice.kind == Do.CLAIM and choice.subject == NONE):
        return False
    order = command(choice.kind, choice.subject, choice.price, choice.quantity, choice.option)
    return rule_refusal(game.colony, private, seat, order) == Refusal.NONE


@jit
def _market_holds(colony: Colony) -> bool:
    market = colony.market
    if (
        is_trading(colony)
        and not LOWEST_PRICE <= market.low <= price_at(colony, TOP_NOTCH) <= MAX_PRICE
    ):
        return False
    if not LOWEST_PRICE * market.volume <= market.turnover <= MAX_PRICE * int(market.volume):
        return False
    if market.buyer == NONE or market.seller == NONE:
        return market.buyer == market.seller
    return (
        colony.phase == Phase.MARKET
        and colony.tick < colony.bell
        and market.buyer != market.seller
        and market.low <= market.price <= price_at(colony, TOP_NOTCH)
        and (market.buyer == STORE or colony.players[market.buyer].side == Side.BUY)
        and (market.seller == STORE or colony.players[market.seller].side == Side.SELL)
    )
