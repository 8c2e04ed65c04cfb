"""Many games in arrays, stepped by one compiled call. Scripted seats never reach Python."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.records import Floats, Indices, Mask, Records, blank, duplicate
from ..core.board import SEATS
from ..core.interface import buffers, observe_rows
from ..core.turn import SILENT_LOG
from ..game.listening import Listener
from ..game.regulating import Auditor
from ..game.rollouts import suggest
from ..game.settings import Settings
from .kernel import HOLD, Lane, Restart, Watch, run_kernel
from .threads import ALONE, Share

ALL = slice(None)
# A `Watch` mode, and the flat buffers that it fills.
Watching = tuple[int, Floats, Mask]
_UNWATCHED = Watch.NOBODY.value, np.empty(0, np.float32), np.empty(0, np.int8)


class GameArrays:
    """`count` games. A row is one seat of one game, numbered `game * 4 + seat`.

    Nothing here checks its arguments.
    """

    # If this is set to a list for each game, what a regulator moves is added to it.
    transfers: list[list[list[int]]] | None = None

    def __init__(self, settings: Settings, count: int, games: Records | None = None) -> None:
        self.settings = settings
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
        self.listener: Listener | None = None
        self._highest_pilot = 0
        self._connect()

    def _connect(self) -> None:
        """Set all that is not pickled."""
        ruleset = self.settings.ruleset
        self.kernels = ruleset.kernels
        self._run = run_kernel(ruleset.piloting(self._highest_pilot), self.settings.orders)
        self.logs = SILENT_LOG if self.listener is None else self.listener.logs
        regulated = self.settings.regulator is not None
        self._auditor = Auditor(self.settings, len(self.games)) if regulated else None

    def expect_pilot(self, pilot: int) -> None:
        """Call this before a lane is given one of the ruleset's later profiles."""
        self._highest_pilot = max(pilot, self._highest_pilot)
        self._connect()

    def listen(self) -> Listener:
        """Keep a log of each game from now on. A deal empties it."""
        self.listener = self.listener or Listener(self.settings.ruleset, self.games)
        self._connect()
        return self.listener

    def queue(self, seeds: Iterable[int], which: Any = ALL) -> None:
        """Have the next `run` deal these seeds."""
        self.lanes["seed"][which] = np.fromiter(seeds, np.uint64).view(np.int64)
        self.lanes["restart"][which] = Restart.DEALS
        if self.listener is not None:
            self.logs["length"][which] = 0

    def run(
        self,
        reward: int,
        autoreset: int,
        watch: Watching = _UNWATCHED,
        dealing: Settings | None = None,
    ) -> int:
        """Take the actions in `chosen`, and play on until Python must decide or a game ends.

        Returns how many ended. New games are dealt under the rules of `dealing`, if given.
        """
        dealing = dealing or self.settings
        endings = self.run_share(reward, autoreset, watch, dealing)
        if self._auditor is not None:
            endings += self.regulate(reward, autoreset, watch, dealing)
        return endings

    def run_share(
        self,
        reward: int,
        autoreset: int,
        watch: Watching,
        dealing: Settings,
        share: Share = ALONE,
        resuming: bool = False,
    ) -> int:
        """One thread's part of `run`. When all have returned, `regulate` does the rest."""
        return self._run(
            self.games,
            self.lanes,
            self.logs,
            dealing.template,
            dealing.draws,
            self.chosen,
            reward,
            autoreset,
            self.rewards,
            self.ended,
            self.deciding,
            self.final_games,
            self.final_lanes,
            *watch,
            share,
            resuming,
        )

    def regulate(self, reward: int, autoreset: int, watch: Watching, dealing: Settings) -> int:
        endings = 0
        while self._auditor and (paid := self._auditor.regulate(self.games, self.logs)) is not None:
            if self.transfers is not None:
                for lane, credits in zip(self._auditor.halted, paid.tolist(), strict=False):
                    self.transfers[lane].append(credits)
            endings += self.run_share(reward, autoreset, watch, dealing, resuming=True)
        return endings

    def buffers(self, *shape: int) -> tuple[Floats, Mask]:
        return buffers(self.settings.interface, *shape)

    def observe(self, rows: Indices, final: bool = False) -> tuple[Floats, Mask]:
        return observe_rows(
            self.settings.interface, self.final_games if final else self.games, rows
        )

    def states(self, rows: Indices) -> Floats:
        """The critic's state, from each row's side."""
        interface = self.settings.interface
        vectors = np.empty((*rows.shape, interface.state.size), np.float32)
        interface.kernels.write_states(self.games, rows.ravel(), vectors.ravel())
        return vectors

    def suggest(self, rows: Indices, pilots: int | Indices) -> NDArray[np.int64]:
        return suggest(self.settings, self.games, rows, pilots)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("kernels", "_run", "logs", "_auditor"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Large arrays may come back as read-only maps of a file, as joblib's do.
        for name, value in state.items():
            setattr(self, name, np.array(value) if isinstance(value, np.ndarray) else value)
        # Unpickled arrays get new dtype objects, which Numba would look up slowly on every call.
        record, lane = self.settings.template.dtype, blank(Lane).dtype
        self.games, self.final_games = self.games.view(record), self.final_games.view(record)
        self.lanes, self.final_lanes = self.lanes.view(lane), self.final_lanes.view(lane)
        self._connect()
