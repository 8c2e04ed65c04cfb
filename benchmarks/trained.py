"""How the trained players do at the tables that they were made for."""

import argparse
import functools
from typing import Any, NamedTuple

from gridfound_agents.arena import evaluate
from gridfound_agents.reports.glossary import with_interval

CHARTERS = ("quick", "full")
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
    mixed = Row("Wins at the mixed table", player, MIXED)
    alone = Row("Four certify", player, (), "certified_rate")
    if player == "magnate":
        return [mixed, *against_three(player, *PROFILES, "veteran", "champion")]
    if player != "patron":
        return [mixed, *against_three(player, "veteran"), alone]
    return [
        mixed,
        *against_three(player, *PROFILES, "veteran"),
        alone,
        Row("The district valuation of four", player, (), "district_valuation"),
        Row("That of the four scripted founders", PROFILES[0], MIXED, "district_valuation"),
        Row("Three and a `champion` certify", "champion", (player,) * 3, "certified_rate"),
        Row("That `champion` wins", "champion", (player,) * 3),
    ]


@functools.cache
def results_of(policy: str, opponents: tuple[str, ...], charter: str, games: int) -> Any:
    return evaluate(policy, list(opponents), games=games, charter=charter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="+", metavar="PLAYER", help="such as magnate or patron")
    parser.add_argument("--games", type=int, default=2000, help="for each figure")
    options = parser.parse_args()
    for player in options.players:
        print(f"\n| `{player}` | {' | '.join(CHARTERS)} |\n|---|--:|--:|")
        for title, policy, opponents, measure in rows_of(player):
            results = [results_of(policy, opponents, each, options.games) for each in CHARTERS]
            figures = " | ".join(with_interval(each, measure) for each in results)
            print(f"| {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
