"""The settings that `Game` and every environment take, checked once."""

import copy
from collections.abc import Sequence
from typing import Any

from ..core.rewards import Reward, RewardFunction
from ..plumbing.checks import choose, flag
from .rulesets import CHARTERS, ruleset_of

_COMMON = {"charter": "quick", "reward": "wealth", "strict": False}


class Settings:
    def __init__(self, **given: Any) -> None:
        self.charter = choose(given.get("charter", _COMMON["charter"]), CHARTERS, "charter")
        self.ruleset = ruleset_of(self.charter)
        values = {**_COMMON, **self.ruleset.options}
        for name, value in given.items():
            # Checked for case too, since another spelling of `charter` would be missed above.
            if name != choose(name, values, "setting"):
                raise ValueError(f"write the setting {name!r} in lower case")
            values[name] = value
        self.strict = flag(values["strict"], "strict")
        reward = values["reward"]
        self.reward_function: RewardFunction | None = reward if callable(reward) else None
        name = "wealth" if callable(reward) else choose(reward, Reward.labels(), "reward")
        self.reward = Reward.labels().index(name)
        options = {name: values[name] for name in self.ruleset.options}
        self._options, self.template = self.ruleset.configure(self.charter, options)

    def seated(self, pilots: Sequence[int | None]) -> "Settings":
        """The settings under which a `Game` goes as it would in a batch with these pilots.

        Each is a `Player.pilot`: None for a seat that is not scripted.
        """
        if self.ruleset.seated is None:
            return self
        return Settings(**self._given() | self.ruleset.seated(self._options, pilots))

    def of_play(self) -> dict[str, Any]:
        """The settings that decide how a game goes, as JSON-ready data."""
        return {"charter": self.charter, **copy.deepcopy(self._options)}

    def as_data(self) -> dict[str, Any]:
        """All settings as JSON-ready data. A reward function is code, so `wealth` stands in."""
        return {**self.of_play(), "reward": Reward(self.reward).label, "strict": self.strict}

    def _given(self) -> dict[str, Any]:
        function = {} if self.reward_function is None else {"reward": self.reward_function}
        return self.as_data() | function

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._given(),)


def _rebuild(given: dict[str, Any]) -> Settings:
    return Settings(**given)
