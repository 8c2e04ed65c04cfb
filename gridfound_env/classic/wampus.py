"""The wampus, which shows itself on the mountains in a person's turn."""

from ..compiling.bits import NONE
from ..compiling.jit import jit
from ..core.board import ALL_CELLS
from ..core.chance import happens, mix, uniform
from ..core.turn import Log, report
from .clocks import tier
from .events import Event
from .fortune import round_luck
from .holdings import random_mountain
from .state import Colony, State
from .words import Do, Luck, PlayerEvent

BOUNTY = 100
MOVING_PTU = 2


@jit
def first_showing(waited_btu: int, after_event: bool) -> int:
    """The PTU at which it first shows: later for a player who was slow to start the turn."""
    return max(min(waited_btu, 255) - (100 if after_event else 0), 0) // 4


@jit
def wake_wampus(game: State, log: Log) -> None:
    """A turn here starts without a wait."""
    colony, wampus = game.colony, game.secrets.wampus
    word = round_luck(game, Luck.WAMPUS, colony.active, 255)
    wampus.lair, wampus.showing = random_mountain(colony, word, ALL_CELLS), 0
    wampus.until = first_showing(0, colony.shift.event != PlayerEvent.NONE)
    watch_wampus(game, log)


@jit
def _stir(game: State) -> None:
    colony, wampus = game.colony, game.secrets.wampus
    word = round_luck(game, Luck.WAMPUS, colony.active, colony.tick)
    wampus.showing = 1 - wampus.showing
    if wampus.showing:
        wampus.until = colony.tick + uniform(word, 1, 4)
    elif happens(mix(word, 0), 1, 2):
        wampus.until = colony.tick + uniform(word, 4, 7)
    else:
        wampus.until = colony.tick + MOVING_PTU
        wampus.lair = random_mountain(colony, word, ALL_CELLS)


@jit
def is_leading_mule(colony: Colony) -> bool:
    return Do.INSTALL <= colony.shift.job <= Do.MOVE and colony.tick < colony.shift.ends


@jit
def _lies_in_wait(colony: Colony) -> bool:
    """A hunter's wait starts halfway through the travel."""
    shift = colony.shift
    arrival = shift.started + (shift.ends - shift.started - shift.wait) // 2
    return shift.job == Do.HUNT and arrival <= colony.tick < arrival + shift.wait


@jit
def watch_wampus(game: State, log: Log) -> None:
    """Bring the wampus up to the present PTU."""
    colony, shift, wampus = game.colony, game.colony.shift, game.secrets.wampus
    if colony.tick >= wampus.until:
        _stir(game)
    shift.wampus = NONE
    if not wampus.showing or shift.wampus_caught or is_leading_mule(colony):
        return
    shift.wampus_seen = wampus.lair
    if shift.plot == wampus.lair and _lies_in_wait(colony):
        player = colony.players[colony.active]
        player.cash += BOUNTY * tier(colony)
        player.tally.packets += 1
        shift.wampus_caught = 1
        report(log, Event.WAMPUS, (colony.active, wampus.lair, BOUNTY * tier(colony)))
    else:
        shift.wampus = wampus.lair
