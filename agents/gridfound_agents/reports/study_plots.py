"""The plots of training runs, mixes, sweeps, probes and books."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter, StrMethodFormatter

from gridfound_env.core.board import SEATS

from ..results import ATTACK_MEASURES, RATES, ExploitResult, Figures, MixResult, SweepResult
from .exploits import start_title, with_search
from .glossary import MEASURES, clipped
from .plots import GRID, ROW_HEIGHT, as_image, label, line_style, new_figure
from .sections import Series
from .studies import beside, swept_series

# Positions along the axis, each with its results.
Points = Sequence[tuple[float, Figures]]
MAX_BOOKS = 4
FLOWS = ("income_", "spending_", "change_")
SOURCE_TITLES = {
    "founders": "Trade with founders",
    "depot": "Trade with the depot",
    "land": "Land, net of its value",
    "pods": "Pods, net of their value",
    "stock": "Goods in stock",
    "prices": "Price changes",
}


def curve(axes: Axes, points: Points, measure: str, index: int = 0, **style: Any) -> Any:
    """A line through the values, with a bar for each one's 95% interval."""
    places, values = [at for at, _ in points], np.array([data[measure] for _, data in points])
    bounds = np.array([clipped(data, measure) or [data[measure]] * 2 for _, data in points])
    reach = np.abs(bounds.T - values)
    axes.grid(axis="y", color=GRID)
    axes.yaxis.set_major_formatter(_formatter(measure))
    if measure == "reliability":
        axes.set_ylim(-2, 102)
    return axes.errorbar(
        places, values, reach, markersize=5, capsize=3, **line_style(index) | style
    )


def _formatter(measure: str) -> Any:
    if measure in RATES:
        return PercentFormatter(1)
    return StrMethodFormatter(f"{{x:{MEASURES[measure].format}}}")


@as_image
def runs(methods: Sequence[Series], score: str) -> Figure:
    figure = new_figure(1.3 + 1.5 * ROW_HEIGHT * len(methods))
    figure.suptitle(
        "Dots are runs. A bar is the 95% interval of the method's mean.", x=0.01, ha="left"
    )
    shown = (score, "mean_valuation", "certified_rate")
    for axes, measure in zip(figure.subplots(1, 3, sharey=True), shown, strict=True):
        for row, (_, data) in enumerate(methods):
            colour, each = (
                line_style(row)["color"],
                [run[measure] for run in data.get("runs", [data])],
            )
            low, high = clipped(data, measure) or [data[measure]] * 2
            axes.barh(row, high - low, 0.4, low, color=colour, alpha=0.3)
            axes.use_sticky_edges = False
            axes.plot(each, [row] * len(each), "o", color=colour, markersize=4)
            axes.plot(data[measure], row, "|", color="black", markersize=14)
        axes.set_yticks(range(len(methods)), [label(each.name) for each in methods])
        axes.set(ylim=(len(methods) - 0.5, -0.5), title=MEASURES[measure].title)
        axes.xaxis.set(major_formatter=_formatter(measure), major_locator=MaxNLocator(4))
    return figure


@as_image
def schelling(results: MixResult) -> Figure:
    figure = new_figure(5.4)
    shown = ("district_valuation", "equality", "certified_rate")
    panels = figure.subplot_mosaic([["choice", name] for name in shown], width_ratios=(3, 2))
    axes, choices = panels["choice"], list[Figures](results["schelling"])
    lines = [
        curve(axes, [(each["others_of_a"], each[side]) for each in choices], "mean_valuation", at)
        for at, side in enumerate("ab" if choices else "")
    ]
    names = [f"as A, {label(results['a'])}", f"as B, {label(results['b'])}"]
    axes.legend(lines, names[: len(lines)])
    axes.set(xticks=range(4), xlabel="Other seats that play A", ylabel="Credits")
    axes.set_title("Schelling diagram: one founder's valuation")
    for name in shown:
        mixes = [(mix["seats_of_a"], mix) for mix in results["mixes"]]
        curve(panels[name], mixes, name, 2)
        panels[name].set(xticks=range(5), title=MEASURES[name].title)
    panels[shown[-1]].set_xlabel("Seats that play A")
    return figure


