"""The per-parcel network in NumPy, so that its weights play on the base install."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Floats, Mask

from .features import INPUT_LIMIT, PARCEL_ACTIONS, Features, Inputs, features_of
from .made_for import MadeFor
from .tensor_files import Tensors

TORCH_MODULE = "gridfound_agents.network.parcels:ParcelNetwork"
PARCEL_WIDTH = 32


def layer_sizes(features: Features, width: int) -> dict[str, tuple[int, int]]:
    """Each linear layer's inputs and outputs."""
    return {
        "actor_1": (features.summary_size, width),
        "actor_2": (width, width),
        "logits": (width, features.actions),
        "query": (width, 2 * PARCEL_WIDTH),
        "parcel": (features.parcel_size, PARCEL_WIDTH),
        "critic_1": (features.summary_size, width),
        "critic_2": (width, width // 2),
        "value": (width // 2, 1),
    }


def shapes(made_for: MadeFor, width: int) -> dict[str, tuple[int, ...]]:
    features = features_of(made_for)
    found: dict[str, tuple[int, ...]] = dict.fromkeys(("mean", "gain"), (features.summary_size,))
    for name, (inputs, outputs) in layer_sizes(features, width).items():
        found |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    return found


def logits(made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> NDArray[Any]:
    summaries, picking, parcels = _inputs(made_for, tensors, seen, masks)
    hidden = _trunk(tensors, "actor", summaries)
    found = linear(tensors, "logits", hidden)
    if len(picking):
        query = linear(tensors, "query", hidden[picking])
        rows = linear(tensors, "parcel", parcels.reshape(-1, parcels.shape[2]))
        rows = rows.reshape(len(picking), -1, PARCEL_WIDTH)
        rows += query[:, None, :PARCEL_WIDTH]
        scores = np.maximum(rows, 0, out=rows) @ query[:, PARCEL_WIDTH:, None]
        found[picking, PARCEL_ACTIONS] += scores[..., 0]
    return found


def values(made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> NDArray[Any]:
    summaries = _inputs(made_for, tensors, seen, masks).summaries
    return linear(tensors, "value", _trunk(tensors, "critic", summaries))[:, 0]


def linear(tensors: Tensors, name: str, inputs: NDArray[Any]) -> NDArray[Any]:
    result = inputs @ tensors[f"{name}.weight"].T
    result += tensors[f"{name}.bias"]
    return result


def _inputs(made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> Inputs:
    inputs = features_of(made_for)(seen, masks)
    standard = (inputs.summaries - tensors["mean"]) * tensors["gain"]
    return inputs._replace(summaries=standard.clip(-INPUT_LIMIT, INPUT_LIMIT))


def _trunk(tensors: Tensors, name: str, hidden: NDArray[Any]) -> NDArray[Any]:
    for layer in (f"{name}_1", f"{name}_2"):
        hidden = np.maximum(linear(tensors, layer, hidden), 0)
    return hidden
