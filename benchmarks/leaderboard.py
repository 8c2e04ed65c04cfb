"""Score every baseline, and rewrite the leaderboard in docs/benchmark.md."""

import re
import sys
from pathlib import Path

from gridfound_agents.arena import evaluate, tournament
from gridfound_agents.reports import sheets
from gridfound_agents.reports.sheets import Sheet, value, with_interval
from gridfound_env.plumbing.files import write_atomically

PAGE = Path(__file__).parents[1] / "docs" / "benchmark.md"
START, END = "<!-- leaderboard -->", "<!-- end of leaderboard -->"
SCRIPTED = ("cooperative", "systems", "broker", "frontier", "random")
TRAINED = ("champion", "steward")
# Games a table on `standard` and `heldout`. None is the suite's own 400. Rollouts are slow, so
# the planner plays few games there, on a small budget, and has its usual one in the tournament.
GAMES = dict.fromkeys((*TRAINED, *SCRIPTED), (None, None)) | {"planner:32": (20, 16)}
TOURNAMENT_GAMES = 240
CLASSIC = ("classic-champion", "computer", "random")


def scored(policy, suite, games=None):
    results = evaluate(policy, suite=suite, games=games, workers=None)
    print(sheets.headline(results), file=sys.stderr)
    return results


def games_a_table(results):
    return str(results["tables"][0]["games"])


def by_score(policies, suite, column):
    every = (scored(policy, suite, GAMES[policy][column]) for policy in policies)
    return sorted(every, key=lambda results: -results["score"])


def standard():
    rows = [
        (
            f"`{results['policy']}`",
            with_interval(results, "win_rate"),
            f"{value(sheets.worst_table(results), 'win_rate')} ({results['worst_table']})",
            value(results["tables"][0], "win_rate"),
            value(results, "certified_rate"),
            games_a_table(results),
        )
        for results in by_score(GAMES, "standard", 0)
    ]
    header = ("Policy", "Win rate", "Worst table", "At quick-mixed", "Certified", "Games a table")
    return Sheet("The standard suite", header, rows)


def heldout():
    rows = [
        (
            f"`{results['policy']}`",
            with_interval(results, "valuation_ratio"),
            value(results, "certified_rate"),
            f"{value(sheets.worst_table(results), 'valuation_ratio')} ({results['worst_table']})",
            games_a_table(results),
        )
        for results in by_score(GAMES, "heldout", 1)
    ]
    header = ("Policy", "Ratio to par", "Certified", "Worst table", "Games a table")
    return Sheet("The held-out suite", header, rows)


def classic():
    every = [scored(policy, "classic") for policy in CLASSIC]
    rows = [
        (
            f"`{results['policy']}`",
            with_interval(results, "win_rate"),
            *(value(table, "win_rate") for table in results["tables"]),
            games_a_table(results),
        )
        for results in every
    ]
    levels = [table["table"].capitalize() for table in every[0]["tables"]]
    return Sheet("The classic suite", ("Policy", "Win rate", *levels, "Games a table"), rows)


def ratings():
    results = tournament(["planner", *TRAINED, *SCRIPTED], games=TOURNAMENT_GAMES, workers=None)
    title = f"A tournament of {results['games']} quick games"
    return sheets.ratings(results)._replace(title=title), sheets.head_to_head(results)


def markdown(sheet):
    rule = ("---", *["---:"] * (len(sheet.header) - 1))
    table = "\n".join(f"| {' | '.join(row)} |" for row in (sheet.header, rule, *sheet.rows))
    return "\n\n".join(part for part in (f"### {sheet.title}", table, sheet.note) if part)


def main():
    board = "\n\n".join(map(markdown, (standard(), heldout(), *ratings(), classic())))
    before, _, after = re.split(f"{START}(.*){END}", PAGE.read_text("utf-8"), flags=re.DOTALL)
    write_atomically(PAGE, f"{before}{START}\n\n{board}\n\n{END}{after}")


if __name__ == "__main__":
    main()
