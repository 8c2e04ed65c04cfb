"""Fixed-size records, each declared once as a `Protocol`.

The declaration gives mypy the fields, NumPy the layout, and loaders the range of every value.
"""

import functools
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .compiler import native

Records = NDArray[Any]
Indices = NDArray[Any]
Floats = NDArray[np.float32]
Mask = NDArray[np.int8]


class Ints(Protocol):
    """A short array of integers inside a record."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...
    def __len__(self) -> int: ...


@dataclass(frozen=True)
class Whole:
    """An integer field, or an array of `size` of them, within `low`..`high`.

    A field that is new since a release needs a `default`, which older saved games are given.
    """

    low: int
    high: int
    size: int = 0
    storage: str = ""
    default: int | None = None

    @property
    def dtype(self) -> np.dtype[Any]:
        fits = self.low >= -(2**31) and self.high < 2**31
        return np.dtype(self.storage or ("i4" if fits else "i8"))


@dataclass(frozen=True)
class Real:
    """A float field, or an array of `size` of them."""

    size: int = 0
    dtype = np.dtype("f4")


@dataclass(frozen=True)
class Many:
    """An array of `size` nested records."""

    size: int


@functools.cache
def fields(record: type) -> tuple[tuple[str, Any, int], ...]:
    """Each field's name, its spec or nested record, and its array size (0 for a single value)."""
    found: list[tuple[str, Any, int]] = []
    for name, hint in typing.get_type_hints(record, include_extras=True).items():
        if typing.get_origin(hint) is not typing.Annotated:
            found.append((name, hint, 0))
            continue
        kind, spec = typing.get_args(hint)
        nested = typing.get_args(kind)[0] if isinstance(spec, Many) else spec
        found.append((name, nested, spec.size))
    return tuple(found)


@functools.cache
def _aligned(record: type) -> np.dtype[Any]:
    return np.dtype([_field(*each, _aligned) for each in fields(record)], align=True)


def _field(name: str, spec: Any, size: int, nested: Any) -> tuple[str, Any, tuple[int, ...]]:
    return name, nested(spec) if isinstance(spec, type) else spec.dtype, (size,) if size else ()


@functools.cache
def dtype_of(record: type) -> np.dtype[Any]:
    # np.record elements have attribute access, so the same rules also run uncompiled. NumPy
    # forgets their alignment when nesting them, so the offsets come from a plain twin.
    plain: Any = _aligned(record)
    if hidden := [name for name in plain.names if hasattr(np.record, name)]:
        raise TypeError(f"uncompiled, NumPy's own attributes would hide the fields {hidden}")
    layout: Any = {
        "names": plain.names,
        "formats": [_field(*each, dtype_of)[1:] for each in fields(record)],
        "offsets": [plain.fields[name][1] for name in plain.names],
        "itemsize": plain.itemsize,
    }
    return np.dtype((np.record, np.dtype(layout)))


def blank(record: type, count: int = 1) -> Records:
    return np.zeros(count, dtype_of(record))


def duplicate(records: Records, times: int = 1) -> Records:
    """A copy made byte by byte, which is many times faster than NumPy's field by field."""
    return np.frombuffer(bytearray(records.data.cast("B")) * times, records.dtype)


def field_at(records: Records, path: str) -> Records:
    """A view of one field, such as `district.rules`, of every record."""
    for name in path.split("."):
        records = records[name]
    return records


@native
def prefetch(records: Records, index: int) -> None:
    """Start to bring the front of a record into the processor's cache. Any index is safe."""


@native
def set_field(records: Records, index: int, place: int, value: int) -> None:
    """Set the 32-bit field that lies `place` such fields from the start of a record."""
    records[index : index + 1].view(np.int32)[place] = value


def to_data(record: type, value: Any, mapping: Any = dict, defaults: bool = True) -> Any:
    """One record as nested dicts, lists and ints, with or without the fields at their default."""

    def convert(kind: type, values: Any) -> Any:
        named = {}
        for (name, spec, size), part in zip(fields(kind), values, strict=True):
            part = part.tolist() if size else part
            if isinstance(spec, type):
                part = [convert(spec, each) for each in part] if size else convert(spec, part)
            if defaults or part != _defaults(kind).get(name):
                named[name] = part
        return mapping(**named)

    return convert(record, value.item())


@functools.cache
def _defaults(record: type) -> dict[str, Any]:
    """A nested record has a default if all its fields do."""
    found: dict[str, Any] = {}
    for name, spec, size in fields(record):
        if isinstance(spec, type):
            value: Any = {} if len(_defaults(spec)) == len(fields(spec)) else None
        else:
            value = getattr(spec, "default", None)
        if value is not None:
            found[name] = [value] * size if size else value
    return found


def snapshot(record: type, value: Any) -> Any:
    """A detached copy with the same attributes, on which rules run quickly in plain Python."""
    return to_data(record, value, SimpleNamespace)


def from_data(record: type, data: object) -> Records:
    """The inverse of `to_data`. Raises ValueError unless every field is known and in range."""
    records = blank(record)
    records[0] = tuple(_checked(record, data, "state"))
    return records


def _checked(record: type, data: object, path: str) -> Iterator[Any]:
    names = [name for name, _, _ in fields(record)]
    if isinstance(data, dict):
        data = _defaults(record) | data
    if not isinstance(data, dict) or set(data) != set(names):
        raise ValueError(f"{path} must have exactly the fields {', '.join(names)}")
    for name, spec, size in fields(record):
        where, value = f"{path}.{name}", data[name]
        if not size:
            yield _checked_value(spec, value, where)
        elif isinstance(value, list) and len(value) == size:
            yield [_checked_value(spec, each, f"{where}[{i}]") for i, each in enumerate(value)]
        else:
            raise ValueError(f"{where} must be a list of {size}")


def _checked_value(spec: Any, value: object, path: str) -> Any:
    if isinstance(spec, type):
        return tuple(_checked(spec, value, path))
    if type(value) is not int or not spec.low <= value <= spec.high:
        raise ValueError(f"{path} must be a whole number from {spec.low} to {spec.high}")
    return value
