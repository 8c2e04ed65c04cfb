"""A player of orders, in words: each reply is the order that it gives at that very moment."""

import itertools

from gridfound_env.district.orders.questions import HAGGLING_TICKS
from gridfound_env.district.words import TICKS_PER_SECOND
from gridfound_env.text.exchange import MAX_OFFERS
from gridfound_env.text.orders import Given
from gridfound_env.text.scene import NAMES, Scene
from gridfound_env.text.shift import MAX_JOBS

from .rehearsal import Decision, own_events
from .translator import WAY_HOME, Translator, jobs_in

_HAGGLING = HAGGLING_TICKS // TICKS_PER_SECOND
_ASK = {"job": "ask"}
# Where to prospect next depends on what was found, and the copy's findings are made up.
_SURVEYS_A_PROMPT = 3


class Scribe(Translator):
    """Its replies have `ask`, so that it is prompted again where it would be asked for an order.

    Prompts are fewer than such questions. So jobs between which nothing is learned share a reply,
    as do the orders with which the markets open. A claim and talk have only one wording.
    """

    def orders(self, question: str, scene: Scene, decisions: list[Decision]) -> Given:
        write = {"lot": _lot, "shift": _shift, "exchange": _exchange}.get(question)
        return write(scene, decisions) if write else super().orders(question, scene, decisions)


def _lot(scene: Scene, decisions: list[Decision]) -> Given:
    quote, beat = decisions[0].quote, scene.settings["beat"]
    orders = {"limit": quote.target, "opening": quote.target} if quote else {"limit": 0}
    return orders | ({"ask": beat} if scene.seconds_left > beat else {})


def _shift(scene: Scene, decisions: list[Decision]) -> Given:
    """What follows an `ask` is done only if there is no prompt to spare."""
    jobs: list[Given] = []
    starts = [at for at, each in enumerate(decisions) if each.job]
    for start, stop in itertools.pairwise([*starts, len(decisions)]):
        done = list(jobs_in(own_events(decisions[start:stop], scene.seat)))
        if (order := str(decisions[start].job)) == "packet":
            done.insert(0, {"job": "packet", "until": WAY_HOME})
        elif order.startswith("survey"):
            done.append(_ASK)
        elif order == "prospect":
            surveys = sum(job["job"] == "survey" for job in done)
            if surveys > _SURVEYS_A_PROMPT or stop < len(decisions):
                done.insert(min(surveys, _SURVEYS_A_PROMPT), _ASK)
        jobs += done
    return {"jobs": jobs[:MAX_JOBS]}


def _exchange(scene: Scene, decisions: list[Decision]) -> Given:
    markets, offers, asks, accepted = {}, [], {}, {}
    for good, group in itertools.groupby(decisions, lambda each: each.good):
        first, *later = group
        is_open = good == scene.good and scene.phase == "market"
        if quote := first.quote:
            spare = first.stock - scene.me["reserve"][good] * quote.protect
            quantity = quote.quantity if quote.side == "buy" else min(quote.quantity, spare)
            markets[good] = {
                "side": quote.side,
                "quantity": max(quantity, 0),
                "limit": quote.target,
            }
        elif is_open and (withdrawn := scene.quote):
            markets[good] = {"side": withdrawn.side, "quantity": 0, "limit": withdrawn.target}
        # An offer that is ordered at a declaration is made at the next decision.
        events = first.events if is_open else [e for d in (first, *later[:1]) for e in d.events]
        for event in events:
            if event["event"] == "proposal" and event["seller"] == scene.seat:
                terms = {key: event[key] for key in ("quantity", "price")}
                offers.append({"good": good, "to": NAMES[event["buyer"]], **terms})
            if is_open and event["event"] == "contract" and event["buyer"] == scene.seat:
                accepted = {"accept": NAMES[event["seller"]]}
        has_business = any(each.quote for each in (first, *later))
        if has_business or any(each["good"] == good for each in offers):
            times = [_HAGGLING] + [scene.settings["beat"]] * (good in ("coolant", "power"))
            if times := [each for each in times if not is_open or each < scene.seconds_left]:
                asks[good] = max(times)
    more = {"offers": offers[:MAX_OFFERS], "ask": asks}
    return accepted | {"markets": markets} | {key: each for key, each in more.items() if each}
