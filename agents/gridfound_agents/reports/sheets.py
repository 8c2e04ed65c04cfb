"""Results as sheets of plain text, which the terminal, the web page and the docs all lay out."""

from collections.abc import Iterator

from ..arena.conditions import described, in_words
from ..arena.measures import Data
from . import studies
from .glossary import (
    MEASURES,
    MISSING,
    Sheet,
    amount,
    conduct,
    games_played,
    interval,
    kind_of,
    plural,
    titles,
    value,
    with_interval,
)
from .pledges import pledge_sheets


def headline(results: Data) -> str:
    usage = results.get("text_players", {}).get(results.get("policy"))
    defaults = f", taking the default at {usage['default_share']:.1%} of its turns" if usage else ""
    return _score_line(results) + defaults


def _score_line(results: Data) -> str:
    kind, games = kind_of(results), games_played(results)
    if kind in ("mix", "sweep"):
        return (studies.mix_headline if kind == "mix" else studies.sweep_headline)(results)
    if kind == "exploit":
        return studies.exploit_headline(results)
    if kind == "tournament":
        best, game = results["players"][0], described(results["settings"])
        return f"{best['policy']} leads at {with_interval(best, 'rating')} after {games} ({game})"
    policy, wins = results["policy"], with_interval(results, "win_rate")
    if "runs" in results:
        policy += f" ({plural(len(results['runs']), 'run')})"
    if "suite" not in results:
        rivals, game = ", ".join(results["opponents"]) or "itself", described(results["settings"])
        return f"{policy} wins {wins} of {games} against {rivals} ({game})"
    changed = in_words(results.get("overrides", {}))
    start = f"{policy} on {results['suite']}{changed and f' with {changed}'}, {games}"
    score = with_interval(results, results["score_name"])
    if results["score_name"] == "valuation_ratio":
        return f"{start}: valuation ratio {score}, certified {value(results, 'certified_rate')}"
    if results["score_name"] == "certified_win_rate":
        return f"{start}: certified win rate {score}, win rate {wins}"
    worst = worst_table(results)
    return f"{start}: win rate {wins}, worst table {value(worst, 'win_rate')} ({worst['table']})"


def worst_table(results: Data) -> Data:
    return next(each for each in results["tables"] if each["table"] == results["worst_table"])


def sheets(results: Data) -> Iterator[Sheet]:
    kind = kind_of(results)
    if kind == "tournament":
        yield from (ratings(results), head_to_head(results))
    elif kind == "mix":
        yield from studies.mix_sheets(results)
    elif kind == "sweep":
        yield from studies.sweep_sheets(results)
    elif kind == "exploit":
        yield from studies.exploit_sheets(results)
    else:
        yield from _evaluation(results)
    yield from pledge_sheets(results)
    if "text_players" in results:
        yield _text_players(results["text_players"])


def _text_players(players: dict[str, Data]) -> Sheet:
    def column(usage: Data) -> dict[str, str]:
        counts = {name: count for name, count in usage.items() if isinstance(count, int)}
        counts |= {f"defaults: {cause}": count for cause, count in usage["defaults"].items()}
        shown = {name.replace("_", " ").capitalize(): f"{n:,}" for name, n in counts.items()}
        return shown | {"Share of defaults": f"{usage['default_share']:.1%}"}

    columns = list(map(column, players.values()))
    rows = [(title, *(each[title] for each in columns)) for title in columns[0]]
    note = "Calls and tokens cover unfinished games too. A default follows two unusable replies."
    return Sheet("Text players", ("", *players), rows, note)


def _evaluation(results: Data) -> Iterator[Sheet]:
    score, compared = results.get("score_name", "win_rate"), results.get("compared", ())
    yield _measures(results)
    for title, key, label in (("Tables", "tables", "table"), ("Rungs", "rungs", "rung")):
        if key in results:
            yield _scores(title, results[key], label, score)
    for method in (results, *compared):
        if "runs" in method:
            sheet = _scores(f"The runs of {method['policy']}", method["runs"], "policy", score)
            yield sheet._replace(note="A run's own interval covers its games only.")
    for other in compared:
        yield _comparison(results, other)


def _measures(results: Data) -> Sheet:
    rows = [
        (title, value(results, name), interval(results, name))
        for name, (title, *_) in MEASURES.items()
        if name in results
    ]
    rows.append(("Illegal actions", f"{results['illegal_actions']:,}", ""))
    title = "Means over the tables" if "suite" in results else "Measures"
    several = len(results.get("runs", ())) > 1
    note = "Intervals cover the luck of training, and of the games." if several else ""
    return Sheet(title, ("", "Value", "95% interval"), rows, note)


def _scores(title: str, entries: list[Data], label: str, score: str) -> Sheet:
    beside = "win_rate" if score == "certified_win_rate" else "mean_valuation"
    shown = (beside, "certified_rate")
    rows = [
        (
            each[label],
            f"{each['games']:,}",
            value(each, score),
            interval(each, score),
            *(value(each, name) for name in shown),
        )
        for each in entries
    ]
    return Sheet(title, ("", "Games", *titles(score), "95% interval", *titles(*shown)), rows)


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
        for name, (title, *_) in MEASURES.items()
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
    header = ("", "Rating", "95% interval", "Games", *titles(*shown))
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
