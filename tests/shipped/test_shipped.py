from pathlib import Path

import pytest

from gridfound_agents import shipped
from gridfound_agents.arena import evaluate


def test_each_is_within_two_megabytes():
    sizes = [each.stat().st_size for each in Path(shipped.__file__).parent.glob("*.safetensors")]
    assert 0 < max(sizes) <= 2_000_000


@pytest.mark.parametrize(
    ("name", "charter", "target"),
    [
        ("champion", "quick", 0.7),
        ("champion", "full", 0.6),
        ("classic-champion", "classic-standard", 0.4),
        ("magnate", "quick", 0.7),
        ("pioneer", "quick", 0.7),
        ("governor", "full", 0.7),
        ("patron", "quick", 0.6),
        ("classic-magnate", "classic-tournament", 0.6),
    ],
)
def test_the_trained_players_still_win(name, charter, target):
    results = evaluate(name, games=64, charter=charter)
    assert results["win_rate"] >= target
    assert results["illegal_actions"] == 0


def test_three_patrons_certify_beside_a_champion_and_keep_it_from_winning():
    results = evaluate("champion", ["patron"] * 3, games=48, charter="full")
    assert results["certified_rate"] >= 0.7
    assert results["win_rate"] <= 0.25


def test_four_stewards_are_mostly_certified():
    assert evaluate("steward", ["steward"] * 3, games=96, charter="full")["certified_rate"] > 0.8


def test_weights_are_refused_by_the_other_ruleset():
    with pytest.raises(ValueError, match="made for Gridfound-v0"):
        evaluate("champion", games=4, charter="classic-standard")


def test_stewards_do_not_bid_land_up():
    # The public reserve is 250.
    assert evaluate("steward", [], games=8)["behaviour"]["land_price"] < 275
