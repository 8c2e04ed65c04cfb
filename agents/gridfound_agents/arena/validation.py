"""Scoring a live policy during training, on games that neither training nor `evaluate` plays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from gridfound_env.players.protocols import Player, PlayerLike
from gridfound_env.plumbing.checks import MAX_SEED

from .entrants import Entrant
from .matches import Chunk, Match
from .outcomes import joined
from .playing import play_chunk

# No `--seed` reaches it, so weights are never picked on the games that will score them.
VALIDATION_SEED = MAX_SEED + 1


class Totals(NamedTuple):
    """Sums over games, which processes can add up before they divide by the number played."""

    wins: float = 0
    valuation: float = 0
    district_valuation: float = 0
    certified: float = 0
    certified_wins: float = 0


def validate(
    policy: PlayerLike | Player,
    seats: Sequence[PlayerLike | Player | None],
    settings: Settings,
    games: range,
    as_side: bool = False,
    deals: Sequence[int] = (),
) -> Totals:
    """Play these of the validation games in this process, with `policy` in each None of `seats`.

    The totals are of a mean seat of the policy's. With `as_side`, a win by any of them counts
    whole. No file is hashed, no player is closed, and the global generators are left as they were.
    With `deals`, the games are those of these seeds, seated as in training.
    """
    if not games:
        return Totals()
    rivals = [seat for seat in seats if seat is not None]
    players = [find_player(each, settings.ruleset) for each in (policy, *rivals)]
    places = iter(range(1, SEATS))
    match = Match(
        "validation",
        settings,
        tuple(Entrant(player, settings) for player in players),
        (tuple(0 if seat is None else next(places) for seat in seats),),
        games.stop,
        VALIDATION_SEED,
        rotations=SEATS if rivals else 1,
        detailed=False,
    )
    chunks = [_dealt(match, deals, games)] if deals else match.chunks(games.start)
    outcomes = joined([play_chunk(chunk, players) for chunk in chunks])
    mine, held = outcomes["seated"] == 0, SEATS - len(rivals)
    wins = (outcomes["won"] & mine).sum(axis=1) / (1 if as_side else held)
    valuations, certified = outcomes["valuation"], outcomes["certified"]
    columns = wins, valuations[mine] / held, valuations, certified, wins * certified
    return Totals(*(float(column.sum()) for column in columns))


def _dealt(match: Match, deals: Sequence[int], games: range) -> Chunk:
    """The table's first place takes the seat that the seed gives it."""
    seeds = np.array(deals)[games]
    seated = np.array([np.roll(match.lineups[0], seed % SEATS) for seed in seeds])
    columns = {"numbers": np.array(games), "seeds": seeds, "rotations": seeds % SEATS}
    return replace(next(match.chunks()), seated=seated, **columns)
