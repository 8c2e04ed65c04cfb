"""A later profile's action in a game with pledges, from what its own seat may know."""

from ....compiling.jit import jit
from ....core.turn import PASS
from ....core.yields import Good
from ...state import State
from ...words import Phase
from ..advice import advice
from ..styles import style_of
from .conduct import land_conduct, pledged_order, shift_style
from .reprisals import reprisal
from .speech import speech
from .tempers import Temper, offenders, temper_of


@jit
def advise(game: State, seat: int, profile: int) -> int:
    """`profile` is a place in the veterans' `PROFILES`."""
    district, style, temper = game.district, style_of(profile), temper_of(profile)
    if game.talk.this_round:
        return speech(game, seat, temper) if temper.speaks else PASS
    if temper.speaks and district.phase == Phase.LAND_AUCTION:
        return land_conduct(game, seat, style, temper)
    action = PASS
    if temper.speaks and district.phase == Phase.SHIFT:
        style = shift_style(game, seat, style, temper)
    elif temper.speaks and district.phase != Phase.GRANT:
        action = _market_conduct(game, seat, temper)
    return advice(district, game.private[seat], seat, style) if action == PASS else action


@jit
def _market_conduct(game: State, seat: int, temper: Temper) -> int:
    """Its own word comes before any reprisal. PASS leaves the decision to the veteran."""
    bound = temper.keeps_word and game.district.market.good <= Good.POWER
    order = pledged_order(game, seat) if bound else PASS
    return reprisal(game, seat, offenders(game, seat, temper)) if order == PASS else order
