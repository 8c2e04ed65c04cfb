from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

from arena import players
from arena.players import SHORT
from gridfound_agents.arena import tournament
from gridfound_agents.arena.tournaments import finishes_ahead, rate, schedule


@pytest.mark.parametrize("field", [2, 3, 4, 5, 8, 13])
def test_the_schedule_shares_the_seats_and_everyone_meets(field):
    lineups = schedule(field, 100, seed=0)
    seats = Counter(player for lineup in lineups for player in lineup)
    assert len(seats) == field
    assert max(seats.values()) - min(seats.values()) <= 1
    assert all(len(set(lineup)) == min(field, 4) for lineup in lineups)
    assert len({(a, b) for lineup in lineups for a in lineup for b in lineup}) == field**2


def test_a_tie_counts_half_and_nobody_meets_itself():
    game = {"number": [7], "seated": [[0, 1, 2, 0]], "rank": [[1, 2.5, 2.5, 4]]}
    ahead = finishes_ahead({name: np.array(each) for name, each in game.items()}, 3)
    assert ahead.toarray().reshape(3, 3).tolist() == [[0, 1, 1], [1, 0, 0.5], [1, 0.5, 0]]


def test_known_ratings_are_recovered():
    true = np.array([800, 950, 1050, 1200])
    odds = 1 / (1 + 10 ** ((true[None, :] - true[:, None]) / 400))
    wins = np.triu(np.random.default_rng(0).random((500, 4, 4)) < odds, 1)
    losses = np.triu(~wins, 1).swapaxes(1, 2)
    ratings, intervals = rate(csr_array((wins + losses).reshape(500, -1).astype(float)), seed=0)
    assert ratings == pytest.approx(true, abs=25)
    assert all(
        low < rating < high < low + 60
        for rating, (low, high) in zip(ratings, intervals, strict=True)
    )


def test_seeds_that_all_agree_leave_a_rating_in_doubt():
    for seeds in (3, 30):
        ratings, intervals = rate(csr_array(np.tile([0.0, 16, 0, 0], (seeds, 1))), seed=0)
        assert intervals[0][0] + 50 < ratings[0] < intervals[0][1] - 50


def test_a_ratings_interval_covers_it_with_four_seeds(monkeypatch):
    monkeypatch.setattr("gridfound_agents.arena.tournaments.RESAMPLES", 60)
    # Equal players, whose seeds favour one or the other.
    luck = np.random.default_rng(0)
    wins = luck.binomial(16, luck.beta(4, 4, (100, 4)))
    samples = np.stack([0 * wins, wins, 16 - wins, 0 * wins], axis=2).astype(float)
    intervals = [rate(csr_array(each), seed=0)[1][0] for each in samples]
    assert np.mean([low < 1000 < high for low, high in intervals]) >= 0.9


def test_a_tournament_ranks_its_field():
    results = tournament(["random", "frontier", "cornerer"], games=80)
    assert [each["policy"] for each in results["players"]] == ["frontier", "cornerer", "random"]
    shares = np.array(results["head_to_head"], float)
    assert np.nan_to_num(shares + shares.T) == pytest.approx(1 - np.eye(3))
    assert shares[0, 1] > 0.5
    assert results["players"][2]["rating_ci"][1] < results["players"][1]["rating_ci"][0]


def test_any_number_of_workers_gives_the_same_ratings():
    field = ["broker", players.seeded, players.careless, "systems", "random"]
    one, two = (tournament(field, games=140, workers=count, **SHORT) for count in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("field", "message"),
    [
        (["broker"], "2 to 64"),
        ("broker", "2 to 64"),
        (["broker", "Broker"], "broker is listed twice"),
    ],
)
def test_a_bad_field_is_refused(field, message):
    with pytest.raises(ValueError, match=message):
        tournament(field)
