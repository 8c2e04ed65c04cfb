from types import SimpleNamespace

import numpy as np
import pytest

import gridfound_env
from gridfound_agents.learn.games import Games
from gridfound_agents.learn.rewards import GridBonus, ShortageCharge, WinBonus
from runs.helpers import run_of


def games_of(**keys):
    run = run_of(opponents=["self"], width=2, **keys)
    return Games(run.config.settings(), 2, run.league, run.terms, run.rng), run.player(
        run.config.teacher
    )


def test_the_charge_follows_each_charters_certified_rate():
    charge = ShortageCharge(np.array([0.1, 0.1]), target=0.9)
    charge.adapt(np.array([1000, 1000]), np.array([1000, 400]))
    assert charge.charges == pytest.approx([0.1 - 0.02, 0.1 + 0.1])
    charge.adapt(np.array([10**6] * 2), np.array([10**6, 0]))
    assert charge.charges.tolist() == [0, 2]
    short = SimpleNamespace(shortages=np.ones((4, 4)), reliability=np.full((4, 4), 100))
    assert charge(short)[:, 0].tolist() == [0, 0, -2, -2]


def test_a_shortage_is_free_while_it_leaves_reliability_above_the_danger_line():
    charge = ShortageCharge(np.array([0.5]), danger_line=50)
    reliability = np.array([[51], [50], [0]]).repeat(4, axis=1)
    short = SimpleNamespace(shortages=np.full((3, 4), 3), reliability=reliability)
    assert charge(short)[:, 0].tolist() == [0, -1.5, -1.5]


def test_a_seat_pays_for_its_own_shortages_and_only_a_certified_winner_gets_that_bonus():
    def totals(**keys):
        (games, teacher), earned = games_of(reward="win", **keys), 0
        tables = games.batches[0]
        while not tables.ended[0]:
            advice = games.decisions(8).advice(teacher)
            earned = earned + games.step(advice * ("teacher" in keys))[0]
        return earned[:4], tables.final_lanes["account"]["standing"][0]

    paid = {"certified_win_bonus": 3, "shortage_charge": 0.25}
    for keys, certified, prize in (({}, False, 1), ({"teacher": "cooperative"}, True, 4)):
        earned, standing = totals(**paid, **keys)
        assert standing["certified"] == certified
        assert certified or standing["shortages"].min() > 0
        won = np.arange(4) == standing["leader"]
        assert earned == pytest.approx(prize * won - 0.25 * standing["shortages"])


def test_the_grid_bonus_follows_reliability_while_it_is_in_danger():
    bonus, steps = GridBonus(0.5), ((70, False), (50, False), (54, True), (100, False))
    paid = [bonus(SimpleNamespace(reliability=np.array(r), ended=ended)) for r, ended in steps]
    assert paid == [0, -5, 2, 0]


def test_a_term_is_also_a_reward_for_any_env():
    batch = gridfound_env.batch_env(1, reward=WinBonus(2), rules={"quarters": 1})
    step, earned = batch.reset(0), 0
    while not step.terminated[0]:
        step = batch.step(batch.suggest("broker"))
        earned = earned + step.rewards[0]
    assert earned.tolist() == [2 * (seat == step.results[0].winner) for seat in range(4)]


def test_games_pay_every_seat_and_keep_off_the_seeds_of_evaluation():
    games, teacher = games_of(
        charters=["quick", "full"],
        games=4,
        win_bonus=2,
        game={"rules": {"quarters": 1}},
    )
    earned, totals, seeds = np.zeros(16), [], set()
    while len(totals) < 8:
        rewards, ended = games.step(games.decisions(5).advice(teacher))
        earned += rewards
        totals += list(earned[ended].reshape(-1, 4))
        earned[ended] = 0
        seeds |= {int(seed) % 2**64 for each in games.batches for seed in each.lanes["seed"]}
    # The lead is zero-sum, which leaves the winner's bonus.
    assert np.sum(totals, axis=1) == pytest.approx(2, abs=1e-4)
    assert np.max(totals, axis=1).min() >= 2
    assert len(seeds) == 4 + len(totals)
    assert min(seeds) >= 2**63
