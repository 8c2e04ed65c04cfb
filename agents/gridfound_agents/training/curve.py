"""A run's scores, as a picture and as a table."""

import csv
import io
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.files import replacing, write_atomically

from .config import Config
from .evaluation import Score


def write_scores(path: Path, scores: list[Score]) -> None:
    text = io.StringIO()
    # A spreadsheet would run a name that starts like a formula.
    rows = [each._replace(table=each.table.lstrip("=+-@")) for each in scores]
    csv.writer(text).writerows([Score._fields, *rows])
    write_atomically(path, text.getvalue())


def draw_curve(path: Path, scores: list[Score], config: Config) -> None:
    """A column for each charter, and a line for each table."""
    if config.reward == "district":
        rate, wealth = "certified_rate", "district_valuation"
    else:
        rate, wealth = "win_rate", "valuation"
    figure = Figure(figsize=(3 + 4 * len(config.charters), 5.5), layout="constrained")
    grid = figure.subplots(2, len(config.charters), sharex=True, squeeze=False)
    tables = list(dict.fromkeys(each.table for each in scores))
    for charter, (top, bottom) in zip(config.charters, grid.T, strict=True):
        for axes, measure in ((top, rate), (bottom, wealth)):
            for table in tables:
                line = [each for each in scores if (each.charter, each.table) == (charter, table)]
                axes.plot([x.steps for x in line], [getattr(x, measure) for x in line], ".-")
            axes.axvspan(0, config.imitation_steps, color="0.92", zorder=0)
            axes.set(ylabel=measure.replace("_", " "), xlim=(0, config.steps * 1.02))
            axes.grid(alpha=0.3)
        top.set(title=f"{charter} charter", ylim=(0, 1.02))
        top.yaxis.set_major_formatter(PercentFormatter(1))
        if rate == "win_rate":
            top.axhline(1 / SEATS, color="0.4", linestyle="--", linewidth=1)
        bottom.set_xlabel("steps (imitation is shaded)" if config.imitation_steps else "steps")
        bottom.xaxis.set_major_formatter(EngFormatter(sep=""))
    names = [table[-24:].replace("$", r"\$") for table in tables]
    figure.legend(grid[1, 0].lines, names, title="table", loc="outside right upper")
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)
