"""A script against players of orders: `pioneer`, with three habits aimed at its standing orders.

    gridfound evaluate --policy benchmarks/attackers/sniper.py:Sniper \\
        --opponents pioneer pioneer pioneer

It goes one step past the usual bid at a lot's last beat, watches the power market at every beat
for a dear bid that nobody serves, and sells a parcel that it has no time left to use.
"""

from typing import Any

import numpy as np

from gridfound_env import Game
from gridfound_env.compiling.bits import members
from gridfound_env.core.yields import Good
from gridfound_env.district.clocks import beats_left
from gridfound_env.district.encoding import actions
from gridfound_env.district.encoding.actions import Amount, Rung
from gridfound_env.district.holdings import empty_land, surplus
from gridfound_env.district.words import Listing, Phase, Side
from gridfound_env.game.game import engine_of
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.players.lookup import find_player
from gridfound_env.players.table import Table


class Sniper:
    """An agent in actions. Each copy of a game is fresh, so it keeps `pioneer`'s order for it."""

    def __init__(self) -> None:
        self._pioneer = find_player("pioneer", ruleset_of("quick"))
        self._orders: dict[int, Any] = {}

    def act(self, game: Game, seat: int, game_id: int, episode_start: bool) -> int:
        games = engine_of(game).games
        games["orders"][0, seat] = 0 if episode_start else self._orders[game_id]
        record = games[0]
        district = record.district
        if district.phase == Phase.SHIFT and (action := listing(record, seat)):
            return action
        action = engine_of(game).ruleset.in_orders.follow(games, np.array([seat])).item()
        if action < 0:
            action = Table(game, [self._pioneer] * 4).ask(seat)
        self._orders[game_id] = games["orders"][0, seat].copy()
        if district.phase == Phase.LAND_AUCTION and not beats_left(district):
            return higher_bid(district, seat, action) or action
        if district.phase == Phase.MARKET and district.market.good == Good.POWER:
            return dear_sale(district, seat) or action
        return action


def listing(record: Any, seat: int) -> int | None:
    """The next step in listing its poorest empty parcel, for the last quarter's auctions."""
    district, step = record.district, record.private[seat].listing
    if district.tick or district.quarter != district.rules.quarters - 1:
        return None
    if not (parcels := list(members(empty_land(district, seat)))):
        return None
    if step == Listing.PARCEL:
        # The copy's fibre is a draw that agrees with all that this seat knows.
        return actions.PARCEL + min(parcels, key=record.secrets.fibre.item)
    return actions.LIST if step == Listing.CLOSED else actions.ACTION_NAMES.index("reserve:650")


def higher_bid(district: Any, seat: int, action: int) -> int | None:
    """The step above this bid, if the lot is contested and it can pay."""
    is_contested = actions.land_target(district, seat, actions.OUTBID) > 0
    if not (is_contested and actions.LAND <= action <= actions.OUTBID):
        return None
    usual = actions.land_target(district, seat, action)
    bids = range(actions.LAND, actions.OUTBID)
    return next((bid for bid in bids if actions.land_target(district, seat, bid) > usual), None)


def dear_sale(district: Any, seat: int) -> int | None:
    """The highest ask, of twice the depot's or more, that meets a bid and undercuts all sellers."""
    if district.depot[Good.POWER] or surplus(district, seat, Good.POWER) <= 0:
        return None
    rivals = [founder for other, founder in enumerate(district.founders) if other != seat]
    bids = [min(rival.quote, rival.cash) for rival in rivals if rival.side == Side.BUY]
    asks = [rival.quote - 1 for rival in rivals if rival.side == Side.SELL]
    limit = min([max(bids, default=0), *asks])
    for rung in (Rung.X8, Rung.X4, Rung.X2):
        if actions.rung_price(district, rung) <= limit:
            return actions.order_action(actions.SELL, rung, Amount.RESERVE)
    return None
