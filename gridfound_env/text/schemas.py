"""The JSON Schemas of orders."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]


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


def strict(schema: Schema) -> Schema:
    """The schema in the subset that hosted servers enforce.

    Every key is required, so an optional one may be null. Bounds become a description.
    """
    if "anyOf" in schema:
        return {"anyOf": [strict(each) for each in schema["anyOf"]]}
    if schema["type"] == "object":
        keys = {key: strict(each) for key, each in schema["properties"].items()}
        optional = (key for key in keys if key not in schema["required"])
        return record(keys | {key: {"anyOf": [keys[key], {"type": "null"}]} for key in optional})
    kept: Schema = {key: schema[key] for key in ("type", "enum") if key in schema}
    kept |= {"items": strict(schema["items"])} if "items" in schema else {}
    bounds = ", ".join(f"{key} {value}" for key, value in schema.items() if key not in kept)
    return kept | ({"description": bounds} if bounds else {})
