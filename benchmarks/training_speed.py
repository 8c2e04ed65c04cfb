"""The trainer's speed, beside a clone of an earlier release. Run it on a quiet machine.

speed    Steps a second of a preset's PPO once it is warm, on one core and with two workers. The
         first is also given as a share of what the core's matrix products allow for its network.
presets  Whole runs with two workers: the seconds from the command to its end, and the wins.

Each tree is run through its own `train.py`, in turn. The release always runs `quick`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from statistics import median

import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.flop_counter import FlopCounterMode

import gridfound_env
from gridfound_agents.arena import evaluate
from gridfound_agents.cli.options import count
from gridfound_agents.network.devices import fastest_dtype
from gridfound_agents.network.models import Model
from gridfound_agents.weights import load_policy

OURS = Path(__file__).resolve().parents[1]
ROWS = "speed", "presets"
ONLY_PPO = "imitation_steps=0", "evaluate_every=1e9", "checkpoint_every=1e9", "evaluation_games=4"
WARM_UP_ROLLOUTS = 4
PRODUCT_ROWS = 2048


def train(tree: Path, out: Path, *options: object) -> float:
    """Returns the seconds that the command took."""
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (tree, tree / "agents")))}
    if tree != OURS:
        paths["GRIDFOUND_CACHE_DIR"] = str(tree / "runs" / "kernels")
    command = [sys.executable, tree / "train.py", "--out", out, "--overwrite", "--device", "cpu"]
    began, command = time.perf_counter(), list(map(str, [*command, *options]))
    done = subprocess.run(command, cwd=out.parent, env=os.environ | paths, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - began


def steps_a_second(tree: Path, out: Path, steps: int, *options: object) -> float:
    """From the times in the run's log. Its last rollout ends with an evaluation."""
    train(tree, out, "--steps", steps, *(f"--set={key}" for key in ONLY_PPO), *options)
    log = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("train/value_loss")
    first, *_, last = [each for each in log if each.step < steps][WARM_UP_ROLLOUTS:]
    return float((last.step - first.step) / (last.wall_time - first.wall_time))


def ceiling(run: Path) -> float:
    """Steps a second if a step were only its network's products: one pass to act, one to learn."""
    policy, seen = load_policy(run), []
    batch = gridfound_env.batch_env(16, orders=policy.orders)
    step = batch.reset(seed=0)
    for _ in range(200):
        seen.append((step.observations[step.acting], step.masks[step.acting]))
        step = batch.step(batch.suggest("random"))
    model = Model(policy.made_for, policy.width)
    inputs = [torch.cat(each) for each in zip(*(model.inputs(*x) for x in seen), strict=True)]
    with FlopCounterMode(display=False) as counter:
        model(*inputs)
        logits, values, _ = model(*inputs)
        (logits.sum() + values.sum()).backward()
    dtype = fastest_dtype(torch.device("cpu"))
    left, right = (torch.rand(n, policy.width).to(dtype) for n in (PRODUCT_ROWS, policy.width))
    seconds = min(timeit.repeat(lambda: left @ right, number=50, repeat=20)) / 50
    rate = 2 * PRODUCT_ROWS * policy.width**2 / seconds
    a_step = counter.get_total_flops() / len(values)
    print(f"  products: {rate / 1e9:.0f} GFLOP/s, and {a_step / 1e6:.2f} MFLOP a step")
    return rate / a_step


def speed(release: Path | None, out: Path, presets: list[str], steps: int) -> None:
    theirs = release and steps_a_second(release, out, steps)
    if theirs:
        print(f"the release's quick: {theirs:,.0f} steps a second on one core")
    for preset in presets:
        one = steps_a_second(OURS, out, steps, "--config", preset)
        share = f"{one / ceiling(out):.0%} of what its products allow"
        two = steps_a_second(OURS, out, 2 * steps, "--config", preset, "--workers", 2)
        against = f"{one / theirs:.2f}× the release, " if theirs else ""
        print(f"{preset}: {one:,.0f} on one core ({against}{share})")
        print(f"{preset}: {two:,.0f} with two workers ({two / one:.2f}× one)", flush=True)


def whole_runs(runs: dict[str, tuple[Path, str]], out: Path, seeds: list[int], games: int) -> None:
    found: dict[str, list[tuple[float, ...]]] = {name: [] for name in runs}

    def report(name: str, seconds: float, mixed: float, veterans: float) -> None:
        wins = f"{mixed:.1%} at the mixed table, {veterans:.1%} against three veterans"
        print(f"{name}: {seconds:.0f} s, {wins}", flush=True)

    for seed in seeds:
        for name, (tree, preset) in runs.items():
            seconds = train(tree, out, "--config", preset, "--seed", seed, "--workers", 2)
            tables = None, ["veteran"] * 3
            wins = [evaluate(out, each, games=games, workers=2)["win_rate"] for each in tables]
            found[name].append((seconds, *wins))
            report(f"  {name}, seed {seed}", seconds, *wins)
    for name, rows in found.items():
        report(f"{name}, median", *map(median, zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--release", type=Path, metavar="PATH", help="a clone of that release")
    parser.add_argument("--presets", nargs="+", default=["orders", "quick"], help="this tree's")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--steps", type=count(100_000), default=700_000, help="in a timed run")
    parser.add_argument("--seeds", type=count(0), nargs="+", default=[1, 2, 3])
    parser.add_argument("--games", type=count(4), default=2000, help="at each table")
    given = parser.parse_args()
    release = given.release and given.release.resolve()
    if release and not (release / "train.py").is_file():
        parser.error(f"there is no train.py in {release}")
    torch.set_num_threads(1)
    print(f"This processor trains in {fastest_dtype(torch.device('cpu'))}")
    runs = {"the release's quick": (release, "quick")} if release else {}
    runs |= {preset: (OURS, preset) for preset in given.presets}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        # So that no timed run waits for its kernels.
        for tree, preset in runs.values():
            train(tree, out, "--config", preset, "--steps", 1000)
        if "speed" in given.rows:
            speed(release, out, given.presets, given.steps)
        if "presets" in given.rows:
            whole_runs(runs, out, given.seeds, given.games)


if __name__ == "__main__":
    main()
