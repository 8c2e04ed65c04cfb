"""How the computer values goods and plots, and what it then does."""

from collections import Counter

import numpy as np
import pytest

from classic.helpers import GOODS, LEVELS, Position, cell, close_to
from district.helpers import parcels
from gridfound_env.classic import charts
from gridfound_env.classic.computer import development, land, orders, trading, valuation
from gridfound_env.classic.words import Good, Side
from gridfound_env.compiling.bits import members
from gridfound_env.compiling.records import duplicate
from gridfound_env.core.chance import mix
from gridfound_env.game.settings import Settings
from properties.helpers import faults, raw, walk

ALL = (0, 1, 2, 3)
BLANK = (0,) * 5
KNOWN = "??1?????? ?????1??? ?1??????? 123?2???? ?1???????"
INFERRED = "??1?????? ??1??1??? ?1211???? 123221??? ?1211????"
ASSAYED = "??121???? ?12321??? ?1221???? 123221??? ?1211????"


def chart_of(picture):
    grades = picture.replace(" ", "")
    known = [(at, int(grade)) for at, grade in enumerate(grades) if grade != "?"]
    return tuple(sum(1 << at for at, grade in known if grade >= level) for level in range(5))


def shared(position):
    return tuple(position.state.secrets.minds.chart.tolist())


def test_the_published_inference_at_a_rounds_start_and_after_a_computers_assay():
    position = Position("tournament", computers=[0])
    position.state.secrets.minds.chart[:] = chart_of(KNOWN)
    assert shared(position.run(1)) == chart_of(INFERRED)
    position.state.secrets.grade[cell("B4")] = 3
    charts.tell_computers(position.state, cell("B4"))
    assert charts.inferred(shared(position)) == chart_of(ASSAYED)


def test_a_crater_says_nothing_of_its_neighbours():
    assert charts.inferred(chart_of("????4")) == chart_of("????4")


def test_weights_come_from_simulated_prices():
    colony = Position(round_=3).own(0, "B5", "food").store(mules=2, smithore=5).colony
    # Food: the pool of 24 gains 4 and loses 12 a pass, or 16 in round 4. After the warm-up it
    # meets demand with 20, 12 and 4, which prices it at 17, 21 and 51.
    assert valuation.forecast(colony, Good.FOOD, 2) == (17 + 21) // 2 // 8
    assert valuation.forecast(colony, Good.FOOD, 3) == (17 + 21 + 51) // 3 // 8
    # Energy: 5 wanted, of 11 and then 6: 12, then 10 by the floor. Mules: none left, so 124, 250.
    assert valuation.forecast(colony, Good.ENERGY, 2) == 1
    assert valuation.forecast(colony, Good.SMITHORE, 2) == (124 + 250) // 2 // 8
    assert [valuation.crystite_weight(Position(round_=r).colony) for r in (1, 12)] == [13, 18]


@pytest.mark.parametrize(
    ("mules", "stock", "food", "energy"),
    [
        ({}, {}, (11, 11), (12, 12)),
        ({"food": "A1"}, {"food": 1, "energy": 0}, (10, 14), (11, 15)),
        ({"food": "A1", "energy": "B4"}, {"food": 2}, (0, 0), (0, 0)),
        ({"food": "A1 A2 A3", "energy": "B4"}, {}, (0, 0), (11, 15)),
        ({"food": "A1 A2 A3 A4 A5 A6 A7", "energy": "B4"}, {"energy": 4}, (0, 0), (12, 12)),
    ],
)
def test_bonuses_for_necessities_grow_in_a_shortage(mules, stock, food, energy):
    position = Position(round_=2).give(0, **stock)
    for good, labels in mules.items():
        position.own(0, labels, good)
    for shortage in (0, 1):
        position.colony.shortage[:] = shortage
        bonuses = [valuation.bonus(position.colony, 0, good) for good in (Good.FOOD, Good.ENERGY)]
        assert bonuses == [food[shortage], energy[shortage]]
    position.colony.round_number = 1
    assert valuation.bonus(position.colony, 0, Good.ENERGY) == 0


