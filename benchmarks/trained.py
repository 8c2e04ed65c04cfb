"""How the trained players do at the tables that they were made for.

Each figure is of its own seeds from 0 up, with the player in each seat in turn. A table's games
are played in one batch and only their results are kept, which is quicker than `evaluate`.
"""

import argparse
import functools
from typing import Any, NamedTuple

import numpy as np

from gridfound_agents.arena.estimates import mean_by_seed
from gridfound_agents.arena.measures import with_intervals
from gridfound_agents.reports.glossary import with_interval
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings

CHARTERS = ("quick", "full")
LEVELS = ("classic-beginner", "classic-standard", "classic-tournament")
PROFILES = ("cooperative", "systems", "broker", "frontier")
MIXED = PROFILES[1:]


class Row(NamedTuple):
    title: str
    policy: str
    opponents: tuple[str, ...]
    measure: str = "win_rate"


def against_three(player: str, *rivals: str) -> list[Row]:
    return [Row(f"Wins against three `{each}`s", player, (each,) * 3) for each in rivals]


def rows_of(player: str) -> list[Row]:
    if player.startswith("classic"):
        return against_three(player, "computer")
    mixed, three = Row("Wins at the mixed table", player, MIXED), (player,) * 3
    if player == "magnate":
        return [mixed, *against_three(player, "veteran", "champion", *PROFILES)]
    if player != "patron":
        return [mixed, *against_three(player, "veteran")]
    return [
        Row("Four certify", player, three, "certified_rate"),
        Row("Their district's valuation", player, three, "district_valuation"),
        Row("That of the four scripted founders", PROFILES[0], MIXED, "district_valuation"),
        Row("Three and a `champion` certify", "champion", three, "certified_rate"),
        Row("That `champion` wins", "champion", three),
        mixed,
        *against_three(player, *PROFILES),
    ]


@functools.cache
def results_of(policy: str, opponents: tuple[str, ...], charter: str, games: int) -> Any:
    seeds = np.arange(games)
    tables = SeatedBatch(Settings(charter=charter), games, [policy, *opponents], rotate=True)
    tables.reset(seeds.tolist())
    tables.step(Autoreset.OFF.value)
    standing = tables.lanes["account"]["standing"]
    found = {
        "win_rate": standing["leader"] == seeds % SEATS,
        "certified_rate": standing["certified"] != 0,
        "district_valuation": standing["valuation"].sum(axis=1),
    }
    ones = np.ones(games)
    return with_intervals({name: mean_by_seed(found[name], ones, seeds) for name in found})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="+", metavar="PLAYER", help="such as magnate or patron")
    parser.add_argument("--games", type=int, default=2000, help="for each figure")
    options = parser.parse_args()
    for player in options.players:
        charters = LEVELS if player.startswith("classic") else CHARTERS
        print(f"\n| `{player}` | {' | '.join(charters)} |\n|---|{'--:|' * len(charters)}")
        for title, policy, opponents, measure in rows_of(player):
            results = [results_of(policy, opponents, each, options.games) for each in charters]
            figures = " | ".join(with_interval(each, measure) for each in results)
            print(f"| {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
