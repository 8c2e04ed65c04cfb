"""The native batch as a TorchRL environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridfound_env import Game
from gridfound_env.batch.kernel import HOLD, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Floats
from gridfound_env.core.board import SEATS
from gridfound_env.envs import common
from gridfound_env.envs.guard import Guard
from gridfound_env.game.settings import Settings
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import MAX_SEED, whole
from gridfound_env.plumbing.extras import needs

from ..shaping import Shaper

with needs("torchrl"):
    import torch
    from tensordict import TensorDict, TensorDictBase
    from torchrl.data import Binary, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase

GROUP = "founder"


class GridfoundEnv(EnvBase):
    """`num_games` games, in orders by default. Each None in `seats` is an agent of the group.

    A table with other players is turned by each game's seed, so that the agents sit everywhere.
    `shaping` weighs a potential for the reward, as in `Shaper`.
    """

    def __init__(
        self,
        num_games: int,
        seats: Sequence[PlayerLike | None] = (None,) * SEATS,
        *,
        seed: int | None = None,
        device: Any = "cpu",
        orders: bool = True,
        shaping: float = 0.0,
        **settings: Any,
    ) -> None:
        count = whole(num_games, "the number of games", 1, common.MAX_GAMES)
        super().__init__(device=device, batch_size=[count])
        self.settings = Settings(orders=orders, **settings)
        self._batch, self._guard = SeatedBatch(self.settings, count, seats), Guard()
        self._places = [place for place, player in enumerate(seats) if player is None]
        if not self._places:
            raise ValueError("every seat has a player: give None for each one that learns")
        self._batch.lanes["rotates"] = len(self._places) < SEATS
        self.group_map = {GROUP: [f"{GROUP}_{place}" for place in self._places]}
        reward = settings.get("reward", "wealth")
        self._potential = Shaper(reward, shaping).potential if shaping else None
        self._potentials: Any = 0
        self._is_dealt = False
        self._set_specs(count, len(self._places))
        self._set_seed(seed)

    def _set_specs(self, games: int, agents: int) -> None:
        def specs(group: dict[str, Any], **shared: Any) -> Composite:
            each = Composite(group).expand(agents)
            return Composite({GROUP: each, **shared}, device=self.device).expand(games)

        def flags(*names: str) -> dict[str, Any]:
            return {name: Binary(1, dtype=torch.bool) for name in names}

        interface = self.settings.interface
        actions = len(interface.action_names)
        seen = {
            "observation": Unbounded(interface.observation.size),
            "action_mask": Binary(actions, dtype=torch.bool),
            "valuation": Unbounded(1),
            **flags("acting", "won"),
        }
        self.observation_spec = specs(
            seen, state=Unbounded(interface.state.size), **flags("certified")
        )
        self.action_spec = specs({"action": Categorical(actions)})
        self.reward_spec = specs({"reward": Unbounded(1)})
        self.done_spec = Composite(flags("done", "terminated"), device=self.device).expand(games)

    def _set_seed(self, seed: int | None) -> None:
        self._deals = np.random.default_rng(
            None if seed is None else whole(seed, "seed", 0, MAX_SEED)
        )

    def _reset(self, tensordict: TensorDictBase | None = None) -> TensorDictBase:
        which = self._flagged(tensordict, "_reset")
        with self._guard:
            if not which.all():
                self._require_games()
            # `gridfound evaluate` never uses a seed with the top bit set.
            seeds = self._deals.integers(2**63, 2**64, which.sum(), np.uint64)
            self._guard.clear()
            self._guard.attempt(self._batch.reset, seeds, which)
            self._is_dealt = True
            return self._observe()

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        with self._guard:
            self._require_games()
            batch, rows = self._batch, self._rows()
            given = tensordict[GROUP, "action"].numpy(force=True)
            actions = common.checked_actions(self.settings.interface, given, rows.shape)
            acting = batch.deciding.take(rows) & self._flagged(tensordict, "_step")[:, None]
            batch.require_legal(rows[acting], actions[acting])
            batch.chosen[:] = HOLD
            batch.chosen.put(rows[acting], actions[acting])
            self._guard.attempt(batch.step, Autoreset.OFF.value)
            return self._observe(batch.rewards.take(rows))

    def _require_games(self) -> None:
        if not self._is_dealt:
            raise RuntimeError(common.NOT_RESET)
        self._guard.require_whole()

    def _flagged(self, tensordict: TensorDictBase | None, key: str) -> Any:
        """The games that TorchRL's `_reset` or `_step` picks. Without the key, all."""
        flags = None if tensordict is None else tensordict.get(key, None)
        return np.ones(self.batch_size, bool) if flags is None else flags.numpy(force=True).ravel()

    def _rows(self) -> Any:
        """Where each agent of each game sits, as `game * 4 + seat`."""
        first = self._batch.first_seats()[:, None]
        return np.arange(len(first))[:, None] * SEATS + (first + self._places) % SEATS

    def _observe(self, rewards: Floats | None = None) -> TensorDictBase:
        batch, rows = self._batch, self._rows()
        vectors, masks = batch.observe(rows)
        account, seats = batch.lanes["account"], rows % SEATS
        standing, over = account["standing"], account["over"][:, None] != 0
        columns = {
            "acting": batch.deciding.take(rows),
            "valuation": np.take_along_axis(standing["valuation"], seats, 1).astype(np.float32),
            "won": over & (standing["leader"][:, None] == seats),
        }
        before = self._potentials
        if self._potential:
            layout = self.settings.interface.observation
            potentials = self._potential(layout, vectors.reshape(-1, layout.size))
            self._potentials = np.where(over, 0, potentials.reshape(rows.shape))
        if rewards is not None:
            columns["reward"] = (rewards + (self._potentials - before)).astype(np.float32)
        group = {name: column[..., None] for name, column in columns.items()}
        group |= {"observation": vectors, "action_mask": masks.view(bool)}
        seen = {
            GROUP: TensorDict(group, rows.shape, self.device),
            "state": batch.states(rows[:, 0].copy()),
            "certified": standing["certified"][:, None] != 0,
            "done": over,
            "terminated": over.copy(),
        }
        return TensorDict(seen, self.batch_size, self.device)

    def rand_action(self, tensordict: TensorDictBase | None = None) -> TensorDictBase:
        """A legal action for each agent, where TorchRL's own would ignore the mask."""
        self._require_games()
        masks = torch.from_numpy(self._batch.observe(self._rows())[1])
        drawn = self.full_action_spec.zero()
        drawn[GROUP, "action"] = torch.rand(masks.shape).where(masks != 0, -1).argmax(-1)
        return drawn if tensordict is None else tensordict.update(drawn)

    def game(self, index: int) -> Game:
        """One of the live games."""
        self._require_games()
        return self._batch.game(common.game_index(index, len(self._batch.games)))

    def close(self, *, raise_if_closed: bool = True) -> None:
        self._batch.close()
        super().close(raise_if_closed=raise_if_closed)
