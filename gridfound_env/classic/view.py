"""What one player knows, as named, JSON-ready data. These functions take a snapshot.

A key has GRIDFOUND's name where it means the same: a round is a `quarter`, a plot a `parcel`, a
mule a `pod` and the store the `depot`.
"""

from typing import Any

from ..compiling.bits import NONE, count, has, lowest, members
from ..core.board import CANAL, HUB, LABELS, SEATS
from .accounts import PLOT_VALUE, RATING_BAND, SUCCESS, goods_value, mules_value, rating, score
from .bids import bid_of
from .charts import true_grade
from .clocks import (
    BTU_PER_CTU,
    FRAMES_PER_BTU,
    FRAMES_PER_SECOND,
    FRAMES_PER_STEP,
    ROUNDS,
    btu_per_ptu,
    frames_per_atu,
    ticks_left,
    ticks_per_atu,
)
from .floor import is_live, is_trading
from .holdings import (
    DISTANCE,
    capacity,
    food_need,
    good_at,
    installed,
    owner_of,
    public_grades,
    requirement,
    sites_of,
)
from .state import Colony, State
from .store import NOTCH, TOP_NOTCH, price_at
from .words import STORE, Card, Do, Good, Level, Phase, PlayerEvent, Side, Species

Data = dict[str, Any]
_GOODS = Good.labels()
_AUCTIONS = (Phase.LAND_AUCTION, Phase.DECLARATION, Phase.MARKET)
SECONDS_FOR_PEOPLE = 30
_VERDICTS = ("failure", "failure", "survival")


def view(game: State, seat: int | None) -> Data:
    colony, phase = game.colony, Phase(game.colony.phase)
    players = [_player(game, each, seat) for each in range(SEATS)]
    total = sum(player["valuation"] for player in players)
    event = colony.shift.event
    return {
        "phase": phase.label,
        "level": Level(colony.level).label,
        "quarter": colony.round_number,
        "quarters": int(ROUNDS[colony.level]),
        **_clock(colony),
        "seconds_for_people": SECONDS_FOR_PEOPLE if _waits_for_people(game) else None,
        "active": _seat(colony.active),
        "reliability": 0 if colony.failed else 100,
        "district_valuation": total,
        "certification": {
            "valuation": 0 if colony.level == Level.BEGINNER else SUCCESS * RATING_BAND
        },
        "ending": _ending(colony, total) if phase == Phase.OVER else None,
        "food_need": food_need(colony.round_number),
        "shortages": [
            _GOODS[good] for good in range(len(colony.shortage)) if colony.shortage[good]
        ],
        "incident": None if colony.ledger.card == NONE else Card(colony.ledger.card).label,
        "deck": {Card(card).label: colony.deck[card] for card in range(len(colony.deck))},
        "personal_event": PlayerEvent(event).label if event else None,
        "used_events": [PlayerEvent(each).label for each in members(colony.used_events)],
        "prices": _by_good(colony.price),
        "depot": {"stock": _by_good(colony.store), "pods": colony.mules},
        "chassis": colony.mule_price,
        "founders": players,
        "parcels": [_plot(game, cell, seat) for cell in range(len(LABELS))],
        "grant": _grant(colony) if phase == Phase.GRANT else None,
        "lot": _lot(colony) if phase == Phase.LAND_AUCTION else None,
        "listings": [
            {"parcel": LABELS[plot], "seller": owner_of(colony, plot)}
            for plot in members(colony.listed)
        ],
        "turn": _turn(colony) if colony.active != NONE else None,
        "market": _market(colony) if is_trading(colony) else None,
        "ledger": None if colony.ledger.card == NONE else _ledger(colony),
        "history": _history(game),
    }


def summary(game: State) -> Data:
    """The public record of a game, for evaluation."""
    colony = game.colony
    players = [
        {
            "parts": _parts(colony, seat),
            "sites": _sites(colony, seat),
            "behaviour": dict(vars(player.tally)),
        }
        for seat, player in enumerate(colony.players)
    ]
    return {"founders": players, "history": _history(game)}


