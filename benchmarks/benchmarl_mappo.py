"""What examples/benchmarl_mappo.py learns, and the env's share of its CPU time."""

import argparse
import collections
import runpy
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from torchrl.envs import TransformedEnv

from gridfound_agents.arena import evaluate
from gridfound_agents.integrations.torchrl import GridfoundEnv

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "benchmarl_mappo.py"))
SECONDS = collections.Counter[str]()


def count_time(kind: type, method: str, part: str) -> None:
    plain = getattr(kind, method)

    def timed(*arguments: Any, **keywords: Any) -> Any:
        start = time.process_time()
        result = plain(*arguments, **keywords)
        SECONDS[part] += time.process_time() - start
        return result

    setattr(kind, method, timed)


def scores(path: Path, games: int) -> str:
    result = evaluate(EXAMPLE["load"](path), games=games, strict=True, workers=1)
    low, high = result["win_rate_ci"]
    wins = f"wins {result['win_rate']:.1%} ({low:.1%} to {high:.1%})"
    return f"{wins} at the mixed table, with a valuation of {result['mean_valuation']:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--frames", type=int, default=EXAMPLE["FRAMES"])
    parser.add_argument("--games", type=int, default=1000)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    count_time(GridfoundEnv, "_step", "ours")
    count_time(GridfoundEnv, "_reset", "ours")
    count_time(TransformedEnv, "step_and_maybe_reset", "stepping")
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            experiment, milestones = EXAMPLE["set_up"](seed, Path(folder), arguments.frames)
            print(f"seed {seed}, before: {scores(milestones.save('first'), arguments.games)}")
            SECONDS.clear()
            start = time.process_time()
            experiment.run()
            spent = time.process_time() - start
            print(f"seed {seed}, after: {scores(milestones.save('final'), arguments.games)}")
        print(
            f"seed {seed}: {milestones.steps:,} steps in {spent / 60:.1f} CPU-minutes. The env "
            f"took {SECONDS['ours'] / spent:.1%}, or {SECONDS['stepping'] / spent:.1%} with "
            "TorchRL's own work around each step",
            flush=True,
        )


if __name__ == "__main__":
    main()
