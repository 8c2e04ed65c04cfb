import random
import threading

import numpy as np
import pytest

from arena import players
from arena.players import SHORT
from gridfound_agents.arena import evaluate
from gridfound_env import Game, PlayerError

MIXED = ["systems", "broker", "frontier"]


def by_hand(table, seeds, **settings):
    """Each seed from each seat, with the public `Game`: the first player's seat, and the result."""
    return [
        (seat, Game(seed, **settings).rollout(table[-seat:] + table[:-seat]))
        for seed in seeds
        for seat in range(4)
    ]


def test_measures_match_the_same_games_played_by_hand():
    results = evaluate("cooperative", games=40, seed=5, rules={"certification_valuation": 30_000})
    games = by_hand(
        ["cooperative", *MIXED], results["seeds"], rules={"certification_valuation": 30_000}
    )
    own = np.array([result.valuations[seat] for seat, result in games])
    every = np.array([result.valuations for _, result in games])
    won = np.array([result.winner == seat for seat, result in games])
    certified = np.array([result.certified for _, result in games])
    expected = {
        "games": 40,
        "win_rate": won.mean(),
        "certified_win_rate": (won & certified).mean(),
        "certified_rate": certified.mean(),
        "mean_valuation": own.mean(),
        "rivals_valuation": (every.sum(axis=1) - own).mean() / 3,
        "mean_rank": 1 + (every > own[:, None]).sum(axis=1).mean(),
        "reliability": np.mean([result.reliability for _, result in games]),
        "illegal_actions": 0,
    }
    assert {name: results[name] for name in expected} == pytest.approx(expected)
    assert 0 < expected["certified_win_rate"] < expected["win_rate"]
    assert sum(results["parts"].values()) == pytest.approx(own.mean())
    assert results["valuation_by_quarter"][-1] == pytest.approx(own.mean())
    assert sum(each["win_rate"] for each in results["by_opponent"]) == pytest.approx(1 - won.mean())


def test_seeds_are_distinct_and_apart_from_training_and_from_the_next_seeds():
    few, many, other = (
        evaluate("broker", games=games, seed=seed, **SHORT)["seeds"]
        for games, seed in ((7, 0), (400, 0), (400, 1))
    )
    assert few == many[:2]
    assert len({*many, *other}) == 200
    assert max(many) < 2**48


@pytest.mark.parametrize("games", [1, 6, 257])
def test_it_plays_as_many_games_as_were_asked_for(games):
    assert evaluate("broker", games=games, **SHORT)["games"] == games


def test_four_equal_players_win_exactly_a_quarter():
    assert evaluate("broker", ["broker"] * 3, games=20)["win_rate"] == 0.25


def test_a_policy_fills_the_seats_that_opponents_leave():
    three = evaluate("broker", ["random"], games=8)
    assert three["win_rate"] == pytest.approx(1 / 3)
    alone = evaluate("broker", [], games=8)
    expected = [Game(seed).rollout("broker").valuations for seed in alone["seeds"]]
    assert (len(expected), alone["rivals"]) == (8, None)
    assert alone["mean_valuation"] == pytest.approx(np.mean(expected))


def test_an_agent_that_follows_a_profile_scores_as_that_profile():
    results = evaluate(players.Adviser, games=8, compare=["broker", "random"], **SHORT)
    same, weaker = (each["difference"] for each in results["compared"])
    assert (same["mean_valuation"], same["mean_valuation_ci"]) == (0, [0, 0])
    gap = results["mean_valuation"] - results["compared"][1]["mean_valuation"]
    assert weaker["mean_valuation"] == pytest.approx(gap)
    assert gap > 0


def test_only_the_tested_policys_illegal_actions_count():
    sent = []

    def stubborn(observations, masks):
        sent.append(np.count_nonzero(masks[:, -1] == 0))
        return np.full(len(masks), masks.shape[1] - 1)

    assert evaluate(stubborn, games=8, **SHORT)["illegal_actions"] == sum(sent) > 0
    assert evaluate("broker", [stubborn] * 3, games=8, **SHORT)["illegal_actions"] == 0


@pytest.mark.parametrize(
    "policy",
    ["broker", players.seeded, "arena.players:careless", "arena.players:Recurrent"],
)
def test_any_number_of_workers_gives_the_same_numbers(policy):
    games = 600 if policy == "broker" else 150
    one, two = (evaluate(policy, games=games, workers=count, **SHORT) for count in (1, 2))
    assert one == two


def test_the_global_generators_are_left_as_they_were():
    def draws(between):
        random.seed(1)
        np.random.seed(1)
        between()
        return random.random(), np.random.random()

    assert draws(lambda: evaluate(players.careless, games=4, **SHORT)) == draws(lambda: None)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("name", "cause"), [("raises", "no such layer"), ("misshapen", "shaped")])
def test_a_broken_policy_is_named_with_the_seed_and_the_seat(name, cause, workers):
    (seed,) = evaluate("broker", games=1)["seeds"]
    with pytest.raises(PlayerError, match=f"arena.players:{name} .* {seed}, at seat 0: .*{cause}"):
        evaluate(f"arena.players:{name}", games=1, workers=workers)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(ChildProcessError, match="worker process died"):
        evaluate(players.crashes, games=4, workers=2)


def test_a_policy_that_cannot_be_pickled_needs_one_worker():
    lock = threading.Lock()

    def locked(observations, masks):
        with lock:
            return masks.argmax(axis=1)

    assert evaluate(locked, games=4, **SHORT)["games"] == 4
    with pytest.raises(ValueError, match="locked cannot be sent to another process"):
        evaluate(locked, games=4, workers=2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"games": 0}, "games must be"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
        ({"opponents": "broker"}, "list of at most 3"),
        ({"opponents": ["broker"] * 4}, "list of at most 3"),
        ({"opponents": ["brokr"]}, "Did you mean 'broker'"),
        ({"compare": "broker"}, "list of players"),
        ({"suite": "standard", "charter": "full"}, "its own opponents and charters"),
        ({"suite": "standrd"}, "Did you mean 'standard'"),
        ({"chartr": "full"}, "Did you mean 'charter'"),
    ],
)
def test_bad_arguments_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        evaluate("broker", **given)
