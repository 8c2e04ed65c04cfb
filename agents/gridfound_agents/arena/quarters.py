"""Each seat's books for each quarter: what it held, made, earned and spent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gridfound_env.compiling.records import duplicate, snapshot
from gridfound_env.core.board import SEATS
from gridfound_env.core.regulation import RegulatorFeatures
from gridfound_env.game.engine import Engine
from gridfound_env.game.game import engine_of, game_of
from gridfound_env.game.moves import Event
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.checks import signed_seed

from .outcomes import Outcomes, stacked
from .replaying import play_again, restarted

Row = dict[str, int]
# Where the `credits` of each event with one `seat` are booked.
SOURCE_OF = {
    **dict.fromkeys(("buy_pod", "install", "refit", "return"), "pods"),
    **dict.fromkeys(("pitch", "punt", "pub"), "side_jobs"),
    **dict.fromkeys(("bounty", "wampus"), "bounties"),
    "personal_event": "events",
    "transfer": "transfers",
}
SOURCES = ("founders", "depot", "contracts", "land", *dict.fromkeys(SOURCE_OF.values()))
# With these, and nothing else, a seat gets from one valuation to the next.
CREDITS = (
    *(f"income_{source}" for source in SOURCES),
    *(f"spending_{source}" for source in SOURCES if source != "bounties"),
    *("change_stock", "change_prices", "change_land", "change_pods"),
)


def quarter_columns(settings: Settings, entrants: Sequence[Player], outcomes: Outcomes) -> Outcomes:
    """Columns "quarters.NAME", each `[game, quarter, seat]`."""
    games = [_books(settings, entrants, outcomes, index) for index in range(len(outcomes["seed"]))]
    values = stacked([[[[list(row.values()) for row in rows] for rows in game]] for game in games])
    return {f"quarters.{name}": values[..., at] for at, name in enumerate(games[0][0][0])}


def _books(
    settings: Settings, entrants: Sequence[Player], outcomes: Outcomes, index: int
) -> list[list[Row]]:
    """`[quarter][seat]`. The game is played again, with a regulator that looks at each account."""
    ruleset, seen = settings.ruleset, list[tuple[RegulatorFeatures, Any]]()
    transfers = outcomes["transfers"][index] if "transfers" in outcomes else []

    def look(facts: RegulatorFeatures) -> Any:
        seen.append((facts, ruleset.summary(snapshot(ruleset.record, engine.games[0]))))
        return [transfers[len(seen) - 1] if transfers else [0] * SEATS]

    game = restarted(settings.changed(regulator=look), entrants, outcomes, index)
    engine = engine_of(game)
    before = _opening(engine.settings, game.seed)
    play_again(game, entrants, outcomes, index)
    flows = _flows(game.listen())
    history, books = ruleset.summary(snapshot(ruleset.record, engine.games[0]))["history"], []
    for account, (facts, summary) in zip(history, seen, strict=True):
        prices, rows = account["prices"], []
        for seat, founder in enumerate(summary["founders"]):
            flow, parts, last = flows[account["quarter"], seat], founder["parts"], before[seat]
            stock = dict(zip(prices, facts.stock[0, seat].tolist(), strict=True))
            repriced = sum(units * prices[good] for good, units in last["stock"].items())
            flow["change_prices"] = repriced - last["parts"]["goods"]
            flow["change_stock"] = parts["goods"] - repriced
            for part in ("land", "pods"):
                flow[f"change_{part}"] = parts[part] - last["parts"][part]
            valuation = account["valuations"][seat]
            rows.append(
                {
                    "valuation": valuation,
                    "valuation_change": valuation - last["valuation"],
                    **{name: flow[name] for name in CREDITS},
                    # The look came before the transfer.
                    "cash": parts["cash"] + flow["income_transfers"] + flow["spending_transfers"],
                    "parcels": int(facts.parcels[0, seat]),
                    **{f"stock_{good}": units for good, units in stock.items()},
                    **{f"sites_{good}": sites for good, sites in founder["sites"].items()},
                    **{f"output_{good}": flow[f"output_{good}"] for good in prices},
                    "shortages": int(facts.shortages[0, seat]),
                    **{f"price_{good}": price for good, price in prices.items()},
                    "reliability": account["reliability"],
                }
            )
            before[seat] = {"stock": stock, "parts": parts, "valuation": valuation}
        books.append(rows)
    return books


def _opening(settings: Settings, seed: int) -> list[dict[str, Any]]:
    """Each founder at the start, before anything has happened."""
    engine = Engine(settings, duplicate(settings.template), deal=signed_seed(seed))
    return game_of(engine).view(None)["founders"]


def _flows(events: Sequence[Event]) -> dict[tuple[int, int], Counter[str]]:
    """By quarter and seat: credits by source, with spending below zero, and output by good."""
    flows = defaultdict[tuple[int, int], Counter[str]](Counter)
    for event in events:
        if event["event"] == "site":
            flows[event["quarter"], event["seat"]][f"output_{event['service']}"] += event["output"]
        for seat, source, credits in _payments(event):
            if credits and isinstance(seat, int):
                way = "income" if credits > 0 else "spending"
                flows[event["quarter"], seat][f"{way}_{source}"] += credits
    return flows


def _payments(event: Event) -> Iterator[tuple[object, str, int]]:
    kind = event["event"]
    if kind in SOURCE_OF:
        yield event["seat"], SOURCE_OF[kind], event["credits"]
    elif kind in ("trade", "contract", "land_sale"):
        buyer, seller = event["buyer"], event["seller"]
        market = "depot" if "depot" in (buyer, seller) else "founders"
        source = {"trade": market, "contract": "contracts", "land_sale": "land"}[kind]
        credits = event["price"] * event.get("quantity", event.get("units", 1))
        yield from ((buyer, source, -credits), (seller, source, credits))
