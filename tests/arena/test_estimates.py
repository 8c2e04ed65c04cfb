import numpy as np
import pytest
from scipy import stats

from gridfound_agents.arena.estimates import average, mean_by_seed
from gridfound_agents.arena.measures import economy, gini, with_intervals
from gridfound_agents.arena.outcomes import joined
from gridfound_agents.quantiles import student_quantile


def estimate(values):
    values = np.asarray(values, float)
    numbers = np.repeat(np.arange(len(values)), values.shape[1])
    return mean_by_seed(values.ravel(), np.ones(values.size), numbers)


@pytest.mark.parametrize("freedom", [1, 1.01, 1.35, 1.7, 2, 2.5, 3, 4, 4.1, 5, 10, 30, 1000, 10**6])
def test_student_quantile_agrees_with_scipy(freedom):
    assert student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-5)


def test_the_interval_is_students_on_the_means_of_the_seeds():
    values = np.random.default_rng(0).normal(size=(12, 4))
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert estimate(values).interval() == pytest.approx(expected, abs=1e-4)


def test_repeating_a_seeds_game_adds_no_evidence():
    once = np.random.default_rng(1).normal(size=(9, 1))
    assert estimate(once.repeat(4, axis=1)).interval() == pytest.approx(estimate(once).interval())
    assert average([estimate(once)] * 5).interval() == pytest.approx(estimate(once).interval())


def test_a_difference_is_paired():
    luck = np.random.default_rng(2)
    first = luck.normal(size=(15, 1)) * 100
    second = first + luck.normal(size=(15, 1))
    expected = stats.ttest_rel(first[:, 0], second[:, 0]).confidence_interval()
    assert (estimate(first) - estimate(second)).interval() == pytest.approx(expected, abs=1e-4)


def test_luck_that_both_sides_share_leaves_a_ratio_certain():
    par = np.random.default_rng(3).uniform(1, 9, size=(8, 4))
    assert (estimate(1.5 * par) / estimate(par)).interval() == pytest.approx((1.5, 1.5))


def test_rates_that_never_vary_are_not_certain():
    never, always = estimate(np.zeros((100, 4))), estimate(np.ones((100, 4)))
    # Wilson's bound for no success in 100 trials, with t = 1.984.
    bound = 1.984**2 / (100 + 1.984**2)
    assert never.rate_interval() == pytest.approx((0, bound), abs=1e-4)
    assert always.rate_interval() == pytest.approx((1 - bound, 1), abs=1e-4)
    assert (always - always).gap_interval() == pytest.approx((-bound, bound), abs=1e-4)


def test_a_bounded_mean_that_never_varies_is_not_certain():
    last, bound = estimate(np.full((100, 4), 4)), 1.984**2 / (100 + 1.984**2)
    assert last.interval((1, 4)) == pytest.approx((4 - 3 * bound, 4), abs=1e-4)
    gap = with_intervals({"mean_rank": last - last}, are_differences=True)
    assert gap["mean_rank_ci"] == pytest.approx([-3 * bound, 3 * bound], abs=1e-4)


def test_a_table_that_varies_does_not_hide_the_doubt_of_one_that_never_did():
    never, seldom = estimate(np.zeros((3, 4))), estimate(np.eye(200, 4))
    alone = never.rate_interval()[1]
    assert alone / 2 < average([never, seldom]).rate_interval()[1] < alone / 2 + 0.01


def test_certified_wins_are_never_given_more_room_than_wins():
    luck = np.random.default_rng(5)
    for _ in range(300):
        won, certified = luck.random((2, luck.integers(2, 7), 4)) < luck.random((2, 1, 1)) ** 2
        rates = {
            "win_rate": won,
            "certified_rate": certified,
            "certified_win_rate": won & certified,
        }
        found = with_intervals({name: estimate(each) for name, each in rates.items()})
        for name in rates:
            low, high = found[f"{name}_ci"]
            assert low <= found[name] <= high and low < high
            assert (np.array(found["certified_win_rate_ci"]) <= [low, high]).all()


def test_one_seed_says_nothing_of_the_spread():
    one = estimate([[1, 0, 0, 0]])
    assert (one.interval(), one.rate_interval(), one.gap_interval()) == (None, (0, 1), (-1, 1))


@pytest.mark.parametrize("alike", [0.2, 2, 200])
def test_intervals_cover_a_rate_however_alike_a_seeds_games_are(alike):
    luck = np.random.default_rng(4)
    odds = luck.beta(0.3 * alike, 0.7 * alike, size=(1500, 25, 1))
    intervals = [estimate(wins).rate_interval() for wins in luck.random((1500, 25, 4)) < odds]
    assert 0.93 < np.mean([low <= 0.3 <= high for low, high in intervals]) < 0.975


def test_gini():
    valuations = np.array([[5, 5, 5, 5], [8, 0, 0, 0], [1, 2, 3, 4], [0, 0, 0, 0]])
    assert gini(valuations).tolist() == [0, 0.75, 0.25, 0]


def test_a_quarters_mean_is_over_the_games_that_reached_it():
    short = {"number": np.array([1]), "rotation": [0], "prices.food": np.array([[30]])}
    long = {"number": np.array([0]), "rotation": [0], "prices.food": np.array([[10, 50]])}
    assert economy(joined([short, long])) == {"prices_by_quarter": {"food": [20, 50]}}