def test_imagined_capacity_counts_company_and_the_third_mule():
    def imagined(position, label, good="food", chart=BLANK):
        good = GOODS.index(good)
        return valuation.imagined_capacity(position.colony, chart, 0, cell(label), good)

    position = Position().own(0, "A3", "food").own(0, "B3")
    assert [imagined(position, label) for label in ("B3", "B4", "A4", "D7")] == [3, 4, 5, 2]
    position.own(0, "B2", "food")
    assert [imagined(position, label) for label in ("B3", "D7")] == [2 + 3 + 2, 2 + 3]
    assert imagined(position.own(0, "B4", "food"), "B3") == 2 + 1 + 2
    # It goes by the chart, not by the true grade.
    assert imagined(position, "A8", "crystite") == 0
    assert imagined(position, "A8", "crystite", chart_of("???????2")) == 2


def test_the_best_use_is_allowed_capped_and_the_earlier_on_a_tie():
    def best(level, label, weights):
        chart = chart_of("?3??3")
        return valuation.best_use(Position(level).colony, chart, 0, cell(label), weights)

    assert best("tournament", "A2", (3, 2, 6, 13)) == (Good.CRYSTITE, 39)
    assert best("standard", "A2", (3, 2, 6, 13)) == (Good.FOOD, 6)
    assert best("tournament", "A5", (1, 3, 31, 31)) == (Good.ENERGY, 6)
    assert (valuation.rate(45, 7), valuation.rate(10, 11)) == (255, 80)


def test_round_1s_favourite_is_food_half_of_the_time():
    colony = Position().colony
    favourites = Counter(land.grant_weights(colony, 0, mix(1, w)).index(32) for w in range(600))
    assert all(close_to(favourites[good], 600, p) for good, p in enumerate((0.5, 0.25, 0.25)))
    assert 32 not in land.grant_weights(Position(round_=2).colony, 0, 0)


def test_a_plots_score_loses_its_distance_and_more_in_the_last_rows():
    colony, labels = Position().colony, ("A5", "B5", "D5", "E5", "A1")
    scores = [land.plot_score(colony, BLANK, 0, cell(at), (2, 0, 0, 0)) for at in labels]
    assert scores == [3, 5, 4, 1, 0]


def test_an_equal_score_replaces_the_target_a_quarter_of_the_time():
    colony, plots = Position(round_=2).colony, parcels("A1 C4 C6")
    picks = Counter(land.grant_target(colony, BLANK, 0, plots, mix(2, w)) for w in range(400))
    assert set(picks) == {cell("C4"), cell("C6")} and close_to(picks[cell("C6")], 400, 1 / 4)


def test_computers_aim_apart_and_the_better_ranked_gives_way():
    position = Position(round_=2, computers=[1, 3]).leave_free("A1 B5 D5 E1").grant().run_to_bell()
    assert position.events("grant", "seat", "parcel") == [(3, "B5"), (1, "D5")]


def test_with_few_plots_they_clash_and_a_loser_aims_again_at_what_is_ahead():
    position = Position(round_=2, computers=[1, 3]).leave_free("A5 B5 E1").grant()
    assert position.state.private["plot"][[1, 3]].tolist() == [cell("B5")] * 2
    assert position.run_to_bell().events("grant", "seat", "parcel") == [(3, "B5"), (1, "E1")]


def test_they_still_aim_apart_late_in_the_pass_while_four_plots_are_free():
    position = Position(round_=5, computers=[0, 1]).give_all(food=20, energy=20)
    position.leave_free("A2 A3 C2 D5 E3 E5", to=2).grant()
    assert position.state.private["plot"][:2].tolist() == [cell("E5"), cell("D5")]
    position.command(3, "claim", parcel="D5").run_to_bell()
    assert position.events("grant", "seat", "parcel") == [(3, "D5"), (0, "E3"), (1, "E5")]


def limits(cash, round_=2, opening=200):
    colony = Position(round_=round_).give(0, cash=cash).auction("A9", opening).colony
    return {land.bid_limit(colony, BLANK, 0, mix(3, word)) for word in range(2500)}


