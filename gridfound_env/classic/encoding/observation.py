"""Writing what one player knows, and the critic's state, as flat vectors."""

import numpy as np

from ...compiling.bits import NONE, count, has, members
from ...compiling.jit import jit
from ...compiling.records import Floats
from ...core.board import CANAL, CELLS, SEATS
from ...core.layout import overlay, scaler
from ...core.yields import GOODS
from ..accounts import RATING_BAND, SUCCESS, score
from ..bids import bid_of
from ..charts import charted_grade, own_chart, shared_chart, true_grade
from ..clocks import beats_left, btu_per_ptu, rounds_left, ticks_left, ticks_per_atu
from ..floor import BUYER_START, is_live, is_trading
from ..holdings import (
    DISTANCE,
    consumers,
    food_need,
    installed,
    public_grades,
    sites_of,
    surplus,
    usual_output,
)
from ..land import next_opening
from ..state import DECK, Colony, Private, State
from ..store import TOP_NOTCH, price_at
from ..words import Good, Phase, Side
from .features import OBSERVATION, STATE, ColonyRow, CriticState, Observation, PrivateRow

THIRD = 1 / 3
_DISTANCE = (DISTANCE / DISTANCE.max()).astype(np.float32)

_blank_observation, _scale_observation = overlay(Observation), scaler(OBSERVATION)
_blank_state, _scale_state = overlay(CriticState), scaler(STATE)


@jit
def write_observation(colony: Colony, private: Private, seat: int, vector: Floats) -> None:
    _fill(colony, private, seat, _blank_observation(vector))
    _scale_observation(vector)


@jit
def write_state(game: State, observer: int, vector: Floats) -> None:
    colony, state = game.colony, _blank_state(vector)
    _fill(colony, game.private[observer], observer, state.observation)
    for cell in range(CELLS):
        row = state.hidden[cell]
        row.fibre = true_grade(game, cell)
        row.charted = charted_grade(shared_chart(game.secrets.minds), cell)
        for place in range(SEATS):
            assayed = colony.players[(observer + place) % SEATS].assayed
            row.known_to[place] = has(assayed | public_grades(colony), cell)
    for place in range(1, SEATS):
        private = game.private[(observer + place) % SEATS]
        _fill_private(colony, private, state.rivals_private[place - 1])
    _scale_state(vector)


@jit
def _fill(colony: Colony, private: Private, seat: int, seen: Observation) -> None:
    _fill_parcels(colony, private, seat, seen)
    _fill_colony(colony, seen.district)
    _fill_private(colony, private, seen.private)
    _fill_players(colony, seat, seen)
    if colony.phase == Phase.LAND_AUCTION:
        _fill_land_auction(colony, seat, seen)
    elif colony.phase == Phase.SHIFT:
        _fill_turn(colony, private, seen)
    elif is_trading(colony):
        _fill_market(colony, seat, seen)


@jit
def _fill_parcels(colony: Colony, private: Private, seat: int, seen: Observation) -> None:
    rows, chart, public = seen.parcels, own_chart(colony, private), public_grades(colony)
    for cell in range(CELLS):
        rows[cell].distance = _DISTANCE[cell]
    for plot in members(CANAL):
        rows[plot].canal = 1
    for plot in members(colony.mountainous):
        rows[plot].brownfield = int(colony.mountains[plot]) * THIRD
    for plot in members(chart[0]):
        rows[plot].fibre_known, rows[plot].fibre = 1, charted_grade(chart, plot) * THIRD
    for place in range(SEATS):
        for plot in members(colony.players[(seat + place) % SEATS].land):
            rows[plot].owner[place] = 1
    for good in range(GOODS):
        for plot in members(colony.sites[good]):
            rows[plot].service[good] = 1
    a = colony.players[(seat + 1) % SEATS].assayed | public
    b = colony.players[(seat + 2) % SEATS].assayed | public
    c = colony.players[(seat + 3) % SEATS].assayed | public
    for plot in members(a | b | c):
        rows[plot].rivals_know = ((a >> plot & 1) + (b >> plot & 1) + (c >> plot & 1)) * THIRD
    for plot in members(colony.listed):
        rows[plot].listed = 1
    for plot in members(colony.grant.ahead):
        rows[plot].open = 1


