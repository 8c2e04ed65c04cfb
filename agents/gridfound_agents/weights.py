"""Weights files: a network's tensors, the game that they were made for, and how they are played."""

import dataclasses
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridfound_env import __version__
from gridfound_env.game.rulesets import CHARTERS, ruleset_of
from gridfound_env.plumbing.checks import choose, flag, whole
from gridfound_env.plumbing.documents import from_stored
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.files import PathLike, real_path, user_path
from gridfound_env.plumbing.imports import CODE_IS_TRUSTED
from gridfound_env.plumbing.names import RUN_WEIGHTS, StoredName

from .network.made_for import MadeFor
from .network.pay import Pay
from .network.player import TrainedPolicy, default_network
from .network.potential import SHARES, STAGES, Potential
from .network.tensor_files import Tensors, read_tensors, write_tensors

if TYPE_CHECKING:
    from .network.playing import NetworkPolicy

MAX_BYTES, MAX_WEIGHTS = 64 * 2**20, 16_000_000
MAX_WIDTH = 2048
MILESTONES = "milestones"
# It keeps the names of a user's tensors apart from the potential's.
_OWN = "network/"
OTHER_MODELS = (
    "Weights are what `gridfound train` writes. To play another model, write a policy that loads "
    "it, and name that as file.py:object"
)


class Weights(NamedTuple):
    """What a weights file holds. Reading one imports nothing."""

    made_for: MadeFor
    tensors: Tensors
    width: int  # of a default network
    greedy: bool
    potential: Potential | None = None
    network: StoredName | None = None  # a user's class, in place of the default network
    training: Mapping[str, Any] = {}  # how they were made, which has no effect on their play
    pay: Pay | None = None  # what search aims at

    def as_trained(self) -> TrainedPolicy:
        parts = self.made_for, self.tensors, self.width, self.greedy, self.potential, self.pay
        return TrainedPolicy(*parts)


def require_storable(tensors: Tensors) -> None:
    if (count := sum(each.size for each in tensors.values())) > MAX_WEIGHTS:
        raise ValueError(f"the network has {count:,} weights, and a file holds {MAX_WEIGHTS:,}")


def write_weights(path: PathLike, weights: Weights) -> None:
    about = {
        "env_id": weights.made_for.interface.env_id,
        "charter": weights.made_for.charter,
        "greedy": weights.greedy,
        "release": __version__,
        "training": weights.training,
    }
    if weights.made_for.additions:
        about["additions"] = weights.made_for.additions
    if weights.made_for.orders:
        about["orders"] = True
    if weights.pay:
        about["pay"] = dataclasses.asdict(weights.pay)
    if weights.network:
        about["network"] = weights.network.as_data()
        tensors = {_OWN + name: value for name, value in weights.tensors.items()}
    else:
        about["width"], tensors = weights.width, dict(weights.tensors)
    if (potential := weights.potential) is not None:
        about["shaped_reward"] = potential.reward
        tensors |= {"shaping": np.array([potential.shaping]), "trend": potential.trend}
    write_tensors(path, "weights", tensors, about)


def load_policy(path: PathLike, trust_code: bool = False) -> "TrainedPolicy | NetworkPolicy":
    """The policy in a weights file, or a run folder's best one.

    The weights of a user's network name its class, which only `trust_code` lets them import.
    """
    source = weights_file(path)
    weights = read_weights(source)
    if weights.network is None:
        return weights.as_trained()
    address = network_address(weights.network, source, trust_code)
    with needs("train"):
        from .network.models import UserModel
        from .network.playing import NetworkPolicy

    model = UserModel(weights.made_for, weights.network.name, address)
    try:
        model.load(weights.tensors)
    except ValueError as error:
        raise ValueError(f"cannot use the weights {source}: {error}") from None
    return NetworkPolicy(model, weights.greedy, weights.potential, weights.pay)


