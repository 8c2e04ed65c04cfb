"""Choosing an order: many are screened in one world, and the best few race through more.

Every candidate meets the same worlds, so that luck cancels when two are compared. Values are in
the units of a reward: 1 is a thousand credits.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env.batch.kernel import LEARNER
from gridfound_env.compiling.records import Indices, Records
from gridfound_env.core.board import SEATS
from gridfound_env.core.interface import observe_rows
from gridfound_env.game.settings import Settings

from .guide import Guide, Values
from .playouts import STAGES, Playouts
from .worlds import deal_worlds, picked

# `[game, candidate]`
Running = NDArray[np.bool_]

SCREENED_A_WORLD = 4
# At most this many race, among them the likeliest few that are not this far behind the best.
RUNNERS, LIKELIEST, HOPELESS = 8, 3, 0.4
# The weight of an order's log-probability, beside its value in one world. It fades as noise does.
ANCHOR = 0.03
# A few worlds may agree by chance, so a gap is taken to vary by this much in one more.
SPREAD = 0.15
# More at once would only spill out of the processor's cache.
PLAYOUTS_AT_ONCE = 512


def best_orders(
    guide: Guide,
    settings: Settings,
    games: Records,
    seats: Indices,
    seeds: Indices,
    pilots: Any = LEARNER,
) -> Indices:
    """An order for one deciding seat of each game. `seeds`, `[game, world]`, deal the worlds.

    Every game's worlds have the `pilots` that `Playouts` describes.
    """
    size = max(PLAYOUTS_AT_ONCE // (SCREENED_A_WORLD * seeds.shape[1]), 1)
    parts = (slice(start, start + size) for start in range(0, len(games), size))
    races = (Race(guide, settings, games[at], seats[at], seeds[at], pilots) for at in parts)
    return np.concatenate([race.winners() for race in races])


class Race:
    """Each game's candidates are its legal orders, the likeliest first."""

    def __init__(
        self,
        guide: Guide,
        settings: Settings,
        games: Records,
        seats: Indices,
        seeds: Indices,
        pilots: Any,
    ) -> None:
        self._guide, self._settings, self._seats = guide, settings, seats
        self._pilots = np.broadcast_to(pilots, (seeds.shape[1], SEATS))
        self._worlds, self._count = deal_worlds(settings, games, seats, seeds), seeds.shape[1]
        rows = np.arange(len(games)) * self._count * SEATS + seats
        seen, masks = observe_rows(guide.interface(settings), self._worlds, rows)
        priors = guide.priors(seen, masks)
        self._orders = np.argsort(-priors, kind="stable")[:, : SCREENED_A_WORLD * self._count]
        self._priors = np.take_along_axis(priors, self._orders, axis=1)

    def winners(self) -> Indices:
        """Each round doubles the worlds. It drops the worse half, and any that are well behind."""
        running, games = self._screened(), np.arange(len(self._orders))
        results, best = np.zeros((*running.shape, self._count)), np.zeros_like(games)
        done, most = 0, RUNNERS
        while done < self._count and (running := _contested(running)).any():
            start, done, most = done, min(max(2 * done, 2), self._count), max(most // 2, 2)
            results[running, start:done] = self._play(running, range(start, done), STAGES)[0]
            so_far = results[..., :done]
            scores = so_far.mean(axis=2) + ANCHOR / done**0.5 * self._priors
            scores[~running] = -np.inf
            best = np.where(running.any(axis=1), scores.argmax(axis=1), best)
            gaps = so_far - so_far[games, best, None]
            errors = np.sqrt((gaps.var(axis=2) + SPREAD**2 / done) / done)
            running &= scores + errors >= scores.max(axis=1, keepdims=True)
            running = _leading(running, scores, most)
        return self._orders[games, best]

    def _screened(self) -> Running:
        """Those worth racing, judged as the next stage opens in one world.

        Most orders of a market come to the same thing, and only the likeliest of those is kept.
        """
        running = _contested(np.isfinite(self._priors))
        if not running.any():
            return running
        values, ended = self._play(running, range(1), 1)
        districts = ended["district"].view((np.void, ended.dtype["district"].itemsize)).tolist()
        scores, outcomes = np.full(running.shape, -np.inf), set[Any]()
        for (game, place), value, district in zip(
            np.argwhere(running).tolist(), values[:, 0], districts, strict=True
        ):
            if (game, district) not in outcomes:
                outcomes.add((game, district))
                scores[game, place] = value + ANCHOR * self._priors[game, place]
        running &= scores >= scores.max(axis=1, keepdims=True) - HOPELESS
        running[:, 0] = True
        scores[running.cumsum(axis=1) <= LIKELIEST] = np.inf
        return _leading(running, scores, min(RUNNERS, LIKELIEST + self._count - 1))

    def _play(self, running: Running, worlds: range, depth: int) -> tuple[Values, Records]:
        """Each runner's value in each of these worlds, and the worlds as they were left."""
        games, places = np.nonzero(running)
        dealt = picked(self._worlds, (games[:, None] * self._count + worlds).ravel())
        seats, orders = self._seats[games], self._orders[games, places]
        pilots = np.tile(self._pilots[worlds], (len(games), 1))
        playouts = Playouts(self._guide, self._settings, dealt, seats.repeat(len(worlds)), pilots)
        playouts.play(playouts.rows, orders.repeat(len(worlds)))
        # The mean over the stages has less of the critic's error than any one.
        return playouts.values(depth).mean(axis=1).reshape(len(games), -1), dealt


def _contested(running: Running) -> Running:
    return running & (running.sum(axis=1, keepdims=True) > 1)


def _leading(running: Running, scores: Values, most: int) -> Running:
    ranks = np.argsort(np.where(running, -scores, np.inf), kind="stable").argsort()
    return running & (ranks < most)
