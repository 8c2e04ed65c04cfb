"""The two charters, and the settings that change them (§1)."""

from collections.abc import Mapping
from typing import Any

from ..compiling.records import Records, blank, fields
from ..plumbing.checks import choose, flag, whole
from .state import Overrides, State
from .words import TICKS_PER_SECOND

OPTIONS: dict[str, Any] = {"clocks": "standard", "beat": 5, "rules": {}}

_COMMON = {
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
CHARTERS = {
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


def configure(charter: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], Records]:
    clocks = choose(options["clocks"], ("standard", "relaxed"), "clocks")
    beat = whole(options["beat"], "beat", 1, 10)
    overrides = _checked_overrides(options["rules"])
    template = blank(State)
    district = template["district"]
    district["quick"], district["relaxed"] = charter == "quick", clocks == "relaxed"
    district["beat"] = beat * TICKS_PER_SECOND
    for name, value in (CHARTERS[charter] | overrides).items():
        district["rules"][name] = value
    return {"clocks": clocks, "beat": beat, "rules": overrides}, template


def _checked_overrides(rules: object) -> dict[str, int]:
    ranges = {name: spec for name, spec, _ in fields(Overrides)}
    if rules is None:
        return {}
    if not isinstance(rules, Mapping):
        raise ValueError(f"rules must map names to values. The names are: {', '.join(ranges)}")
    checked: dict[str, int] = {}
    for key, value in rules.items():
        name = choose(key, ranges, "rule")
        if name == "contracts":
            checked[name] = flag(value, "the rule contracts")
        else:
            checked[name] = whole(value, f"the rule {name}", ranges[name].low, ranges[name].high)
    return dict(sorted(checked.items()))
