"""The colonies that four computer players build under the 1983 rules."""

import argparse

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.classic.accounts import RATING_BAND, SUCCESS
from gridfound_env.classic.settings import CHARTERS
from gridfound_env.game.settings import Settings


def measure(charter: str, games: int) -> list[str]:
    """Seeds from 0."""
    batch = SeatedBatch(Settings(charter=charter), games, ["computer"] * 4)
    batch.reset(range(games))
    batch.step(Autoreset.OFF.value)
    totals = batch.lanes["account"]["standing"]["valuation"].sum(axis=1)
    colonies = batch.games["colony"]
    spent, bought = (
        colonies["players"]["tally"][key].sum() for key in ("land_spent", "land_bought")
    )
    return [
        f"{totals.mean():,.0f} ({totals.std():,.0f})",
        f"{np.mean(totals >= SUCCESS * RATING_BAND):.1%}",
        f"{colonies['failed'].mean():.1%}",
        f"{spent / bought:,.0f}" if bought else "–",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    games = parser.parse_args().games
    print("| Charter | Mean total (s.d.) | Reached 60,000 | Failed early | Mean land price |")
    print("|---" + "|--:" * 4 + "|")
    for charter in CHARTERS:
        print(f"| {charter} | {' | '.join(measure(charter, games))} |")


if __name__ == "__main__":
    main()
