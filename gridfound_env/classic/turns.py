"""The order of turns and each turn's clock."""

from ..compiling.bits import NONE, bit
from ..compiling.jit import jit
from ..core.turn import Command, Log, report
from .clocks import open_phase
from .computer.development import next_job
from .events import Event
from .holdings import food_need, worst
from .jobs import do_job, start_job, visit_pub
from .player_events import apply_player_event, draw_player_event
from .state import Colony, State
from .wampus import is_leading_mule, wake_wampus, watch_wampus
from .words import Do, Good, Phase, PlayerEvent

SCARCE_MULES = 7


@jit
def turn_seat(colony: Colony, turn: int) -> int:
    return worst(colony, turn) if colony.worst_first else colony.by_rank[turn]


@jit
def open_handoff(game: State, log: Log, turn: int) -> None:
    colony = game.colony
    if turn == 0:
        colony.worst_first = 1 if colony.mules <= SCARCE_MULES else 0
    colony.turn, colony.active = turn, turn_seat(colony, turn)
    open_phase(colony, Phase.HANDOFF, 0)
    apply_player_event(game, log, colony.active, draw_player_event(game, colony.active))


@jit
def turn_ptu(food: int, need: int) -> int:
    return 10 + 91 * min(food, need) // need


@jit
def open_turn(game: State, log: Log) -> None:
    colony, player = game.colony, game.colony.players[game.colony.active]
    open_phase(
        colony, Phase.SHIFT, turn_ptu(player.stock[Good.FOOD], food_need(colony.round_number))
    )
    colony.shift.plot = NONE
    if not player.computer:
        wake_wampus(game, log)
    game.turn.deciding = bit(colony.active)
    report(log, Event.SHIFT, (colony.active, colony.bell))


@jit
def take_job(game: State, log: Log, job: Command) -> None:
    """An accepted command of the player whose turn it is."""
    colony, seat = game.colony, game.colony.active
    private = game.private[seat]
    if colony.players[seat].computer:
        _work(game, log)
        return
    if job.kind == Do.PICK or job.kind == Do.START_MOVE:
        private.plot, private.moving = job.subject, 1 if job.kind == Do.START_MOVE else 0
        game.turn.deciding = bit(seat)
        return
    if job.kind == Do.LIST:
        colony.listed |= bit(job.subject)
        report(log, Event.LISTING, (seat, job.subject))
        game.turn.deciding = bit(seat)
    elif job.kind == Do.PASS and private.plot != NONE:
        # Changing one's mind takes time, so that every turn ends.
        start_job(colony, Do.PASS, NONE, 1)
    elif job.kind == Do.PASS or job.kind == Do.PUB:
        visit_pub(game, log)
    else:
        do_job(game, log, job)
    private.plot, private.moving = NONE, 0
    if is_leading_mule(colony):
        colony.shift.wampus = NONE


@jit
def _work(game: State, log: Log) -> None:
    """A computer starts its next job, or ends its turn."""
    job = next_job(game)
    if job.kind == Do.PUB:
        visit_pub(game, log)
    elif job.kind == Do.PASS:
        game.colony.bell = game.colony.tick
    else:
        do_job(game, log, job)


@jit
def run_turn(game: State, log: Log, ticks: int) -> int:
    """Run until the job or the time is over, for at most `ticks`. Returns those run."""
    colony, start = game.colony, game.colony.tick
    stop = min(start + min(ticks, colony.bell), min(colony.shift.ends, colony.bell))
    computer = colony.players[colony.active].computer
    if computer:
        colony.tick = stop
    while colony.tick < stop:
        colony.tick += 1
        watch_wampus(game, log)
    if colony.tick == colony.shift.ends < colony.bell:
        if computer:
            _work(game, log)
        else:
            game.turn.deciding = bit(colony.active)
    return stop - start


@jit
def close_turn(game: State) -> None:
    colony, shift, wampus = game.colony, game.colony.shift, game.secrets.wampus
    shift.job, shift.event = Do.PASS, PlayerEvent.NONE
    shift.changed = shift.started = shift.ends = shift.wait = 0
    shift.event_cash = shift.winnings = shift.wampus_caught = 0
    shift.plot = shift.destination = shift.wampus = shift.wampus_seen = NONE
    wampus.lair, wampus.showing, wampus.until = NONE, 0, 0
    colony.active = NONE
