"""Runs that earlier releases stopped part way go on, and their presets mean what they did."""

import json
import shutil

import pytest

from gridfound_agents.cli import main
from gridfound_agents.config import CONFIGS, read_config
from gridfound_agents.training.config import make_config
from training.helpers import FIXTURES, checkpoint, scores

RELEASED = FIXTURES / "runs-1.1"
PRESETS = json.loads((RELEASED / "presets.json").read_text())


@pytest.mark.parametrize(
    ("name", "last", "total"),
    [("league", ".", 3072), ("seeds", "seed-1", 1536), ("sb3", ".", 2048), ("own", ".", 2048)],
)
def test_a_run_of_1_1_goes_on(tmp_path, name, last, total):
    run = shutil.copytree(RELEASED, tmp_path / "project") / name
    before = scores(next(run.rglob("scores.csv")).parent)
    assert main(["train", "--out", str(run), "--resume", "--device", "cpu"]) == 0
    assert checkpoint(run / last)[1]["steps"] == total
    after = scores(run)
    assert [{key: row[key] for key in before[0]} for row in after[: len(before)]] == before
    assert after[-1]["steps"] == str(total)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_of_1_1_sets_every_key_as_it_did(name):
    keys = {} if name == "defaults" else read_config(CONFIGS / f"{name}.toml", "preset")
    assert PRESETS[name].items() <= json.loads(json.dumps(make_config(keys).as_data())).items()
