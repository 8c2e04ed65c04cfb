"""A view as plain text, for `render_mode="ansi"` and golden playthroughs."""

from collections.abc import Iterator
from functools import partial

from ..core.viewing import clock_text, goods_text, lock_text, map_lines, observer_lines
from ..views.district import DistrictView, Parcel

_CODES = {"coolant": "W", "power": "E", "hardware": "H", "compute": "C", None: "."}
_LEGEND = "parcel: terrain (~ canal, 1-3 brownfield), owner's seat, service, f and known fibre"
_goods = partial(goods_text, codes=_CODES)


def text(view: DistrictView) -> str:
    site_map = *map_lines(view["parcels"], _cell), _LEGEND
    lines = *observer_lines(view), *_heading(view), *site_map, *_founders(view), *_scene(view)
    return "\n".join(lines) + "\n"


def _heading(view: DistrictView) -> Iterator[str]:
    phase = view["phase"].replace("_", " ") + clock_text(view)
    yield f"Quarter {view['quarter']}/{view['quarters']}, {view['season']}: {phase}"
    yield (
        f"Reliability {view['reliability']}%, district {view['district_valuation']:,} of "
        f"{view['certification']['valuation']:,}, incident: {view['incident'] or 'none'}"
    )
    yield (
        f"Prices {_goods(view['prices'])} | depot {_goods(view['depot']['stock'])}, "
        f"{view['depot']['pods']} pods at {view['chassis']}"
    )


def _cell(parcel: Parcel) -> str:
    if parcel["terrain"] == "hub":
        return " HUB "
    terrain = "~" if parcel["terrain"] == "canal" else str(parcel["brownfield"] or " ")
    owner = "." if parcel["owner"] is None else parcel["owner"]
    fibre = "  " if parcel["fibre"] is None else f"f{parcel['fibre']}"
    return f"{terrain}{owner}{_CODES[parcel['service']]}{fibre}"


def _founders(view: DistrictView) -> Iterator[str]:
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


def _scene(view: DistrictView) -> Iterator[str]:
    if lot := view["lot"]:
        seller = "the district" if lot["seller"] is None else f"founder_{lot['seller']}"
        yield f"For sale: {lot['parcel']} from {seller}, reserve {lot['reserve']}"
    if (rover := view["rover"]) and (packet := view["packet"]):
        place = rover["at"] or f"({rover['x']:.2f}, {rover['y']:.2f})"
        showing = packet["parcel"] or "hidden"
        yield f"Rover at {place}, towing {rover['towing'] or 'nothing'}; packet {showing}"
    if market := view["market"]:
        line = f"Market: {market['good']}, depot {market['depot_bid']}/{market['depot_ask']}"
        yield f"{line}, {market['volume']} traded{lock_text(market['lock'])}"
    if result := view["result"]:
        verdict = "is certified" if result["certified"] else "fails its charter"
        yield f"founder_{result['winner']} wins; the district {verdict}"
