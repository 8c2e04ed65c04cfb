"""The docs' tables that come from the code or from results. `make docs` rewrites them."""

import json
import re
import typing
from pathlib import Path

import msgspec

from docs import figures
from gridfound_env import views
from gridfound_env.classic.ruleset import RULESET as CLASSIC
from gridfound_env.district.ruleset import RULESET
from gridfound_env.rooms import protocol

DOCS = Path(__file__).parents[2] / "docs"


def events_list():
    lines = []
    for spec in RULESET.events.values():
        private = f". Seen only by the {' and '.join(spec.witnesses)}" if spec.witnesses else ""
        lines.append(f"- `{spec.name}`: {', '.join(spec.values)}{private}")
    return "\n".join([*lines, ""])


def added_features(addition):
    return RULESET.with_additions([addition]).observation.markdown(RULESET.observation.size)


def features_of_orders():
    """Their bounds clip nothing, and `subject` repeats a row of `parcels`, so both are left out."""
    layout = RULESET.in_orders.observation
    assert layout.columns["subject"] == layout.columns["parcels"]
    text = re.sub(r"^((?:\|[^|\n]*){3})\|[^|\n]*", r"\1", layout.markdown(), flags=re.MULTILINE)
    return re.sub(r"(### `subject`.*\n\n)(?:\|.*\n)+", r"\1As a row of `parcels`.\n", text)


def new_features(layout):
    """The names of a layout's features that `Gridfound-v0` lacks, by block."""
    lines = []
    for block, features in layout.columns.items():
        known = RULESET.observation.columns.get(block, ())
        if names := [f"`{name}`" for name in features if name not in known]:
            lines.append(f"- In `{block}`: {', '.join(names)}")
    return "\n".join([*lines, ""])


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


def keys_lists():
    """One for each typed dict in a district's views and events, without its inherited keys."""
    lines, done = [], set()
    found = [views.SharedView, views.DistrictView, views.SharedEvent, views.DistrictEvent]
    for kind in found:
        if kind in done:
            continue
        done.add(kind)
        keys = typing.get_type_hints(kind, include_extras=True)
        lines += [f"### {kind.__name__}", ""]
        if base := _shared_base(kind):
            lines += [f"{_type_name(base, found)}, and:", ""]
            keys = {key: hint for key, hint in keys.items() if key not in base.__annotations__}
        rows = []
        for key, hint in keys.items():
            hint = hint.__args__[0] if typing.get_origin(hint) is typing.NotRequired else hint
            value, meaning = typing.get_args(hint)
            name = _type_name(value, found)
            name = f"`{key}`" + "?" * name.endswith(" or None") + _in_brackets(name)
            if meaning == "Likewise":
                rows[-1][0].append(name)
            else:
                rows.append(([name], meaning))
        lines += [f"- {', '.join(names)}: {meaning}" for names, meaning in rows] + [""]
    return "\n".join(lines)


def _in_brackets(type_name):
    name = type_name.removesuffix(" or None")
    return "" if name == "int" else f" ({name})"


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
    "../README.md": {"headlines": figures.headlines},
    "track.md": {"results": figures.track},
    "protocol.md": {"messages": messages_table},
    "views.md": {"events": events_list, "keys": keys_lists},
    "classic.md": {"features": lambda: new_features(CLASSIC.observation)},
    "observations.md": {"features": RULESET.observation.markdown},
    "orders.md": {"features": features_of_orders},
    "talk.md": {"features": lambda: added_features("treaties")},
    "varying.md": {
        "features": lambda: new_features(RULESET.with_additions(["observe_rules"]).observation)
    },
}


def up_to_date(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    for marker, table in TABLES[page].items():
        found = re.search(f"<!-- {marker} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        assert found, f"{page} has lost its {marker} markers"
        text = text[: found.start(1)] + table() + text[found.end(1) :]
    return text


if __name__ == "__main__":
    for name in TABLES:
        (DOCS / name).write_text(up_to_date(name), encoding="utf-8")
    SCHEMA.write_text(schema_text(), encoding="utf-8")
