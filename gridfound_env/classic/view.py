"""What players know, as named, JSON-ready data. These functions take a snapshot."""

from typing import Any

from ..compiling.bits import NONE, count, has, lowest, members
from ..core.board import CANAL, HUB, LABELS, SEATS
from ..core.viewing import Observers, label_or_none, lock_of, seat_or_none
from ..views import classic as keys
from ..views import shared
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
from .words import Card, Do, Good, Level, Phase, PlayerEvent, Side, Species

_GOODS = Good.labels()
_AUCTIONS = (Phase.LAND_AUCTION, Phase.DECLARATION, Phase.MARKET)
SECONDS_FOR_PEOPLE = 30
_VERDICTS = ("failure", "failure", "survival")


def view(game: State, observers: Observers) -> keys.ClassicState:
    colony, phase = game.colony, Phase(game.colony.phase)
    players = [_player(game, each, observers) for each in range(SEATS)]
    total = sum(player["valuation"] for player in players)
    event, (per_tick, per_moment) = colony.shift.event, _frames(colony)
    return {
        "phase": phase.label,
        "level": Level(colony.level).label,
        "quarter": colony.round_number,
        "quarters": int(ROUNDS[colony.level]),
        "seconds": float(colony.bell * per_tick / FRAMES_PER_SECOND),
        "seconds_left": float(ticks_left(colony) * per_tick / FRAMES_PER_SECOND),
        "seconds_per_moment": float(per_moment / FRAMES_PER_SECOND),
        "seconds_for_people": SECONDS_FOR_PEOPLE if _waits_for_people(game) else None,
        "active": seat_or_none(colony.active),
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
        "parcels": [_plot(game, cell, observers) for cell in range(len(LABELS))],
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


def summary(game: State) -> dict[str, Any]:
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


def _frames(colony: Colony) -> tuple[float, float]:
    """Of the original, in a tick and in a moment. An auction's are counted at the full ATU."""
    frames = per_tick = 0.0
    if colony.phase == Phase.GRANT:
        frames = FRAMES_PER_BTU * BTU_PER_CTU[colony.level]
    elif colony.phase == Phase.SHIFT:
        frames = per_tick = FRAMES_PER_BTU * btu_per_ptu(colony, colony.active)
    elif colony.phase in _AUCTIONS:
        frames, per_tick = FRAMES_PER_STEP, frames_per_atu(colony) / ticks_per_atu(colony)
    return per_tick, frames


def _waits_for_people(game: State) -> bool:
    """At a report, at a choice that opens a phase, and at each choice of a job."""
    colony = game.colony
    if colony.phase >= Phase.HANDOFF:
        return colony.phase != Phase.OVER
    at_a_beat = colony.phase == Phase.MARKET or (colony.phase in _AUCTIONS and colony.tick > 0)
    return bool(game.turn.deciding) and not at_a_beat


def _ending(colony: Colony, total: int) -> keys.Ending:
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


def _parts(colony: Colony, seat: int) -> shared.Parts:
    return {
        "cash": colony.players[seat].cash,
        "goods": goods_value(colony, seat),
        "land": PLOT_VALUE * count(colony.players[seat].land),
        "pods": int(mules_value(colony, seat)),
    }


def _player(game: State, seat: int, observers: Observers) -> keys.Colonist:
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
        "private": _private(game, seat) if observers is None or seat in observers else None,
    }


def _quote(colony: Colony, seat: int) -> keys.NotchedQuote | None:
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


def _private(game: State, seat: int) -> keys.Intent:
    private = game.private[seat]
    order: keys.Limit = {
        "target": private.target,
        "quantity": private.quantity,
        "contest": bool(private.contest),
    }
    stands = private.target if game.colony.phase == Phase.LAND_AUCTION else private.quantity
    return {
        "order": order if stands else None,
        "parcel": label_or_none(private.plot),
        "moving": bool(private.moving),
    }


def _plot(game: State, cell: int, observers: Observers) -> keys.Plot:
    colony, good = game.colony, good_at(game.colony, cell)
    terrain = "mountain" if colony.mountains[cell] else "plain"
    terrain = "store" if cell == HUB else "river" if has(CANAL, cell) else terrain
    public = has(public_grades(colony), cell)
    known = observers is None or public
    known = known or any(has(colony.players[seat].assayed, cell) for seat in observers or ())
    return {
        "label": LABELS[cell],
        "terrain": terrain,
        "mountains": colony.mountains[cell],
        "crater": has(colony.craters, cell),
        "distance": None if cell == HUB else int(DISTANCE[cell]),
        "owner": seat_or_none(owner_of(colony, cell)),
        "service": None if good == NONE else _GOODS[good],
        "fibre": true_grade(game, cell) if known and terrain not in ("store", "river") else None,
        "fibre_is_public": public,
    }


def _grant(colony: Colony) -> keys.Grant:
    grant = colony.grant
    return {
        "cursor": LABELS[lowest(grant.ahead)] if grant.ahead else None,
        "resting": grant.rest > 0,
        "served": list(members(grant.served)),
    }


def _lot(colony: Colony) -> keys.LedLot:
    lot = colony.lot
    return {
        "parcel": LABELS[lot.plot],
        "reserve": lot.opening,
        "seller": seat_or_none(lot.seller),
        "leader": seat_or_none(lot.leader),
    }


def _turn(colony: Colony) -> keys.Turn:
    shift = colony.shift
    job: keys.Job = {
        "kind": Do(shift.job).label,
        "parcel": label_or_none(shift.plot),
        "destination": label_or_none(shift.destination),
        "started": shift.started,
        "ends": shift.ends,
        "wait": shift.wait,
    }
    return {
        "ptu": colony.tick,
        "ptu_left": ticks_left(colony),
        "job": None if shift.job == Do.PASS else job,
        "event_credits": shift.event_cash,
        "event_parcel": label_or_none(shift.plot) if colony.phase == Phase.HANDOFF else None,
        "winnings": shift.winnings,
        "wampus": {
            "parcel": label_or_none(shift.wampus),
            "last_seen": label_or_none(shift.wampus_seen),
            "caught": bool(shift.wampus_caught),
        },
    }


def _market(colony: Colony) -> keys.Auction:
    market = colony.market
    return {
        "good": _GOODS[market.good],
        "depot_bid": market.low,
        "depot_ask": int(price_at(colony, TOP_NOTCH)),
        "notch": int(NOTCH[market.good]),
        "risen": bool(market.risen),
        "lock": lock_of(market),
        "volume": market.volume,
        "mean_price": market.turnover / market.volume if market.volume else None,
        "stock_update": [
            {"used": player.used, "spoiled": player.spoiled, "made": player.made}
            for player in colony.players
        ],
    }


def _ledger(colony: Colony) -> keys.Production:
    ledger = colony.ledger
    sites: list[keys.Mule] = []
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
    return {
        "sites": sites,
        "struck": label_or_none(ledger.struck),
        "moved_to": label_or_none(ledger.moved_to),
    }


def _history(game: State) -> list[shared.Account]:
    colony = game.colony
    closed = colony.round_number - (colony.phase < Phase.ACCOUNT)
    return [
        {
            "quarter": index + 1,
            "valuations": [account.score[seat] for seat in range(SEATS)],
            "prices": _by_good(account.price),
            "reliability": 0 if colony.failed and index + 1 == closed else 100,
        }
        for index, account in enumerate(game.history[:closed])
    ]
