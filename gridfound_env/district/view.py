"""What founders know (G26), as named, JSON-ready data. These functions take a snapshot."""

from typing import Any

from ..compiling.bits import NONE, count, has, members
from ..core.board import CANAL, HUB, LABELS, SEATS
from ..core.viewing import Observers, label_or_none, lock_of, seat_or_none
from ..core.yields import Good, adjacent_bonus, base_output, coolant_requirement, scale_bonus
from ..views import district as keys
from ..views import shared
from .accounts import goods_value, pods_owned, valuation
from .clocks import GRANT_SECONDS, HANDOFF_SECONDS, REPORT_SECONDS, relax, ticks_left
from .contracts import stands
from .depot import depot_ask, depot_bid
from .holdings import (
    installed,
    owner_of,
    public_fibre,
    reserve,
    service_at,
    sites_of,
)
from .production import INCIDENT_MODIFIER, SEASON_MODIFIER, season
from .rover import WIDTH, standing_on
from .state import District, Lot, Offer, State
from .words import (
    PARCEL_VALUE,
    POD_VALUE,
    TICKS_PER_SECOND,
    Incident,
    Listing,
    PersonalEvent,
    Phase,
    Season,
    Side,
)

_GOODS = Good.labels()
_AFTER_PRODUCTION = (Phase.PRODUCTION, Phase.DECLARATION, Phase.MARKET, Phase.ACCOUNT, Phase.OVER)


def view(game: State, observers: Observers) -> keys.DistrictState:
    district, phase = game.district, Phase(game.district.phase)
    founders = [_founder(game, each, observers) for each in range(SEATS)]
    trading = phase in (Phase.DECLARATION, Phase.MARKET)
    return {
        "phase": phase.label,
        "quarter": district.quarter,
        "quarters": district.rules.quarters,
        "season": Season(season(district.quarter)).label,
        "seconds": district.bell / TICKS_PER_SECOND,
        "seconds_left": ticks_left(district) / TICKS_PER_SECOND,
        "seconds_for_people": _seconds_for_people(district),
        "active": seat_or_none(district.active),
        "reliability": district.reliability,
        "district_valuation": sum(founder["valuation"] for founder in founders),
        "certification": {
            "valuation": district.rules.certification_valuation,
            "reliability": district.rules.certification_reliability,
        },
        "coolant_requirement": coolant_requirement(district.quarter),
        "contracts": bool(district.rules.contracts),
        "incident": Incident(district.incident).label if district.incident else None,
        "personal_event": (
            PersonalEvent(district.personal_event).label if district.personal_event else None
        ),
        "frauds": district.frauds,
        "prices": _by_good(district.price),
        "depot": {"stock": _by_good(district.depot), "pods": district.pods},
        "chassis": district.chassis,
        "founders": founders,
        "parcels": [_parcel(game, cell, observers) for cell in range(len(LABELS))],
        "lot": _lot(district.lot) if phase == Phase.LAND_AUCTION else None,
        "listings": [_lot(lot) for lot in district.listings[: district.listed]],
        "rover": _rover(district) if phase == Phase.SHIFT else None,
        "packet": _packet(district) if phase == Phase.SHIFT else None,
        "market": _market(district) if trading else None,
        "ledger": _ledger(game) if phase in _AFTER_PRODUCTION else None,
        "history": _history(game),
    }


def summary(game: State) -> dict[str, Any]:
    """The public record of a game, for evaluation."""
    district = game.district
    founders = [
        {
            "parts": _parts(district, seat),
            "sites": _sites(district, seat),
            "behaviour": vars(founder.tally) | {"surveys": count(founder.surveyed)},
        }
        for seat, founder in enumerate(district.founders)
    ]
    return {"founders": founders, "history": _history(game)}


def _by_good(values: Any) -> dict[str, int]:
    return dict(zip(_GOODS, values, strict=True))


def _good(good: int) -> str | None:
    return None if good == NONE else _GOODS[good]


def _seconds_for_people(district: District) -> int | None:
    """The clock of a phase that takes no time unless a person plays (G3)."""
    clocks = {
        Phase.GRANT: relax(district, GRANT_SECONDS),
        Phase.HANDOFF: HANDOFF_SECONDS,
        Phase.PRODUCTION: REPORT_SECONDS,
        Phase.ACCOUNT: REPORT_SECONDS,
    }
    return clocks.get(Phase(district.phase))


def _sites(district: District, seat: int) -> dict[str, int]:
    return _by_good(count(sites_of(district, seat, service)) for service in Good)


def _parts(district: District, seat: int) -> shared.Parts:
    return {
        "cash": district.founders[seat].cash,
        "goods": goods_value(district, seat),
        "land": PARCEL_VALUE * count(district.founders[seat].land),
        "pods": POD_VALUE * pods_owned(district, seat),
    }


