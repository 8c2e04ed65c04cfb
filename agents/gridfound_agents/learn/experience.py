"""Playing the games with a model to fill a rollout, and dealing that out in minibatches."""

from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from gridfound_env.compiling.records import Indices

from ..network.models import Model
from ..shaping import Shaper
from .actions import draw_actions
from .games import Decisions, Games
from .group import ProcessGroup
from .rollout import Rollout

Columns = Mapping[str, Callable[[Decisions], ArrayLike]]
NONE: Any = MappingProxyType({})


class Batch(dict[str, Tensor]):
    """Some of a rollout's rows, as tensors on the model's device.

    They are sequences, longest first: every sequence's first decision, then the second ones...
    """

    widths: list[int]  # how many sequences have a first decision, a second, and so on

    def replay(self, model: Model) -> tuple[Tensor, Tensor]:
        """The model's logits and values. A memory is carried along each sequence."""
        if not model.memory_size:
            return model(self["observation"], self["mask"])[:2]
        outputs, memory = [], self["memory"]
        turns = self["observation"].split(self.widths), self["mask"].split(self.widths)
        for observations, masks in zip(*turns, strict=True):
            outputs.append(model(observations, masks, memory[: len(masks)]))
            memory = outputs[-1].memory
        return torch.cat([e.logits for e in outputs]), torch.cat([e.values for e in outputs])


class Experience:
    """One worker's share of the play. Counts of steps are totals over the workers.

    Every rollout has `observation`, `mask`, `action`, `log_prob`, `value` and `reward`. The
    shaper's rewards are in the last, and its nudge is also in `nudge`.
    """

    def __init__(
        self,
        games: Games,
        model: Model,
        most_steps: int,
        group: ProcessGroup,
        rng: np.random.Generator,
        shaper: Shaper | None = None,
        discount: float = 1.0,
    ) -> None:
        self.games, self._model, self._group, self._rng = games, model, group, rng
        self._shaper, self._discount = shaper, discount
        self.rollout = Rollout(-(-most_steps // group.size), games.streams)
        # Those that every rollout gets. One named `reward` is what each decision starts with.
        self.columns: dict[str, Callable[[Decisions], ArrayLike]] = {}
        self._memory = model.blank_memory(games.streams)
        self._furthest, self._steps = np.full(games.streams, np.inf), 0

    @torch.no_grad()
    def collect(self, steps: int, columns: Columns = NONE, follow: float = 0.0) -> Rollout:
        """Make exactly `steps` more decisions, and keep these extra columns of each.

        `follow` is the share of moves in which the column `advice` is played.
        """
        self.rollout.begin()
        self._steps, left = steps, len(self._group.portion(steps))
        while left:
            decisions = self.games.decisions(left)
            actions = streams = decisions.streams
            if len(streams):
                actions = self._decide(decisions, {**self.columns, **columns}, follow)
            rewards, ended = self.games.step(actions)
            self.rollout.pay(rewards)
            if len(over := np.flatnonzero(ended)):
                self.rollout.end(over)
                self._furthest[over], self._memory[over] = np.inf, 0
            left -= len(actions)
        return self.rollout

    def _decide(self, decisions: Decisions, columns: Columns, follow: float) -> Indices:
        model, streams, memory = self._model, decisions.streams, None
        made: dict[str, Any] = {name: column(decisions) for name, column in columns.items()}
        made["observation"], made["mask"] = decisions.observations, decisions.masks
        if model.memory_size:
            memory = self._memory[streams]
            made["memory"] = memory.numpy(force=True)
        observations, masks = model.inputs(decisions.observations, decisions.masks)
        logits, values, memory = model(observations, masks, memory)
        if model.memory_size:
            self._memory[streams] = memory
        imposed = None
        if follow:
            imposed = np.where(self._rng.random(len(streams)) < follow, made["advice"], -1)
        made["action"], made["log_prob"] = draw_actions(logits, masks, self._rng, imposed)
        made["value"] = values.numpy(force=True)
        if self._shaper is not None:
            layout, furthest = model.made_for.interface.observation, self._furthest[streams]
            measured = self._shaper.measure(layout, decisions.observations, furthest)
            potential, nudge, self._furthest[streams] = measured
            # The seat's last decision earns this potential, and the new one gives it back.
            self.rollout.pay(self._discount * potential + nudge, streams)
            self.rollout.pay(nudge, streams, "nudge")
            made["reward"], made["nudge"] = made.get("reward", 0) - potential, 0.0
        self.rollout.add(streams, made)
        return made["action"]

    def minibatches(self, size: int, epochs: int = 1, sequence: int = 8) -> Iterator[Batch]:
        """Each complete decision once an epoch, shuffled. Every worker gets as many batches.

        A memory's gradient flows through at most `sequence` decisions.
        """
        device, group = self._model.device, self._group
        sequences = self.rollout.sequences(sequence if self._model.memory_size else 1)
        held = group.total(len(sequences) * (np.arange(group.size) == group.rank))
        count = min(max(round(self._steps / size), 1), held.min())
        columns = {name: torch.from_numpy(each).to(device) for name, each in self.rollout.items()}
        for _ in range(epochs if count else 0):
            for chosen in np.array_split(self._rng.permutation(sequences), count):
                turns = chosen[np.argsort((chosen < 0).sum(axis=1), kind="stable")].T
                rows = torch.from_numpy(turns[turns >= 0]).to(device)
                batch = Batch({name: each.index_select(0, rows) for name, each in columns.items()})
                batch.widths = [width for width in (turns >= 0).sum(axis=1).tolist() if width]
                yield batch
