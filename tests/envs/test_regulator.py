"""A regulator's transfers, in every way of playing."""

import pickle

import gymnasium
import numpy as np
import pytest

import gridfound_env
from gridfound_env import Game, Replay, batch_env

TABLE = ["cooperative", "freerider", "broker", "random"]


def fine(features):
    fines = 40 * features.shortages
    return fines.sum(axis=1, keepdims=True) // 4 - fines


def play(game, profile="frontier", until=lambda game: False):
    while not (game.is_over or until(game)):
        game.play(game.to_act[0], game.suggest(game.to_act[0], profile))
    return game


@pytest.mark.parametrize("charter", ["quick", "classic-standard"])
def test_one_that_moves_nothing_changes_nothing(charter):
    plain = Replay.record(["random"] * 4, 1, charter=charter)
    idle = Replay.record(["random"] * 4, 1, charter=charter, regulator=lambda f: 0 * f.cash)
    assert (idle.moves, idle.result, idle.moment) == (plain.moves, plain.result, plain.moment)


@pytest.mark.parametrize("charter", ["quick", "classic-beginner"])
def test_the_last_account_counts_and_nobody_goes_into_debt(charter):
    seen = []

    def last(features):
        seen.append(features)
        return (features.quarter == 6) * np.array([9999.4, -(10**6), 0, -1])

    plain = play(Game(2, charter=charter), "random")
    game = Game(2, charter=charter, regulator=last)
    events = game.listen()
    play(game, "random")
    cash = [founder["cash"] for founder in plain.view(None)["founders"]]
    moved = [9999, -cash[1], 0, -min(cash[3], 1)]
    assert game.result().valuations == tuple(np.add(plain.result().valuations, moved))
    assert game.result().winner == 0
    told = [(e["seat"], e["credits"], e["quarter"]) for e in events if e["event"] == "transfer"]
    assert told == [(seat, each, 6) for seat, each in enumerate(moved) if each]
    assert [each.quarter[0, 0] for each in seen] == [1, 2, 3, 4, 5, 6]
    assert seen[-1].cash.tolist() == [cash]
    assert seen[-1].valuation.tolist() == [list(plain.result().valuations)]


def test_it_sees_each_quarters_own_shortages_and_the_holdings():
    seen = []
    game = Game(4, regulator=lambda f: seen.append(f) or np.zeros((1, 4)))
    events, short = game.listen(), np.zeros((6, 4), int)
    play(game, "random")
    for event in events:
        units = event.get("coolant_short", 0) + event.get("power_short", 0)
        short[event["quarter"] - 1, event.get("seat") or 0] += units
    assert short.any() and [each.shortages[0].tolist() for each in seen] == short.tolist()
    view = game.view(None)
    for seat, founder in enumerate(view["founders"]):
        owned = [cell for cell in view["parcels"] if cell["owner"] == seat]
        assert seen[-1].parcels[0, seat] == len(owned)
        assert seen[-1].stock[0, seat].tolist() == list(founder["stock"].values())
        sites = [sum(cell["service"] == good for cell in owned) for good in founder["stock"]]
        assert seen[-1].sites[0, seat].tolist() == sites
    assert seen[-1].reliability[0, 0] == game.result().reliability


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_env_plays_and_pays_as_single_games_do(threads, mode):
    settings = {"regulator": fine, "rules": {"quarters": 2}}
    games = gymnasium.make_vec(
        "Gridfound-v0", 9, opponents=TABLE[1:], threads=threads, autoreset_mode=mode, **settings
    )
    games.reset(seed=0)
    returns, ended = np.zeros(9), np.zeros(9, bool)
    while not ended.all():
        _, rewards, over, _, _ = games.step(np.zeros(9, int))
        returns += rewards * ~ended
        ended |= over
    for seed in range(9):
        seats = np.roll([lambda seen, masks: [0], *TABLE[1:]], seed % 4).tolist()
        replay = Replay.record(seats, seed, **settings)
        gain = replay.result.valuations[seed % 4] - Game(seed).result().valuations[seed % 4]
        assert returns[seed] == pytest.approx(gain / 1000, abs=1e-4)
        assert np.any(replay.settings["regulator"])


def test_batches_rollouts_and_pettingzoo_agree():
    games = batch_env(5, TABLE, regulator=fine)
    step = games.reset(seed=0)
    step = step if step.terminated.all() else games.step(np.zeros((5, 4), int))
    for seed in range(5):
        assert step.results[seed] == Game(seed, regulator=fine).rollout(TABLE)
        assert step.results[seed] != Game(seed).rollout(TABLE)
    env, paid = gridfound_env.env(regulator=fine), np.zeros(4)
    env.reset(seed=3)
    for agent in env.agent_iter():
        _, reward, over, _, _ = env.last(observe=False)
        paid[int(agent[-1])] += reward
        env.step(
            None if over else env.unwrapped.game.suggest(*[int(agent[-1]), TABLE[int(agent[-1])]])
        )
    gains = np.subtract(step.results[3].valuations, Game(3).result().valuations)
    assert paid == pytest.approx(gains / 1000, abs=1e-3)


def test_a_replay_plays_without_the_function(tmp_path):
    rng = np.random.default_rng(0)
    replay = Replay.record(TABLE, 7, regulator=lambda f: rng.integers(-900, 300, (1, 4)))
    replay.save(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json") == replay
    assert replay.result != Replay.record(TABLE, 7).result


def test_a_saved_game_goes_on_under_its_regulator(tmp_path):
    game = play(Game(1, regulator=fine), "random", lambda game: game.view(0)["quarter"] == 4)
    game.save(tmp_path / "game.json")
    twins = [Game.load(tmp_path / "game.json", fine), game.copy(), pickle.loads(pickle.dumps(game))]
    ended = Replay.of(play(game, "random"))
    for twin in twins:
        assert Replay.of(play(twin, "random")) == ended
    with pytest.warns(UserWarning, match="had a regulator"):
        Game.load(tmp_path / "game.json")


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ([1, 2, 3, 4], r"shaped \[game, seat\] = \(1, 4\)"),
        (None, "object values"),
        ([["1"] * 4], "must return numbers"),
        ([[0, np.nan, 0, 0]], "NaN"),
        ([[0, -np.inf, 0, 0]], "inf"),
        ([[5, 10**6 + 1, 0, 0]], "at most 1,000,000"),
        (np.full((1, 4), -(2**63)), "at most 1,000,000"),
    ],
)
def test_a_bad_answer_leaves_the_game_as_it_was(returned, cause):
    answers = [returned]
    game = Game(0, regulator=lambda f: answers.pop() if answers else [[1, 2, 3, 4]])
    events, before = game.listen(), []

    def note(game):
        before[:] = pickle.dumps(game.view(None)), len(events), len(Replay.of(game).moves)

    with pytest.raises(ValueError, match=cause):
        play(game, until=note)
    was = before.copy()
    note(game)
    assert before == was
    assert play(game).result() == Game(0, regulator=[[1, 2, 3, 4]] * 6).rollout("frontier")


@pytest.mark.parametrize("given", ["tax.py:flat", 3, [1, 2, 3, 4], [[0.5] * 4], [[10**7] * 4]])
def test_anything_but_a_function_or_a_table_is_refused(given):
    with pytest.raises(ValueError, match=r"regulator|transfer"):
        Game(regulator=given)
