"""Results as one web page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2

from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.files import PathLike, write_atomically

from ..results import AnyResult, EvaluationResult, Figures, ListedGame
from . import plots, study_plots
from .causes import margins
from .glossary import CONDUCT, MEASURES
from .sections import Section, Series, by_policy, sections
from .sheets import headline, sheets

PARS = {"win_rate": 1 / SEATS, "certified_win_rate": 1 / SEATS, "valuation_ratio": 1.0}
# Each costs about a second to draw.
MAX_SECTIONS = 64
# Columns that are left out where every game has the same.
_LABELS = ("table", "method", "swept", "policy")
_TEMPLATE = Path(__file__).with_name("page.html")


def write_page(
    path: PathLike,
    results: AnyResult,
    replays: Sequence[Figures] = (),
    games: Sequence[ListedGame] = (),
    played: int = 0,
    command: str | None = None,
) -> None:
    """Write the page. The paths in `replays` and `games` count from the page's folder.

    `played` is the number of games, of which `games` may be only some.
    """
    script = _TEMPLATE.with_name("sorting.js").read_text("utf-8")
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True)
    laid_out, tables = [*sheets(results), *margins(results)], list(sections(results))
    words = " ".join(w for sheet in laid_out for w in (*sheet.header, *(r[0] for r in sheet.rows)))
    terms = {each.title: each.meaning for each in MEASURES.values() if each.title in words}
    page = template.render(
        results=results,
        headline=headline(results),
        overview=list(_overview(results)),
        sheets=laid_out,
        sections=tables[:MAX_SECTIONS],
        pictures=_pictures,
        left_out=max(len(tables) - MAX_SECTIONS, 0),
        replays=replays,
        games=games,
        played=played,
        columns=_columns(games),
        command=command,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        glossary=terms | CONDUCT,
    )
    write_atomically(path, page)


def _columns(games: Sequence[ListedGame]) -> dict[str, bool]:
    """The headings of the table of games, and whether each holds numbers."""
    found = {}
    for name in dict.fromkeys(name for game in games for name in game):
        values = {game.get(name) for game in games}
        if name != "page" and values != {None} and (len(values) > 1 or name not in _LABELS):
            found[name] = name == "seed" or not any(isinstance(each, str) for each in values)
    return found


def _overview(results: AnyResult) -> Iterator[tuple[str, str]]:
    """Each picture, with words for those who cannot see it."""
    standing = "The scores in the tables below, with their 95% intervals"
    if results["format"] == "gridfound-mix":
        yield study_plots.schelling(results), "The Schelling diagram, and the district by mix"
    elif results["format"] == "gridfound-sweep":
        yield study_plots.sweep(results), f"The scores at each value of {results['swept']}"
    elif results["format"] == "gridfound-exploit":
        yield plots.as_image(study_plots.budget)(results), "The probe's wins against its budget"
    elif results["format"] == "gridfound-tournament":
        par = sum(each["rating"] for each in results["players"]) / len(results["players"])
        yield plots.intervals(by_policy(results["players"]), "rating", par), standing
    else:
        score = results.get("score_name", "win_rate")
        yield plots.intervals(_standing(results), score, PARS[score]), standing
        methods = by_policy([results, *results.get("compared", ())])
        if any("runs" in each.data for each in methods):
            yield study_plots.runs(methods, score), "Each run, and its method's interval"


def _standing(results: EvaluationResult) -> list[Series]:
    compared = by_policy(results.get("compared", ()))
    if "suite" in results:
        tables = [Series(table["table"], table) for table in results["tables"]]
        rungs = [Series(f"rung: {rung['rung']}", rung) for rung in results.get("rungs", ())]
        return [*tables, *rungs, Series("all tables", results), *compared]
    rivals = [Series(f"rival {each['policy']}", each) for each in results["by_opponent"]]
    return [*by_policy([results]), *compared, *rivals]


def _pictures(section: Section) -> Iterator[tuple[str, str]]:
    series, prices = section.series, section.economy["prices_by_quarter"]
    yield plots.quarters(series, prices), "Mean valuations and prices, by quarter"
    yield plots.behaviour(series), "What each player owned and did in a mean game"
    if books := [each for each in series if "by_quarter" in each.data]:
        yield study_plots.books(books), "Where each quarter's gains came from"
