"""Observations of hand-built positions hold the right facts in the right places."""

import numpy as np
import pytest

from district.helpers import Position
from gridfound_env.core.board import LABELS
from gridfound_env.game.game import engine_of


def reader(position, seat):
    """Reads a feature back in the game's own units."""
    layout = position.game.layout
    vector = position.game.observe(seat)["observation"] * layout.scale

    def read(block, name):
        return layout.feature(vector, block, name).squeeze().astype(float).round(2).tolist()

    return read


def marked(values):
    return {LABELS[cell]: value for cell, value in enumerate(values) if np.any(value)}


def test_parcels_show_terrain_owners_from_the_observer_on_and_known_fibre():
    position = Position().own(2, "A1", "hardware").own(1, "B2").shift(2, at="A3").job("survey")
    read = reader(position, 2)
    assert marked(read("parcels", "canal")) == dict.fromkeys(["A5", "B5", "D5", "E5"], 1)
    assert read("parcels", "brownfield")[::9] == [1, 2, 3, 2, 1]
    assert marked(read("parcels", "owner")) == {"A1": [1, 0, 0, 0], "B2": [0, 0, 0, 1]}
    assert marked(read("parcels", "service")) == {"A1": [0, 0, 1, 0]}
    assert marked(read("parcels", "fibre")) == {"A3": 2}
    assert marked(read("parcels", "fibre_known")) == marked(read("parcels", "focus")) == {"A3": 1}
    rival = reader(position, 0)
    assert marked(rival("parcels", "fibre_known")) == marked(read("parcels", "rivals_know")) == {}
    assert marked(rival("parcels", "rivals_know")) == {"A3": 1}


def test_founders_come_in_seat_order_from_the_observer():
    position = Position().give(0, cash=10).give(1, cash=20).give(2, cash=30).give(3, cash=40)
    read = reader(position.own(0, "A3 A4", "power").own(3, "E1").give(1, compute=7), 3)
    assert read("founders", "cash") == [40, 10, 20, 30]
    assert read("founders", "valuation") == [40 + 250 + 500, 10 + 250 + 1200, 20 + 250 + 700, 280]
    assert read("founders", "rank") == [3, 0, 1, 2]
    assert read("founders", "stock")[2] == [5, 4, 0, 7]
    assert read("founders", "usual_output")[1] == [0, 8, 0, 0]
    assert read("founders", "empty_parcels") == read("founders", "active") == [1, 0, 0, 0]
    assert read("founders", "turn_to_come") == [0, 1, 1, 1]


def test_the_district_row_of_a_shift():
    read = reader(Position(4).shift().job("pod", service="hardware").drive("C7"), 0)
    expected = {
        "phase": [0, 0, 1, 0, 0],
        "seconds_left": 55 - 1 - 3.4,
        "quarter": 4,
        "quarters_left": 2,
        "season": [0, 0, 0, 1],
        "requirement": 4,
        "price": [30, 25, 50, 100],
        "pods": 15,
        "rover": [6, 2],
        "at_centre": 1,
        "at_hub": 0,
        "towing": [0, 0, 1, 0],
        "refund": 190,
    }
    for name, value in expected.items():
        assert read("district", name) == pytest.approx(value), name


def test_a_land_auction():
    position = Position().own(3, "B4").auction("B4", 400, seller=3)
    read = reader(position.command(1, "bid", price=1000).run(50), 1)
    assert marked(read("parcels", "focus")) == {"B4": 1}
    assert (read("district", "lot_reserve"), read("district", "beats_left")) == (400, 1)
    assert (read("founders", "land_bid"), read("private", "land_target")) == ([900, 0, 0, 0], 1000)
    assert (read("founders", "ahead"), read("founders", "selling")) == ([1, 0, 0, 0], [0, 0, 1, 0])


def test_a_market_and_its_offers():
    position = Position().give(0, coolant=0).market().command(0, "buy", price=90, quantity=6)
    position.command(3, "propose", buyer=0, price=9, quantity=2).run(7)
    read = reader(position, 0)
    assert (read("district", "market"), read("district", "depot_ask")) == ([1, 0, 0, 0], 45)
    assert (read("district", "volume"), read("district", "mean_price")) == (2, 1)
    assert (read("private", "target"), read("private", "quantity")) == (2, 4)
    assert (read("founders", "shortfall"), read("founders", "surplus")) == (
        [1, 0, 0, 0],
        [0, 2, 2, 2],
    )
    assert read("private", "offer_price") == [0, 0, 0.2]
    assert read("private", "offer_seconds") == [0, 0, 11.3]
    assert reader(position, 3)("private", "proposal_to") == [1, 0, 0]


def test_the_critics_state_adds_fibre_and_every_private_part():
    position = Position().shift(2, at="A3").job("survey").job("end_shift").run(1).market()
    state = position.command(2, "buy", price=18, quantity=5).game.state()
    layout = engine_of(position.game).ruleset.state
    assert (state[: position.game.layout.size] == position.game.observe(0)["observation"]).all()
    state = state * layout.scale
    assert layout.feature(state, "hidden", "fibre")[:4, 0] == pytest.approx([2, 3, 2, 1])
    assert marked(layout.feature(state, "hidden", "known_to").tolist()) == {"A3": [0, 0, 1, 0]}
    assert layout.feature(state, "rivals_private", "quantity")[:, 0] == pytest.approx([0, 5, 0])