def _by_good(values: Any) -> dict[str, int]:
    return dict(zip(_GOODS, map(int, values), strict=True))


def _seat(seat: int) -> int | None:
    return None if seat == NONE else seat


def _label(cell: int) -> str | None:
    return None if cell == NONE else LABELS[cell]


def _clock(colony: Colony) -> Data:
    """In the seconds of the original. An auction's are counted at the full ATU."""
    frames = per_tick = 0.0
    if colony.phase == Phase.GRANT:
        frames = FRAMES_PER_BTU * BTU_PER_CTU[colony.level]
    elif colony.phase == Phase.SHIFT:
        frames = per_tick = FRAMES_PER_BTU * btu_per_ptu(colony, colony.active)
    elif colony.phase in _AUCTIONS:
        frames, per_tick = FRAMES_PER_STEP, frames_per_atu(colony) / ticks_per_atu(colony)
    return {
        "seconds": float(colony.bell * per_tick / FRAMES_PER_SECOND),
        "seconds_left": float(ticks_left(colony) * per_tick / FRAMES_PER_SECOND),
        "seconds_per_moment": float(frames / FRAMES_PER_SECOND),
    }


def _waits_for_people(game: State) -> bool:
    """At a report, at a choice that opens a phase, and at each choice of a job."""
    colony = game.colony
    if colony.phase >= Phase.HANDOFF:
        return colony.phase != Phase.OVER
    at_a_beat = colony.phase == Phase.MARKET or (colony.phase in _AUCTIONS and colony.tick > 0)
    return bool(game.turn.deciding) and not at_a_beat


def _ending(colony: Colony, total: int) -> Data:
    stars = None if colony.failed or colony.level == Level.BEGINNER else rating(total)
    verdict = "failure" if colony.failed else "survival"
    if stars is not None:
        verdict = "success" if stars >= SUCCESS else _VERDICTS[stars]
    return {
        "ran_out": bool(colony.failed),
        "rating": stars,
        "verdict": verdict,
        "first_founder": colony.by_rank[0] if verdict == "success" else None,
    }


def _sites(colony: Colony, seat: int) -> dict[str, int]:
    return _by_good(count(sites_of(colony, seat, good)) for good in Good)


def _parts(colony: Colony, seat: int) -> dict[str, int]:
    return {
        "cash": colony.players[seat].cash,
        "goods": goods_value(colony, seat),
        "land": PLOT_VALUE * count(colony.players[seat].land),
        "pods": int(mules_value(colony, seat)),
    }


def _player(game: State, seat: int, observer: int | None) -> Data:
    colony, player = game.colony, game.colony.players[seat]
    return {
        "seat": seat,
        "species": "computer" if player.computer else Species(player.species).label,
        "cash": player.cash,
        "stock": _by_good(player.stock),
        "output": _by_good(player.output),
        "reserve": _by_good(requirement(colony, seat, good) for good in Good),
        "valuation": int(score(colony, seat)),
        "parts": _parts(colony, seat),
        "rank": player.rank + 1,
        "parcels": [LABELS[plot] for plot in members(player.land)],
        "sites": _sites(colony, seat),
        "surveyed": [LABELS[plot] for plot in members(player.assayed)],
        "quote": _quote(colony, seat),
        "private": _private(game, seat) if observer in (seat, None) else None,
    }


def _quote(colony: Colony, seat: int) -> Data | None:
    player = colony.players[seat]
    if player.side == Side.OUT:
        return None
    if colony.phase != Phase.LAND_AUCTION:
        price, live = int(price_at(colony, player.notch)), is_live(player.notch)
    elif player.side == Side.SELL:
        price, live = colony.lot.opening, True
    else:
        price, live = bid_of(colony, seat), player.notch >= 0
    return {"side": Side(player.side).label, "price": price, "notch": player.notch, "live": live}


def _private(game: State, seat: int) -> Data:
    private = game.private[seat]
    order = {
        "target": private.target,
        "quantity": private.quantity,
        "contest": bool(private.contest),
    }
    stands = private.target if game.colony.phase == Phase.LAND_AUCTION else private.quantity
    return {
        "order": order if stands else None,
        "parcel": _label(private.plot),
        "moving": bool(private.moving),
    }


