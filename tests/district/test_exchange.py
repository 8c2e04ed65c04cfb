"""The live exchange (§6, G21–G25). Coolant trades unless a test says otherwise: depot 30/45."""

import pytest

from district.helpers import Position, refused


def market(depot=0, good="coolant", quarter=1, **settings):
    """Seats 0 and 1 hold 30 units of coolant, and seats 2 and 3 none."""
    position = Position(quarter, **settings).stock_depot(coolant=depot)
    for seat in range(4):
        position.give(seat, coolant=30 if seat < 2 else 0)
    return position.market(good)


def sell(position, seat, price, quantity=99, **more):
    return position.command(seat, "sell", price=price, quantity=quantity, **more)


def buy(position, seat, price, quantity=99):
    return position.command(seat, "buy", price=price, quantity=quantity)


def trades(position):
    return position.events("trade", "buyer", "seller", "price")


def locked(price=40):
    """Seat 0 has just sold its first unit to seat 2, at tick 3, with both quotes at `price`."""
    position = sell(buy(market(), 2, price).run(2), 0, price).run(1)
    assert trades(position) == [(2, 0, price)]
    return position


def test_the_depot_sells_fifteen_above_its_bid_and_compute_ten():
    position = Position().price(compute=77).give(0, compute=1).after_production()
    quotes = position.run_until("account").events("market", "depot_bid", "depot_ask")
    assert quotes == [(50, 65), (30, 45), (25, 40), (77, 87)]


def test_a_market_is_skipped_when_nobody_holds_its_good():
    position = Position().stock_depot(hardware=0, coolant=0)
    goods = position.after_production().run_until("account").events("market", "good")
    assert goods == ["coolant", "power"]


@pytest.mark.parametrize(
    ("side", "target", "quotes"),
    [
        ("sell", 33, [45, 40, 35, 33, 33]),
        ("sell", 60, [60] * 5),
        ("buy", 42, [30, 35, 40, 42, 42]),
        ("buy", 12, [12] * 5),
    ],
)
def test_a_quote_enters_no_worse_than_its_target_and_moves_five_a_tick(side, target, quotes):
    position = market().command(0, side, price=target, quantity=1)
    assert [position.quote(0)] + [position.run(1).quote(0) for _ in range(4)] == quotes


def test_a_new_target_on_the_same_side_moves_on_and_a_new_side_starts_again():
    position = sell(sell(market(), 0, 100), 0, 60).run(2)
    assert position.quote(0) == 90
    assert buy(position, 0, 44).quote(0) == 30
    assert sell(position, 0, 35).quote(0) == 45


def test_prices_lie_within_1_to_5000():
    for price in (0, 5001):
        with pytest.raises(ValueError, match="from 1 to 5,000"):
            sell(market(), 0, price)


def test_quotes_move_in_the_declaration_but_nothing_trades():
    position = buy(Position().declaration("coolant"), 0, 200, 1).run_to_bell()
    assert (position.quote(0), trades(position)) == (200, [])
    assert trades(position.run(1).run(1)) == [(0, "depot", 45)]


def test_a_trade_is_at_the_sellers_ask_and_moves_cash_and_goods():
    position = sell(buy(market(), 2, 90, 2).run(12), 0, 50).run(20)
    assert trades(position) == [(2, 0, 50)] * 2
    assert (position.cash(0), position.stock(0, "coolant")) == (1350, 28)
    assert (position.cash(2), position.stock(2, "coolant")) == (1150, 2)
    assert position.view["founders"][2]["quote"] is None


def test_quotes_that_do_not_meet_do_not_trade():
    assert trades(sell(buy(market(depot=5), 2, 39), 0, 40).run_to_bell()) == []


def test_the_depot_sells_only_its_stock_at_one_price():
    position = buy(market(depot=3), 2, 500).run(100)
    assert trades(position) == [(2, "depot", 45)] * 3
    assert position.view["depot"]["stock"]["coolant"] == 0


def test_the_depot_buys_without_limit_and_pays_the_ask():
    position = sell(market(), 0, 30, protect=False).run_to_bell()
    assert trades(position) == [("depot", 0, 30)] * 30
    position = sell(Position().declaration("coolant"), 0, 7, 1).finish_phase().run(1)
    assert trades(position) == [("depot", 0, 7)]


