"""Evaluations that play only the games whose players or rules have changed since last time."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gridfound_agents.arena.api import ContestOptions
from gridfound_agents.arena.entrants import Entrant
from gridfound_agents.arena.kept import KeptGames
from gridfound_agents.arena.matches import LARGE_CHUNK
from gridfound_agents.arena.workers import MatchRunner, Workers
from gridfound_agents.results import Figures
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.notices import kept_notices

SAMPLE_GAMES = 32


@functools.cache
def _sample(profile: str, conditions: str) -> list[Any]:
    """A scripted player is known by its play, which a change to it or to the rules would alter."""
    tables = SeatedBatch(Settings(**json.loads(conditions)), SAMPLE_GAMES, [profile] * SEATS)
    tables.reset(range(SAMPLE_GAMES))
    tables.step(Autoreset.OFF.value)
    return tables.lanes["account"]["standing"]["valuation"].tolist()


class Memory(KeptGames):
    """Kept games that outlast a release, and notice a change to the rules within one."""

    def __init__(self, folder: Path, workers: int | None) -> None:
        super().__init__(folder)
        self._workers = Workers(workers)

    def identity(self, entrant: Entrant, conditions: str) -> object:
        profile = "random" if entrant.player.pilot is None else entrant.name
        return entrant.name, entrant.source.sha256(), _sample(profile, conditions)

    @kept_notices()
    def evaluate(
        self,
        policy: str,
        opponents: Sequence[str] | None = None,
        suite: str | None = None,
        **options: Any,
    ) -> Figures:
        contest = ContestOptions(**options).evaluation(policy, opponents, suite, (), None)
        for match in contest.matches:
            match.policy_chunk = LARGE_CHUNK
        runner = MatchRunner(contest.matches, self)
        runner.play(self._workers)
        results = contest.results(runner.outcomes())
        assert results is not None
        return results