def _founder(game: State, seat: int, observers: Observers) -> keys.Founder:
    district, founder = game.district, game.district.founders[seat]
    quote: shared.Quote = {"side": Side(founder.side).label, "price": founder.quote}
    return {
        "seat": seat,
        "cash": founder.cash,
        "stock": _by_good(founder.stock),
        "reserve": _by_good(reserve(district, seat, good) for good in Good),
        "valuation": valuation(district, seat),
        "parts": _parts(district, seat),
        "rank": founder.rank + 1,
        "parcels": [LABELS[parcel] for parcel in members(founder.land)],
        "sites": _sites(district, seat),
        "surveyed": [LABELS[parcel] for parcel in members(founder.surveyed)],
        "quote": None if founder.side == Side.OUT else quote,
        "private": _private(game, seat) if observers is None or seat in observers else None,
    }


def _private(game: State, seat: int) -> keys.Private:
    district, private = game.district, game.private[seat]
    order: keys.Order = {
        "target": private.target,
        "quantity": private.quantity,
        "protect": bool(private.protect),
    }
    listing: keys.OpenListing = {
        "needs": Listing(private.listing).label,
        "parcel": label_or_none(private.listing_parcel),
    }
    offers = (_offer(district, seller, offer) for seller, offer in enumerate(private.offers))
    return {
        "order": None if district.founders[seat].side == Side.OUT else order,
        "listing": None if private.listing == Listing.CLOSED else listing,
        "proposal": _offer(district, seat, private.proposal),
        "offers": [offer for offer in offers if offer],
    }


def _offer(district: District, seller: int, offer: Offer) -> keys.Offer | None:
    if not stands(district, offer):
        return None
    return {
        "seller": seller,
        "buyer": offer.buyer,
        "price": offer.price,
        "quantity": offer.quantity,
        "seconds_left": (offer.expires - district.tick) / TICKS_PER_SECOND,
    }


def _parcel(game: State, cell: int, observers: Observers) -> keys.Parcel:
    district = game.district
    terrain = "brownfield" if district.brownfield[cell] else "open"
    terrain = "hub" if cell == HUB else "canal" if has(CANAL, cell) else terrain
    public = has(public_fibre(district), cell)
    known = observers is None or public
    known = known or any(has(district.founders[seat].surveyed, cell) for seat in observers or ())
    return {
        "label": LABELS[cell],
        "terrain": terrain,
        "brownfield": district.brownfield[cell],
        "owner": seat_or_none(owner_of(district, cell)),
        "service": _good(service_at(district, cell)),
        "fibre": game.secrets.fibre[cell] if known and terrain not in ("hub", "canal") else None,
        "fibre_is_public": public,
    }


def _lot(lot: Lot) -> shared.Lot:
    return {
        "parcel": LABELS[lot.parcel],
        "reserve": lot.reserve,
        "seller": seat_or_none(lot.seller),
    }


def _rover(district: District) -> keys.Rover:
    rover = district.rover
    return {
        "x": rover.x / WIDTH,
        "y": rover.y / WIDTH,
        "at": label_or_none(standing_on(rover)),
        "destination": label_or_none(rover.destination),
        "towing": _good(rover.towing),
        "refund": rover.refund,
        "surveying": bool(rover.surveying),
        "busy_seconds": max(
            (rover.decide_at if rover.surveying else rover.busy_until) - district.tick, 0
        )
        / TICKS_PER_SECOND,
    }


def _packet(district: District) -> keys.Packet:
    packet = district.packet
    return {
        "parcel": label_or_none(packet.parcel),
        "seconds_left": max(packet.hides_at - district.tick, 0) / TICKS_PER_SECOND,
        "caught": bool(packet.caught),
    }


def _market(district: District) -> shared.Market:
    market = district.market
    return {
        "good": _GOODS[market.good],
        "depot_bid": depot_bid(district, market.good),
        "depot_ask": depot_ask(district, market.good),
        "lock": lock_of(market),
        "volume": market.volume,
        "mean_price": market.turnover / market.volume if market.volume else None,
    }


def _ledger(game: State) -> keys.Ledger:
    district, ledger = game.district, game.district.ledger
    sites: list[keys.Site] = []
    for parcel in members(installed(district)):
        seat, service = owner_of(district, parcel), service_at(district, parcel)
        group, fibre = sites_of(district, seat, service), game.secrets.fibre[parcel]
        terms = {
            "base": base_output(parcel, service, district.brownfield[parcel], fibre),
            "adjacent_bonus": adjacent_bonus(group, parcel),
            "scale_bonus": scale_bonus(group),
            "season": int(SEASON_MODIFIER[season(district.quarter), service]),
            "incident": int(INCIDENT_MODIFIER[district.incident, service]),
            "variation": ledger.variation[parcel],
        }
        powered = not has(ledger.unpowered, parcel)
        sites.append(
            {
                "parcel": LABELS[parcel],
                "seat": seat,
                "service": _GOODS[service],
                "powered": powered,
                "output": ledger.output[parcel],
                # An idle compute site's base is still secret.
                "terms": terms if powered else None,
            }
        )
    return {"sites": sites, "burned": label_or_none(ledger.burned)}


def _history(game: State) -> list[shared.Account]:
    closed = game.district.quarter - (game.district.phase < Phase.ACCOUNT)
    return [
        {
            "quarter": index + 1,
            "valuations": [account.valuation[seat] for seat in range(SEATS)],
            "prices": _by_good(account.price),
            "reliability": account.reliability,
        }
        for index, account in enumerate(game.history[:closed])
    ]