def test_units_flow_every_four_ticks_and_every_two_after_eight():
    position, ticks = locked(), [3]
    while len(ticks) < 11:
        if len(trades(position.run(1))) > len(ticks):
            ticks.append(position.tick)
    assert ticks == [3, 7, 11, 15, 19, 23, 27, 31, 33, 35, 37]


def test_a_new_lock_starts_the_count_of_eight_again():
    position = locked().run(34).command(0, "withdraw")
    sell(position, 0, 40).run(1)
    assert len(trades(position)) == 12
    assert [len(trades(position.run(1))) for _ in range(4)] == [12, 12, 12, 13]


def declared(ranks=(0, 1, 2, 3), depot=0, **orders):
    """The first trade, when orders such as `sell_0=40` have all reached their targets."""
    position = Position().rank(*ranks).stock_depot(coolant=depot).declaration("coolant")
    for order, price in orders.items():
        position.command(int(order[-1]), order[:-2], price=price, quantity=1)
    return trades(position.finish_phase().run(1))


def test_the_best_ask_meets_the_best_bid():
    assert declared(sell_0=35, sell_1=38, buy_2=44, buy_3=40) == [(2, 0, 35)]


def test_equal_prices_favour_the_weaker_founder():
    orders = {"sell_0": 40, "sell_1": 40, "buy_2": 40, "buy_3": 40}
    assert declared((0, 1, 2, 3), **orders) == [(3, 1, 40)]
    assert declared((3, 2, 1, 0), **orders) == [(2, 0, 40)]


def test_at_equal_prices_a_founder_goes_before_the_depot():
    assert declared(depot=5, sell_0=45, buy_2=45) == [(2, 0, 45)]
    assert declared(depot=5, sell_0=46, buy_2=46) == [(2, "depot", 45)]
    assert declared(sell_0=25, buy_2=30) == [(2, 0, 25)]
    assert declared(sell_0=25, buy_2=29) == [("depot", 0, 25)]


@pytest.mark.parametrize("lack", [{"cash": 49}, {"coolant": 99}])
def test_a_bid_without_the_cash_or_the_room_takes_no_part(lack):
    position = buy(buy(market().give(3, **lack), 3, 90), 2, 60).run(20)
    assert trades(sell(position, 0, 50, 1).run(5)) == [(2, 0, 50)]


def test_a_bid_needs_cash_for_the_ask_and_not_for_itself():
    position = buy(market().give(2, cash=50), 2, 90).run(20)
    assert trades(sell(position, 0, 50).run(20)) == [(2, 0, 50)]


def test_better_prices_do_not_interrupt_a_lock_and_one_pair_trades_at_a_time():
    position = buy(sell(locked(), 1, 31), 3, 80).run(20)
    assert set(trades(position)) == {(2, 0, 40)}
    assert position.view["market"]["lock"] == {"buyer": 2, "seller": 0, "price": 40, "units": 6}


def test_a_new_order_that_still_satisfies_the_lock_keeps_it_and_its_price():
    position = buy(sell(locked(), 0, 31), 2, 70).run(20)
    assert trades(position) == [(2, 0, 40)] * 6


@pytest.mark.parametrize(
    ("change", "units"),
    [
        (lambda p: p.command(0, "withdraw"), 1),
        (lambda p: p.command(2, "withdraw"), 1),
        (lambda p: sell(p, 0, 41), 1),
        (lambda p: buy(p, 2, 39), 1),
        (lambda p: buy(p, 0, 20), 1),
        (lambda p: sell(p, 0, 40, quantity=2), 3),
        (lambda p: buy(p, 2, 40, quantity=3), 4),
        (lambda p: p.give(2, cash=119), 3),
        (lambda p: p.give(2, coolant=97), 3),
        (lambda p: p.give(0, coolant=5), 3),
    ],
    ids=[
        "seller withdraws", "buyer withdraws", "ask rises", "bid falls", "seller changes side",
        "seller's quantity", "buyer's quantity", "cash", "room", "goods",
    ],
)  # fmt: skip
def test_what_ends_a_lock(change, units):
    position = change(locked()).run(40)
    assert (len(trades(position)), position.view["market"]["lock"]) == (units, None)


