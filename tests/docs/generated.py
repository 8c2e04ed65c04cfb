"""The tables in the docs that come from the code. `make docs` runs this to rewrite them."""

import json
import re
import typing
from pathlib import Path

import msgspec

from gridfound_env import views
from gridfound_env.classic.ruleset import RULESET as CLASSIC
from gridfound_env.district.ruleset import RULESET
from gridfound_env.rooms import protocol

DOCS = Path(__file__).parents[2] / "docs"


def events_table():
    rows = [
        f"| `{spec.name}` | {', '.join(spec.values)} | {', '.join(spec.witnesses) or 'all'} |"
        for spec in RULESET.events.values()
    ]
    return "\n".join(["| Event | Values | Seen by |", "|---|---|---|", *rows, ""])


def added_features(addition):
    return RULESET.with_additions([addition]).observation.markdown(RULESET.observation.size)


def _type_name(kind, found):
    """A type as the page writes it. The typed dicts within it are added to `found`."""
    if typing.is_typeddict(kind):
        found.append(kind)
        return f"[{kind.__name__}](#{kind.__name__.lower()})"
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Literal:
        return f'"{inner[0]}"'
    names = [_type_name(each, found) for each in inner]
    if origin in (list, dict):
        return f"{origin.__name__} of {names[-1]}"
    return " or ".join(names) or kind.__name__.removesuffix("Type")


def keys_tables():
    """One for each typed dict that a view or an event can hold, without its inherited keys."""
    lines, done = [], set()
    found = [views.SharedView, views.DistrictView, views.ClassicView]
    found += [views.SharedEvent, views.DistrictEvent, views.ClassicEvent]
    for kind in found:
        if kind in done:
            continue
        done.add(kind)
        keys = typing.get_type_hints(kind, include_extras=True)
        lines += [f"### {kind.__name__}", ""]
        if base := _shared_base(kind):
            lines += [f"The keys of {_type_name(base, found)}, and:", ""]
            keys = {key: hint for key, hint in keys.items() if key not in base.__annotations__}
        lines += ["| Key | Type | Meaning |", "|---|---|---|"]
        for key, hint in keys.items():
            hint = hint.__args__[0] if typing.get_origin(hint) is typing.NotRequired else hint
            value, meaning = typing.get_args(hint)
            lines.append(f"| `{key}` | {_type_name(value, found)} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


def _shared_base(kind):
    """The largest shared type whose keys are all among this one's. Python keeps no record."""
    shared = [each for each in vars(views.shared).values() if typing.is_typeddict(each)]
    bases = [each for each in shared if kind not in shared and _within(each, kind)]
    return max(bases, key=lambda each: len(each.__annotations__), default=None)


def _within(base, kind):
    return all(kind.__annotations__.get(key) is hint for key, hint in base.__annotations__.items())


def messages_table():
    rows = ["| Type | From | Fields | Meaning |", "|---|---|---|---|"]
    for sender, kinds in (("client", protocol.FromClient), ("room", protocol.FromRoom)):
        for kind in typing.get_args(kinds):
            fields = msgspec.structs.fields(kind)
            names = ", ".join(f"`{each.name}`" + "?" * (not each.required) for each in fields)
            rows.append(f"| `{kind.__name__.lower()}` | {sender} | {names} | {kind.__doc__} |")
    return "\n".join([*rows, ""])


def schema_text():
    return json.dumps(protocol.schema(), indent=1) + "\n"


SCHEMA = DOCS / "protocol.schema.json"
TABLES = {
    "protocol.md": ("messages", messages_table),
    "views.md": ("keys", keys_tables),
    "classic.md": ("features", CLASSIC.observation.markdown),
    "game.md": ("events", events_table),
    "observations.md": ("features", RULESET.observation.markdown),
    "orders.md": ("features", RULESET.in_orders.observation.markdown),
    "talk.md": ("features", lambda: added_features("treaties")),
    "varying.md": ("features", lambda: added_features("observe_rules")),
}


def up_to_date(page):
    marker, table = TABLES[page]
    text, found = re.subn(
        f"(<!-- {marker} -->\n).*?(<!-- end -->)",
        lambda match: match[1] + table() + match[2],
        (DOCS / page).read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    assert found == 1, f"{page} has lost its {marker} markers"
    return text


if __name__ == "__main__":
    for name in TABLES:
        (DOCS / name).write_text(up_to_date(name), encoding="utf-8")
    SCHEMA.write_text(schema_text(), encoding="utf-8")
