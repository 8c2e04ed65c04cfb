"""Everything that decides a training run, checked once."""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import Reward
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.game.rulesets import CHARTERS
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.checks import MAX_SEED, choose, flag, whole
from gridfound_env.plumbing.files import user_path

from ..config import VERSION, parse_value
from ..network.potential import SHARES
from ..weights import MAX_WIDTH

MAX_STEPS = 10**12
# Names that mean something only in a list of opponents, or as a teacher.
MIXED, SELF, NOBODY = "mixed", "self", "none"
Check = Callable[[Any, str], Any]


def _unquoted(value: Any) -> Any:
    return parse_value(value) if isinstance(value, str) else value


def _key(default: Any, check: Check) -> Any:
    return dataclasses.field(default_factory=lambda: default, metadata={"check": check})


def _count(default: int, low: int = 0, high: int = MAX_STEPS) -> Any:
    return _key(default, lambda value, name: whole(_unquoted(value), name, low, high))


def _number(default: float, high: float = 1) -> Any:
    def check(given: Any, name: str) -> float:
        value = _unquoted(given)
        if type(value) not in (int, float) or not 0 <= value <= high:
            raise ValueError(f"{name} must be a number from 0 to {high:g}, not {given!r}")
        return float(value)

    return _key(default, check)


def _flag(default: bool) -> Any:
    return _key(default, lambda value, name: flag(_unquoted(value), name))


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be a name or a path, not {value!r}")
    return value.strip()


def _player(value: Any, name: str) -> str:
    """A path is made absolute, so that a run can be resumed from any folder."""
    text = _text(value, name)
    is_path = Path(text).name != text or Path(text).suffix
    return str(user_path(text).resolve()) if is_path and os.path.exists(user_path(text)) else text


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _charters(value: Any, name: str) -> tuple[str, ...]:
    names = _listed(value.split(",") if isinstance(value, str) else value)
    if not names:
        raise ValueError(f"{name} must name at least one of: {', '.join(CHARTERS)}")
    return tuple(dict.fromkeys(choose(each, CHARTERS, "charter") for each in names))


def _tables(value: Any, name: str) -> tuple[tuple[str, ...], ...]:
    tables = [
        tuple(_player(each, "an opponent") for each in _listed(one)) for one in _listed(value)
    ]
    if any(len(table) not in (1, SEATS - 1) for table in tables):
        raise ValueError(f"each of the {name} must be one player or a list of three, not {value!r}")
    return tuple(dict.fromkeys(tables))


