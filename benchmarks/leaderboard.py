"""Score every baseline, and rewrite docs/leaderboard.md."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from exploits import probe_of
from remembered import Memory

from gridfound_agents.reports import sheets
from gridfound_agents.reports.glossary import MISSING, Sheet, value, with_interval
from gridfound_agents.results import Figures
from gridfound_env.plumbing.files import write_atomically

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "leaderboard.md"
CHARTERS = ("quick", "full")

FIRST_SCRIPTED = ("cooperative", "systems", "broker", "frontier", "random")
FIRST_TRAINED = ("champion", "steward")
CONTENDERS = ("magnate", "patron", "champion", "veteran", "specialist", "frontier")
# Rollouts are slow, so in the suites the planner plays few games, on a small budget.
PLANNER, PLANNER_GAMES = "planner:32", {"standard": 20, "heldout": 16}
FIRST_PLAYERS = (*FIRST_TRAINED, *FIRST_SCRIPTED, PLANNER)
CLASSIC = ("classic-magnate", "classic-champion", "computer", "random")
LADDER_GAMES, DUEL_GAMES, TOURNAMENT_GAMES = 200, 2000, 240


def ranked(
    memory: Memory, players: Iterable[str], suite: str, games: int | None = None
) -> list[Figures]:
    every = []
    for player in players:
        count = PLANNER_GAMES[suite] if player == PLANNER else games
        every.append(memory.evaluate(player, suite=suite, games=count))
        print(sheets.headline(every[-1]), file=sys.stderr)
    return sorted(every, key=lambda results: -results["score"])


def name(results: Figures) -> str:
    return f"`{results['policy']}`"


def games_a_table(results: Figures) -> str:
    return f"{results['tables'][0]['games']:,}"


def ladder(memory: Memory) -> Iterator[Sheet]:
    every = ranked(memory, (*CONTENDERS, "tycoon"), "ladder", LADDER_GAMES)
    rows = [
        (
            name(results),
            with_interval(results, "certified_win_rate"),
            with_interval(results, "win_rate"),
            *(value(rung, "certified_win_rate") for rung in results["rungs"]),
        )
        for results in every
    ]
    rungs = [rung["rung"].capitalize() for rung in every[0]["rungs"]]
    note = (
        f"Each row is {every[0]['games']:,} games, from `--suite ladder --games {LADDER_GAMES}`. "
        "The rungs' columns are certified wins too."
    )
    yield Sheet("The ladder", ("Policy", "Certified wins", "Wins", *rungs), rows, note)


def exploitability(memory: Memory) -> Iterator[Sheet]:
    def cell(player: str, charter: str, measure: str) -> str:
        probe = probe_of(player, charter)
        return with_interval(probe, measure) if probe else "not measured"

    measures = {"win_rate": "wins", "certified_win_rate": "certified wins"}
    columns = [(charter, measure) for charter in CHARTERS for measure in measures]
    header = ("Policy", *(f"{charter.capitalize()}: {measures[key]}" for charter, key in columns))
    rows = [(f"`{player}`", *(cell(player, *each) for each in columns)) for player in CONTENDERS]
    note = (
        "What the [standard probe](exploit.md) wins against three copies. Lower is better, par is "
        "25%, and each is a lower bound. Each is of one training seed: [another wins far more]"
        "(exploit.md#the-standard-probe) against `magnate`."
    )
    yield Sheet("Exploitability", header, rows, note)


def duels(memory: Memory) -> Iterator[Sheet]:
    played = {
        (player, rival): memory.evaluate(player, [rival] * 3, games=DUEL_GAMES)
        for player in CONTENDERS
        for rival in CONTENDERS
        if player != rival
    }

    def cell(results: Figures | None, measure: str) -> str:
        if results is None:
            return MISSING
        reach = max(abs(end - results[measure]) for end in results[f"{measure}_ci"])
        return f"{value(results, measure)} ±{100 * reach:.1f}"

    header = ("", *(f"`{rival}`" for rival in CONTENDERS))
    for measure, what, note in (
        (
            "win_rate",
            "Wins",
            f"The row against three of the column, in {DUEL_GAMES:,} quick games.",
        ),
        ("certified_win_rate", "Certified wins", "In the same games."),
    ):
        rows = [
            (f"`{player}`", *(cell(played.get((player, rival)), measure) for rival in CONTENDERS))
            for player in CONTENDERS
        ]
        yield Sheet(f"{what} against three of another", header, rows, note)


def standard(memory: Memory) -> Iterator[Sheet]:
    rows = [
        (
            name(results),
            with_interval(results, "win_rate"),
            f"{value(sheets.worst_table(results), 'win_rate')} ({results['worst_table']})",
            value(results["tables"][0], "win_rate"),
            value(results, "certified_rate"),
            games_a_table(results),
        )
        for results in ranked(memory, FIRST_PLAYERS, "standard")
    ]
    header = ("Policy", "Win rate", "Worst table", "At quick-mixed", "Certified", "Games a table")
    yield Sheet("The standard suite", header, rows)


def heldout(memory: Memory) -> Iterator[Sheet]:
    rows = [
        (
            name(results),
            with_interval(results, "valuation_ratio"),
            value(results, "certified_rate"),
            f"{value(sheets.worst_table(results), 'valuation_ratio')} ({results['worst_table']})",
            games_a_table(results),
        )
        for results in ranked(memory, FIRST_PLAYERS, "heldout")
    ]
    header = ("Policy", "Ratio to par", "Certified", "Worst table", "Games a table")
    yield Sheet("The held-out suite", header, rows)


def tournament(memory: Memory) -> Iterator[Sheet]:
    results = memory.tournament(["planner", *FIRST_TRAINED, *FIRST_SCRIPTED], TOURNAMENT_GAMES)
    yield sheets.ratings(results)._replace(title=f"A tournament of {results['games']} quick games")
    yield sheets.head_to_head(results)


def classic(memory: Memory) -> Iterator[Sheet]:
    every = ranked(memory, CLASSIC, "classic")
    rows = [
        (
            name(results),
            with_interval(results, "win_rate"),
            *(value(table, "win_rate") for table in results["tables"]),
            games_a_table(results),
        )
        for results in every
    ]
    levels = [table["table"].capitalize() for table in every[0]["tables"]]
    yield Sheet("The classic suite", ("Policy", "Win rate", *levels, "Games a table"), rows)


SECTIONS: dict[str, Callable[[Memory], Iterator[Sheet]]] = {
    each.__name__: each
    for each in (ladder, exploitability, duels, standard, heldout, tournament, classic)
}


def markdown(sheet: Sheet) -> str:
    rule = ("---", *["---:"] * (len(sheet.header) - 1))
    table = "\n".join(f"| {' | '.join(row)} |" for row in (sheet.header, rule, *sheet.rows))
    return "\n\n".join(part for part in (f"## {sheet.title}", table, sheet.note) if part)


def rewrite(section: str, text: str) -> None:
    """A section runs from its own comment to the next."""
    start = f"<!-- leaderboard: {section} -->"
    before, after = re.split(f"{start}.*?(?=<!--)", PAGE.read_text("utf-8"), flags=re.DOTALL)
    write_atomically(PAGE, f"{before}{start}\n\n{text}\n\n{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument(
        "--games-in", type=Path, default=ROOT / "runs" / "leaderboard", metavar="DIR"
    )
    parser.add_argument("--workers", type=int, help="by default, every core")
    options = parser.parse_args()
    memory = Memory(options.games_in, options.workers)
    for section in options.only:
        rewrite(section, "\n\n".join(map(markdown, SECTIONS[section](memory))))


if __name__ == "__main__":
    main()
