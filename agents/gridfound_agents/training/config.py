"""Everything that decides a training run, checked once."""

import copy
import dataclasses
import functools
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import Reward
from gridfound_env.game.rulesets import CHARTERS
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import built_in_names, is_built_in
from gridfound_env.plumbing.checks import MAX_SEED, choose, flag, whole
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.imports import NamedFunction, names_code

from ..config import VERSION, parse_value
from ..network.features import MadeFor
from ..network.nudge import can_nudge
from ..network.potential import SHARES
from ..weights import MAX_WIDTH

MAX_STEPS = 10**12
MAX_CHARGE = 2.0
# Evaluation keeps below this.
FIRST_TRAINING_SEED = 2**63
# Names that mean something only in a list of opponents, or as a teacher.
MIXED, SELF, NOBODY = "mixed", "self", "none"
OURS, STOCK = "gridfound", "sb3"
AUTO, AIMS = "auto", ("wins", "certified_wins", "district", "latest")
# What Stable-Baselines3's own trainer has no place for.
NOT_STOCK = (
    *("network", "self_play", "snapshots", "exploiters", "imitation_steps", "pull"),
    *("win_bonus", "certified_win_bonus", "shortage_charge", "certified_target"),
    *("grid_bonus", "shift_charge", "even_stages", "drill", "veto", "rescale_inputs"),
)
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


def _choice(*names: str) -> Any:
    return _key(names[0], lambda value, name: choose(value, names, name))


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be a name or a path, not {value!r}")
    return value.strip()


def _code(value: Any, name: str) -> str:
    text = _text(getattr(value, "name", value), name)
    if text and not names_code(text):
        raise ValueError(f"{name} must be FILE.py:NAME or MODULE:NAME, not {text!r}")
    return text


def _reward(value: Any, name: str) -> str:
    is_code = isinstance(value, str) and (":" in value or value.endswith(".py"))
    return _code(value, name) if is_code else choose(value, Reward.labels(), name)


def _player(value: Any, name: str) -> str:
    """A path is made absolute, so that it has one spelling."""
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
    if "regulator" in settings and not isinstance(settings["regulator"], list):
        settings["regulator"] = _code(settings["regulator"], "regulator")
    return settings


