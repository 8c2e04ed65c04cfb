"""The 1983 game in real time. For onlookers, action is shown and idle time is skipped."""

from collections.abc import Sequence

from ..core.board import SEATS
from ..game.moves import Event
from .tempo import REVEAL_SECONDS, Pace, Tempo, View, scene_of

# Seconds of video for each moment.
_CURSOR, _WALKING, _BIDDING, _TRADING, _IDLE = 0.025, 0.017, 0.01, 0.017, 0.003
_STRIDE = 4
# No auction step takes more than this off the clock.
_LONGEST_STEP = 0.6
# Time to take in a scene that has just opened, and an event that has just happened.
_OPENINGS = {
    "land_auction": 0.4,
    "handoff": 0.1,
    "declaration": 0.5,
    "production": REVEAL_SECONDS + 1.6,
    "account": 1.6,
    "over": 6.0,
}
_EVENTS = {"grant": 0.2, "personal_event": 1.6, "pub": 0.25, "wampus": 0.4}


def pace(before: View, view: View, events: Sequence[Event]) -> Pace:
    phase, moments, left = view["phase"], view["moment"] - before["moment"], view["seconds_left"]
    seconds = sum(_EVENTS.get(event["event"], 0) for event in events)
    if scene_of(view) != scene_of(before):
        return Pace(seconds + _OPENINGS.get(phase, 0))
    if phase == "grant":
        return Pace(seconds + moments * _CURSOR)
    if phase == "shift":
        turn = view["turn"]
        job_left = turn["job"]["ends"] - turn["ptu"] if turn["job"] else 0
        return Pace(seconds + moments * _WALKING, max(min(_STRIDE, job_left, turn["ptu_left"]), 1))
    stride, rate = 3 * _STRIDE, _IDLE
    if _bustle(view) != _bustle(before) or not moments:
        stride, rate = _STRIDE, _BIDDING if view["lot"] else _TRADING
    if view["lot"] and moments and not left:
        seconds += 0.7
    return Pace(seconds + moments * rate, max(min(stride, int(left / _LONGEST_STEP)), 1))


def _bustle(view: View) -> list[object]:
    return [(player["quote"], player["cash"]) for player in view["founders"]]


def concerned(view: View) -> Sequence[int]:
    phase, players = view["phase"], view["founders"]
    if phase in ("production", "account"):
        return range(SEATS)
    if phase == "handoff":
        return [view["active"]] if view["personal_event"] else ()
    if view["seconds_for_people"] or phase == "shift":
        return view["to_act"]
    if phase == "grant":
        # Those with no known target may still claim as the cursor goes by.
        waiting = [each for each in players if each["seat"] not in view["grant"]["served"]]
        idle = [each for each in waiting if not (each["private"] or {}).get("parcel")]
        return [each["seat"] for each in idle] if view["grant"]["cursor"] else ()
    if phase == "over" or not view["seconds_left"]:
        return ()
    lot = view["lot"]
    return [
        each["seat"]
        for each in players
        if not lot or each["seat"] == lot["seller"] or each["cash"] >= lot["reserve"]
    ]


TEMPO = Tempo(pace, concerned, lambda view: True, lambda view: view["seconds_per_moment"])
