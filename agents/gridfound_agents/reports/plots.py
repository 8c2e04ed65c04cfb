"""The report's plots, each as the address of an SVG image that needs no other file."""

import base64
import functools
import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from gridfound_env.plumbing.files import PathLike, write_atomically

from ..results import RATES
from .glossary import MEASURES, amount, clipped, conduct, value
from .sections import Series

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers back them up.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#333333", "#999999")
GRID = "#e5e5e5"
MARKERS = "osD^vP*X<"
WIDTH, ROW_HEIGHT, MAX_LABEL = 9.0, 0.27, 28
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gridfound",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}
Arguments = ParamSpec("Arguments")
T = TypeVar("T")


def label(name: str) -> str:
    """A name that fits a plot. The end of a long path is what tells it from its neighbours."""
    name = "".join(each if each.isprintable() else "?" for each in name)
    return name if len(name) <= MAX_LABEL else f"…{name[1 - MAX_LABEL :]}"


def as_image(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    """Make a function that draws a figure return its SVG, as a data address."""

    @functools.wraps(draw)
    def image(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> str:
        svg = _drawn(lambda: draw(*arguments, **keywords), format="svg", metadata={"Date": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"

    return image


def write_picture(path: PathLike, draw: Callable[[T], Figure], results: T) -> None:
    write_atomically(path, _drawn(lambda: draw(results), format="png", dpi=120))


def _drawn(draw: Callable[[], Figure], **saving: Any) -> bytes:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # A browser draws an SVG's text, with fonts that have glyphs which Matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph")
        draw().savefig(picture := io.BytesIO(), **saving)
    return picture.getvalue()


def new_figure(height: float) -> Figure:
    return Figure((WIDTH, height), layout="constrained")


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


@as_image
def intervals(series: Sequence[Series], measure: str, par: float) -> Figure:
    figure = new_figure(0.9 + ROW_HEIGHT * len(series))
    axes = figure.subplots()
    axes.axvline(par, color="#999999", linestyle="--", linewidth=1)
    for row, (_, data) in enumerate(series):
        low, high = clipped(data, measure) or (data[measure],) * 2
        axes.plot((low, high), (row, row), color=COLOURS[0], linewidth=2)
        axes.plot(data[measure], row, **line_style(0))
        text = value(data, measure)
        axes.annotate(
            text, (high, row), (7, 0), textcoords="offset points", va="center", bbox=_BACKING
        )
    axes.set_yticks(range(len(series)), [label(each.name) for each in series])
    axes.set_ylim(len(series) - 0.5, -0.5)
    axes.margins(x=0.08)
    least, most = axes.get_xlim()
    possible = MEASURES[measure]
    axes.set_xticks([at for at in axes.get_xticks() if possible.low <= at <= possible.high + 1e-9])
    axes.set_xlim(least, most)
    axes.set_title(f"{MEASURES[measure].title}, with 95% intervals. The dashed line is par.")
    if measure in RATES:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


@as_image
def quarters(series: Sequence[Series], prices: dict[str, list[float]]) -> Figure:
    figure = new_figure(3.4)
    left, right = figure.subplots(1, 2, width_ratios=(5, 4))
    valuations = [(label(each.name), each.data["valuation_by_quarter"]) for each in series]
    _lines(left, "Mean valuation by quarter, in credits", valuations)
    _lines(right, "Mean prices by quarter, in credits a unit", list(prices.items()))
    return figure


def _lines(axes: Axes, title: str, lines: Sequence[tuple[str, list[float]]]) -> None:
    drawn = [
        axes.plot(range(1, len(values) + 1), values, markersize=4, **line_style(index))[0]
        for index, (_, values) in enumerate(lines)
    ]
    names = [name for name, _ in lines]
    axes.legend(drawn, names, loc="upper left", bbox_to_anchor=(-0.02, -0.1), ncols=2)
    axes.set_title(title)
    axes.set_ylim(bottom=0)
    axes.grid(axis="y", color=GRID)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


@as_image
def behaviour(series: Sequence[Series]) -> Figure:
    """A column of bars for each series. Each row has a scale of its own."""
    columns = [conduct(each.data) for each in series]
    titles = list(columns[0])
    figure = new_figure(1.2 + 0.8 * ROW_HEIGHT * len(titles))
    axes = figure.subplots()
    largest = [max(1, *(column.get(title) or 0 for column in columns)) for title in titles]
    # The rest of a column holds the number.
    longest = max(1 - 0.07 * len(series), 0.2) - 0.05
    for index, column in enumerate(columns):
        means = list(map(column.get, titles))
        widths = [longest * (mean or 0) / most for mean, most in zip(means, largest, strict=True)]
        bars = axes.barh(titles, widths, left=index, color=line_style(index)["color"])
        axes.bar_label(bars, [amount(mean) for mean in means], padding=3, fontsize=8)
    slant = 25 if len(series) > 3 else 0
    axes.set_xticks(
        range(len(series)), [label(each.name) for each in series], ha="left", rotation=slant
    )
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.set(xlim=(0, len(series)), ylim=(len(titles) - 0.5, -0.6))
    axes.spines[:].set_visible(False)
    axes.set_title("Behaviour in a mean game, for each seat")
    return figure
