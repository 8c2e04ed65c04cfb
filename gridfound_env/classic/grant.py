"""The land grant: a cursor passes once over the free plots."""

from ..compiling.bits import NONE, bit, has, lowest
from ..compiling.jit import jit
from ..core.board import ALL_SEATS, SEATS
from ..core.turn import Log, report
from .clocks import open_phase
from .computer.land import aim_computers
from .events import Event
from .holdings import computers, worst
from .refusals import Refusal
from .state import Colony, State
from .words import Phase

REST_CTU = 4


@jit
def open_grant(game: State) -> None:
    """Its length is not known beforehand, so its one tick passes as the cursor finishes."""
    colony = game.colony
    open_phase(colony, Phase.GRANT, 1)
    colony.grant.ahead = colony.free
    aim_computers(game, computers(colony))
    game.turn.deciding = ALL_SEATS


@jit
def claim_refusal(colony: Colony, seat: int, plot: int) -> int:
    if has(colony.grant.served, seat):
        return Refusal.SERVED
    return Refusal.NONE if has(colony.grant.ahead, plot) else Refusal.NOT_AHEAD


@jit
def step_grant(game: State, log: Log) -> None:
    """One CTU."""
    colony, grant = game.colony, game.colony.grant
    if grant.rest:
        grant.rest -= 1
    else:
        _settle_claims(game, log, lowest(grant.ahead))
    if not grant.rest and (not grant.ahead or grant.served == ALL_SEATS):
        colony.tick = colony.bell


@jit
def _settle_claims(game: State, log: Log, plot: int) -> None:
    colony, grant, losers = game.colony, game.colony.grant, 0
    grant.ahead &= ~bit(plot)
    for place in range(SEATS):
        seat = worst(colony, place)
        if game.private[seat].plot != plot:
            continue
        game.private[seat].plot = NONE
        if has(colony.free, plot):
            colony.free &= ~bit(plot)
            colony.players[seat].land |= bit(plot)
            grant.served |= bit(seat)
            grant.rest = REST_CTU
            report(log, Event.GRANT, (seat, plot))
        else:
            losers |= bit(seat)
    if losers and grant.ahead:
        aim_computers(game, losers & computers(colony))
        game.turn.deciding = losers & ~computers(colony)


@jit
def close_grant(colony: Colony) -> None:
    colony.grant.ahead = colony.grant.served = 0
