"""Writing what one founder knows (G26), and the critic's state, as flat vectors."""

from ...compiling.bits import NONE, count, has, members
from ...compiling.jit import jit
from ...compiling.records import Floats
from ...core.board import CANAL, CELLS, SEATS
from ...core.layout import overlay, scaler, write_rows
from ...core.yields import GOODS, Good, coolant_requirement
from ..accounts import valuation
from ..clocks import beats_left, ticks_left
from ..contracts import stands
from ..depot import depot_ask, depot_bid
from ..exchange import closing_reference
from ..holdings import (
    consumers,
    empty_land,
    is_last_quarter,
    known_fibre,
    public_fibre,
    scanned,
    sites_of,
    surplus,
)
from ..land import highest_bidder
from ..production import season
from ..rover import WIDTH, at_hub, cell_under, centre_x, centre_y, standing_on
from ..state import District, Private, State
from ..words import TICKS_PER_SECOND, Incident, Listing, Phase, Side
from .actions import RIVALS, rival_seat
from .features import OBSERVATION, STATE, CriticState, DistrictRow, Observation, PrivateRow

THIRD = 1 / 3
SECONDS_PER_TICK = 1 / TICKS_PER_SECOND

# Of a parcel's row, in the order of `ParcelRow`. A grade or a count of rivals is shown in thirds.
_UNITS = (1.0, THIRD, 1.0, THIRD, *[1.0] * (SEATS + GOODS), THIRD, 1.0, 1.0, 1.0)

_PARCELS_END = OBSERVATION.blocks["parcels"].stop
_blank_observation, _scale_observation = overlay(Observation, _PARCELS_END), scaler(OBSERVATION)
_blank_state, _scale_state = overlay(CriticState, _PARCELS_END), scaler(STATE)


@jit
def write_observation(district: District, private: Private, seat: int, vector: Floats) -> None:
    _write_parcels(district, private, seat, vector)
    _fill(district, private, seat, _blank_observation(vector))
    _scale_observation(vector)


@jit
def write_state(game: State, observer: int, vector: Floats) -> None:
    district, state = game.district, _blank_state(vector)
    _write_parcels(district, game.private[observer], observer, vector)
    _fill(district, game.private[observer], observer, state.observation)
    for cell in range(CELLS):
        state.hidden[cell].fibre = game.secrets.fibre[cell]
        for place in range(SEATS):
            known = scanned(district, (observer + place) % SEATS)
            state.hidden[cell].known_to[place] = has(known, cell)
    for rival in range(RIVALS):
        seat = rival_seat(observer, rival)
        _fill_private(district, game.private[seat], seat, state.rivals_private[rival])
    _scale_state(vector)


@jit
def _fill(district: District, private: Private, seat: int, seen: Observation) -> None:
    _fill_lots(district, seat, seen)
    _fill_district(district, seen.district)
    _fill_private(district, private, seat, seen.private)
    _fill_founders(district, seat, seen)
    if district.phase == Phase.LAND_AUCTION:
        _fill_land_auction(district, seat, seen)
    elif district.phase == Phase.SHIFT:
        _fill_shift(district, private, seen)
    elif _trading(district):
        _fill_market(district, seat, seen)


@jit
def _trading(district: District) -> bool:
    return Phase.DECLARATION <= district.phase <= Phase.MARKET


@jit
def _write_parcels(district: District, private: Private, seat: int, vector: Floats) -> None:
    """The columns that are sets of parcels. The others are left zero."""
    founders, sites, public = district.founders, district.sites, public_fibre(district)
    three = known_fibre(district, private, 3)
    odd, high = known_fibre(district, private, 1) | three, known_fibre(district, private, 2) | three
    known = known_fibre(district, private, 0) | odd | high
    second, third, fourth = rival_seat(seat, 0), rival_seat(seat, 1), rival_seat(seat, 2)
    a, b, c = founders[second].surveyed, founders[third].surveyed, founders[fourth].surveyed
    ones = (
        CANAL, 0, known, odd,
        founders[seat].land, founders[second].land, founders[third].land, founders[fourth].land,
        sites[0], sites[1], sites[2], sites[3],
        a ^ b ^ c | public, 0, 0, 0,
    )  # fmt: skip
    twos = (0, 0, 0, high, 0, 0, 0, 0, 0, 0, 0, 0, a & b | c & (a | b) | public, 0, 0, 0)
    write_rows(vector, CELLS, ones, twos, _UNITS)


@jit
def _fill_lots(district: District, seat: int, seen: Observation) -> None:
    rows = seen.parcels
    for parcel in members(district.brownfields):
        rows[parcel].brownfield = district.brownfield[parcel] * THIRD
    for place in range(district.listed):
        lot = district.listings[place]
        rows[lot.parcel].listed = 1
        seen.founders[(lot.seller - seat) % SEATS].listing_reserve = lot.reserve


@jit
def _fill_district(district: District, row: DistrictRow) -> None:
    if district.phase <= Phase.MARKET:
        row.phase[district.phase] = 1
    row.seconds_left = ticks_left(district) * SECONDS_PER_TICK
    if district.phase == Phase.LAND_AUCTION or district.phase == Phase.MARKET:
        row.beats_left = max(beats_left(district), 0)
        row.last_beat = row.beats_left == 0
    row.quarter = district.quarter
    row.quarters_left = district.rules.quarters - district.quarter
    row.last_quarter = is_last_quarter(district)
    row.season[season(district.quarter)] = 1
    row.quick = district.quick
    row.requirement = coolant_requirement(district.quarter + 1)
    row.reliability = district.reliability
    row.reliability_needed = district.rules.certification_reliability
    if district.incident != Incident.NONE:
        row.incident[district.incident - 1] = 1
    row.frauds = district.frauds
    row.free_parcels, row.public_lots = count(district.free), count(district.public_lots)
    row.weakest_first = district.weakest_first
    for good in range(GOODS):
        row.price[good], row.depot[good] = district.price[good], district.depot[good]
    row.pods, row.chassis = district.pods, district.chassis
    row.power_use = count(consumers(district))


