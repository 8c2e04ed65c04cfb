"""A view as plain text, for `render_mode="ansi"` and golden playthroughs."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..core.board import COLUMNS

View = Mapping[str, Any]
_CODES = {"food": "F", "energy": "E", "smithore": "S", "crystite": "C", None: "."}
_PHASES = {"shift": "turn", "handoff": "turn begins", "account": "summary"}
_LEGEND = "plot: terrain (~ river, 1-3 mountains), owner's seat, mule, c and known crystite grade"


def text(view: View) -> str:
    return "\n".join([*_heading(view), *_map(view), *_players(view), *_scene(view)]) + "\n"


def _goods(amounts: Mapping[str, int]) -> str:
    return " ".join(f"{_CODES[good]}{amount}" for good, amount in amounts.items())


def _heading(view: View) -> Iterator[str]:
    clock = f", {view['seconds_left']:.1f} s left" if view["seconds"] else ""
    phase = _PHASES.get(view["phase"], view["phase"].replace("_", " "))
    yield f"Round {view['quarter']}/{view['quarters']}, {view['level']}: {phase}{clock}"
    yield f"Colony {view['district_valuation']:,}, round event: {view['incident'] or 'none'}"
    yield (
        f"Prices {_goods(view['prices'])} | store {_goods(view['depot']['stock'])}, "
        f"{view['depot']['pods']} mules at {view['chassis']}"
    )


def _plot(plot: View) -> str:
    if plot["terrain"] == "store":
        return "STORE"
    terrain = "~" if plot["terrain"] == "river" else str(plot["mountains"] or " ")
    owner = "." if plot["owner"] is None else plot["owner"]
    grade = "  " if plot["fibre"] is None else f"c{plot['fibre']}"
    return f"{terrain}{owner}{_CODES[plot['service']]}{grade}"


def _map(view: View) -> Iterator[str]:
    yield "  " + " ".join(f"{column + 1:^5}" for column in range(COLUMNS)).rstrip()
    for start in range(0, len(view["parcels"]), COLUMNS):
        row = view["parcels"][start : start + COLUMNS]
        yield f"{row[0]['label'][0]}|" + "|".join(map(_plot, row)) + "|"
    yield _LEGEND


def _players(view: View) -> Iterator[str]:
    for player in view["founders"]:
        mark = ">" if player["seat"] in view["to_act"] else " "
        line = (
            f"{mark}founder_{player['seat']} ({player['species']}): score {player['valuation']:,}"
        )
        line += f", cash {player['cash']:,}, {_goods(player['stock'])}"
        if quote := player["quote"]:
            line += f", {quote['side']}s" + (f" at {quote['price']}" if quote["live"] else "")
        if private := player["private"]:
            if (order := private["order"]) and order["target"]:
                units = f"{order['quantity']} " if order["quantity"] else ""
                line += f" ({units}toward {order['target']})"
            if private["parcel"]:
                line += f" ({'moving from' if private['moving'] else 'picked'} {private['parcel']})"
        yield line


def _scene(view: View) -> Iterator[str]:
    if (grant := view["grant"]) and grant["cursor"]:
        yield f"The cursor is on {grant['cursor']}"
    if lot := view["lot"]:
        seller = "the colony" if lot["seller"] is None else f"founder_{lot['seller']}"
        yield f"For sale: {lot['parcel']} from {seller}, opening at {lot['reserve']}"
    if turn := view["turn"]:
        yield (
            f"founder_{view['active']} has {turn['ptu_left']} PTU; event: "
            f"{view['personal_event'] or 'none'}; wampus {turn['wampus']['parcel'] or 'hidden'}"
        )
    if market := view["market"]:
        line = f"Auction: {market['good']}, store {market['depot_bid']}/{market['depot_ask']}"
        line += f", {market['volume']} traded"
        if lock := market["lock"]:
            line += f"; {lock['seller']} sells to {lock['buyer']} at {lock['price']}"
        yield line
    if ending := view["ending"]:
        rating = "" if ending["rating"] is None else f", rated {ending['rating']}"
        yield f"founder_{view['result']['winner']} wins; the colony: {ending['verdict']}{rating}"
