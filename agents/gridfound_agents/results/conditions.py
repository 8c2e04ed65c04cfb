"""The conditions of play in words: what was changed from a charter."""

import json
from collections.abc import Mapping
from typing import Any

from gridfound_env.game.settings import Settings
from gridfound_env.replays.replay import short_label

from . import Conditions


def conditions_of(settings: Settings) -> Conditions:
    """All that decides how a game goes, ready for JSON. A regulator is given by name."""
    conditions = settings.of_play()
    if settings.regulator is not None:
        conditions.setdefault("regulator", function_name(settings.regulator))
    return conditions


def function_name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def changes(conditions: Conditions) -> dict[str, Any]:
    """The settings and rules, side by side, that are not the charter's own."""
    usual = Settings(charter=conditions["charter"]).of_play()
    found = {name: value for name, value in conditions.items() if value != usual.get(name)}
    rules = found.pop("rules", {})
    return found | rules


def in_words(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={as_typed(value)}" for name, value in values.items())


def shared_name(holder: str, delegates: Mapping[str, str]) -> str:
    """Such as `runs/mine (land: veteran)`."""
    parts = ", ".join(f"{part}: {short_label(name)}" for part, name in delegates.items())
    return f"{holder} ({parts})" if parts else holder


def as_typed(value: object) -> str:
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def described(conditions: Conditions) -> str:
    """Such as `quick` or `full, quarters=3`."""
    return ", ".join(filter(None, (conditions["charter"], in_words(changes(conditions)))))
