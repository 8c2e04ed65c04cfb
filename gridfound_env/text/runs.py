"""A run of games, such as an evaluation, whose paid replies are kept until it has finished."""

import hashlib
import json
from collections.abc import Iterable

from ..compiling.cache import cache_folder
from ..players.protocols import Player
from .player import TextPlayer


class ResumableRun:
    """Unless it is finished, a later run with the same `plan`, which is JSON, gets its replies."""

    def __init__(self, players: Iterable[Player], plan: object) -> None:
        name, folder = hashlib.sha256(json.dumps(plan).encode()).hexdigest()[:16], cache_folder()
        self._file = folder and folder / "replies" / f"unfinished-{name}-v2.sqlite"
        first: dict[str, TextPlayer] = {}
        for player in (member for each in players for member in each.members):
            if isinstance(agent := player.agent, TextPlayer):
                agent.begin_run(self._file, first.setdefault(player.name, agent))

    def finish(self) -> None:
        if self._file:
            self._file.unlink(missing_ok=True)
