"""The exact masks of small positions, and the command that each action stands for."""

import pytest

from district.helpers import Position
from gridfound_env.core.board import LABELS

RUNGS = {  # for a depot that bids 30 and asks 45
    "undercut": 29, "bid": 30, "low": 35, "high": 40, "ask": 45,
    "x1.25": 56, "x1.5": 67, "x2": 90, "x4": 180, "x8": 360,
}  # fmt: skip
PODS = {"pod:coolant", "pod:power", "pod:hardware", "pod:compute"}


def play(position, seat, action):
    assert position.game.play(seat, action, skip=False)
    for other in position.game.to_act if position.district.sealed else ():
        position.game.play(other, "pass", skip=False)
    return position.game.view(seat)["founders"][seat]["private"]


def jobs(position):
    """The legal actions that are not trips, after checking that every trip is one."""
    here = position.view["rover"]["at"]
    trips = {f"parcel:{label}" for label in LABELS if label != here}
    assert trips | {"pass", "end_shift"} <= position.legal(0)
    return position.legal(0) - trips - {"pass", "end_shift"}


def test_the_mask_of_a_grant():
    assert Position().leave_free("A1 D5").legal(3) == {"pass", "parcel:A1", "parcel:D5"}


def test_the_masks_of_a_shift():
    assert jobs(Position().shift()) == PODS | {"pitch", "punt"}
    assert jobs(Position().give(0, cash=59).shift()) == {"pitch"}
    assert jobs(Position().give(0, cash=240).shift()) == {
        "pod:coolant",
        "pod:power",
        "pitch",
        "punt",
    }
    position = Position().own(0, "C6").shift().job("pod", service="power")
    assert jobs(position) == PODS - {"pod:power"} | {"return", "list"}
    assert jobs(position.drive("C6")) == {"deploy", "list"}
    assert jobs(position.job("deploy")) == {"lift", "survey", "list"}
    assert jobs(position.drive("B5")) == {"list"}


def test_a_listing_takes_three_actions_and_one_second():
    position = Position().own(0, "A1 B2").shift()
    position.game.play(0, "list")
    assert position.legal(0) == {"pass", "parcel:A1", "parcel:B2"}
    position.game.play(0, "parcel:B2")
    reserves = (10, 250, 500, 650, 800, 1200, 2000, 5000)
    assert position.legal(0) == {"pass", *(f"reserve:{credits}" for credits in reserves)}
    position.game.play(0, "reserve:650")
    assert position.view["listings"] == [{"parcel": "B2", "reserve": 650, "seller": 0}]
    assert (position.tick, "list" in position.legal(0)) == (10, False)


@pytest.mark.parametrize("steps", [["list"], ["list", "parcel:A1"]])
def test_an_abandoned_listing_still_costs_its_second(steps):
    position = Position().own(0, "A1").shift()
    for action in [*steps, "pass"]:
        position.game.play(0, action)
    assert (position.tick, position.view["listings"]) == (10, [])


def test_land_bids_are_steps_above_the_reserve_that_the_founder_can_pay():
    position = Position().give(0, cash=360).give(2, cash=359).auction(reserve=250)
    steps = {"pass", "land:+0", "land:+50", "land:+100"}
    assert position.legal(0) == steps
    assert play(position, 1, "land:+100")["order"]["target"] == 350
    position.run(50)
    assert (position.legal(0), position.legal(2)) == (steps | {"land:outbid"}, steps)
    assert {"withdraw", "land:outbid"} & position.legal(1) == {"withdraw"}
    assert play(position, 0, "land:outbid")["order"]["target"] == 360


@pytest.mark.parametrize(("rung", "price"), RUNGS.items())
def test_the_price_ladder(rung, price):
    for side in ("buy", "sell"):
        assert play(Position().market(), 0, f"{side}:{rung}:1")["order"]["target"] == price


@pytest.mark.parametrize(
    ("side", "stock", "quantities"),
    [  # the reserve is 3; for 1, 4, reserve, buffer, all
        ("buy", 1, [1, 4, 2, 4, 1250 // 45]),
        ("buy", 4, [1, 4, None, 1, 1250 // 45]),
        ("buy", 97, [1, 2, None, None, 2]),
        ("buy", 99, [None] * 5),
        ("sell", 10, [1, 4, 7, 5, 10]),
        ("sell", 5, [1, 2, 2, None, 5]),
        ("sell", 3, [None, None, None, None, 3]),
        ("sell", 0, [None] * 5),
    ],
)
def test_quantities_are_fixed_when_ordered_and_zero_is_masked(side, stock, quantities):
    for amount, units in zip(["1", "4", "reserve", "buffer", "all"], quantities, strict=True):
        position, action = Position().give(0, coolant=stock).market(), f"{side}:ask:{amount}"
        assert (action in position.legal(0)) == (units is not None)
        if units:
            protect = side == "sell" and amount != "all"
            order = {"target": 45, "quantity": units, "protect": protect}
            assert play(position, 0, action)["order"] == order


def test_buying_all_is_masked_at_prices_that_buy_nothing():
    legal = Position().give(0, cash=45).market().legal(0)
    assert [rung for rung in RUNGS if f"buy:{rung}:all" in legal] == list(RUNGS)[:5]


@pytest.mark.parametrize(
    ("action", "buyer", "price", "quantity"),
    [
        ("propose:next:gift:1", 3, 0, 1),
        ("propose:opposite:mid:4", 0, 37, 4),
        ("propose:previous:ask:reserve", 1, 45, 7),
        ("propose:next:x2:1", 3, 90, 1),
    ],
)
def test_proposals_name_rivals_by_their_place(action, buyer, price, quantity):
    position = Position().give(2, coolant=10).market()
    proposal = play(position, 2, action)["proposal"]
    assert (proposal["buyer"], proposal["price"], proposal["quantity"]) == (buyer, price, quantity)
    answer = "accept:" + {3: "previous", 0: "opposite", 1: "next"}[buyer]
    assert {name for name in position.run(50).legal(buyer) if "accept" in name} == {answer}
    play(position, buyer, answer)
    assert position.stock(buyer, "coolant") == 5 + quantity


def test_a_proposal_that_nobody_could_answer_is_masked():
    assert "propose:next:gift:1" in Position().market().run(250).legal(0)
    assert "propose:next:gift:1" not in Position().market().run(300).legal(0)


def test_pass_leaves_an_order_standing():
    position = Position().market()
    order = play(position, 0, "buy:low:4")["order"]
    assert play(position.run(50), 0, "pass")["order"] == order
    assert play(position.run(50), 0, "withdraw")["order"] is None
