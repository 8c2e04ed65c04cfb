"""Finding the orders in a reply, and checking them against their JSON Schema."""

import json
import re
from collections.abc import Iterable
from typing import Any

from .sizes import quoted

Schema = dict[str, Any]
CAUSES = ("empty", "unreadable", "invalid", "refused")
MAX_REPLY = 100_000
# How many pieces of broken JSON are passed over. Each may be read to the end of the reply.
_MAX_BROKEN = 100
_OPENING = re.compile(r'\{\s*["}]')
_NAMED_CHOICES = 10


class BadReplyError(ValueError):
    """The message is the reason that the player is given. `cause` is one of `CAUSES`."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


def record(required: dict[str, Schema], optional: dict[str, Schema] | None = None) -> Schema:
    return {
        "type": "object",
        "properties": required | (optional or {}),
        "required": list(required),
        "additionalProperties": False,
    }


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def number(low: int, high: int) -> Schema:
    return {"type": "integer", "minimum": low, "maximum": high}


def words(most: int) -> Schema:
    return {"type": "string", "maxLength": most}


def list_of(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "maxItems": most}


def read_orders(reply: object, schema: Schema) -> dict[str, Any]:
    """The last JSON object in a reply that has any of the schema's keys."""
    if not isinstance(reply, str) or not reply.strip():
        raise BadReplyError("empty", "it held no text")
    if len(reply) > MAX_REPLY:
        raise BadReplyError("unreadable", f"it was longer than {MAX_REPLY:,} characters")
    # A draft among a model's thoughts is not its answer.
    found, broken = _objects(reply.rpartition("</think>")[2])
    fitting = [each for each in found if set(map(_plain, each)) & set(schema["properties"])]
    if not fitting and (broken or not found):
        raise BadReplyError("unreadable", broken or "it held no JSON object")
    return _checked((fitting or found)[-1], schema, "")


def _objects(text: str) -> tuple[list[dict[str, Any]], str | None]:
    """The whole objects, and what was wrong with the first that was not."""
    found, faults, place = [], list[str](), 0
    while len(faults) < _MAX_BROKEN and (opening := _OPENING.search(text, place)):
        try:
            value, place = json.JSONDecoder().raw_decode(text, opening.start())
            found.append(value)
        except (ValueError, RecursionError) as error:
            faults.append(f"its JSON was broken ({getattr(error, 'msg', 'too deep or too large')})")
            place = opening.start() + 1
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
    given, known, name = _fields(value, path), schema["properties"], path or "the object"
    for key in given:
        if key not in known:
            reason = f"{name} has no key {quoted(key, 20)}. Its keys are {', '.join(known)}"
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
