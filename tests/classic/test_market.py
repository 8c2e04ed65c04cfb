"""The stock update, the declaration and the trading floor."""

import pytest

from classic.helpers import GOODS, Position
from district.helpers import refused
from gridfound_env.classic.production import update_stocks


def updated(position, good, output=0):
    position.colony.players[0].output[GOODS.index(good)] = output
    update_stocks(position.colony, position.raw_log, GOODS.index(good))
    return position.run(0).events("upkeep", "used", "spoiled", "gained")[0]


@pytest.mark.parametrize(
    ("good", "stock", "output", "expected"),
    [
        ("food", 2, 5, (2, 0, 5)),
        ("food", 4, 0, (3, 0, 0)),  # nothing spoils of 1 food
        ("food", 5, 0, (3, 1, 0)),
        ("food", 255, 200, (3, 126, 129)),
        ("energy", 5, 1, (2, 0, 1)),  # nor of 3 energy
        ("energy", 6, 1, (2, 1, 1)),
        ("smithore", 50, 8, (0, 0, 8)),
        ("crystite", 58, 8, (0, 8, 8)),
    ],
)
def test_stock_is_used_then_spoils_then_gains_the_output(good, stock, output, expected):
    position = Position().own(0, "A1 A2", "food").give(0, **{good: stock})
    assert updated(position, good, output) == expected
    assert position.stock(0, good) == stock - expected[0] - expected[1] + expected[2]


@pytest.mark.parametrize(("spare", "needed"), list(enumerate([0, 0, 0, 1, 2, 3])))
def test_an_energy_surplus_powers_one_more_new_mule_and_spoils_without_enough(spare, needed):
    def next_round(mules):
        position = Position().own(
            0, " ".join(["A1", "A2", "A3", "A4", "A6", "A7", "A8"][:mules]), "food"
        )
        position.give(0, energy=1 + spare).production()
        return bool(position.colony.ledger.unpowered), updated(position, "energy")[1]

    assert [next_round(mules)[0] for mules in (spare + 1, spare + 2)] == [False, True]
    assert min(mules for mules in range(7) if not next_round(mules)[1]) == needed


def test_goods_are_auctioned_in_order_and_only_if_somebody_holds_them():
    position = Position("tournament").give(0, crystite=1).production()
    while position.phase != "account":
        position.finish_phase()
    assert position.events("market", "good") == ["smithore", "crystite", "food", "energy"]
    position = Position().store(smithore=0, food=0).give_all(food=3).production().run(1)
    assert position.events("market", "good") == ["energy"]
    assert position.events("upkeep", "good")[::4] == ["smithore", "crystite", "food", "energy"]


def test_trading_is_skipped_when_the_store_is_empty_and_nobody_sells():
    position = Position().store(food=0).give_all(food=3).market("food")
    assert position.view["market"]["good"] == "energy"


@pytest.mark.parametrize(
    ("good", "price", "low", "high"),
    [
        ("food", 30, 15, 50),
        ("energy", 25, 10, 45),
        ("smithore", 57, 57, 92),
        ("crystite", 103, 100, 240),
    ],
)
def test_the_stores_two_prices(good, price, low, high):
    market = Position().price(**{good: price}).declaration(good).view["market"]
    assert (market["depot_bid"], market["depot_ask"]) == (low, high)


def test_requirements():
    def required(round_):
        position = Position(round_=round_, computers=[1]).own(0, "A1 A2", "food")
        players = position.own(1, "B1 B2", "food").own(0, "A3", "energy").view["founders"]
        return [list(player["reserve"].values()) for player in players[:2]]

    assert required(3) == [[3, 3, 0, 0], [3, 4, 0, 0]]
    assert required(4)[0] == [4, 3, 0, 0]
    assert required(12) == [[0] * 4] * 2


def test_a_surplus_makes_a_seller_and_sides_can_change_only_in_the_declaration():
    position = Position().give(1, food=3).give(2, food=0).declaration()
    assert position.notches() == [36, -10, -10, 36]
    position.command(0, "buy", price=20, quantity=1).run(26)
    assert position.phase == "declaration"
    position.command(1, "sell", price=40, quantity=1).run(2)
    assert (position.phase, position.notches()) == ("market", [-10, 36, -10, 36])
    with refused("sides are fixed"):
        position.command(1, "buy", price=40, quantity=1)


def test_a_pair_meets_trades_at_the_ask_a_unit_a_step_and_stops_the_clock():
    position = Position().give(0, food=9).market(s0=("sell", 20, 3), s1=("buy", 45, 5))
    # From notches 36 and −10 they meet at 13, on step 23.
    assert position.run(23).view["market"]["lock"] == {
        "buyer": 1,
        "seller": 0,
        "price": 28,
        "units": 0,
    }
    tick = position.colony.tick
    assert [position.run(1).stock(1, "food") for _ in range(3)] == [5, 6, 7]
    assert position.colony.tick == tick
    assert position.run(1).trades() == [(1, 0, 28, 3)]
    assert (position.cash(0), position.cash(1)) == (1084, 916)


def test_crossed_quotes_trade_at_the_ask():
    position = Position().market(s0=("sell", 15, 1), s1=("buy", 1, 1)).run(1)
    assert position.command(1, "buy", price=50, quantity=1).run_to_bell().trades()[0][2] == 27


