"""Whether a review can be believed: its chances of winning, planted mistakes, and false alarms."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridfound_agents.arena.estimates import mean_by_seed
from gridfound_agents.review import chances, review, win_chances
from gridfound_agents.review.steps import position_of, unregulated
from gridfound_agents.search.worlds import joined
from gridfound_agents.shipped import pioneer
from gridfound_env import Game, Replay, batch_env
from gridfound_env.game.game import engine_of

# The rivals of a `pioneer` in seat 0.
TABLES = ["pioneer"] * 3, ["veteran", "magnate", "huckster"], ["veteran", "frontier", "pioneer"]
POSITIONS_A_GAME = 5
SEED, FITTING_SEED = 10**6, 2 * 10**6
BINS = [0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.001]
# Each mistake's quarter, its phase, and how the order that pioneer meant to give begins.
PLANTS = {
    "Claim the least likely parcel": (2, "grant", ""),
    "Pitch at once instead of building": (3, "shift", "build"),
    "Sell all its power, as cheaply as it can": (4, "declaration", ""),
    "Bid all that it can at a lot's last beat": (5, "land_auction", ""),
    "Scrap a pod": (6, "shift", ""),
}


def positions(charter: str, rivals: list[str], games: int, seed: int) -> tuple[list[Game], Any]:
    """Some of seat 0's questions, drawn at random, and whether each founder went on to win."""
    batch, policy = batch_env(games, [None, *rivals], charter=charter, orders=True), pioneer()
    step, rng = batch.reset(seed=seed), np.random.default_rng(seed)
    share = POSITIONS_A_GAME / (13 * batch.game(0).view(0)["quarters"])
    winners, kept, lanes = np.full(games, -1), [], []
    while (winners < 0).any():
        for lane in np.flatnonzero((winners < 0) & (rng.random(games) < share)):
            kept.append(batch.game(lane).copy())
            lanes.append(lane)
        orders = np.zeros(step.acting.shape, int)
        orders[step.acting] = policy(step.observations[step.acting], step.masks[step.acting])
        step = batch.step(orders)
        for lane in np.flatnonzero(step.terminated & (winners < 0)):
            winners[lane] = step.results[lane].winner
    return kept, np.eye(4)[winners[lanes]]


def samples(games: int, seed: int) -> Iterator[tuple[str, list[Game], Any]]:
    for place, charter in enumerate(("quick", "full")):
        starts = seed + games * (np.arange(len(TABLES)) + place * len(TABLES))
        found = [positions(charter, t, games, int(s)) for t, s in zip(TABLES, starts, strict=True)]
        yield charter, [x for each, _ in found for x in each], np.vstack([w for _, w in found])


def fit(games: int) -> None:
    from scipy.optimize import minimize

    parts = []
    for _, kept, won in samples(games, FITTING_SEED):
        records = joined([position_of(game) for game in kept])
        values = chances.expected(unregulated(engine_of(kept[0]).settings), records, 0)
        parts.append((values, records, won))

    def loss(doubt: Any) -> float:
        odds = [(chances.chances_from(*each, abs(doubt)) * won).sum(1) for *each, won in parts]
        return -np.log(np.concatenate(odds) + 1e-9).mean()

    print("DOUBT =", abs(minimize(loss, chances.DOUBT, method="Nelder-Mead").x).round(2))


def calibration(games: int) -> None:
    for charter, kept, won in samples(games, SEED):
        start = time.process_time()
        said = win_chances(kept, 0)
        each = 1000 * (time.process_time() - start) / len(kept)
        brier = ((said - won) ** 2).sum(axis=1).mean()
        print(f"\n{charter}: {len(kept):,} positions, {each:.1f} ms each. Brier score {brier:.3f}")
        bins = np.digitize(said, BINS)
        numbers = np.unique([game.seed for game in kept], return_inverse=True)[1]
        inside = [bins == at for at in np.unique(bins)]
        rates = [mean_by_seed((won * each).sum(1), each.sum(1), numbers) for each in inside]
        print("| Said", *(f"{said[each].mean():.0%}" for each in inside), sep=" | ")
        print("| Won", *(f"{each.value:.0%}" for each in rates), sep=" | ")
        print("| ±", *(f"{np.ptp(each.interval()) / 2:.1%}" for each in rates), sep=" | ")


