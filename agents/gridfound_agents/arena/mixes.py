"""Populations: two players, A and B, share a table in every proportion and every seating."""

import itertools

import numpy as np

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import whole

from ..results import MixResult, MixScores, MixSummary, PlayerScores, SchellingPoint
from ..results.conditions import conditions_of
from .contest import Contest, Played, Terms
from .estimates import Estimate
from .matches import MAX_GAMES, Match
from .measures import economy, estimates, gini, mean_of, profile, with_intervals
from .outcomes import Outcomes
from .suites import DEFAULT_GAMES

A, B = SIDES = range(2)
PAYOFFS = ("mean_valuation", "win_rate", "certified_win_rate")
# Of four founders, when one has everything.
LARGEST_GINI = 1 - 1 / SEATS


class Mix(Contest[MixResult]):
    """A match for each number of seats of A, from none to four."""

    kind = "mix"

    def __init__(self, a: PlayerLike, b: PlayerLike, settings: Settings, terms: Terms) -> None:
        sides = tuple(terms.entrants.find(each, settings) for each in (a, b))
        games = DEFAULT_GAMES if terms.games is None else whole(terms.games, "games", 1, MAX_GAMES)
        every = list(itertools.product(SIDES, repeat=SEATS))
        matches = []
        for seats in range(SEATS + 1):
            seatings = tuple(each for each in every if each.count(A) == seats)
            match = Match(
                f"{seats} of {sides[A].name}",
                settings,
                sides,
                seatings,
                games,
                terms.seed,
                rotations=len(seatings),
                turns_table=False,
                by_quarter=terms.by_quarter,
                labels={"seats_of_a": seats},
                shown_as=f"{seats}-of-a" if terms.recorded else None,
            )
            matches.append(match)
        super().__init__(terms, matches)

    def summary(self, played: Played) -> MixSummary | None:
        mixes = {seats: played[each] for seats, each in enumerate(self.matches) if each in played}
        if not mixes:
            return None
        first = self.matches[0]
        return {
            "a": first.entrants[A].name,
            "b": first.entrants[B].name,
            "settings": conditions_of(first.settings),
            "games": sum(len(outcomes["seed"]) for outcomes in mixes.values()),
            "mixes": [{"seats_of_a": seats, **_mix(seats, each)} for seats, each in mixes.items()],
            "schelling": [
                _choice(others, mixes[others + 1], mixes[others])
                for others in range(SEATS)
                if others in mixes and others + 1 in mixes
            ],
        }


def _mix(seats: int, outcomes: Outcomes) -> MixScores:
    data = _measures(outcomes)
    for side, scores in zip(SIDES, (data["a"], data["b"]), strict=True):
        if scores:
            scores.update({**profile(outcomes, outcomes["seated"] == side)})
    if seats == SEATS // 2:
        opposite = outcomes["seated"][:, 0] == outcomes["seated"][:, 2]
        data["seatings"] = [
            {"seating": name, **_measures({key: each[games] for key, each in outcomes.items()})}
            for name, games in (("adjacent", ~opposite), ("alternating", opposite))
            if games.any()
        ]
    return {**data, **economy(outcomes)}


def _measures(outcomes: Outcomes) -> MixScores:
    valuations, everyone = outcomes["valuation"], np.ones_like(outcomes["won"])
    columns = {
        "district_valuation": valuations.sum(axis=1),
        "equality": 1 - gini(valuations) / LARGEST_GINI,
        "inequality": gini(valuations),
        "certified_rate": outcomes["certified"],
        "reliability": outcomes["reliability"],
    }
    district = {name: mean_of(outcomes, column, everyone) for name, column in columns.items()}
    a, b = (PlayerScores(**with_intervals(_payoffs(outcomes, side))) or None for side in SIDES)
    return {"games": len(valuations), **with_intervals(district), "a": a, "b": b}


def _payoffs(outcomes: Outcomes, side: int) -> dict[str, Estimate]:
    """The payoffs to one seat of that side. Empty if it holds none."""
    seats = outcomes["seated"] == side
    found = estimates(outcomes, seats) if seats.any() else {}
    return {name: found[name] for name in PAYOFFS if found}


def _choice(others: int, joining: Outcomes, abstaining: Outcomes) -> SchellingPoint:
    """What one seat gets as A, and as B, when `others` of the other three are A."""
    as_a, as_b = _payoffs(joining, A), _payoffs(abstaining, B)
    gains = {name: as_a[name] - as_b[name] for name in PAYOFFS}
    return {
        "others_of_a": others,
        "a": with_intervals(as_a),
        "b": with_intervals(as_b),
        "difference": with_intervals(gains, are_differences=True),
    }
