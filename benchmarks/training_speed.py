"""The trainer's speed, as ratios to a clone of an earlier release. Run it on a quiet machine.

one-core     Steps a second of a preset's PPO stage, once it is warm
two-workers  The same with `--workers 2`, against this tree's one process
seventy      Seconds from the command until the preset wins 70% at the mixed table

Each tree is run through its own `train.py`, in turn. The release always runs its default preset.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gridfound_agents.arena import evaluate
from gridfound_agents.cli.options import count

OURS = Path(__file__).resolve().parents[1]
ROWS = "one-core", "two-workers", "seventy"
ONLY_PPO = "imitation_steps=0", "evaluate_every=1e9", "checkpoint_every=1e9", "evaluation_games=4"
WARM_UP_ROLLOUTS = 4
TARGET = 0.7


def start(tree: Path, out: Path, *options: object) -> "subprocess.Popen[bytes]":
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (tree, tree / "agents")))}
    if tree != OURS:
        paths["GRIDFOUND_CACHE_DIR"] = str(tree / "runs" / "kernels")
    command = [sys.executable, tree / "train.py", "--out", out, "--overwrite", "--device", "cpu"]
    return subprocess.Popen(
        list(map(str, [*command, *options])),
        cwd=out.parent,
        env=os.environ | paths,
        stdout=subprocess.DEVNULL,
    )


def finish(training: "subprocess.Popen[bytes]") -> None:
    if training.wait():
        sys.exit(f"training ended with status {training.returncode}")


def steps_a_second(tree: Path, out: Path, steps: int, *options: object) -> float:
    """From the times in the run's log. Its last rollout ends with an evaluation."""
    finish(start(tree, out, "--steps", steps, *(f"--set={key}" for key in ONLY_PPO), *options))
    log = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("train/value_loss")
    first, *_, last = [each for each in log if each.step < steps][WARM_UP_ROLLOUTS:]
    return float((last.step - first.step) / (last.wall_time - first.wall_time))


def checkpoints(tree: Path, out: Path, *options: object) -> Iterator[tuple[float, Path]]:
    """A copy of each of a run's latest weights, and the seconds that it took to get there."""
    shutil.rmtree(out, ignore_errors=True)
    began, latest, seen = time.time(), out / "latest.safetensors", 0.0
    training, is_running = start(tree, out, *options), True
    while is_running:
        time.sleep(0.1)
        is_running = training.poll() is None
        if latest.exists() and (written := latest.stat().st_mtime) != seen:
            seen = written
            yield written - began, Path(shutil.copy(latest, out / f"{written}.safetensors"))
    finish(training)


def seconds_to_target(tree: Path, out: Path, seed: int, games: int, *options: object) -> float:
    """Until the checkpoint from which on it wins enough. A run that never does counts whole."""
    *earlier, (seconds, last) = checkpoints(tree, out, "--seed", seed, *options)
    final = evaluate(last, games=games)["win_rate"]
    while final >= TARGET and earlier:
        sooner, weights = earlier.pop()
        if evaluate(weights, games=games)["win_rate"] < TARGET:
            break
        seconds = sooner
    name, missed = "this tree" if tree == OURS else "the release", " (missed)" * (final < TARGET)
    print(f"  {name}, seed {seed}: {seconds:.1f} s{missed}, and {final:.1%} at the end", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--release", type=Path, metavar="PATH", help="a clone of that release")
    parser.add_argument("--config", default="quick", metavar="PRESET", help="this tree's")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--steps", type=count(100_000), default=500_000, help="in a timed run")
    parser.add_argument("--seeds", type=count(), default=3, help="for seventy")
    parser.add_argument("--games", type=count(4), default=1000, help="for each of its checkpoints")
    parser.add_argument("--workers", type=count(), default=2, help="this tree's, for seventy")
    given = parser.parse_args()
    release, preset = given.release and given.release.resolve(), f"--config={given.config}"
    if release and not (release / "train.py").is_file():
        parser.error(f"there is no train.py in {release}")

    def report(row: str, unit: str, ours: float, theirs: float | None) -> None:
        ratio = f", against {theirs:,.0f}: {ours / theirs:.2f}×" if theirs else ""
        print(f"{row}: {ours:,.0f} {unit}{ratio}", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        # This also compiles each tree's kernels, so that no later run waits for them.
        theirs = release and steps_a_second(release, out, given.steps)
        ours = steps_a_second(OURS, out, given.steps, preset)
        if "one-core" in given.rows:
            report("one-core", "steps a second", ours, theirs)
        if "two-workers" in given.rows:
            two = steps_a_second(OURS, out, 2 * given.steps, preset, "--workers", 2)
            report("two-workers", "steps a second", two, ours)
        if "seventy" in given.rows:
            before, now = [], []
            for seed in range(given.seeds):
                if release:
                    before.append(seconds_to_target(release, out, seed, given.games))
                workers = f"--workers={given.workers}"
                now.append(seconds_to_target(OURS, out, seed, given.games, preset, workers))
            report("seventy", "seconds", mean(now), release and mean(before))


if __name__ == "__main__":
    main()
