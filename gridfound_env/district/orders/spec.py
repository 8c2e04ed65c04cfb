"""Orders behind their seam.

A seat's share of the record is cut out here, so nothing that observes, masks or carries out an
order can read another seat's secrets.
"""

from pathlib import Path

from ...compiling.bits import has
from ...compiling.jit import jit
from ...compiling.records import Floats, Mask
from ...core.orders import OrderRules, OrdersSpec
from ...core.turn import PASS
from ..state import State
from .features import OBSERVATION, STATE
from .following import follow
from .giving import allow_orders, give, is_legal
from .names import ORDER_NAMES
from .observation import write_observation, write_state


@jit
def _is_legal(game: State, seat: int, number: int) -> bool:
    if game.talk.this_round:
        return number == PASS
    return is_legal(game.district, game.private[seat], game.orders[seat], seat, number)


@jit
def _write_mask(game: State, seat: int, mask: Mask) -> None:
    if not game.talk.this_round:
        allow_orders(game.district, game.private[seat], game.orders[seat], seat, mask)


@jit
def _give(game: State, seat: int, number: int) -> None:
    give(game.district, game.private[seat], game.orders[seat], seat, number, game.talk.this_round)
    game.orders[seat].moment = game.turn.moment


@jit
def _follow(game: State, seat: int) -> int:
    private, order = game.private[seat], game.orders[seat]
    return follow(game.district, private, order, seat, game.turn.moment, game.talk.this_round)


@jit
def _observe(game: State, seat: int, vector: Floats) -> None:
    is_asked = has(game.turn.deciding, seat)
    write_observation(game.district, game.private[seat], game.orders[seat], seat, is_asked, vector)


ORDERS = OrdersSpec(
    env_id="GridfoundOrders-v0",
    folder=Path(__file__).parent,
    field="orders",
    names=ORDER_NAMES,
    observation=OBSERVATION,
    state=STATE,
    rules=OrderRules(_is_legal, _write_mask, _give, _follow, _observe, write_state),
)
