"""Orders for the exchange: one for each market, and private offers."""

from typing import Any

from ..core.turn import PASS
from ..core.yields import Good
from ..district.contracts import MAX_CONTRACT_UNITS
from ..district.exchange import MARKET_ORDER
from ..district.state import MAX_ORDER
from ..district.words import MAX_PRICE
from ..game.moves import Answer, Event
from .orders import RUNG, SECONDS, Alarm, Given, Orders
from .replies import BadReplyError
from .scene import NAMES, Offer, Scene
from .schemas import Schema, list_of, number, one_of, record

MAX_OFFERS = 4
MARKETS = [Good(good).label for good in MARKET_ORDER]


class Exchange(Orders):
    question, ahead = "exchange", 0
    default = "your orders stay as they are, and at first you do not trade"

    def __init__(self) -> None:
        super().__init__()
        self._orders: dict[str, Given] = {}  # by good. A quantity counts down
        self._offers: list[Given] = []
        self._accepting: int | None = None
        self._alarms: dict[str, Alarm] = {}  # by good
        self._known: set[tuple[Any, ...]] = set()  # the offers that it has been told of

    def schema(self, scene: Scene) -> Schema:
        price, goods = number(1, MAX_PRICE), _still_to_close(scene)
        terms = {"side": one_of(("buy", "sell")), "quantity": number(0, MAX_ORDER), "limit": price}
        markets = record({}, dict.fromkeys(goods, record(terms, {"opening": price})))
        more = {}
        if scene.view["contracts"]:
            offer = {
                "good": one_of(goods),
                "to": one_of(scene.rivals),
                "quantity": number(1, MAX_CONTRACT_UNITS),
                "price": number(0, MAX_PRICE),
            }
            more["offers"] = list_of(record(offer), MAX_OFFERS)
        if offered := scene.offers:
            return record({}, {"accept": _sellers(offered), "markets": markets} | more)
        return record({"markets": markets}, more)

    def unlisted(self, scene: Scene) -> dict[str, Schema]:
        return {"ask": record({}, dict.fromkeys(_still_to_close(scene), SECONDS))}

    def instructions(self, scene: Scene) -> list[str]:
        view = scene.view
        lines = ["The exchange. These markets are still to close, in this order:"]
        lines += [self._market_line(good, scene) for good in _still_to_close(scene)]
        if view["phase"] == "market":
            quotes = ", ".join(
                f"{NAMES[each['seat']]} {quote['side']}s at {quote['price']}"
                for each in view["founders"]
                if (quote := each["quote"])
            )
            lines.append(
                f"The first has {view['seconds_left']:g} s left. Quotes: {quotes or 'none'}."
            )
        return lines + [f"{_offer_text(each, scene.good)}." for each in scene.offers]

    def keys(self, scene: Scene) -> list[str]:
        lines = [
            "markets: for any of those goods, a side (buy or sell), a quantity, a limit (your "
            "worst price) and perhaps an opening price, which moves evenly to the limit by half "
            "time. A good left out keeps its order. Quantity 0 withdraws one."
        ]
        if scene.view["contracts"]:
            lines.append(
                "offers (optional): a list of private offers to sell, all or nothing, each with "
                "good, to (a rival), quantity and price (for each unit)."
            )
        return lines + ["accept (optional): the founder whose offer you take."] * bool(scene.offers)

    def _market_line(self, good: str, scene: Scene) -> str:
        bid, stock = scene.view["prices"][good], scene.view["depot"]["stock"][good]
        line = f"{good}: depot buys at {bid}, sells {stock} at {_ask(good, scene)}. "
        line += f"You hold {scene.me['stock'][good]}"
        if reserve := scene.me["reserve"][good]:
            line += f", next quarter takes {reserve}" + " with one new site" * (good == "power")
        if (order := self._orders.get(good)) and order["quantity"]:
            line += f". Your order: {order['side']} {order['quantity']}, limit {order['limit']}"
        return f"{line}."

    def example(self, scene: Scene) -> Given:
        markets = {}
        for good in _still_to_close(scene):
            held, bid, ask = scene.me["stock"][good], scene.view["prices"][good], _ask(good, scene)
            if good == "coolant":
                markets[good] = {"side": "buy", "quantity": 1, "limit": ask}
            elif good == "compute":
                markets[good] = {"side": "sell", "quantity": held, "limit": bid, "opening": ask}
        return {"markets": markets}

    def take(self, given: Given, scene: Scene) -> None:
        markets = given.get("markets", {})
        for good, order in markets.items():
            gap = order["limit"] - order.setdefault("opening", order["limit"])
            if gap and (gap > 0) != (order["side"] == "buy"):
                where = "below" if gap > 0 else "above"
                reason = f"to {order['side']} {good}, opening must not be {where} limit"
                raise BadReplyError("refused", reason)
        seller = NAMES.index(given["accept"]) if "accept" in given else None
        if seller is not None and (refusal := scene.refusal("accept", seller=seller)):
            raise BadReplyError("refused", f"you cannot accept that offer: {refusal}")
        self._orders |= markets
        self._offers, self._accepting = given.get("offers", self._offers), seller
        for good, seconds in given.get("ask", {}).items():
            self._alarms[good] = Alarm(seconds, scene.game.moment)
        self._news_of_offers(scene)

    def hear(self, event: Event, seat: int) -> None:
        traded = event["event"] == "trade" and seat in (event["buyer"], event["seller"])
        if traded and (order := self._orders.get(event["good"])):
            order["quantity"] = max(order["quantity"] - 1, 0)
            if not order["quantity"]:
                self._alarms.pop(event["good"], None)

    def trouble(self, scene: Scene) -> str | None:
        if self._news_of_offers(scene):
            return "An offer has come"
        alarm = self._alarms.get(scene.good)
        if alarm is None or scene.phase != "market" or not alarm.rings(scene):
            return None
        del self._alarms[scene.good]
        return RUNG

    def _news_of_offers(self, scene: Scene) -> bool:
        """An offer that is only repeated is not news."""
        before = len(self._known)
        self._known.update((scene.good, *each) for each in scene.offers)
        return len(self._known) > before

    def answer(self, scene: Scene) -> Answer:
        """A beat takes one command. What would lapse goes first, and a change of price last."""
        seller, self._accepting = self._accepting, None
        if seller is not None:
            return scene.if_allowed("accept", seller=seller)
        order, quote = self._orders.get(scene.good), scene.quote
        if not order or not order["quantity"]:
            return scene.if_allowed("withdraw") if quote else self._propose(scene)
        arguments = {"price": _price_now(order, scene), "quantity": order["quantity"]}
        if quote and (quote.side, quote.quantity) == (order["side"], order["quantity"]):
            ends = order["opening"], order["limit"]
            if min(ends) <= quote.target <= max(ends):
                proposal = self._propose(scene)
                if proposal != PASS or quote.target == arguments["price"]:
                    return proposal
        if order["side"] == "sell":
            arguments["protect"] = 0
        return scene.if_allowed(order["side"], **arguments)

    def _propose(self, scene: Scene) -> Answer:
        """A founder has one offer open at a time, so the next waits for it to end."""
        if not self._offers or scene.phase != "market" or scene.is_offering:
            return PASS
        for offer in [each for each in self._offers if each["good"] == scene.good]:
            self._offers.remove(offer)
            terms = {"buyer": NAMES.index(offer["to"])}
            terms |= {"price": offer["price"], "quantity": offer["quantity"]}
            if not (refusal := scene.refusal("propose", **terms)):
                return "propose", terms
            self.remarks.append(f"Your offer of {offer['good']} was not made: {refusal}")
        return PASS


def _still_to_close(scene: Scene) -> list[str]:
    return MARKETS[MARKETS.index(scene.good) :]


def _ask(good: str, scene: Scene) -> int:
    spread = scene.rules["compute_spread" if good == "compute" else "depot_spread"]
    return scene.view["prices"][good] + spread


def _sellers(offers: list[Offer]) -> Schema:
    return one_of(NAMES[each.seller] for each in offers)


def _offer_text(offer: Offer, good: str) -> str:
    return f"{NAMES[offer.seller]} offers you {offer.quantity} {good} at {offer.price} each"


def _price_now(order: Given, scene: Scene) -> int:
    opening = order["opening"]
    gone = 1 - scene.seconds_left / scene.seconds if scene.phase == "market" else 0
    return opening + round((order["limit"] - opening) * min(2 * gone, 1))
