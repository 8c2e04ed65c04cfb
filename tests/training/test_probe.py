"""`gridfound exploit`, at a small budget."""

import csv
import dataclasses
import json
import shutil
import tomllib
from pathlib import Path

import pytest

from arena.test_command import Page
from arena.test_results import typed
from gridfound_agents import shipped
from gridfound_agents.arena import evaluate
from gridfound_agents.arena.contest import Terms
from gridfound_agents.arena.exploits import Target
from gridfound_agents.cli import main
from gridfound_agents.reports.page import write_page
from gridfound_agents.reports.sheets import headline, sheets
from gridfound_agents.training import responses
from gridfound_agents.training.probe import exploit
from gridfound_agents.training.responses import STARTS, shipped_attackers
from gridfound_agents.weights import read_weights, write_weights
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import find_player
from runs.helpers import interrupt_at

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEYS = "--set games=8 --set rollout=600 --set batch=200 --set evaluation_games=8"
SMALL = f"--steps 1200 --games 8 --seeds 1 --rule quarters=1 {KEYS}"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURES / "run-v1", "mine")
    monkeypatch.setattr("gridfound_agents.arena.exploits.ROUNDS", ((4, 1), (12, 1)))
    monkeypatch.setattr(responses, "shipped_attackers", lambda *_: ["random", "frontier"])


def run(words):
    return main(f"exploit {words} {SMALL}".split())


def config_of(folder):
    return tomllib.loads(Path(folder, "config.toml").read_text())


def test_the_strongest_attack_is_chosen_on_some_games_and_scored_on_others(capsys, monkeypatch):
    assert run("mine --search-games 4 --report a.html --csv a.csv") == 0
    folder = Path("runs/exploit-mine-quick")
    results = json.loads((folder / "exploit.json").read_text())
    assert typed(results) == results
    orders, actions = (config_of(folder / name) for name in ("orders-1", "actions-1"))
    assert (orders["init"], orders["game"]["orders"], actions["init"]) == ("pioneer", True, "mine")
    for config in (orders, actions):
        assert (config["opponents"], config["self_play"], config["pull"]) == (["mine"], 0, 0)

    screened = {each["attacker"]: each for each in results["screening"]}
    assert screened.keys() == {"orders-1", "actions-1", "random", "frontier"}
    assert [screened[name]["games"] for name in ("random", "frontier", "orders-1")] == [4, 12, 12]
    most = max(each["win_rate"] for each in screened.values() if each["games"] == 12)
    assert screened[results["strongest"]["win_rate"]]["win_rate"] == most
    for attack in results["attacks"]:
        again = evaluate(attack["policy"], ["mine"] * 3, games=8, rules={"quarters": 1})
        assert attack["behaviour"] == again["behaviour"]
        other = evaluate(attack["policy"], ["mine"] * 3, games=12, rules={"quarters": 1})
        assert screened[attack["attacker"]]["mean_valuation"] != other["mean_valuation"]
    assert results["win_rate"] == max(each["win_rate"] for each in results["attacks"])
    assert (results["search"]["policy"], results["search"]["games"]) == ("search:pioneer", 4)
    for start in results["starts"]:
        with open(folder / start["start"] / "scores.csv", newline="") as file:
            rows = [(int(row["steps"]), float(row["win_rate"])) for row in csv.DictReader(file)]
        assert [(each["steps"], each["win_rate"]) for each in start["curve"]] == rows
    printed = capsys.readouterr().out
    assert "What it does differently" in printed and "not the standard one" in printed
    assert f"the strongest attack, {results['strongest']['win_rate']}, wins" in printed
    assert (folder / "exploit.png").read_bytes().startswith(b"\x89PNG")
    assert "Steps of training" in Page("a.html").plotted()

    assert run("mine") == 2 and "--resume" in capsys.readouterr().err
    monkeypatch.setattr("gridfound_agents.arena.workers.play_chunk", None)
    assert run("mine --search-games 4 --resume --json again.json") == 0
    again = json.loads(Path("again.json").read_text())
    assert all(again[key] == results[key] for key in ("starts", "attacks", "search"))


def test_a_probe_below_par_says_that_it_failed_and_games_changes_no_screening(monkeypatch):
    monkeypatch.setattr(responses, "shipped_attackers", lambda *_: ["random"])
    few, more = (
        exploit("frontier", f"out{games}", games=games, starts=[], search_games=0)
        for games in (4, 8)
    )
    assert few["failed"] and "The probe failed" in headline(few) and not few["standard"]
    assert few["screening"] == more["screening"] and (few["games"], more["games"]) == (4, 8)
    # Four of the manual's founders certify.
    assert few["aim"] == "certified_wins"


