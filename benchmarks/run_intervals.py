"""Does a method's 95% interval cover its true win rate, with 3, 5 and 10 training runs?

The runs are simulated, so the truth is known. Each has a win rate of its own, and plays 400 games
on 100 seeds. A seed favours all runs alike, and the games add luck of their own.
"""

import numpy as np

from gridfound_agents.arena.estimates import across_runs, average, mean_by_seed
from gridfound_env.core.board import SEATS

TRUTH, SEEDS, TRIALS, RUNS = 0.5, 100, 2000, (3, 5, 10)
# How runs stray from the method's win rate. Each has a mean of zero.
SPREADS = {
    "Not at all": lambda luck, runs: np.zeros(runs),
    "Normally, by 3 points": lambda luck, runs: luck.normal(0, 0.03, runs),
    "Normally, by 10 points": lambda luck, runs: luck.normal(0, 0.1, runs),
    "Evenly, within 20 points": lambda luck, runs: luck.uniform(-0.2, 0.2, runs),
    "One in five fails, by 30 points": lambda luck, runs: 0.06 - 0.3 * (luck.random(runs) < 0.2),
}


def played(luck, spread, runs, maps):
    rates = (TRUTH + spread(luck, runs)[:, None] + maps).clip(0, 1)
    games, numbers = np.full(SEEDS, SEATS), np.arange(SEEDS)
    return [mean_by_seed(wins, games, numbers) for wins in luck.binomial(SEATS, rates)]


def covers(luck, spread, runs):
    """Whether each interval does: a method's, its difference from its twin, and games' alone."""
    maps = luck.uniform(-0.15, 0.15, SEEDS)
    first, second = (played(luck, spread, runs, maps) for _ in range(2))
    method = across_runs(first)
    found = (
        (method.rate_interval(), TRUTH),
        ((method - across_runs(second)).gap_interval(), 0),
        (average(first).rate_interval(), TRUTH),
    )
    return [low <= truth <= high for (low, high), truth in found]


def main():
    luck, counts = np.random.default_rng(0), " / ".join(map(str, RUNS))
    print(f"| Runs differ | Win rate, {counts} runs | A difference | Games' luck alone |")
    print("|---|--:|--:|--:|")
    for name, spread in SPREADS.items():
        shares = [np.mean([covers(luck, spread, n) for _ in range(TRIALS)], axis=0) for n in RUNS]
        cells = (" / ".join(f"{100 * each:.0f}" for each in col) for col in np.transpose(shares))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
