"""The keys that every run has, whatever its algorithm."""

import copy
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from msgspec import Meta

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.imports import NamedFunction, names_code

from ..learn.league import Pool
from ..learn.rewards import MAX_CHARGE
from ..network.made_for import MadeFor
from ..network.nudge import can_nudge
from ..network.pay import FULL_RELIABILITY
from ..network.potential import SHARES
from ..weights import MAX_WIDTH
from . import keys
from .keys import Interval, Share, Steps, Weight

C = TypeVar("C", bound="Config")


@dataclass
class Config:
    """A run's keys, as `docs/training-keys.md` lists them. An algorithm adds more in a subclass.

    A step is one decision by a learning seat. Sizes are totals over the workers.
    """

    # What `init` sets, unless it is set again.
    WITH_INIT: ClassVar[dict[str, Any]] = {}
    # Keys that have no effect unless another is set.
    NEEDS: ClassVar[dict[str, str]] = {
        "potential": "shaping",
        "nudge_steps": "nudge",
        "snapshot_every": "snapshots",
    }

    trainer: keys.Word = ""
    seed: keys.Seed = 0
    steps: Interval = 3_000_000
    charters: keys.Charters = ("quick",)
    charters_start: Steps = 0
    deals: keys.Deals = ()
    games: Annotated[int, Meta(ge=1, le=2**14)] = 256
    rollout: Annotated[int, Meta(ge=2, le=2**20)] = 8192

    reward: keys.RewardName = "lead"
    discount: Share = 1.0
    win_bonus: Weight = 0.0
    certified_win_bonus: Weight = 0.0
    grid_bonus: Share = 0.0
    shortage_charge: Annotated[float, Meta(ge=0, le=MAX_CHARGE)] = 0.0
    certified_target: Share = 0.0
    danger_line: Annotated[int, Meta(ge=0, le=FULL_RELIABILITY)] = FULL_RELIABILITY
    shift_charge: Share = 0.0
    shaping: Annotated[float, Meta(ge=0, le=10)] = 0.0
    potential: Literal["auto", "wealth", "lead", "district"] = "auto"
    nudge: Annotated[float, Meta(ge=0, le=10)] = 0.0
    nudge_steps: Steps = 2_000_000

    network: keys.CodeName = ""
    init: keys.PlayerName = ""
    width: Annotated[int, Meta(ge=2, le=MAX_WIDTH)] = 128
    greedy: bool = True

    opponents: keys.Tables = ()
    favour: Annotated[float, Meta(ge=0, le=10)] = 1.0
    league_start: Steps = 0
    self_play: Share = 0.0
    snapshots: Share = 0.0
    snapshot_every: Interval = 2_000_000
    pool: Annotated[int, Meta(ge=1, le=32)] = 4

    evaluate_every: Interval = 500_000
    evaluation_games: Annotated[int, Meta(ge=SEATS, le=100_000)] = 100
    best_by: Literal["auto", "wins", "certified_wins", "district", "latest"] = "auto"
    league_weight: Share = 0.0
    checkpoint_every: Interval = 250_000
    milestone_every: Steps = 0

    game: keys.GameTable = field(default_factory=dict)

    # These two are not keys, and are never stored. `places` says where a name's file is now.
    places: Mapping[str, str] = field(default_factory=dict, compare=False)
    trust_code: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, *layers: Mapping[str, Any], **context: Any) -> Self:
        """The defaults, with each layer of keys laid over them."""
        return cls(**keys.layered(cls, *layers), **context)

    def __post_init__(self) -> None:
        """Check the keys against each other, and fill in the blanks."""
        ruleset, *others = {settings.ruleset for settings in self.settings()}
        if others:
            raise ValueError(f"one network cannot play all of {', '.join(self.charters)}")
        if self.self_play + sum(pool.share for pool in self.pools()) > 1 + 1e-9:
            raise ValueError(
                "self_play and the pools are shares of the games, and add up to over 1"
            )
        if self.games < len(self.charters):
            raise ValueError("games must be at least the number of charters")
        if self.rollout < 2 * SEATS * self.games:
            raise ValueError(
                f"rollout must be at least {2 * SEATS} times games ({self.games:,}), so that every "
                "seat has a next decision to learn from"
            )
        if self.nudge and not can_nudge((interface := self.made_for.interface).observation):
            raise ValueError(f"nudge is not defined for {interface.env_id}: set it to 0")
        if self.shaping and self.shaped_reward not in SHARES:
            raise ValueError(
                f"shaping is not defined for the {self.reward} reward: set it to 0, or set "
                f"potential to one of {', '.join(SHARES)}"
            )
        profiles = [(name,) for name in dict.fromkeys(ruleset.default_table)]
        self.opponents = self.opponents or (*[(keys.MIXED,)] * (len(profiles) > 1), *profiles)

    def unused(self) -> set[str]:
        """The keys that have no effect, given the others."""
        found = {key for key, needed in self.NEEDS.items() if not getattr(self, needed)}
        if not (self.self_play or any(pool.share for pool in self.pools())):
            found |= {"league_start", "pool", "league_weight"}
        if not (self.shortage_charge or self.certified_target):
            found.add("danger_line")
        if len(self.charters) == 1:
            found.add("charters_start")
        if self.deals:
            found.add("evaluation_games")
        return found | ({"width"} if self.network or self.init else set())

    def check_workers(self, workers: int) -> None:
        if workers > (most := self.games // len(self.charters)):
            raise ValueError(
                f"each worker needs a game of each charter, so games = {self.games} allows at "
                f"most {most} workers"
            )

    def pools(self) -> list[Pool]:
        # Two seats each, so that half of the network's work yields samples.
        return [Pool("snapshot", self.snapshots, self.snapshot_every, self.pool, seats=(1, 3))]

    @property
    def warm_up(self) -> int:
        """Steps that end with an evaluation, and before which there is no league or nudge."""
        return 0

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
        return MadeFor.of(self.settings()[0])

    @property
    def shaped_reward(self) -> str:
        if self.potential != "auto":
            return self.potential
        return "wealth" if names_code(self.reward) else self.reward

    @property
    def aim(self) -> str:
        """What picks the best weights."""
        if self.best_by != "auto":
            return self.best_by
        if names_code(self.reward):
            return "latest"
        if self.certified_win_bonus:
            return "certified_wins"
        return "district" if self.reward == "district" else "wins"

    @property
    def has_rivals(self) -> bool:
        """Whether evaluations seat anyone else. Four copies of a policy win a quarter each."""
        others = (name.lower() != keys.SELF for table in self.opponents for name in table)
        return any(others) or self.league_weight > 0

    def as_data(self) -> dict[str, Any]:
        return {f.name: copy.deepcopy(getattr(self, f.name)) for f in fields(self) if f.compare}
