"""Rows as the JSON that marl-eval reads."""

from collections.abc import Sequence
from typing import Any

from .rows import MEASURES, Row, RunScores, require_comparable


def require_as_many_runs(rows: Sequence[Row]) -> None:
    if len({len(row.runs) for row in rows}) > 1:
        counts = ", ".join(f"{row.name} has {len(row.runs)}" for row in rows)
        raise ValueError(f"marl-eval needs as many runs of each method, and {counts}")


def marl_eval(rows: Sequence[Row]) -> dict[str, Any]:
    """Nested by environment, task, algorithm, run and step. Each table is a task."""
    require_comparable(rows)
    require_as_many_runs(rows)
    steps = rows[0].terms.steps

    def logged(run: RunScores, table: int) -> dict[str, Any]:
        found = [{m: [getattr(run, m)[at][table]] for m in MEASURES} for at in range(len(steps))]
        points = {f"step_{at}": {"step_count": steps[at], **x} for at, x in enumerate(found)}
        return points | {"absolute_metrics": found[-1]}

    # It looks for the first method's names of runs in every other, so they are not the seeds.
    tasks = {
        name: {
            row.name: {f"run_{number}": logged(run, table) for number, run in enumerate(row.runs)}
            for row in rows
        }
        for table, name in enumerate(rows[0].terms.tables)
    }
    return {"gridfound": tasks}
