"""Unmodified MaskablePPO and `MlpPolicy` on orders, with the plain `lead` reward and no wrapper."""

import argparse
import tempfile
import time
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from gridfound_agents.arena import evaluate
from gridfound_agents.vec_env import GridfoundVecEnv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--steps", type=float, default=3e6)
    parser.add_argument("--games", type=int, default=2000)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for seed in arguments.seeds:
        env, start = GridfoundVecEnv(128, orders=True, reward="lead"), time.process_time()
        model = MaskablePPO(
            "MlpPolicy",
            env,
            learning_rate=1e-3,
            n_steps=64,
            batch_size=1024,
            n_epochs=2,
            gamma=1.0,
            policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
            seed=seed,
        ).learn(int(arguments.steps))
        minutes = (time.process_time() - start) / 60
        with tempfile.TemporaryDirectory() as folder:
            model.save(archive := Path(folder, "model.zip"))
            won = evaluate(archive, games=arguments.games, trust_pickle=True)["win_rate"]
        print(f"seed {seed}: {won:.1%} at the mixed table, after {minutes:.1f} CPU-minutes")


if __name__ == "__main__":
    main()
