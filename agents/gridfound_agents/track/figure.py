"""Rows as learning curves."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ..reports.plots import GRID, label, line_style, new_figure
from .rows import Row
from .statistics import interquartile_mean

PANELS = {"certified_win_rate": "Certified wins", "win_rate": "Wins"}


def curves(rows: Sequence[Row]) -> Figure:
    figure, steps = new_figure(4.2), rows[0].terms.steps
    panels = figure.subplots(1, len(PANELS), sharey=True)
    for axes, (measure, title) in zip(panels, PANELS.items(), strict=True):
        for index, row in enumerate(rows):
            points, style = list(map(interquartile_mean, row.scores(measure))), line_style(index)
            axes.plot(steps, [each.value for each in points], markersize=4, **style)
            ends = zip(*(each.interval or (each.value,) * 2 for each in points), strict=True)
            axes.fill_between(steps, *ends, color=style["color"], alpha=0.15, linewidth=0)
        axes.set(title=title, xlabel="Steps", xlim=(0, 1.02 * steps[-1]))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(color=GRID)
    panels[0].set_ylim(bottom=0)
    panels[0].set_ylabel("IQM on the ladder, with 95% intervals")
    names = [f"{label(row.name)} ({len(row.runs)} run{'s' * (len(row.runs) > 1)})" for row in rows]
    figure.legend(panels[0].lines, names, loc="outside lower center", ncols=min(len(rows), 5))
    return figure
