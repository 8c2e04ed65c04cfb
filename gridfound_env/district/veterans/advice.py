"""A veteran's action, from the public district and its own private part alone."""

from ...compiling.bits import NONE
from ...compiling.jit import jit
from ...core.turn import PASS
from ..state import District, Private, State
from ..words import Phase
from .bidding import grant_advice, land_advice
from .hawking import hawked_action
from .needs import free_rider
from .shift import shift_advice
from .styles import PROFILES, VETERAN, Style, style_of
from .trading import market_advice

__all__ = ["PROFILES", "advice", "advise"]


@jit
def advise(game: State, seat: int, profile: int) -> int:
    """`profile` is a place in `PROFILES`."""
    return advice(game.district, game.private[seat], seat, style_of(profile))


@jit
def advice(district: District, private: Private, seat: int, style: Style) -> int:
    if style.relief_lead and free_rider(district, seat, style) == NONE:
        # Among rivals who pull their weight, such care for the grid would only be exploited.
        style = style_of(VETERAN)
    whim = hawked_action(district, private, seat, style) if style.hawking_share else PASS
    if whim != PASS:
        return whim
    if district.phase == Phase.GRANT:
        return grant_advice(district, private, seat, style)
    if district.phase == Phase.LAND_AUCTION:
        return land_advice(district, private, seat, style)
    if district.phase == Phase.SHIFT:
        return shift_advice(district, private, seat, style)
    return market_advice(district, private, seat, style)
