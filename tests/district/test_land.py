"""Grants, land auctions and resale (§3, §4, G3, G11–G13)."""

import pytest

from district.helpers import Position, refused
from gridfound_env.core.board import LABELS
from gridfound_env.district.land import timeout_pick


def test_grants_go_one_at_a_time_weakest_first_and_are_free():
    position = Position().give(1, cash=10).give(2, cash=5000).next_quarter()
    for seat, label in [(1, "A1"), (3, "A2"), (0, "B5"), (2, "E9")]:
        assert position.game.to_act == (seat,)
        cash = position.cash(seat)
        position.game.play(seat, f"parcel:{label}")
        assert (position.parcel(label)["owner"], position.cash(seat)) == (seat, cash)


def test_only_a_free_parcel_can_be_claimed_and_only_in_turn():
    position = Position().own(0, "A1")
    assert len(position.legal(3) - {"pass"}) == 43
    for label in ("A1", "C5"):
        with refused("not free"):
            position.command(3, "claim", parcel=label)
    with refused("another founder's turn"):
        position.command(2, "claim", parcel="A2")


def test_grants_stop_when_land_runs_out():
    position = Position().leave_free("A3 A4").run_until("shift")
    assert position.events("grant", "seat") == [3, 2]
    assert position.events("lot") == []


@pytest.mark.parametrize(
    ("free", "taken"),
    [
        ("C4 C6 A9", "A9"),  # hardware 4 beats power 3, however far away
        ("A5 D5 C1", "D5"),  # all yield 4, so the nearest
        ("B5 D5", "B5"),  # then the first by label
        ("A2 C9", "A2"),  # power 3 beats hardware 2
        ("A2 B3", "B3"),  # fibre counts for nothing
        ("C3 D6", "D6"),  # distance is along a straight line
    ],
)
def test_a_grant_that_times_out_takes_the_best_visible_parcel(free, taken):
    position = Position().leave_free(free)
    # Called from here it runs uncompiled, where narrow integers can overflow.
    assert LABELS[timeout_pick(position.district)] == taken
    assert position.command(3, "pass").events("grant", "parcel") == [taken]


def test_public_lots_are_distinct_free_parcels_with_a_reserve_of_250():
    for position in Position(beat=10).leave_free("A3 A4 B3").under_seeds(30):
        lots = position.after_grants().run_until("shift").events("lot")
        assert len({lot["parcel"] for lot in lots}) == len(lots) <= 2
        for lot in lots:
            assert (lot["reserve"], lot["seller"]) == (250, None)
            assert lot["parcel"] in ("A3", "A4", "B3")


def test_a_bid_starts_at_the_reserve_and_moves_ten_a_tick_up_or_down():
    position = Position().auction().command(0, "bid", price=335)
    assert [position.quote(0), position.run(1).quote(0), position.run(7).quote(0)] == [
        250,
        260,
        330,
    ]
    assert position.run(5).quote(0) == 335
    assert position.command(0, "bid", price=300).run(2).quote(0) == 315
    assert position.run(20).quote(0) == 300


def test_a_bid_stays_between_the_reserve_and_the_bidders_cash():
    position = Position().give(0, cash=404).give(1, cash=249).auction()
    assert position.game.to_act == (0, 2, 3)
    with refused("below the reserve"):
        position.command(0, "bid", price=249)
    assert position.command(0, "bid", price=5000).run(40).quote(0) == 404
    with refused("cash"):
        position.command(1, "bid", price=250)


def test_the_highest_bid_wins_and_pays_itself_and_losers_pay_nothing():
    position = Position().auction("B4").command(0, "bid", price=600).command(3, "bid", price=400)
    position.finish_phase()
    assert position.parcel("B4")["owner"] == 0
    assert [position.cash(seat) for seat in range(4)] == [650, 1250, 1250, 1250]


def test_the_actual_bid_at_the_bell_counts_and_not_the_target():
    position = Position().auction().command(0, "bid", price=400).run(140)
    position.command(1, "bid", price=1000).finish_phase()  # reaches only 250 + 10 × 10
    assert position.events("land_sale", "buyer", "price") == [(0, 400)]


@pytest.mark.parametrize(("ranks", "winner"), [((0, 1, 2, 3), 2), ((2, 1, 0, 3), 0)])
def test_a_tie_favours_the_weaker_rank(ranks, winner):
    position = Position().rank(*ranks).auction()
    position.command(0, "bid", price=300).command(2, "bid", price=300).finish_phase()
    assert position.events("land_sale", "buyer") == [winner]


def test_withdrawing_removes_a_bid_and_re_entering_starts_again():
    position = Position().auction("B4").command(0, "bid", price=500).run(60).command(0, "withdraw")
    assert position.command(0, "bid", price=500).quote(0) == 250
    position.run(10).command(0, "withdraw").finish_phase()
    assert (position.parcel("B4")["owner"], position.cash()) == (None, 1250)
    assert position.events("unsold", "parcel") == ["B4"]


def test_bids_do_not_carry_over_to_the_next_lot():
    position = Position().auction().command(0, "bid", price=300).finish_phase()
    assert [founder["quote"] for founder in position.view["founders"]] == [None] * 4


def test_listed_parcels_are_auctioned_next_quarter_in_order_before_public_ones():
    for position in Position(beat=10).own(1, "A1").own(0, "E9").rank(1, 0, 2, 3).under_seeds(4):
        position.shift(1).job("list", parcel="A1", reserve=10).run_until("shift")
        position.job("list", parcel="E9", reserve=5000).run_until("quarter")
        assert position.events("lot") == []
        lots = position.run_until("shift").events("lot", "parcel", "reserve", "seller")
        assert lots[:2] == [("A1", 10, 1), ("E9", 5000, 0)]
        assert all(seller is None for _, _, seller in lots[2:])
        assert (position.parcel("A1")["owner"], position.parcel("E9")["owner"]) == (1, 0)


def test_the_seller_is_paid_and_the_pod_goes_with_the_land_but_the_survey_does_not():
    position = Position().own(1, "A2", "power").shift(1, at="A2").job("survey").job("end_shift")
    position.run(1).auction("A2", 100, seller=1)
    assert position.game.to_act == (0, 2, 3)
    position.command(2, "bid", price=180).run(1)
    with refused("your own parcel"):
        position.command(1, "bid", price=900)
    position.finish_phase()
    assert (position.cash(1), position.cash(2)) == (1250 + 180, 1250 - 180)
    sold = position.parcel("A2", seat=2)
    assert (sold["owner"], sold["service"], sold["fibre"]) == (2, "power", None)
    assert position.parcel("A2", seat=1)["fibre"] == 3


def test_listing_is_done_from_anywhere_once_a_quarter_and_takes_a_second():
    position = Position().own(0, "A1 A2").own(1, "A3").shift(at="E9")
    with refused("not yours"):
        position.job("list", parcel="A3", reserve=100)
    for reserve in (9, 5001):
        with pytest.raises(ValueError, match="from 10 to 5,000"):
            position.job("list", parcel="A1", reserve=reserve)
    assert position.job("list", parcel="A1", reserve=100).tick == 10
    with refused("already listed"):
        position.job("list", parcel="A2", reserve=100)


def test_there_is_no_listing_in_the_last_quarter():
    assert "list" in Position(5).own(0, "A1").shift().legal(0)
    with refused("final quarter"):
        Position(6).own(0, "A1").shift().job("list", parcel="A1", reserve=100)
