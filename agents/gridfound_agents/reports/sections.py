"""Any kind of result, table by table: who sat there, and how the games went."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..results import AnyResult, Conditions, Economy, Figures, MethodScores, tables_of
from ..results.conditions import as_typed
from .exploits import with_search
from .glossary import who


class Series(NamedTuple):
    """One player's figures, under the name that a plot or a sheet gives them."""

    name: str
    data: Figures


class Section(NamedTuple):
    """How the games went at one table."""

    name: str
    settings: Conditions
    economy: Economy
    series: list[Series]
    against: str = ""


def by_policy(entries: Iterable[Figures]) -> list[Series]:
    return [Series(who(each), each) for each in entries]


def sections(results: AnyResult) -> Iterator[Section]:
    if results["format"] == "gridfound-tournament":
        players = by_policy(results["players"])
        yield Section("How the games went", results["settings"], results, players)
    elif results["format"] == "gridfound-mix":
        for mix in results["mixes"]:
            both = (results["a"], mix["a"]), (results["b"], mix["b"])
            sides = [Series(name, side) for name, side in both if side]
            yield Section(f"Seats of A: {mix['seats_of_a']}", results["settings"], mix, sides)
    elif results["format"] == "gridfound-sweep":
        for point in results["points"]:
            yield from _tables(point, f"{results['swept']}={as_typed(point['value'])}, ")
    elif results["format"] == "gridfound-exploit":
        for name, attack in with_search(results).items():
            yield from _tables(attack, f"{name}, ")
    else:
        yield from _tables(results)


def _tables(scores: MethodScores, prefix: str = "") -> Iterator[Section]:
    for table in tables_of(scores):
        series = [
            Series(who(method), each)
            for method in (scores, *scores.get("compared", ()))
            for each in tables_of(method)
            if each["table"] == table["table"]
        ]
        series += [Series("rivals", table["rivals"])] if table["rivals"] else []
        against = ", ".join(table["opponents"]) or "itself"
        yield Section(prefix + table["table"], table["settings"], table, series, against)
