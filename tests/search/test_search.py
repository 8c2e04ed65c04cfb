import hashlib
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from gridfound_agents.algorithms import ppo
from gridfound_agents.arena import evaluate
from gridfound_agents.network.pay import Pay
from gridfound_agents.search import Search
from gridfound_agents.weights import load_policy
from gridfound_env import Game, Replay
from gridfound_env.district.ruleset import RULESET
from gridfound_env.game.game import engine_of
from gridfound_env.players.lookup import find_player, player_source, recall_player
from gridfound_env.plumbing.names import StoredName
from runs.helpers import NETWORKS, SMALL
from search.helpers import network, positions, saved

BRIEF = {"rules": {"quarters": 1, "certification_valuation": 0}}


@pytest.fixture
def weights(tmp_path):
    return saved(tmp_path / "a@b.safetensors", network(critic=False))


@pytest.mark.parametrize("greedy", [True, False])
def test_nothing_hidden_and_no_other_game_changes_its_choice(greedy):
    search, asked = Search(network(greedy=greedy), 2), list(positions(quarters=2))[::2]
    games, seats = zip(*asked, strict=True)
    before = [engine_of(game).games.tobytes() for game in games]
    # Games that these seats cannot tell from the real ones, with the same seeds for its luck.
    others = [game.redeal(seat, 7) for game, seat in asked]
    for game, other in zip(games, others, strict=True):
        engine_of(other).games["secrets"]["seed"] = game.seed
    assert all(engine_of(x).games.tobytes() != y for x, y in zip(others, before, strict=True))
    orders = search.act_together(games, seats)
    assert orders == [search.act(other, seat) for other, seat in zip(others, seats, strict=True)]
    assert before == [engine_of(game).games.tobytes() for game in games]
    seen = [game.observe(seat) for game, seat in asked]
    own = search.network(*(np.array([each[key] for each in seen]) for key in seen[0]))
    assert (own != orders).sum() > 5


def test_it_aims_at_what_its_network_was_paid_for():
    """Coolant is dearer than it is worth, so only a charge for going short is a reason to buy."""
    game = Game(0, orders=True, rules={"quarters": 2, "starting_coolant": 3})
    while game.view(0)["phase"] != "declaration" or game.view(0)["market"]["good"] != "coolant":
        seat = game.to_act[0]
        game.play(
            seat, "pitch" if game.view(0)["phase"] == "shift" else game.legal_actions(seat)[0]
        )

    def coolant_after(pay):
        policy, trial = network(pay=pay, critic=False), game.copy()
        for name in ("trading.weight", "trading.bias", "plain.weight"):
            policy.tensors[name] *= 0
        policy.tensors["plain.bias"][0] = 1
        trial.play(0, Search(policy, 32).act(trial, 0))
        while trial.view(0)["market"]["good"] == "coolant":
            trial.play(trial.to_act[0], "pass")
        return trial.view(0)["founders"][0]["stock"]["coolant"]

    assert coolant_after(Pay("wealth")) == 0
    assert coolant_after(Pay("wealth", shortage_charge={"quick": 2})) >= 3
    assert coolant_after(Pay("wealth", shortage_charge={"quick": 2}, danger_line=10)) == 0


def test_it_beats_its_network_and_results_name_the_weights(weights):
    name = f"search:{weights}@2"
    result = evaluate(name, [weights] * 3, games=8, workers=1, **BRIEF)
    assert result["win_rate"] > 0.7 and result["illegal_actions"] == 0
    assert result["weights_sha256"][name] == hashlib.sha256(weights.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    "settings",
    [
        {"treaties": True},
        {"charter": "full", "beat": 10, "clocks": "relaxed", "observe_rules": True},
        {"regulator": lambda books: np.full((len(books.valuation), 4), 5)},
    ],
)
def test_its_orders_are_legal_at_any_table_and_repeat(weights, settings):
    seats = [f"search:{weights}@1", "random", "frontier", "random"]
    first, again = (Replay.record(seats, 3, strict=True, **BRIEF, **settings) for _ in range(2))
    assert first.moves == again.moves


def test_a_stored_name_finds_its_weights_from_another_folder(weights, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = f"Search:{weights.name}@3"
    stored = StoredName.from_data(StoredName.of(name, ".", player_source(name)).as_data())
    monkeypatch.chdir(tmp_path.parent)
    agent = find_player(recall_player(stored, tmp_path), RULESET).agent
    assert pickle.loads(pickle.dumps(agent)).worlds == 3
    saved(weights, network(width=4))
    with pytest.raises(ValueError, match="has changed since it was recorded"):
        recall_player(stored, tmp_path)


def test_a_users_network_is_searched_once_it_is_trusted(tmp_path):
    keys = SMALL | {"game": {"orders": True, **BRIEF}, "network": f"{NETWORKS}:Plain"}
    run = ppo.train(keys, out=tmp_path / "run", device="cpu")
    with pytest.raises(ValueError, match="--trust-code"):
        evaluate(f"search:{run}")
    result = evaluate(f"search:{run}@1", games=2, workers=1, trust_code=True, **BRIEF)
    assert result["illegal_actions"] == 0 and str(NETWORKS) in result["weights_sha256"]
    policy = load_policy(run, trust_code=True)
    policy.model.memory_size = 4
    with pytest.raises(ValueError, match="has a memory"):
        Search(policy)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("search", "name the network"),
        ("search:@4", "name the network"),
        ("search:veteran", "veteran has no weights"),
        ("search:search:{}", "has no weights"),
        (f"search:{NETWORKS}:Plain", "has no weights"),
        ("search:magnate", "magnate plays by actions"),
        ("search:pioneeer", "no player, weights file or run folder called pioneeer"),
        ("search:{}@0", "worlds must be a whole number from 1 to 1,?024"),
        ("search:{}@", "worlds must be a whole number"),
        ("search:{}@2.5", "worlds must be a whole number"),
    ],
)
def test_what_cannot_be_searched_is_refused(weights, name, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(name.format(weights))


def test_it_refuses_classic_a_reward_function_and_a_game_in_actions(weights):
    with pytest.raises(ValueError, match="plays by orders, and GridfoundClassic-v0 has none"):
        evaluate(f"search:{weights}", charter="classic-standard")
    with pytest.raises(ValueError, match=r"paid by the function mine\.py:thrift"):
        Search(network(pay=Pay("mine.py:thrift")))
    with pytest.raises(ValueError, match="orders=True"):
        Search(weights).act(Game(0), 0)


def test_it_plays_without_torch(weights):
    script = (
        "import sys, gridfound_env\n"
        "gridfound_env.Replay.record([sys.argv[1]] + ['random'] * 3, 0, rules={'quarters': 1})\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, f"search:{os.fspath(weights)}@1"], check=True)