def test_the_limit_for_land_is_its_worth_or_the_cash_above_a_reserve():
    assert limits(10_000) == {8 * (24 + luck) * 10 for luck in range(8)}
    assert limits(1000) == set(range(1000 - 655, 1000 - 400 + 1))
    assert limits(10_000, round_=12) == {0}
    assert (limits(399, opening=99), limits(399, opening=100)) == ({99}, {0})


def test_a_poor_computer_bids_once_the_seller_has_lowered_the_opening_price():
    position = Position(round_=5, computers=[1]).own(0, "B4").give(1, cash=390).auction("B4", 300)
    position.command(0, "opening", price=52).finish_phase()
    assert position.events("land_sale", "buyer", "price") == [(1, 52)]


def bidding(limit, cash=5000):
    position = Position(computers=[1]).give_all(cash=cash).auction()
    position.state.private[1].target = limit
    return position


def test_it_climbs_to_its_limit_keeps_two_ahead_and_eases_down():
    assert bidding(600).finish_phase().events("land_sale", "buyer", "price") == [(1, 200)]
    beaten = bidding(300).command(0, "bid", price=400).run(60)
    assert beaten.notches()[:2] == [48, 25]
    position = bidding(600).command(0, "bid", price=300).run(45)
    assert position.notches()[:2] == [25, 27]
    assert position.command(0, "withdraw").run(60).notches()[:2] == [-12, 0]


def test_it_may_give_up_a_dear_plot_in_the_last_moments_and_then_only_descends():
    gave_up, start = 0, bidding(3000).command(0, "bid", price=3000).run(247)
    assert start.view["lot"]["leader"] == 1 and not start.state.secrets.minds.stalled
    assert start.run(1).notches()[1] == 236 and not start.state.secrets.minds.stalled
    for position in start.under_seeds(100):
        if position.run(1).notches()[1] == 235:
            gave_up += 1
            assert position.run(5).notches()[1] == 230
    assert close_to(gave_up, 100, 1 / 2)


def jobs(position):
    position.turn().run_to_bell()
    kinds = ("install", "refit", "survey", "pub")
    return [
        (e["event"], e.get("parcel"), e.get("service")) for e in position.log if e["event"] in kinds
    ]


def computer(level="standard", round_=2):
    return Position(level, round_, computers=[0])


def test_it_develops_the_largest_gain_first_while_35_ptu_remain():
    position = computer().own(0, "A9 B5 C4 C6")
    pub = ("pub", None, None)
    assert jobs(position) == [
        ("install", "B5", "food"),
        ("install", "C4", "energy"),
        ("install", "A9", "smithore"),
    ]
    # The last job overruns, which leaves nothing for the pub.
    assert (position.colony.shift.ends, position.cash()) == (37 + 29 + 41, 1000 - 450)
    assert jobs(computer().own(0, "B5").give(0, food=0)) == [pub]


def test_it_skips_what_it_cannot_pay_for_or_gains_nothing_by():
    pub = [("pub", None, None)]
    assert jobs(computer().own(0, "B5").store(mules=0)) == pub
    assert jobs(computer().own(0, "B5").give(0, cash=124)) == pub
    assert jobs(computer(round_=1).own(0, "A9", "smithore")) == pub
    refit = computer().own(0, "B5", "energy").own(0, "C4", "energy").give(0, cash=25)
    assert jobs(refit.store(mules=0)) == [("refit", "B5", "food"), *pub]


def test_it_works_at_the_computers_pace_and_needs_3_ptu_for_the_pub():
    assert computer("beginner").own(0, "B5").turn().run(1).colony.shift.ends == 37
    for left, visits in ((3, 1), (2, 0)):
        position = computer().turn()
        position.colony.bell = left
        assert len(position.run_to_bell().events("pub", "seat")) == visits


