"""Many games in arrays, stepped by one compiled call. Scripted seats never reach Python."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.records import Floats, Indices, Mask, Records, blank, duplicate
from ..core.board import SEATS
from ..core.turn import SILENT_LOG
from ..game.settings import Settings
from .crew import ALONE, Member
from .kernel import HOLD, Autoreset, Lane, Watch

# Nothing is written to a log that is not listening, so one serves every game and thread.
ALL = slice(None)
# A `Watch` mode, and the flat buffers that it fills.
Watching = tuple[int, Floats, Mask]
_UNWATCHED = Watch.NOBODY.value, np.empty(0, np.float32), np.empty(0, np.int8)


class GameArrays:
    """`count` games. A row is one seat of one game, numbered `game * 4 + seat`.

    Nothing here checks its arguments.
    """

    def __init__(self, settings: Settings, count: int, games: Records | None = None) -> None:
        self.settings = settings
        self.kernels = settings.ruleset.kernels
        self.games = duplicate(settings.template, count) if games is None else games
        self.lanes = blank(Lane, count)
        # Each lane's latest finished game.
        self.final_games = blank(settings.ruleset.record, count)
        self.final_lanes = blank(Lane, count)
        # What `run` reads and writes. Callers copy what they keep.
        self.chosen = np.full((count, SEATS), HOLD, np.int64)
        self.rewards = np.zeros((count, SEATS), np.float32)
        self.ended = np.zeros(count, bool)
        self.deciding = np.zeros((count, SEATS), bool)

    def queue(self, seeds: Iterable[int], which: Any = ALL) -> None:
        """Have the next `run` deal these seeds."""
        self.lanes["seed"][which] = np.fromiter(seeds, np.uint64).view(np.int64)
        self.lanes["restart"][which] = 1

    def run(
        self, reward: int, autoreset: int, watch: Watching = _UNWATCHED, member: Member = ALONE
    ) -> int:
        """Take the actions in `chosen`, and play on until Python must decide or a game ends."""
        return self.kernels.run(
            self.games,
            self.lanes,
            SILENT_LOG,
            self.settings.template,
            self.chosen,
            reward,
            autoreset,
            self.rewards,
            self.ended,
            self.deciding,
            self.final_games,
            self.final_lanes,
            *watch,
            member,
        )

    def buffers(self, *shape: int) -> tuple[Floats, Mask]:
        ruleset = self.settings.ruleset
        vectors = np.empty((*shape, ruleset.observation.size), np.float32)
        return vectors, np.empty((*shape, len(ruleset.action_names)), np.int8)

    def observe(self, rows: Indices, final: bool = False) -> tuple[Floats, Mask]:
        vectors, masks = self.buffers(*rows.shape)
        games = self.final_games if final else self.games
        self.kernels.observe(games, rows.ravel(), vectors.ravel(), masks.ravel())
        return vectors, masks

    def states(self) -> Floats:
        vectors = np.empty((len(self.games), self.settings.ruleset.state.size), np.float32)
        self.kernels.write_states(self.games, vectors.ravel())
        return vectors

    def suggest(self, rows: Indices, pilots: int | Indices) -> NDArray[np.int64]:
        advice, each = np.empty(rows.shape, np.int64), np.full(rows.shape, pilots, np.int64)
        self.kernels.suggest(self.games, rows.ravel(), each.ravel(), advice.ravel())
        return advice

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "kernels"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib and Ray unpickle arrays as read-only views, which compiled code cannot take.
        arrays = {
            key: np.array(each) for key, each in state.items() if isinstance(each, np.ndarray)
        }
        vars(self).update(state | arrays, kernels=state["settings"].ruleset.kernels)
        # Unpickled arrays get new dtype objects, which Numba would look up slowly on every call.
        record, lane = self.settings.template.dtype, blank(Lane).dtype
        self.games, self.final_games = self.games.view(record), self.final_games.view(record)
        self.lanes, self.final_lanes = self.lanes.view(lane), self.final_lanes.view(lane)


def play_out(settings: Settings, games: Records, pilots: Indices) -> Records:
    """Finish `games` in place with scripted pilots, `[game, seat]`, and return their accounts."""
    lanes = GameArrays(settings, len(games), games)
    lanes.lanes["pilots"] = pilots
    lanes.run(settings.reward, Autoreset.OFF.value)
    return lanes.lanes["account"]
