"""Which ruleset plays each charter. A ruleset is imported, and compiled, only when it is used."""

import importlib

from ..core.ruleset import Ruleset

_PACKAGES = {
    "quick": "district",
    "full": "district",
    "classic-beginner": "classic",
    "classic-standard": "classic",
    "classic-tournament": "classic",
}
CHARTERS = tuple(_PACKAGES)


def ruleset_of(charter: str) -> Ruleset:
    module = importlib.import_module(f"..{_PACKAGES[charter]}.ruleset", __package__)
    ruleset: Ruleset = module.RULESET
    return ruleset
