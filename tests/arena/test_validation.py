import numpy as np
import pytest

from arena import players
from arena.players import SHORT
from arena.test_evaluation import by_hand
from gridfound_agents.arena.matches import game_seeds
from gridfound_agents.arena.validation import VALIDATION_SEED, validate
from gridfound_env.game.settings import Settings


def test_the_totals_are_of_the_same_games_played_by_hand():
    rules = {"quarters": 2, "certification_valuation": 13_000}
    seats, settings = [None, "broker", None, "systems"], Settings(rules=rules)
    table = [seat or "frontier" for seat in seats]
    games = by_hand(table, game_seeds(VALIDATION_SEED, range(5)), rules=rules)
    won = np.array([(end.winner - seat) % 2 == 0 for seat, end in games])
    certified = np.array([end.certified for _, end in games])
    own = sum(sum(end.valuations[seat % 2 :: 2]) for seat, end in games)
    district = sum(sum(end.valuations) for _, end in games)
    expected = won.sum() / 2, own / 2, district, certified.sum(), (won & certified).sum() / 2
    assert validate("frontier", seats, settings, range(20)) == expected
    assert validate("frontier", seats, settings, range(20), as_side=True).wins == won.sum()


def test_processes_shares_add_up_to_the_whole():
    def totals(games):
        return validate(players.seeded, [None, *["broker"] * 3], Settings(**SHORT), games)

    shares = [totals(each) for each in (range(3), range(3, 3), range(3, 10))]
    assert np.sum(shares, axis=0) == pytest.approx(totals(range(10)))
