"""The one reader of versioned files: TOML that people type, and JSON that programs wrote.

Each is read into any type that msgspec knows, such as a `Struct`, a dataclass or a `TypedDict`.
"""

import contextlib
import io
import json
import math
import numbers
import re
import reprlib
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from .checks import choose, flag, whole
from .files import PathLike, user_path
from .values import parse_value

MAX_BYTES = 2**20
_NOT_TEXT = "it is not UTF-8 or UTF-16 text. Save it as UTF-8"
T = TypeVar("T")


def read_toml(path: PathLike, what: str, into: type[T], version: int = 1) -> T:
    """A file that people type, as `from_typed` takes it. Its `version` may be left out."""
    with reading(path, what):
        text = _text(path, MAX_BYTES)
        try:
            values = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"it is not valid TOML: {error}{_line_of(error, text)}") from None
        key = next((key for key in values if key.lower() == "version"), "version")
        _check_version(_unquoted(values.pop(key, 1), key), version)
        return from_typed(values, into)


def read_json(
    path: PathLike,
    what: str,
    into: type[T],
    version: int = 1,
    form: str | None = None,
    limit: int = MAX_BYTES,
) -> T:
    """A file that a program wrote, of any version up to `version`, whose `format` is `form`."""
    with reading(path, what):
        return from_json(_text(path, limit), what, into, version, form)


def from_json(text: str, what: str, into: type[T], version: int = 1, form: str | None = None) -> T:
    """As `read_json`, from the text itself."""
    try:
        values = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}"
        raise ValueError(f"it is cut short or is not JSON ({cause})") from None
    if not isinstance(values, dict) or (form and values.get("format") != form):
        raise ValueError(f"it is not a GRIDFOUND {what}")
    _check_version(values.get("version"), version)
    return from_stored(values, into)


def read_lines(path: PathLike, longest: int) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number. Use it within `reading`."""
    try:
        with user_path(path).open("rb") as file:
            text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)))
            for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
                if len(line) > longest:
                    raise ValueError(f"line {number} has over {longest:,} characters")
                if line.strip():
                    yield number, line
    except OSError as error:
        raise ValueError(error.strerror) from None
    except UnicodeError:
        raise ValueError(_NOT_TEXT) from None


@contextlib.contextmanager
def reading(path: PathLike, what: str) -> Iterator[None]:
    """Name the file in any refusal, such as those of the checks that follow a read."""
    prefix = f"cannot load the {what} {user_path(path)}: "
    try:
        yield
    except RecursionError:
        raise ValueError(f"{prefix}it is nested too deeply") from None
    except ValueError as error:
        raise ValueError(prefix + str(error).removeprefix(prefix)) from None


def from_typed(values: object, into: type[T]) -> T:
    """Values as people type them, in a file, on a command line or as keywords.

    Keys and `Literal` names take any letter case, and keys take `-` for `_`. A number or a flag
    may be in quotes, and a count may be `3e6`. An unknown key is refused, with the nearest.
    """
    return from_stored(_respelled(values, inspect.type_info(into), ""), into)


def from_stored(values: object, into: type[T]) -> T:
    """Values as a program wrote them. Unknown keys are passed over, unless `into` forbids them."""
    try:
        return msgspec.convert(values, into)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace(" - at `$.", ", at `")) from None


def _text(path: PathLike, limit: int) -> str:
    try:
        with user_path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > limit:
        raise ValueError(f"it is larger than the limit of {limit:,} bytes")
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeError:
        raise ValueError(_NOT_TEXT) from None


def _line_of(error: Exception, text: str) -> str:
    """In ASCII, since the fault may be a curly quote or a space that only looks like one."""
    found = re.search(r"at line (\d+)", str(error))
    lines = text.split("\n")[int(found[1]) - 1 :] if found else []
    return f", in {lines[0][:80]!a}" if lines else ""


def _check_version(given: object, newest: int) -> None:
    if (version := whole(given, "its version", 1, 10**6)) > newest:
        raise ValueError(
            f"it has format version {version}, newer than this release reads: {newest}"
        )


def _respelled(value: Any, kind: inspect.Type, name: str) -> Any:
    """`value` as msgspec wants it for `kind`. What cannot be mended is left for it to refuse."""
    match kind:
        case inspect.Metadata():
            return _respelled(value, kind.type, name)
        case inspect.UnionType():
            real = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
            return value if value is None or len(real) > 1 else _respelled(value, real[0], name)
        case inspect.StructType() | inspect.DataclassType() | inspect.TypedDictType():
            return _keyed(value, {each.encode_name: each.type for each in kind.fields}, name)
        case inspect.CollectionType() if isinstance(value, list | tuple):
            return [_respelled(x, kind.item_type, f"{name}[{i}]") for i, x in enumerate(value)]
        case inspect.LiteralType() if all(isinstance(each, str) for each in kind.values):
            return choose(value, map(str, kind.values), name)
        case inspect.BoolType():
            return flag(_unquoted(value, name), name)
        case inspect.IntType() | inspect.FloatType():
            return _number(_unquoted(value, name), kind, name)
    return value


def _keyed(values: object, kinds: Mapping[str, inspect.Type], name: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise ValueError(f"{name or 'it'} must be a table, not {reprlib.repr(values)}")
    found: dict[str, Any] = {}
    for typed, value in values.items():
        key = choose(str(typed).replace("-", "_"), kinds, f"key of {name}" if name else "key")
        path = f"{name}.{key}" if name else key
        if key in found:
            raise ValueError(f"{path} is set twice")
        found[key] = _respelled(value, kinds[key], path)
    return found


def _unquoted(value: object, name: str) -> Any:
    try:
        return parse_value(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _number(value: Any, kind: inspect.IntType | inspect.FloatType, name: str) -> float:
    is_whole = isinstance(kind, inspect.IntType)
    low, high = -math.inf if kind.ge is None else kind.ge, math.inf if kind.le is None else kind.le
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if is_number and abs(value) < 1e300 and low <= value <= high and not (is_whole and value % 1):
        return int(value) if is_whole else float(value)
    ends = (("from", kind.ge), ("up to" if kind.ge is None else "to", kind.le))
    span = "".join(f" {word} {end:,}" for word, end in ends if end is not None)
    what = "a whole number" if is_whole else "a number"
    raise ValueError(f"{name} must be {what}{span}, not {reprlib.repr(value)}")
