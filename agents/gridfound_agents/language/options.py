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
    "concurrency": (8, 1, MAX_CONCURRENCY),
    "calls": (30_000, 0, 10**9),
    "timeout": (600, 1, 86_400),
    "retries": (4, 0, 20),
}
_NAMES = [PREFIX + name.upper() for name in (*_NUMBERS, "url", "key", "cache", "schema", "options")]
_SECRET = re.compile(r'(?i)(api.?key|secret\w*|password|authorization|access_token)"\s*:')


@dataclass(frozen=True)
class Options:
    url: str
    key: str = field(repr=False)
    concurrency: int
    calls: int
    timeout: int
    retries: int
    cache: str  # a folder, "off", or "" for the replies of an unfinished run
    schema: bool
    request: dict[str, Any]  # more fields for each request

    @classmethod
    def from_environment(cls) -> Self:
        # A misspelt budget must not mean the default one.
        for name in os.environ:
            if name.startswith(PREFIX) and name != choose(name, _NAMES, "variable"):
                raise ValueError(f"write the variable {name} in capitals")
        numbers = {
            name: whole(parse_value(_given(name) or str(usual)), PREFIX + name.upper(), low, high)
            for name, (usual, low, high) in _NUMBERS.items()
        }
        schema = choose(_given("schema") or "0", "01", f"{PREFIX}SCHEMA") == "1"
        request = _request(schema)
        return cls(_url(), _key(), cache=_given("cache"), schema=schema, request=request, **numbers)


def _given(name: str) -> str:
    return os.environ.get(PREFIX + name.upper(), "").strip()


def _url() -> str:
    """Errors do not repeat it, since it may hold a secret."""
    advice = f"set {PREFIX}URL to the server's address, such as http://127.0.0.1:8080/v1"
    try:
        parts = urlsplit(url := _given("url"))
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isprintable():
        raise ValueError(advice)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"{advice}, with no password or query. A key goes in {PREFIX}KEY")
    return url.rstrip("/").removesuffix("/chat/completions")


def _key() -> str:
    if not ((key := _given("key")).isascii() and key.isprintable()):
        raise ValueError(f"{PREFIX}KEY holds a character that no key has")
    return key


def _request(has_schema: bool) -> dict[str, Any]:
    ours = ["model", "messages", "stream", *["response_format"] * has_schema]
    try:
        fields = msgspec.json.decode(text := _given("options") or "{}", type=dict)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        fields = None
    if fields is None or set(ours) & set(fields):
        raise ValueError(
            f'{PREFIX}OPTIONS is a JSON object such as {{"max_completion_tokens": 4000}}, '
            f"without {', '.join(ours[:-1])} or {ours[-1]}"
        )
    if _SECRET.search(text):
        raise ValueError(f"{PREFIX}OPTIONS is written into results. A key goes in {PREFIX}KEY")
    return fields
