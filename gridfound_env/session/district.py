"""GRIDFOUND in real time. For onlookers, action is shown and idle time is skipped."""

from collections.abc import Sequence

from ..core.board import SEATS
from ..district.words import TICKS_PER_SECOND
from ..game.moves import Event
from .tempo import REVEAL_SECONDS, Pace, Tempo, View

# Game seconds in one second of video.
_TOWING, _DRIVING, _WAITING = 7.0, 15.0, 45.0
_BIDDING, _HAGGLING, _AT_THE_DEPOT, _IDLE = 7.0, 2.5, 5.0, 150.0
_STRIDE = 2
_BREACH = 1.0
# Time to take in a scene that has just opened, and an event that has just happened.
_OPENINGS = {
    "talk": 0.5,
    "grant": 0.15,
    "land_auction": 0.4,
    "handoff": 0.1,
    "declaration": 0.3,
    "production": REVEAL_SECONDS + 1.1,
    "account": 2.0,
    "over": 6.0,
}
_EVENTS = {
    "grant": 0.35,
    "personal_event": 1.3,
    "pitch": 0.25,
    "punt": 0.5,
    "bounty": 0.2,
    "lost_pod": 0.5,
    "contract": 0.5,
    "pledge": 0.7,
    "ask": 0.5,
}


def pace(before: View, view: View, events: Sequence[Event]) -> Pace:
    phase, ticks = view["phase"], view["moment"] - before["moment"]
    left = round(view["seconds_left"] * TICKS_PER_SECOND)
    seconds = sum(_EVENTS.get(event["event"], 0) for event in events)
    seconds += _BREACH * any(event.get("kept") is False for event in events)
    if ticks and not before["seconds_left"]:
        seconds += _OPENINGS.get(phase, 0) + (phase == "production" and bool(view["incident"]))
        return Pace(seconds, max(min(_STRIDE, left), 1))
    stride, rate = _STRIDE, _IDLE
    if phase == "shift":
        moving = view["rover"] != before["rover"] or view["rover"]["destination"]
        rate = (_TOWING if view["rover"]["towing"] else _DRIVING) if moving else _WAITING
    elif lock := (view["market"] or {}).get("lock"):
        rate = _AT_THE_DEPOT if "depot" in lock.values() else _HAGGLING
    elif _quotes(view) != _quotes(before) or events:
        rate = _BIDDING if phase == "land_auction" else _HAGGLING
    elif ticks and not view["to_act"]:
        # Nothing more can happen until an order changes.
        stride = left
    if phase == "land_auction" and ticks and not left:
        seconds += 0.7
    return Pace(seconds + ticks / TICKS_PER_SECOND / rate, max(min(stride, left), 1))


def _quotes(view: View) -> list[View | None]:
    return [founder["quote"] for founder in view["founders"]]


def concerned(view: View) -> Sequence[int]:
    phase = view["phase"]
    if phase in ("talk", "grant"):
        return view["to_act"]
    if phase in ("handoff", "production", "account"):
        return range(SEATS) if view["active"] is None else [view["active"]]
    if not view["seconds_left"] and phase != "declaration":
        return ()
    if phase == "shift":
        return [view["active"]]
    lot = view["lot"]
    return [
        founder["seat"]
        for founder in view["founders"]
        if not lot or (founder["seat"] != lot["seller"] and founder["cash"] >= lot["reserve"])
    ]


def rests(view: View) -> bool:
    return not (view["rover"] and view["rover"]["destination"])


TEMPO = Tempo(pace, concerned, rests, moment_seconds=lambda view: 1 / TICKS_PER_SECOND)
