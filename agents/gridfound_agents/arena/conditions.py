"""The conditions of play in words: what was changed from a charter, or since training."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors

from gridfound_env.game.settings import Settings

from ..config import read_config

_UNREADABLE = (safetensors.SafetensorError, OSError, ValueError, LookupError, TypeError)


def conditions_of(settings: Settings) -> dict[str, Any]:
    """All that decides how a game goes, ready for JSON. A regulator is given by name."""
    conditions = settings.of_play()
    if settings.regulator is not None:
        conditions.setdefault("regulator", function_name(settings.regulator))
    return conditions


def function_name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def changes(conditions: Mapping[str, Any]) -> dict[str, Any]:
    """The settings and rules, side by side, that are not the charter's own."""
    usual = Settings(charter=conditions["charter"]).of_play()
    found = {name: value for name, value in conditions.items() if value != usual.get(name)}
    rules = found.pop("rules", {})
    return found | rules


def in_words(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={as_typed(value)}" for name, value in values.items())


def as_typed(value: object) -> str:
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def described(conditions: Mapping[str, Any]) -> str:
    """Such as `quick` or `full, quarters=3`."""
    return ", ".join(filter(None, (conditions["charter"], in_words(changes(conditions)))))


def _training(weights: Path) -> dict[str, Any]:
    with safetensors.safe_open(weights, "numpy") as file:
        return dict(json.loads(file.metadata()["gridfound"])["training"])


def unfinished(run: Path) -> str | None:
    """How far a run folder's training has come, if it has further to go."""
    try:
        done = _training(run / "latest.safetensors")["steps"]
        planned = read_config(run / "config.toml", "run's config")["steps"]
        return f"has trained only {done:,} of its {planned:,} steps" if done < planned else None
    except _UNREADABLE:
        return None


def unlike_training(weights: Path, settings: Settings) -> str | None:
    """How these games differ from those that the weights were trained on, if they say."""
    try:
        training = _training(weights)
        charters, game = list(training["charters"]), dict(training["game"])
        regulator = game.pop("regulator", None) or training.get("regulator")
        charter = settings.charter if settings.charter in charters else charters[0]
        trained = Settings(**game | {"charter": charter}).of_play()
    except _UNREADABLE:
        return None
    played = conditions_of(settings)
    if regulator:
        # Its path depends on where each command was typed.
        name = str(regulator["name"] if isinstance(regulator, dict) else regulator)
        same = Path(name).name == Path(str(played.get("regulator"))).name
        trained["regulator"] = played["regulator"] if same else name
    before, now = changes(trained), changes(played)
    if charter == settings.charter and all(
        _was_met(charter, name, before.get(name), now.get(name)) for name in before | now
    ):
        return None
    return (
        f"was trained on {described(trained).replace(charter, ' and '.join(charters), 1)}, "
        f"and here plays {described(played)}"
    )


def _was_met(charter: str, name: str, trained: Any, played: Any) -> bool:
    """Whether training met this value. None is the charter's own, and a list was drawn from."""

    def options(value: Any) -> list[Any]:
        listed = value if isinstance(value, list) else [value]
        return [None if _is_usual(charter, name, each) else each for each in listed]

    if trained == played or name in ("species", "starting_cash_by_seat"):
        return trained == played or (isinstance(trained, list) and played in trained)
    return all(each in options(trained) for each in options(played))


def _is_usual(charter: str, rule: str, value: Any) -> bool:
    try:
        stated = Settings(charter=charter, rules={rule: value})
    except ValueError:
        return False
    return stated.template.tobytes() == Settings(charter=charter).template.tobytes()
