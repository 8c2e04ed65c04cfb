"""Results as one web page that needs no other file and no network."""

from pathlib import Path
from typing import NamedTuple

import jinja2

from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.files import PathLike, write_atomically

from ..arena.evaluation import tables_of
from ..arena.measures import Data
from . import plots
from .plots import Series
from .sheets import headline, is_tournament, sheets

PARS = {"win_rate": 1 / SEATS, "valuation_ratio": 1.0}
_TEMPLATE = Path(__file__).with_name("page.html")


class Section(NamedTuple):
    title: str
    settings: Data
    quarters: str
    behaviour: str


def write_page(path: PathLike, results: Data) -> None:
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True)
    page = template.render(
        results=results,
        headline=headline(results),
        standing=_standing(results),
        sheets=list(sheets(results)),
        sections=_sections(results),
    )
    write_atomically(path, page)


def _standing(results: Data) -> str:
    if is_tournament(results):
        players = _by_policy(results["players"])
        par = sum(each.data["rating"] for each in players) / len(players)
        return plots.intervals(players, "rating", par)
    compared = _by_policy(results.get("compared", ()))
    if "suite" in results:
        tables = [Series(table["table"], table) for table in results["tables"]]
        score = results["score_name"]
        return plots.intervals(
            [*tables, Series("all tables", results), *compared], score, PARS[score]
        )
    rivals = [Series(f"rival {each['policy']}", each) for each in results["by_opponent"]]
    return plots.intervals(
        [*_by_policy([results]), *compared, *rivals], "win_rate", PARS["win_rate"]
    )


def _by_policy(entries: list[Data]) -> list[Series]:
    return [Series(each["policy"], each) for each in entries]


def _sections(results: Data) -> list[Section]:
    if is_tournament(results):
        return [_section("How the games went", results, _by_policy(results["players"]))]
    sections = []
    for table in tables_of(results):
        series = [
            Series(policy["policy"], each)
            for policy in (results, *results.get("compared", ()))
            for each in tables_of(policy)
            if each["table"] == table["table"]
        ]
        series += [Series("rivals", table["rivals"])] if table["rivals"] else []
        rivals = ", ".join(table["opponents"]) or "itself"
        sections.append(_section(f"{table['table']}: against {rivals}", table, series))
    return sections


def _section(title: str, games: Data, series: list[Series]) -> Section:
    over_time = plots.quarters(series, games["prices_by_quarter"])
    return Section(title, games["settings"], over_time, plots.behaviour(series))