def test_the_next_pair_matches_once_the_lock_ends():
    position = sell(locked(), 1, 35).run(3).command(0, "withdraw").run(1)
    assert trades(position) == [(2, 0, 40), (2, 1, 35)]


@pytest.mark.parametrize(
    ("good", "quarter", "kept"),
    [
        ("coolant", 3, 3),
        ("coolant", 4, 4),  # next quarter's requirement
        ("power", 1, 2 + 1),
        ("hardware", 1, 0),
        ("compute", 1, 0),
        ("coolant", 6, 0),
        ("power", 6, 0),
    ],
)
@pytest.mark.parametrize("protect", [True, False])
def test_protect_reserve(good, quarter, kept, protect):
    position = Position(quarter).own(0, "A1 A3", "hardware").own(0, "E3", "power").own(0, "E4")
    sell(position.give(0, **{good: 9}).market(good), 0, 1, protect=protect).run_to_bell()
    assert position.stock(0, good) == (kept if protect else 0)


@pytest.mark.parametrize(("good", "capacity"), [("coolant", 99), ("power", 99), ("hardware", 50)])
def test_purchases_stop_at_capacity(good, capacity):
    position = buy(Position().give(0, **{good: capacity - 2}).market(good), 0, 200).run_to_bell()
    assert position.stock(0, good) == capacity


def test_orders_end_with_their_market():
    position = locked().finish_phase()
    assert position.view["market"]["lock"] is None
    assert [founder["quote"] for founder in position.view["founders"]] == [None] * 4
    with refused("no live quote"):
        position.command(0, "withdraw")


@pytest.mark.parametrize(
    ("price", "units", "reference"),
    [
        (44, 0, 40),
        (48, 20, (20 * 40 + 20 * 48) // 40),
        (48, 3, (20 * 40 + 3 * 48) // 23),
        (500, 1, (20 * 40 + 50) // 21),  # held within a quarter of 40
        (200, 5, (20 * 40 + 5 * 50) // 25),
        (1, 20, (20 * 40 + 20 * 30) // 40),
    ],
)
def test_trades_move_the_reference_when_the_market_closes(price, units, reference):
    position = Position().price(coolant=40).stock_depot(coolant=0).give(0, coolant=50)
    sell(position.declaration("coolant"), 0, price, max(units, 1))
    if units and price > 40:
        buy(position, 2, price)
    position.finish_phase().run_to_bell()
    assert (len(trades(position)), position.view["prices"]["coolant"]) == (units, 40)
    assert position.run(1).view["prices"]["coolant"] == reference


def test_the_closing_reference_stays_within_its_bounds():
    position = buy(market(depot=20).price(coolant=200).give(2, cash=5000), 2, 215).finish_phase()
    assert (len(trades(position)), position.view["prices"]["coolant"]) == (20, 200)


def test_compute_keeps_its_price_and_leaves_the_depot_when_its_market_closes():
    position = sell(Position().give(0, compute=9).market("compute"), 0, 100).run(60)
    buy(position, 1, 110, 4).run_to_bell()
    assert position.view["depot"]["stock"]["compute"] == 5
    view = position.run(1).view
    assert (view["depot"]["stock"]["compute"], view["prices"]["compute"]) == (0, 100)


def test_hardware_sold_to_the_depot_becomes_pods_only_next_quarter():
    position = Position().stock_depot(pods=3, hardware=0).give(0, hardware=4).market("hardware")
    assert sell(position, 0, 50).run_until("account").view["depot"]["pods"] == 3
    assert position.run(1).view["depot"]["pods"] == 5


def test_choices_of_one_instant_wait_for_the_last():
    position = market()
    for seat in (2, 0, 3):
        position.game.command(seat, "buy", price=20, quantity=1)
        assert [position.quote(each) for each in range(4)] == [0] * 4
    with refused("still deciding"):
        position.game.command(2, "withdraw")
    position.game.command(1, "pass")
    assert [position.quote(each) for each in range(4)] == [20, 0, 20, 20]
