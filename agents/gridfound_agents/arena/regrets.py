"""Regret by kind of decision, from reviews of a few of the tested policy's games."""

from collections.abc import Iterator, Sequence

import numpy as np

from gridfound_env.plumbing.checks import whole

from ..results import Regret, RegretRow
from ..review import review
from ..review.decisions import KINDS
from ..review.grading import FEWEST_WORLDS
from .contest import Played
from .estimates import mean_by_seed
from .highlights import Highlight
from .matches import Match

REVIEWED_GAMES, MAX_REVIEWED = 4, 1000


def pick_reviewed(matches: Sequence[Match], count: int) -> None:
    """Spread that many games over the matches, each on a seed of its own while seeds last."""
    able = [match for match in matches if match.settings.ruleset.orders is not None]
    for turn in range(whole(count, "review", 0, MAX_REVIEWED) if able else 0):
        match = able[turn * len(able) // count]
        index = turn * match.rotations % match.games + turn % match.rotations
        free = (each % match.games for each in range(index, index + match.games))
        if (game := next((each for each in free if each not in match.reviews), None)) is not None:
            match.reviews[game] = None


def review_games(played: Played) -> Iterator[None]:
    """Fill in the matches' reviews, one with each step."""
    for match, outcomes in played.items():
        for index in match.reviews:
            replay = Highlight("", "", match, outcomes, index).replay()
            # Few worlds blur each regret but do not bias it, so more games are the better buy.
            match.reviews[index] = review(replay, index % match.rotations, worlds=FEWEST_WORLDS)
            yield


def regret_of(matches: Sequence[Match]) -> Regret | None:
    found = [(i // m.rotations, each) for m in matches for i, each in m.reviews.items() if each]
    if not found:
        return None
    numbers, kinds = np.array([number for number, _ in found]), dict[str, RegretRow]()
    for kind in (*KINDS, "all"):
        games = [[d for d in each["decisions"] if kind in (d["kind"], "all")] for _, each in found]
        totals = np.array([sum(each["regret"] for each in game) for game in games])
        mean = mean_by_seed(totals, np.ones(len(games)), numbers)
        kinds[kind] = {
            "decisions": sum(map(len, games)) / len(games),
            "regret": mean.value,
            "regret_ci": (interval := mean.interval()) and list(interval),
        }
    first = found[0][1]
    return {
        "games": len(found),
        "reviewer": first["reviewer"],
        "reviewer_sha256": first["reviewer_sha256"],
        "kinds": kinds,
    }
