"""The two charters, and the settings that change them (§1)."""

from collections.abc import Mapping
from typing import Any

from ..compiling.bits import NONE
from ..compiling.records import Records, blank
from ..core.board import SEATS
from ..core.ruleset import Overridable
from ..plumbing.checks import choose, whole
from .state import Overrides, State
from .words import TICKS_PER_SECOND

OPTIONS: dict[str, Any] = {"clocks": "standard", "beat": 5}

_COMMON = {
    "starting_cash_by_seat": [NONE] * SEATS,
    "starting_hardware": 0,
    "starting_compute": 0,
    "certification_reliability": 25,
    "reliability_penalty": 2,
    "reliability_recovery": 4,
    "incident_percent": 60,
    "event_percent": 25,
    "depot_pods": 16,
    "depot_coolant": 8,
    "depot_power": 8,
    "depot_hardware": 8,
    "depot_spread": 15,
    "compute_spread": 10,
    "contracts": True,
}
CHARTERS: dict[str, dict[str, Any]] = {
    "quick": {
        "quarters": 6,
        "starting_cash": 1250,
        "starting_coolant": 5,
        "starting_power": 4,
        "certification_valuation": 20_000,
        **_COMMON,
    },
    "full": {
        "quarters": 12,
        "starting_cash": 1000,
        "starting_coolant": 4,
        "starting_power": 3,
        "certification_valuation": 36_000,
        **_COMMON,
    },
}
OVERRIDABLE = Overridable(Overrides, "district.rules", CHARTERS)


def configure(charter: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], Records]:
    clocks = choose(options["clocks"], ("standard", "relaxed"), "clocks")
    beat = whole(options["beat"], "beat", 1, 10)
    template = blank(State)
    district = template["district"]
    district["quick"], district["relaxed"] = charter == "quick", clocks == "relaxed"
    district["beat"] = beat * TICKS_PER_SECOND
    return {"clocks": clocks, "beat": beat}, template
