"""What one shipped player or another needed, as columns and losses on the public seams."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridfound_env.compiling.records import Indices
from gridfound_env.plumbing.checks import choose

from ..learn import Decisions
from ..runs import Run
from ..runs.keys import NOBODY, PlayerName, Word
from .rescaling import rescale
from .veto import veto_loss

# The pull is this many times as strong in a drill.
DRILL_PULL = 15


@dataclass
class RecipeKeys:
    """Each names the shipped players that it was made for."""

    thrifty_teacher: bool = False  # steward
    drill: PlayerName = ""  # patron
    veto: Word = ""  # patron and magnate
    rescale_inputs: bool = False  # patron and magnate


def check(config: Any) -> None:
    is_seated = any(config.drill in table for table in config.opponents)
    if config.drill and (config.teacher == NOBODY or not is_seated):
        raise ValueError(
            f"drill needs a teacher, and a table of opponents that seats {config.drill}"
        )
    if config.veto:
        choose(config.veto, _verbs(config), "veto")
        if not (config.pull and config.pull_steps):
            raise ValueError("veto needs a teacher, and a pull toward it")


def unused(config: Any) -> set[str]:
    found = set() if config.pull else {"drill"}
    if not (config.pull or config.imitation_steps) or "land" not in _verbs(config):
        found.add("thrifty_teacher")
    return found | ({"rescale_inputs"} if config.network or config.made_for.orders else set())


def teaching(run: Run[Any], teacher: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Rescale a new run's inputs. Returns the columns and losses for while a teacher pulls."""
    config, columns, losses = run.config, dict[str, Any](), {}
    if config.rescale_inputs and not run.steps and "rescale_inputs" not in unused(config):
        rescale(run.model.module, *run.sample)
        run.model.load(run.group.broadcast_tensors(run.model.tensors()))
    columns["advice"] = functools.partial(Decisions.advice, teacher=teacher)
    if config.thrifty_teacher and "land" in _verbs(config):
        lowest = config.made_for.interface.action_numbers["land:+0"]
        columns["advice"] = functools.partial(_thrifty, columns["advice"], lowest)
    if config.drill:
        tables = [number for number, names in enumerate(config.opponents) if config.drill in names]

        def is_drilled(decisions: Decisions) -> Any:
            return np.isin(decisions.tables, tables) & (run.steps >= config.imitation_steps)

        columns["reward_weight"] = lambda decisions: ~is_drilled(decisions)
        columns["teacher_weight"] = lambda decisions: np.where(is_drilled(decisions), DRILL_PULL, 1)
    if config.veto:
        vetoed = run.sample[1].new_tensor([verb == config.veto for verb in _verbs(config)])
        losses["veto_loss"] = functools.partial(veto_loss, vetoed)
    return columns, losses


def _thrifty(advice: Any, lowest: int, decisions: Decisions) -> Indices:
    """Bidding land up only sends the district's money away."""
    return np.where(decisions.masks[:, lowest], lowest, advice(decisions))


def _verbs(config: Any) -> list[str]:
    """The first word of each action's name."""
    return [name.partition(":")[0] for name in config.made_for.interface.action_names]
