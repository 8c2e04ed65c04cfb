"""Making room in the per-parcel network for the inputs that it clips."""

import torch
from torch import Tensor

from ..network.features import INPUT_LIMIT
from ..network.parcels import ParcelNetwork

# The share of an input's values, where it is not zero, that is brought within the limit.
IN_RANGE = 0.98


@torch.no_grad()
def rescale(network: ParcelNetwork, observations: Tensor, masks: Tensor) -> None:
    """Shrink the inputs that are clipped, and keep the first layers' answers as near as can be.

    A bid or an offer is zero in most decisions, so its spread says little of its range.
    """
    summaries = network.summaries(observations, masks)
    standard = (summaries - network.mean) * network.gain
    reach = standard.abs().where(summaries != 0, torch.nan).nanquantile(IN_RANGE, dim=0)
    shrink = (INPUT_LIMIT / reach.nan_to_num()).clamp(max=1)
    old, new = (each.clamp(-INPUT_LIMIT, INPUT_LIMIT) for each in (standard, standard * shrink))
    slope = ((old * new).sum(0) / new.square().sum(0)).where(shrink < 1, 1)
    network.gain.mul_(shrink)
    for name in ("actor_1", "critic_1"):
        network.get_parameter(f"{name}.weight").mul_(slope)
