"""BenchMARL's MAPPO, by self-play in orders.

pip install ".[benchmarl]"
python examples/benchmarl_mappo.py --seed 0
gridfound evaluate --policy examples/benchmarl_mappo.py:load:runs/benchmarl/0/final.pt
"""

import argparse
from pathlib import Path

import torch
from benchmarl.experiment import Experiment
from benchmarl.models import MlpConfig

from gridfound_agents.integrations.benchmarl import (
    CheckpointPolicy,
    GridfoundTask,
    Milestones,
    experiment_config,
    mappo_config,
)

TASK = GridfoundTask("self_play", {"reward": "lead", "shaping": 0.8, "strict": True})
MODEL = MlpConfig([128], torch.nn.Linear, torch.nn.ReLU)
FRAMES = 300_000


def load(path):
    """A checkpoint or a milestone, as a player."""
    return CheckpointPolicy(path, TASK, MODEL)


def set_up(seed, folder, frames=FRAMES):
    folder.mkdir(parents=True, exist_ok=True)
    # Its own evaluation would give the four agents' mean lead, which is always 0.
    config = experiment_config(max_n_frames=frames, save_folder=str(folder), evaluation=False)
    milestones = Milestones(folder)
    return Experiment(TASK, mappo_config(), MODEL, seed, config, callbacks=[milestones]), milestones


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--frames", type=int, default=FRAMES)
    arguments = parser.parse_args()
    folder = Path("runs/benchmarl", str(arguments.seed))
    experiment, milestones = set_up(arguments.seed, folder, arguments.frames)
    experiment.run()
    print(f"{milestones.save('final')} has learned from {milestones.steps:,} steps")


if __name__ == "__main__":
    main()
