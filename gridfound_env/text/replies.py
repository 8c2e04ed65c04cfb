"""Finding the orders in a reply, and checking them against their JSON Schema."""

import json
import re
from collections.abc import Container
from typing import Any

from .schemas import Schema
from .sizes import quoted

CAUSES = ("empty", "unreadable", "invalid", "refused")
MAX_REPLY = 100_000
# How many pieces of broken JSON are passed over. Each may be read to the end of the reply.
_MAX_BROKEN = 100
# How a reply may end before it is finished: at a limit of tokens, or by a filter or a refusal.
CUT_OFF, BLOCKED = ENDINGS = "cut_off", "blocked"
_TAG = r"(?:seed:)?(?:think|thinking|thoughts?|reasoning)"
# What opens a model's thoughts, and what closes them.
_MARK = re.compile(
    rf"(?P<opens><{_TAG}>|\[THINK]|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>"
    r"|<\|channel\|>analysis|<\|channel>thought)"
    rf"|(?P<closes></{_TAG}>|\[/THINK]|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>"
    r"|<\|channel\|>final|<channel\|>|assistantfinal)",
    re.IGNORECASE,
)
_MARK_OR_OBJECT = re.compile(rf'{_MARK.pattern}|\{{\s*(?:"(?P<key>[\w ]*)|\}})', re.IGNORECASE)
_NAMED_CHOICES = 10


class Reply(str):
    """A reply's text, with what its server said of it."""

    ending = ""  # one of `ENDINGS`, if it is not finished
    reasoning = ""  # what the server returned beside it


class BadReplyError(ValueError):
    """The message is the reason that the player is given. `cause` is one of `CAUSES`."""

    def __init__(self, cause: str, reason: str, ending: str = "") -> None:
        super().__init__(reason)
        self.cause, self.ending = cause, ending


def checked_reply(reply: object) -> str:
    """None is a model's silence. Anything else that is not text is the program's mistake."""
    if not isinstance(reply, str | None):
        raise ValueError(f"a reply is a str, not {type(reply).__name__}")
    return "" if reply is None else reply


def read_orders(reply: object, schema: Schema) -> dict[str, Any]:
    """The last JSON object of a finished answer that has any of the schema's keys."""
    if (ending := getattr(reply, "ending", "")) == BLOCKED:
        raise BadReplyError("empty", "it was withheld", BLOCKED)
    if ending == CUT_OFF:
        raise BadReplyError("unreadable", "it was cut off for its length", CUT_OFF)
    if not isinstance(reply, str) or not reply.strip():
        raise BadReplyError("empty", "it held no text")
    if len(reply) > MAX_REPLY:
        raise BadReplyError("unreadable", f"it was longer than {MAX_REPLY:,} characters")
    found, broken = _objects(reply, schema["properties"])
    fitting = [each for each in found if set(map(_plain, each)) & set(schema["properties"])]
    if not fitting and (broken or not found):
        raise BadReplyError("unreadable", broken or "it held no JSON object")
    return _checked((fitting or found)[-1], schema, "")


def _objects(text: str, keys: Container[str]) -> tuple[list[dict[str, Any]], str | None]:
    """The answer's whole objects, and what was wrong with the first that was not.

    Drafts are left out: those among the model's thoughts, and those before orders that are broken.
    """
    found, faults, place, is_thinking = list[dict[str, Any]](), list[str](), 0, False
    while next_up := (_MARK_OR_OBJECT if len(faults) < _MAX_BROKEN else _MARK).search(text, place):
        place = next_up.end()
        if next_up["opens"] or next_up["closes"]:
            found, faults, is_thinking = [], [], bool(next_up["opens"])
            continue
        try:
            value, place = json.JSONDecoder().raw_decode(text, next_up.start())
            found.append(value)
        except (ValueError, RecursionError) as error:
            faults.append(f"its JSON was broken ({getattr(error, 'msg', 'too deep or too large')})")
            if _plain(next_up["key"]) in keys or len(faults) == _MAX_BROKEN:
                found = []
    if is_thinking:
        raise BadReplyError("unreadable", "it ended before its thinking did", CUT_OFF)
    return found, next(iter(faults), None)


def _plain(name: str) -> str:
    return name.strip().lower()


def _invalid(path: str, rule: str, value: Any) -> BadReplyError:
    if isinstance(value, dict | list):
        shown = "an object" if isinstance(value, dict) else f"a list of {len(value)}"
    else:
        shown = quoted(str(value), 20)
    return BadReplyError("invalid", f"{path} must be {rule}, not {shown}")


def _checked(value: Any, schema: Schema, path: str) -> Any:
    """Slips that have one meaning are mended: letter case, a number in quotes, a null."""
    if "anyOf" in schema:
        return _variant(value, schema["anyOf"], path)
    if "enum" in schema:
        return _choice(value, schema["enum"], path)
    if schema["type"] == "object":
        return _record(value, schema, path)
    if schema["type"] == "integer":
        return _number(value, schema["minimum"], schema["maximum"], path)
    if schema["type"] == "string":
        if not isinstance(value, str) or len(value) > schema["maxLength"]:
            raise _invalid(path, f"a text of at most {schema['maxLength']} characters", value)
        return value
    if not isinstance(value, list) or len(value) > schema["maxItems"]:
        raise _invalid(path, f"a list of at most {schema['maxItems']}", value)
    return [_checked(each, schema["items"], f"{path}[{at}]") for at, each in enumerate(value)]


def _choice(value: Any, choices: list[str], path: str) -> str:
    name = _plain(str(value)) if type(value) in (str, int) else ""
    for choice in choices:
        if choice.lower() in (name, f"founder_{name}"):
            return choice
    more = ", ..." if len(choices) > _NAMED_CHOICES else ""
    raise _invalid(path, f"one of {', '.join(choices[:_NAMED_CHOICES])}{more}", value)


def _number(value: Any, low: int, high: int, path: str) -> int:
    given = int(value) if isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value) else value
    if type(given) not in (int, float) or not low <= given <= high or given != int(given):
        raise _invalid(path, f"a whole number from {low} to {high}", value)
    return int(given)


def _fields(value: Any, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _invalid(path, "an object", value)
    return {_plain(key): each for key, each in value.items() if each is not None}


def _record(value: Any, schema: Schema, path: str) -> dict[str, Any]:
    given, listed, name = _fields(value, path), schema["properties"], path or "the object"
    known = listed | schema.get("unlisted", {})
    for key in given:
        if key not in known:
            reason = f"{name} has no key {quoted(key, 20)}. Its keys are {', '.join(listed)}"
            raise BadReplyError("invalid", reason)
    for key in schema["required"]:
        if key not in given:
            raise BadReplyError("invalid", f'{name} needs the key "{key}"')
    return {key: _checked(given[key], known[key], f"{path}.{key}".lstrip(".")) for key in given}


def _variant(value: Any, variants: list[Schema], path: str) -> dict[str, Any]:
    """Variants are records, told apart by their first key."""
    key = variants[0]["required"][0]
    named = {name: each for each in variants for name in each["properties"][key]["enum"]}
    chosen = _choice(_fields(value, path).get(key), list(named), f"{path}.{key}")
    return _record(value, named[chosen], path)
