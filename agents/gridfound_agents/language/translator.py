"""Any player, made to play by orders: its moves in a redealt copy are put into words."""

from collections.abc import Iterator

from gridfound_env.district.contracts import MAX_CONTRACT_UNITS
from gridfound_env.game.moves import Event
from gridfound_env.text.clerk import MAX_MESSAGES
from gridfound_env.text.exchange import MAX_OFFERS
from gridfound_env.text.orders import Given
from gridfound_env.text.scene import NAMES, Scene
from gridfound_env.text.shift import MAX_JOBS

from .rehearsal import Decision, Rehearser, own_events

# Seconds. A player that idles this long in a shift is taken to be waiting for the packet.
_IDLE = 10
WAY_HOME = 5


class Translator(Rehearser):
    """It plays each phase through in the copy, and replies with orders that would do the same."""

    def orders(self, question: str, scene: Scene, decisions: list[Decision]) -> Given:
        write = {
            "talk": _talk,
            "grant": _grant,
            "lot": _lot,
            "shift": _shift,
            "exchange": _exchange,
        }
        own = own_events(decisions, scene.seat)
        orders = write[question](scene, decisions, own)
        # Only what it says at once: the rest would answer things that have not happened.
        said = [each for each in own if each["event"] == "chat"]
        if said := [each for each in said if each["moment"] == scene.game.moment]:
            orders["say"] = [_message(each) for each in said[:MAX_MESSAGES]]
        return orders


def _message(said: Event) -> Given:
    return {"to": "all" if said["to"] is None else NAMES[said["to"]], "text": said["text"]}


def _talk(scene: Scene, decisions: list[Decision], own: list[Event]) -> Given:
    talk = []
    for said in (each for each in own if each["event"] in ("pledge", "ask")):
        term = said["kind"] + (f":{said['good']}" if said["good"] else "")
        rival = {} if said["rival"] is None else {"rival": NAMES[said["rival"]]}
        talk.append({"act": said["event"], "term": term, **rival})
    return {"talk": talk}


def _grant(scene: Scene, decisions: list[Decision], own: list[Event]) -> Given:
    return {"claim": next(each["parcel"] for each in own if each["event"] == "grant")}


def _lot(scene: Scene, decisions: list[Decision], own: list[Event]) -> Given:
    """A clerk never lowers a bid, so one that the player lowered is not made."""
    targets = [each.quote.target for each in decisions if each.quote]
    return {"limit": targets[-1], "opening": min(targets)} if targets else {"limit": 0}


def _shift(scene: Scene, decisions: list[Decision], own: list[Event]) -> Given:
    jobs = list(jobs_in(own))
    kinds = [job["job"] for job in jobs]
    work = ("deploy", "return", "survey", "listing")
    busy = [at for at, each in enumerate(decisions) if any(e["event"] in work for e in each.events)]
    idle = decisions[min(max(busy, default=-1) + 1, len(decisions) - 1)]
    caught = any(each["event"] == "bounty" for each in own)
    if caught or idle.seconds_left - decisions[-1].seconds_left > _IDLE:
        # When the packet shows is luck, so it is waited for as long as the way home allows.
        ending = len(jobs) - (kinds[-1:] in (["pitch"], ["punt"]))
        jobs.insert(ending, {"job": "packet", "until": WAY_HOME})
    # What is built after a survey may depend on a finding, and the copy's is made up.
    if "survey" in kinds and {"build", "refit", "move"} & set(kinds[kinds.index("survey") :]):
        jobs.insert(kinds.index("survey") + 1, {"job": "ask"})
    return {"jobs": jobs[:MAX_JOBS]}


def jobs_in(own: list[Event]) -> Iterator[Given]:
    """A pod that is bought and returned, or put back as it was, is no job."""
    lifted: Event | None = None
    for event in own:
        kind, where = event["event"], {"parcel": event.get("parcel")}
        if kind == "lift":
            lifted = event
        elif kind == "deploy" and lifted is None:
            yield {"job": "build", **where, "service": event["service"]}
        elif kind == "deploy" and lifted is not None:
            if lifted["parcel"] != event["parcel"]:
                yield {"job": "move", "parcel": lifted["parcel"], "to": event["parcel"]}
            if lifted["service"] != event["service"]:
                yield {"job": "refit", **where, "service": event["service"]}
        elif kind == "return" and lifted is not None:
            yield {"job": "scrap", "parcel": lifted["parcel"]}
        elif kind == "survey":
            yield {"job": "survey", **where}
        elif kind == "listing":
            yield {"job": "list", **where, "reserve": event["reserve"]}
        elif kind in ("pitch", "punt"):
            yield {"job": kind}
        lifted = None if kind in ("deploy", "return") else lifted


def _exchange(scene: Scene, decisions: list[Decision], own: list[Event]) -> Given:
    by_good: dict[str, list[Decision]] = {}
    for each in decisions:
        by_good.setdefault(each.good, []).append(each)
    markets = {good: order for good in by_good if (order := _order(by_good[good], scene))}
    orders: Given = {"markets": markets}
    made = [e for each in decisions for e in each.events if e["event"] == "proposal"]
    # The first in each market. Later ones answer what became of it.
    first = {each["good"]: each for each in reversed(made) if each["seller"] == scene.seat}
    if first:
        orders["offers"] = [
            {
                "good": each["good"],
                "to": NAMES[each["buyer"]],
                "quantity": min(each["quantity"], MAX_CONTRACT_UNITS),
                "price": each["price"],
            }
            for each in list(first.values())[:MAX_OFFERS]
        ]
    for event in decisions[0].events:
        if event["event"] == "contract" and event["buyer"] == scene.seat:
            orders["accept"] = NAMES[event["seller"]]
    return orders


def _order(decisions: list[Decision], scene: Scene) -> Given | None:
    """One side, from its first price to its worst, for all that it traded or still wanted to."""
    if not (quotes := [each.quote for each in decisions if each.quote]):
        return None
    side, traded, quantity = quotes[0].side, 0, 0
    for each in decisions:
        if (quote := each.quote) and quote.side == side:
            spare = each.stock - scene.me["reserve"][each.good] * quote.protect
            wanted = quote.quantity if side == "buy" else min(quote.quantity, spare)
            quantity = max(quantity, traded + wanted)
        role = "buyer" if side == "buy" else "seller"
        traded += sum(e["event"] == "trade" and e[role] == scene.seat for e in each.events)
    targets = [each.target for each in quotes if each.side == side]
    limit = max(targets) if side == "buy" else min(targets)
    opening = {} if targets[0] == limit else {"opening": targets[0]}
    return {"side": side, "quantity": quantity, "limit": limit, **opening} if quantity else None
