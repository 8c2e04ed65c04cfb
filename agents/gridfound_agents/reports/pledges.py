"""Sheets of the pledges that were made, kept and broken."""

from collections.abc import Iterator

from ..arena.conditions import as_typed
from ..arena.evaluation import tables_of
from ..arena.measures import Data
from .glossary import MISSING, Sheet, amount, kind_of


def pledge_sheets(results: Data) -> Iterator[Sheet]:
    speakers = [(name, each["pledges"]) for name, each in _speakers(results) if "pledges" in each]
    if not speakers:
        return
    kinds = list(speakers[0][1])
    rows = [(name, *(_cell(pledges[kind]) for kind in kinds)) for name, pledges in speakers]
    header = ("", *map(str.capitalize, kinds))
    yield Sheet("Pledges", header, rows, "Made by a seat in a mean game, and the share kept.")


def _cell(counts: Data) -> str:
    made = counts["made"]
    return f"{amount(made)} ({counts['kept'] / made:.0%})" if made else MISSING


def _speakers(results: Data) -> Iterator[tuple[str, Data]]:
    kind = kind_of(results)
    if kind == "tournament":
        yield from ((each["policy"], each) for each in results["players"])
    elif kind == "mix":
        for mix in results["mixes"]:
            sides = (side for side in "ab" if mix[side])
            yield from (
                (f"{each.upper()}, at {mix['seats_of_a']} of A", mix[each]) for each in sides
            )
    elif kind == "sweep":
        for point in results["points"]:
            at = f"{results['swept']}={as_typed(point['value'])}"
            yield from ((f"{at}, {name}", each) for name, each in _tested(point))
    elif kind == "exploit":
        yield from ((each["start"], each) for each in results["starts"])
    else:
        yield from _tested(results)


def _tested(results: Data) -> Iterator[tuple[str, Data]]:
    methods = [results, *results.get("compared", ())]
    for method in methods:
        for table in tables_of(method):
            names = [method["policy"]] if len(methods) > 1 or table is method else []
            yield ", ".join(names + [table["table"]] * (table is not method)), table
    if results.get("rivals"):
        yield "rivals", results["rivals"]
