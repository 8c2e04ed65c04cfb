"""A Stable-Baselines3 `.zip` as a policy. Loading one runs its pickles, so callers ask first."""

import inspect
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.save_util import load_from_zip_file

from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.interface import Interface
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.notices import notice

WRAP_ADVICE = "Write a policy that rescales them and asks the model, and name it as file.py:object"


class ArchivedPolicy:
    """Takes the legal action that a model of Stable-Baselines3 or sb3-contrib likes best."""

    def __init__(self, path: str, ruleset: Ruleset) -> None:
        if not zipfile.is_zipfile(user_path(path)):
            raise ValueError(f"{path} is not a whole zip file")
        # Other files that decide how it plays.
        self.files: list[Path] = []
        self._normalizer: Any = None
        # An LSTM's hidden and cell states, by game id.
        self._memory: dict[int, torch.Tensor] = {}
        try:
            data: Any
            data, parameters, _ = load_from_zip_file(user_path(path), device="cpu")
            seen, actions = data["observation_space"], data["action_space"]
            self._network = _network(data, parameters["policy"])
        except Exception as error:
            raise _unusable(f"load {path} as a Stable-Baselines3 model", error) from error
        self._takes_dict = isinstance(seen, spaces.Dict)
        interface = _interface_of(path, self._vector(seen), actions, ruleset)
        self.orders = interface is not ruleset
        if _was_rescaled(self._vector(data.get("_last_obs")), self._vector(seen), interface):
            self._find_statistics(path, data.get("_last_original_obs") is not None)
        try:
            vectors = np.zeros((1, interface.observation.size), np.float32)
            self(vectors, np.ones((1, actions.n), np.int8))
        except Exception as error:
            raise _unusable(f"play {path}, a {type(self._network).__name__}", error) from error

    def _vector(self, whole: Any) -> Any:
        return whole.get("observation") if self._takes_dict and whole is not None else whole

    def _find_statistics(self, path: str, had_vec_normalize: bool) -> None:
        places = _statistics_places(user_path(path))
        found = next((each for each in places if had_vec_normalize and each.is_file()), None)
        if found is None:
            advice = f"Save its VecNormalize as {places[0]}" if had_vec_normalize else WRAP_ADVICE
            raise ValueError(
                f"{path} was trained on rescaled observations, and would not play as trained on "
                f"plain ones. {advice}"
            )
        try:
            self._normalizer = pickle.loads(found.read_bytes())
        except Exception as error:
            raise _unusable(f"load {found} as a VecNormalize", error) from error
        self.files.append(found)
        notice(f"{path} was trained behind VecNormalize, so it plays with the statistics {found}")

    def __call__(
        self,
        observations: Floats,
        masks: Mask,
        game_ids: Indices | None = None,
        episode_starts: NDArray[np.bool_] | None = None,
    ) -> NDArray[np.intp]:
        seen: Any = observations
        if self._takes_dict:
            both = {"observation": observations, "action_mask": masks}
            seen = {key: both[key] for key in self._network.observation_space}
        if self._normalizer is not None:
            seen = self._normalizer.normalize_obs(seen)
        inputs, _ = self._network.obs_to_tensor(seen)
        with torch.no_grad():
            if not hasattr(self._network, "lstm_actor"):
                scores = _scores(self._network, inputs)
            elif game_ids is None or episode_starts is None:
                scores = self._recall(inputs, [-1] * len(masks), np.ones(len(masks), bool))
            else:
                scores = self._recall(inputs, game_ids.tolist(), episode_starts)
        return np.where(masks, scores.numpy(), -np.inf).argmax(axis=1)

    def _recall(self, inputs: Any, ids: list[int], starts: NDArray[np.bool_]) -> torch.Tensor:
        layers, _, width = self._network.lstm_hidden_state_shape
        blank = torch.zeros(2, layers, width)
        before = torch.stack([self._memory.get(each, blank) for each in ids], dim=2)
        choices, after = self._network.get_distribution(
            inputs, tuple(before), torch.tensor(starts, dtype=torch.float32)
        )
        rows = torch.stack(after).unbind(dim=2)
        self._memory |= {each: row.clone() for each, row in zip(ids, rows, strict=True)}
        return choices.distribution.logits


def _network(data: dict[str, Any], weights: Any) -> Any:
    kind, options = data["policy_class"], dict(data["policy_kwargs"])
    # ARS has no optimizer, and so takes no schedule.
    schedule = [] if "with_bias" in inspect.signature(kind).parameters else [_no_learning]
    network = kind(data["observation_space"], data["action_space"], *schedule, **options)
    network.load_state_dict(weights)
    network.set_training_mode(False)
    return network


def _scores(network: Any, inputs: Any) -> torch.Tensor:
    if hasattr(network, "q_net"):
        return network.q_net(inputs)
    if hasattr(network, "quantile_net"):
        return network.quantile_net(inputs).mean(dim=1)
    if hasattr(network, "get_distribution"):
        return network.get_distribution(inputs).distribution.logits
    return network.action_net(network.extract_features(inputs, network.features_extractor))


def _interface_of(path: str, vector: Any, actions: Any, ruleset: Ruleset) -> Interface:
    """Its spaces tell whether it plays by actions or by orders."""
    found = getattr(vector, "shape", None), getattr(actions, "n", "continuous")
    offered: list[Interface] = [ruleset, ruleset.in_orders] if ruleset.orders else [ruleset]
    wanted = {((each.observation.size,), len(each.action_names)): each for each in offered}
    if found not in wanted:
        have = (f"{each.env_id} has {shape} and {size}" for (shape, size), each in wanted.items())
        raise ValueError(
            f"{path} takes observations shaped {found[0]} and has {found[1]} actions, "
            f"but {', and '.join(have)}"
        )
    return wanted[found]


def _was_rescaled(last: Any, space: spaces.Box, interface: Interface) -> bool:
    """Whether the space, or the last observations trained on, cannot be the game's own."""
    if (space.low != 0).any() or (space.high != interface.observation.high).any():
        return True
    # The phase is one-hot, so each of ours holds an exact 1.
    return last is not None and bool((last < 0).any() or not (last == 1).any())


def _statistics_places(archive: Path) -> list[Path]:
    """Ours, `CheckpointCallback`'s, RL Zoo's, and the two names that SB3's docs use."""
    stem = archive.stem
    checkpoint = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", stem)
    names = [f"{stem}_vecnormalize", *[checkpoint] * (checkpoint != stem)]
    names += [f"{stem}/vecnormalize", "vecnormalize", "vec_normalize"]
    return [archive.parent / f"{name}.pkl" for name in names]


def _unusable(what: str, error: Exception) -> ValueError:
    return ValueError(f"cannot {what}: {type(error).__name__}: {error}")


def _no_learning(progress: float) -> float:
    return 0.0
