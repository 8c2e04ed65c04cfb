"""The known deal: its search, its env, and PPO on it."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from gridfound_agents import known_answer
from gridfound_agents.algorithms import ppo
from gridfound_agents.weights import load_policy
from runs.helpers import run_of, scores

BENCHMARK = Path(__file__).parents[1] / "benchmarks" / "known_answer.py"
# A parcel is worth 500. One is granted, one is bought at its reserve, and a punt wins its most.
BY_THE_RULES = (500 + (500 - 250) + (180 - 60)) / 1000


def play(orders):
    env = known_answer.make_env()
    env.reset(seed=5)
    names = env.unwrapped.game.action_names
    steps = [env.step(names.index(order)) for order in orders]
    assert steps[-1][2] and not steps[-1][4]["illegal_actions"]
    return sum(step[1] for step in steps)


def test_the_search_finds_the_stated_return_and_a_way_to_it():
    solution = known_answer.solve()
    assert solution.best_return == known_answer.BEST_RETURN == BY_THE_RULES
    assert play(solution.orders) == pytest.approx(BY_THE_RULES)
    # The second rung of the bids is 50 above the reserve.
    assert solution.next_best_return == pytest.approx(BY_THE_RULES - 0.05)


def test_the_first_lot_is_a_trap():
    """It can be won at a profit, but then the second and cheaper one cannot be paid for."""
    assert play(["claim:power", "bid:300", "pass", "punt"]) == pytest.approx(BY_THE_RULES - 0.05)


def test_every_reset_is_the_same_deal_and_random_play_stays_below_the_best():
    env, rng, returns = known_answer.make_env(), np.random.default_rng(0), []
    for seed in range(200):
        (seen, _), total, is_over = env.reset(seed=seed), 0, False
        assert (env.unwrapped.game.seed, env.unwrapped.seat) == (1100, 0)
        while not is_over:
            seen, reward, is_over, *_ = env.step(rng.choice(np.flatnonzero(seen["action_mask"])))
            total += reward
        returns.append(total)
    assert max(returns) < BY_THE_RULES + 1e-6 and np.mean(returns) < BY_THE_RULES - 0.1


def test_the_preset_reaches_it_and_a_critic_that_crosses_games_does_not(tmp_path):
    benchmark = runpy.run_path(BENCHMARK)
    run = ppo.train("known-answer", tmp_path)
    assert float(scores(run)[-1]["valuation"]) == 400 + 1000 * BY_THE_RULES
    assert benchmark["verdicts"](*benchmark["played"](load_policy(run))) == (True, True)
    _, *found = benchmark["train"](
        0, benchmark["BUGS"]["Values are bootstrapped across a game's end"]
    )
    assert not all(benchmark["verdicts"](*found))


def test_deals_are_the_only_games_and_each_seats_the_learner_by_its_seed():
    run = run_of(deals=[5, 6], orders=True, opponents="mixed", games=16, rollout=512, batch=64)

    def seats(decisions):
        ((batch, rows),) = decisions.places
        return np.column_stack([batch.lanes["seed"][rows // 4], rows % 4])

    seen = run.experience().collect(512, {"seat": seats})["seat"]
    assert set(map(tuple, seen.tolist())) == {(5, 1), (6, 2)}