def _game(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a table of settings, such as beat = 5, not {value!r}")
    settings = {key.strip().lower(): setting for key, setting in value.items()}
    for key, ours in (("charter", "charters"), ("reward", "reward")):
        if key in settings:
            raise ValueError(f"set {ours} at the top of the config, not {key} under [game]")
    return settings


@dataclass(frozen=True)
class Config:
    """`docs/training.md` describes each key. Counts of steps are learner decisions."""

    seed: int = _count(0, 0, MAX_SEED)
    steps: int = _count(3_000_000, 1)
    charters: tuple[str, ...] = _key(("quick",), _charters)
    reward: str = _key("lead", lambda value, name: choose(value, Reward.labels(), name))
    win_bonus: float = _number(0.0, 100)
    shaping: float = _number(0.0, 10)
    nudge: float = _number(0.0, 10)
    nudge_steps: int = _count(2_000_000)

    init: str = _key("", _player)
    width: int = _count(128, 2, MAX_WIDTH)
    greedy: bool = _flag(True)

    teacher: str = _key("", _text)
    imitation_steps: int = _count(500_000)
    imitation_rate: float = _number(0.004)
    pull: float = _number(0.02, 100)
    pull_steps: int = _count(1_000_000)
    thrifty_teacher: bool = _flag(False)

    opponents: tuple[tuple[str, ...], ...] = _key((), _tables)
    favour: float = _number(1.0, 10)
    league_start: int = _count(0)
    self_play: float = _number(0.0)
    snapshots: float = _number(0.0)
    snapshot_every: int = _count(2_000_000, 1)
    pool: int = _count(4, 1, 32)

    games: int = _count(256, 1, 2**14)
    rollout: int = _count(8192, 2, 2**20)
    batch: int = _count(1024, 2, 2**20)
    epochs: int = _count(1, 1, 100)
    learning_rate: float = _number(0.003)
    discount: float = _number(1.0)
    gae_lambda: float = _number(0.8)
    critic_lambda: float = _number(0.95)
    clip: float = _number(0.2)
    entropy: float = _number(0.01)

    evaluate_every: int = _count(500_000, 1)
    evaluation_games: int = _count(100, SEATS, 100_000)
    checkpoint_every: int = _count(250_000, 1)

    game: Mapping[str, Any] = _key({}, _game)

    def settings(self) -> list[Settings]:
        """One for each charter."""
        return [Settings(charter=name, reward=self.reward, **self.game) for name in self.charters]

    def as_toml(self) -> str:
        values = {"version": VERSION, **dataclasses.asdict(self)}
        values["opponents"] = [table if len(table) > 1 else table[0] for table in self.opponents]
        return "".join(f"{name} = {_toml(value)}\n" for name, value in values.items())


_CHECKS: dict[str, Check] = {key.name: key.metadata["check"] for key in dataclasses.fields(Config)}


def make_config(*layers: Mapping[str, Any]) -> Config:
    """The defaults, with each layer of keys laid over them, and every blank filled in."""
    values: dict[str, Any] = {"game": {}}
    for layer in layers:
        names = [choose(key.replace("-", "_"), _CHECKS, "training key") for key in layer]
        if any(layer[key] for key, name in zip(layer, names, strict=True) if name == "init"):
            # The teacher would undo what those weights have learned.
            values |= {"imitation_steps": 0, "pull": 0.0}
        for name, given in zip(names, layer.values(), strict=True):
            if names.count(name) > 1:
                raise ValueError(f"{name} is set twice")
            value = _CHECKS[name](given, name)
            values[name] = _merged(values[name], value) if name == "game" else value
    return _resolved(Config(**values))


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in new if isinstance(new[key], dict) and isinstance(old.get(key), dict)]
    return old | new | {key: old[key] | new[key] for key in both}


def _resolved(config: Config) -> Config:
    ruleset, *others = {settings.ruleset for settings in config.settings()}
    if others:
        raise ValueError(f"one network cannot play all of {', '.join(config.charters)}")
    if config.self_play + config.snapshots > 1:
        raise ValueError("self_play and snapshots are shares of the games, and add up to over 1")
    if config.games < len(config.charters):
        raise ValueError("games must be at least the number of charters")
    if config.rollout < max(config.batch, 2 * SEATS * config.games):
        raise ValueError(
            f"rollout must be at least batch ({config.batch:,}), and at least {2 * SEATS} times "
            f"games ({config.games:,}) so that every seat has a next decision to learn from"
        )
    if config.nudge and "towing" not in ruleset.observation.columns["district"]:
        raise ValueError(f"nudge is not defined for {ruleset.env_id}: set it to 0")
    if config.shaping and config.reward not in SHARES:
        raise ValueError(f"shaping is not defined for the {config.reward} reward: set it to 0")
    teachers = (NOBODY, *ruleset.profiles)
    teacher = choose(config.teacher or ruleset.default_table[-1], teachers, "teacher")
    if teacher == NOBODY:
        config = dataclasses.replace(config, imitation_steps=0, pull=0.0, pull_steps=0)
    profiles = [(name,) for name in dict.fromkeys(ruleset.default_table)]
    usual = [(MIXED,), *profiles] if len(profiles) > 1 else profiles
    return dataclasses.replace(config, teacher=teacher, opponents=config.opponents or tuple(usual))


def teacher_pilot(config: Config) -> int:
    """Without a teacher, it is `random` who plays the few moves that stagger the first games."""
    name = "random" if config.teacher == NOBODY else config.teacher
    return pilot_of(config.settings()[0].ruleset, name)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(value[key])}" for key in value) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if type(value) is int:
        return f"{value:_}"
    return json.dumps(value, ensure_ascii=False)
