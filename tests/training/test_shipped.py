from pathlib import Path

import pytest

from gridfound_agents import shipped
from gridfound_agents.arena import evaluate


@pytest.mark.parametrize("name", ["champion", "steward", "classic-champion"])
def test_each_is_within_two_megabytes(name):
    assert Path(shipped.__file__).with_name(f"{name}.safetensors").stat().st_size <= 2_000_000


@pytest.mark.parametrize(
    ("name", "charter", "target"),
    [
        ("champion", "quick", 0.7),
        ("champion", "full", 0.6),
        ("classic-champion", "classic-standard", 0.4),
    ],
)
def test_the_champions_still_win(name, charter, target):
    results = evaluate(name, games=64, charter=charter)
    assert results["win_rate"] >= target
    assert results["illegal_actions"] == 0


def test_four_stewards_are_mostly_certified():
    assert evaluate("steward", ["steward"] * 3, games=96, charter="full")["certified_rate"] > 0.8


def test_weights_are_refused_by_the_other_ruleset():
    with pytest.raises(ValueError, match="made for Gridfound-v0"):
        evaluate("champion", games=4, charter="classic-standard")


def test_stewards_do_not_bid_land_up():
    # The public reserve is 250.
    assert evaluate("steward", [], games=8)["behaviour"]["land_price"] < 275
