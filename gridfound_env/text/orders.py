"""What the five kinds of standing orders have in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from ..core.ruleset import Ruleset
from ..district.ruleset import RULESET
from ..district.settings import CHARTERS
from ..game.moves import Answer, Event
from .scene import Scene
from .schemas import Schema, number

Given = dict[str, Any]
SECONDS = number(0, 99)
RUNG = "The time that you named has come"


def require_words(ruleset: Ruleset) -> None:
    if ruleset.name != RULESET.name:
        raise ValueError(f"the game in words has only the charters {' and '.join(CHARTERS)}")


class Alarm(NamedTuple):
    """A wish to be asked again in an auction."""

    seconds_left: int
    set_at: int  # a moment

    def rings(self, scene: Scene) -> bool:
        return scene.game.moment > self.set_at and scene.seconds_left <= self.seconds_left


class Orders(ABC):
    """The orders that stand for one question, until its phase ends. They begin as the default."""

    question: ClassVar[str]
    default: ClassVar[str]
    # The most questions that can follow it in its quarter, for which prompts are kept back.
    ahead: ClassVar[int]

    def __init__(self) -> None:
        self.remarks: list[str] = []  # for the next prompt's news

    @abstractmethod
    def schema(self, scene: Scene) -> Schema: ...

    def unlisted(self, scene: Scene) -> dict[str, Schema]:
        """Keys that are taken, but are in no prompt or schema: those stay as they were released."""
        return {}

    @abstractmethod
    def instructions(self, scene: Scene) -> list[str]: ...

    def keys(self, scene: Scene) -> list[str]:
        """What the orders' keys mean. It follows the instructions, and a follow-up says it once."""
        return []

    @abstractmethod
    def example(self, scene: Scene) -> Given: ...

    @abstractmethod
    def take(self, given: Given, scene: Scene) -> None:
        """Let orders that fit the schema stand, or raise `BadReplyError` and change nothing."""

    @abstractmethod
    def answer(self, scene: Scene) -> Answer:
        """The next move that they call for. The rules never refuse it."""

    def trouble(self, scene: Scene) -> str | None:
        """A reason to ask for new orders. Each is given once."""
        return None

    def hear(self, event: Event, seat: int) -> None:  # noqa: B027
        """Something happened that the seat saw."""
