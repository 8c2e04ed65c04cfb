"""Names and labels as the screen writes them."""

from ..game.moves import Event
from .art import depot, emblem
from .pen import Art


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def first_name(name: str) -> str:
    return (name.split() or ["?"])[0][:12]


def named(event: Event, names: tuple[str, ...]) -> tuple[Event, Art]:
    """The event with first names for its seats, and the emblem of whoever it is about."""
    roles = [role for role in ("seat", "buyer", "seller") if isinstance(event.get(role), int)]
    facts = event | {role: first_name(names[event[role]]) for role in roles}
    return facts, emblem(event[roles[0]]) if roles else depot()
