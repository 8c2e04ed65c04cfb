import numpy as np
import pytest

from gridfound_agents.config import CONFIGS, read_config
from gridfound_agents.network.features import MadeFor
from gridfound_agents.network.parcels import ParcelModel
from gridfound_agents.training.config import make_config
from gridfound_agents.training.games import Games
from gridfound_agents.training.league import League, opponent_tables, training_player
from gridfound_agents.training.payments import Payments


def network():
    return ParcelModel(MadeFor("quick"), 2)


def record(league, *results):
    """The games and wins at each of the first tables."""
    league.record(*np.pad(results, [(0, len(league.tables) - len(results)), (0, 0)]).T)


def games_of(config, league):
    teacher, rng = training_player(config, config.teacher), np.random.default_rng(0)
    return Games(config, 2, league, Payments(config), teacher, rng)


def league_of(**keys):
    config = make_config(keys)
    return config, League(config, opponent_tables(config))


def shares(league):
    return np.bincount(league.draw(40_000, np.random.default_rng(0))) / 40_000


def test_tables_that_beat_the_learner_are_drawn_more():
    _, league = league_of(opponents=["broker", "systems"], self_play=0.2, snapshots=0.3)
    record(league, (100, 25), (100, 75))
    assert shares(league) == pytest.approx([0.75, 0.25], abs=0.01)
    league.add(league.snapshots, network())
    assert shares(league) == pytest.approx([0.375, 0.125, 0.2, 0.3], abs=0.01)


def test_the_league_waits_for_imitation_and_its_own_start():
    _, league = league_of(self_play=0.5, imitation_steps=100, league_start=50, snapshot_every=30)
    assert [league.wants(league.snapshots, steps) for steps in (99, 100)] == [False, True]
    league.add(league.snapshots, network())
    assert [league.wants(league.snapshots, steps) for steps in (129, 130)] == [False, True]
    assert not league.wants(league.exploiters, 10**9)


def test_a_full_pool_drops_the_snapshot_most_often_beaten():
    _, league = league_of(opponents=["mixed"], snapshots=0.5, pool=2)
    members = [network() for _ in range(3)]
    first, _, third = (each.tensors() for each in members)
    league.add(league.snapshots, members[0])
    league.add(league.snapshots, members[1])
    record(league, (0, 0), (0, 0), (1, 0), (1, 1))
    league.add(league.snapshots, members[2])
    np.testing.assert_equal(league.state()[0], {"snapshot0": first, "snapshot1": third})


def test_an_exploiter_meets_three_of_the_learner_in_its_share_of_the_games():
    _, league = league_of(opponents=["mixed"], exploiters=0.3, pool=1)
    assert shares(league).tolist() == [1]
    league.add(league.exploiters, network())
    assert shares(league) == pytest.approx([0.7, 0, 0, 0.3], abs=0.01)
    assert league.tables[3].seats.count(None) == 3
    assert league.own_tables().tolist() == [False, True, False, True]


def test_the_charge_follows_each_charters_certified_rate():
    keys = {"charters": ["quick", "full"], "shortage_charge": 0.1, "certified_target": 0.9}
    payments = Payments(make_config(keys))
    payments.adapt(np.array([1000, 1000]), np.array([1000, 400]))
    assert payments.charges == pytest.approx([0.1 - 0.02, 0.1 + 0.1])
    payments.adapt(np.array([10**6] * 2), np.array([10**6, 0]))
    assert payments.charges.tolist() == [0, 2]


def test_a_seat_pays_for_its_own_shortages_and_only_a_certified_winner_gets_that_bonus():
    def totals(**keys):
        config, league = league_of(opponents=["self"], reward="win", **keys)
        games, earned = games_of(config, league), 0
        tables = games._batches[0]
        while not tables.ended[0]:
            streams = games.decisions(8).streams
            earned = earned + games.step(games.advice() if "teacher" in keys else 0 * streams)[0]
        return earned[:4], tables.final_lanes["account"]["standing"][0]

    paid = {"certified_win_bonus": 3, "shortage_charge": 0.25}
    for keys, certified, prize in (({}, False, 1), ({"teacher": "cooperative"}, True, 4)):
        earned, standing = totals(**paid, **keys)
        assert standing["certified"] == certified
        assert certified or standing["shortages"].min() > 0
        won = np.arange(4) == standing["leader"]
        assert earned == pytest.approx(prize * won - 0.25 * standing["shortages"])


def test_the_grid_bonus_follows_reliability_while_it_is_in_danger():
    payments, paid = Payments(make_config({"grid_bonus": 0.5})), []
    accounts = np.zeros(1, [("standing", [("reliability", int)])])
    for reliability, ended in ((70, False), (50, False), (54, True), (100, False)):
        accounts["standing"]["reliability"], rewards = reliability, np.zeros((1, 4), "f4")
        payments.add_to(rewards, 0, accounts, np.array([ended]))
        paid += set(rewards[0].tolist())
    assert paid == [0, -5, 2, 0]


def test_games_pay_every_seat_and_keep_off_the_seeds_of_evaluation():
    config, league = league_of(
        charters=["quick", "full"],
        opponents=["self"],
        games=4,
        win_bonus=2,
        game={"rules": {"quarters": 1}},
    )
    games = games_of(config, league)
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
def test_no_preset_meets_a_held_out_founder_or_rival(path):
    config = make_config(read_config(path, "preset"))
    met = {seat.name for table in opponent_tables(config) for seat in table.seats if seat}
    allowed = {"cooperative", "systems", "broker", "frontier", "computer", "none"}
    allowed |= {"specialist", "veteran", "reeve", "huckster", "honest"}
    allowed |= {"champion", "journeyman", "tycoon", "patron", "magnate"}
    assert met | {config.teacher, config.init or "none"} <= allowed
