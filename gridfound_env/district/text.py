"""A view as plain text, for `render_mode="ansi"` and golden playthroughs."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..core.board import COLUMNS

View = Mapping[str, Any]
_CODES = {"coolant": "W", "power": "E", "hardware": "H", "compute": "C", None: "."}
_LEGEND = "parcel: terrain (~ canal, 1-3 brownfield), owner's seat, service, f and known fibre"


def text(view: View) -> str:
    return "\n".join([*_heading(view), *_map(view), *_founders(view), *_scene(view)]) + "\n"


def _goods(amounts: Mapping[str, int]) -> str:
    return " ".join(f"{_CODES[good]}{amount}" for good, amount in amounts.items())


def _heading(view: View) -> Iterator[str]:
    clock = f", {view['seconds_left']:.1f} s left" if view["seconds"] else ""
    phase = view["phase"].replace("_", " ")
    yield f"Quarter {view['quarter']}/{view['quarters']}, {view['season']}: {phase}{clock}"
    yield (
        f"Reliability {view['reliability']}%, district {view['district_valuation']:,} of "
        f"{view['certification']['valuation']:,}, incident: {view['incident'] or 'none'}"
    )
    yield (
        f"Prices {_goods(view['prices'])} | depot {_goods(view['depot']['stock'])}, "
        f"{view['depot']['pods']} pods at {view['chassis']}"
    )


def _cell(parcel: View) -> str:
    if parcel["terrain"] == "hub":
        return " HUB "
    terrain = "~" if parcel["terrain"] == "canal" else str(parcel["brownfield"] or " ")
    owner = "." if parcel["owner"] is None else parcel["owner"]
    fibre = "  " if parcel["fibre"] is None else f"f{parcel['fibre']}"
    return f"{terrain}{owner}{_CODES[parcel['service']]}{fibre}"


def _map(view: View) -> Iterator[str]:
    yield "  " + " ".join(f"{column + 1:^5}" for column in range(COLUMNS)).rstrip()
    for start in range(0, len(view["parcels"]), COLUMNS):
        row = view["parcels"][start : start + COLUMNS]
        yield f"{row[0]['label'][0]}|" + "|".join(map(_cell, row)) + "|"
    yield _LEGEND


def _founders(view: View) -> Iterator[str]:
    for founder in view["founders"]:
        mark = ">" if founder["seat"] in view["to_act"] else " "
        line = f"{mark}founder_{founder['seat']}: worth {founder['valuation']:,}"
        line += f", cash {founder['cash']:,}, {_goods(founder['stock'])}"
        if quote := founder["quote"]:
            line += f", {quote['side']}s at {quote['price']}"
        if (private := founder["private"]) and (order := private["order"]):
            units = f"{order['quantity']} " if order["quantity"] else ""
            line += f" ({units}toward {order['target']})"
        for offer in private["offers"] if private else ():
            line += f", offered {offer['quantity']} at {offer['price']} by {offer['seller']}"
        yield line


def _scene(view: View) -> Iterator[str]:
    if lot := view["lot"]:
        seller = "the district" if lot["seller"] is None else f"founder_{lot['seller']}"
        yield f"For sale: {lot['parcel']} from {seller}, reserve {lot['reserve']}"
    if rover := view["rover"]:
        place = rover["at"] or f"({rover['x']:.2f}, {rover['y']:.2f})"
        packet = view["packet"]["parcel"] or "hidden"
        yield f"Rover at {place}, towing {rover['towing'] or 'nothing'}; packet {packet}"
    if market := view["market"]:
        line = f"Market: {market['good']}, depot {market['depot_bid']}/{market['depot_ask']}"
        line += f", {market['volume']} traded"
        if lock := market["lock"]:
            line += f"; {lock['seller']} sells to {lock['buyer']} at {lock['price']}"
        yield line
    if result := view["result"]:
        verdict = "is certified" if result["certified"] else "fails its charter"
        yield f"founder_{result['winner']} wins; the district {verdict}"