@jit
def _fill_colony(colony: Colony, row: ColonyRow) -> None:
    if colony.phase <= Phase.MARKET:
        row.phase[colony.phase] = 1
    if colony.phase == Phase.LAND_AUCTION or colony.phase == Phase.MARKET:
        row.atu_left = ticks_left(colony) / ticks_per_atu(colony)
        row.beats_left = beats_left(colony)
        row.last_beat = row.beats_left == 0
    row.quarter, row.quarters_left = colony.round_number, rounds_left(colony)
    row.last_quarter = rounds_left(colony) == 0
    row.level[colony.level] = 1
    row.food_need, row.requirement = (
        food_need(colony.round_number),
        food_need(colony.round_number + 1),
    )
    for good in range(Good.CRYSTITE):
        row.shortage[good] = colony.shortage[good]
    if colony.ledger.card != NONE:
        row.incident[colony.ledger.card] = 1
    for card in range(DECK):
        row.deck[card] = colony.deck[card]
    for event in members(colony.used_events >> 1):
        row.used_events[event] = 1
    row.free_parcels, row.public_lots = count(colony.free), colony.lot.offered
    row.next_opening = next_opening(colony, True)
    row.weakest_first = colony.worst_first
    for good in range(GOODS):
        row.price[good], row.depot[good] = colony.price[good], colony.store[good]
    row.pods, row.chassis = colony.mules, colony.mule_price
    row.power_use = count(consumers(colony))


@jit
def _fill_players(colony: Colony, observer: int, seen: Observation) -> None:
    total = 0
    for place in range(SEATS):
        seat = (observer + place) % SEATS
        player, row, worth = colony.players[seat], seen.founders[place], score(colony, seat)
        total += worth
        row.cash = row.pocket = player.cash
        row.valuation, row.rank = worth, player.rank
        row.computer, row.pace = player.computer, btu_per_ptu(colony, seat)
        for good in range(GOODS):
            row.stock[good], row.output[good] = player.stock[good], player.output[good]
            row.sites[good] = count(sites_of(colony, seat, good))
            row.usual_output[good] = usual_output(colony, seat, good)
            seen.district.usual_output[good] += row.usual_output[good]
        row.empty_parcels = count(player.land & ~installed(colony))
        row.buying, row.selling = player.side == Side.BUY, player.side == Side.SELL
        if colony.active != NONE:
            row.active = colony.active == seat
            turn = SEATS - 1 - player.rank if colony.worst_first else player.rank
            row.turn_to_come = turn > colony.turn
        elif colony.phase == Phase.GRANT:
            row.turn_to_come = not has(colony.grant.served, seat)
    share = SEATS / max(total, 1)
    for place in range(SEATS):
        seen.founders[place].lead = float(seen.founders[place].valuation) * share
    seen.district.certification = total / (SUCCESS * RATING_BAND)


@jit
def _fill_land_auction(colony: Colony, observer: int, seen: Observation) -> None:
    seen.parcels[colony.lot.plot].focus = 1
    seen.district.lot_reserve = colony.lot.opening
    for place in range(SEATS):
        seat, row = (observer + place) % SEATS, seen.founders[place]
        row.land_bid = bid_of(colony, seat) if colony.players[seat].notch >= 0 else 0
        row.ahead = seat == colony.lot.leader


@jit
def _fill_turn(colony: Colony, private: Private, seen: Observation) -> None:
    shift = colony.shift
    seen.district.ptu_left, seen.district.packet_caught = ticks_left(colony), shift.wampus_caught
    if private.plot != NONE:
        seen.parcels[private.plot].focus = 1
    if shift.wampus_seen != NONE and not shift.wampus_caught:
        seen.parcels[shift.wampus_seen].packet = 0.5 if shift.wampus == NONE else 1.0
    for plot in members(shift.changed):
        seen.parcels[plot].changed = 1


@jit
def _fill_market(colony: Colony, observer: int, seen: Observation) -> None:
    market, row, good = colony.market, seen.district, colony.market.good
    per_ask = 1 / price_at(colony, TOP_NOTCH)
    row.market[good] = 1
    row.depot_bid, row.depot_ask = market.low, price_at(colony, TOP_NOTCH)
    row.depot_offer, row.risen, row.volume = colony.store[good], market.risen, market.volume
    row.mean_price = market.turnover / max(market.volume, 1) * per_ask
    row.lock_price = market.price * per_ask
    for place in range(SEATS):
        seat, player = (observer + place) % SEATS, seen.founders[place]
        spare, notch = surplus(colony, seat, good), colony.players[seat].notch
        player.surplus, player.shortfall = max(spare, 0), max(-spare, 0)
        player.live, player.quote = is_live(notch), notch - BUYER_START
        player.ahead = seat == market.buyer or seat == market.seller


@jit
def _fill_private(colony: Colony, private: Private, row: PrivateRow) -> None:
    if colony.phase == Phase.SHIFT:
        row.picked, row.moving = private.plot != NONE, private.moving
    elif not is_trading(colony):
        row.land_target = private.target
    elif private.quantity:
        row.target, row.quantity = private.target / price_at(colony, TOP_NOTCH), private.quantity
