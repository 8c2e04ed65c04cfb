"""Finding and reading the TOML files of presets and suites."""

import filecmp
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gridfound_env.plumbing.checks import choose, whole
from gridfound_env.plumbing.files import PathLike, read_text, user_path
from gridfound_env.plumbing.notices import notice

VERSION = 1
MAX_BYTES = 2**20

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package, and a clone has it at the top.
CONFIGS = (
    _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"
)


def find_config(name: PathLike, what: str, folder: Path = CONFIGS) -> Path:
    """A path to a file, or the name of one that ships in `folder`."""
    path = user_path(name)
    shipped = {file.stem: file for file in sorted(folder.glob("*.toml"))}
    if path.is_file():
        # An edited copy would pass for the built-in one, under whose name its results appear.
        if _differs(path, shipped.get(path.stem.lower())):
            notice(f"{path} is a file of your own, not the built-in {what} {path.stem.lower()}")
        return path
    # `configs/smoke.toml` also works away from a clone.
    inside = path.parent in (Path(), Path("configs"), folder.relative_to(CONFIGS.parent))
    if inside and (not path.suffix or path.stem.lower() in shipped):
        found = shipped[choose(path.stem, shipped, what)]
        if _differs(namesake := path.with_suffix(".toml"), found):
            notice(f"{name} means the built-in {what}. For your own file, write {namesake}")
        return found
    raise ValueError(f"there is no {what} file at {path}. The built-in ones: {', '.join(shipped)}")


def _differs(path: Path, built_in: Path | None) -> bool:
    return built_in is not None and path.is_file() and not filecmp.cmp(path, built_in, False)


def read_config(path: PathLike, what: str) -> dict[str, Any]:
    """The file's tables and values, less its format `version`, which may be left out."""
    text = re.sub(r"\r\n?", "\n", read_text(path, what, MAX_BYTES))
    try:
        values = tomllib.loads(text)
    # TOMLDecodeError is a ValueError, as is Python's refusal of a number with thousands of digits.
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the {what} {path} is not valid TOML: {error}") from None
    key = next((key for key in values if key.lower() == "version"), "version")
    if whole(values.pop(key, VERSION), f"the version of {path}", 1, 10**6) != VERSION:
        raise ValueError(f"the {what} {path} is newer than this release, which reads {VERSION}")
    return values


def parse_value(text: str) -> Any:
    """A value from the command line: TOML if it parses as such, or else the text itself."""
    text = text.strip()
    if re.fullmatch(r"\d{1,3}(,\d{3})+|\d+", text):
        return int(text.replace(",", ""))
    try:
        return tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text


def parse_assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), parse_value(value)


def parse_values(text: str) -> list[Any]:
    """Values parted by commas, with or without brackets round them. Each may be a list."""
    whole_list, bracketed = parse_value(text), parse_value(f"[{text}]")
    if isinstance(whole_list, list):
        return whole_list
    if isinstance(bracketed, list):
        return bracketed
    pieces = text.strip().removeprefix("[").removesuffix("]").split(",")
    if any(re.fullmatch(r"\s*0\d\d\s*", each) for each in pieces):
        raise ValueError(f"commas part the values in {text!r}, so write 1,000 as 1000")
    return [parse_value(each) for each in pieces]


def parse_rules(texts: Iterable[str]) -> dict[str, Any]:
    """`NAME=VALUE` or `NAME=A,B,C`, of which the last counts for each name."""
    rules: dict[str, Any] = {}
    for text in texts:
        (name, value), typed = parse_assignment(text), text.partition("=")[2].strip()
        if isinstance(value, str) and "," in value:
            value = parse_values(value)
        elif re.fullmatch(r"\d\d+(,[1-9]\d\d)+", typed):
            notice(f"{text} is read as the number {value}. For a list, write {name}=[{typed}]")
        if rules.get(name := name.lower(), value) != value:
            notice(f"the rule {name} is given twice, and the last counts: {typed}")
        rules[name] = value
    return rules
