"""Scores, shortages, failure and the rating, and whole games' books."""

import random
from collections import Counter

import numpy as np
import pytest

from classic.helpers import GOODS, LEVELS, Position
from gridfound_env import Game
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.classic.accounts import rating
from gridfound_env.game.game import engine_of
from gridfound_env.game.settings import Settings
from properties.helpers import meddle


def test_the_score_and_ranks_hold_until_the_next_summary():
    position = Position("tournament").own(2, "A1").own(2, "A2", "crystite").own(2, "A3", "food")
    position.give(2, smithore=3).give(1, cash=1001).give(3, cash=999)
    player = position.view["founders"][2]
    assert player["parts"] == {"cash": 1000, "goods": 120 + 50 + 150, "land": 1500, "pods": 195}
    assert (player["valuation"], player["rank"]) == (3015, 3)
    assert [each["rank"] for each in position.summary().view["founders"]] == [3, 2, 1, 4]


def test_shortages():
    plenty = Position(round_=4).own(0, "A1 A2", "food").give_all(food=4, energy=0)
    assert plenty.store(food=0, energy=2, mules=4, smithore=0).summary().view["shortages"] == []
    short = plenty.give(0, food=3).store(energy=1, mules=3)
    assert short.summary().view["shortages"] == ["food", "energy", "smithore"]


@pytest.mark.parametrize("good", ["food", "energy"])
def test_a_colony_fails_with_none_of_a_necessity_and_no_mule_for_it(good):
    def bare(level="standard", round_=5):
        return Position(level, round_).give_all(cash=20_000, **{good: 0}).store(**{good: 0})

    for position in (bare(), bare("beginner", 6)):
        result = position.summary().game.result()
        assert position.game.is_over and (result.certified, result.reliability) == (False, 0)
        assert position.view["ending"]["verdict"] == "failure"
    for position in (
        bare().own(1, "A1", good),
        bare().store(**{good: 1}),
        bare().give(3, **{good: 1}),
    ):
        assert not position.summary().game.is_over
    assert bare(round_=12).summary().game.result().certified


def test_the_rating_goes_in_bands_of_20_000():
    for band in range(1, 7):
        assert (rating(20_000 * band - 1), rating(20_000 * band)) == (band - 1, band)
    assert rating(10**6) == 6


@pytest.mark.parametrize(
    ("total", "stars", "verdict", "title"),
    [(39_999, 1, "failure", None), (59_999, 2, "survival", None), (60_000, 3, "success", 2)],
)
def test_only_a_successful_colony_has_a_first_founder(total, stars, verdict, title):
    position = Position(round_=12).give_all(cash=0, food=0, energy=0).give(2, cash=total).summary()
    assert position.view["ending"] == {
        "ran_out": False,
        "rating": stars,
        "verdict": verdict,
        "first_founder": title,
    }
    assert (position.game.result().winner, position.game.result().certified) == (2, stars >= 3)


def test_a_beginner_colony_has_no_rating_and_is_certified_for_lasting():
    position = Position("beginner", 6).summary()
    assert position.view["ending"]["rating"] is None and position.game.result().certified


@pytest.mark.parametrize(
    ("level", "mean", "reached", "land_price"),
    [
        ("beginner", 22_700, 0, 0),
        ("standard", 61_700, 0.68, 560),
        ("tournament", 86_600, 0.98, 725),
    ],
)
def test_four_computers_build_what_an_independent_prototype_did(level, mean, reached, land_price):
    tables = SeatedBatch(Settings(charter=f"classic-{level}"), 500, ["computer"] * 4)
    tables.reset(range(500))
    colonies, totals = tables.games["colony"], tables.games["history"]["score"].sum(axis=2)
    totals = totals[np.arange(500), colonies["round_number"] - 1]
    tally = colonies["players"]["tally"]
    assert totals.mean() == pytest.approx(mean, rel=0.15)
    assert (totals >= 60_000).mean() == pytest.approx(reached, abs=0.15)
    assert colonies["failed"].mean() < 0.04
    paid = tally["land_spent"].sum() / max(tally["land_bought"].sum(), 1)
    assert paid == pytest.approx(land_price, rel=0.15)


def post(books, event):
    """Change the players' holdings as an event says."""
    kind, seat = event["event"], event.get("seat")
    changes = [(seat, "cash", event.get("credits", 0))]
    if kind == "personal_event":
        changes += [(seat, good, event[good]) for good in GOODS[:3]]
        plots = {"plot_gift": 1, "plot_loss": -1}.get(event["personal_event"], 0)
        changes.append((seat, "plots", plots))
    elif kind in ("trade", "land_sale"):
        what, units = event.get("good", "plots"), event.get("units", 1)
        for trader, sign in ((event["buyer"], 1), (event["seller"], -1)):
            changes += [
                (trader, what, sign * units),
                (trader, "cash", -sign * units * event["price"]),
            ]
    elif kind == "upkeep":
        changes.append((seat, event["good"], event["gained"] - event["used"] - event["spoiled"]))
    elif kind == "lost_goods":
        changes.append((seat, event["good"], -event["units"]))
    changes.append((seat, "plots", kind == "grant"))
    changes.append((0, "mules", (kind == "install") - (kind in ("return", "lost_mule"))))
    for holder, what, amount in changes:
        if holder in range(4):
            books[holder, what] += amount


def holdings(game):
    players, held = game.view(None)["founders"], Counter()
    for seat, player in enumerate(players):
        named = player["stock"] | {"cash": player["cash"], "plots": len(player["parcels"])}
        held.update({(seat, what): amount for what, amount in named.items()})
        held[0, "mules"] += sum(player["sites"].values())
    return held


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", range(4))
def test_the_events_account_for_every_credit_unit_plot_and_mule(level, seed):
    species = ["flapper", "humanoid", "computer", "computer" if seed % 2 else "regular"]
    game = Game(seed, charter=f"classic-{level}", species=species)
    books, events, faults = holdings(game), game.listen(), np.zeros(1, np.int64)
    for _ in meddle(game, random.Random(seed)):
        engine_of(game).kernels.check(engine_of(game).games, faults)
        assert not faults[0]
    for event in events:
        post(books, event)
    assert books == holdings(game)
