"""Which actions are worth playing out. Only the public district and the seat's advice are read."""

from collections.abc import Iterable
from itertools import cycle

from gridfound_env import Game
from gridfound_env.compiling.bits import NONE, bit
from gridfound_env.core.turn import PASS
from gridfound_env.core.yields import GOODS, Good
from gridfound_env.district.encoding.actions import (
    BUY,
    LAND,
    PARCEL,
    POD,
    PROPOSE,
    SELL,
    WITHDRAW,
    Amount,
    Rung,
    job_action,
    order_action,
)
from gridfound_env.district.holdings import empty_land
from gridfound_env.district.ruleset import RULESET
from gridfound_env.district.words import TICKS_PER_SECOND, Do, Phase
from gridfound_env.game.game import engine_of

# The profile that takes its lesser decisions, and all of its later ones in a rollout.
ROUTINE = "frontier"
SHORTLIST = 8
# It bids once, as late as it can while leaving its bid this long to climb.
BIDDING_TICKS = 5 * TICKS_PER_SECOND
_PODS = range(POD, POD + GOODS)
_PITCH = job_action(Do.PITCH)
_BIDS = range(LAND, WITHDRAW + 1)
_SELL_ALL = order_action(SELL, Rung.BID, Amount.ALL)
_STOCK_ORDERS = (
    PASS,
    _SELL_ALL,
    order_action(SELL, Rung.BID, Amount.FOUR),
    order_action(BUY, Rung.ASK, Amount.FOUR),
    order_action(BUY, Rung.ASK, Amount.ALL),
)


def candidates(game: Game, seat: int) -> list[int]:
    """Legal actions, with the one nearest to the routine first.

    An order chosen among several is left to stand until the bell.
    """
    district, routine = engine_of(game).games[0].district, game.suggest(seat, ROUTINE)
    if district.phase == Phase.GRANT:
        return _best_parcels(game, seat)
    if district.phase == Phase.SHIFT:
        at_depot = routine in _PODS or routine == _PITCH
        if at_depot and district.rover.towing == NONE and empty_land(district, seat):
            return _legal(game, seat, (routine, *_PODS, _PITCH))
        return [routine]
    if district.phase == Phase.LAND_AUCTION:
        spare = district.bell - district.tick - BIDDING_TICKS
        if spare < 0:
            return [PASS]
        return _legal(game, seat, (routine, PASS, *_BIDS)) if spare < district.beat else [routine]
    if district.market.good in (Good.COOLANT, Good.POWER):
        return [routine]
    if district.phase == Phase.MARKET:
        return [PASS]
    usual = _SELL_ALL if SELL <= routine < PROPOSE else PASS
    return _legal(game, seat, (usual, *_STOCK_ORDERS))


def _legal(game: Game, seat: int, actions: Iterable[int]) -> list[int]:
    mask = game.observe(seat)["action_mask"]
    return [int(action) for action in dict.fromkeys(actions) if mask[action]]


def _best_parcels(game: Game, seat: int) -> list[int]:
    """The scripted founders take turns to name their favourite of the parcels not yet named."""
    scratch, actions = game.copy(), list[int]()
    district, profiles = (
        engine_of(scratch).games[0].district,
        cycle((ROUTINE, *RULESET.default_table)),
    )
    while district.free and len(actions) < SHORTLIST:
        actions.append(scratch.suggest(seat, next(profiles)))
        district.free &= ~bit(actions[-1] - PARCEL)
    return actions
