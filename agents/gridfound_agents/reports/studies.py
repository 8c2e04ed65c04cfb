"""The sheets and headlines of mixes and sweeps."""

from collections.abc import Iterator

from gridfound_env.core.board import SEATS

from ..results import Figures, MethodScores, MixResult, SweepResult
from ..results.conditions import as_typed, changes, described, in_words
from .glossary import (
    MEASURES,
    Sheet,
    games_played,
    interval,
    scores,
    titles,
    value,
    who,
    with_interval,
)


def mix_headline(results: MixResult) -> str:
    mixes = results["mixes"]
    seats = ", ".join(str(mix["seats_of_a"]) for mix in mixes)
    rates = ", ".join(f"{mix['certified_rate']:.0%}" for mix in mixes)
    return (
        f"With {seats} seats of {results['a']} among {results['b']}, the district certifies "
        f"{rates}, in {games_played(results)} ({described(results['settings'])})"
    )


def mix_sheets(results: MixResult) -> Iterator[Sheet]:
    tables: list[tuple[str, Figures]] = [
        (f"{mix['seats_of_a']}{', ' + part['seating'] if 'seating' in part else ''}", part)
        for mix in results["mixes"]
        for part in (mix, *mix.get("seatings", ()))
    ]
    sides = f"A is {results['a']}, and B is {results['b']}."
    shown = [(side, name) for name in ("mean_valuation", "win_rate") for side in "ab"]
    yield Sheet(
        "Each side, for each seat",
        ("Seats of A", "Games", *(f"{MEASURES[n].title}, {side.upper()}" for side, n in shown)),
        [
            (label, f"{mix['games']:,}", *(value(mix[side], name) for side, name in shown))
            for label, mix in tables
        ],
        sides,
    )
    names = ("certified_rate", "district_valuation", "equality", "reliability")
    yield scores("The district", tables, names, "Seats of A")
    yield Sheet(
        "One founder's choice",
        ("Others who are A", "Valuation as A", "As B", "Difference", "95% interval"),
        [
            (
                f"{choice['others_of_a']} of {SEATS - 1}",
                *(value(side, "mean_valuation") for side in (choice["a"], choice["b"])),
                *(show(choice["difference"], "mean_valuation", "+") for show in (value, interval)),
            )
            for choice in results["schelling"]
        ],
    )


def sweep_headline(results: SweepResult) -> str:
    points, score, swept = results["points"], results["score_name"], results["swept"]
    first = points[0]
    if "suite" in first:
        where, others = f"on {first['suite']}", first["overrides"]
    else:
        where = f"against {', '.join(first['opponents']) or 'itself'}"
        others = {"charter": first["settings"]["charter"]} | changes(first["settings"])
    fixed = in_words({name: each for name, each in others.items() if name != swept})
    scores = ", ".join(f"{value(point, score)} at {as_typed(point['value'])}" for point in points)
    return (
        f"{swept_name(results)} {where}{f' ({fixed})' if fixed else ''}, {games_played(results)}. "
        f"{MEASURES[score].title} by {swept}: {scores}"
    )


def swept_name(results: SweepResult) -> str:
    return results["policy"] if results["swept"] == "delegate" else who(results["points"][0])


def beside(score: str) -> tuple[str, str]:
    """The measures that a sweep shows beside its score."""
    return "mean_valuation", "reliability" if score == "certified_rate" else "certified_rate"


def swept_series(results: SweepResult) -> dict[str, list[tuple[str, MethodScores]]]:
    """Each policy's results at each value."""
    series: dict[str, list[tuple[str, MethodScores]]] = {}
    for point in results["points"]:
        names = [swept_name(results), *map(who, others := point.get("compared", []))]
        for name, each in zip(names, (point, *others), strict=True):
            series.setdefault(name, []).append((as_typed(point["value"]), each))
    return series


def sweep_sheets(results: SweepResult) -> Iterator[Sheet]:
    score, swept, (first, *later) = results["score_name"], results["swept"], results["points"]
    shown = beside(score)
    for policy, points in swept_series(results).items():
        yield scores(policy, points, (score, *shown), swept)
    rows = [
        (
            as_typed(point["value"]),
            *(with_interval(point["change"], n, "+") for n in (score, *shown)),
        )
        for point in later
    ]
    title = f"{swept_name(results)}'s change from {swept}={as_typed(first['value'])}"
    yield Sheet(title, (swept, *titles(score, *shown)), rows, "On the same seeds.")
    for other in first.get("compared", ()):
        rows = [
            (at, *(with_interval(each["difference"], n, "+") for n in (score, *shown)))
            for at, each in swept_series(results)[who(other)]
            if "difference" in each
        ]
        yield Sheet(
            f"{swept_name(results)} less {who(other)}", (swept, *titles(score, *shown)), rows
        )