def keys_for(policy, start, aim, is_suited=True, number=1, **settings):
    return responses.run_keys(Target(policy, settings, Terms()), start, aim, is_suited, number)


@pytest.mark.parametrize(
    ("given", "settings", "init"),
    [
        (("regent", "orders", "certified_wins"), {}, "regent"),
        (("regent", "actions", "certified_wins"), {}, "patron"),
        (("outrider", "orders", "certified_wins", False), {}, "governor"),
        (("search:regent", "orders", "wins"), {}, "pioneer"),
        (("broker", "actions", "wins"), {}, "magnate"),
        (("pioneer", "orders", "wins"), {"treaties": True}, ""),
        (("computer", "actions", "wins"), {"charter": "classic-standard"}, "classic-magnate"),
    ],
)
def test_a_response_starts_from_the_strongest_weights_that_fit(given, settings, init):
    keys = keys_for(*given, **settings)
    assert keys["init"] == init
    assert ("certified_win_bonus" in keys) == ("certified_wins" in given)


def test_no_two_runs_share_a_seed_even_where_one_attacks_the_other():
    runs = [(name, start, n) for name in ("mine", "baron") for start in STARTS for n in (1, 2, 3)]
    assert len({keys_for(name, start, "wins", True, n)["seed"] for name, start, n in runs}) == 12


@pytest.mark.parametrize(
    ("name", "charter", "some", "searcher"),
    [
        ("governor", "quick", {"huckster", "gouger", "magnate", "pioneer"}, "search:governor"),
        ("computer", "classic-beginner", {"classic-magnate", "classic-champion"}, None),
    ],
)
def test_every_other_shipped_player_of_the_rules_attacks(name, charter, some, searcher):
    settings = Settings(charter=charter)
    policy = Terms().entrants.find(name, settings)
    found = shipped_attackers(policy, settings)
    assert some <= set(found) and name not in found
    assert all(find_player(each, settings.ruleset) for each in found)
    assert responses.searcher(name, policy, settings) == searcher


def test_a_network_that_search_refuses_is_attacked_by_pioneers_search():
    weights = read_weights(shipped.pioneer.weights)
    pay = dataclasses.replace(weights.pay, reward="mine.py:careful")
    write_weights("paid.safetensors", weights._replace(pay=pay))
    results = exploit("paid.safetensors", games=4, starts=[], search_games=1, rules={"quarters": 1})
    assert results["search"]["policy"] == "search:pioneer"


def test_a_probe_that_replaces_another_goes_on_run_by_run(monkeypatch):
    shutil.copytree("mine", "out/actions-1")
    shutil.copy(FIXTURES / "exploit-v1.json", "out/exploit.json")
    with monkeypatch.context() as patch:
        interrupt_at(patch, 600)
        assert run("mine --out out --overwrite --only actions-1") == 130
    assert not Path("out/exploit.json").exists()
    assert run("mine --out out --resume --only actions-1") == 0
    assert config_of("out/actions-1")["opponents"] == ["mine"]
    assert [each.name for each in Path("out").iterdir()] == ["actions-1"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("champoin", "champion"),
        ("mine --set opponents=broker", "sets opponents itself"),
        ("mine --set shapping=1", "Did you mean 'shaping'"),
        ("mine --json mine/run.json", "named twice"),
        ("mine --json missing/a.json", "missing"),
        ("mine --out . --csv exploit.png", "named twice"),
        ("actions-1 --out . --overwrite", "name another --out"),
        ("reader --out . --transcripts exploit.png", "named twice"),
        ("mine --only orders-2", "orders-1"),
        ("mine --out=", "is empty"),
        ("classic-champion", "was made for"),
    ],
)
def test_a_mistake_is_refused_before_any_training(given, message, capsys):
    shutil.copytree("mine", "actions-1")
    before = sorted(Path().rglob("*"))
    assert run(given) == 2
    assert message in capsys.readouterr().err
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_result_can_be_laid_out(version):
    stored = json.loads((FIXTURES / f"exploit-v{version}.json").read_text())
    assert typed(stored) == stored and f"wins {stored['win_rate']:.1%}" in headline(stored)
    *_, final = sheets(stored)
    assert any(cell.startswith(f"{stored['win_rate']:.1%}") for cell in final.rows[0])
    write_page("a.html", stored)
    assert "Steps of training" in Page("a.html").plotted()
