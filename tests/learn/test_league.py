import numpy as np
import pytest

from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.models import Model
from runs.helpers import run_of


def league_of(**keys):
    run = run_of(width=2, imitation_steps=keys.pop("imitation_steps", 0), **keys)
    return run.league, run.model


def record(league, *results, steps=0):
    """The games and wins at each of the first tables."""
    league.record(steps, *np.pad(results, [(0, len(league.tables) - len(results)), (0, 0)]).T)


def shares(league):
    return np.bincount(league.draw(40_000, np.random.default_rng(0))) / 40_000


def test_tables_that_beat_the_learner_are_drawn_more():
    league, model = league_of(
        opponents=["broker", "systems"], self_play=0.2, snapshots=0.3, league_start=9
    )
    record(league, (100, 25), (100, 75), steps=8)
    assert shares(league) == pytest.approx([0.75, 0.25], abs=0.01)
    record(league, (0, 0), steps=9)
    league.add("snapshot", model)
    assert shares(league) == pytest.approx([0.375, 0.125, 0.2, 0.3], abs=0.01)


def test_pure_self_play_meets_no_fixed_table_even_in_its_first_games():
    league, _ = league_of(opponents=["mixed"], self_play=1)
    assert shares(league).tolist() == [0, 1]


def test_the_league_waits_for_imitation_and_its_own_start():
    league, model = league_of(
        self_play=0.5, imitation_steps=100, league_start=50, snapshot_every=30
    )

    def is_due(steps):
        record(league, (0, 0), steps=steps)
        return league.is_due("snapshot")

    assert [is_due(99), is_due(100)] == [False, True]
    league.add("snapshot", model)
    assert [is_due(129), is_due(130)] == [False, True]


def test_a_full_pool_drops_the_snapshot_most_often_beaten():
    league, _ = league_of(opponents=["mixed"], snapshots=0.5, pool=2)
    first, second, third = (Model(MadeFor(), 2) for _ in range(3))
    league.add("snapshot", first)
    league.add("snapshot", second)
    record(league, (0, 0), (0, 0), (1, 0), (1, 1))
    league.add("snapshot", third)
    held = [each.tensors() for each in league.pools["snapshot"].members]
    np.testing.assert_equal(held, [first.tensors(), third.tensors()])


def test_an_exploiter_meets_three_of_the_learner_in_its_share_of_the_games():
    league, model = league_of(opponents=["mixed"], exploiters=0.3, pool=1)
    assert shares(league).tolist() == [1]
    league.add("exploiter", model)
    assert shares(league) == pytest.approx([0.7, 0, 0, 0.3], abs=0.01)
    assert league.tables[3].seats.count(None) == 3
    assert league.own_tables().tolist() == [False, True, False, True]
