"""The game that a network plays."""

import functools
from typing import NamedTuple

from gridfound_env.core.interface import Interface
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.game.settings import Settings


class MadeFor(NamedTuple):
    """Any charter of one ruleset, with these additions, by actions or by orders."""

    charter: str = "quick"
    additions: tuple[str, ...] = ()
    orders: bool = False

    @classmethod
    def of(cls, settings: Settings) -> "MadeFor":
        return cls(settings.charter, settings.ruleset.added, settings.orders)

    @property
    def ruleset(self) -> Ruleset:
        """The rules of the table at which the network sits."""
        return ruleset_of(self.charter).with_additions(self.additions)

    @property
    def interface(self) -> Interface:
        """What the network is shown and answers: `env_id`, `observation` and `action_names`."""
        return _interface(self)


@functools.cache  # A network asks for it at every decision.
def _interface(made_for: MadeFor) -> Interface:
    return made_for.ruleset.in_orders if made_for.orders else made_for.ruleset
