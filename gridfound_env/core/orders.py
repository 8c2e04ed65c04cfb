"""The seam for orders: a second way to play a ruleset, in which a seat is asked only to decide.

An order is kept in the game's record, where no rule reads it, and is carried out as the ruleset's
own actions. So a game goes the same way whichever of its seats play by orders.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.bits import has
from ..compiling.jit import jit, kernel
from ..compiling.records import Floats, Indices, Mask, Records
from .additions import appended
from .board import SEATS
from .kernels import build_kernels
from .layout import Layout
from .turn import PASS

if TYPE_CHECKING:
    from .ruleset import Ruleset

# In place of an action: no order covers this decision, so the seat must be asked for one.
ASK = -1


class OrderRules(NamedTuple):
    """Compiled functions of a game's record and a seat. The first four are for one that decides."""

    is_legal: Callable[[Any, int, int], bool]
    write_mask: Callable[[Any, int, Mask], None]
    # Keep a legal order, or `pass`. One numbered past the last is an addition's action.
    give: Callable[[Any, int, int], None]
    # The action that the seat's order calls for now, or ASK. It changes nothing.
    follow: Callable[[Any, int], int]
    observe: Callable[[Any, int, Floats], None]
    write_state: Callable[[Any, int, Floats], None]


@dataclass(frozen=True)
class OrdersSpec:
    """A ruleset's orders, before any addition."""

    env_id: str
    folder: Path  # an edit under it recompiles only what plays by orders
    field: str  # of the record: one order for each seat, with a count `asked`. Zeros are none
    names: tuple[str, ...]
    observation: Layout
    state: Layout
    rules: OrderRules


class Orders:
    """The `Interface` of orders to one variant of a ruleset, with that variant's additions."""

    def __init__(self, table: "Ruleset", spec: OrdersSpec) -> None:
        self.env_id, self._field = spec.env_id, spec.field
        self.action_names = spec.names + table.action_names[len(table.plain.action_names) :]
        self.action_numbers = {name: number for number, name in enumerate(self.action_names)}
        self.label = f"{table.label}.orders"
        self.sources = (*table.sources, *sorted(spec.folder.glob("*.py")))
        self.order_rules = own = _at_table(spec, table)
        rules = table.rules._replace(
            is_legal=own.is_legal,
            write_mask=own.write_mask,
            observe=own.observe,
            write_state=own.write_state,
        )
        observation, state = spec.observation, spec.state
        for each in (each for each in table.additions if each.name in table.added):
            rules = appended(rules, each, observation.size, state.size)
            observation, state = observation.extended(each.features), state.extended(each.features)
        self.rules, self.observation, self.state = rules, observation, state
        sizes = observation.size, state.size, len(self.action_names)
        self.kernels = build_kernels(self.label, self.sources, rules, *sizes)
        self._step = kernel(_build_step(own), f"{self.label}.step", self.sources)

    def follow(self, games: Records, rows: Indices) -> Indices:
        """The action that each row's order calls for, or ASK. A row is `game * 4 + seat`."""
        return self.give(games, rows, np.full(len(rows), ASK))[0]

    def give(
        self, games: Records, rows: Indices, orders: Indices
    ) -> tuple[Indices, NDArray[np.bool_]]:
        """Keep these orders. Returns what `follow` then does, and which were masked out."""
        actions, refused = np.empty(len(rows), np.int64), np.zeros(len(rows), bool)
        self._step(games, rows, orders, actions, refused)
        return actions, refused

    def held(self, games: Records) -> Records:
        """A view of the orders, `[game, seat]`."""
        return games[self._field]


def drop_orders(ruleset: "Ruleset", games: Records, which: Any) -> None:
    """Cancel the orders of these `[game, seat]`s, whose seats have changed hands."""
    if ruleset.orders is not None:
        games[ruleset.orders.field][which] = 0


def _at_table(spec: OrdersSpec, table: "Ruleset") -> OrderRules:
    """The spec's rules, with the actions that additions append, and a check on each action."""
    is_order, write_orders, follow = spec.rules.is_legal, spec.rules.write_mask, spec.rules.follow
    is_action, orders, first = table.rules.is_legal, len(spec.names), len(table.plain.action_names)
    added = len(table.action_names) - first

    @jit
    def is_legal(game: Any, seat: int, order: int) -> bool:
        if order < orders:
            return is_order(game, seat, order)
        return is_action(game, seat, first + order - orders)

    @jit
    def write_mask(game: Any, seat: int, mask: Mask) -> None:
        write_orders(game, seat, mask)
        for each in range(added):
            mask[orders + each] = is_action(game, seat, first + each)

    @jit
    def follow_legally(game: Any, seat: int) -> int:
        """An order that was loaded, or kept while another held the seat, may no longer fit."""
        action = follow(game, seat)
        if action <= PASS or (action < first + added and is_action(game, seat, action)):
            return action
        return PASS

    return spec.rules._replace(is_legal=is_legal, write_mask=write_mask, follow=follow_legally)


def _build_step(rules: OrderRules) -> Callable[..., None]:
    is_legal, give, follow = rules.is_legal, rules.give, rules.follow

    def step(
        games: Records, rows: Indices, orders: Indices, actions: Indices, refused: Any
    ) -> None:
        for index in range(len(rows)):
            game, seat = games[rows[index] // SEATS], rows[index] % SEATS
            actions[index] = PASS
            if has(game.turn.deciding, seat):
                if orders[index] != ASK:
                    refused[index] = not is_legal(game, seat, orders[index])
                    give(game, seat, PASS if refused[index] else orders[index])
                actions[index] = follow(game, seat)

    return step
