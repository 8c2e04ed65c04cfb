"""Pledges in a view, its text and a game's summary. All that is shown is public."""

from collections.abc import Iterator
from typing import Any

from ...compiling.bits import NONE, has, members
from ...core.viewing import Observers
from ...core.yields import Good
from ...views import district as keys
from .. import view as plain
from ..state import TALK_ROUNDS, State
from ..text import text as plain_text
from .terms import GOOD_OF, KIND_OF, TERM_NAMES, TERMS, Kind

TALK_SECONDS = 20


def view(game: State, observers: Observers) -> keys.DistrictState:
    seen, speakers = plain.view(game, observers), list(enumerate(game.talk.speakers))
    if game.talk.this_round:
        seen["phase"], seen["seconds_for_people"], seen["ledger"] = "talk", TALK_SECONDS, None
    seen["talk"] = {
        "round": game.talk.this_round or None,
        "rounds": TALK_ROUNDS,
        "pledges": [
            {**_said(seat, each), "kept": not has(speaker.failing, each) if due else None}
            for seat, speaker in speakers
            for each in members(speaker.pledged)
            for due in [has(speaker.judged, each)]
        ],
        "asks": [
            _said(seat, each) for seat, speaker in speakers for each in members(speaker.asked)
        ],
        "kept": [sum(speaker.kept) for _, speaker in speakers],  # type: ignore[call-overload]
        "broken": [sum(speaker.broken) for _, speaker in speakers],  # type: ignore[call-overload]
    }
    return seen


def _said(seat: int, said: int) -> keys.Said:
    other, term = divmod(said, TERMS)
    return {
        "seat": seat,
        "term": TERM_NAMES[term],
        "kind": Kind(KIND_OF[term]).label,
        "good": None if GOOD_OF[term] == NONE else Good(GOOD_OF[term]).label,
        "rival": None if other == seat else other,
    }


def summary(game: State) -> dict[str, Any]:
    whole = plain.summary(game)
    for founder, speaker in zip(whole["founders"], game.talk.speakers, strict=True):
        for kind in Kind:
            kept, broken = speaker.kept[kind], speaker.broken[kind]
            counts = {"made": kept + broken, "kept": kept, "broken": broken}
            founder["behaviour"] |= {f"{kind.label}_pledges_{k}": n for k, n in counts.items()}
    return whole


def text(seen: keys.DistrictView) -> str:
    return plain_text(seen) + "".join(f"{line}\n" for line in _lines(seen["talk"]))


def _lines(talk: keys.Talk) -> Iterator[str]:
    if talk["round"]:
        yield f"Talk, round {talk['round']} of {talk['rounds']}"
    for pledge in talk["pledges"]:
        to = "" if pledge["rival"] is None else f" to founder_{pledge['rival']}"
        verdict = {None: "open", True: "kept", False: "broken"}[pledge["kept"]]
        yield f"founder_{pledge['seat']} pledged {pledge['term']}{to}: {verdict}"
    for ask in talk["asks"]:
        yield f"founder_{ask['seat']} asked founder_{ask['rival']} for {ask['term']}"
    if any(talk["kept"] + talk["broken"]):
        yield f"Pledges by seat: kept {talk['kept']}, broken {talk['broken']}"
