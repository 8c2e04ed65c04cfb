"""The worked study runs from its page's commands alone, at a small size."""

import json
import shutil
import tomllib
from pathlib import Path

from docs.pages import ROOT, commands
from gridfound_agents.cli import main

SMALLER = {
    "train": "--rule quarters=2 --steps 400 --set games=4 --set rollout=200 --set batch=100 "
    "--set evaluation_games=4",
    "evaluate": "--rule quarters=2 --games 2 --workers 1",
}


def test_the_study_compares_three_fined_runs_with_three_free_ones(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for _, *words in commands(ROOT / "docs" / "worked-study.md"):
        assert main([*words, *SMALLER[words[0]].split()]) == 0
    free, fined = json.loads(Path("study.json").read_text())["points"]
    assert "regulator" not in free["settings"]
    assert fined["settings"]["regulator"] == "examples/fine.py:fine"
    for method, is_fined in ((fined, True), (fined["compared"][0], False)):
        files = [Path(run["policy"], "config.toml") for run in method["runs"]]
        configs = [tomllib.loads(file.read_text()) for file in files]
        assert [each["seed"] for each in configs] == [0, 1, 2]
        assert {"regulator" in each["game"] for each in configs} == {is_fined}
