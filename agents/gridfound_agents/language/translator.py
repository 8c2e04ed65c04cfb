"""Any player, made to play by orders: its moves in a redealt copy are put into words."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gridfound_env import PlayerError, Prompt, TextPlayer
from gridfound_env.district.contracts import MAX_CONTRACT_UNITS
from gridfound_env.game.moves import SAY, Event
from gridfound_env.players.protocols import Player
from gridfound_env.players.table import Table
from gridfound_env.plumbing.notices import notice
from gridfound_env.text.clerk import MAX_MESSAGES
from gridfound_env.text.exchange import MAX_OFFERS
from gridfound_env.text.orders import Given
from gridfound_env.text.scene import NAMES, Scene
from gridfound_env.text.shift import MAX_JOBS

_PHASES = {
    "talk": ("talk",),
    "grant": ("grant",),
    "lot": ("land_auction",),
    "shift": ("shift",),
    "exchange": ("declaration", "market"),
}
# Seconds. A player that idles this long in a shift is taken to be waiting for the packet.
_IDLE = 10
_WAY_HOME = 5


class Decision(NamedTuple):
    before: dict[str, Any]  # the seat's view
    order: dict[str, Any] | None  # its side, target and quantity, as the instant ended
    events: list[Event]  # until its next decision


class Translator(TextPlayer):
    """`rivals` are the scripted players that stand in for the others in the copy."""

    def __init__(self, teacher: Player, rivals: Sequence[Player]) -> None:
        super().__init__(str)
        self._teacher, self._rivals = teacher, list(rivals)

    def reply(self, prompt: Prompt, scene: Scene) -> str:
        assert prompt.question is not None
        try:
            decisions = list(self._play_ahead(scene, _PHASES[prompt.question]))
        except PlayerError as error:
            # It names the copy's seed. Whoever asked us names the real game's.
            raise (error.__cause__ or error) from None
        events = [event for each in decisions for event in each.events]
        own = [event for event in events if event.get("seat") == scene.seat]
        write = {
            "talk": _talk,
            "grant": _grant,
            "lot": _lot,
            "shift": _shift,
            "exchange": _exchange,
        }
        orders = write[prompt.question](scene, decisions, own)
        # Only what it says at once: the rest would answer things that have not happened.
        said = [each for each in own if each["event"] == "chat"]
        if said := [each for each in said if each["moment"] == scene.view["moment"]]:
            orders["say"] = [_message(each) for each in said[:MAX_MESSAGES]]
        return json.dumps(orders)

    def _play_ahead(self, scene: Scene, phases: tuple[str, ...]) -> Iterator[Decision]:
        seat, game = scene.seat, scene.game.copy()
        players = [*self._rivals[:seat], self._teacher, *self._rivals[seat:]]
        table, events = Table(game, players), game.listen()

        def occasion(view: dict[str, Any]) -> tuple[Any, ...]:
            return view["phase"] in phases, view["quarter"], view["lot"], view["active"]

        while occasion(before := game.view(seat)) == occasion(scene.view):
            while seat in game.to_act and game.moment == before["moment"]:
                answer = table.ask(seat)
                if not table.play(seat, answer, skip=False):
                    notice(f"{self._teacher.name} chose masked-out actions, played as pass")
                if not (isinstance(answer, tuple) and answer[0] == SAY):
                    break
            while rivals := set(game.to_act) - {seat}:
                table.decide(sorted(rivals), skip=False)
                if seat in game.to_act:
                    break
            me = game.view(seat)["founders"][seat]
            order = me["quote"] and me["quote"] | me["private"]["order"]
            game.tick(None)
            table.tell(events)
            yield Decision(before, order, list(events))
            events.clear()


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
    targets = [each.order["target"] for each in decisions if each.order]
    return {"limit": max(targets), "opening": targets[0]} if targets else {"limit": 0}


def _shift(scene: Scene, decisions: list[Decision], own: list[Event]) -> Given:
    jobs = list(_jobs(own))
    kinds = [job["job"] for job in jobs]
    # What is built after a survey may depend on a finding, and the copy's is made up.
    for place, kind in enumerate(kinds):
        if kind == "survey" and {"build", "refit", "move"} & set(kinds[place:]):
            return {"jobs": [*jobs[: min(place + 1, MAX_JOBS - 1)], {"job": "ask"}]}
    work = ("deploy", "return", "survey", "listing")
    busy = [at for at, each in enumerate(decisions) if any(e["event"] in work for e in each.events)]
    last, idle = decisions[-1].before, decisions[min(max(busy, default=-1) + 1, len(decisions) - 1)]
    caught = any(each["event"] == "bounty" for each in own)
    if caught or idle.before["seconds_left"] - last["seconds_left"] > _IDLE:
        # When the packet shows is luck, so it is waited for as long as the way home allows.
        ending = len(jobs) - (kinds[-1:] in (["pitch"], ["punt"]))
        jobs.insert(ending, {"job": "packet", "until": _WAY_HOME})
    return {"jobs": jobs[:MAX_JOBS]}


def _jobs(own: list[Event]) -> Iterator[Given]:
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
        by_good.setdefault(each.before["market"]["good"], []).append(each)
    markets = {good: order for good in by_good if (order := _order(by_good[good], scene.seat))}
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


def _order(decisions: list[Decision], seat: int) -> Given | None:
    """One side, from its first price to its worst, for all that it traded or still wanted to."""
    if not (orders := [each.order for each in decisions if each.order]):
        return None
    side, traded, quantity = orders[0]["side"], 0, 0
    for each in decisions:
        if (order := each.order) and order["side"] == side:
            me, good = each.before["founders"][seat], each.before["market"]["good"]
            spare = me["stock"][good] - me["reserve"][good] * order["protect"]
            wanted = order["quantity"] if side == "buy" else min(order["quantity"], spare)
            quantity = max(quantity, traded + wanted)
        role = "buyer" if side == "buy" else "seller"
        traded += sum(e["event"] == "trade" and e[role] == seat for e in each.events)
    targets = [each["target"] for each in orders if each["side"] == side]
    limit = max(targets) if side == "buy" else min(targets)
    opening = {} if targets[0] == limit else {"opening": targets[0]}
    return {"side": side, "quantity": quantity, "limit": limit, **opening} if quantity else None
