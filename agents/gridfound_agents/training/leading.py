"""The leading worker's part in the `train` command: begin or resume each run, in its folder."""

import dataclasses
from collections.abc import Callable
from typing import Any

import torch

from gridfound_env.players.lookup import find_player, player_source
from gridfound_env.plumbing.imports import from_anywhere
from gridfound_env.plumbing.stopping import uninterrupted

from ..network.parcels import widened
from ..network.player import TrainedPolicy
from ..weights import Weights, network_address, read_weights, weights_file
from .checkpoint import State, read_checkpoint
from .config import Config
from .folder import RunFolder
from .keeper import Keeper
from .run import Run
from .team import ALONE, Team

Film = Callable[..., object] | None


def begin(
    config: Config,
    folder: RunFolder,
    preset: dict[str, Any],
    overwrite: bool,
    team: Team,
    device: torch.device,
    film: Film,
) -> Run:
    """Nothing in the folder changes until all that the run needs has been found."""
    config, start = with_initial_weights(config)
    run = Run(config, team, device, start)
    with folder.claimed():
        keeper = Keeper(run, folder, film)
        with uninterrupted():
            RunFolder.start({folder: config}, preset, overwrite)
            _save_first(keeper, folder, start)
        keeper.lead()
    return run


def resume(config: Config, folder: RunFolder, team: Team, device: torch.device, film: Film) -> Run:
    with folder.claimed():
        start: State | Weights | None
        if folder.checkpoint.exists():
            start = read_checkpoint(folder.checkpoint, config)
        else:
            folder.require_untrained()
            config, start = with_initial_weights(config)
        run = Run(config, team, device, start)
        keeper = Keeper(run, folder, film)
        if not isinstance(start, State):
            _save_first(keeper, folder, start)
        keeper.lead()
    return run


def tried(config: Config, device: torch.device) -> Config:
    """The config as `begin` would store it, once a run has been made from it."""
    config, start = with_initial_weights(config)
    Run(config, ALONE, device, start).learner.close()
    return config


def _save_first(keeper: Keeper, folder: RunFolder, start: Weights | None) -> None:
    """From here on the run can be resumed, whatever becomes of the weights that it began with."""
    keeper.save()
    if start is not None:
        keeper.save_weights(folder.best)


def with_initial_weights(config: Config) -> tuple[Config, Weights | None]:
    """The weights that `init` names, and the config with their network or width."""
    if not config.init:
        return config, None
    name, ruleset = config.where(config.init), config.made_for.ruleset
    source = player_source(name, ruleset)
    if source.path is not None and not source.is_code and source.path.exists():
        file = weights_file(source.path)
        weights = read_weights(file)
    elif isinstance(policy := find_player(name, ruleset).policy, TrainedPolicy):
        weights = Weights(policy.made_for, policy.tensors, policy.greedy, policy.potential)
    else:
        raise ValueError(f"init must be weights from `gridfound train`, and {config.init} is not")
    theirs = weights.made_for.ruleset
    if theirs.plain is not ruleset.plain:
        raise ValueError(
            f"{config.init} was made for {theirs.env_id}, and this game is {ruleset.env_id}"
        )
    if missing := set(theirs.added) - set(ruleset.added):
        raise ValueError(
            f"{config.init} was made for a game with {', '.join(missing)}: set that too"
        )
    if weights.network is not None:
        network = config.network or from_anywhere(
            network_address(weights.network, file, config.trust_code)
        )
        return dataclasses.replace(config, network=network), weights
    if config.network:
        raise ValueError(
            f"{config.init} is the built-in network, so {config.network} cannot start from it. "
            "Learn from it instead, as the teacher"
        )
    trained = weights.as_trained()
    tensors = widened(trained, config.made_for)
    return dataclasses.replace(config, width=trained.width), weights._replace(tensors=tensors)
