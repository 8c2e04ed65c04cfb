"""Results as sheets of plain text, which the terminal, the web page and the docs all lay out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..arena.measures import Data

# Each measure's title and format.
MEASURES = {
    "rating": ("Rating", ",.0f"),
    "valuation_ratio": ("Ratio to par", ".3f"),
    "win_rate": ("Win rate", ".1%"),
    "certified_win_rate": ("Win rate, certified", ".1%"),
    "mean_rank": ("Mean rank", ".2f"),
    "mean_valuation": ("Valuation", ",.0f"),
    "rivals_valuation": ("Rivals' valuation", ",.0f"),
    "certified_rate": ("Certified", ".1%"),
    "reliability": ("Reliability", ".1f"),
    "inequality": ("Inequality (Gini)", ".3f"),
}
GROUP_TITLES = {"parts": "Valuation in {}", "sites": "Sites: {}", "behaviour": "{}"}
MISSING = "-"


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def value(data: Data, name: str, sign: str = "") -> str:
    return format(data[name], sign + MEASURES[name][1]) if name in data else MISSING


def interval(data: Data, name: str, sign: str = "") -> str:
    ends = data.get(f"{name}_ci")
    return " to ".join(format(end, sign + MEASURES[name][1]) for end in ends) if ends else MISSING


def with_interval(data: Data, name: str) -> str:
    return f"{value(data, name)} ({interval(data, name)})"


def is_tournament(results: Data) -> bool:
    return "head_to_head" in results


def headline(results: Data) -> str:
    games = f"{results['games']:,} games" + ("" if results["complete"] else " (interrupted)")
    if is_tournament(results):
        best, charter = results["players"][0], results["settings"]["charter"]
        return (
            f"{best['policy']} leads at {with_interval(best, 'rating')} after {games} ({charter})"
        )
    policy, wins = results["policy"], with_interval(results, "win_rate")
    if "suite" not in results:
        rivals, charter = (
            ", ".join(results["opponents"]) or "itself",
            results["settings"]["charter"],
        )
        return f"{policy} wins {wins} of {games} against {rivals} ({charter})"
    start = f"{policy} on {results['suite']}, {games}"
    if results["score_name"] == "valuation_ratio":
        ratio = with_interval(results, "valuation_ratio")
        return f"{start}: valuation ratio {ratio}, certified {value(results, 'certified_rate')}"
    worst = worst_table(results)
    return f"{start}: win rate {wins}, worst table {value(worst, 'win_rate')} ({worst['table']})"


def worst_table(results: Data) -> Data:
    return next(each for each in results["tables"] if each["table"] == results["worst_table"])


def sheets(results: Data) -> Iterator[Sheet]:
    if is_tournament(results):
        yield ratings(results)
        yield head_to_head(results)
        return
    yield _measures(results)
    if "suite" in results:
        yield _tables(results)
    for other in results.get("compared", ()):
        yield _comparison(results, other)


def _measures(results: Data) -> Sheet:
    rows = [
        (title, value(results, name), interval(results, name))
        for name, (title, _) in MEASURES.items()
        if name in results
    ]
    rows.append(("Illegal actions", f"{results['illegal_actions']:,}", ""))
    title = "Means over the tables" if "suite" in results else "Measures"
    return Sheet(title, ("", "Value", "95% interval"), rows)


def _tables(results: Data) -> Sheet:
    score, shown = results["score_name"], ("mean_valuation", "certified_rate")
    header = ("", "Games", MEASURES[score][0], "95% interval", *(MEASURES[n][0] for n in shown))
    rows = [
        (
            table["table"],
            f"{table['games']:,}",
            value(table, score),
            interval(table, score),
            *(value(table, name) for name in shown),
        )
        for table in results["tables"]
    ]
    return Sheet("Tables", header, rows)


def conduct(data: Data) -> dict[str, float | None]:
    """What a player owned and did, by title."""
    return {
        title.format(name.replace("_", " ")).capitalize(): mean
        for group, title in GROUP_TITLES.items()
        for name, mean in data[group].items()
    }


def amount(mean: float | None) -> str:
    return MISSING if mean is None else format(mean, ",.0f" if mean >= 100 else ".2f")


def behaviour(table: Data) -> Sheet:
    sides = [conduct(side) for side in (table, table["rivals"]) if side]
    rows = [(title, *(amount(side[title]) for side in sides)) for title in sides[0]]
    return Sheet("A mean game, for each seat", ("", "Tested", "Rivals")[: len(sides) + 1], rows)


def _comparison(results: Data, other: Data) -> Sheet:
    gaps = other["difference"] or {}
    rows = [
        (
            title,
            value(results, name),
            value(other, name),
            value(gaps, name, "+"),
            interval(gaps, name, "+"),
        )
        for name, (title, _) in MEASURES.items()
        if name in results
    ]
    header = ("", results["policy"], other["policy"], "Difference", "95% interval")
    return Sheet(f"Beside {other['policy']}, on the same seeds", header, rows)


def ratings(results: Data) -> Sheet:
    shown = ("win_rate", "mean_valuation")
    rows = [
        (
            player["policy"],
            value(player, "rating"),
            interval(player, "rating"),
            f"{player['games']:,}",
            *(value(player, name) for name in shown),
        )
        for player in results["players"]
    ]
    header = ("", "Rating", "95% interval", "Games", *(MEASURES[name][0] for name in shown))
    unbounded = [
        player["policy"]
        for player, shares in zip(results["players"], results["head_to_head"], strict=True)
        if set(shares) - {None} in ({0}, {1})
    ]
    note = f"Always first or always last, so the true gap may be wider: {', '.join(unbounded)}."
    return Sheet("Ratings", header, rows, note if unbounded else "")


def head_to_head(results: Data) -> Sheet:
    rows = [
        (
            f"{number}. {player['policy']}",
            *(MISSING if share is None else f"{share:.0%}" for share in shares),
        )
        for number, (player, shares) in enumerate(
            zip(results["players"], results["head_to_head"], strict=True), 1
        )
    ]
    header = ("", *(str(number + 1) for number in range(len(rows))))
    return Sheet("Head to head", header, rows, "How often the row finished ahead of the column.")
