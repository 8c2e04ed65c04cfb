"""Each mule's output, and the stock update that brings it in."""

from ..compiling.bits import NONE, clamp, count, has, members
from ..compiling.jit import jit
from ..core.board import CELLS, SEATS
from ..core.turn import Log, report
from ..core.yields import GOODS, MAX_OUTPUT, power_cuts, spoilage
from .clocks import open_phase
from .events import Event
from .fortune import round_luck, variation
from .holdings import capacity, consumers, sites_of, use_of
from .round_events import draw_card, play_card
from .state import Colony, State
from .store import update_prices
from .words import MAX_STOCK, Good, Luck, Phase

ORE_LIMIT = 50


@jit
def produce(game: State, log: Log) -> None:
    open_phase(game.colony, Phase.PRODUCTION, 0)
    run_mules(game)
    play_card(game, log, draw_card(game))
    collect_output(game.colony, log)
    update_prices(game)


@jit
def run_mules(game: State) -> None:
    colony, ledger = game.colony, game.colony.ledger
    ledger.unpowered, ledger.struck, ledger.moved_to = 0, NONE, NONE
    for cell in range(CELLS):
        ledger.output[cell] = 0
    for seat in range(SEATS):
        player, word = colony.players[seat], round_luck(game, Luck.POWER_CUTS)
        cuts = power_cuts(word, player.land & consumers(colony), player.stock[Good.ENERGY])
        ledger.unpowered |= cuts
        player.tally.power_shortage += count(cuts)
        for good in range(GOODS):
            sites = sites_of(colony, seat, good)
            for plot in members(sites & ~cuts):
                swing = variation(round_luck(game, Luck.VARIATION, plot), colony.level)
                output = capacity(colony, sites, plot, good) + swing
                ledger.output[plot] = clamp(output, 0, MAX_OUTPUT)


@jit
def collect_output(colony: Colony, log: Log) -> None:
    for seat in range(SEATS):
        for good in range(GOODS):
            for plot in members(sites_of(colony, seat, good)):
                output = int(colony.ledger.output[plot])
                colony.players[seat].output[good] += output
                powered = 0 if has(colony.ledger.unpowered, plot) else 1
                report(log, Event.SITE, (seat, plot, good, powered, output))


@jit
def spoiled(good: int, stock: int) -> int:
    return spoilage(good, stock) if good <= Good.ENERGY else max(stock - ORE_LIMIT, 0)


@jit
def update_stocks(colony: Colony, log: Log, good: int) -> None:
    """Use, then spoilage, then this round's output."""
    for seat in range(SEATS):
        player, need = colony.players[seat], use_of(colony, seat, good)
        player.used = min(need, player.stock[good])
        if good == Good.FOOD:
            player.tally.coolant_shortage += need - player.used
        player.spoiled = spoiled(good, player.stock[good] - player.used)
        kept = player.stock[good] - player.used - player.spoiled
        player.made = min(player.output[good], MAX_STOCK - kept)
        player.stock[good], player.output[good] = kept + player.made, 0
        report(log, Event.UPKEEP, (seat, good, player.used, player.spoiled, player.made))
