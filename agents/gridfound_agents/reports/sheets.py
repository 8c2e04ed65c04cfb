"""Results as sheets of plain text, which the terminal, the web page and the docs all lay out."""

from collections.abc import Iterator, Mapping, Sequence

from gridfound_env.players.parts import PARTS

from ..results import (
    AnyResult,
    Delegate,
    EvaluationResult,
    Figures,
    MethodScores,
    TableScores,
    TournamentResult,
)
from ..results.conditions import described, in_words
from . import exploits, studies
from .causes import regrets
from .glossary import (
    MEASURES,
    MISSING,
    Sheet,
    amount,
    conduct,
    games_played,
    interval,
    plural,
    scores,
    value,
    who,
    with_interval,
)
from .sections import Section, by_policy, sections


def headline(results: AnyResult) -> str:
    """The result in one sentence."""
    usage = results.get("text_players", {}).get(str(results.get("policy")))
    defaults = f", taking the default at {usage['default_share']:.1%} of its turns" if usage else ""
    return _score_line(results) + defaults


def _score_line(results: AnyResult) -> str:
    games = games_played(results)
    if results["format"] == "gridfound-mix":
        return studies.mix_headline(results)
    if results["format"] == "gridfound-sweep":
        return studies.sweep_headline(results)
    if results["format"] == "gridfound-exploit":
        return exploits.exploit_headline(results)
    if results["format"] == "gridfound-tournament":
        best, game = results["players"][0], described(results["settings"])
        return f"{best['policy']} leads at {with_interval(best, 'rating')} after {games} ({game})"
    policy, wins = who(results), with_interval(results, "win_rate")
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


def worst_table(results: MethodScores) -> TableScores:
    return next(each for each in results["tables"] if each["table"] == results["worst_table"])


def sheets(results: AnyResult, with_behaviour: bool = False) -> Iterator[Sheet]:
    """`with_behaviour` adds a lone table's mean game, which the web page plots instead."""
    if results["format"] == "gridfound-tournament":
        yield from (ratings(results), head_to_head(results))
    elif results["format"] == "gridfound-mix":
        yield from studies.mix_sheets(results)
    elif results["format"] == "gridfound-sweep":
        yield from studies.sweep_sheets(results)
    elif results["format"] == "gridfound-exploit":
        yield from exploits.exploit_sheets(results)
    else:
        yield from [_behaviour(results)] if with_behaviour and "behaviour" in results else []
        yield from _evaluation(results)
    yield from regrets(results)
    yield from _pledges(list(sections(results)))
    if "text_players" in results:
        yield _text_players(results["text_players"])


def _pledges(tables: Sequence[Section]) -> Iterator[Sheet]:
    def cell(counts: Mapping[str, float]) -> str:
        made = counts["made"]
        return f"{amount(made)} ({counts['kept'] / made:.0%})" if made else MISSING

    speakers = [
        (f"{table.name}, {name}" if len(tables) > 1 else name, data["pledges"])
        for table in tables
        for name, data in table.series
        if "pledges" in data
    ]
    if speakers:
        rows = [(name, *map(cell, pledges.values())) for name, pledges in speakers]
        header = ("", *map(str.capitalize, speakers[0][1]))
        yield Sheet("Pledges", header, rows, "Made by a seat in a mean game, and the share kept.")


def _text_players(players: Mapping[str, Figures]) -> Sheet:
    def column(usage: Figures) -> dict[str, str]:
        counts = {name: count for name, count in usage.items() if isinstance(count, int)}
        counts |= {f"defaults: {cause}": count for cause, count in usage["defaults"].items()}
        shown = {name.replace("_", " ").capitalize(): f"{n:,}" for name, n in counts.items()}
        return shown | {"Share of defaults": f"{usage['default_share']:.1%}"}

    columns = list(map(column, players.values()))
    rows = [(title, *(each[title] for each in columns)) for title in columns[0]]
    note = "Calls and tokens cover unfinished games too. A default follows two unusable replies."
    return Sheet("Text players", ("", *players), rows, note)


def _evaluation(results: EvaluationResult) -> Iterator[Sheet]:
    score, compared = results.get("score_name", "win_rate"), results.get("compared", ())
    yield from [_parts(results)] if "delegates" in results else []
    yield _measures(results)
    beside = "win_rate" if score == "certified_win_rate" else "mean_valuation"
    shown = score, beside, "certified_rate"
    if "tables" in results:
        yield scores("Tables", ((each["table"], each) for each in results["tables"]), shown)
    if "rungs" in results:
        yield scores("Rungs", ((each["rung"], each) for each in results["rungs"]), shown)
    for method in (results, *compared):
        if "runs" in method:
            sheet = scores(f"The runs of {who(method)}", by_policy(method["runs"]), shown)
            yield sheet._replace(note="A run's own interval covers its games only.")
    for other in compared:
        yield _comparison(results, other)


def _parts(results: EvaluationResult) -> Sheet:
    own = results.get("sources", {}).get(results["policy"], {}).get("sha256")
    holder: Delegate = {"player": results["policy"], "sha256": own}
    players = [(part, results["delegates"].get(part, holder)) for part in PARTS]
    rows = [(p.capitalize(), e["player"], (e["sha256"] or MISSING)[:16]) for p, e in players]
    is_paired = any(each["policy"] == results["policy"] for each in results.get("compared", ()))
    note = "" if is_paired else "To see what that gains, name the policy after --compare too."
    return Sheet("Who played each part", ("", "Player", "SHA-256"), rows, note)


def _measures(results: MethodScores) -> Sheet:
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


def _behaviour(table: TableScores) -> Sheet:
    sides = [conduct(side) for side in (table, table["rivals"]) if side]
    rows = [(title, *(amount(side[title]) for side in sides)) for title in sides[0]]
    return Sheet("A mean game, for each seat", ("", "Tested", "Rivals")[: len(sides) + 1], rows)


def _comparison(results: MethodScores, other: MethodScores) -> Sheet:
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
    header = ("", who(results), who(other), "Difference", "95% interval")
    note = f"Its figures are those in {other['stored']}." if "stored" in other else ""
    return Sheet(f"Beside {who(other)}, on the same seeds", header, rows, note)


def ratings(results: TournamentResult) -> Sheet:
    shown = ("rating", "win_rate", "mean_valuation")
    sheet = scores("Ratings", by_policy(results["players"]), shown)
    unbounded = [
        player["policy"]
        for player, shares in zip(results["players"], results["head_to_head"], strict=True)
        if set(shares) - {None} in ({0}, {1})
    ]
    note = f"Always first or always last, so the true gap may be wider: {', '.join(unbounded)}."
    return sheet._replace(note=note) if unbounded else sheet


def head_to_head(results: TournamentResult) -> Sheet:
    pairs = enumerate(zip(results["players"], results["head_to_head"], strict=True), 1)
    rows = [
        (f"{at}. {player['policy']}", *(MISSING if x is None else f"{x:.0%}" for x in shares))
        for at, (player, shares) in pairs
    ]
    header = ("", *(str(number + 1) for number in range(len(rows))))
    return Sheet("Head to head", header, rows, "How often the row finished ahead of the column.")
