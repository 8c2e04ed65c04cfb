"""Orders for the talk that opens a quarter under `treaties`: one pledge or request a round."""

from typing import Any

from ..core.turn import PASS
from ..district.treaties.terms import SUPPLY, TERM_NAMES
from ..game.moves import Answer, Event
from .orders import Given, Orders
from .replies import BadReplyError
from .scene import NAMES, Scene
from .schemas import Schema, list_of, one_of, record

TO_ALL = TERM_NAMES[:SUPPLY]


class Talk(Orders):
    question, ahead = "talk", 8
    default = "your orders stay as they are, and at first you say nothing"

    def __init__(self) -> None:
        super().__init__()
        self._to_say: list[Given] = []
        self._is_asked = False

    def schema(self, scene: Scene) -> Schema:
        rival = one_of(scene.rivals)
        variants = [
            record({"act": one_of(["pledge"]), "term": one_of(TERM_NAMES)}, {"rival": rival}),
            record({"act": one_of(["ask"]), "term": one_of(TERM_NAMES), "rival": rival}),
        ]
        return record({"talk": list_of({"anyOf": variants}, _rounds_left(scene))})

    def instructions(self, scene: Scene) -> list[str]:
        talk = scene.view["talk"]
        return [
            f"Talk, round {talk['round']} of {talk['rounds']}. A round of silence ends it.",
            f"talk: a list of up to {_rounds_left(scene)} things to say, one a round. Each has "
            "act (pledge, or ask a rival to pledge, but not in the last round), term, and rival. "
            "A pledge of grid or build is to all, and needs no rival.",
            f"Terms that you can pledge: {', '.join(_open_terms(scene)) or 'none'}.",
        ]

    def example(self, scene: Scene) -> Given:
        terms = [term for term in _open_terms(scene) if term in TO_ALL]
        return {"talk": [{"act": "pledge", "term": term} for term in terms[:1]]}

    def take(self, given: Given, scene: Scene) -> None:
        for each in given["talk"]:
            if refusal := scene.refusal(each["act"], **_arguments(each)):
                raise BadReplyError("refused", _failure(each, refusal))
        self._to_say = list(given["talk"])

    def hear(self, event: Event, seat: int) -> None:
        self._is_asked |= event["event"] == "ask" and event["rival"] == seat

    def trouble(self, scene: Scene) -> str | None:
        is_asked, self._is_asked = self._is_asked, False
        return "A rival has asked you for a pledge" if is_asked else None

    def answer(self, scene: Scene) -> Answer:
        while self._to_say:
            said = self._to_say.pop(0)
            if not (refusal := scene.refusal(said["act"], **_arguments(said))):
                return said["act"], _arguments(said)
            self.remarks.append(_failure(said, refusal))
        return PASS


def _rounds_left(scene: Scene) -> int:
    return scene.view["talk"]["rounds"] - scene.view["talk"]["round"] + 1


def _open_terms(scene: Scene) -> list[str]:
    rivals = [NAMES.index(name) for name in scene.rivals]
    return [
        term
        for term in TERM_NAMES
        if not all(scene.refusal("pledge", term=term, rival=rival) for rival in rivals)
    ]


def _arguments(said: Given) -> dict[str, Any]:
    rival = {"rival": NAMES.index(said["rival"])} if "rival" in said else {}
    return {"term": said["term"], **rival}


def _failure(said: Given, refusal: str) -> str:
    return f"Your {said['act']} of {said['term']} cannot be made: {refusal}"
