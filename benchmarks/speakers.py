"""Whether talk matters: a cheat beside an honest founder, among the honest and among enforcers."""

import argparse

from gridfound_agents.arena import evaluate
from gridfound_agents.reports.glossary import with_interval

MEASURES = ("win_rate", "mean_valuation")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="for each figure")
    games = parser.parse_args().games
    print("| Charter | Among three | Visitor | Wins | Valuation |\n|---|---|---|--:|--:|")
    for charter in ("quick", "full"):
        for host in ("honest", "enforcer"):
            table = {"charter": charter, "treaties": True, "games": games}
            cheat = evaluate("cheat", [host] * 3, compare=["honest"], **table)
            (honest,) = cheat["compared"]
            for visitor, results in (("honest", honest), ("cheat", cheat)):
                figures = " | ".join(with_interval(results, measure) for measure in MEASURES)
                print(f"| {charter} | `{host}` | `{visitor}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
