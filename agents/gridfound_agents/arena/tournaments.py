"""Seating a list of policies against each other, and rating them."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import choix
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import whole

from ..quantiles import CONFIDENCE, student_quantile
from ..results import RatedPlayer, TournamentResult, TournamentSummary
from ..results.conditions import conditions_of
from .contest import Contest, Played, Terms
from .matches import MAX_GAMES, Lineup, Match
from .measures import counts, economy, estimates, profile, with_intervals
from .outcomes import Outcomes

MAX_PLAYERS = 64
GAMES_A_PLAYER = 100
MEAN_RATING = 1000
# Elo's scale: a lead of 400 means finishing ahead ten times as often as behind.
POINTS = 400 / np.log(10)
# Drawn games that each player is given in advance, which keep an unbeaten one's rating finite.
PRIOR_DRAWS = 2
RESAMPLES = 1000


class Tournament(Contest[TournamentResult]):
    """One match, whose line-up changes from seed to seed."""

    kind = "tournament"

    def __init__(self, policies: Sequence[PlayerLike], settings: Settings, terms: Terms) -> None:
        if not isinstance(policies, list | tuple) or not 2 <= len(policies) <= MAX_PLAYERS:
            raise ValueError(f"a tournament needs a list of 2 to {MAX_PLAYERS} policies")
        games, seed = terms.games, terms.seed
        field = tuple(terms.entrants.find(policy, settings) for policy in policies)
        if twice := [entrant.name for entrant in field if field.count(entrant) > 1]:
            raise ValueError(f"{twice[0]} is listed twice in the tournament")
        games = GAMES_A_PLAYER * max(len(field), SEATS) if games is None else games
        games = whole(games, "games", len(field) + SEATS, MAX_GAMES)
        lineups = schedule(len(field), -(-games // SEATS), seed)
        match = Match("tournament", settings, field, lineups, games, seed)
        match.by_quarter = terms.by_quarter
        super().__init__(terms, [match])

    def summary(self, played: Played) -> TournamentSummary | None:
        (match,) = self.matches
        if match not in played:
            return None
        outcomes = played[match]
        present, seated = np.unique(outcomes["seated"], return_inverse=True)
        ahead = finishes_ahead(outcomes | {"seated": seated.reshape(-1, SEATS)}, len(present))
        ratings, intervals = rate(ahead, self.terms.seed)
        order = np.argsort(-ratings, kind="stable").tolist()
        total = ahead.sum(axis=0).reshape(len(present), -1)
        players: list[RatedPlayer] = []
        for index in order:
            mine = outcomes["seated"] == present[index]
            players.append(
                {
                    "policy": match.entrants[present[index]].name,
                    "rating": float(ratings[index]),
                    "rating_ci": intervals[index],
                    **counts(outcomes, mine),
                    **with_intervals(estimates(outcomes, mine)),
                    **profile(outcomes, mine),
                }
            )
        met = total + total.T
        shares = [
            [float(total[a, b] / met[a, b]) if met[a, b] else None for b in order] for a in order
        ]
        return {
            "policies": [entrant.name for entrant in match.entrants],
            "settings": conditions_of(match.settings),
            "games": len(outcomes["seed"]),
            "players": players,
            **economy(outcomes),
            "head_to_head": shares,
            "meetings": met[np.ix_(order, order)].astype(int).tolist(),
        }


def schedule(players: int, seeds: int, seed: int) -> tuple[Lineup, ...]:
    """A line-up for each seed, of those who have played least. Fewer than four double up."""
    luck, played, lineups = random.Random(seed), Counter[int](), []
    for _ in range(seeds):
        lineup: list[int] = []
        for _ in range(SEATS):
            lineup.append(
                min(range(players), key=lambda one: (lineup.count(one), played[one], luck.random()))
            )
        played.update(lineup)
        lineups.append(tuple(sorted(lineup, key=lambda _: luck.random())))
    return tuple(lineups)


def finishes_ahead(outcomes: Outcomes, players: int) -> csr_array:
    """`[seed, a * players + b]`: how often a finished ahead of b. A tie is half for each."""
    seeds = np.unique(outcomes["number"], return_inverse=True)[1]
    seated, ranks = outcomes["seated"], outcomes["rank"]
    scores = (np.sign(ranks[:, None, :] - ranks[:, :, None]) + 1) / 2
    games, first, second = pairs = np.nonzero(seated[:, :, None] != seated[:, None, :])
    places = seeds[games], seated[games, first] * players + seated[games, second]
    return csr_array((scores[pairs], places), (seeds.max() + 1, players**2))


def rate(ahead: csr_array, seed: int) -> tuple[NDArray[np.float64], list[list[float] | None]]:
    """Bradley-Terry ratings, with intervals from resampling whole seeds."""
    seeds, players, by_pair = ahead.shape[0], math.isqrt(ahead.shape[1]), ahead.T
    prior = PRIOR_DRAWS / 2 / (players - 1) * (1 - np.eye(players))

    def fit(weights: NDArray[Any], prior_weight: float = 1) -> NDArray[np.float64]:
        wins = (by_pair @ weights).reshape(players, players) + prior_weight * prior
        return MEAN_RATING + POINTS * choix.ilsr_pairwise_dense(wins, max_iter=10_000, tol=1e-6)

    ratings = fit(np.ones(seeds))
    if seeds < 2:
        return ratings, [None] * players
    luck, tail = np.random.default_rng(seed), (1 - CONFIDENCE) / 2
    # The prior's weight is drawn too, or seeds that all agree would leave no doubt.
    fits = [
        fit(np.bincount(luck.integers(seeds, size=seeds), minlength=seeds), weight)
        for weight in luck.gamma(PRIOR_DRAWS, 1 / PRIOR_DRAWS, RESAMPLES)
    ]
    # Resamples of a few seeds spread too little, by the ratio of Student's interval to the normal.
    stretch = student_quantile(seeds - 1) / -NormalDist().inv_cdf(tail) / math.sqrt(1 - 1 / seeds)
    ends = ratings + stretch * (np.quantile(fits, (tail, 1 - tail), axis=0) - ratings)
    return ratings, ends.T.tolist()