@as_image
def sweep(results: SweepResult) -> Figure:
    series, values = swept_series(results), [point["value"] for point in results["points"]]
    labels = [at for at, _ in next(iter(series.values()))]
    are_numbers = all(type(each) in (int, float) for each in values)
    places = dict(zip(labels, values if are_numbers else range(len(values)), strict=True))
    figure = new_figure(3.4)
    shown = (results["score_name"], *beside(results["score_name"]))
    for axes, measure in zip(figure.subplots(1, 3), shown, strict=True):
        lines = [
            curve(
                axes, sorted(((places[at], d) for at, d in points), key=lambda p: p[0]), measure, n
            )
            for n, points in enumerate(series.values())
        ]
        for index, points in enumerate(series.values()):
            trained = [(at, list[Figures](data.get("runs", ()))) for at, data in points]
            if dots := [(places[at], run[measure]) for at, each in trained for run in each]:
                axes.scatter(*zip(*dots, strict=True), 40, alpha=0.3, lw=0, **line_style(index))
                figure.suptitle("Pale marks are runs, and bars 95% intervals.", x=0.01, ha="left")
        if are_numbers:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        else:
            axes.set_xticks(range(len(labels)), map(label, labels), rotation=20, ha="right")
        axes.set(title=MEASURES[measure].title, xlabel=results["swept"])
        axes.margins(x=0.1)
    figure.legend(lines, list(map(label, series)), loc="outside lower left", ncols=4)
    return figure


def budget(results: ExploitResult) -> Figure:
    figure, attacks = new_figure(4.4), with_search(results)
    figure.suptitle(
        f"Attacks on three of {label(results['policy'])}, with 95% intervals. "
        "Each is a lower bound.",
        x=0.01,
        ha="left",
    )
    *panels, final = figure.subplots(1, 3, sharey=True)
    for axes, measure in zip(panels, ATTACK_MEASURES, strict=True):
        for index, start in enumerate(results["starts"]):
            points = [(each["steps"], each) for each in start["curve"]]
            curve(axes, points, measure, index, label=label(start_title(start)), elinewidth=0.4)
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(4))
        axes.set(title=MEASURES[measure].title, xlabel="Steps of training", ylim=(-0.02, 1.02))
        axes.set_visible(bool(results["starts"]))
    for side, measure, marker in zip((-0.1, 0.1), ATTACK_MEASURES, "o^", strict=True):
        scored = [(at + side, each) for at, each in enumerate(attacks.values())]
        style: dict[str, Any] = {"color": "black", "marker": marker, "linestyle": ""}
        curve(final, scored, measure, label=MEASURES[measure].title, **style)
    final.set_xticks(range(len(attacks)), map(label, attacks), rotation=20, ha="right")
    final.set(title="The strongest, on new games", xlim=(-0.5, len(attacks) - 0.5))
    final.tick_params(labelleft=True)
    for axes in (*panels, final):
        axes.axhline(1 / SEATS, color="#999999", linestyle="--", linewidth=1)
    final.legend()
    if results["starts"]:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=3)
    return figure


@as_image
def books(series: Sequence[Series]) -> Figure:
    """Each source's gains stack upward, and its losses downward."""
    series, figure = series[:MAX_BOOKS], new_figure(4.2)
    figure.suptitle("Mean change in a seat's valuation, by source", x=0.01, ha="left")
    credits = [name for name in series[0].data["by_quarter"] if name.startswith(FLOWS)]
    sources = dict.fromkeys(name.partition("_")[2] for name in credits)
    panels = figure.subplots(1, len(series), sharey=True, squeeze=False)[0]
    for axes, each in zip(panels, series, strict=True):
        columns = each.data["by_quarter"]
        quarters = np.arange(len(columns["valuation"])) + 1
        above, below = np.zeros((2, len(quarters)))
        for index, source in enumerate(sources):
            net = np.sum([columns[n] for n in credits if n.partition("_")[2] == source], axis=0)
            title = SOURCE_TITLES.get(source, source.replace("_", " ").capitalize())
            base, colour = np.where(net > 0, above, below), colormaps["Paired"](index)
            axes.bar(quarters, net, bottom=base, color=colour, label=title)
            above, below = above + net.clip(min=0), below + net.clip(max=0)
        axes.plot(quarters, columns["valuation_change"], "ko-", ms=3, lw=1, label="In all")
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set(title=label(each.name), xlabel="Quarter")
        axes.use_sticky_edges = False
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panels[0].set_ylabel("Credits")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=4)
    return figure