def _plot(game: State, cell: int, seat: int | None) -> Data:
    colony, good = game.colony, good_at(game.colony, cell)
    terrain = "mountain" if colony.mountains[cell] else "plain"
    terrain = "store" if cell == HUB else "river" if has(CANAL, cell) else terrain
    public = public_grades(colony)
    known = seat is None or has(public | colony.players[seat].assayed, cell)
    return {
        "label": LABELS[cell],
        "terrain": terrain,
        "mountains": colony.mountains[cell],
        "crater": has(colony.craters, cell),
        "distance": None if cell == HUB else int(DISTANCE[cell]),
        "owner": _seat(owner_of(colony, cell)),
        "service": None if good == NONE else _GOODS[good],
        "fibre": true_grade(game, cell) if known and terrain not in ("store", "river") else None,
        "fibre_is_public": has(public, cell),
    }


def _grant(colony: Colony) -> Data:
    grant = colony.grant
    return {
        "cursor": LABELS[lowest(grant.ahead)] if grant.ahead else None,
        "resting": grant.rest > 0,
        "served": list(members(grant.served)),
    }


def _lot(colony: Colony) -> Data:
    lot = colony.lot
    return {
        "parcel": LABELS[lot.plot],
        "reserve": lot.opening,
        "seller": _seat(lot.seller),
        "leader": _seat(lot.leader),
    }


def _turn(colony: Colony) -> Data:
    shift = colony.shift
    job = {
        "kind": Do(shift.job).label,
        "parcel": _label(shift.plot),
        "destination": _label(shift.destination),
        "started": shift.started,
        "ends": shift.ends,
        "wait": shift.wait,
    }
    return {
        "ptu": colony.tick,
        "ptu_left": ticks_left(colony),
        "job": None if shift.job == Do.PASS else job,
        "event_credits": shift.event_cash,
        "event_parcel": _label(shift.plot) if colony.phase == Phase.HANDOFF else None,
        "winnings": shift.winnings,
        "wampus": {
            "parcel": _label(shift.wampus),
            "last_seen": _label(shift.wampus_seen),
            "caught": bool(shift.wampus_caught),
        },
    }


def _market(colony: Colony) -> Data:
    market = colony.market
    buyer, seller = ("depot" if each == STORE else each for each in (market.buyer, market.seller))
    lock = {"buyer": buyer, "seller": seller, "price": market.price, "units": market.run}
    return {
        "good": _GOODS[market.good],
        "depot_bid": market.low,
        "depot_ask": int(price_at(colony, TOP_NOTCH)),
        "notch": int(NOTCH[market.good]),
        "risen": bool(market.risen),
        "lock": None if market.seller == NONE else lock,
        "volume": market.volume,
        "mean_price": market.turnover / market.volume if market.volume else None,
        "stock_update": [
            {"used": player.used, "spoiled": player.spoiled, "made": player.made}
            for player in colony.players
        ],
    }


def _ledger(colony: Colony) -> Data:
    ledger, sites = colony.ledger, []
    for plot in members(installed(colony)):
        seat, good = owner_of(colony, plot), good_at(colony, plot)
        sites.append(
            {
                "parcel": LABELS[plot],
                "seat": seat,
                "service": _GOODS[good],
                "powered": not has(ledger.unpowered, plot),
                "capacity": int(capacity(colony, sites_of(colony, seat, good), plot, good)),
                "output": ledger.output[plot],
            }
        )
    return {"sites": sites, "struck": _label(ledger.struck), "moved_to": _label(ledger.moved_to)}


def _history(game: State) -> list[Data]:
    colony = game.colony
    closed = colony.round_number - (colony.phase < Phase.ACCOUNT)
    return [
        {
            "quarter": index + 1,
            "valuations": account.score,
            "prices": _by_good(account.price),
            "reliability": 0 if colony.failed and index + 1 == closed else 100,
        }
        for index, account in enumerate(game.history[:closed])
    ]
