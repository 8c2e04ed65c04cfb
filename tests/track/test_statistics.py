"""By hand. `tests/reference` checks the same against rliable."""

import numpy as np
import pytest

from gridfound_agents.track import interquartile_mean, probability_of_improvement


def test_the_interquartile_mean_drops_a_quarter_at_each_end():
    assert interquartile_mean([[100, 1, 2, 3], [6, -50, 0, 7]]).value == (1 + 2 + 3 + 6) / 4
    # A quarter of six is rounded down.
    assert interquartile_mean([[0, 1, 2, 3, 10, 99]]) == (4, None)


def test_the_probability_is_a_mean_over_tables_in_which_a_tie_counts_half():
    ours, theirs = [[1, 5], [3, 5]], [[2, 5], [0, 5], [9, 5]]
    assert probability_of_improvement(ours, theirs).value == (3 / 6 + 1 / 2) / 2
    assert probability_of_improvement([[1, 7], [3, 7]], theirs).value == (3 / 6 + 1) / 2


def test_runs_are_redrawn_within_each_table():
    alike = np.tile([0.1, 0.5, 0.6, 0.9], (5, 1))
    assert interquartile_mean(alike).interval == pytest.approx((0.55, 0.55))
    # Of 8 draws, the middle four are all ones in 37 of 256 resamples. Of 40, almost never.
    assert interquartile_mean([[0] * 4, [1] * 4]).interval == (0, 1)
    low, high = interquartile_mean([[0] * 20, [1] * 20]).interval
    assert 0.1 < low < 0.3 and 0.7 < high < 0.9
    assert probability_of_improvement(alike + 0.01, alike).interval == (1, 1)


@pytest.mark.parametrize("scores", [[1, 2], [[]], [[1, np.nan]], [[1, 2, 3]]])
def test_other_shapes_are_refused(scores):
    with pytest.raises(ValueError, match="scores must be"):
        probability_of_improvement(scores, [[1, 2]])
