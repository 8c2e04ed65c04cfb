import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from gridfound_agents.learn import ProcessGroup, launch
from gridfound_agents.learn.group import joined
from gridfound_agents.runs import Run
from runs.helpers import NETWORKS, TINY, checkpoint, interrupt_at, scores, train
from waiting import PATIENCE


def test_portions_cover_a_range_once():
    for count in (0, 2, 7):
        portions = [ProcessGroup(rank, 3).portion(count) for rank in range(3)]
        assert [number for each in portions for number in each] == list(range(count))


@pytest.mark.skipif(sys.platform != "linux", reason="threads are listed in /proc")
def test_a_group_leaves_no_thread_that_could_abort_the_exit():
    def threads():
        return "".join(each.read_text() for each in Path("/proc/self/task").glob("*/comm"))

    with joined(torch.distributed.HashStore(), ProcessGroup(), hostname="127.0.0.1"):
        assert "gloo" in threads()
    assert "gloo" not in threads()


def test_a_machine_whose_name_means_loopback_to_itself_is_reached_as_others_reach_it():
    assert launch.outward(["127.0.1.1", "127.0.1.1", "192.0.2.7"]) == "192.0.2.7"
    assert launch.outward(["127.0.0.1"]) == "127.0.0.1"


def test_a_killed_worker_stops_the_run_and_one_process_finishes_it(tmp_path, monkeypatch, capsys):
    record = Run.record

    def record_then_kill(run, steps, figures):
        record(run, steps, figures)
        if run.steps == 1536:
            (worker,) = set(multiprocessing.active_children()) - others
            os.kill(worker.pid, signal.SIGKILL)
            worker.join()

    others = set(multiprocessing.active_children())
    monkeypatch.setattr(Run, "record", record_then_kill)
    # Workers on one machine talk on loopback, whatever this names.
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "no-such-card")
    assert train(tmp_path, "--workers", 2, "--set", "checkpoint_every=1e9") == 2
    printed = capsys.readouterr()
    assert "worker 1 was killed by SIGKILL" in printed.err
    assert "Saved at step 1,536" in printed.out
    assert train(tmp_path, "--resume") == 0
    assert [row["steps"] for row in scores(tmp_path / "run")] == ["1024", "4096"]


def test_a_workers_own_error_is_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LEADER", str(os.getpid()))
    assert train(tmp_path, "--workers", 2, "--reward", f"{NETWORKS}:only_for_the_leader") == 2
    error = capsys.readouterr().err
    assert "worker 1 failed" in error and "must return finite numbers" in error


def test_more_workers_than_games_are_refused(tmp_path, capsys):
    assert train(tmp_path, "--workers", 17) == 2
    assert "allows at most 16 workers" in capsys.readouterr().err


# Each node notes its weights at every update, and the seeds that it is playing.
NODE = """
import hashlib, sys
from gridfound_agents.cli import main
from gridfound_agents.runs import Run

record = Run.record

def noted(run, steps, figures):
    record(run, steps, figures)
    shared = b"".join(each.tobytes() for each in run.checkpoint().tensors.values())
    with open("weights.txt", "a") as file, open("seeds.txt", "a") as seeds:
        print(run.steps, hashlib.sha256(shared).hexdigest(), file=file)
        print(*run._games.batches[0].lanes["seed"], file=seeds)

Run.record = noted
sys.exit(main(["train", "--config", "tiny.toml", "--out", "run", "--resume", "--device", "cpu"]))
"""


def test_two_torchrun_nodes_resume_one_processs_run_and_keep_in_step(tmp_path, monkeypatch):
    config = "exploiters = 0.25\nexploiter_steps = 512\ncertified_target = 0.9\n" + TINY
    nodes = [tmp_path / "first", tmp_path / "second"]
    for folder in nodes:
        folder.mkdir()
        (folder / "node.py").write_text(NODE)
        (folder / "tiny.toml").write_text(config)
    interrupt_at(monkeypatch, 1024)
    assert train(nodes[0], config=config) == 130

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", "--local-addr=127.0.0.1"]
    names = {name: value for name, value in os.environ.items() if name != "GLOO_SOCKET_IFNAME"}
    started = [
        subprocess.Popen([*command, f"--node-rank={rank}", "node.py"], cwd=folder, env=names)
        for rank, folder in enumerate(nodes)
    ]
    try:
        assert [each.wait(PATIENCE) for each in started] == [0, 0]
    finally:
        for each in started:
            each.terminate()

    def noted(name):
        return [Path(folder, name).read_text().split() for folder in nodes]

    assert checkpoint(nodes[0] / "run")[1]["steps"] == 4096
    assert not (nodes[1] / "run").exists()
    ours, theirs = noted("weights.txt")
    # The exploiter's one update, and the learner's six.
    assert ours == theirs and len(set(ours[1::2])) == 7
    assert not set.intersection(*map(set, noted("seeds.txt")))
