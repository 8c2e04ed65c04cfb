"""The luck with which a turn may begin. Each event happens once a game, the gift package aside."""

import numpy as np

from ..compiling.bits import NONE, bit, count, members
from ..compiling.jit import jit
from ..core.board import set_of
from ..core.chance import happens, pick
from ..core.turn import Log, report
from .clocks import tier
from .events import Event
from .fortune import round_luck
from .holdings import destroy_mule, mules_of, sites_of
from .state import Colony, State
from .words import MAX_STOCK, Good, Luck, PlayerEvent

GOOD_EVENTS = set_of(range(PlayerEvent.GIFT_PACKAGE, PlayerEvent.FOOD_LOSS))
BAD_EVENTS = set_of(range(PlayerEvent.FOOD_LOSS, len(PlayerEvent)))
NEED_A_MULE = set_of((PlayerEvent.MULE_PRIZE_1, PlayerEvent.MULE_PRIZE_2, PlayerEvent.REPAIR_MULE))
STAKE = 25
# Cash, in stakes times the tier.
STAKES = np.zeros(len(PlayerEvent), np.int64)
STAKES[PlayerEvent.MULE_PRIZE_1 : PlayerEvent.PLOT_GIFT] = 2, 4, 2, 4, 8, 2, 3, 6, 4, 2
STAKES[PlayerEvent.REPAIR_MULE : PlayerEvent.PLOT_LOSS] = -3, -2, -1, -6, -4, -4, -4


@jit
def _times(colony: Colony, seat: int, event: int) -> int:
    """Three events pay or charge for each mule of a kind."""
    if event == PlayerEvent.FOOD_GRANT:
        return count(sites_of(colony, seat, Good.FOOD))
    if event == PlayerEvent.REPAIR_ENERGY:
        return count(sites_of(colony, seat, Good.ENERGY))
    if event == PlayerEvent.REPAIR_MINING:
        return count(sites_of(colony, seat, Good.SMITHORE) | sites_of(colony, seat, Good.CRYSTITE))
    return 1


@jit
def eligible_events(colony: Colony, seat: int) -> int:
    player = colony.players[seat]
    events = (GOOD_EVENTS if player.rank > 0 else 0) | (BAD_EVENTS if player.rank < 2 else 0)
    events &= ~colony.used_events
    for event in members(events):
        if _times(colony, seat, event) == 0:
            events &= ~bit(event)
    if not mules_of(colony, seat):
        events &= ~NEED_A_MULE
    if not colony.free:
        events &= ~bit(PlayerEvent.PLOT_GIFT)
    if not player.land:
        events &= ~bit(PlayerEvent.PLOT_LOSS)
    return events


@jit
def draw_player_event(game: State, seat: int) -> int:
    colony = game.colony
    if not happens(round_luck(game, Luck.PLAYER_EVENT, seat, 0), 275, 1000):
        return PlayerEvent.NONE
    event = pick(round_luck(game, Luck.PLAYER_EVENT, seat, 1), eligible_events(colony, seat))
    if event == NONE:
        return PlayerEvent.NONE
    starving = colony.players[seat].stock[Good.FOOD] == 0 and colony.players[seat].rank > 0
    return PlayerEvent.GIFT_PACKAGE if starving else event


@jit
def apply_player_event(game: State, log: Log, seat: int, event: int) -> None:
    """A cost that cannot be paid in full cancels the event."""
    colony, player = game.colony, game.colony.players[seat]
    cash = STAKES[event] * STAKE * tier(colony) * _times(colony, seat, event)
    if event == PlayerEvent.NONE or player.cash + cash < 0:
        return
    colony.used_events |= bit(event)
    colony.shift.event, colony.shift.event_cash = event, cash
    player.cash += cash
    food, energy, smithore, plot = 0, 0, 0, NONE
    if event == PlayerEvent.GIFT_PACKAGE:
        food, energy = _give(colony, seat, Good.FOOD, 3), _give(colony, seat, Good.ENERGY, 2)
    elif event == PlayerEvent.GIFT_SMITHORE:
        smithore = _give(colony, seat, Good.SMITHORE, 2)
    elif event == PlayerEvent.FOOD_LOSS:
        held = player.stock[Good.FOOD]
        food = _give(colony, seat, Good.FOOD, held // 2 - held)
    elif event == PlayerEvent.PLOT_GIFT:
        plot = pick(round_luck(game, Luck.PLAYER_EVENT, seat, 2), colony.free)
        colony.free &= ~bit(plot)
        player.land |= bit(plot)
    elif event == PlayerEvent.PLOT_LOSS:
        plot = _lose_last_plot(colony, log, seat)
    colony.shift.plot = plot
    report(log, Event.PERSONAL_EVENT, (seat, event, cash, food, energy, smithore, plot))


@jit
def _give(colony: Colony, seat: int, good: int, units: int) -> int:
    stock = colony.players[seat].stock
    units = min(units, MAX_STOCK - stock[good])
    stock[good] += units
    return units


@jit
def _lose_last_plot(colony: Colony, log: Log, seat: int) -> int:
    last = NONE
    for plot in members(colony.players[seat].land):
        last = plot
    destroy_mule(colony, log, last)
    colony.players[seat].land &= ~bit(last)
    colony.listed &= ~bit(last)
    colony.free |= bit(last)
    return last
