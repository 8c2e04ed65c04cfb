import numpy as np
import pytest

from gridfound_agents.algorithms import ppo
from gridfound_agents.network.tensor_files import read_tensors
from gridfound_agents.runs import evaluation, scores
from gridfound_agents.runs.checkpoint import MAX_BYTES
from runs.helpers import SMALL, interrupt_at, train


def best_steps(run):
    return read_tensors(run / "policy.safetensors", "weights", MAX_BYTES)[1]["training"]["steps"]


def test_the_best_weights_outlast_worse_ones_and_a_resume(tmp_path, monkeypatch):
    rates = iter([0.2, 0.6, 0.3, 0.5])
    monkeypatch.setattr(evaluation, "validate", lambda *_: np.full(5, 4 * next(rates)))
    interrupt_at(monkeypatch, 3072)
    assert train(tmp_path, "--set", "evaluate_every=1024") == 130
    assert train(tmp_path, "--resume") == 0
    assert best_steps(tmp_path / "run") == 2048


def test_the_best_weights_must_also_hold_their_own_in_the_league(tmp_path, monkeypatch):
    # By step: wins at the fixed table; then the learner's and the holder's at the league's one.
    rates = iter([0.5, *(0.8, 0.2, 0.6), *(0.4, 0.9, 0.6), *(0.5, 0.7, 0.9)])
    monkeypatch.setattr(evaluation, "validate", lambda *_: np.full(5, 4 * next(rates)))
    interrupt_at(monkeypatch, 2048)
    keys = "evaluate_every=1024", "league_weight=0.5", "pool=1"
    assert train(tmp_path, *(f"--set={key}" for key in keys)) == 130
    assert best_steps(tmp_path / "run") == 1024
    assert train(tmp_path, "--resume") == 0
    assert best_steps(tmp_path / "run") == 3072


@pytest.mark.parametrize(
    ("opponents", "drawn"), [("self", "certified_rate"), (["self", "mixed"], "win_rate")]
)
def test_wins_are_shown_only_if_the_learner_has_rivals(
    opponents, drawn, tmp_path, monkeypatch, capsys
):
    measures, plot = [], scores._plot
    monkeypatch.setattr(scores, "_plot", lambda *given: (measures.append(given[-1]), plot(*given)))
    ppo.train(SMALL | {"opponents": opponents, "steps": 512, "teacher": "none"}, out=tmp_path / "a")
    assert set(measures) == {drawn, "valuation"}
    assert (" wins " in capsys.readouterr().out) == (drawn == "win_rate")


@pytest.mark.parametrize("best_by", ["wins", "latest"])
def test_weights_are_called_best_only_if_a_score_picked_them(best_by, tmp_path, capsys):
    ppo.train(SMALL | {"best_by": best_by, "steps": 512, "teacher": "none"}, out=tmp_path / "a")
    assert ("(best)" in capsys.readouterr().out) == (best_by == "wins")
