"""Bad deals, tried now and then in case a rival takes one."""

from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.chance import happens, mix, uniform
from ...core.turn import PASS
from ..encoding.actions import (
    BUY,
    CONTRACT_AMOUNTS,
    RIVALS,
    SELL,
    Amount,
    Rung,
    Terms,
    action_is_legal,
    order_action,
    proposal_action,
)
from ..state import District, Private
from .styles import Style


@jit
def _whim(district: District, seat: int) -> int:
    """A random word from public facts, since a player may not read the game's seed."""
    word = mix(district.quarter * SEATS + seat, district.tick)
    for each in range(SEATS):
        word = mix(word, district.founders[each].cash)
    return mix(word, district.market.good)


@jit
def hawked_deal(district: District, private: Private, seat: int, style: Style) -> int:
    """A dear offer, a high ask or a low bid. Otherwise PASS."""
    word = _whim(district, seat)
    if not happens(word, style.hawking_share, 100):
        return PASS
    kind, amount = uniform(mix(word, 0), 0, 5), uniform(mix(word, 1), 0, CONTRACT_AMOUNTS - 1)
    if kind == 0:
        deal = order_action(BUY, uniform(mix(word, 2), Rung.UNDERCUT, Rung.LOW), Amount.FOUR)
    elif kind == 1:
        deal = order_action(SELL, uniform(mix(word, 2), Rung.X1_5, Rung.X8), amount)
    else:
        # The dearest terms come up twice as often.
        terms = min(uniform(mix(word, 2), Terms.MID, Terms.X2 + 1), Terms.X2 + 0)
        deal = proposal_action(uniform(mix(word, 3), 0, RIVALS - 1), terms, amount)
    return deal if action_is_legal(district, private, seat, deal) else PASS
