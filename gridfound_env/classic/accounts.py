"""The summary: scores, ranks, shortages, failure and the colony's rating."""

from ..compiling.bits import count
from ..compiling.jit import jit
from ..core.board import SEATS
from ..core.chance import uniform
from ..core.regulation import Facts
from ..core.rewards import Standing
from ..core.turn import Log, report
from ..core.yields import GOODS, OUTFIT_FEE
from .events import Event
from .fortune import round_luck
from .holdings import colony_stock, consumers, food_need, sites_of
from .state import Colony, State
from .store import mule_demand
from .words import MAX_ROUNDS, Good, Level, Luck

PLOT_VALUE = 500
MULE_VALUE = 35
RATING_BAND = 20_000
TOP_RATING = 6
SUCCESS = 3


@jit
def goods_value(colony: Colony, seat: int) -> int:
    value = 0
    for good in range(GOODS):
        value += colony.players[seat].stock[good] * colony.price[good]
    return value


@jit
def mules_value(colony: Colony, seat: int) -> int:
    value = 0
    for good in range(GOODS):
        value += count(sites_of(colony, seat, good)) * (OUTFIT_FEE[good] + MULE_VALUE)
    return value


@jit
def score(colony: Colony, seat: int) -> int:
    player = colony.players[seat]
    land = PLOT_VALUE * count(player.land)
    return player.cash + land + mules_value(colony, seat) + goods_value(colony, seat)


@jit
def rating(total: int) -> int:
    return min(TOP_RATING, total // RATING_BAND)


@jit
def _merit(game: State, seat: int) -> int:
    """The score, with ties broken at random."""
    word = round_luck(game, Luck.RANK, seat)
    return int(score(game.colony, seat)) << 24 | uniform(word, 0, 2**22 - 1) << 2 | seat


@jit
def _rank_players(game: State) -> None:
    merits = (_merit(game, 0), _merit(game, 1), _merit(game, 2), _merit(game, 3))
    for seat in range(SEATS):
        rank = 0
        for rival in range(SEATS):
            rank += 1 if merits[rival] > merits[seat] else 0
        game.colony.players[seat].rank = rank
        game.colony.by_rank[rank] = seat


@jit
def _has_run_out(colony: Colony, good: int) -> bool:
    return colony.sites[good] == 0 and colony_stock(colony, good) == 0


@jit
def summarise(game: State, log: Log) -> None:
    colony, total = game.colony, 0
    _rank_players(game)
    mouths = SEATS * food_need(colony.round_number + 1)
    colony.shortage[Good.FOOD] = colony_stock(colony, Good.FOOD) < mouths
    colony.shortage[Good.ENERGY] = colony_stock(colony, Good.ENERGY) < count(consumers(colony))
    colony.shortage[Good.SMITHORE] = colony.mules < mule_demand(colony)
    if colony.round_number == 0:
        return
    if colony.round_number < MAX_ROUNDS:
        colony.failed = _has_run_out(colony, Good.FOOD) or _has_run_out(colony, Good.ENERGY)
    account = game.history[colony.round_number - 1]
    for seat in range(SEATS):
        account.score[seat] = score(colony, seat)
        total += account.score[seat]
    for good in range(GOODS):
        account.price[good] = colony.price[good]
    report(log, Event.ACCOUNT, (colony.round_number, total))


@jit
def succeeds(colony: Colony, total: int) -> bool:
    """A beginner colony has no rating, so it need only last."""
    return not colony.failed and (colony.level == Level.BEGINNER or rating(total) >= SUCCESS)


@jit
def write_standing(game: State, standing: Standing) -> None:
    colony, total, leader = game.colony, 0, game.colony.by_rank[0]
    for rank in range(SEATS):
        seat = colony.by_rank[rank]
        tally = colony.players[seat].tally
        standing.shortages[seat] = tally.coolant_shortage + tally.power_shortage
        standing.valuation[seat] = score(colony, seat)
        total += standing.valuation[seat]
        if standing.valuation[seat] > standing.valuation[leader]:
            leader = seat
    standing.leader = leader
    standing.reliability = 0 if colony.failed else 100
    standing.certified = 1 if game.turn.over and succeeds(colony, total) else 0


@jit
def write_facts(game: State, seat: int, facts: Facts) -> None:
    colony, player = game.colony, game.colony.players[seat]
    facts.valuation, facts.cash = score(colony, seat), player.cash
    facts.shortages = player.tally.coolant_shortage + player.tally.power_shortage
    facts.parcels = count(player.land)
    for good in range(GOODS):
        facts.sites[good] = count(sites_of(colony, seat, good))
        facts.stock[good] = player.stock[good]
    facts.reliability, facts.quarter = 100, colony.round_number


@jit
def pay(game: State, log: Log, seat: int, amount: int) -> None:
    game.colony.players[seat].cash += amount
    report(log, Event.TRANSFER, (seat, amount))
