"""Rewards of every kind, against valuations read from the game."""

import gymnasium
import numpy as np
import pytest

import gridfound_env
from envs.helpers import AGENTS, SHORT, Adviser
from gridfound_env import Game
from properties.helpers import every_charter, mixed_action

KINDS = ["wealth", "lead", "win", "charter", "district"]


def rules(certified):
    return {"quarters": 2, "certification_valuation": 0 if certified else 10**6}


def expected(kind, before, after, ended):
    gain = (np.array(after.valuations) - before.valuations) / 1000
    leader = np.arange(4) == after.winner
    return {
        "wealth": gain,
        "lead": gain - (gain.sum() - gain) / 3,
        "win": np.where(leader, 1.0, 0) * ended,
        "charter": np.where(leader, 1, 0.25) * (ended and after.certified),
        "district": np.full(4, gain.mean() + 5 * (ended and after.certified)),
    }[kind]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("certified", [True, False])
def test_each_step_pays_every_seat_what_its_kind_says(kind, certified):
    env = gridfound_env.parallel_env(reward=kind, rules=rules(certified))
    env.reset(seed=3)
    while env.agents:
        before = env.game.result()
        actions = {AGENTS[seat]: mixed_action(env.game, seat) for seat in env.game.to_act}
        paid = list(env.step(actions)[1].values())
        due = expected(kind, before, env.game.result(), env.game.is_over)
        assert paid == pytest.approx(due, abs=1e-6)
    assert env.game.result().certified == certified


def aec_returns(reward):
    env, returns = gridfound_env.env(reward=reward, rules=rules(True)), np.zeros(4)
    env.reset(seed=3)
    for agent in env.agent_iter():
        seat, (_, paid, over, _, _) = AGENTS.index(agent), env.last()
        returns[seat] += paid
        env.step(None if over else mixed_action(env.game, seat))
    return returns, env.game.result()


def single_returns(reward, opponents):
    env = gymnasium.make("Gridfound-v0", opponents=opponents, reward=reward, rules=rules(True))
    env.reset(seed=2)
    returns, over = np.array([np.nan, np.nan, 0, np.nan]), False
    while not over:
        _, paid, over, _, info = env.step(mixed_action(env.unwrapped.game, 2))
        returns[2] += paid
    result = env.unwrapped.game.result()
    assert (info["valuation"], info["won"]) == (result.valuations[2], result.winner == 2)
    assert (info["reliability"], info["certified"]) == (result.reliability, True)
    return returns, result


def batch_returns(reward, opponents):
    env = gridfound_env.batch_env(1, [None, *[opponents] * 3], reward=reward, rules=rules(True))
    step, returns = env.reset(seed=3), np.zeros(4)
    while not step.results:
        step = env.step(env.suggest("systems"))
        returns += step.rewards[0]
    return returns, step.results[0]


def wealth(features):
    return features.valuation_change / 1000


@pytest.mark.parametrize("reward", [*KINDS, wealth])
@pytest.mark.parametrize(
    ("play", "arguments"),
    [
        (aec_returns, []),
        (single_returns, ["broker"]),
        (single_returns, [Adviser()]),
        (batch_returns, ["broker"]),
        (batch_returns, [Adviser()]),
    ],
)
def test_a_return_covers_the_whole_game(reward, play, arguments):
    returns, result = play(reward, *arguments)
    due = expected("wealth" if reward is wealth else reward, Game().result(), result, True)
    played = ~np.isnan(returns)
    assert returns[played] == pytest.approx(due[played], abs=1e-4)


def first_rewards(**settings):
    env = gridfound_env.batch_env(1, **settings)
    env.reset(seed=3)
    before, paid = env.game(0).result(), env.step([[0] * 4]).rewards[0]
    return paid, pytest.approx(expected("wealth", before, env.game(0).result(), False))


@every_charter
def test_nothing_is_paid_for_the_deal(charter):
    paid, due = first_rewards(charter=charter)
    assert paid == due


def test_nothing_is_paid_for_the_first_export_price():
    paid, due = first_rewards(rules={"starting_compute": 50})
    assert paid == due


def test_a_reward_function_gets_named_features_for_every_seat():
    seen = []

    def note(features):
        seen.append(features)
        return features.shortages

    overrides = rules(True) | {"starting_coolant": 1, "event_percent": 0}
    env = gridfound_env.batch_env(3, reward=note, rules=overrides, autoreset=False)
    step, returns, results = env.reset(seed=0), np.zeros((3, 4)), {}
    while len(results) < 3:
        step = env.step(np.zeros((3, 4), int))
        returns += step.rewards
        results |= step.results
        features = seen[-1]
        assert {array.shape for array in vars(features).values()} == {(3, 4)}
        for lane, result in step.results.items():
            assert features.ended[lane].all() and features.certified[lane].all()
            assert features.won[lane].tolist() == [seat == result.winner for seat in range(4)]
            assert features.valuation[lane].tolist() == list(result.valuations)
            assert (features.reliability[lane] == result.reliability).all()
    # Nobody bought coolant, so each went short by 2 and then by 3.
    assert (returns == 5).all()
    assert not (seen[0].ended | seen[0].won | seen[0].certified).any()


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda features: 1.0, r"returned shape \(\)"),
        (lambda features: features.valuation[:, 0], r"returned shape \(1,\)"),
        (lambda features: features.valuation * np.nan, "finite"),
    ],
)
def test_a_reward_function_must_return_a_finite_number_for_each_seat(function, cause):
    env = gridfound_env.env(reward=function, **SHORT)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=cause):
        env.step(0)