@jit
def _fill_founders(district: District, observer: int, seen: Observation) -> None:
    total = 0
    weakest_first = district.phase == Phase.GRANT or district.weakest_first != 0
    for place in range(SEATS):
        seat = (observer + place) % SEATS
        founder, row = district.founders[seat], seen.founders[place]
        worth = valuation(district, seat)
        total += worth
        row.cash = row.pocket = founder.cash
        row.valuation, row.rank = worth, founder.rank
        for good in range(GOODS):
            row.stock[good] = founder.stock[good]
            row.sites[good] = count(sites_of(district, seat, good))
            row.usual_output[good] = founder.usual_output[good]
            seen.district.usual_output[good] += row.usual_output[good]
        row.empty_parcels = count(empty_land(district, seat))
        row.buying, row.selling = founder.side == Side.BUY, founder.side == Side.SELL
        if district.active != NONE:
            row.active = district.active == seat
            turn = SEATS - 1 - founder.rank if weakest_first else founder.rank
            row.turn_to_come = turn > district.turn
    share = SEATS / max(total, 1)
    for place in range(SEATS):
        seen.founders[place].lead = float(seen.founders[place].valuation) * share
    seen.district.certification = total / max(district.rules.certification_valuation, 1)


@jit
def _fill_land_auction(district: District, observer: int, seen: Observation) -> None:
    seen.parcels[district.lot.parcel].focus = 1
    seen.district.lot_reserve = district.lot.reserve
    leader = highest_bidder(district, NONE)
    for place in range(SEATS):
        seat, row = (observer + place) % SEATS, seen.founders[place]
        row.land_bid = district.founders[seat].quote
        row.selling, row.ahead = seat == district.lot.seller, seat == leader


@jit
def _fill_shift(district: District, private: Private, seen: Observation) -> None:
    rover, packet, row = district.rover, district.packet, seen.district
    listing = private.listing == Listing.RESERVE
    seen.parcels[private.listing_parcel if listing else cell_under(rover)].focus = 1
    row.rover[0], row.rover[1] = rover.x / WIDTH, rover.y / WIDTH
    if rover.destination != NONE:
        row.driving = 1
        row.destination[0] = centre_x(rover.destination) // WIDTH
        row.destination[1] = centre_y(rover.destination) // WIDTH
    row.at_centre, row.at_hub = standing_on(rover) != NONE, at_hub(rover)
    if rover.towing != NONE:
        row.towing[rover.towing], row.refund = 1, rover.refund
    row.packet_caught = packet.caught
    if packet.parcel != NONE:
        seen.parcels[packet.parcel].packet = 1
        row.packet_seconds = max(packet.hides_at - district.tick, 0) * SECONDS_PER_TICK
    else:
        row.packet_due = max(packet.latest - district.tick, 0) * SECONDS_PER_TICK


@jit
def _fill_market(district: District, observer: int, seen: Observation) -> None:
    market, row, good = district.market, seen.district, district.market.good
    per_ask = 1 / depot_ask(district, good)
    row.market[good] = 1
    row.depot_bid, row.depot_ask = depot_bid(district, good), depot_ask(district, good)
    row.depot_offer, row.volume = district.depot[good], market.volume
    row.closing_reference = 1
    if market.volume:
        row.mean_price = market.turnover / market.volume * per_ask
        if good != Good.COMPUTE:
            row.closing_reference = closing_reference(district) / district.price[good]
    row.lock_price, row.lock_run = market.price * per_ask, market.run
    for place in range(SEATS):
        seat, founder = (observer + place) % SEATS, seen.founders[place]
        spare = surplus(district, seat, good)
        founder.surplus, founder.shortfall = max(spare, 0), max(-spare, 0)
        founder.quote = district.founders[seat].quote * per_ask
        founder.ahead = seat == market.buyer or seat == market.seller


@jit
def _fill_private(district: District, private: Private, seat: int, row: PrivateRow) -> None:
    if private.listing != Listing.CLOSED:
        row.listing[private.listing - 1] = 1
    if not _trading(district):
        row.land_target = private.target
        return
    per_ask = 1 / depot_ask(district, district.market.good)
    row.target, row.quantity = private.target * per_ask, private.quantity
    row.protect = private.protect
    proposal = private.proposal
    if stands(district, proposal):
        row.proposal_to[(proposal.buyer - seat - 1) % SEATS] = 1
        row.proposal_price, row.proposal_quantity = proposal.price * per_ask, proposal.quantity
        row.proposal_seconds = (proposal.expires - district.tick) * SECONDS_PER_TICK
    for rival in range(RIVALS):
        offer = private.offers[rival_seat(seat, rival)]
        if stands(district, offer):
            row.offer_price[rival], row.offer_quantity[rival] = (
                offer.price * per_ask,
                offer.quantity,
            )
            row.offer_seconds[rival] = (offer.expires - district.tick) * SECONDS_PER_TICK
