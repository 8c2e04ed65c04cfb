"""How the scripted founders do against one another, and `random` against them."""

import argparse
import itertools

import numpy as np

from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.game.settings import Settings

PROFILES = ("cooperative", "systems", "broker", "frontier")


def play(charter: str, tables: list[tuple[str, ...]], games: int) -> tuple[np.ndarray, np.ndarray]:
    """Seeds from 0, taking `tables` in turn. Returns the standings and each winner's name."""
    batch = SeatedBatch(Settings(charter=charter), games, tables[0])
    for index, table in enumerate(tables):
        batch.seat(table, slice(index, None, len(tables)))
    batch.reset(range(games))
    batch.step(Autoreset.OFF.value)
    standings = batch.lanes["account"]["standing"]
    return standings, np.array(tables)[np.arange(games) % len(tables), standings["leader"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2400)
    games = parser.parse_args().games
    seatings = list(itertools.permutations(PROFILES))
    with_random = [t for t in itertools.permutations([*PROFILES, "random"], 4) if "random" in t]
    print(f"| Charter | Median district valuation | Certified | {' | '.join(PROFILES)} | random |")
    print("|---" + "|--:" * 7 + "|")
    for charter in ("quick", "full"):
        standings, winners = play(charter, seatings, games)
        shares = [standings["certified"].mean(), *((winners == name).mean() for name in PROFILES)]
        shares.append((play(charter, with_random, games)[1] == "random").mean())
        median = np.median(standings["valuation"].sum(axis=1))
        print(f"| {charter} | {median:,.0f} | " + " | ".join(f"{s:.1%}" for s in shares) + " |")


if __name__ == "__main__":
    main()
