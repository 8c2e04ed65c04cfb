"""A BenchMARL task over the TorchRL environment, and its trained actors as players."""

import dataclasses
import functools
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.chance import mix
from gridfound_env.district.orders.questions import QUESTIONS_A_QUARTER
from gridfound_env.plumbing.checks import signed_seed, whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, replacing, user_path

with needs("benchmarl"):
    import torch
    from benchmarl.algorithms import MappoConfig
    from benchmarl.environments import TaskClass
    from benchmarl.experiment import Callback, ExperimentConfig
    from benchmarl.models.common import ModelConfig
    from tensordict import TensorDict, TensorDictBase
    from torchrl.data import Composite, Unbounded
    from torchrl.envs import EnvBase, RewardSum, Transform

    from .torchrl import GROUP, GridfoundEnv

_LOSS = f"loss_{GROUP}"
# What comes before the model's own names, in the losses of PPO and SAC, IQL, and QMIX and VDN.
_POLICY_PREFIX = re.compile(r"(actor|value|local_value)_network_params\.(module\.\d+\.)*")


class GridfoundTask(TaskClass):
    """The game in orders. `config` is the `seats` and settings of a `GridfoundEnv`."""

    def __init__(self, name: str, config: dict[str, Any] | None = None) -> None:
        super().__init__(name, config)
        if "orders" in self.config:
            raise ValueError("this task is always played in orders: leave that setting out")

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], EnvBase]:
        self._seed = seed
        return functools.partial(GridfoundEnv, num_envs, seed=seed, device=device, **self.config)

    def get_reward_sum_transform(self, env: EnvBase) -> Transform:
        # Both envs get the same seed, and this is all that BenchMARL gives to training's alone.
        return _TrainingDeals(self._seed)

    def max_steps(self, env: EnvBase) -> int:
        """Enough to finish any game, since each step asks some agent a question."""
        settings = env.settings
        rules = {**settings.ruleset.overridable.charters[settings.charter], **settings.rules}
        return int(np.max(rules["quarters"])) * QUESTIONS_A_QUARTER * len(env.group_map[GROUP])

    def group_map(self, env: EnvBase) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: EnvBase) -> Composite:
        return _group_spec(env, "observation")

    def action_mask_spec(self, env: EnvBase) -> Composite:
        return _group_spec(env, "action_mask")

    def state_spec(self, env: EnvBase) -> Composite:
        return Composite(state=env.full_observation_spec_unbatched["state"])

    def action_spec(self, env: EnvBase) -> Composite:
        return env.full_action_spec_unbatched

    def info_spec(self, env: EnvBase) -> None:
        return None

    def supports_continuous_actions(self) -> bool:
        return False

    def supports_discrete_actions(self) -> bool:
        return True

    def has_render(self, env: EnvBase) -> bool:
        return False

    @staticmethod
    def env_name() -> str:
        return "gridfound"

    @staticmethod
    def log_info(batch: TensorDictBase) -> dict[str, float]:
        """Means over the games that ended. Under a zero-sum reward, self-play's return is 0."""
        last, ended = batch["next"], batch["next", "done"][..., 0]
        keys = {"valuation": (GROUP, "valuation"), "won": (GROUP, "won"), "certified": "certified"}
        means = {f"collection/{x}": last[key][ended].float().mean() for x, key in keys.items()}
        return {name: mean.item() for name, mean in means.items() if ended.any()}


def _group_spec(env: EnvBase, key: str) -> Composite:
    group = env.full_observation_spec_unbatched[GROUP]
    return Composite({GROUP: Composite({key: group[key]}, shape=group.shape)})


class _TrainingDeals(RewardSum):
    """A `RewardSum` that reseeds the env before each reset, from a count that checkpoints keep.

    So training never deals evaluation's games, and a restored run goes on to new ones.
    """

    def __init__(self, seed: int | None) -> None:
        super().__init__(reset_keys=["_reset"])
        self._seed = signed_seed(seed)
        self.register_buffer("resets", torch.tensor(0))

    def _reset_env_preprocess(self, tensordict: TensorDictBase) -> TensorDictBase:
        self.parent.set_seed(mix(self._seed, int(self.resets.add_(1))) % 2**64, static_seed=True)
        return tensordict


