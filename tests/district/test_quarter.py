"""The order of a quarter, its clocks, and the accounts (§1, §3, §8, G3, G7–G9, G14)."""

import itertools

import pytest

from district.helpers import Position


def test_a_quarter_runs_in_the_manuals_order():
    position = Position().give(0, compute=1).next_quarter().run_until("account").run(1)
    steps = ("quarter", "grant", "shift", "incident", "market", "account")
    seen = [event["event"] for event in position.log if event["event"] in steps]
    runs = [(step, len(list(run))) for step, run in itertools.groupby(seen)]
    assert runs == [*zip(steps, [1, 4, 4, 1, 4, 1], strict=True), ("quarter", 1)]
    assert position.events("market", "good") == ["hardware", "coolant", "power", "compute"]


def test_seasons_repeat_every_four_quarters():
    seasons = [Position(quarter, charter="full").view["season"] for quarter in range(1, 13)]
    assert seasons == ["spring", "summer", "autumn", "winter"] * 3


@pytest.mark.parametrize(("before", "after"), [(0, 4), (50, 54), (97, 100), (100, 100)])
def test_reliability_recovers_four_points_up_to_100(before, after):
    position = Position()
    position.district.reliability = before
    assert position.next_quarter().view["reliability"] == after


def test_founders_are_ranked_by_valuation_and_ties_favour_the_lower_seat():
    position = Position().give(0, cash=100).give(1, cash=900).give(2, cash=900).give(3, cash=500)
    position.own(3, "A1").next_quarter()
    assert [founder["rank"] for founder in position.view["founders"]] == [4, 2, 3, 1]


def test_the_ranking_uses_the_new_export_price():
    for position in Position().give(0, cash=1350).give(1, compute=1).under_seeds(20):
        position.next_quarter()
        (export,) = position.events("quarter", "export_price")
        assert position.district.by_rank[0] == (1 if export > 100 else 0)


def test_the_rank_is_held_for_the_whole_quarter():
    position = Position().give(3, cash=90_000).run_until("account")
    assert position.events("shift", "seat") == [0, 1, 2, 3]
    assert position.view["founders"][3]["rank"] == 4


@pytest.mark.parametrize(("pods", "order"), [(7, [2, 0, 3, 1]), (6, [1, 3, 0, 2])])
def test_the_weakest_develops_first_only_when_pods_are_scarce(pods, order):
    position = Position().rank(2, 0, 3, 1).stock_depot(pods).after_grants().run_until("incident")
    assert position.events("shift", "seat") == order


def test_the_order_of_shifts_is_fixed_when_development_begins():
    position = Position().stock_depot(pods=7).after_grants().run_until("shift")
    position.job("pod", service="power").run_until("incident")
    assert position.view["depot"]["pods"] == 6
    assert position.events("shift", "seat") == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("clocks", "grant", "auction", "declaration", "market"),
    [("standard", 20, 15, 7, 35), ("relaxed", 30, 22, 10, 52)],
)
def test_the_clocks(clocks, grant, auction, declaration, market):
    assert Position(clocks=clocks).view["seconds_for_people"] == grant
    assert Position(clocks=clocks).auction().view["seconds"] == auction
    position = Position(clocks=clocks).after_production()
    assert (position.view["phase"], position.view["seconds"]) == ("declaration", declaration)
    position.finish_phase()
    assert (position.view["phase"], position.view["seconds"]) == ("market", market)


@pytest.mark.parametrize("clocks", ["standard", "relaxed"])
def test_handoff_and_report_clocks_are_never_relaxed_and_take_no_game_time(clocks):
    handoff = Position(clocks=clocks).after_shift(0).view
    assert (handoff["phase"], handoff["seconds_for_people"], handoff["seconds"]) == (
        "handoff", 25, 0,
    )  # fmt: skip
    account = Position(clocks=clocks).market("compute").finish_phase().view
    assert (account["phase"], account["seconds_for_people"], account["seconds"]) == (
        "account", 20, 0,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("beat", "market", "land"),
    [(5, range(0, 350, 50), [0, 50, 100]), (10, [0, 100, 200, 300], [0, 100]), (1, None, None)],
)
def test_founders_decide_on_each_beat_and_never_at_the_bell(beat, market, land):
    def decisions(position):
        ticks = []
        while position.tick < position.district.bell:
            if position.game.to_act:
                assert position.game.to_act == (0, 1, 2, 3)
                ticks.append(position.tick)
            position.run(1)
        assert not position.game.to_act
        return ticks

    assert decisions(Position(beat=beat).market()) == list(market or range(0, 350, 10))
    assert decisions(Position(beat=beat).auction()) == list(land or range(0, 150, 10))
    assert decisions(Position(beat=beat).declaration("power")) == [0]


def test_valuation_is_cash_goods_land_and_pods():
    position = Position().price(coolant=30, power=25, hardware=50, compute=120)
    position.give(1, cash=777, coolant=2, power=3, hardware=4, compute=5)
    position.own(1, "A1 A2").own(1, "A3", "power")
    founder = position.view["founders"][1]
    assert founder["parts"] == {
        "cash": 777,
        "goods": 60 + 75 + 200 + 600,
        "land": 1500,
        "pods": 100,
    }
    assert founder["valuation"] == 777 + 935 + 1500 + 100


def test_a_pod_in_tow_is_worth_100_whatever_it_cost():
    position = Position().shift()
    before = position.game.result().valuations
    after = position.job("pod", service="compute").game.result().valuations
    assert after == (before[0] - 190 - 100 + 100, *before[1:])


def ending(cash, reliability=100, charter="quick"):
    position = Position({"quick": 6, "full": 12}[charter], charter=charter)
    for seat in range(4):
        position.give(seat, cash=cash[seat], coolant=0, power=0)
    position.district.reliability = reliability
    assert not position.market("compute").run_to_bell().game.result().certified
    assert position.run(1).game.is_over
    return position.game.result()


@pytest.mark.parametrize(("charter", "target"), [("quick", 20_000), ("full", 36_000)])
def test_certification_needs_both_the_valuation_and_the_reliability(charter, target):
    for short, reliability in itertools.product((0, 1), (24, 25)):
        result = ending([1000, 2000, target - 6000 - short, 3000], reliability, charter)
        assert result.certified == (short == 0 and reliability == 25)
        assert (result.winner, result.reliability) == (2, reliability)


def test_a_tie_for_the_lead_goes_to_the_lower_seat():
    result = ending([5, 9, 9, 9])
    assert (result.valuations, result.winner) == ((5, 9, 9, 9), 1)


@pytest.mark.parametrize(("charter", "quarters"), [("quick", 6), ("full", 12)])
def test_a_ruined_district_plays_every_quarter(charter, quarters):
    position = Position(charter=charter, beat=10, rules={"starting_cash": 0}).run(10**6)
    assert position.events("account", "quarter") == list(range(1, quarters + 1))
    assert position.events("shift", "seat").count(3) == quarters
    assert position.game.result().reliability == 0
    assert (position.game.to_act, position.view["phase"]) == ((), "over")