@dataclass(frozen=True)
class Config:
    """`docs/training.md` describes each key. Counts of steps are learner decisions."""

    seed: int = _count(0, 0, MAX_SEED)
    steps: int = _count(3_000_000, 1)
    charters: tuple[str, ...] = _key(("quick",), _charters)
    reward: str = _key("lead", _reward)
    win_bonus: float = _number(0.0, 100)
    certified_win_bonus: float = _number(0.0, 100)
    grid_bonus: float = _number(0.0)
    shortage_charge: float = _number(0.0, MAX_CHARGE)
    certified_target: float = _number(0.0)
    shift_charge: float = _number(0.0)
    shaping: float = _number(0.0, 10)
    potential: str = _choice(AUTO, *SHARES)
    nudge: float = _number(0.0, 10)
    nudge_steps: int = _count(2_000_000)

    trainer: str = _choice(OURS, STOCK)
    network: str = _key("", _code)
    init: str = _key("", _player)
    width: int = _count(128, 2, MAX_WIDTH)
    rescale_inputs: bool = _flag(False)
    greedy: bool = _flag(True)

    teacher: str = _key("", _player)
    imitation_steps: int = _count(500_000)
    imitation_rate: float = _number(0.004)
    pull: float = _number(0.02, 100)
    pull_steps: int = _count(1_000_000)
    thrifty_teacher: bool = _flag(False)
    drill: str = _key("", _player)
    veto: str = _key("", _text)

    opponents: tuple[tuple[str, ...], ...] = _key((), _tables)
    favour: float = _number(1.0, 10)
    league_start: int = _count(0)
    self_play: float = _number(0.0)
    snapshots: float = _number(0.0)
    snapshot_every: int = _count(2_000_000, 1)
    exploiters: float = _number(0.0)
    exploiter_every: int = _count(4_000_000, 1)
    exploiter_steps: int = _count(1_000_000, 1)
    pool: int = _count(4, 1, 32)

    games: int = _count(256, 1, 2**14)
    rollout: int = _count(8192, 2, 2**20)
    batch: int = _count(1024, 2, 2**20)
    epochs: int = _count(1, 1, 100)
    sequence: int = _count(8, 1, 4096)
    muon: bool = _flag(True)
    learning_rate: float = _number(0.003)
    discount: float = _number(1.0)
    gae_lambda: float = _number(0.8)
    critic_lambda: float = _number(0.95)
    even_stages: bool = _flag(False)
    clip: float = _number(0.2)
    entropy: float = _number(0.01)
    entropy_floor: float = _number(0.0)
    value_weight: float = _number(1.0, 100)

    evaluate_every: int = _count(500_000, 1)
    evaluation_games: int = _count(100, SEATS, 100_000)
    best_by: str = _choice(AUTO, *AIMS)
    league_weight: float = _number(0.0)
    checkpoint_every: int = _count(250_000, 1)

    game: Mapping[str, Any] = _key({}, _game)

    # These two are not keys, and are never stored. `places` says where a name's file is now.
    places: Mapping[str, str] = dataclasses.field(default_factory=dict, compare=False)
    trust_code: bool = dataclasses.field(default=False, compare=False)

    def where(self, name: str) -> str:
        return self.places.get(name, name)

    def settings(self) -> list[Settings]:
        """One for each charter."""
        given = {"reward": self.reward, **self.game}
        for key in ("reward", "regulator"):
            if isinstance(name := given.get(key), str) and names_code(name):
                given[key] = NamedFunction(name, self.places.get(name))
        return [Settings(charter=name, **given) for name in self.charters]

    @functools.cached_property
    def made_for(self) -> MadeFor:
        return MadeFor(self.charters[0], self.settings()[0].ruleset.added)

    @property
    def shaped_reward(self) -> str:
        if self.potential != AUTO:
            return self.potential
        return "wealth" if names_code(self.reward) else self.reward

    @property
    def aim(self) -> str:
        """What picks the best weights."""
        if self.best_by != AUTO:
            return self.best_by
        if names_code(self.reward):
            return "latest"
        if self.certified_win_bonus:
            return "certified_wins"
        return "district" if self.reward == "district" else "wins"

    def as_data(self) -> dict[str, Any]:
        return {name: copy.deepcopy(getattr(self, name)) for name in _CHECKS}

    def as_toml(self) -> str:
        values = {"version": VERSION, **self.as_data()}
        values["opponents"] = [table if len(table) > 1 else table[0] for table in self.opponents]
        return "".join(f"{name} = {_toml(value)}\n" for name, value in values.items())


_CHECKS: dict[str, Check] = {
    key.name: key.metadata["check"] for key in dataclasses.fields(Config) if key.metadata
}


