"""Play many games of random and scripted play over all charters, looking for any fault.

Array bounds are checked throughout. The invariants are checked at the end of every game. In one
game in a hundred, random and scripted choices are mixed within each seat, and the invariants,
observations, masks, state, a redeal and, in GRIDFOUND's charters, the books are checked at every
decision. A fifth of GRIDFOUND's games have seats that give random orders: those must be carried out
with no refusal and no lost pod, within the allowance of questions.
"""

import argparse
import os
import sys
import time
from collections import Counter
from typing import Any

# Numba reads this as it is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numpy as np

from gridfound_env.batch.kernel import DEFERRED, LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Indices, Records, Whole, duplicate, fields
from gridfound_env.core.board import SEATS
from gridfound_env.core.pilots import RANDOM
from gridfound_env.core.regulation import MAX_TRANSFER
from gridfound_env.district.orders.questions import QUESTIONS_A_QUARTER
from gridfound_env.district.state import Overrides
from gridfound_env.game.listening import Listener
from gridfound_env.game.moves import Event
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.game.settings import Settings

BATCH = 5000
WATCHED_SHARE = 100
ORDERS_SHARE = 5
MOST_DECISIONS = 100_000


def draw_settings(charter: str, rng: np.random.Generator) -> Settings:
    """Half of the batches have the default settings, and the rest have random ones."""
    if rng.random() < 0.5:
        return Settings(charter=charter)
    options: dict[str, Any] = {"beat": int(rng.integers(1, 11))}
    if ruleset_of(charter).overridable:
        chosen = [(name, spec) for name, spec, _ in fields(Overrides) if rng.random() < 0.3]
        rules = {name: [draw_value(spec, rng) for _ in range(3)] for name, spec in chosen}
        options |= {"clocks": "relaxed", "rules": rules, "treaties": bool(rng.random() < 0.5)}
    if rng.random() < 0.5:
        most = rng.choice([100, 3000, MAX_TRANSFER])
        options["regulator"] = lambda seen: rng.integers(-most, most + 1, seen.cash.shape)
    return Settings(charter=charter, **options)


def draw_value(spec: Whole, rng: np.random.Generator) -> Any:
    low = max(spec.low, 0)
    values = rng.choice([low, spec.high, rng.integers(low, spec.high)], spec.size or None)
    return values.astype(bool if spec.high == 1 else int).tolist()


def check(settings: Settings, games: Records, seeds: Indices) -> set[tuple[int, str]]:
    codes = np.zeros(len(games), np.int64)
    settings.ruleset.kernels.check(games, codes)
    return {(int(seeds[at]), settings.ruleset.faults[codes[at]]) for at in np.flatnonzero(codes)}


def draw_pilots(settings: Settings, count: int, rng: np.random.Generator) -> Indices:
    """Tables of any mixture, from all scripted to all random."""
    profiles = rng.integers(len(settings.ruleset.profiles), size=(count, SEATS))
    return np.where(rng.random((count, SEATS)) < rng.random((count, 1)), RANDOM, profiles)


def play_through(
    settings: Settings, seeds: Indices, rng: np.random.Generator
) -> set[tuple[int, str]]:
    tables = SeatedBatch(settings, len(seeds), ["random"] * SEATS)
    tables.lanes["table"] = draw_pilots(settings, len(seeds), rng)
    tables.reset(seeds)
    unfinished = seeds[tables.games["turn"]["over"] == 0]
    return check(settings, tables.games, seeds) | {(int(s), "it did not end") for s in unfinished}


