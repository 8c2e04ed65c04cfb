"""What to point out about a game's conditions, or about how its weights were trained."""

import contextlib
import json
from pathlib import Path
from typing import Any

import msgspec
import safetensors

from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.documents import from_stored, read_toml
from gridfound_env.plumbing.notices import notice

from ..results.conditions import changes, conditions_of, described

# The suites' rivals that measure play against strangers, which no training should meet.
HELD_OUT = (
    *("cornerer", "freerider", "overbidder", "gouger"),
    *("warden", "baron", "outrider", "regent"),
)
# Those that move what a district can be worth at the end.
WEALTH_RULES = ("quarters", "starting_cash", "starting_cash_by_seat")
_UNREADABLE = (safetensors.SafetensorError, OSError, ValueError, LookupError, TypeError)


class Training(msgspec.Struct):
    """What a weights file says of how it was trained."""

    steps: int
    charters: list[str]
    game: dict[str, Any]
    met: list[str] = []


def point_out_target(settings: Settings) -> None:
    """Say so if rules change the wealth in a game, but not the wealth that certifies it."""
    rules, charter, target = settings.rules, settings.charter, "certification_valuation"
    moved = [n for n in WEALTH_RULES if n in rules and not is_usual(charter, n, rules[n])]
    if moved and target not in rules and settings.ruleset.overridable:
        notice(
            f"{moved[0]} is changed, but a district still certifies at the {charter} charter's "
            f"valuation of {settings.ruleset.overridable.charters[charter][target]:,}. To change "
            f"that too, set the rule {target}"
        )


def _training(weights: Path) -> Training:
    with safetensors.safe_open(weights, "numpy") as file:
        return from_stored(json.loads(file.metadata()["gridfound"])["training"], Training)


def _config(run: Path) -> dict[str, Any]:
    return read_toml(run / "config.toml", "run's config", dict[str, Any])


def unfinished(run: Path) -> str | None:
    """How far a run folder's training has come, if it has further to go."""
    try:
        done, planned = _training(run / "latest.safetensors").steps, _config(run)["steps"]
        return f"has trained only {done:,} of its {planned:,} steps" if done < planned else None
    except _UNREADABLE:
        return None


def held_out_met(weights: Path) -> set[str]:
    """The held-out players that these weights played against, learned from or began as."""
    names: list[Any] = []
    with contextlib.suppress(*_UNREADABLE):
        names += _training(weights).met
        if not names:
            # Before 1.2, only a run's config named them.
            config = _config(weights.parent)
            for each in (*config["opponents"], *map(config.get, ("teacher", "init", "drill"))):
                names += each if isinstance(each, list) else [each]
    return {str(name).strip().lower() for name in names}.intersection(HELD_OUT)


def unlike_training(weights: Path, settings: Settings) -> str | None:
    """How these games differ from those that the weights were trained on, if they say."""
    try:
        training = _training(weights)
        charters, regulator = training.charters, training.game.pop("regulator", None)
        charter = settings.charter if settings.charter in charters else charters[0]
        trained = Settings(**training.game | {"charter": charter}).of_play()
    except _UNREADABLE:
        return None
    played = conditions_of(settings)
    if regulator:
        # Its path depends on where each command was typed.
        same = Path(str(regulator)).name == Path(str(played.get("regulator"))).name
        trained["regulator"] = played["regulator"] if same else str(regulator)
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
        return [None if is_usual(charter, name, each) else each for each in listed]

    if trained == played or name in ("species", "starting_cash_by_seat"):
        return trained == played or (isinstance(trained, list) and played in trained)
    return all(each in options(trained) for each in options(played))


def is_usual(charter: str, rule: str, value: Any) -> bool:
    """Whether this value is the charter's own."""
    try:
        stated = Settings(charter=charter, rules={rule: value})
    except ValueError:
        return False
    usual = Settings(charter=charter).template
    return not len(stated.draws) and stated.template.tobytes() == usual.tobytes()
