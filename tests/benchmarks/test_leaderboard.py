"""The leaderboard replays just what has changed, and shows no probe of other weights."""

import importlib
from pathlib import Path

import pytest

from gridfound_agents.arena import evaluate
from gridfound_env.players.lookup import player_source

SHORT = {"games": 8, "rules": {"quarters": 1}}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


def test_remembered_games_give_the_usual_results_and_only_changes_are_replayed(script, tmp_path):
    games, weights = tmp_path / "games", tmp_path / "mine.safetensors"
    memory = script("remembered").Memory(games, 1)

    def stamps():
        return {file: file.stat().st_mtime_ns for file in games.iterdir()}

    for tables, name in enumerate(("champion", "steward"), 1):
        weights.write_bytes(player_source(name).file.read_bytes())
        first, before = memory.evaluate(str(weights), **SHORT), stamps()
        assert first == memory.evaluate(str(weights), **SHORT) == evaluate(str(weights), **SHORT)
        assert stamps() == before and len(before) == tables
    memory.evaluate(str(weights), games=8, rules={"quarters": 2})
    memory.evaluate(str(weights), ["broker"] * 3, **SHORT)
    assert len(stamps()) == 4


def test_only_a_standard_probe_of_the_present_weights_is_shown(script, tmp_path, monkeypatch):
    exploits = script("exploits")
    monkeypatch.setattr(exploits, "STORE", tmp_path / "exploits.json")
    probe = evaluate("random", ["champion"] * 3, games=4) | {
        "format": "gridfound-exploit",
        "policy": "champion",
        "standard": True,
        "best_start": "own",
        "games": 2000,
    }
    for flaw in ({"standard": False}, {"games": 400}, {"complete": False}):
        with pytest.raises(ValueError, match="not a finished standard probe"):
            exploits.keep(probe | flaw)
    assert exploits.probe_of("champion", "quick") is None
    exploits.keep(probe)
    assert exploits.probe_of("champion", "quick")["win_rate_ci"] == probe["win_rate_ci"]
    assert exploits.probe_of("champion", "full") is None
    exploits.keep(probe | {"weights_sha256": {"champion": "0" * 64}})
    assert exploits.probe_of("champion", "quick") is None
