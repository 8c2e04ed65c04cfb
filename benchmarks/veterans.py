"""How `specialist` and `veteran` do, and how well three veterans hold their rivals."""

import argparse
import contextlib
import functools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gridfound_agents import cli
from gridfound_agents.arena import evaluate
from gridfound_agents.reports.glossary import with_interval
from gridfound_agents.results import Figures

CHARTERS = ("quick", "full")
MIXED = ("systems", "broker", "frontier")
VETERANS, REEVES = ("veteran",) * 3, ("reeve",) * 3


class Row(NamedTuple):
    title: str
    policy: str  # may hold {charter}
    opponents: Sequence[str]
    measure: str = "win_rate"


ROWS = (
    Row("`specialist` wins at the mixed table", "specialist", MIXED),
    Row("`specialist` wins against three veterans", "specialist", VETERANS),
    Row("`champion` wins against three veterans", "champion", VETERANS),
    Row("Three veterans and that `champion` certify", "champion", VETERANS, "certified_rate"),
    Row("`champion` wins against three reeves", "champion", REEVES),
    Row("Three reeves and that `champion` certify", "champion", REEVES, "certified_rate"),
    Row("`veteran` wins against three reeves", "veteran", REEVES),
)


def trained_against_veterans(folder: Path) -> Row:
    """A run for each charter. One that is there already is finished, not begun again."""
    for charter in CHARTERS:
        run = folder / charter
        fresh = ["--config", "quick", "--charter", charter, "--opponents", *VETERANS]
        with contextlib.redirect_stdout(sys.stderr):
            status = cli.main(
                ["train", "--out", str(run), *(["--resume"] if run.exists() else fresh)]
            )
        if status:
            sys.exit(status)
    title = "The `quick` preset, trained against three veterans, wins against them"
    return Row(title, str(folder / "{charter}"), VETERANS)


@functools.cache
def results_of(policy: str, opponents: Sequence[str], games: int, charter: str) -> Figures:
    return evaluate(policy, list(opponents), games=games, charter=charter)


def figures(row: Row, games: int) -> Iterator[str]:
    for charter in CHARTERS:
        policy = row.policy.replace("{charter}", charter)
        yield with_interval(results_of(policy, row.opponents, games, charter), row.measure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="for each figure")
    parser.add_argument(
        "--train", type=Path, metavar="DIR", help="also train a rival in each charter, kept in DIR"
    )
    options = parser.parse_args()
    rows = [*ROWS, trained_against_veterans(options.train)] if options.train else ROWS
    print(f"| | {' | '.join(CHARTERS)} |\n|---|--:|--:|")
    for row in rows:
        print(f"| {row.title} | {' | '.join(figures(row, options.games))} |", flush=True)


if __name__ == "__main__":
    main()
