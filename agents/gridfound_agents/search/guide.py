"""The network that guides a search: its orders, its critic, and what it was paid for."""

import functools
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Floats, Indices, Mask, Records
from gridfound_env.core.board import SEATS
from gridfound_env.core.interface import Interface
from gridfound_env.core.rewards import (
    CERTIFIED_DISTRICT,
    CERTIFIED_RUNNER_UP,
    CREDITS_PER_POINT,
    Reward,
)
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import player_source
from gridfound_env.plumbing.files import PathLike

from ..network.pay import SAFE_RELIABILITY, Pay
from ..network.player import GamePolicy, TrainedPolicy, drawn
from ..network.potential import SHARES
from ..weights import load_policy
from .compiled import CompiledNetwork

Values = NDArray[np.float64]
# A shipped name, a run folder, a weights file, or what `load_policy` returns.
Network = PathLike | GamePolicy
_WANTED = "a network that plays orders: pioneer, or weights from `gridfound train --config orders`"


class Guide:
    def __init__(self, network: Network) -> None:
        path = os.fspath(network) if isinstance(network, str | os.PathLike) else None
        self.name = name = type(network).__name__ if path is None else path
        self.policy: Any = network if path is None else _loaded(path)
        if not isinstance(self.policy, GamePolicy):
            raise ValueError(f"{name} has no weights, and this needs {_WANTED}")
        if not self.policy.orders:
            raise ValueError(f"{name} plays by actions, and this needs {_WANTED}")
        policy: Any = self.policy
        if not isinstance(policy, TrainedPolicy) and policy.model.memory_size:
            raise ValueError(f"{name} has a memory, and what it would hold for a rival is hidden")
        self.pay: Pay = policy.pay or Pay()
        if self.pay.reward not in Reward.labels():
            raise ValueError(
                f"{name} was paid by the function {self.pay.reward}, and search can aim only at "
                f"the rewards {', '.join(Reward.labels())}"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Guide, (self.policy,), {"name": self.name}

    @functools.cached_property
    def _compiled(self) -> CompiledNetwork | None:
        return CompiledNetwork(self.policy) if isinstance(self.policy, TrainedPolicy) else None

    def interface(self, settings: Settings) -> Interface:
        """What the network is shown at a table with these settings."""
        return settings.ruleset.with_additions(self.policy.additions).in_orders

    def priors(self, seen: Floats, masks: Mask) -> Values:
        """Each order's log-probability, rounded so that a tie stays one in any batch."""
        odds = self.policy.explain(seen, masks)[0]
        return np.where(masks, np.log(odds + 1e-12).round(4), -np.inf)

    def decide(self, seen: Floats, masks: Mask, draws: Values | None) -> tuple[Indices, Any]:
        """Each row's order, drawn or else the likeliest, and its value less `potential`."""
        if self._compiled is not None:
            return self._compiled(seen, masks, draws)
        odds, values = self.policy.explain(seen, masks)
        return odds.argmax(axis=1) if draws is None else drawn(odds, draws), values

    def potential(self, seen: Floats) -> Any:
        policy = self.policy
        if self._compiled is None or policy.potential is None:
            return 0
        return policy.potential(policy.made_for.interface.observation, seen)

    def earned(
        self, charter: str, standings: Records, seats: Indices, ended: bool, settled: Any = 0
    ) -> Values:
        """All that these seats have been paid, but for a constant, in games that stand so.

        Their shortages beyond the `settled` ones are charged as at the present reliability.
        """
        pay, games = self.pay, np.arange(len(seats))
        places = (np.arange(SEATS) - seats[:, None]) % SEATS
        shares = np.array(SHARES.get(pay.reward, [0] * SEATS))[places]
        earned = (standings["valuation"] * shares).sum(axis=1) / CREDITS_PER_POINT
        # In a charter that it never met, it expects the charges of those that it did.
        charges = list(pay.shortage_charge.values()) or [0.0]
        charge = pay.shortage_charge.get(charter, sum(charges) / len(charges))
        is_charged = standings["reliability"] <= pay.danger_line
        earned -= charge * (settled + (standings["shortages"][games, seats] - settled) * is_charged)
        earned -= pay.grid_bonus * np.maximum(SAFE_RELIABILITY - standings["reliability"], 0)
        if ended:
            won, certified = standings["leader"] == seats, standings["certified"]
            earned += won * (pay.win_bonus + pay.certified_win_bonus * certified)
            earned += {
                "win": won,
                "charter": certified * np.where(won, 1, CERTIFIED_RUNNER_UP),
                "district": certified * CERTIFIED_DISTRICT,
            }.get(pay.reward, 0)
        return earned


def _loaded(name: str) -> GamePolicy | None:
    """Only weights are read, since a name in a user's file must not choose code to run."""
    source = player_source(name)
    if source.path is None or source.is_code or source.around:
        return None
    if not source.path.exists():
        raise ValueError(f"there is no player, weights file or run folder called {name}")
    return load_policy(source.path)
