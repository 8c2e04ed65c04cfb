"""Observation vectors, each declared once as a `Protocol` of `Feature` fields.

The declaration gives the compiled writer its named fields, and users the slices, the bounds and
the table in the docs.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from ..compiling.compiler import native, native_cast
from ..compiling.jit import jit
from ..compiling.records import Floats, dtype_of, fields

Vector = TypeVar("Vector")


class Reals(Protocol):
    """A short array of floats inside a record."""

    def __getitem__(self, index: int, /) -> float: ...
    def __setitem__(self, index: int, value: float, /) -> None: ...


@dataclass(frozen=True)
class Feature:
    """A value in the game's own units, shown divided by `scale` and held within 0..`high`."""

    meaning: str
    size: int = 0
    scale: float = 1
    high: float = 1
    dtype = np.dtype("f4")


class Layout:
    """Where each named feature lies in a flat float32 vector.

    The vector is a run of blocks, such as `parcels`, and a block is one row or several.
    """

    def __init__(self, record: type, *appended: type) -> None:
        self.record, self.appended = record, appended
        #: Each block's place in the vector.
        self.blocks: dict[str, slice] = {}
        #: Each block's shape: `(width,)` or `(rows, width)`.
        self.shapes: dict[str, tuple[int, ...]] = {}
        #: `columns[block][feature]` is the feature's place within a row of the block.
        self.columns: dict[str, dict[str, slice]] = {}
        self._features: dict[str, dict[str, Feature]] = {}
        flat: list[Feature] = []
        for block, row, rows in itertools.chain(*map(_blocks, (record, *appended))):
            self._features[block] = {name: feature for name, feature, _ in fields(row)}
            self.columns[block] = {}
            line: list[Feature] = []
            for name, feature in self._features[block].items():
                width = feature.size or 1
                self.columns[block][name] = slice(len(line), len(line) + width)
                line += [feature] * width
            self.shapes[block] = (rows, len(line)) if rows else (len(line),)
            self.blocks[block] = slice(len(flat), len(flat) + len(line) * (rows or 1))
            flat += line * (rows or 1)
        self.size = len(flat)
        self.scale = np.array([feature.scale for feature in flat], np.float32)
        self.high = np.array([feature.high for feature in flat], np.float32)

    def extended(self, features: type) -> "Layout":
        return Layout(self.record, *self.appended, features)

    def block(self, vectors: Any, name: str) -> Any:
        """One block of a vector or batch, NumPy or torch, in the block's own shape."""
        return vectors[..., self.blocks[name]].reshape(*vectors.shape[:-1], *self.shapes[name])

    def feature(self, vectors: Any, block: str, name: str) -> Any:
        """One feature of a block. Its last axis is kept, even at width one."""
        return self.block(vectors, block)[..., self.columns[block][name]]

    def markdown(self, first: int = 0) -> str:
        """Tables of the blocks that start at or after the value `first`."""
        lines = []
        for block, features in self._features.items():
            if self.blocks[block].start < first:
                continue
            place, shape = self.blocks[block], " × ".join(map(str, self.shapes[block]))
            lines += [f"### `{block}`: values {place.start}–{place.stop - 1}, {shape}", ""]
            lines += ["| Feature | Columns | Divided by | At most | Meaning |", "|---" * 5 + "|"]
            for name, feature in features.items():
                low, high = self.columns[block][name].start, self.columns[block][name].stop - 1
                columns = f"{low}–{high}" if high > low else low
                lines.append(
                    f"| `{name}` | {columns} | {feature.scale:g} | {feature.high:g} "
                    f"| {feature.meaning} |"
                )
            lines.append("")
        return "\n".join(lines)


def _blocks(record: type) -> Iterator[tuple[str, type, int]]:
    for name, row, rows in fields(record):
        if isinstance(fields(row)[0][1], type):
            yield from _blocks(row)
        else:
            yield name, row, rows


@native
def write_rows(
    vector: Floats, rows: int, ones: Sequence[int], twos: Sequence[int], units: Sequence[float]
) -> None:
    """Fill the front of a vector with rows, from two sets of rows for each column.

    A value is its column's unit, once if the row is among its `ones` and twice more for `twos`.
    """
    row = np.arange(rows)[:, None]
    levels = (np.array(ones) >> row & 1) + 2 * (np.array(twos) >> row & 1)
    vector[: levels.size] = (levels * units).ravel()


def overlay(record: Callable[..., Vector], first: int = 0) -> Callable[[Floats], Vector]:
    """A rule that zeroes a vector from `first` on and returns it as `record`, to fill by name."""
    dtype = dtype_of(record)
    size = dtype.itemsize // 4

    def cast(vector: Floats) -> Any:
        return vector.view(dtype)[0]

    native_cast(cast, dtype)

    @jit
    def cleared(vector: Floats) -> Any:
        for index in range(first, size):
            vector[index] = 0
        return cast(vector)

    return cleared


def scaler(layout: Layout) -> Callable[[Floats], None]:
    """A rule that turns a vector in the game's units into the scaled, bounded one."""
    # Parcel rows hold flags and grades that are written ready scaled, so they can be skipped.
    start = layout.blocks["parcels"].stop if "parcels" in layout.blocks else 0
    factor, high = 1 / layout.scale[start:], layout.high[start:].copy()
    size = len(factor)

    @jit
    def scale(vector: Floats) -> None:
        for index in range(size):
            value = vector[start + index] * factor[index]
            vector[start + index] = high[index] if value > high[index] else value

    return scale
