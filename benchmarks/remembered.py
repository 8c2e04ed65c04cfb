"""Evaluations that play only the tables whose players or rules have changed since last time."""

import functools
import hashlib
import inspect
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gridfound_agents.arena.api import ContestOptions
from gridfound_agents.arena.contest import Contest
from gridfound_agents.arena.entrants import Entrant
from gridfound_agents.arena.matches import Match
from gridfound_agents.arena.outcomes import Outcomes
from gridfound_agents.arena.workers import MatchRunner, Workers
from gridfound_agents.results import Figures
from gridfound_agents.results.conditions import conditions_of
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.files import write_atomically
from gridfound_env.plumbing.notices import kept_notices

SAMPLE_GAMES = 32


@functools.cache
def _sample(profile: str, conditions: str) -> list[Any]:
    """A scripted player is known by its play, which a change to it or to the rules would alter."""
    tables = SeatedBatch(Settings(**json.loads(conditions)), SAMPLE_GAMES, [profile] * SEATS)
    tables.reset(range(SAMPLE_GAMES))
    tables.step(Autoreset.OFF.value)
    return tables.lanes["account"]["standing"]["valuation"].tolist()


def _identity(entrant: Entrant, conditions: str) -> object:
    if entrant.player.pilot is not None:
        return entrant.name, _sample(entrant.name, conditions)
    code = hashlib.sha256()
    if entrant.player.agent is not None:
        for file in sorted(Path(inspect.getfile(type(entrant.player.agent))).parent.glob("*.py")):
            code.update(file.read_bytes())
    return entrant.name, entrant.source.sha256(), code.hexdigest(), _sample("random", conditions)


class Memory:
    """Keeps each table's games as a file in `folder`. Deleting any of them is safe."""

    def __init__(self, folder: Path, workers: int | None) -> None:
        self._folder, self._workers = folder, Workers(workers)
        folder.mkdir(parents=True, exist_ok=True)

    @kept_notices()
    def evaluate(
        self,
        policy: str,
        opponents: Sequence[str] | None = None,
        suite: str | None = None,
        **options: Any,
    ) -> Figures:
        return self._results(
            ContestOptions(**options).evaluation(policy, opponents, suite, (), None)
        )

    def tournament(self, players: Sequence[str], games: int) -> Figures:
        return self._results(ContestOptions(games).tournament(players))

    def _results(self, contest: Contest[Any]) -> Figures:
        results = contest.results({match: self._outcomes(match) for match in contest.matches})
        assert results is not None
        return results

    def _outcomes(self, match: Match) -> Outcomes:
        file = self._folder / f"{_key(match)}.npz"
        if not file.exists():
            runner, packed = MatchRunner([match]), io.BytesIO()
            runner.play(self._workers)
            np.savez_compressed(packed, **runner.outcomes()[match])
            write_atomically(file, packed.getvalue())
        with np.load(file) as columns:
            return dict(columns)


def _key(match: Match) -> str:
    conditions = json.dumps(conditions_of(match.settings), sort_keys=True)
    players = [_identity(entrant, conditions) for entrant in match.entrants]
    games = match.lineups, match.games, match.seed, match.rotations, match.turns_table
    whole = json.dumps([conditions, players, games, match.detailed])
    return hashlib.sha256(whole.encode()).hexdigest()[:32]
