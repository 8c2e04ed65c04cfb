"""One seat's go-between: it decides when to ask, reads the replies, and carries out the orders."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..game.chat import MAX_A_QUARTER, MAX_CHARACTERS, one_line
from ..game.game import engine_of
from ..game.moves import SAY, Answer, Event
from .exchange import Exchange
from .follow_ups import Conversation
from .land import Grant, Lot
from .orders import Given, Orders
from .prompts import Prompt, compose, no_request, pattern, request
from .replies import CAUSES, ENDINGS, BadReplyError, read_orders
from .scene import NAMES, Scene
from .schemas import Schema, list_of, one_of, record, words
from .shift import Shift
from .talk import Talk

# Each quarter adds this many prompts to a seat's allowance. At most 9 of them are first questions.
PROMPTS_A_QUARTER = 11
# A message alone does not use the last prompts, which a failed plan or an offer may need.
KEPT_FROM_CHAT = 2
MAX_MESSAGES, MAX_NOTES = 3, 300
TALLIES = ("prompts", "second_tries", *ENDINGS, *(f"defaults.{cause}" for cause in CAUSES))

_ORDERS: dict[str, type[Orders]] = {
    "talk": Talk,
    "grant": Grant,
    "land_auction": Lot,
    "shift": Shift,
    "declaration": Exchange,
    "market": Exchange,
}


Occasion = tuple[int, str | None, str | None]


def occasion_of(scene: Scene) -> Occasion:
    """The quarter, the question and the lot. Orders stand for as long as these do."""
    return scene.quarter, _ORDERS[scene.phase].question, scene.lot


def new_orders(scene: Scene) -> Orders:
    return _ORDERS[scene.phase]()


def reply_schema(orders: Orders, scene: Scene) -> Schema:
    schema = orders.schema(scene)
    message = record({"text": words(MAX_CHARACTERS)}, {"to": one_of(["all", *scene.rivals])})
    schema["properties"] |= {"say": list_of(message, MAX_MESSAGES), "notes": words(MAX_NOTES)}
    return schema


def orders_in(reply: str, orders: Orders, scene: Scene) -> Given:
    return read_orders(reply, reply_schema(orders, scene) | {"unlisted": orders.unlisted(scene)})


class Turn(NamedTuple):
    quarter: int
    moment: int
    prompt: Prompt
    reply: str
    problem: str | None
    reasoning: str
    standing: Any  # the game's, as it was asked
    reward: float | None = None  # once the game is over


class Clerk:
    """At each of the seat's decisions: while there is a `prompt`, `take` a reply. Then `answer`."""

    def __init__(self, seat: int, follow_ups: bool = False) -> None:
        self.seat, self._conversation = seat, Conversation() if follow_ups else None
        self.tally = Counter(dict.fromkeys(TALLIES, 0))
        self.transcript: list[Turn] = []
        self.orders: Orders = Grant()
        self._occasion: Occasion = (0, None, None)
        self._allowance = 0
        self._open: Prompt | None = None
        self._reason: str | None = None  # for the open prompt, if it is not the first
        self._is_second_try = False
        self._events: list[Event] = []
        self._messages: list[Event] = []
        self._has_mail = False
        self._to_say: list[Answer] = []
        self._notes = ""

    def hear(self, events: Iterable[Event]) -> None:
        for event in events:
            if event["event"] == "chat":
                recent = (
                    each for each in self._messages if each["quarter"] >= event["quarter"] - 1
                )
                self._messages = [*recent, event]
                self._has_mail |= event["seat"] != self.seat
                if self._conversation:
                    self._conversation.unread.append(event)
            else:
                self._events.append(event)
                self.orders.hear(event, self.seat)

    def prompt(self, scene: Scene) -> Prompt | None:
        """The prompt that awaits a reply, if one is due."""
        if self._open is not None:
            return self._open
        if (occasion := occasion_of(scene)) != self._occasion:
            self._allowance += PROMPTS_A_QUARTER * (occasion[0] != self._occasion[0])
            self._occasion, self.orders, self._reason = occasion, new_orders(scene), None
            return self._ask(scene)
        spare = self._allowance - self.orders.ahead
        while reason := self.orders.trouble(scene):
            if spare > 0:
                self._reason = reason
                return self._ask(scene)
            self._remark(f"{reason}, but you had no prompt to spare")
        # A rover is not stopped with a pod in tow.
        is_free = not (scene.phase == "shift" and scene.rover.is_towing)
        if self._has_mail and is_free and spare > KEPT_FROM_CHAT:
            self._reason = "A message has come"
            return self._ask(scene)
        return None

    def _ask(self, scene: Scene, problem: str | None = None) -> Prompt:
        self._allowance -= 1
        self._has_mail, self._is_second_try = False, problem is not None
        self.tally.update(prompts=1, second_tries=self._is_second_try)
        orders, why = self.orders, (self._reason, problem)
        lines = orders.instructions(scene) + orders.keys(scene) + pattern(scene, orders)
        prompt = compose(scene, self._events, self._messages, self._notes, request(lines, *why))
        self._open = prompt.asking(orders.question, reply_schema(orders, scene))
        if self._conversation:
            self._open = self._conversation.follow_up(prompt, scene, orders, self._events, *why)
        return self._open

    def report(self, scene: Scene) -> Prompt:
        """How things stand, for a seat that is not being asked."""
        return compose(scene, self._events, self._messages, self._notes, no_request(scene))

    def take(self, reply: str, scene: Scene) -> list[str]:
        """A bad reply leaves another prompt open, and a second one leads to the default.

        It returns the tallies that the reply has added to.
        """
        prompt, problem = self._open, None
        assert prompt is not None
        try:
            given = orders_in(reply, self.orders, scene)
            to_say = self._checked_chat(given.get("say", []), scene)
            self.orders.take(given, scene)
            self._to_say += to_say
            self._notes = given.get("notes", self._notes)
        except BadReplyError as error:
            problem = error
        when = self._occasion[0], scene.game.moment
        reason = None if problem is None else str(problem)
        reasoning = getattr(reply, "reasoning", "")
        standing = engine_of(scene.game).accounts["standing"][0].copy()
        self.transcript.append(Turn(*when, prompt, str(reply), reason, reasoning, standing))
        counted = [problem.ending] if problem and problem.ending else []
        if problem and not self._is_second_try:
            self._ask(scene, f"The reason: {problem}")
        else:
            self._open, self._events = None, []
            if problem:
                counted.append(f"defaults.{problem.cause}")
                self._remark(f"Your last reply could not be used, so {self.orders.default}")
            self._collect_remarks()
        self.tally.update(counted)
        return counted

    def _checked_chat(self, messages: list[Given], scene: Scene) -> list[Answer]:
        now = self.seat, scene.quarter
        said = sum((each["seat"], each["quarter"]) == now for each in self._messages)
        messages = [each for each in messages if one_line(each["text"])]
        if said + len(self._to_say) + len(messages) > MAX_A_QUARTER:
            raise BadReplyError("refused", f"you may say {MAX_A_QUARTER} messages in a quarter")
        seats = {name: seat for seat, name in enumerate(NAMES)}
        return [(SAY, {"text": e["text"], "to": seats.get(e.get("to", "all"))}) for e in messages]

    def answer(self, scene: Scene) -> Answer:
        """A message, after which the seat has still to decide, or else its move."""
        answer = self._to_say.pop(0) if self._to_say else self.orders.answer(scene)
        self._collect_remarks()
        return answer

    def _collect_remarks(self) -> None:
        while self.orders.remarks:
            self._remark(self.orders.remarks.pop(0))

    def _remark(self, text: str) -> None:
        self._events.append({"event": "remark", "quarter": self._occasion[0], "text": text})
