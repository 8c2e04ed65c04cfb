"""Starting a run from the weights that its `init` names."""

import dataclasses

from gridfound_env.players.lookup import find_player, player_source
from gridfound_env.plumbing.imports import from_anywhere

from ..arena.conditions import held_out_met
from ..network.parcels import widened
from ..network.player import TrainedPolicy
from ..weights import Weights, network_address, read_weights, weights_file
from .checkpoint import Checkpoint, RunState
from .config import C


def with_initial_weights(config: C) -> tuple[C, Checkpoint]:
    """The config with those weights' network or width, and a checkpoint that holds them."""
    if not config.init:
        return config, Checkpoint({}, RunState())
    name, ours, met = config.where(config.init), config.made_for, []
    source = player_source(name, ours.ruleset)
    if source.path is not None and not source.is_code and source.path.exists():
        weights = read_weights(file := weights_file(source.path))
        met = sorted({*weights.training.get("met", ()), *held_out_met(file)})
    elif isinstance(policy := find_player(name, ours.ruleset).policy, TrainedPolicy):
        weights = Weights(policy.made_for, policy.tensors, policy.width, True, policy.potential)
    else:
        raise ValueError(f"init must be weights from `gridfound train`, and {config.init} is not")

    theirs, tensors = weights.made_for, weights.tensors
    if missing := set(theirs.additions) - set(ours.additions):
        raise ValueError(
            f"{config.init} was made for a game with {', '.join(missing)}: set that too"
        )
    if ours._replace(additions=theirs.additions).interface is not theirs.interface:
        made_for, game = theirs.interface.env_id, ours.interface.env_id
        raise ValueError(f"{config.init} was made for {made_for}, and this game is {game}")
    if ours.orders and theirs.additions != ours.additions:
        raise ValueError(f"{config.init} was made for a game without {ours.additions[-1]}")
    if weights.network is not None:
        network = config.network or network_address(weights.network, file, config.trust_code)
        config = dataclasses.replace(config, network=config.network or from_anywhere(network))
    elif config.network:
        raise ValueError(
            f"{config.init} is the built-in network, so {config.network} cannot start from it. "
            "Learn from it instead, as the teacher"
        )
    else:
        config = dataclasses.replace(config, width=weights.width)
        tensors = tensors if theirs.additions == ours.additions else widened(tensors, theirs, ours)
    start = {f"network/{key}": value for key, value in tensors.items()}
    if config.shaping and weights.potential and weights.potential.reward == config.shaped_reward:
        start["trend/values"] = weights.potential.trend
    return config, Checkpoint(start, RunState(met=met))
