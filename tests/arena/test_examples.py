import runpy
from pathlib import Path

import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from arena.players import SHORT
from gridfound_agents.arena import evaluate

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_array_policy_plays_legally():
    results = evaluate(f"{EXAMPLES / 'array_policy.py'}:policy", games=8, strict=True)
    assert (results["games"], results["illegal_actions"]) == (8, 0)


def test_the_searching_agent_departs_from_its_profile():
    agent = f"{EXAMPLES / 'search_agent.py'}:Sniper"
    results = evaluate(agent, games=4, compare=["frontier"], strict=True)
    assert results["compared"][0]["difference"]["mean_valuation"] != 0


def test_a_trusted_archive_plays_as_its_model_does(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / "trusted_sb3.py"))
    assert "illegal actions 0" in capsys.readouterr().out
    model = MaskablePPO.load("model.zip", device="cpu")

    def own(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    results = evaluate("model.zip", games=8, compare=[own], trust_pickle=True, **SHORT)
    assert results["behaviour"] == results["compared"][0]["behaviour"]
    assert results["mean_valuation"] == results["compared"][0]["mean_valuation"]
    assert list(results["weights_sha256"]) == ["model.zip"]
    with pytest.raises(ValueError, match="runs any code"):
        evaluate("model.zip")


def test_a_model_of_another_game_is_refused(tmp_path):
    PPO("MlpPolicy", "CartPole-v1").save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match=r"shaped \(4,\) and has 2 actions"):
        evaluate(tmp_path / "model.zip", trust_pickle=True)
