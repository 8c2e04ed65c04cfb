"""A scripted founder's action, from the public district and its own private part alone."""

from ...compiling.jit import jit
from ..state import District, Private
from ..words import Phase
from .bidding import grant_advice, land_advice
from .shift import shift_advice
from .styles import style_of
from .trading import market_advice


@jit
def advice(district: District, private: Private, seat: int, profile: int) -> int:
    style = style_of(profile)
    if district.phase == Phase.GRANT:
        return grant_advice(district, private, seat, style)
    if district.phase == Phase.LAND_AUCTION:
        return land_advice(district, private, seat, style)
    if district.phase == Phase.SHIFT:
        return shift_advice(district, private, seat, style)
    return market_advice(district, private, seat, style)
