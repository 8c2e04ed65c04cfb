"""Orders for a grant and for a land auction."""

from ..core.turn import PASS
from ..district.words import MAX_PRICE
from ..game.moves import Answer
from .orders import RUNG, SECONDS, Alarm, Given, Orders
from .position import free_parcels, parcel_text
from .replies import BadReplyError
from .scene import NAMES, Scene
from .schemas import Schema, number, one_of, record

DEFAULT_STEP = 50


class Grant(Orders):
    question, ahead = "grant", 7
    default = "you get the free parcel with the highest base output of coolant, power or hardware"

    def __init__(self) -> None:
        super().__init__()
        self._parcel: str | None = None

    def schema(self, scene: Scene) -> Schema:
        return record({"claim": one_of(free_parcels(scene.view))})

    def instructions(self, scene: Scene) -> list[str]:
        return ["Your grant. claim: one of the free parcels, which you get for nothing."]

    def example(self, scene: Scene) -> Given:
        return {"claim": free_parcels(scene.view)[0]}

    def take(self, given: Given, scene: Scene) -> None:
        self._parcel = given["claim"]

    def answer(self, scene: Scene) -> Answer:
        return PASS if self._parcel is None else scene.if_allowed("claim", parcel=self._parcel)


class Lot(Orders):
    question, ahead = "lot", 6
    default = "your orders stay as they are, and at first you do not bid"

    def __init__(self) -> None:
        super().__init__()
        self._limit, self._opening, self._step = 0, 0, DEFAULT_STEP
        self._target = 0
        self._alarm: Alarm | None = None

    def schema(self, scene: Scene) -> Schema:
        price = number(0, MAX_PRICE)
        return record({"limit": price}, {"opening": price, "step": number(1, MAX_PRICE)})

    def unlisted(self, scene: Scene) -> dict[str, Schema]:
        return {"ask": SECONDS}

    def instructions(self, scene: Scene) -> list[str]:
        view, lot = scene.view, scene.view["lot"]
        seller = "the district" if lot["seller"] is None else NAMES[lot["seller"]]
        bids = ", ".join(f"{NAMES[seat]} {price}" for seat, price in scene.bids.items())
        return [
            f"For sale: {parcel_text(view, lot['parcel'])}, from {seller}, reserve "
            f"{lot['reserve']}. {view['seconds_left']:g} s left. Bids: {bids or 'none'}.",
            *([f"Your standing limit is {self._limit}."] if self._limit else []),
        ]

    def keys(self, scene: Scene) -> list[str]:
        return [
            "limit: the most that you will pay, or 0 to stay out.",
            "opening (optional): your first bid. It is the reserve unless you say.",
            f"step (optional, {DEFAULT_STEP}): every {scene.settings['beat']} s, your bid is "
            "raised to this much above the best rival's, up to your limit. Bids move 100 a second.",
        ]

    def example(self, scene: Scene) -> Given:
        reserve = scene.view["lot"]["reserve"]
        return {"limit": min(reserve + 100, MAX_PRICE), "opening": reserve}

    def take(self, given: Given, scene: Scene) -> None:
        limit, reserve = given["limit"], scene.view["lot"]["reserve"]
        if 0 < limit < reserve:
            raise BadReplyError("refused", f"limit must be 0, or at least the reserve, {reserve}")
        if given.get("opening", 0) > limit > 0:
            raise BadReplyError("refused", "opening must not be above limit")
        self._limit, self._opening = limit, max(given.get("opening", 0), reserve)
        self._step, self._target = given.get("step", DEFAULT_STEP), 0
        self._alarm = Alarm(given["ask"], scene.game.moment) if "ask" in given else None

    def trouble(self, scene: Scene) -> str | None:
        if self._alarm is None or not self._alarm.rings(scene):
            return None
        self._alarm = None
        return RUNG

    def answer(self, scene: Scene) -> Answer:
        if not self._limit:
            return scene.if_allowed("withdraw")
        above = [price + self._step for seat, price in scene.bids.items() if seat != scene.seat]
        self._target = min(max(self._target, self._opening, *above), self._limit)
        return scene.if_allowed("bid", price=self._target)
