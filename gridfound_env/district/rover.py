"""How the rover travels (§4, G15)."""

import math

from ..compiling.bits import NONE, has
from ..compiling.jit import jit
from ..core.board import ALL_CELLS, CANAL, COLUMNS, HUB
from .state import District, Rover

WIDTH = 1000
# Thousandths of a width each tick.
PACE_ON_FOOT = 80
PACE_TOWING = 60
_HEADING_BITS = 16
_HALF = 1 << _HEADING_BITS - 1


@jit
def centre_x(cell: int) -> int:
    return cell % COLUMNS * WIDTH


@jit
def centre_y(cell: int) -> int:
    return cell // COLUMNS * WIDTH


@jit
def _cell_at(x: int, y: int) -> int:
    return (y + WIDTH // 2) // WIDTH * COLUMNS + (x + WIDTH // 2) // WIDTH


@jit
def cell_under(rover: Rover) -> int:
    return _cell_at(rover.x, rover.y)


@jit
def standing_on(rover: Rover) -> int:
    """The cell at whose very centre the rover is, or NONE."""
    return cell_under(rover) if rover.x % WIDTH == 0 and rover.y % WIDTH == 0 else NONE


@jit
def at_hub(rover: Rover) -> bool:
    return rover.x == centre_x(HUB) and rover.y == centre_y(HUB)


@jit
def _length(across: int, down: int) -> int:
    # A float root of so small an integer rounds down to the same value on every platform.
    return int(math.sqrt(across * across + down * down))


@jit
def _heading(offset: int, route: int) -> int:
    return (offset << _HEADING_BITS) // route


@jit
def distance_to(rover: Rover, cell: int) -> int:
    return _length(centre_x(cell) - rover.x, centre_y(cell) - rover.y)


@jit
def park(rover: Rover) -> None:
    rover.destination = NONE
    rover.origin_x = rover.origin_y = rover.heading_x = rover.heading_y = 0
    rover.route = rover.travelled = 0


@jit
def place(rover: Rover, cell: int) -> None:
    rover.x, rover.y = centre_x(cell), centre_y(cell)
    park(rover)


@jit
def set_course(rover: Rover, cell: int) -> None:
    rover.destination = cell
    rover.origin_x, rover.origin_y = rover.x, rover.y
    rover.route, rover.travelled = distance_to(rover, cell), 0
    rover.heading_x = _heading(centre_x(cell) - rover.x, rover.route)
    rover.heading_y = _heading(centre_y(cell) - rover.y, rover.route)


@jit
def course_is_true(rover: Rover) -> bool:
    """Whether the stored course is the one that `set_course` would have made."""
    if rover.destination == NONE:
        return True
    across = centre_x(rover.destination) - rover.origin_x
    down = centre_y(rover.destination) - rover.origin_y
    return (
        rover.travelled < rover.route == _length(across, down)
        and rover.heading_x == _heading(across, rover.route)
        and rover.heading_y == _heading(down, rover.route)
    )


@jit
def rough_ground(district: District) -> int:
    return CANAL | district.brownfields


@jit
def _pace_on(cell: int, clear: int, rough: int) -> int:
    return clear * 3 // 4 if has(rough, cell) else clear


@jit
def pace(district: District) -> int:
    clear = PACE_ON_FOOT if district.rover.towing == NONE else PACE_TOWING
    return _pace_on(cell_under(district.rover), clear, rough_ground(district))


@jit
def _along(origin: int, heading: int, travelled: int) -> int:
    return origin + (heading * travelled + _HALF >> _HEADING_BITS)


@jit
def trip_ticks(x: int, y: int, cell: int, clear: int, rough: int, travelled: int) -> int:
    """How long `drive` takes over the rest of a course, at the pace `clear` off `rough` ground."""
    across, down = centre_x(cell) - x, centre_y(cell) - y
    route = _length(across, down)
    if rough == 0 or rough == ALL_CELLS or route == 0:
        stride = _pace_on(cell, clear, rough)
        return (route - travelled + stride - 1) // stride
    heading_x, heading_y, ticks = _heading(across, route), _heading(down, route), 0
    while travelled < route:
        under = _cell_at(_along(x, heading_x, travelled), _along(y, heading_y, travelled))
        travelled, ticks = travelled + _pace_on(under, clear, rough), ticks + 1
    return ticks


@jit
def _travel_within_cell(position: int, heading: int) -> int:
    """How far the rover can surely travel before this coordinate leaves its cell."""
    inside = (position + WIDTH // 2) % WIDTH
    margin = WIDTH - 1 - inside if heading > 0 else inside
    return (max(margin - 1, 0) << _HEADING_BITS) // max(abs(heading), 1)


@jit
def drive(district: District, ticks: int) -> int:
    """Move toward the destination while the pace holds, for at most `ticks`. Returns those run."""
    rover, stride = district.rover, pace(district)
    across = _travel_within_cell(rover.x, rover.heading_x)
    down = _travel_within_cell(rover.y, rover.heading_y)
    ticks = min(ticks, min(across, down, rover.route - rover.travelled - 1) // stride + 1)
    rover.travelled += ticks * stride
    if rover.travelled >= rover.route:
        place(rover, rover.destination)
    else:
        rover.x = _along(rover.origin_x, rover.heading_x, rover.travelled)
        rover.y = _along(rover.origin_y, rover.heading_y, rover.travelled)
    return ticks
