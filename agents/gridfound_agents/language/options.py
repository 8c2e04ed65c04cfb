"""How to reach a model, from the GRIDFOUND_LLM_ variables of the environment."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

import msgspec

from gridfound_env.plumbing.checks import choose, whole
from gridfound_env.plumbing.values import parse_value
from gridfound_env.text.player import MAX_CONCURRENCY

PREFIX = "GRIDFOUND_LLM_"
# Each number's default and its range.
_NUMBERS = {
    "CONCURRENCY": (8, 1, MAX_CONCURRENCY),
    "CALLS": (30_000, 0, 10**9),
    "TIMEOUT": (600, 1, 86_400),
    "RETRIES": (4, 0, 20),
}
_SETTINGS = (*_NUMBERS, "URL", "KEY", "CACHE", "SCHEMA", "OPTIONS")
_SECRET = re.compile(r'(?i)(api.?key|secret\w*|password|authorization|access_token)"\s*:')


@dataclass(frozen=True)
class Options:
    variables: dict[str, str]  # the one in force for each setting
    url: str
    key: str = field(repr=False)
    cache: str  # a folder, "off", or "" for the replies of an unfinished run
    schema: bool
    request: dict[str, Any]  # more fields for each request
    concurrency: int
    calls: int
    timeout: int
    retries: int

    @classmethod
    def from_environment(cls, name: str = "") -> Self:
        """GRIDFOUND_LLM_NAME_URL comes before GRIDFOUND_LLM_URL, and so for each setting."""
        _check_variables(own := f"{PREFIX}{name.upper()}_" if name else PREFIX)
        of = {each: (own if own + each in os.environ else PREFIX) + each for each in _SETTINGS}
        # A key goes only to the address that it was set beside.
        beside = of["URL"].removesuffix("URL") + "KEY"
        if beside != own + "KEY" == of["KEY"]:
            raise ValueError(f"{own}KEY needs {own}URL, the one address that it is sent to")
        numbers = {
            each.lower(): whole(parse_value(_given(of[each]) or str(usual)), of[each], low, high)
            for each, (usual, low, high) in _NUMBERS.items()
        }
        schema = choose(_given(of["SCHEMA"]) or "0", "01", of["SCHEMA"]) == "1"
        url, key, request = _url(of["URL"]), _key(beside), _request(of["OPTIONS"], schema)
        return cls(of, url, key, _given(of["CACHE"]), schema, request, **numbers)


def _check_variables(own: str) -> None:
    """A misspelt name or budget must not mean the default one."""
    ours = [each for each in os.environ if each.startswith(PREFIX)]
    starts = {PREFIX, *(m[1] for e in ours if (m := re.fullmatch(r"(\w+_)(URL|OPTIONS)", e)))}
    if own not in starts:
        raise ValueError(f"a model with that name needs {own}URL or {own}OPTIONS")
    known = [start + each for start in sorted(starts, key=len) for each in _SETTINGS]
    for each in ours:
        if each != each.upper():
            raise ValueError(f"write the variable {each} in capitals")
        choose(each, known, "variable")


def _given(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _url(variable: str) -> str:
    """Errors do not repeat it, since it may hold a secret."""
    advice = f"set {variable} to the server's address, such as http://127.0.0.1:8080/v1"
    try:
        parts = urlsplit(url := _given(variable))
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isprintable():
        raise ValueError(advice)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"{advice}, with no password or query. A key goes in {variable[:-3]}KEY")
    return url.rstrip("/").removesuffix("/chat/completions")


def _key(variable: str) -> str:
    if not ((key := _given(variable)).isascii() and key.isprintable()):
        raise ValueError(f"{variable} holds a character that no key has")
    return key


def _request(variable: str, has_schema: bool) -> dict[str, Any]:
    ours = ["model", "messages", "stream", *["response_format"] * has_schema]
    try:
        fields = msgspec.json.decode(text := _given(variable) or "{}", type=dict)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        fields = None
    if fields is None or set(ours) & set(fields):
        raise ValueError(
            f'{variable} is a JSON object such as {{"max_completion_tokens": 4000}}, '
            f"without {', '.join(ours[:-1])} or {ours[-1]}"
        )
    if _SECRET.search(text):
        raise ValueError(f"{variable} is written into results. A key goes in {PREFIX}KEY")
    return fields