def blunder(game: Game, plant: str, odds: Any) -> str | None:
    legal = [game.action_names[each] for each in sorted(game.legal_actions(0), key=odds.item)]
    view = game.view(0)
    if plant.startswith("Claim"):
        return next(name for name in legal if name.startswith("parcel"))
    if plant.startswith("Bid"):
        bids = [int(name[4:]) for name in legal if name[:4] == "bid:" and name[4:].isdigit()]
        return f"bid:{max(bids)}" if bids and view["seconds_left"] <= 5 else None
    if plant.startswith("Sell") and view["market"]["good"] != "power":
        return None
    order = {"Pitch": "pitch", "Sell": "sell:undercut:all", "Scrap": "scrap"}[plant.split()[0]]
    return order if order in legal else None


def played(seed: int, plants: dict[str, Any]) -> tuple[Replay, dict[str, int]]:
    """A game of four `pioneer`s, and the moment at which seat 0 made each planted mistake."""
    game, policy, planted = Game(seed, orders=True), pioneer(), {}
    while not game.is_over:
        seat = game.to_act[0]
        odds = policy.explain(*(each[None] for each in game.observe(seat).values()))[0][0]
        order, view = game.action_names[odds.argmax()], game.view(0) if seat == 0 else {}
        for plant, (quarter, phase, meant) in plants.items():
            is_due = (view.get("quarter"), view.get("phase")) == (quarter, phase)
            is_due &= plant not in planted and order.startswith(meant)
            if is_due and (wrong := blunder(game, plant, odds)):
                order, planted[plant] = wrong, game.moment
        game.play(seat, order)
    return Replay.of(game, ["pioneer"] * 4), planted


def planted_mistakes(games: int) -> None:
    found = defaultdict(list)
    for seed in range(SEED, SEED + games):
        replay, planted = played(seed, PLANTS)
        graded = {each["moment"]: each for each in review(replay)["decisions"]}
        for plant, moment in planted.items():
            found[plant].append(graded[moment])
    print("\n| Planted | Called a mistake | Median regret |\n|---|--:|--:|")
    for plant, grades in found.items():
        flagged, median = (
            sum(e["mistake"] for e in grades),
            np.median([e["regret"] for e in grades]),
        )
        print(f"| {plant} | {flagged} of {len(grades)} | {median:,.0f} |")


def own_play(games: int) -> None:
    print("\n| Seat 0 | Decisions | Mistakes | Over 500 credits | CPU seconds a game |")
    print("|---|--:|--:|--:|--:|")
    for player in ("search:pioneer", "pioneer", "frontier"):
        replays = [Replay.record([player, *["pioneer"] * 3], SEED + at) for at in range(games)]
        start = time.process_time()
        grades = [each for replay in replays for each in review(replay)["decisions"]]
        seconds = (time.process_time() - start) / games
        costs = np.array([each["regret"] * each["mistake"] for each in grades])
        shares = f"{(costs > 0).mean():.1%} | {(costs > 500).mean():.1%}"
        print(f"| `{player}` | {len(grades)} | {shares} | {seconds:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="fit the chances, on other seeds")
    parser.add_argument("--games", type=int, default=400, help="at each table, for the chances")
    parser.add_argument("--planted", type=int, default=5, help="games with planted mistakes")
    parser.add_argument("--own", type=int, default=2, help="games of each player, with none")
    given = parser.parse_args()
    if given.fit:
        return fit(given.games)
    for part, games in (
        (calibration, given.games),
        (planted_mistakes, given.planted),
        (own_play, given.own),
    ):
        if games:
            part(games)


if __name__ == "__main__":
    main()
