"""Values as people type them on a command line."""

import re
import tomllib
from typing import Any


def parse_value(text: str) -> Any:
    """TOML if it parses as such, or else the text itself."""
    text = text.strip()
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+", text):
        listed = ",".join(str(int(each)) for each in text.split(","))
        raise ValueError(
            f"{text} can be read in two ways: write {text.replace(',', '')} for one number, or "
            f"[{listed}] for a list"
        )
    try:
        if text.isdecimal():
            return int(text)
        return tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
    except (ValueError, RecursionError):
        return text


def parse_values(text: str) -> list[Any]:
    """Values parted by commas, with or without brackets round them. Each may be a list."""
    for spelling in (text, f"[{text}]"):
        if spelling.lstrip().startswith("[") and isinstance(found := parse_value(spelling), list):
            return found
    pieces = text.strip().removeprefix("[").removesuffix("]").split(",")
    if any(re.fullmatch(r"\s*0\d\d\s*", each) for each in pieces):
        raise ValueError(f"commas part the values in {text!r}, so write 1,000 as 1000")
    return [parse_value(each) for each in pieces]


def parse_assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), parse_value(value)
