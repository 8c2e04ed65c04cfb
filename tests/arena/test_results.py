"""The types of results name every key that a result has, with its type."""

import json
from pathlib import Path

import msgspec
import pytest

from arena.players import SHORT
from gridfound_agents import results
from gridfound_agents.arena import evaluate, mix, tournament

FIXTURES = Path(__file__).parents[1] / "fixtures"


def typed(found):
    """msgspec refuses a value of another type, and drops a key that the type lacks."""
    kind = found["format"].removeprefix("gridfound-").capitalize()
    return msgspec.convert(found, getattr(results, f"{kind}Result"))


@pytest.mark.parametrize(
    "contest",
    [
        lambda **more: evaluate(["broker", "random"], compare=["systems"], games=8, **more),
        lambda **more: evaluate("broker", suite=FIXTURES / "suite-v1.toml", games=1, **more),
        lambda **more: evaluate("broker", [], sweep={"beat": [4, 5]}, games=2, **more),
        lambda **more: mix("broker", "random", games=6, **more),
        lambda replays, **more: tournament(["broker", "random"], games=6, **more),
    ],
    ids=["methods", "suite", "sweep", "mix", "tournament"],
)
def test_a_new_result_fits_its_type(contest, tmp_path):
    rules = SHORT["rules"] | {"depot_spread": [5, 15]}
    found = contest(rules=rules, replays=tmp_path, by_quarter=tmp_path / "books.csv")
    assert typed(found) == found


@pytest.mark.parametrize("kind", ["evaluation", "sweep", "mix", "tournament", "exploit"])
def test_a_stored_result_fits_its_type(kind):
    stored = json.loads((FIXTURES / f"{kind}-v1.json").read_text())
    assert typed(stored) == stored
