"""The tables in the docs that come from the code. `make docs` runs this to rewrite them."""

import re
from pathlib import Path

from gridfound_env.classic.ruleset import RULESET as CLASSIC
from gridfound_env.district.ruleset import RULESET

DOCS = Path(__file__).parents[2] / "docs"


def events_table():
    rows = [
        f"| `{spec.name}` | {', '.join(spec.values)} | {', '.join(spec.witnesses) or 'all'} |"
        for spec in RULESET.events.values()
    ]
    return "\n".join(["| Event | Values | Seen by |", "|---|---|---|", *rows, ""])


TABLES = {
    "classic.md": ("features", CLASSIC.observation.markdown),
    "game.md": ("events", events_table),
    "observations.md": ("features", RULESET.observation.markdown),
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
