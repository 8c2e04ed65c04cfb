import signal

import pytest
from sb3_contrib import MaskablePPO

from gridfound_agents.algorithms import sb3
from gridfound_agents.cli import main
from gridfound_agents.config import CONFIGS
from gridfound_agents.runs.request import Request
from gridfound_env.plumbing.notices import Notice
from runs.helpers import checkpoint, scores, train


def test_the_sb3_preset_is_stock_maskable_ppo_and_resumes(tmp_path, monkeypatch):
    real, trained = MaskablePPO.train, []

    def update(model):
        real(model)
        trained.append(type(model))
        if len(trained) == 1 + 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(MaskablePPO, "train", update)
    keys = "games=8", "rollout=128", "batch=64", "width=8", "evaluation_games=4", "steps=500"
    config = (CONFIGS / "sb3.toml").read_text()
    assert train(tmp_path, *(f"--set={key}" for key in keys), config=config) == 130
    assert checkpoint(tmp_path / "run")[1]["steps"] == 256
    assert train(tmp_path, "--resume", config=config) == 0
    # The first update was the rehearsal's.
    assert trained == [MaskablePPO] * (1 + 4)
    assert checkpoint(tmp_path / "run")[0]["optimiser/logits.bias/step"] == 4 * 2
    assert [row["steps"] for row in scores(tmp_path / "run")] == ["500"]
    assert main(["evaluate", "--policy", str(tmp_path / "run"), "--games", "4"]) == 0


@pytest.mark.parametrize("key", ["muon=true", "muon=false", "critic_lambda=0.9"])
def test_a_key_that_it_has_no_use_for_gets_a_note(tmp_path, key):
    name, value = key.split("=")
    with pytest.warns(Notice, match=f"have no effect: {name}$"):
        Request("sb3", tmp_path, [{name: value}]).jobs(sb3.Config, "sb3")


@pytest.mark.parametrize(
    ("given", "cause"),
    [("--set=self_play=0.5", "has no self_play"), ("--workers=2", "runs in one process")],
)
def test_what_it_cannot_do_is_refused(tmp_path, capsys, given, cause):
    assert main(["train", "--config", "sb3", "--out", str(tmp_path), given]) == 2
    assert cause in capsys.readouterr().err
