"""A table's best, median and worst games, as replays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gridfound_env import Replay
from gridfound_env.replays.replay import MAX_LABEL

from .contest import Played
from .matches import Match
from .outcomes import Outcomes
from .replaying import replayed

KINDS = ("best", "median", "worst")
MAX_STEM = 63


@dataclass(frozen=True, eq=False)
class Highlight:
    """One picked game: the row `index` of its match's outcomes."""

    stem: str  # of its files' names
    kind: str
    match: Match
    outcomes: Outcomes
    index: int

    def as_data(self) -> dict[str, object]:
        seed = int(self.outcomes["seed"][self.index])
        return {"table": self.match.name, **self.match.labels, "kind": self.kind, "seed": seed}

    def replay(self) -> Replay:
        outcomes, players = self.outcomes, [entrant.player for entrant in self.match.entrants]
        game = replayed(self.match.settings, players, outcomes, self.index)
        names = [players[each].name[-MAX_LABEL:] for each in outcomes["seated"][self.index]]
        return Replay.of(game, names)


def stems(match: Match) -> list[str]:
    if match.shown_as is None:
        return []
    # It begins with a number, which keeps apart names that differ only in what a path cannot hold.
    table = re.sub(r"[^A-Za-z0-9]+", "-", match.shown_as)[:MAX_STEM].strip("-")
    return [f"{table}-{kind}" if table else kind for kind in KINDS]


def highlights(matches: Sequence[Match], played: Played) -> Iterator[Highlight]:
    for match in matches:
        if match in played and match.shown_as is not None:
            order = np.argsort(leads(played[match]), kind="stable").tolist()
            picked = order[-1], order[len(order) // 2], order[0]
            for stem, kind, index in zip(stems(match), KINDS, picked, strict=True):
                yield Highlight(stem, kind, match, played[match], index)


def leads(outcomes: Outcomes) -> np.ndarray:
    """Its valuation less the best rival's, or the mean valuation where all four are alike."""
    valuations, mine = outcomes["valuation"], outcomes["seated"] == 0
    mine = mine if mine.any() else ~mine
    return valuations.mean(axis=1, where=mine) - valuations.max(axis=1, where=~mine, initial=0)
