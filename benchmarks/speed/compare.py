"""Measure GRIDFOUND beside its peers or an earlier release, in one run on the same cores."""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
PEERS = {
    "connect_four": "PettingZoo `connect_four_v3`",
    "hanabi": "OpenSpiel `hanabi`, with observation tensors",
    "envpool_backgammon": "EnvPool `Backgammon-v1`, 256, one thread",
    "envpool_connect_four": "EnvPool `ConnectFour-v1`, the same",
    "pgx_backgammon": "Pgx `backgammon`, batch 1,024, jitted",
    "pgx_connect_four": "Pgx `connect_four`, the same",
    "catanatron": "Catanatron",
}


class Row(NamedTuple):
    path: str
    ours: str
    other: str
    against: str = ""  # a peer has its own words


VECTOR = "Vector env of 256, learner steps against three scripted founders"
ROWS = [
    Row("AEC loop, random play", "aec", "connect_four"),
    Row("the same", "aec", "hanabi"),
    Row(VECTOR, "vector_256", "envpool_backgammon"),
    Row("the same", "vector_256", "envpool_connect_four"),
    Row("the same", "vector_256", "pgx_backgammon"),
    Row("the same", "vector_256", "pgx_connect_four"),
    Row("the same", "vector_256", "bare_copy", "a bare copy of its observations"),
    Row("Four scripted founders, games", "scripted_games", "catanatron"),
    Row("Vector env of 256, two threads", "vector_256_two_threads", "vector_256", "one"),
    Row("the same, of 2,560", "vector_2560_two_threads", "vector_2560", "one"),
    Row("Vector env of 2,560", "vector_2560", "vector_256", "256"),
    Row("`classic-standard`, vector env of 256", "classic", "vector_256", "GRIDFOUND"),
    Row(
        "`batch_env` of 256, four learners' decisions", "self_play", "vector_256", "the vector env"
    ),
    Row("the same, `observe_idle=False`", "self_play_acting_only", "vector_256", "the same"),
    Row("Vector env of 256, with a regulator", "regulated", "vector_256", "without"),
    Row("Vector env of 256, games with treaties", "treaty_games", "vector_games", "without"),
]
# What 1.0 measured too.
RELEASED = list(dict.fromkeys(row.ours for row in ROWS[:-2]))


class Runner:
    """One measurement in a process of its own, held to one core, or two for two threads."""

    def __init__(self, name: str, python: str, script: Path, clone: Path | None = None) -> None:
        cores = 2 if name.endswith("two_threads") else 1
        self.name = name
        self._process = subprocess.Popen(
            [python, str(script), name],
            env=os.environ | ({"PYTHONPATH": str(clone)} if clone else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: hold_to_cores(cores),
        )
        self._read()

    def _read(self) -> str:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            sys.exit(f"the measurement {self.name} failed")
        return line

    def rate(self, seconds: float) -> float:
        print(seconds, file=self._process.stdin, flush=True)
        return float(self._read())

    def close(self) -> None:
        self._process.communicate()


def hold_to_cores(count: int) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", help="the Python that has the peers")
    parser.add_argument("--release", type=Path, help="a clone of an earlier release")
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each measurement a round")
    given = parser.parse_args()
    rows = [row for row in ROWS if given.peers_python or row.other not in PEERS]
    runners = {}
    for name in dict.fromkeys([*RELEASED, *(x for row in rows for x in (row.ours, row.other))]):
        python, script = (
            (given.peers_python, "peers") if name in PEERS else (sys.executable, "ours")
        )
        runners[name] = Runner(name, python, HERE / f"{script}.py")
        if given.release and name in RELEASED:
            clone = given.release.resolve()
            script = clone / "benchmarks/speed/ours.py"
            runners[f"released {name}"] = Runner(name, python, script, clone)
    # Taking turns spreads any drift in the machine's speed over both sides.
    rounds = [[each.rate(given.seconds) for each in runners.values()] for _ in range(given.rounds)]
    for runner in runners.values():
        runner.close()
    rates = dict(zip(runners, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    if given.release:
        rows += [Row(f"`{name}`", name, f"released {name}", "the release") for name in RELEASED]
    print("| Our path | A second | Against | A second | Ratio |\n|---|--:|---|--:|--:|")
    for row in rows:
        ours, other, against = rates[row.ours], rates[row.other], row.against or PEERS[row.other]
        print(
            f"| {row.path} | {_round(ours)} | {against} | {_round(other)} | {ours / other:.3g}× |"
        )


def _round(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,g}" if rate < 1000 else f"{int(float(f'{rate:.3g}')):,}"


if __name__ == "__main__":
    main()
