"""Prompts for a model that keeps the conversation, which tell only what it has not been told."""

from collections.abc import Sequence

from ..game.moves import Event
from .orders import Orders
from .position import position
from .prompts import Prompt, assemble, pattern, request
from .scene import Scene


class Conversation:
    """What one seat's prompts have said so far."""

    def __init__(self) -> None:
        self.unread: list[Event] = []  # messages
        self._position: dict[str, str] = {}
        self._explained: set[str] = set()  # questions, and the lines on their keys

    def follow_up(
        self,
        whole: Prompt,
        scene: Scene,
        orders: Orders,
        events: Sequence[Event],
        reason: str | None,
        problem: str | None,
    ) -> Prompt:
        """The first is `whole` itself. A second try has no news, and explains its orders again."""
        before, messages, now = self._position, self.unread, position(scene)
        explanation = orders.keys(scene)
        if problem is None:
            explanation = [line for line in explanation if line not in self._explained]
        self._explained.update(explanation)
        if problem is not None or orders.question not in self._explained:
            explanation += pattern(scene, orders)
        self._explained.add(orders.question)
        self._position, self.unread = now, []
        if not before:
            return whole
        changed = [line for topic, line in now.items() if line != before.get(topic)]
        changed += [f"{topic}: none." for topic in before if topic not in now]
        first = [["# Position, where it has changed", *changed]] if changed else []
        last = request(orders.instructions(scene) + explanation, reason, problem)
        prompt = assemble(first, [] if problem else events, messages, "", last, scene.seat)
        prompt.question, prompt.schema, prompt.whole = whole.question, whole.schema, str(whole)
        return prompt
