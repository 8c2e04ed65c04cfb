"""The order of shifts and each shift's clock (§3, §4, G14)."""

from ..compiling.bits import NONE, bit
from ..compiling.jit import jit
from ..core.board import HUB
from ..core.turn import Log, report
from ..core.yields import Good, coolant_requirement
from .accounts import strain_grid, weakest
from .clocks import open_phase
from .events import Event
from .jobs import finish_survey
from .packet import catch_packet, hide_packet, move_packet, next_packet_tick, reset_packet
from .personal_events import apply_personal_event, draw_personal_event
from .rover import drive, place
from .state import District, State
from .words import TICKS_PER_SECOND, PersonalEvent, Phase

SCARCE_PODS = 7
QUICK_CHARTER_BONUS = 10


@jit
def shift_seat(district: District, turn: int) -> int:
    return weakest(district, turn) if district.weakest_first else district.by_rank[turn]


@jit
def open_handoff(game: State, log: Log, turn: int) -> None:
    district = game.district
    if turn == 0:
        district.weakest_first = 1 if district.pods < SCARCE_PODS else 0
    district.turn, district.active = turn, shift_seat(district, turn)
    open_phase(district, Phase.HANDOFF, 0)
    event = draw_personal_event(game, district.active)
    apply_personal_event(district, log, district.active, event)


@jit
def shift_seconds(district: District, supplied: int, required: int) -> int:
    """On standard clocks."""
    seconds = 45 if supplied == required else 30 if supplied > 0 else 12
    return seconds + QUICK_CHARTER_BONUS if district.quick else seconds


@jit
def open_shift(game: State, log: Log) -> None:
    district, seat = game.district, game.district.active
    founder = district.founders[seat]
    required = coolant_requirement(district.quarter)
    supplied = min(founder.stock[Good.COOLANT], required)
    founder.stock[Good.COOLANT] -= supplied
    founder.tally.coolant_shortage += required - supplied
    strain_grid(district, required - supplied)
    open_phase(district, Phase.SHIFT, shift_seconds(district, supplied, required))
    reset_packet(district.packet)
    game.turn.deciding = bit(seat)
    seconds = district.bell // TICKS_PER_SECOND
    report(log, Event.SHIFT, (seat, seconds, supplied, required - supplied))


@jit
def run_shift(game: State, log: Log, ticks: int) -> int:
    """Run until the founder must decide or time is up, for at most `ticks`. Returns those run."""
    district, rover = game.district, game.district.rover
    start = district.tick
    stop = start + min(ticks, district.bell - start)
    decide = False
    while district.tick < stop and not decide:
        # Skip the ticks in which nothing can happen but travel.
        pause = min(stop, next_packet_tick(district))
        for job_end in (rover.decide_at, rover.busy_until):
            pause = job_end if district.tick < job_end < pause else pause
        driving = rover.destination != NONE and district.tick >= rover.busy_until
        district.tick += (
            drive(district, pause - district.tick) if driving else pause - district.tick
        )
        decide = driving and rover.destination == NONE
        if district.tick == district.bell:
            return district.tick - start
        if district.tick == rover.decide_at:
            decide = True
            if rover.surveying:
                finish_survey(game, log)
        if district.tick % TICKS_PER_SECOND == 0 and move_packet(game, log) and driving:
            decide = True
        catch_packet(game, log)
    if decide:
        game.turn.deciding = bit(district.active)
    return district.tick - start


@jit
def close_shift(district: District, log: Log) -> None:
    rover = district.rover
    if rover.towing != NONE:
        district.founders[district.active].tally.pods_lost += 1
        report(log, Event.LOST_POD, (district.active, rover.towing))
    clear_shift(district)


@jit
def clear_shift(district: District) -> None:
    """Put the rover back at the hub, ready for the next founder."""
    rover = district.rover
    place(rover, HUB)
    rover.towing = NONE
    rover.refund = rover.busy_until = rover.surveying = rover.decide_at = 0
    hide_packet(district.packet, 0, 0, 0)
    district.packet.caught = 0
    district.personal_event = PersonalEvent.NONE
    district.active = NONE
