"""Names and labels as the screen writes them."""

from collections.abc import Mapping
from typing import Any

from ..game.moves import Event
from ..game.settings import Settings
from .art import depot, emblem
from .pen import Art


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def changed_rules(settings: Mapping[str, Any]) -> str:
    """What a game's settings change from its charter's, or nothing."""
    usual = Settings(charter=settings["charter"]).of_play()
    # Species say who played, which is no rule.
    others = {
        k: v for k, v in settings.items() if k not in ("rules", "species") and v != usual.get(k)
    }
    changes = [
        name.replace("_", " ") + ("" if name == "regulator" else f" {_value(value)}")
        for name, value in (settings.get("rules", {}) | others).items()
    ]
    return "Changed: " + ", ".join(changes) if changes else ""


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)


def first_name(name: str) -> str:
    return (name.split() or ["?"])[0][:12]


def named(event: Event, names: tuple[str, ...]) -> tuple[Event, Art]:
    """The event with first names for its seats, and the emblem of whoever it is about."""
    roles = [role for role in ("seat", "buyer", "seller") if isinstance(event.get(role), int)]
    facts = event | {role: first_name(names[event[role]]) for role in roles}
    return facts, emblem(event[roles[0]]) if roles else depot()