def test_it_assays_one_in_eight_unknown_plots_own_first_and_from_the_last_down():
    start, assayed = computer("tournament").own(0, "C3 C4", "energy").give(0, cash=0), Counter()
    start.leave_free("A2 B5 C6 D6", to=1).state.secrets.minds.chart[0] = parcels("D6")
    for position in start.under_seeds(400):
        order = [plot for kind, plot, _ in jobs(position) if kind == "survey"]
        assert order == [label for label in ("C4", "C3", "C6", "A2") if label in order]
        assayed.update(order)
        assert ("A2" in order) == bool(shared(position)[2] & parcels("A1"))
    assert all(close_to(assayed[label], 400, 1 / 8) for label in ("C4", "C3", "C6", "A2"))


def test_it_does_not_assay_below_tournament_or_once_three_deposits_are_known():
    def targets(position, chart):
        colony = position.turn().colony
        return {development.assay_target(colony, chart, -1, word) for word in range(5)} - {-1}

    assert targets(computer("tournament"), chart_of("33"))
    assert not targets(computer("tournament"), chart_of("333"))
    assert not targets(computer(), BLANK)


def test_its_budget_keeps_back_a_mule_and_for_food_the_energy_that_it_lacks():
    position = computer().own(0, "A1 A2 A3", "food")
    position.colony.players[0].output[1] = 1
    budgets = [orders.budget(position.declaration(good).colony, 0) for good in GOODS[:3]]
    assert budgets == [825 - 2 * 25, 825, 825]
    assert orders.budget(position.give(0, food=0).declaration("energy").colony, 0) == 999


@pytest.mark.parametrize(
    ("level", "good", "price", "stock", "cash", "units"),
    [
        ("standard", "smithore", 51, 9, 1000, -9),
        ("tournament", "smithore", 51, 9, 1000, 0),
        ("tournament", "crystite", 100, 9, 1000, -9),
        ("tournament", "crystite", 99, 57, 1000, -7),
        ("standard", "smithore", 50, 9, 840, -3),
        ("standard", "smithore", 50, 9, 0, -9),
        ("standard", "smithore", 45, 0, 1275, 6),
        ("standard", "smithore", 45, 0, 1274, 0),
        ("standard", "smithore", 46, 0, 9000, 0),
        ("tournament", "crystite", 87, 9, 9000, 25),
        ("tournament", "crystite", 87, 40, 9000, 10),
        ("tournament", "crystite", 88, 9, 9000, 0),
    ],
)
def test_what_it_does_with_ore(level, good, price, stock, cash, units):
    position = computer(level).price(**{good: price}).give(0, cash=cash, **{good: stock})
    position.give(1, **{good: 50}).market(good, s1=("sell", 999, 1))
    assert position.colony.players[0].side == (Side.SELL if stock and units <= 0 else Side.BUY)
    position.run(40).command(1, "sell", price=1, quantity=50).run_to_bell()
    assert position.stock(0, good) == stock + units


def test_it_trades_nothing_in_the_last_round():
    for good in GOODS[:3]:
        position = Position(round_=12, computers=ALL).give(0, food=9, energy=9, smithore=70)
        assert position.give(1, food=0, energy=0).market(good).run_to_bell().trades() == []


def test_when_all_sell_they_go_to_the_store_and_when_all_buy_they_climb_to_it():
    sellers = Position(computers=ALL).give_all(food=5).market().run_to_bell()
    assert sellers.trades() == [("depot", seat, 15, 2) for seat in (3, 2, 1, 0)]
    assert sellers.notches() == [36] * 4
    buyers = Position(computers=ALL).give_all(energy=0).give(0, cash=219).store(energy=5)
    buyers.market("energy").run_to_bell()
    assert buyers.trades() == [(3, "depot", 45, 2), (2, "depot", 45, 2), (1, "depot", 45, 1)]
    # Seat 0's budget is 44, and nobody pushes the empty store's price up.
    assert (buyers.notches(), buyers.view["market"]["depot_ask"]) == ([34, 35, -10, -10], 45)
    speculators = Position(computers=ALL).give_all(cash=9000).price(smithore=30).market("smithore")
    assert speculators.run_to_bell().notches() == [-10] * 4


def test_a_buyer_stops_when_it_cannot_afford_another():
    position = Position(computers=ALL).give_all(food=3).give(0, food=0, cash=175 + 149).market()
    assert position.run_to_bell().trades() == [(0, "depot", 50, 2)]


