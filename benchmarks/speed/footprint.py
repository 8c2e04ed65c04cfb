"""Measure start-up time, the size of a game, and memory over a long run."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from typing import Any

import gymnasium

from gridfound_env.core.pilots import RANDOM
from gridfound_env.game.rulesets import CHARTERS
from gridfound_env.game.settings import Settings

FIRST_STEPS = {
    "AEC env": "e = gridfound_env.env(); e.reset(); e.last(); e.step(0)",
    "vector env": "e = gymnasium.make_vec('Gridfound-v0', 2); e.reset(); e.step([0, 0])",
}
GAMES = 1024


def seconds_to_run(code: str, cache: str, clone: str | None) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", f"import gymnasium, gridfound_env; {code}"],
        # Python keeps its bytecode, as in any ordinary install, even if this shell says not to.
        env=os.environ | {"GRIDFOUND_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""},
        cwd=clone,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - start


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def report_memory(steps: int) -> None:
    env: Any = gymnasium.make_vec("Gridfound-v0", num_envs=GAMES)
    env.reset(seed=0)
    learner, peaks = env.unwrapped._learner, []
    for _ in range(10):
        for _ in range(-(-steps // (10 * GAMES))):
            env.step(learner.batch.suggest(learner.rows(), RANDOM))
        peaks.append(peak_megabytes())
    print(f"Peak memory: {peaks[0]:.1f} MB after a tenth of {steps:,} steps, then {peaks[-1]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=float, default=1e8, help="for the memory run; 0 skips it")
    parser.add_argument("--no-start-up", action="store_true", help="skip the two cold compiles")
    parser.add_argument("--release", help="a clone of an earlier release, to start in turn")
    arguments = parser.parse_args()
    for charter in CHARTERS:
        print(f"A {charter} game: {Settings(charter=charter).template.itemsize:,} bytes")
    for name, code in {} if arguments.no_start_up else FIRST_STEPS.items():
        for clone in [None, arguments.release] if arguments.release else [None]:
            with tempfile.TemporaryDirectory() as cache:
                cold, warm = (seconds_to_run(code, cache, clone) for _ in range(2))
            whose = "The release's first" if clone else "First"
            print(f"{whose} step of the {name}: {cold:.1f} s the first time, then {warm:.2f} s")
    if arguments.steps:
        report_memory(int(arguments.steps))


if __name__ == "__main__":
    main()
