"""The leaderboard replays just what has changed, and shows no probe of other weights."""

import importlib
import shutil
from pathlib import Path

import pytest

from gridfound_agents.arena import evaluate
from gridfound_agents.reports.glossary import with_interval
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


@pytest.fixture
def exploits(script, tmp_path, monkeypatch):
    module = script("exploits")
    monkeypatch.setattr(module, "STORE", tmp_path / "exploits.json")
    monkeypatch.setattr(module, "ATTACKERS", tmp_path / "attackers")
    return module


def probe(policy, attacker, wins):
    """A result as if this one attack on `champion` had won so much."""
    found = evaluate(policy, ["champion"] * 3, games=4)
    attack = found | {"attacker": attacker, "games": 2000, "win_rate": wins}
    about = {"attacks": [attack], "search": None, "aim": "wins", "steps": 10**6}
    about["starts"] = [{"start": "orders-1"}]
    return attack | about | {"format": "gridfound-exploit", "policy": "champion"}


def test_the_store_keeps_every_probe_and_only_the_winning_weights(exploits, tmp_path):
    results = {}
    for name, wins in (("steward", 0.4), ("warden", 0.6), ("baron", 0.5)):
        shutil.copy(player_source(name).file, file := tmp_path / f"{name}.safetensors")
        results[name] = probe(file, "orders-1", wins)
        results[name]["attacks"][0]["certified_win_rate"] = 0.0
    for flaw in ({"games": 400}, {"complete": False}, {"seed": 1}):
        with pytest.raises(ValueError, match="not a finished probe"):
            exploits.keep(results["steward"] | flaw, tmp_path)
    with pytest.raises(ValueError, match="other weights"):
        exploits.keep(results["steward"] | {"weights_sha256": {"champion": "0" * 64}}, tmp_path)
    for each in (*results.values(), results["baron"]):
        exploits.keep(each, tmp_path)
    kept = exploits.probes_of("champion", "quick")
    assert [each["attacks"][0]["win_rate"] for each in kept] == [0.4, 0.6, 0.5]
    (weights,) = exploits.ATTACKERS.iterdir()
    assert weights.read_bytes() == player_source("warden").file.read_bytes()
    assert exploits.probes_of("champion", "full") == []
    exploits.STORE.write_text(exploits.STORE.read_text().replace(kept[0]["sha256"], "0" * 64))
    assert exploits.probes_of("champion", "quick") == []


def test_a_shipped_attacker_counts_and_has_one_figure(script, exploits, tmp_path, monkeypatch):
    board, memory = script("leaderboard"), script("remembered").Memory(tmp_path / "games", 1)
    small = {"STRONGEST": ("champion", "veteran", "random"), "RIVALS": ("champion",)}
    small |= {"LEADERS": ("veteran", "random"), "CHARTERS": ("quick",), "SCRIPTS": []}
    for name, each in (small | {"FEW_GAMES": 8, "MANY_GAMES": 8}).items():
        monkeypatch.setattr(board, name, each)
    exploits.keep(probe("random", "random", 0.01), tmp_path)
    (attacks,), (duels,) = board.exploitability(memory), board.duels(memory)
    veteran = evaluate("veteran", ["champion"] * 3, games=8)
    assert attacks.rows[0][2] == f"{with_interval(veteran, 'win_rate')}, `veteran`"
    assert [row[2].split()[0] for row in duels.rows] == ["-", f"{veteran['win_rate']:.1%}", "1.0%"]
    assert attacks.rows[1][2].endswith("`random`, so all failed")
