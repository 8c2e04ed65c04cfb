"""The Gymnasium environment: one learner against three opponents."""

from collections.abc import Sequence
from typing import Any

from ..batch.kernel import Autoreset
from ..game.moves import action_number
from ..game.settings import Settings
from ..players.protocols import PlayerLike
from . import common
from .lane import LaneEnv
from .learner import LearnerBatch
from .screen import Screen


class GridfoundEnv(LaneEnv):
    def __init__(
        self,
        opponents: Sequence[PlayerLike] | PlayerLike | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
        mask_in: str = "observation",
        **settings: Any,
    ) -> None:
        learner = LearnerBatch(1, opponents, seat, 1, Settings(**settings))
        super().__init__(learner, 0, Screen(render_mode), common.mask_places(mask_in))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        learner = self._learner
        seat, lanes = self.seat, learner.batch.lanes
        if not learner.batch.deciding[0, seat] and lanes["account"]["over"][0]:
            raise RuntimeError("the game is over: call reset()")
        step = learner.step([action_number(learner.interface, action)], Autoreset.OFF.value)
        if ended := bool(step.ended[0]):
            info = learner.final_info(seat)
        else:
            info = {"seat": seat, "illegal_actions": int(lanes["illegal"][0, seat])}
        observation, info = self._seen(step.vectors, step.masks, info)
        return observation, float(step.rewards[0]), ended, False, info

    def close(self) -> None:
        self._learner.close()
        super().close()
