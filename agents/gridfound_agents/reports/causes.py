"""The sheets on why a policy won and lost."""

from collections.abc import Iterator

from gridfound_env.session.books import source_titles

from ..results import AnyResult, Margin, MethodScores, Regret, tables_of
from ..results.conditions import as_typed
from .glossary import MISSING, Sheet, plural, who

MAX_SHEETS = 16
_TOTALS = {"valuation": "Valuation", "idle_sites": "Times a site stood unpowered"}


def regrets(results: AnyResult) -> Iterator[Sheet]:
    for name, scores in _methods(results):
        if "regret" in scores and "stored" not in scores:
            yield _regret(name, scores["regret"])


def _regret(name: str, regret: Regret) -> Sheet:
    rows = [
        (
            kind.capitalize(),
            _number(row["decisions"], 1),
            _number(row["regret"], 0),
            " to ".join(_number(each, 0) for each in row["regret_ci"] or ()) or MISSING,
        )
        for kind, row in regret["kinds"].items()
    ]
    note = (
        f"In a mean game of the {regret['games']:,} that {regret['reviewer']} reviewed: the "
        "credits of lead that its best orders would have gained, each alone, so they overlap. "
        "--review takes more games."
    )
    header = ("", "Decisions", "Regret", "95% interval")
    return Sheet(f"Regret by kind of decision: {name}", header, rows, note)


def margins(results: AnyResult) -> Iterator[Sheet]:
    for name, scores in list(_methods(results))[:MAX_SHEETS]:
        if "margin" in scores and "stored" not in scores:
            yield _margin(name, scores["margin"], scores)


def _methods(results: AnyResult) -> Iterator[tuple[str, MethodScores]]:
    if results["format"] == "gridfound-evaluation":
        yield from ((who(each), each) for each in (results, *results.get("compared", ())))
    elif results["format"] == "gridfound-sweep":
        for point in results["points"]:
            yield f"{results['policy']} at {results['swept']}={as_typed(point['value'])}", point


def _margin(name: str, margin: Margin, scores: MethodScores) -> Sheet:
    tables, sources = tables_of(scores), margin["sources"]
    is_classic = all(each["settings"]["charter"].startswith("classic") for each in tables)
    others = source_titles(()) | _TOTALS
    goods = [key for key in sources if key not in others]
    rows = []
    for key, title in (source_titles(goods, "mules" if is_classic else "pods") | _TOTALS).items():
        row, places = sources[key], int(key == "idle_sites")
        gaps = (row["margin"], *(row["margin_ci"] or ()), row["in_wins"], row["in_losses"])
        mean, *ends, wins, losses = (_number(each, places, "+") for each in gaps)
        sides = (_number(each, places) for each in (row["own"], row["rivals"]))
        rows.append((title, *sides, mean, " to ".join(ends) or MISSING, wins, losses))
    header = ("", "Its seat", "Rivals' mean", "Margin", "95% interval", "In wins", "In losses")
    note = f"In credits, over a sample of {plural(margin['games'], 'game')}"
    if not any(each["opponents"] for each in tables):
        shorter, rows = ("", "The winner", *header[2:5]), [row[:5] for row in rows]
        return Sheet(f"Why the winner won: {name}", shorter, rows, f"{note}.")
    note += f", of which it won {margin['won']:,}. The last two columns are margins too."
    return Sheet(f"Why it won, and lost: {name}", header, rows, note)


def _number(value: float | None, places: int, sign: str = "") -> str:
    return MISSING if value is None else f"{value:{sign}z,.{places}f}"
