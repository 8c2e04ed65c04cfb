"""A run's scores, as a table and as a picture."""

import contextlib
import csv
import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import CERTIFIED_DISTRICT, CREDITS_PER_POINT
from gridfound_env.plumbing.files import replacing, write_atomically
from gridfound_env.plumbing.notices import notice

from .config import Config
from .folder import RunFolder

# The table that stands for all the snapshots and exploiters.
LEAGUE = "(league)"


class Validation(NamedTuple):
    """One evaluation at one table, as means over its games."""

    steps: int
    charter: str
    table: str
    win_rate: float
    valuation: float
    district_valuation: float
    certified_rate: float
    certified_win_rate: float | None = None  # the first release did not keep it


MEASURES = Validation._fields[3:]


def mean(scores: list[Validation], measure: str) -> float:
    return float(np.mean([getattr(each, measure) for each in scores]))


def merit(scores: list[Validation], aim: str) -> float:
    """What the best weights have most of."""
    if aim == "district":
        wealth = mean(scores, "district_valuation") / (SEATS * CREDITS_PER_POINT)
        return wealth + CERTIFIED_DISTRICT * mean(scores, "certified_rate")
    measures = {"wins": "win_rate", "certified_wins": "certified_win_rate", "latest": "steps"}
    return mean(scores, measures[aim])


def report(
    folder: RunFolder,
    runs: Mapping[int, list[Validation]],
    config: Config,
    draws: bool = True,
    with_seed: bool = False,
) -> None:
    """Write the table and the curve. `runs` has the scores of each seed."""
    if any(runs.values()):
        with dispensable():
            _write_table(folder.scores, runs, with_seed)
        if draws:
            with dispensable():
                _draw_curve(folder.curve, runs, config)


@contextlib.contextmanager
def dispensable() -> Iterator[None]:
    """For a report, which a spreadsheet or a viewer may hold locked."""
    try:
        yield
    except OSError as error:
        notice(f"{error}. Training goes on, and --resume writes the scores and the curve again")


def _write_table(path: Path, runs: Mapping[int, list[Validation]], with_seed: bool) -> None:
    text, width = io.StringIO(), len(Validation._fields) + with_seed
    # A spreadsheet would run a name that starts like a formula.
    rows = [
        (*each._replace(table=each.table.lstrip("=+-@ \t\r\n")), seed)
        for seed, scores in runs.items()
        for each in scores
    ]
    csv.writer(text).writerows(row[:width] for row in [(*Validation._fields, "seed"), *rows])
    write_atomically(path, text.getvalue())


def _draw_curve(path: Path, runs: Mapping[int, list[Validation]], config: Config) -> None:
    """A column for each charter and a line for each table: the seeds' mean, within their range."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    rate, wealth = {
        "district": ("certified_rate", "district_valuation"),
        "certified_wins": ("certified_win_rate", "valuation"),
    }.get(config.aim, ("win_rate", "valuation"))
    rate = rate if config.has_rivals else "certified_rate"
    scores = [each for run in runs.values() for each in run]
    figure = Figure(figsize=(3 + 4 * len(config.charters), 5.5), layout="constrained")
    grid = figure.subplots(2, len(config.charters), sharex=True, squeeze=False)
    tables = list(dict.fromkeys(each.table for each in scores))
    for charter, (top, bottom) in zip(config.charters, grid.T, strict=True):
        for axes, measure in ((top, rate), (bottom, wealth)):
            for table in tables:
                line = [each for each in scores if (each.charter, each.table) == (charter, table)]
                _plot(axes, line, measure)
            axes.axvspan(0, config.warm_up, color="0.92", zorder=0)
            axes.set(ylabel=measure.replace("_", " "), xlim=(0, config.steps * 1.02))
            axes.grid(alpha=0.3)
        seeds = f": mean and range of {len(runs)} seeds" if len(runs) > 1 else ""
        top.set(title=f"{charter} charter{seeds}", ylim=(0, 1.02))
        top.yaxis.set_major_formatter(PercentFormatter(1))
        if rate != "certified_rate":
            top.axhline(1 / SEATS, color="0.4", linestyle="--", linewidth=1)
        bottom.set_xlabel("steps (imitation is shaded)" if config.warm_up else "steps")
        bottom.xaxis.set_major_formatter(EngFormatter(sep=""))
    names = [table[-24:].replace("$", r"\$") for table in tables]
    figure.legend(grid[1, 0].lines, names, title="table", loc="outside right upper")
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)


def _plot(axes: Any, scores: list[Validation], measure: str) -> None:
    steps = sorted({each.steps for each in scores})
    points = [[getattr(each, measure) for each in scores if each.steps == at] for at in steps]
    (line,) = axes.plot(steps, [np.mean(each) for each in points], ".-")
    lows, highs = list(map(min, points)), list(map(max, points))
    axes.fill_between(steps, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
