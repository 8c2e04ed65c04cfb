"""Agents' decisions on another thread, so that a slow one stops the game but not its screens."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future

from ..game.moves import Answer
from ..players.table import Table, answer_to


class Thinking:
    def __init__(self, table: Table, executor: Executor) -> None:
        self._table, self._executor = table, executor
        self._asked: dict[int, Future[Answer]] = {}

    @property
    def is_under_way(self) -> bool:
        return bool(self._asked)

    def answers(self, seats: list[int]) -> Iterator[tuple[int, Answer]]:
        """Ask the agents among these deciding seats, and give the answers that have come."""
        for seat in seats:
            if (player := self._table.players[seat]) is None or player.agent is None:
                continue
            if seat not in self._asked:
                self._asked[seat] = self._executor.submit(answer_to, self._table.question(seat))
            elif self._asked[seat].done():
                yield seat, self._asked.pop(seat).result()

    def forget(self, seat: int) -> None:
        self._asked.pop(seat, None)