def network_address(network: StoredName, source: Path, trust_code: bool) -> str:
    """Where to import the class that the weights in `source` name."""
    if not (trust_code or CODE_IS_TRUSTED.get()):
        where = f" from {network.path}" if network.path else ""
        raise ValueError(
            f"the weights {source} are for the network {network.name}, and using them runs its "
            f"code{where}. If you trust it, pass --trust-code (in Python, trust_code=True)"
        )
    return network.recall(real_path(source).parent)


def weights_file(path: PathLike) -> Path:
    source = user_path(path)
    if source.suffix.lower() == ".zip" and not source.is_dir():
        raise ValueError(
            f"{source} looks like a Stable-Baselines3 model, and loading one can run any code. If "
            "you trust it, pass --trust-pickle to `gridfound evaluate`"
        )
    if (source / "seeds.json").is_file() and not (source / RUN_WEIGHTS).exists():
        raise ValueError(f"{source} holds a run for each seed: name one of {source}/seed-*")
    if (latest := source / "latest.safetensors").is_file() and not (source / RUN_WEIGHTS).exists():
        raise ValueError(f"{source} has no best weights before its first evaluation: name {latest}")
    return source / RUN_WEIGHTS if source.is_dir() else source


def milestone(run: PathLike, steps: int) -> Path:
    """Where a run with `milestone_every` keeps its weights of that step."""
    return user_path(run) / MILESTONES / f"{steps}.safetensors"


def read_weights(source: Path) -> Weights:
    try:
        tensors, about = read_tensors(source, "weights", MAX_BYTES)
    except ValueError as error:
        raise ValueError(f"{error}. {OTHER_MODELS}") from None
    try:
        return _checked(tensors, about)
    except ValueError as error:
        raise ValueError(f"cannot use the weights {source}: {error}") from None


def _checked(tensors: Tensors, about: dict[str, Any]) -> Weights:
    made_for = _made_for(about)
    network = StoredName.from_data(about["network"]) if "network" in about else None
    width = 0
    if network is None:
        width = whole(about.get("width"), "width", 2, MAX_WIDTH)
        shapes = default_network(made_for).shapes(made_for, width)
        if not all(np.isfinite(value).all() for value in tensors.values()):
            raise ValueError("they hold numbers that are not finite")
    else:
        shapes = {name: tensors[name].shape for name in tensors if name.startswith(_OWN)}
    reward = None
    if "shaped_reward" in about:
        reward = choose(about["shaped_reward"], SHARES, "shaped reward")
        shapes |= {"shaping": (1,), "trend": (math.prod(STAGES),)}
    if shapes != {name: value.shape for name, value in tensors.items()}:
        raise ValueError(f"their tensors do not fit the network of {made_for.interface.env_id}")
    # In float32, rounding varies enough with the batch's size to change a rare close choice.
    exact = {name: value.astype(np.float64) for name, value in tensors.items()}
    potential = (
        None if reward is None else Potential(exact.pop("shaping")[0], reward, exact.pop("trend"))
    )
    own = {name.removeprefix(_OWN): value for name, value in exact.items()}
    greedy, training = flag(about.get("greedy"), "greedy"), about.get("training", {})
    pay = from_stored(about["pay"], Pay) if "pay" in about else None
    return Weights(made_for, own, width, greedy, potential, network, training, pay)


def _made_for(about: dict[str, Any]) -> MadeFor:
    charter = choose(about.get("charter"), CHARTERS, "charter")
    offered, listed = (
        [each.name for each in ruleset_of(charter).additions],
        about.get("additions", []),
    )
    if not isinstance(listed, list):
        raise ValueError("their additions are not a list")
    additions = tuple(choose(each, offered, "addition") for each in listed)
    made_for = MadeFor(charter, additions, flag(about.get("orders", False), "orders"))
    if about.get("env_id") != (env_id := made_for.interface.env_id):
        stated = str(about.get("env_id"))[:40]
        raise ValueError(f"they were made for {stated}, and this is {env_id}")
    return made_for