def test_at_tournament_it_hoards_a_small_surplus_and_corners_a_small_store():
    def wanted(position, good="food", side=Side.SELL):
        colony = position.declaration(good).colony
        return {orders.units_wanted(colony, 0, side, mix(4, word)) for word in range(200)}

    assert wanted(computer("tournament").give(0, food=8)) == {0, 1, 2, 3, 4, 5}
    assert wanted(computer("tournament").give(0, food=9)) == {6}
    assert wanted(computer("tournament").give(0, energy=10), "energy") == set(range(9))
    assert wanted(computer("tournament").give(0, food=8).price(food=96)) == {5}
    assert wanted(computer("tournament").give(0, food=8, cash=175)) == {5}
    assert wanted(computer().give(0, food=8)) == {5}
    for store, cash, units in ((16, 976, 16), (16, 975, 3), (21, 9000, 3)):
        hungry = computer("tournament").give_all(food=0, cash=cash).store(food=store)
        assert wanted(hungry, side=Side.BUY) == {units}


def haggling(spare, store, **orders):
    """Seat 0 sells food, and seat 1 lacks two. Both are computers. Seat 2 lacks three."""
    position = Position(computers=[0, 1]).give_all(food=3).give(0, food=3 + spare)
    return position.give(1, food=1).give(2, food=0).store(food=store).market(**orders)


@pytest.mark.parametrize(
    ("spare", "store", "tight", "seller", "buyer"),
    [(5, 0, 1, 20, 255), (6, 0, 0, 54, 255), (5, 2, 1, 28, 255), (5, 3, 0, 64, 234)],
)
def test_need_and_plenty_set_the_eagerness(spare, store, tight, seller, buyer):
    market = haggling(spare, store).colony.market
    assert (market.need, market.available, market.tight) == (5, spare + store, tight)
    assert market.eagerness[:2].tolist() == [seller, buyer]


def test_eagerness_is_255_on_a_zero_divisor():
    assert trading.eagerness(Side.BUY, 0, 3, 5, 5) == trading.eagerness(Side.BUY, 1, 3, 5, 0) == 255
    assert trading.eagerness(Side.SELL, 5, 3, 0, 5) == 255


def test_patience_falls_by_2_then_3_and_never_settles():
    position = haggling(5, 0)
    seen = []
    for _ in range(110):
        trading.lose_patience(position.state.secrets.minds)
        seen.append(int(position.state.secrets.minds.patience))
    assert seen[:2] == [248, 246] and seen[60:64] == [128, 126, 123, 120]
    assert seen[102:108] == [3, 0, 5, 2, 5, 2]
    assert haggling(5, 0).run(7).state.secrets.minds.patience == 236


def test_a_haggler_concedes_by_its_eagerness_over_the_patience():
    start, conceded = haggling(6, 0).run(1), 0
    assert start.notches()[:2] == [35, -9]
    for position in start.under_seeds(400):
        conceded += position.run(1).notches()[0] == 34
    assert close_to(conceded, 400, 54 / 248)


def test_in_a_tight_market_a_seller_waits_until_patience_or_time_runs_low():
    for position in haggling(5, 0).under_seeds(5):
        assert position.run(62).notches()[0] == 36
        assert position.run_to_bell().trades()[0][:2] == (1, 0)
    late, hurried = haggling(5, 0), 0
    late.colony.tick = late.colony.bell * 55 // 70
    for position in late.under_seeds(200):
        hurried += position.run(1).state.secrets.minds.patience == 50 - 3
    assert close_to(hurried, 200, 1 / 2)


def test_a_buyer_holds_once_the_store_is_empty_and_the_sellers_have_left():
    position = Position(computers=[1]).give_all(food=3).give(0, food=9).give(1, food=0)
    assert position.store(food=0).market().run(30).notches()[1] == -10
    assert position.command(0, "sell", price=999, quantity=1).run(10).notches()[1] == 0


