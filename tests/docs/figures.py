"""Tables of measured figures, made from the one place where each is kept."""

import re
from pathlib import Path

from gridfound_agents.track import shipped_rows
from gridfound_agents.track.tables import sheets

LEADERBOARD = Path(__file__).parents[2] / "docs" / "leaderboard.md"
HEADLINED = {
    "pioneer": "A network that learned from nothing to win",
    "governor": "The same, and to keep the grid",
    "tycoon": "A network that began as a copy of a script",
    "veteran": "Our best script",
}


def table(header, rows, words=1):
    """Its first columns hold words, and the rest numbers."""
    rule = ["---"] * words + ["--:"] * (len(header) - words)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def leaderboard(section):
    """The rows of its table, each by its columns' names."""
    text = LEADERBOARD.read_text(encoding="utf-8").split(f"<!-- leaderboard: {section} -->")[1]
    lines = re.search(r"(?:^\|.*\n)+", text, re.MULTILINE)[0].splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


def headlines():
    ladder = {row["Policy"]: row for row in leaderboard("ladder")}
    attacks = {
        row["Policy"]: row for row in leaderboard("exploitability") if "quick" in row.values()
    }
    rows = []
    for name, what in HEADLINED.items():
        scores, attack = ladder[f"`{name}`"], attacks[f"`{name}`"]
        cells = scores["Wins"], scores["Certified wins"], attack["Wins"], attack["Wins with search"]
        rows.append([f"`{name}`", what, *(cell.partition(" (")[0] for cell in cells)])
    header = ["Player", "Is", "Wins", "Certified wins", "Attack, no search", "With search"]
    return table(header, rows, words=2)


def track():
    certified, wins, improvement = sheets(shipped_rows())
    header = ["Baseline", "Certified wins, IQM", "Their mean", "Wins, IQM", "Wins, mixed table"]
    rows = [
        [f"`{a[0]}`", a[2], a[3], b[2], b[4]]
        for a, b in zip(certified.rows, wins.rows, strict=True)
    ]
    return (
        table(header, rows)
        + "\n"
        + table(["In certified wins", "Probability of improvement"], improvement.rows)
    )
