"""Training steps a second: our trainer against stock MaskablePPO, in one process on one thread.

Every row plays the mixed table with the `quick` preset's games, rollout, batch and epochs. Times
are CPU time, and cover collection and updates.
"""

import argparse
import time
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from gridfound_agents.cli.options import count
from gridfound_agents.config import find_config, read_config
from gridfound_agents.training.config import Config, make_config
from gridfound_agents.training.league import League, opponent_tables
from gridfound_agents.training.ppo import LeaguePPO
from gridfound_agents.vec_env import GridfoundVecEnv, ParcelPolicy

WARM_UP_ROLLOUTS = 2


def stock(config: Config, policy: Any, games: VecEnv, **more: Any) -> MaskablePPO:
    sizes = {"n_steps": config.rollout // config.games, "batch_size": config.batch}
    return MaskablePPO(policy, games, n_epochs=config.epochs, device="cpu", seed=0, **sizes, **more)


def dummy(config: Config) -> VecEnv:
    return DummyVecEnv([lambda: gymnasium.make("Gridfound-v0", mask_in="info")] * config.games)


def ours(config: Config, dtype: torch.dtype | None = None) -> MaskablePPO:
    model = LeaguePPO(config, League(config, opponent_tables(config)), torch.device("cpu"), dtype)
    model.deal()
    return model


def rate(model: MaskablePPO, rollout: int, rollouts: int) -> float:
    model.learn(WARM_UP_ROLLOUTS * rollout)
    start = time.process_time()
    model.learn(rollouts * rollout, reset_num_timesteps=False)
    return rollouts * rollout / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rollouts", type=count(), default=8, help="timed, in each row")
    rollouts = parser.parse_args().rollouts
    torch.set_num_threads(1)
    preset = read_config(find_config("quick", "preset"), "preset")
    config = make_config(preset, {"imitation_steps": 0, "opponents": "mixed"})
    wide = {"policy_kwargs": {"width": config.width}}
    trainers = {
        "stock, DummyVecEnv, MlpPolicy": lambda: stock(config, "MlpPolicy", dummy(config)),
        "stock, DummyVecEnv, ParcelPolicy": lambda: stock(
            config, ParcelPolicy, dummy(config), **wide
        ),
        "stock, GridfoundVecEnv, MlpPolicy": lambda: stock(
            config, "MlpPolicy", GridfoundVecEnv(config.games)
        ),
        "gridfound train, held to float32": lambda: ours(config, torch.float32),
        "gridfound train": lambda: ours(config),
    }
    rates = [rate(make(), config.rollout, rollouts) for make in trainers.values()]
    print(f"{'':36}{'steps/s':>8}  over the first  over the second")
    for name, each in zip(trainers, rates, strict=True):
        print(f"{name:36}{each:8,.0f}{each / rates[0]:15.1f}×{each / rates[1]:16.1f}×")


if __name__ == "__main__":
    main()