def make_config(
    *layers: Mapping[str, Any], places: Mapping[str, str] | None = None, trust_code: bool = False
) -> Config:
    """The defaults, with each layer of keys laid over them, and every blank filled in."""
    return _resolved(Config(**layered(*layers), places=places or {}, trust_code=trust_code))


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that are given, each checked by itself. No code is imported."""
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
    return values


def renamed(values: Mapping[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
    """Checked keys, with `rename` applied to each name that may stand for a file."""
    new = dict(values)
    for key in {"init", "teacher", "drill", "network", "reward"} & set(new):
        new[key] = new[key] and rename(new[key])
    if "opponents" in new:
        new["opponents"] = tuple(tuple(map(rename, table)) for table in new["opponents"])
    if isinstance(regulator := new["game"].get("regulator"), str):
        new["game"] = {**new["game"], "regulator": rename(regulator)}
    return new


def exploiter_config(config: Config) -> Config:
    """An exploiter plays only to lead, whatever the learner is paid for."""
    kept = (
        *("charters", "game", "games", "rollout", "batch", "sequence", "muon", "value_weight"),
        *("learning_rate", "entropy", "gae_lambda", "even_stages"),
    )
    own = {"steps": config.exploiter_steps, "teacher": NOBODY}
    paid = {"reward": "lead", "win_bonus": 1, "shaping": 0.8}
    return make_config({key: getattr(config, key) for key in kept}, own, paid, places=config.places)


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in new if isinstance(new[key], dict) and isinstance(old.get(key), dict)]
    return old | new | {key: old[key] | new[key] for key in both}


def _resolved(config: Config) -> Config:
    ruleset, *others = {settings.ruleset for settings in config.settings()}
    if others:
        raise ValueError(f"one network cannot play all of {', '.join(config.charters)}")
    if config.self_play + config.snapshots + config.exploiters > 1 + 1e-9:
        raise ValueError(
            "self_play, snapshots and exploiters are shares of the games, and add up to over 1"
        )
    if config.games < len(config.charters):
        raise ValueError("games must be at least the number of charters")
    if config.rollout < max(config.batch, 2 * SEATS * config.games):
        raise ValueError(
            f"rollout must be at least batch ({config.batch:,}), and at least {2 * SEATS} times "
            f"games ({config.games:,}) so that every seat has a next decision to learn from"
        )
    if config.nudge and not can_nudge(ruleset.observation):
        raise ValueError(f"nudge is not defined for {ruleset.env_id}: set it to 0")
    if config.shaping and config.shaped_reward not in SHARES:
        raise ValueError(
            f"shaping is not defined for the {config.reward} reward: set it to 0, or set "
            f"potential to one of {', '.join(SHARES)}"
        )
    teacher = config.teacher or (NOBODY if config.trainer == STOCK else ruleset.default_table[-1])
    if ":" not in teacher and (is_built_in(teacher) or not _is_path(teacher)):
        teacher = choose(teacher, (NOBODY, *built_in_names(ruleset)), "teacher")
    if teacher == NOBODY:
        config = dataclasses.replace(config, imitation_steps=0, pull=0.0, pull_steps=0)
    if config.drill and (teacher == NOBODY or not any(config.drill in t for t in config.opponents)):
        raise ValueError(
            f"drill needs a teacher, and a table of opponents that seats {config.drill}"
        )
    if config.veto:
        verbs = dict.fromkeys(name.partition(":")[0] for name in ruleset.action_names)
        config = dataclasses.replace(config, veto=choose(config.veto, tuple(verbs), "veto"))
        if not (config.pull and config.pull_steps):
            raise ValueError("veto needs a teacher, and a pull toward it")
    profiles = [(name,) for name in dict.fromkeys(ruleset.default_table)]
    usual = [(MIXED,), *profiles] if len(profiles) > 1 else profiles
    config = dataclasses.replace(
        config, teacher=teacher, opponents=config.opponents or tuple(usual)
    )
    if config.trainer == STOCK:
        _check_stock(config)
    return config


def _is_path(text: str) -> bool:
    return Path(text).name != text or bool(Path(text).suffix) or os.path.exists(text)


def _check_stock(config: Config) -> None:
    if unfit := [key for key in NOT_STOCK if getattr(config, key)]:
        raise ValueError(f"the {STOCK} trainer has no {', '.join(unfit)}: leave that out")
    seats = [name.lower() for table in config.opponents for name in table]
    if len(config.charters) > 1 or len(config.opponents) > 1 or SELF in seats:
        raise ValueError(f"the {STOCK} trainer plays one seat, at one table of one charter")


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(value[key])}" for key in value) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if type(value) is int:
        return f"{value:_}"
    return json.dumps(value, ensure_ascii=False)