@pytest.mark.parametrize("quantity", [1, 5])
def test_a_person_who_has_sold_out_has_left_whatever_it_offered(quantity):
    position = Position(round_=5, computers=[1, 2, 3]).give_all(cash=2000, food=0).give(0, food=1)
    position.store(food=0).market(s0=("sell", 15, quantity)).run(150)
    assert position.stock(0, "food") == 0 and not position.view["market"]["risen"]


def test_after_prices_have_risen_a_buyer_stalls_5_times_in_256():
    start = Position(computers=[1]).give_all(food=3).give(0, food=9).give(1, food=0).store(food=0)
    start.market(s0=("sell", 999, 1)).run(46)
    assert start.view["market"]["risen"]
    stalls = sum(bool(each.run(1).state.secrets.minds.stalled) for each in start.under_seeds(1500))
    assert close_to(stalls, 1500, 5 / 256)


@pytest.mark.parametrize(("price", "chance"), [(30, 0.4), (110, 0)])
def test_a_seller_may_stall_after_a_cheap_run(price, chance):
    start = (
        Position(computers=[0]).give_all(food=3).give(0, food=9).give(1, food=0).price(food=price)
    )
    start.market(s1=("buy", 999, 1))
    start.colony.players["notch"][:2] = 36, 34
    start.run(2)
    assert start.view["market"]["lock"]["price"] == price + 20
    stalls = sum(bool(each.run(1).state.secrets.minds.stalled) for each in start.under_seeds(300))
    assert close_to(stalls, 300, chance)


@pytest.mark.parametrize(("bid", "offered"), [(199, 0), (200, 6)])
def test_a_seller_with_nothing_more_to_offer_leaves_unless_the_bid_is_200(bid, offered):
    position = Position(computers=[0]).give_all(food=3).give(0, food=9).price(food=200)
    position.market(s1=("buy", bid, 1))
    position.state.private[0].quantity, position.colony.players[1].notch = 0, bid - 185
    assert position.run(1).state.private[0].quantity == offered
    assert list(members(position.state.secrets.minds.left)) == ([] if offered else [0])


def advised(position, seat=0):
    return position.game.action_names[position.game.suggest(seat, "computer")]


def test_advice_to_a_person_follows_the_same_rule_with_that_persons_knowledge():
    assert advised(Position(round_=2).grant()) == "parcel:B5"
    position = Position("tournament", 5).own(0, "B5", "food").own(0, "C4 C6", "energy")
    position.own(0, "A2").turn()
    position.state.secrets.minds.chart[:] = chart_of("?3")
    position.game.play(0, "parcel:A2")
    assert advised(position) != "mule:crystite"
    assert advised(position.job("assay", "A2")) == "parcel:A2"
    position.game.play(0, "parcel:A2")
    assert advised(position) == "mule:crystite"
    assert advised(Position().give(0, smithore=7).price(smithore=60).declaration("smithore")) == (
        "sell:bid:reserve"
    )
    assert advised(Position().give(0, food=0).declaration()) == "buy:ask:reserve"
    assert advised(Position(round_=2).give(0, cash=9000).auction("A9")) == "land:+1000"
    assert advised(Position(round_=2).give(0, cash=300).auction("A9")) == "pass"


@pytest.mark.parametrize("level", LEVELS)
def test_with_computers_seated_games_stay_possible_and_a_redeal_hides_their_minds(level):
    species = ["regular", "computer", "flapper", "computer"]
    settings = Settings(charter=f"classic-{level}", species=species)
    kernels, seeds = settings.ruleset.kernels, np.arange(40)
    for instant, (tables, _) in enumerate(walk(settings, 40)):
        assert not faults(settings, tables.games)
        if instant % 7:
            continue
        seat, twins, others = instant % 4, duplicate(tables.games), duplicate(tables.games)
        kernels.redeal(twins, seat, seeds)
        kernels.redeal(others, seat, seeds + 99)
        kernels.redeal(others, seat, seeds)
        assert not faults(settings, twins) and (raw(twins) == raw(others)).all()
        rows, seen = seeds * 4 + seat, tables.buffers(40)
        kernels.observe(twins, rows, *(each.ravel() for each in seen))
        assert all((a == b).all() for a, b in zip(seen, tables.observe(rows), strict=True))
