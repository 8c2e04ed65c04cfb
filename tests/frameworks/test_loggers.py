"""The real W&B and MLflow, offline, hold what a run logged, by either way that the docs give."""

import csv
import re
import runpy
import shutil
import struct
import sys
from json import loads
from pathlib import Path

import mlflow
import pytest
import wandb
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter
from wandb.proto.wandb_internal_pb2 import Record

from docs.pages import ROOT, blocks
from gridfound_agents.cli import main

# The preset `known-answer` has 40,000 steps in rollouts of 2,000, at this table.
STEPS, TABLE = list(range(2000, 40_001, 2000)), "systems+broker+frontier"


@pytest.fixture(autouse=True)
def local_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", str(tmp_path / "mlruns"))
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    yield
    wandb.teardown()


def records_in(path):
    """W&B has no reader for Python. After 7 bytes, its file is a LevelDB log of protobufs."""
    data, at, whole, block = path.read_bytes(), 7, b"", 2**15
    while at + 7 <= len(data):
        if -at % block in range(1, 7):
            at += -at % block
            continue
        _, size, kind = struct.unpack_from("<IHB", data, at)
        whole, at = whole + data[at + 7 : at + 7 + size], at + 7 + size
        # A whole record, or the last part of one.
        if kind in (1, 4):
            yield Record.FromString(whole)
            whole = b""


def in_wandb():
    """Each run's keys, and its figures by name and step."""
    wandb.teardown()
    for path in Path("wandb").glob("offline-run-*/*.wandb"):
        keys, figures = {}, {}
        for record in records_in(path):
            keys |= {each.key: loads(each.value_json) for each in record.run.config.update}
            for item in record.history.item:
                if not (name := item.key or item.nested_key[0]).startswith("_"):
                    figures[name, record.history.step.num] = loads(item.value_json)
        yield keys, figures


def in_mlflow():
    client = mlflow.MlflowClient()
    for run in client.search_runs(["0"]):
        assert run.info.status == "FINISHED"
        curves = [client.get_metric_history(run.info.run_id, name) for name in run.data.metrics]
        yield run.data.params, {(at.key, at.step): at.value for curve in curves for at in curve}


READERS = {"wandb": in_wandb, "mlflow": in_mlflow}


def spelled(name, logger):
    return re.sub("[/+-]", "_", name) if logger == "mlflow" else name


def assert_holds_the_run(figures, folder, logger, steps):
    events = EventAccumulator(f"{folder}/tensorboard").Reload()
    names = events.Tags()["scalars"]
    assert f"win_rate/{TABLE}" in names
    logged = {(spelled(n, logger), at.step): at.value for n in names for at in events.Scalars(n)}
    assert figures == pytest.approx(logged)
    assert sorted({step for _, step in figures}) == steps
    *_, last = csv.DictReader(Path(folder, "scores.csv").read_text().splitlines())
    name = spelled(f"held_back_valuation/full-{TABLE}", logger)
    assert figures[name, steps[-1]] == pytest.approx(float(last["valuation"]), abs=0.5)


def test_the_docs_hook_logs_every_figure_to_both(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "mlruns")
    # Fenced as `py`, which tests/docs leaves alone, since it has neither package.
    [block] = blocks(ROOT / "docs" / "libraries.md", "py")
    exec(block, {})
    for logger, read in READERS.items():
        [(_, figures)] = read()
        assert_holds_the_run(figures, "runs/logged", logger, STEPS)


@pytest.fixture(scope="module")
def two_seeds(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "two"
    command = "train --config known-answer --steps 4000 --seeds 2 --set evaluation_games=4 --out"
    assert main([*command.split(), str(out)]) == 0
    return out


@pytest.fixture
def send(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["send_run.py", *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / "send_run.py"), run_name="__main__")

    return run


@pytest.mark.parametrize("logger", READERS)
def test_each_seed_of_a_command_lines_run_is_sent_as_a_run(logger, two_seeds, send):
    send(logger, two_seeds)
    runs = list(READERS[logger]())
    assert sorted(int(keys["seed"]) for keys, _ in runs) == [0, 1]
    for keys, figures in runs:
        assert_holds_the_run(figures, two_seeds / f"seed-{keys['seed']}", logger, STEPS[:2])


def test_steps_that_a_resumed_run_took_back_are_not_sent(two_seeds, send):
    shutil.copytree(two_seeds / "seed-0", "run")
    # As a run writes that was killed at step 4,000, and goes on from a checkpoint at 2,000.
    with SummaryWriter("resumed", purge_step=2001) as board:
        board.add_scalar("time/fps", 7, 3000)
    next(Path("resumed").iterdir()).rename("run/tensorboard/events.out.tfevents.9999999999")
    send("mlflow", "run")
    [(_, figures)] = in_mlflow()
    assert {step for _, step in figures} == {2000, 3000}
    assert figures["time_fps", 3000] == 7


def test_a_folder_with_no_run_is_refused(send, capsys):
    with pytest.raises(SystemExit, match="2"):
        send("wandb", "missing")
    assert "missing holds no run" in capsys.readouterr().err
    assert not Path("wandb").exists()
