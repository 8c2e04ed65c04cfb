"""Results as one web page that needs no other file and no network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.files import PathLike, write_atomically

from ..arena.conditions import as_typed
from ..arena.evaluation import tables_of
from ..arena.measures import Data
from . import plots, study_plots
from .glossary import CONDUCT, MEASURES, kind_of
from .plots import Series
from .sheets import headline, sheets
from .studies import start_title

PARS = {"win_rate": 1 / SEATS, "certified_win_rate": 1 / SEATS, "valuation_ratio": 1.0}
# Each costs about a second to draw.
MAX_SECTIONS = 64
_TEMPLATE = Path(__file__).with_name("page.html")


class Section(NamedTuple):
    """How the games went at one table."""

    title: str
    settings: Data
    games: Data
    series: list[Series]

    def pictures(self) -> Iterator[tuple[str, str]]:
        prices = self.games["prices_by_quarter"]
        yield plots.quarters(self.series, prices), "Mean valuations and prices, by quarter"
        yield plots.behaviour(self.series), "What each player owned and did in a mean game"
        if "by_quarter" in self.series[0].data:
            yield study_plots.books(self.series), "Where each quarter's gains came from"


def write_page(path: PathLike, results: Data, replays: Sequence[Data] = ()) -> None:
    """The paths in `replays` count from the page's folder."""
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True)
    laid_out, sections = list(sheets(results)), list(_sections(results))
    words = " ".join(w for sheet in laid_out for w in (*sheet.header, *(r[0] for r in sheet.rows)))
    terms = {each.title: each.meaning for each in MEASURES.values() if each.title in words}
    page = template.render(
        results=results,
        kind=kind_of(results),
        headline=headline(results),
        overview=list(_overview(results)),
        sheets=laid_out,
        sections=sections[:MAX_SECTIONS],
        left_out=max(len(sections) - MAX_SECTIONS, 0),
        replays=replays,
        glossary=terms | CONDUCT,
    )
    write_atomically(path, page)


def _overview(results: Data) -> Iterator[tuple[str, str]]:
    """Each picture, with words for those who cannot see it."""
    kind, standing = kind_of(results), "The scores in the tables below, with their 95% intervals"
    if kind == "mix":
        yield study_plots.schelling(results), "The Schelling diagram, and the district by mix"
    elif kind == "sweep":
        yield study_plots.sweep(results), f"The scores at each value of {results['swept']}"
    elif kind == "exploit":
        yield plots.as_image(study_plots.budget)(results), "The probe's wins against its budget"
    elif kind == "tournament":
        players = _by_policy(results["players"])
        par = sum(each.data["rating"] for each in players) / len(players)
        yield plots.intervals(players, "rating", par), standing
    else:
        score = results.get("score_name", "win_rate")
        yield plots.intervals(_standing(results), score, PARS[score]), standing
        methods = _by_policy([results, *results.get("compared", ())])
        if any("runs" in each.data for each in methods):
            yield study_plots.runs(methods, score), "Each run, and its method's interval"


def _standing(results: Data) -> list[Series]:
    compared = _by_policy(results.get("compared", ()))
    if "suite" in results:
        tables = [Series(table["table"], table) for table in results["tables"]]
        rungs = [Series(f"rung: {rung['rung']}", rung) for rung in results.get("rungs", ())]
        return [*tables, *rungs, Series("all tables", results), *compared]
    rivals = [Series(f"rival {each['policy']}", each) for each in results["by_opponent"]]
    return [*_by_policy([results]), *compared, *rivals]


def _by_policy(entries: Sequence[Data]) -> list[Series]:
    return [Series(each["policy"], each) for each in entries]


def _sections(results: Data) -> Iterator[Section]:
    kind = kind_of(results)
    if kind == "tournament":
        players = _by_policy(results["players"])
        yield Section("How the games went", results["settings"], results, players)
    elif kind == "mix":
        for mix in results["mixes"]:
            sides = [Series(results[side], mix[side]) for side in "ab" if mix[side]]
            yield Section(f"Seats of A: {mix['seats_of_a']}", results["settings"], mix, sides)
    elif kind == "sweep":
        for point in results["points"]:
            yield from _tables(point, f"{results['swept']}={as_typed(point['value'])}, ")
    elif kind == "exploit":
        for start in results["starts"]:
            yield from _tables(start, f"{start_title(start).capitalize()}, ")
    else:
        yield from _tables(results)


def _tables(results: Data, prefix: str = "") -> Iterator[Section]:
    for table in tables_of(results):
        series = [
            Series(policy["policy"], each)
            for policy in (results, *results.get("compared", ()))
            for each in tables_of(policy)
            if each["table"] == table["table"]
        ]
        series += [Series("rivals", table["rivals"])] if table["rivals"] else []
        title = f"{prefix}{table['table']}: against {', '.join(table['opponents']) or 'itself'}"
        yield Section(title, table["settings"], table, series)
