"""Several processes, on this machine and on loopback."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from gridfound_agents.training import trainer, workers
from gridfound_agents.training.team import Team
from training.helpers import NETWORKS, TINY, checkpoint, interrupt_at, scores, train
from waiting import PATIENCE


def test_portions_cover_a_range_once():
    for count in (0, 2, 7):
        assert [n for rank in range(3) for n in Team(rank, 3).portion(count)] == list(range(count))


@pytest.mark.skipif(sys.platform != "linux", reason="threads are listed in /proc")
def test_a_team_leaves_no_thread_that_could_abort_the_exit():
    script = """
import pathlib, torch
from gridfound_agents.training.team import joined
with joined(0, store=torch.distributed.HashStore(), rank=0, world_size=1):
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])
print([each.read_text() for each in pathlib.Path("/proc/self/task").glob("*/comm")])
"""
    names = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    threads = subprocess.check_output([sys.executable, "-c", script], env=names, timeout=PATIENCE)
    assert b"gloo" not in threads


def test_a_killed_worker_stops_the_run_and_one_process_finishes_it(tmp_path, monkeypatch, capsys):
    started, popen, advance = [], subprocess.Popen, trainer.Trainer.advance

    def start(*arguments, **named):
        started.append(popen(*arguments, **named))
        return started[-1]

    def advance_then_kill(learner):
        advance(learner)
        if learner.steps == 1536:
            started[-1].send_signal(signal.SIGKILL)
            started[-1].wait()

    monkeypatch.setattr(workers.subprocess, "Popen", start)
    monkeypatch.setattr(trainer.Trainer, "advance", advance_then_kill)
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
from gridfound_agents.training.trainer import Trainer

advance = Trainer.advance

def noted(learner):
    advance(learner)
    weights = b"".join(each.tobytes() for each in learner.model.tensors().values())
    shared = weights + learner.league.win_rates.tobytes() + learner.payments.charges.tobytes()
    with open("weights.txt", "a") as file, open("seeds.txt", "a") as seeds:
        print(learner.steps, hashlib.sha256(shared).hexdigest(), file=file)
        print(*learner._games._batches[0].lanes["seed"], file=seeds)

Trainer.advance = noted
sys.exit(main(["train", "--config", "tiny.toml", "--out", "run", "--resume", "--device", "cpu"]))
"""


@pytest.mark.skipif(os.name != "posix", reason="the loopback interface is found by its number")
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
    names = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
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
