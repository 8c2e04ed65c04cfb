"""Measure GRIDFOUND and its peers in one run, on the same cores, and print the table."""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
PEERS = ("connect_four", "hanabi", "backgammon", "catanatron")


class Row(NamedTuple):
    path: str
    ours: str
    against: str
    other: str
    target: str


VECTOR = "Vector env of 256, learner steps against three scripted founders"
SELF_PLAY = "`batch_env` of 256, decisions of four learners"
ROWS = [
    Row("AEC loop, random play", "aec", "PettingZoo `connect_four_v3`", "connect_four", "10×"),
    Row("the same", "aec", "OpenSpiel `hanabi`, with observation tensors", "hanabi", "2×"),
    Row(VECTOR, "vector_256", "Pgx `backgammon`, batch 1,024, jitted", "backgammon", "30×"),
    Row("the same", "vector_256", "a bare copy of its observations", "bare_copy", "0.1×"),
    Row("Four scripted founders, games", "scripted_games", "Catanatron", "catanatron", "250×"),
    Row("Vector env of 256, two threads", "vector_256_two_threads", "one", "vector_256", "1.7×"),
    Row("the same, of 2,560", "vector_2560_two_threads", "one", "vector_2560", "1.7×"),
    Row("Vector env of 2,560", "vector_2560", "256", "vector_256", "0.67×"),
    Row("`classic-standard`, vector env of 256", "classic", "GRIDFOUND", "vector_256", "0.33×"),
    Row(SELF_PLAY, "self_play", "the vector env", "vector_256", ""),
    Row("the same, `observe_idle=False`", "self_play_acting_only", "the same", "vector_256", ""),
]


class Runner:
    """One measurement in a process of its own, held to one core, or two for two threads."""

    def __init__(self, name: str, peers_python: str) -> None:
        python, script = (
            (peers_python, "peers.py") if name in PEERS else (sys.executable, "ours.py")
        )
        cores = 2 if name.endswith("two_threads") else 1
        self.name = name
        self._process = subprocess.Popen(
            [python, str(HERE / script), name],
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
    parser.add_argument("--peers-python", required=True, help="the Python that has the peers")
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each measurement a round")
    arguments = parser.parse_args()
    names = dict.fromkeys(name for row in ROWS for name in (row.ours, row.other))
    runners = [Runner(name, arguments.peers_python) for name in names]
    # Taking turns spreads any drift in the machine's speed over both sides.
    rounds = [[each.rate(arguments.seconds) for each in runners] for _ in range(arguments.rounds)]
    for runner in runners:
        runner.close()
    rates = dict(zip(names, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    print("| Our path | A second | Against | A second | Ratio | Target |")
    print("|---|--:|---|--:|--:|--:|")
    for row in ROWS:
        ours, other = rates[row.ours], rates[row.other]
        cells = (
            row.path,
            _round(ours),
            row.against,
            _round(other),
            f"{ours / other:.3g}×",
            row.target,
        )
        print("| " + " | ".join(cells) + " |")


def _round(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,g}" if rate < 1000 else f"{int(float(f'{rate:.3g}')):,}"


if __name__ == "__main__":
    main()