def play_orders(
    settings: Settings, seeds: Indices, rng: np.random.Generator
) -> set[tuple[int, str]]:
    settings, found = settings.with_orders(True), set()
    tables = SeatedBatch(settings, len(seeds), [None] * SEATS)
    ordering = rng.random((len(seeds), SEATS)) < 0.7
    tables.lanes["table"] = np.where(ordering, LEARNER, draw_pilots(settings, len(seeds), rng))
    tables.reset(seeds)
    asked = np.zeros(ordering.shape, int)
    while len(rows := np.flatnonzero(tables.deciding)) and asked.max() < MOST_DECISIONS:
        asked += tables.deciding
        vectors, masks = tables.observe(rows)
        orders = tables.chosen.ravel()[rows] = tables.suggest(rows, RANDOM)
        sound = (vectors >= 0).all(axis=1) & (masks[np.arange(len(rows)), orders] == 1)
        found |= {(int(seed), "a bad observation or mask") for seed in seeds[rows[~sound] // SEATS]}
        tables.run(DEFERRED, Autoreset.OFF.value)
    district = tables.games["district"]
    for why, seats in {
        "an order lost a pod": ordering & (district["founders"]["tally"]["pods_lost"] > 0),
        "an order was refused": tables.lanes["illegal"] > 0,
        "too many questions": asked > QUESTIONS_A_QUARTER * district["rules"]["quarters"][:, None],
    }.items():
        found |= {(int(seed), why) for seed in seeds[seats.any(axis=1)]}
    return found | check(settings, tables.games, seeds)


class Books:
    """Each founder's cash, from the rules that its game drew and the events alone."""

    def __init__(self, tables: SeatedBatch, listener: Listener) -> None:
        self._tables, self._listener = tables, listener
        rules = tables.games["district"]["rules"]
        own, common = rules["starting_cash_by_seat"], rules["starting_cash"][:, None]
        self._cash = np.where(own < 0, common, own).tolist()

    def unbalanced(self) -> Indices:
        for lane in self._listener.unread():
            for event in self._listener.drain(lane):
                self._post(event, self._cash[lane])
        held = self._tables.games["district"]["founders"]["cash"]
        return np.flatnonzero((held != self._cash).any(axis=1))

    @staticmethod
    def _post(event: Event, cash: list[int]) -> None:
        if "credits" in event:
            cash[event["seat"]] += event["credits"]
        elif event["event"] in ("land_sale", "trade", "contract"):
            for party, sign in (("buyer", -1), ("seller", 1)):
                if isinstance(event[party], int):
                    cash[event[party]] += sign * event["price"] * event.get("quantity", 1)


def watch(settings: Settings, seeds: Indices, rng: np.random.Generator) -> set[tuple[int, str]]:
    ruleset, found = settings.ruleset, set()
    tables = SeatedBatch(settings, len(seeds), [None] * SEATS)
    listener = tables.listen() if ruleset.overridable else None
    tables.reset(seeds)
    books = listener and Books(tables, listener)
    pilots, chaos = draw_pilots(settings, len(seeds), rng).ravel(), rng.random(len(seeds)) / 3
    for instant in range(MOST_DECISIONS):
        found |= check(settings, tables.games, seeds)
        if books:
            found |= {(int(seed), "the books do not balance") for seed in seeds[books.unbalanced()]}
        rows = np.flatnonzero(tables.deciding)
        if not len(rows):
            return found
        redealt = duplicate(tables.games)
        ruleset.kernels.redeal(redealt, instant % SEATS, seeds + instant)
        found |= {(seed, f"redealt, {why}") for seed, why in check(settings, redealt, seeds)}
        lanes, (vectors, masks), states = rows // SEATS, tables.observe(rows), tables.states(rows)
        wild = rng.random(len(rows)) < chaos[lanes]
        actions = tables.suggest(rows, np.where(wild, RANDOM, pilots[rows]))
        sound = ((vectors >= 0) & (vectors <= ruleset.observation.high)).all(axis=1)
        sound &= ((states >= 0) & (states <= ruleset.state.high)).all(axis=1)
        found |= {(int(seed), "a value is outside its space") for seed in seeds[lanes[~sound]]}
        masked = masks[np.arange(len(rows)), actions] == 0
        found |= {(int(seed), "advice is masked out") for seed in seeds[lanes[masked]]}
        tables.chosen.ravel()[rows] = actions
        tables.run(DEFERRED, Autoreset.OFF.value)
    return found | {(int(seed), "it did not end") for seed in seeds[rows // SEATS]}


def require_bounds_checks(charter: str) -> None:
    """A stray index must raise, or the soak would show nothing about bounds."""
    tables = SeatedBatch(Settings(charter=charter), 1, [None] * SEATS)
    try:
        tables.suggest(np.array([SEATS]), RANDOM)
    except IndexError:
        return
    sys.exit("bounds checks are not on")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=lambda text: int(float(text)), default=10**6)
    parser.add_argument("--seed", type=int, default=0, help="of the first game")
    arguments = parser.parse_args(argv)
    require_bounds_checks(CHARTERS[0])
    rng, started = np.random.default_rng(arguments.seed), time.process_time()
    played: Counter[str] = Counter()
    watched = by_orders = faults = 0
    batches = len(CHARTERS) * -(-arguments.games // (BATCH * len(CHARTERS)))
    for index, seeds in enumerate(
        np.array_split(arguments.seed + np.arange(arguments.games), batches)
    ):
        charter, closely = CHARTERS[index % len(CHARTERS)], len(seeds) // WATCHED_SHARE
        settings = draw_settings(charter, rng)
        ordered = len(seeds) // ORDERS_SHARE if settings.ruleset.orders else 0
        try:
            found = play_through(settings, seeds[closely + ordered :], rng)
            found |= play_orders(settings, seeds[closely:][:ordered], rng) if ordered else set()
            found |= watch(settings, seeds[:closely], rng) if closely else set()
        except IndexError as error:
            found = {(int(seeds[0]), f"in this or a later game of the batch, {error}")}
        for seed, why in sorted(found):
            print(f"FAULT with seed {seed} and {settings.of_play()}: {why}", flush=True)
        played[charter] += len(seeds)
        watched, by_orders, faults = watched + closely, by_orders + ordered, faults + len(found)
        if sys.stderr.isatty():
            print(f"{played.total():,} games", end="\r", file=sys.stderr)
    print(", ".join(f"{charter} {games:,}" for charter, games in played.items()))
    print(
        f"{played.total():,} games, {watched:,} of them checked at every decision and "
        f"{by_orders:,} with orders: {faults} faults "
        f"in {time.process_time() - started:.0f} CPU-seconds"
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
