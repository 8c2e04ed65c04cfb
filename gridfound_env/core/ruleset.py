"""The seam: everything that the rest of the project may know about a set of rules."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..compiling.records import Records
from .additions import Addition, appended
from .kernels import Kernels, build_kernels
from .layout import Layout
from .orders import Orders, OrdersSpec
from .pilots import joined_advice
from .rules import Rules
from .viewing import Observers

_UNCOMPILED = ("view.py", "text.py")
# The kernels that any addition changes, and those that one with actions does too.
_OBSERVING = ("observe", "write_states")
_PLAYING = ("play", "order", "suggest", "finish", "redeal", "check")


@dataclass(frozen=True)
class Argument:
    """One argument of an exact command: a whole number, or a name from `choices`."""

    field: str  # of `Command`
    choices: tuple[str, ...] = ()
    low: int = 0
    high: int = 0
    default: int | None = None


@dataclass(frozen=True)
class CommandSpec:
    kind: int
    arguments: Mapping[str, Argument] = field(default_factory=dict)


@dataclass(frozen=True)
class EventSpec:
    """How to read one kind of log entry."""

    name: str
    values: tuple[str, ...]
    # The values that hold the seats allowed to see it; empty if it is public.
    witnesses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Overridable:
    """The numbers that the setting `rules` can change."""

    record: type  # of 32-bit `Whole` fields, whose ranges are the limits
    path: str  # of that record in a game's
    charters: Mapping[str, Mapping[str, Any]]  # each charter's own values


@dataclass(frozen=True)
class LaterProfiles:
    """Scripted players that are compiled only for a table that seats one of them."""

    names: tuple[str, ...]
    advise: Callable[[Any, int, int], int]  # as `Rules.advise`, with a place in `names`
    folder: Path


@dataclass(frozen=True, eq=False)
class Ruleset:
    name: str
    env_id: str  # a change to observations, actions, rules or scripted play needs a new one
    folder: Path  # an edit to any file under it recompiles
    charters: tuple[str, ...]

    # The record has a `turn: Turn` header and a `secrets.seed`.
    record: type
    quarter: str  # the dotted path of that field
    rules: Rules
    # Settings of its own, such as `clocks`, with their defaults.
    options: Mapping[str, Any]
    # (charter, options) -> (the options in canonical JSON form, one record that awaits a deal)
    configure: Callable[[str, Mapping[str, Any]], tuple[dict[str, Any], Records]]

    action_names: tuple[str, ...]
    observation: Layout
    state: Layout
    profiles: tuple[str, ...]  # scripted players, in the order that `rules.advise` numbers them
    default_opponents: tuple[str, str, str]
    default_table: tuple[str, str, str, str]

    commands: Mapping[str, CommandSpec]
    refusals: Mapping[int, str]
    events: Mapping[int, EventSpec]
    event_labels: Mapping[str, Sequence[Any]]  # event values that are shown by name
    faults: Mapping[int, str]

    # These take a snapshot of the record.
    view: Callable[[Any, Observers], Mapping[str, Any]]
    summary: Callable[[Any], dict[str, Any]]
    # A view as text.
    text: Callable[[Any], str]

    # (options, each seat's pilot) -> the options that change when those pilots hold the seats
    seated: Callable[[Mapping[str, Any], Sequence[int | None]], dict[str, Any]] | None = None
    # The fields that `configure` fills, as dotted paths. A saved game's must match its settings.
    configured: tuple[str, ...] = ()
    overridable: Overridable | None = None
    additions: tuple[Addition, ...] = ()  # on offer, in the order that they are appended
    later_profiles: LaterProfiles | None = None
    orders: OrdersSpec | None = None

    # The rest describe a variant: a ruleset with additions, or with its later profiles.
    added: tuple[str, ...] = ()
    has_later_profiles: bool = False
    # The ruleset that it varies, and the kernels in which they differ.
    parent: "Ruleset | None" = None
    differs_in: tuple[str, ...] = ()

    @property
    def scripted(self) -> tuple[str, ...]:
        """Every scripted player, by pilot."""
        return self.profiles + (self.later_profiles.names if self.later_profiles else ())

    def with_additions(self, names: Iterable[str]) -> "Ruleset":
        """The variant that has just these additions."""
        return _with_additions(self.plain, frozenset(names))

    def piloting(self, pilot: int) -> "Ruleset":
        """The variant whose kernels know this pilot, and all below it."""
        return self if pilot < len(self.profiles) else self._with_later_profiles

    @property
    def plain(self) -> "Ruleset":
        return self if self.parent is None else self.parent.plain

    @functools.cached_property
    def in_orders(self) -> Orders:
        """The interface of orders to this variant."""
        if self.orders is None:
            raise ValueError(
                f"{self.env_id} has no orders. They are for the charters quick and full"
            )
        if self.parent is not None and self.has_later_profiles:
            return self.parent.in_orders
        return Orders(self, self.orders)

    @functools.cached_property
    def _with_later_profiles(self) -> "Ruleset":
        assert self.later_profiles is not None
        advise = joined_advice(self.rules.advise, len(self.profiles), self.later_profiles.advise)
        return dataclasses.replace(
            self,
            rules=self.rules._replace(advise=advise),
            has_later_profiles=True,
            parent=self,
            differs_in=("suggest", "finish"),
        )

    @property
    def label(self) -> str:
        """A name for its kernels."""
        later = ("later_profiles",) * self.has_later_profiles
        return ".".join((self.name, *self.added, *later))

    @functools.cached_property
    def sources(self) -> tuple[Path, ...]:
        """Its own files that its kernels are compiled from."""
        unused = {each.folder for each in self.additions if each.name not in self.added}
        if self.later_profiles and not self.has_later_profiles:
            unused.add(self.later_profiles.folder)
        if self.orders:
            unused.add(self.orders.folder)
        files = (file for file in sorted(self.folder.rglob("*.py")) if file.name not in _UNCOMPILED)
        return tuple(file for file in files if unused.isdisjoint(file.parents))

    @functools.cached_property
    def kernels(self) -> Kernels:
        sizes = self.observation.size, self.state.size, len(self.action_names)
        kernels = build_kernels(self.label, self.sources, self.rules, *sizes)
        if self.parent is None:
            return kernels
        own = {name: getattr(kernels, name) for name in self.differs_in}
        return self.parent.kernels._replace(**own)

    @functools.cached_property
    def action_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.action_names)}


@functools.cache
def _with_additions(plain: Ruleset, names: frozenset[str]) -> Ruleset:
    if not names:
        return plain
    last = [each for each in plain.additions if each.name in names][-1]
    parent = _with_additions(plain, names - {last.name})
    amended = dataclasses.replace(parent, **last.amend(parent)) if last.amend else parent
    return dataclasses.replace(
        amended,
        rules=appended(amended.rules, last, parent.observation.size, parent.state.size),
        observation=parent.observation.extended(last.features),
        state=parent.state.extended(last.features),
        added=(*parent.added, last.name),
        parent=parent,
        differs_in=(*_OBSERVING, *_PLAYING) if last.amend else _OBSERVING,
    )
