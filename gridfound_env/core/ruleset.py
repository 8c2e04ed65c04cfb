"""The seam: everything that the rest of the project may know about a set of rules."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..compiling.records import Records
from .kernels import Kernels, build_kernels
from .layout import Layout
from .rules import Rules
from .viewing import Observers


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


@dataclass(frozen=True, eq=False)
class Ruleset:
    name: str
    env_id: str  # a change to observations, actions, rules or scripted play needs a new one
    folder: Path  # an edit to any file under it recompiles
    charters: tuple[str, ...]

    # The record has a `turn: Turn` header and a `secrets.seed`.
    record: type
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
    event_labels: Mapping[str, tuple[str, ...]]  # event values that are shown by name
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

    @functools.cached_property
    def kernels(self) -> Kernels:
        sizes = self.observation.size, self.state.size, len(self.action_names)
        package = Path(__file__).parents[1]
        sources = package / "compiling", package / "core", package / "batch", self.folder
        return build_kernels(self.name, sources, self.rules, *sizes)

    @functools.cached_property
    def action_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.action_names)}
