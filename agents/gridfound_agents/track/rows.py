"""A row of the track: one method's scores, by run, point and table, and the file that holds it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from gridfound_env.plumbing.documents import read_json, reading
from gridfound_env.plumbing.files import PathLike, write_atomically

FORMAT, VERSION, WHAT = "gridfound-track", 1, "row of the track"
MAX_BYTES, MAX_RUNS, MAX_NAME = 2**24, 100, 40
SHIPPED = Path(__file__).with_name("baselines")
# The first is the ladder's score.
MEASURES = ("certified_win_rate", "win_rate", "certified_rate")
Count = Annotated[int, Meta(ge=1, le=10**12)]
Rates = list[list[Annotated[float, Meta(ge=0, le=1)]]]  # [point][table]


class Terms(Struct):
    """All that decides the games. Only rows on the same terms can be compared."""

    steps: Annotated[list[Count], Meta(min_length=1, max_length=100)]  # at each point
    games: list[Count]  # at each point, for one run at one table
    seed: int
    tables: Annotated[list[str], Meta(min_length=1, max_length=256)]
    rules: list[str]  # at each table
    rivals: list[str]  # the same, with the hashes of their weights
    environments: list[str]


class RunScores(Struct):
    seed: int
    sha256: list[str | None]  # of what played at each point
    certified_win_rate: Rates
    win_rate: Rates
    certified_rate: Rates


class Row(Struct):
    name: str
    terms: Terms
    runs: Annotated[list[RunScores], Meta(min_length=1, max_length=MAX_RUNS)]
    notes: list[str] = []
    versions: dict[str, str] = {}

    def scores(self, measure: str = MEASURES[0]) -> NDArray[np.float64]:
        """Shaped `[point, run, table]`."""
        return np.array([getattr(run, measure) for run in self.runs]).swapaxes(0, 1)


def checked_name(name: str) -> str:
    """marl-eval allows no comma."""
    if not 0 < len(name := name.strip()) <= MAX_NAME or "," in name or not name.isprintable():
        raise ValueError(
            f"a row's name is 1 to {MAX_NAME} printable characters with no comma, not {name!r:.60}"
        )
    return name


def read_row(path: PathLike) -> Row:
    row = read_json(path, WHAT, Row, VERSION, FORMAT, MAX_BYTES)
    shape = len(row.terms.steps), len(row.terms.tables)
    with reading(path, WHAT):
        row.name = checked_name(row.name)
        if len(row.terms.games) != shape[0] or not all(
            [len(point) for point in getattr(run, measure)] == [shape[1]] * shape[0]
            for run in row.runs
            for measure in MEASURES
        ):
            raise ValueError(
                f"it lacks scores at some of its {shape[0]} points and {shape[1]} tables"
            )
    return row


def write_row(path: PathLike, row: Row) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **msgspec.to_builtins(row)}, indent=1)
    # A list of numbers takes one line.
    lists = re.compile(r"\[\n([-\d.e,\s]+)\]")
    write_atomically(path, lists.sub(lambda found: f"[{' '.join(found[1].split())}]", text) + "\n")


def shipped_rows() -> list[Row]:
    """Those that `make track` has put in the package."""
    return [read_row(path) for path in sorted(SHIPPED.glob("*.json"))]


def difference(row: Row, other: Row) -> str | None:
    """Why the two cannot be compared, if they cannot."""
    for key, ours in msgspec.structs.asdict(row.terms).items():
        if ours != (theirs := getattr(other.terms, key)):
            if isinstance(ours, list) and len(ours) == len(theirs):
                pairs = zip(ours, theirs, strict=True)
                ours, theirs = [pair for pair in pairs if pair[0] != pair[1]][-1]
            return f"{row.name} has the {key} {ours!s:.200}, and {other.name} has {theirs!s:.200}"
    return None


def require_comparable(rows: Sequence[Row]) -> None:
    names = [row.name.casefold() for row in rows]
    for row in rows:
        if names.count(row.name.casefold()) > 1:
            raise ValueError(f"two rows are called {row.name}: give one another --name")
        if why := difference(rows[0], row):
            raise ValueError(f"these rows are of other games, and cannot be compared: {why}")
