"""A view as plain text, for `render_mode="ansi"` and golden playthroughs."""

from collections.abc import Iterator
from functools import partial

from ..core.viewing import clock_text, goods_text, lock_text, map_lines, observer_lines
from ..views.classic import ClassicView, Plot

_CODES = {"food": "F", "energy": "E", "smithore": "S", "crystite": "C", None: "."}
_PHASES = {"shift": "turn", "handoff": "turn begins", "account": "summary"}
_LEGEND = "plot: terrain (~ river, 1-3 mountains), owner's seat, mule, c and known crystite grade"
_goods = partial(goods_text, codes=_CODES)


def text(view: ClassicView) -> str:
    site_map = *map_lines(view["parcels"], _plot), _LEGEND
    lines = *observer_lines(view), *_heading(view), *site_map, *_players(view), *_scene(view)
    return "\n".join(lines) + "\n"


def _heading(view: ClassicView) -> Iterator[str]:
    phase = _PHASES.get(view["phase"], view["phase"].replace("_", " "))
    yield f"Round {view['quarter']}/{view['quarters']}, {view['level']}: {phase}{clock_text(view)}"
    yield f"Colony {view['district_valuation']:,}, round event: {view['incident'] or 'none'}"
    yield (
        f"Prices {_goods(view['prices'])} | store {_goods(view['depot']['stock'])}, "
        f"{view['depot']['pods']} mules at {view['chassis']}"
    )
    # Nobody decides in the summary, so a seat is told until the next one.
    if view["shortages"] and (view["phase"] == "account" or view["seat"] is not None):
        yield shortage_message(view["shortages"])


def shortage_message(goods: list[str]) -> str:
    listed = ", ".join(goods[:-1]) + " and " * (len(goods) > 1) + goods[-1]
    return f"The colony is short of {listed}."


def _plot(plot: Plot) -> str:
    if plot["terrain"] == "store":
        return "STORE"
    terrain = "~" if plot["terrain"] == "river" else str(plot["mountains"] or " ")
    owner = "." if plot["owner"] is None else plot["owner"]
    grade = "  " if plot["fibre"] is None else f"c{plot['fibre']}"
    return f"{terrain}{owner}{_CODES[plot['service']]}{grade}"


def _players(view: ClassicView) -> Iterator[str]:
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


def _scene(view: ClassicView) -> Iterator[str]:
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
        yield f"{line}, {market['volume']} traded{lock_text(market['lock'])}"
    if (ending := view["ending"]) and (result := view["result"]):
        rating = "" if ending["rating"] is None else f", rated {ending['rating']}"
        yield f"founder_{result['winner']} wins; the colony: {ending['verdict']}{rating}"
