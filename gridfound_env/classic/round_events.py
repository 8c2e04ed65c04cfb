"""The deck of round events, which change the outputs before anyone receives them."""

import numpy as np

from ..compiling.bits import NONE, bit, clamp, members
from ..compiling.jit import jit
from ..core.board import CELLS, COLUMNS, DRY_LAND, ROWS, SEATS, set_of
from ..core.chance import happens, mix, pick, uniform
from ..core.turn import Log, report
from ..core.yields import MAX_OUTPUT
from .charts import tell_computers
from .clocks import rounds_left
from .events import Event
from .fortune import round_luck
from .holdings import destroy_mule, installed, random_mountain
from .state import DECK, Colony, State
from .words import STORE, Card, Good, Level, Luck

COPIES = np.array([3, 2, 3, 3, 3, 2, 2, 2])
# A mountain here can slide either way without leaving the map or reaching the river.
LOOSE_GROUND = set_of(cell for cell in range(CELLS) if cell % COLUMNS in (1, 2, 6, 7))


@jit
def draw_card(game: State) -> int:
    colony, cards = game.colony, 0
    if rounds_left(colony) == 0:
        return Card.SHIP_RETURN
    for card in range(DECK):
        cards += colony.deck[card]
    left, card = uniform(round_luck(game, Luck.CARD), 1, cards), 0
    while left > colony.deck[card]:
        left -= colony.deck[card]
        card += 1
    colony.deck[card] -= 1
    return card


@jit
def play_card(game: State, log: Log, card: int) -> None:
    colony, ledger = game.colony, game.colony.ledger
    word = round_luck(game, Luck.STRIKE)
    leaders = colony.players[colony.by_rank[0]].land | colony.players[colony.by_rank[1]].land
    ledger.card = card
    if card == Card.PEST:
        _pest(colony, word, leaders)
    elif card == Card.PIRATES:
        _pirates(colony, log)
    elif card == Card.ACID_RAIN:
        _acid_rain(colony, uniform(word, 0, ROWS - 1))
    elif card == Card.QUAKE:
        _quake(colony, log, word)
    elif card == Card.SUNSPOTS:
        _change_output(colony, colony.sites[Good.ENERGY], 3)
    elif card == Card.METEOR:
        _meteor(game, log, word)
    elif card == Card.RADIATION:
        ledger.struck = pick(word, leaders & installed(colony))
        if ledger.struck != NONE:
            destroy_mule(colony, log, ledger.struck)
    elif card == Card.STORE_FIRE:
        for good in range(Good.CRYSTITE):
            _empty_store(colony, log, good)
    report(log, Event.INCIDENT, (card, ledger.struck, ledger.moved_to))


@jit
def _change_output(colony: Colony, plots: int, change: int) -> None:
    output = colony.ledger.output
    for plot in members(plots):
        output[plot] = clamp(int(output[plot]) + change, 0, MAX_OUTPUT)


@jit
def _empty_store(colony: Colony, log: Log, good: int) -> None:
    report(log, Event.LOST_GOODS, (STORE, good, colony.store[good]))
    colony.store[good] = 0


@jit
def _pest(colony: Colony, word: int, leaders: int) -> None:
    ledger, crops = colony.ledger, 0
    for plot in members(leaders & colony.sites[Good.FOOD]):
        crops |= bit(plot) if ledger.output[plot] else 0
    ledger.struck = pick(word, crops)
    if ledger.struck != NONE:
        ledger.output[ledger.struck] = 0


@jit
def _pirates(colony: Colony, log: Log) -> None:
    loot = Good.CRYSTITE if colony.level == Level.TOURNAMENT else Good.SMITHORE
    _change_output(colony, colony.sites[loot], -MAX_OUTPUT)
    for seat in range(SEATS):
        report(log, Event.LOST_GOODS, (seat, loot, colony.players[seat].stock[loot]))
        colony.players[seat].stock[loot] = 0
    if loot == Good.SMITHORE:
        _empty_store(colony, log, loot)


@jit
def _acid_rain(colony: Colony, row: int) -> None:
    colony.ledger.struck = row * COLUMNS
    storm = (bit(COLUMNS) - 1) << row * COLUMNS
    _change_output(colony, colony.sites[Good.FOOD] & storm, 4)
    _change_output(colony, colony.sites[Good.ENERGY] & storm, -2)
    _change_output(colony, colony.sites[Good.FOOD] & ~storm, 1)
    _change_output(colony, colony.sites[Good.ENERGY] & ~storm, -1)


@jit
def _quake(colony: Colony, log: Log, word: int) -> None:
    ledger = colony.ledger
    for plot in members(colony.sites[Good.SMITHORE] | colony.sites[Good.CRYSTITE]):
        ledger.output[plot] //= 2
    source = random_mountain(colony, word, LOOSE_GROUND)
    if source == NONE or happens(mix(word, 0), 1, 2):
        return
    destination = source + (1 if happens(mix(word, 1), 1, 2) else -1)
    colony.mountains[source] -= 1
    colony.mountains[destination] += 1
    colony.mountainous |= bit(destination)
    if colony.mountains[source] == 0:
        colony.mountainous &= ~bit(source)
    destroy_mule(colony, log, source)
    destroy_mule(colony, log, destination)
    ledger.struck, ledger.moved_to = source, destination


@jit
def _meteor(game: State, log: Log, word: int) -> None:
    """It spares the grades above 2: the centres of deposits, and an earlier crater."""
    colony = game.colony
    plot = pick(word, DRY_LAND & ~game.secrets.deposits & ~colony.craters)
    colony.craters |= bit(plot)
    colony.ledger.struck = plot
    tell_computers(game, plot)
    destroy_mule(colony, log, plot)
