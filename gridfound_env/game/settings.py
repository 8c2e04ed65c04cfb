"""The settings that `Game` and every environment take, checked once."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from ..compiling.records import Records, duplicate, field_at
from ..core.board import SEATS
from ..core.draws import NO_DRAWS, draw_rules
from ..core.interface import Interface
from ..core.regulation import MAX_TRANSFER, Regulator, Transfers
from ..core.rewards import Reward, RewardFunction
from ..plumbing.checks import choose, flag, whole
from .rulesets import CHARTERS, ruleset_of
from .varying import checked_rules, rules_in, write_rules

_COMMON = {
    "charter": "quick",
    "orders": False,
    "reward": "wealth",
    "strict": False,
    "regulator": None,
}
_REMEMBERED = 1024


class Settings:
    def __init__(self, /, **given: Any) -> None:
        self.charter = choose(given.get("charter", _COMMON["charter"]), CHARTERS, "charter")
        plain = ruleset_of(self.charter)
        offered = [each.name for each in plain.additions]
        values: dict[str, Any] = {**_COMMON, **plain.options, **dict.fromkeys(offered, False)}
        if plain.overridable is not None:
            values["rules"] = None
        for name, value in given.items():
            # Checked for case too, since another spelling of `charter` would be missed above.
            if name != choose(name, values, "setting"):
                raise ValueError(f"write the setting {name!r} in lower case")
            values[name] = value
        self.ruleset = plain.with_additions(each for each in offered if flag(values[each], each))
        self.orders = flag(values["orders"], "orders")
        # What the caller's seats see and choose from. Other players have their own.
        self.interface: Interface = self.ruleset.in_orders if self.orders else self.ruleset
        self.strict = flag(values["strict"], "strict")
        reward = values["reward"]
        self.reward_function: RewardFunction | None = reward if callable(reward) else None
        name = "wealth" if callable(reward) else choose(reward, Reward.labels(), "reward")
        self.reward = Reward.labels().index(name)
        self.regulator = _checked_regulator(values["regulator"])

        options = {name: values[name] for name in plain.options}
        self._options, self.template = self.ruleset.configure(self.charter, options)
        self.template["turn"]["regulated"] = self.regulator is not None
        self.draws = NO_DRAWS
        if (overridable := plain.overridable) is not None:
            rules = self._options["rules"] = checked_rules(overridable, values["rules"])
            self.draws = write_rules(overridable, self.charter, rules, self.template)
        self._options |= dict.fromkeys(self.ruleset.added, True)
        self._by_rules: dict[bytes, Settings] = {}
        self._twin: Settings | None = None

    def changed(self, /, **changes: Any) -> "Settings":
        return Settings(**self._given() | changes)

    def with_orders(self, orders: bool) -> "Settings":
        """The same game, played by orders or by actions."""
        if orders == self.orders:
            return self
        self._twin = self._twin or self.changed(orders=orders)
        return self._twin

    def with_rules(self, rules: object) -> "Settings":
        """These settings, with more rules laid over their own."""
        if self.ruleset.overridable is None:
            raise ValueError(f"the charter {self.charter} has no rules that can be changed")
        more = checked_rules(self.ruleset.overridable, rules)
        return self.changed(rules=self._options["rules"] | more)

    def seated(self, pilots: Sequence[int | None]) -> "Settings":
        """The settings under which a `Game` goes as it would in a batch with these pilots.

        Each is a `Player.pilot`: None for a seat that is not scripted.
        """
        if self.ruleset.seated is None:
            return self
        return self.changed(**self.ruleset.seated(self._options, pilots))

    def drawn(self, seed: int) -> "Settings":
        """The settings of the game with this signed seed: one value for each rule."""
        if not len(self.draws):
            return self
        games = duplicate(self.template)
        draw_rules(games, 0, self.draws, seed)
        return self.of(games)

    def of(self, games: Records) -> "Settings":
        """The settings of one game of a batch, which may have been dealt rules of its own."""
        if (overridable := self.ruleset.overridable) is None:
            return self
        held = field_at(games, overridable.path).tobytes()
        if not len(self.draws) and held == field_at(self.template, overridable.path).tobytes():
            return self
        if held not in self._by_rules:
            if len(self._by_rules) == _REMEMBERED:
                self._by_rules.clear()
            rules = rules_in(overridable, self.charter, self._options["rules"], games)
            self._by_rules[held] = self.changed(rules=rules)
        return self._by_rules[held]

    @property
    def rules(self) -> Mapping[str, Any]:
        return copy.deepcopy(self._options.get("rules", {}))

    def of_play(self) -> dict[str, Any]:
        """The settings that decide how a game goes, as JSON-ready data.

        A regulator that is a function is code, and is left out.
        """
        data = {"charter": self.charter, **self._options}
        if isinstance(self.regulator, Transfers):
            data["regulator"] = self.regulator.rows
        return copy.deepcopy(data)

    def as_data(self) -> dict[str, Any]:
        """All settings as JSON-ready data. A reward function is code, so `wealth` stands in."""
        data = {**self.of_play(), "reward": Reward(self.reward).label, "strict": self.strict}
        return data | {"orders": True} if self.orders else data

    def _given(self) -> dict[str, Any]:
        code = {"reward": self.reward_function, "regulator": self.regulator}
        return self.as_data() | {name: each for name, each in code.items() if each is not None}

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._given(),)


def _rebuild(given: dict[str, Any]) -> Settings:
    return Settings(**given)


def _checked_regulator(given: Any) -> Regulator | None:
    if given is None or callable(given):
        return given
    if not isinstance(given, list | tuple) or not all(
        isinstance(row, list | tuple) and len(row) == SEATS for row in given
    ):
        raise ValueError(
            f"a regulator is a function, or a list with {SEATS} transfers for each quarter, "
            f"not {given!r:.80}"
        )
    return Transfers(
        [whole(each, "a transfer", -MAX_TRANSFER, MAX_TRANSFER) for each in row] for row in given
    )
