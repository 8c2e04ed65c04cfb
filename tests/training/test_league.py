import numpy as np
import pytest

from gridfound_agents.config import CONFIGS, read_config
from gridfound_agents.training.config import make_config
from gridfound_agents.training.games import Games
from gridfound_agents.training.league import League, opponent_tables
from training.helpers import random_policy


def league_of(**keys):
    config = make_config(keys)
    return config, League(config, opponent_tables(config))


def shares(league):
    return np.bincount(league.draw(40_000, np.random.default_rng(0))) / 40_000


def test_tables_that_beat_the_learner_are_drawn_more():
    _, league = league_of(opponents=["broker", "systems"], self_play=0.2, snapshots=0.3)
    for game in range(100):
        league.record(0, won=game % 4 == 0)
        league.record(1, won=game % 4 != 0)
    assert shares(league) == pytest.approx([0.75, 0.25], abs=0.01)
    league.add_snapshot(random_policy().tensors)
    assert shares(league) == pytest.approx([0.375, 0.125, 0.2, 0.3], abs=0.01)


def test_the_league_waits_for_imitation_and_its_own_start():
    _, league = league_of(self_play=0.5, imitation_steps=100, league_start=50, snapshot_every=30)
    assert [league.wants_snapshot(steps) for steps in (99, 100)] == [False, True]
    league.add_snapshot(random_policy().tensors)
    assert [league.wants_snapshot(steps) for steps in (129, 130)] == [False, True]
    assert not league_of()[1].wants_snapshot(10**9)


def test_a_full_pool_drops_the_snapshot_most_often_beaten():
    _, league = league_of(opponents=["mixed"], snapshots=0.5, pool=2)
    first, second, third = (random_policy(seed=seed).tensors for seed in range(3))
    league.add_snapshot(first)
    league.add_snapshot(second)
    league.record(2, won=False)
    league.record(3, won=True)
    league.add_snapshot(third)
    assert [id(each) for each in league.state()[0]] == [id(first), id(third)]


def test_games_pay_every_seat_and_keep_off_the_seeds_of_evaluation():
    config, league = league_of(
        charters=["quick", "full"],
        opponents=["self"],
        games=4,
        win_bonus=2,
        game={"rules": {"quarters": 1}},
    )
    games = Games(config, league, np.random.default_rng(0))
    earned, totals, seeds = np.zeros(16), [], set()
    while len(totals) < 8:
        games.decisions(5)
        rewards, ended = games.step(games.advice())
        earned += rewards
        totals += list(earned[ended].reshape(-1, 4))
        earned[ended] = 0
        seeds |= {int(seed) % 2**64 for each in games._batches for seed in each.lanes["seed"]}
    # The lead is zero-sum, which leaves the winner's bonus.
    assert np.sum(totals, axis=1) == pytest.approx(2, abs=1e-4)
    assert np.max(totals, axis=1).min() >= 2
    assert len(seeds) == 4 + len(totals)
    assert min(seeds) >= 2**63


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.toml")), ids=lambda path: path.stem)
def test_no_preset_meets_a_held_out_founder(path):
    config = make_config(read_config(path, "preset"))
    met = {seat.name for table in opponent_tables(config) for seat in table.seats if seat}
    allowed = {"cooperative", "systems", "broker", "frontier", "computer", "none"}
    assert met | {config.teacher} <= allowed
