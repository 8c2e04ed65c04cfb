"""Weights files: a network's tensors, the game that they were made for, and how they are played."""

import math
from typing import Any

import numpy as np

from gridfound_env import __version__
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.plumbing.checks import choose, flag, whole
from gridfound_env.plumbing.files import PathLike, user_path

from .network.features import Features
from .network.player import TrainedPolicy, tensor_shapes
from .network.potential import SHARES, STAGES, Potential
from .tensor_files import read_tensors, write_tensors

BEST = "policy.safetensors"
MAX_BYTES = 64 * 2**20
MAX_WIDTH = 2048


def save_policy(path: PathLike, policy: TrainedPolicy, training: dict[str, Any]) -> None:
    """`training` says how the weights were made. It is there for people, and is never read."""
    about = {
        "env_id": policy.env_id,
        "charter": policy.charter,
        "greedy": policy.greedy,
        "width": policy.width,
        "release": __version__,
        "training": training,
    }
    tensors = dict(policy.tensors)
    if (potential := policy.potential) is not None:
        about["shaped_reward"] = potential.reward
        tensors |= {"shaping": np.array([potential.shaping]), "trend": potential.trend}
    write_tensors(path, "weights", tensors, about)


def load_policy(path: PathLike) -> TrainedPolicy:
    """The policy in a weights file, or a run folder's best one."""
    source = user_path(path)
    if source.is_dir():
        source /= BEST
    elif source.suffix.lower() == ".zip":
        raise ValueError(
            f"{source} looks like a Stable-Baselines3 model, and loading one can run any code. If "
            "you trust it, pass --trust-pickle to `gridfound evaluate`"
        )
    tensors, about = read_tensors(source, "weights", MAX_BYTES)
    try:
        charter = choose(about.get("charter"), CHARTERS, "charter")
        ruleset, width = ruleset_of(charter), whole(about.get("width"), "width", 2, MAX_WIDTH)
        if about.get("env_id") != ruleset.env_id:
            made_for = str(about.get("env_id"))[:40]
            raise ValueError(f"they were made for {made_for}, and this is {ruleset.env_id}")
        shapes, reward = tensor_shapes(Features(ruleset), width), None
        if "shaped_reward" in about:
            reward = choose(about["shaped_reward"], SHARES, "shaped reward")
            shapes |= {"shaping": (1,), "trend": (math.prod(STAGES),)}
        if shapes != {name: value.shape for name, value in tensors.items()}:
            raise ValueError(f"their tensors do not fit the network of {ruleset.env_id}")
        greedy = flag(about.get("greedy"), "greedy")
    except ValueError as error:
        raise ValueError(f"cannot use the weights {source}: {error}") from None
    # In float32, rounding varies enough with the batch's size to change a rare close choice.
    exact = {name: value.astype(np.float64) for name, value in tensors.items()}
    potential = (
        None if reward is None else Potential(exact.pop("shaping")[0], reward, exact.pop("trend"))
    )
    return TrainedPolicy(exact, charter, greedy, potential)