def experiment_config(**changes: Any) -> ExperimentConfig:
    """BenchMARL's defaults, with those replaced that do not suit this game."""
    ours = {
        "gamma": 1.0,
        "lr": 2e-3,
        "on_policy_n_envs_per_worker": 125,
        "on_policy_collected_frames_per_batch": 2000,
        "on_policy_minibatch_size": 250,
        "on_policy_n_minibatch_iters": 1,
        # A frame of four agents is about 30 kB, so its default of a million would not fit.
        "off_policy_memory_size": 50_000,
        "loggers": ["csv"],
        "checkpoint_at_end": True,
        "exclude_buffer_from_checkpoint": True,
    }
    return dataclasses.replace(ExperimentConfig.get_from_yaml(), **ours | changes)


def mappo_config(**changes: Any) -> MappoConfig:
    """BenchMARL's, with a critic for each agent: its shared one gives four rivals one value."""
    ours = {"share_param_critic": False, "entropy_coef": 0.003}
    return dataclasses.replace(MappoConfig.get_from_yaml(), **ours | changes)


class Milestones(Callback):
    """Saves the weights as `folder/STEPS.pt`, after the update that passes each `every` steps.

    A step is one decision by one agent, as on the track. BenchMARL's frames are not.
    """

    def __init__(self, folder: PathLike, every: int = 1_000_000) -> None:
        super().__init__()
        self._folder, self._every = user_path(folder), whole(every, "every", 1, 2**63)
        self._before = self.steps = 0

    def save(self, name: object) -> Path:
        """Write the present weights as `folder/NAME.pt`."""
        path = self._folder / f"{name}.pt"
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            torch.save({_LOSS: self.experiment.losses[GROUP].state_dict()}, draft)
        return path

    def on_setup(self) -> None:
        if self.experiment.config.restore_file is None and any(self._folder.glob("*.pt")):
            raise ValueError(f"{self._folder} holds another run's weights: name a new folder")

    def on_batch_collected(self, batch: TensorDictBase) -> None:
        self._before, self.steps = self.steps, self.steps + int(batch[GROUP, "acting"].sum())

    def on_train_end(self, training_td: TensorDictBase, group: str) -> None:
        for point in range(self._before // self._every + 1, self.steps // self._every + 1):
            self.save(point * self._every)

    def on_state_dict(self, state_dict: dict[str, Any]) -> None:
        state_dict["gridfound_steps"] = self.steps

    def on_load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.steps = state_dict["gridfound_steps"]


class CheckpointPolicy:
    """The greedy policy in a checkpoint or a milestone, as a player. Only tensors are read.

    `task` and `model` are the experiment's. Its agents must share a policy that has no memory.
    """

    orders = True

    def __init__(self, path: PathLike, task: GridfoundTask, model: ModelConfig) -> None:
        if model.is_rnn:
            raise ValueError("a recurrent model cannot be played from its checkpoint")
        env = GridfoundEnv(1, **task.config | {"seats": [None, "random", "random", "random"]})
        self.additions = env.settings.ruleset.added
        logits = Composite(logits=Unbounded(len(env.settings.interface.action_names))).expand(1)
        self._model = model.get_model(
            input_spec=task.observation_spec(env),
            output_spec=Composite({GROUP: logits}),
            agent_group=GROUP,
            input_has_agent_dim=True,
            n_agents=1,
            centralised=False,
            share_params=True,
            device="cpu",
            action_spec=task.action_spec(env),
        ).eval()
        own, stored = self._model.state_dict(), _policy_tensors(path)
        if _shapes(stored) != _shapes(own):
            raise ValueError(
                f"the policy in {path} does not fit this task and model. Give those of its "
                "experiment, which must have had share_policy_params=True"
            )
        self._model.load_state_dict(own | stored)

    @torch.no_grad()
    def __call__(self, observations: Floats, masks: Mask) -> Indices:
        seen = TensorDict({"observation": torch.tensor(observations)[:, None]}, [len(masks), 1])
        logits = self._model(TensorDict({GROUP: seen}, [len(masks)]))[GROUP, "logits"][:, 0]
        return np.where(masks, logits.numpy(), -np.inf).argmax(1)


def _policy_tensors(path: PathLike) -> dict[str, Any]:
    try:
        loss = torch.load(user_path(path), "cpu", weights_only=True).get(_LOSS).items()
    except (pickle.UnpicklingError, EOFError, RuntimeError, LookupError, AttributeError):
        raise ValueError(f"{path} is not a checkpoint of this task, of tensors alone") from None
    found = ((_POLICY_PREFIX.match(name), value) for name, value in loss if torch.is_tensor(value))
    return {prefix.string[prefix.end() :]: value for prefix, value in found if prefix}


def _shapes(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value.shape for name, value in values.items() if torch.is_tensor(value)}
