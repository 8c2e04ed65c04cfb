"""A Stable-Baselines3 `.zip` as a policy. Loading one runs its pickles, so callers ask first."""

import zipfile
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.save_util import load_from_zip_file

from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.plumbing.files import user_path


class ArchivedPolicy:
    """Takes the legal action that a PPO, MaskablePPO, A2C or DQN model likes best."""

    def __init__(self, path: str, ruleset: Ruleset) -> None:
        if not zipfile.is_zipfile(user_path(path)):
            raise ValueError(f"{path} is not a whole zip file")
        try:
            data: Any
            data, parameters, _ = load_from_zip_file(user_path(path), device="cpu")
            spaces = data["observation_space"], data["action_space"]
            self.network = data["policy_class"](*spaces, _no_learning, **data["policy_kwargs"])
            self.network.load_state_dict(parameters["policy"])
        except Exception as error:
            raise ValueError(
                f"cannot load {path} as a Stable-Baselines3 model: {type(error).__name__}: {error}"
            ) from error
        self.network.set_training_mode(False)
        self.takes_dict = spaces[0].shape is None
        vector = spaces[0].get("observation") if self.takes_dict else spaces[0]
        found = getattr(vector, "shape", None), getattr(spaces[1], "n", None)
        wanted = (ruleset.observation.size,), len(ruleset.action_names)
        if found != wanted:
            raise ValueError(
                f"{path} takes observations shaped {found[0]} and has {found[1]} actions, "
                f"but {ruleset.env_id} has {wanted[0]} and {wanted[1]}"
            )

    def __call__(self, observations: Floats, masks: Mask) -> NDArray[np.intp]:
        seen = {"observation": observations, "action_mask": masks}
        inputs, _ = self.network.obs_to_tensor(seen if self.takes_dict else observations)
        with torch.no_grad():
            if hasattr(self.network, "q_net"):
                scores = self.network.q_net(inputs)
            else:
                scores = self.network.get_distribution(inputs).distribution.logits
        return np.where(masks, scores.numpy(), -np.inf).argmax(axis=1)


def _no_learning(progress: float) -> float:
    return 0.0