def test_the_store_sells_at_the_top_while_it_has_stock_and_buys_at_the_bottom():
    buying = Position().market(s1=("buy", 50, 20)).run_to_bell()
    assert (buying.trades(), buying.colony.store[0]) == ([(1, "depot", 50, 8)], 0)
    assert Position().market(s1=("buy", 49, 1)).run_to_bell().trades() == []
    selling = Position().store(food=254).market(s1=("sell", 15, 9)).run_to_bell()
    assert (selling.trades(), selling.colony.store[0]) == ([("depot", 1, 15, 4)], 255)


def test_a_player_comes_before_the_store_and_the_worst_rank_before_the_rest():
    position = Position().market(s0=("sell", 50, 1), s2=("sell", 50, 1), s1=("buy", 50, 3))
    assert [trade[1] for trade in position.run_to_bell().trades()] == [2, 0, "depot"]
    position = Position().store(food=1).market(s0=("buy", 50, 1), s2=("buy", 50, 1))
    assert position.run_to_bell().trades() == [(2, "depot", 50, 1)]


def test_a_buyer_stops_at_its_cash():
    position = Position().give(1, cash=120).market(s1=("buy", 50, 8)).run_to_bell()
    assert (position.trades(), position.notches()[1]) == ([(1, "depot", 50, 2)], 5)


def test_backing_away_ends_a_run_and_others_cannot_pass_its_price():
    position = Position().give(0, food=99).give(1, cash=9000)
    position.market(s0=("sell", 28, 99), s1=("buy", 28, 99), s2=("buy", 1, 1), s3=("sell", 99, 1))
    position.run(23).command(2, "buy", price=50, quantity=1).command(
        3, "sell", price=15, quantity=1
    )
    assert position.run(40).notches() == [13] * 4 and position.trades() == []
    assert position.command(0, "withdraw").run(1).trades() == [(1, 0, 28, 40)]


def test_only_live_moves_slow_the_clock():
    def steps(price):
        return Position().market(s1=("buy", price, 1)).run_to_bell().colony.steps

    # An idle auction has 61¼ steps. Each of 30 live moves takes 7/30 of an idle step.
    assert (steps(14), steps(44)) == (62, 85)


@pytest.mark.parametrize(("level", "sold"), [("beginner", 2), ("standard", 5)])
def test_only_beginners_cannot_sell_below_their_requirement(level, sold):
    position = Position(level).give(0, food=5).market(s0=("sell", 1, 9)).run_to_bell()
    assert position.trades() == [("depot", 0, 15, sold)]


def test_a_buyer_pushes_an_empty_stores_prices_up_and_it_buys_no_more():
    orders = {"s0": ("buy", 60, 1), "s1": ("buy", 40, 1), "s2": ("sell", 999, 1)}
    position = Position().store(food=0).market(**orders).run(60)
    market = position.view["market"]
    assert (market["depot_bid"], market["depot_ask"]) == (25, 60)
    assert position.notches()[:3] == [35, 15, 36]
    position.command(0, "withdraw").command(1, "withdraw").run(46)
    position.command(2, "sell", price=1, quantity=1).run(40)
    assert (position.notches()[2], position.trades()) == (0, [])
    for still in (Position("beginner").store(food=0), Position().store(food=9)):
        assert still.market(**orders).run(60).view["market"]["depot_ask"] == 50


def test_the_price_becomes_the_mean_and_the_store_keeps_no_crystite():
    position = Position().give(0, food=9).market(s0=("sell", 40, 2), s1=("buy", 50, 3))
    assert position.finish_phase().view["prices"]["food"] == (2 * 40 + 50) // 3
    assert Position().market().finish_phase().view["prices"]["food"] == 30
    position = Position("tournament").price(crystite=103).give(0, crystite=5)
    view = position.market("crystite", s0=("sell", 1, 5)).finish_phase().view
    assert (view["prices"]["crystite"], view["depot"]["stock"]["crystite"]) == (100, 0)


def test_a_crystite_notch_is_4_and_a_walk_stays_within_its_limit():
    position = Position("tournament").give(0, crystite=5)
    position.market("crystite", s0=("sell", 201, 1), s1=("buy", 203, 1)).run(50)
    assert [player["quote"]["price"] for player in position.view["founders"][:2]] == [204, 200]


@pytest.mark.parametrize(
    ("action", "order"),
    [
        ("buy:bid:1", (15, 1)),
        ("buy:+21:4", (36, 4)),
        ("buy:x1.5:all", (75, 13)),
        ("sell:ask:reserve", (50, 6)),
        ("sell:x4:buffer", (200, 4)),
        ("sell:+7:all", (22, 9)),
    ],
)
def test_an_action_names_a_price_and_a_quantity(action, order):
    position = Position().give(0, food=9).declaration()
    assert position.game.play(0, action, skip=False)
    placed = position.run(1).view["founders"][0]["private"]["order"]
    assert (placed["target"], placed["quantity"]) == order


def test_only_those_who_can_trade_are_asked_at_each_beat():
    position = Position(computers=[3], beat=5).give(1, food=0, cash=14).give(2, food=0).market()
    asked = []
    while position.phase == "market":
        asked += [position.game.to_act] if position.game.to_act else []
        position.run(1)
    assert asked == [(0, 2)] * 7
