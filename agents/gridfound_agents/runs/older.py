"""Reading the checkpoints of releases 1.0 and 1.1, which are both version 1."""

import re
from typing import Any

import numpy as np

from ..network.tensor_files import Tensors
from .config import Config
from .scores import Validation, merit


def upgraded(tensors: Tensors, about: dict[str, Any], config: Config) -> tuple[Tensors, Any]:
    """They kept the league, trend and charges as JSON, and the optimiser under no heading."""
    league, new = about["league"], {}
    for name, value in tensors.items():
        if re.match(r"(snapshot|exploiter)\d+/", name):
            name = f"league/{name}"
        elif not name.startswith(("network/", "best/")):
            name = f"optimiser/{name.removeprefix('.')}"
        new[name] = value
    # 1.0 had no exploiters, no charges and no record of its best step.
    tables = len(config.opponents) + 1 + 2 * config.pool
    for name in ("win_rates", "games"):
        new[f"league/{name}"] = np.pad(league[name], (0, tables - len(league[name])))
    new["league/taken"] = np.array([league["taken"], league.get("trained", 0)])
    new |= {f"{n}/values": np.array(about[n]) for n in ("trend", "charges") if about.get(n)}
    if "best_steps" not in about:
        scores = [Validation(*row) for row in about["scores"]]
        merits = {
            s.steps: merit([t for t in scores if t.steps == s.steps], config.aim) for s in scores
        }
        about = about | {"best_steps": max(reversed(merits), key=merits.__getitem__, default=None)}
    return new, about
