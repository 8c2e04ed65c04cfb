"""The wampus, which shows itself on the mountains in a person's turn."""

from ..core.bits import NONE
from ..core.board import ALL_CELLS
from ..core.chance import happens, luck, mix, uniform
from ..core.jit import jit
from ..core.turn import Log, report
from .clocks import tier
from .events import Event
from .holdings import random_mountain
from .state import Colony, State
from .words import Do, Luck

BOUNTY = 100
MOVING_PTU = 2


@jit
def wake_wampus(game: State, log: Log) -> None:
    """A turn starts without a wait, so the wampus shows at once."""
    colony, wampus = game.colony, game.secrets.wampus
    word = luck(game.secrets.seed, colony.round_number, Luck.WAMPUS, colony.active, 255)
    wampus.lair, wampus.showing, wampus.until = random_mountain(colony, word, ALL_CELLS), 0, 0
    watch_wampus(game, log)


@jit
def _stir(game: State) -> None:
    colony, wampus = game.colony, game.secrets.wampus
    word = luck(game.secrets.seed, colony.round_number, Luck.WAMPUS, colony.active, colony.tick)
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
