"""Calling a regulator for the games that have halted at an account."""

import numpy as np

from ..compiling.records import Indices, Records, blank, duplicate
from ..core.regulation import Audit, call_regulator
from .settings import Settings


class Auditor:
    def __init__(self, settings: Settings, count: int) -> None:
        assert settings.regulator is not None
        self._regulator, self._kernels = settings.regulator, settings.ruleset.kernels
        self.halted, self._audits = np.empty(count, np.int64), blank(Audit, count)

    def regulate(self, games: Records, logs: Records) -> Indices | None:
        """Take every account that is due, and return the credits moved, `[halted game, seat]`.

        If the regulator fails, no credit moves and the games stay halted.
        """
        due = self._kernels.audit(games, self.halted, self._audits)
        if not due:
            return None
        amounts = call_regulator(self._regulator, duplicate(self._audits[:due]))
        self._kernels.transfer(games, logs, self.halted, self._audits, amounts)
        return amounts
