"""Do small samples' 95% intervals cover the truth, and how much does duplicate play narrow them?

The policy is stochastic: a scripted founder that takes a random legal action one time in twenty.
One large sample at the mixed table gives the truth. It is then cut into small samples.
"""

import numpy as np

from gridfound_agents.arena import evaluate
from gridfound_agents.arena.estimates import mean_by_seed
from gridfound_agents.arena.matches import game_seeds
from gridfound_env.batch.kernel import LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.core.pilots import RANDOM
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.game.settings import Settings
from gridfound_env.players.asking import row_seeds

SEEDS, BATCH = 20_000, 1000
SAMPLE_GAMES = (20, 40, 100, 400)
SLIPS = 20


def play(seeds, seat):
    """The policy's wins and valuations from one seat."""
    settings = Settings()
    seats = [None, *settings.ruleset.default_opponents]
    tables = SeatedBatch(settings, len(seeds), seats[-seat:] + seats[:-seat])
    tables.reset(seeds)
    routine = pilot_of(settings.ruleset, "frontier")
    while len(rows := np.flatnonzero(tables.deciding & (tables.lanes["pilots"] == LEARNER))):
        pilots = np.where(row_seeds(tables.games, rows) % SLIPS, routine, RANDOM)
        tables.chosen.ravel()[rows] = tables.suggest(rows, pilots)
        tables.step(Autoreset.OFF.value)
    standing = tables.final_lanes["account"]["standing"]
    return standing["leader"] == seat, standing["valuation"][:, seat]


def interval(sample, is_rate):
    """`sample` is `[seed, game]`."""
    numbers = np.repeat(np.arange(len(sample)), sample.shape[1])
    estimate = mean_by_seed(sample.ravel(), np.ones(sample.size), numbers)
    return estimate.rate_interval() if is_rate else estimate.interval()


def report(name, values, is_rate):
    truth = values.mean()
    # Against as many games that each have a seed of their own.
    width = values.mean(axis=1).std() / (values.std() / np.sqrt(SEATS))
    print(f"{name}: {truth:,.3f}. Duplicate play's intervals are {width:.2f} times as wide.")
    for games in SAMPLE_GAMES:
        samples = values.reshape(-1, games // SEATS, SEATS)
        by_seed = [interval(sample, is_rate) for sample in samples]
        by_game = [interval(sample.reshape(-1, 1), is_rate) for sample in samples]
        honest, naive = (np.mean([a <= truth <= b for a, b in each]) for each in (by_seed, by_game))
        print(
            f"  {len(samples):,} samples of {games} games: {honest:.1%} cover it "
            f"({naive:.1%} if the game were the unit)"
        )


def report_pairing():
    first = evaluate("frontier", games=2000, compare=["broker"])
    (second,) = first["compared"]
    for name in ("win_rate", "mean_valuation"):
        *apart, paired = (
            np.ptp(each[f"{name}_ci"]) for each in (first, second, second["difference"])
        )
        width = paired / np.hypot(*apart)
        print(f"frontier less broker, {name}: {width:.2f} times as wide as on separate seeds.")


def main():
    batches = [game_seeds(0, range(first, first + BATCH)) for first in range(0, SEEDS, BATCH)]
    by_seat = [np.hstack([play(seeds, seat) for seeds in batches]) for seat in range(SEATS)]
    wins, valuations = np.stack(by_seat, axis=2).astype(float)
    report("Win rate", wins, is_rate=True)
    report("Valuation", valuations, is_rate=False)
    report_pairing()


if __name__ == "__main__":
    main()
