"""Finding and reading the TOML files of presets and suites."""

import re
import tomllib
from pathlib import Path
from typing import Any

from gridfound_env.plumbing.checks import choose, whole
from gridfound_env.plumbing.files import PathLike, read_text, user_path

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
    if path.is_file():
        return path
    shipped = {file.stem: file for file in sorted(folder.glob("*.toml"))}
    # `configs/smoke.toml` also works away from a clone.
    inside = path.parent in (Path(), Path("configs"), folder.relative_to(CONFIGS.parent))
    if inside and (not path.suffix or path.stem.lower() in shipped):
        return shipped[choose(path.stem, shipped, what)]
    raise ValueError(f"there is no {what} file at {path}. The built-in ones: {', '.join(shipped)}")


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
