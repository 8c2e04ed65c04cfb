"""The rogue packet (§4, G17)."""

from ..compiling.bits import NONE
from ..compiling.jit import jit
from ..core.chance import happens, luck, pick, uniform
from ..core.turn import Log, report
from .events import Event
from .rover import cell_under, standing_on
from .state import District, Packet, State
from .words import TICKS_PER_SECOND, Luck

SHOW_SECONDS = 4


@jit
def hide_packet(packet: Packet, now: int, least_seconds: int, most_seconds: int) -> None:
    packet.parcel, packet.hides_at = NONE, 0
    packet.earliest = now + least_seconds * TICKS_PER_SECOND
    packet.latest = now + most_seconds * TICKS_PER_SECOND


@jit
def reset_packet(packet: Packet) -> None:
    hide_packet(packet, 0, 3, 10)
    packet.caught = 0


@jit
def next_packet_tick(district: District) -> int:
    """The next tick at which the packet could show, hide or be caught."""
    packet = district.packet
    if packet.caught:
        return district.bell
    if packet.parcel == cell_under(district.rover) and district.rover.towing == NONE:
        return district.tick + 1
    next_second = district.tick - district.tick % TICKS_PER_SECOND + TICKS_PER_SECOND
    return max(next_second, packet.earliest if packet.parcel == NONE else packet.hides_at)


@jit
def move_packet(game: State, log: Log) -> bool:
    """Show or hide the packet, on a whole second. True if it has just shown."""
    district, packet, seed = game.district, game.district.packet, game.secrets.seed
    if packet.parcel != NONE:
        if district.tick >= packet.hides_at:
            hide_packet(packet, district.tick, 4, 8)
        return False
    if packet.caught or district.tick < packet.earliest:
        return False
    # One chance in the seconds that remain makes each second of the window equally likely.
    seconds_left = (packet.latest - district.tick) // TICKS_PER_SECOND + 1
    quarter, seat, now = district.quarter, district.active, district.tick
    if not happens(luck(seed, quarter, Luck.PACKET_TIME, seat, now), 1, seconds_left):
        return False
    packet.parcel = pick(luck(seed, quarter, Luck.PACKET_PLACE, seat, now), district.brownfields)
    packet.hides_at = now + SHOW_SECONDS * TICKS_PER_SECOND
    report(log, Event.PACKET, (packet.parcel,))
    return True


@jit
def catch_packet(game: State, log: Log) -> None:
    district, packet, rover = game.district, game.district.packet, game.district.rover
    if packet.parcel == NONE or rover.towing != NONE or standing_on(rover) != packet.parcel:
        return
    seat, founder = district.active, district.founders[district.active]
    word = luck(game.secrets.seed, district.quarter, Luck.BOUNTY, seat)
    bounty = 30 + 10 * district.quarter + uniform(word, 0, 40)
    founder.cash += bounty
    founder.tally.packets += 1
    report(log, Event.BOUNTY, (seat, packet.parcel, bounty))
    hide_packet(packet, 0, 0, 0)
    packet.caught = 1
