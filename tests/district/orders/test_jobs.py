"""What each order does, in positions built by hand. The map is in `district/helpers.py`."""

import pytest

from district.helpers import Position
from gridfound_env.core.board import LABELS
from gridfound_env.district.orders.names import ORDER_NAMES
from gridfound_env.game.game import engine_of


def by_orders(position):
    engine_of(position.game).use_orders(True)
    return position


def give(position, *orders, seat=0):
    """Until the seat is asked again, or the phase's clock runs out."""
    for order in orders:
        assert position.game.play(seat, order, skip=False)
    position.game.tick(position.district.bell - position.tick)
    return position


def seen(position, block, name, seat=0):
    layout = position.game.layout
    vector = position.game.observe(seat)["observation"]
    return layout.feature(vector * layout.scale, block, name).round(3).squeeze().tolist()


def test_a_ranked_claim_goes_where_the_service_adds_most_and_then_nearest_the_hub():
    for order, parcel in (("claim:coolant", "B5"), ("claim:power", "C4"), ("claim:hardware", "C1")):
        position = by_orders(Position())
        seat = position.game.to_act[0]
        position.game.play(seat, order)
        assert position.parcel(parcel)["owner"] == seat


def test_a_site_adds_its_base_and_the_bonuses_that_it_gives_and_gets():
    position = by_orders(Position().own(3, "A3 C3", "power"))
    adds = seen(position, "parcels", "adds", seat=3)
    # 3 and its own adjacency, 1 for each neighbour's, and a scale bonus for all three.
    assert adds[LABELS.index("B3")][1] == 3 + 1 + 2 + 3
    assert adds[LABELS.index("E7")][1] == 3 + 3
    assert adds[LABELS.index("A5")] == [4, 2 + 3, 0, 0]
    assert seen(position, "ranked", "adds", seat=3)[1] == 9


def test_a_survey_tells_on_the_parcels_around_it():
    position = by_orders(Position().own(0, "A2").shift())
    give(give(position, "survey"), "survey:at")
    fibre = seen(position, "parcels", "fibre")
    # Beside a peak the grade is at least 2, and two steps away at least 1.
    assert 2 <= fibre[LABELS.index("B2")] < 2.2
    assert 1 <= fibre[LABELS.index("C2")] < 2


@pytest.mark.parametrize(
    "orders, services, cash",
    [
        (["build:power"], {"B4": "coolant", "C3": "power", "C1": None}, "chassis+50"),
        (["build:hardware"], {"C3": None, "C1": "hardware"}, "chassis+75"),
        (["build:power:at", "parcel:C1"], {"C3": None, "C1": "power"}, "chassis+50"),
        (["refit:coolant:compute"], {"B4": "compute"}, 100),
        (["refit:power:at", "parcel:B4"], {"B4": "power"}, 50),
        (["move", "parcel:B4", "parcel:C3"], {"B4": None, "C3": "coolant"}, 0),
        (["scrap", "parcel:B4"], {"B4": None}, -100),
    ],
)
def test_a_job_is_done_whole_and_the_seat_is_asked_again(orders, services, cash):
    position = by_orders(Position().own(0, "B4", "coolant").own(0, "C3 C1").shift())
    if isinstance(cash, str):
        cash = position.district.chassis + int(cash.partition("+")[2])
    give(position, *orders)
    assert {label: position.parcel(label)["service"] for label in services} == services
    assert position.cash() == 1250 - cash
    assert position.game.to_act == (0,) and position.view["rover"]["towing"] is None


def test_a_listing_takes_a_parcel_and_a_reserve():
    position = give(by_orders(Position().own(0, "B4 C3").shift()), "list")
    assert position.legal(0) == {"parcel:B4", "parcel:C3"}
    give(position, "parcel:C3", "reserve:800")
    assert position.events("listing", "parcel", "reserve") == [("C3", 800)]
    assert "list" not in position.legal(0)


def test_a_job_is_legal_until_the_last_tick_at_which_it_can_be_finished():
    # A second at the hub, then two widths of open ground at 0.06 a tick: 34 ticks.
    for left, is_legal in ((45, True), (44, False)):
        position = by_orders(Position().own(0, "C3").shift())
        position.district.tick = position.district.bell - left
        assert ("build:power" in position.legal(0)) == is_legal
        if is_legal:
            assert give(position, "build:power").parcel("C3")["service"] == "power"


def test_what_cannot_be_paid_for_or_is_not_permitted_is_masked():
    position = by_orders(Position().own(0, "B5").shift())
    builds = {name for name in position.legal(0) if name.startswith("build")}
    assert builds == {"build:coolant", "build:power", "build:coolant:at", "build:power:at"}
    position.give(0, cash=int(position.district.chassis) + 49)
    assert "build:power" not in position.legal(0) and "build:coolant" in position.legal(0)
    assert not position.stock_depot(pods=0).legal(0) & builds
    assert not position.give(0, cash=59).legal(0) & {"punt", "pass", "survey", "move", "scrap"}


def test_prospecting_stops_at_a_peak_and_otherwise_ends_in_a_pitch():
    position = give(by_orders(Position().leave_free("A2 E9").shift()), "prospect")
    assert position.events("finding", "parcel", "fibre") == [("A2", 3)]
    assert position.game.to_act == (0,) and not position.events("pitch")
    give(position, "prospect")
    assert position.events("survey", "parcel") == ["A2", "E9"] and position.events("pitch")


def test_waiting_catches_a_packet_that_shows_in_reach_and_ends_in_a_pitch():
    position = by_orders(Position().shift(packet=True))
    position.district.packet.parcel = LABELS.index("C3")
    position.district.packet.hides_at = 40
    give(position, "packet")
    assert position.events("bounty", "parcel") == ["C3"] and position.events("pitch")


def test_a_pod_that_a_person_left_in_tow_is_deployed_or_returned():
    for order, service, cash in (("build:power", "power", 50), ("pitch", None, None)):
        position = Position().own(0, "C3").shift()
        chassis = int(position.district.chassis)
        give(by_orders(position.job("pod", service="power")), order)
        assert position.parcel("C3")["service"] == service
        assert cash is None or position.cash() == 1250 - chassis - cash
        assert cash or position.events("return", "credits") == [chassis]


def asked_ticks(position, first_orders):
    """When each seat is asked again before the bell, if it then leaves its order standing."""
    game, ticks, phase = position.game, [[], [], [], []], position.view["phase"]
    for seat in game.to_act:
        assert game.play(seat, first_orders.get(seat, "pass"))
    while position.tick and position.view["phase"] in (phase, "market"):
        for seat in game.to_act:
            ticks[seat].append(position.tick)
        for seat in game.to_act:
            game.play(seat, "pass")
    return ticks


def test_a_lot_is_asked_about_as_it_opens_and_at_its_last_beat():
    position = by_orders(Position().auction())
    assert asked_ticks(position, {1: "bid:450"}) == [[100]] * 4
    assert position.events("land_sale", "buyer", "price") == [(1, 450)]


@pytest.mark.parametrize(
    ("reserve", "opening", "last", "prices"),
    [
        (2000, "bid:450", "pass", []),
        (800, "bid:950", "pass", [950]),
        (800, "bid:950", "bid:450", []),
        (650, "bid:1150", "pass", [1100]),
        (10, "bid:450", "pass", [385]),
    ],
)
def test_no_reserve_makes_a_bid_pay_more_than_it_names(reserve, opening, last, prices):
    position = by_orders(Position().give(1, cash=3000).auction(reserve=reserve))
    for order in (opening, last):
        for seat in position.game.to_act:
            assert position.game.play(seat, order if seat == 1 else "pass")
    assert position.events("land_sale", "buyer", "price") == [(1, price) for price in prices]


def test_a_market_asks_again_only_those_with_business_left():
    position = Position().stock_depot(coolant=0).give(0, coolant=9).give(1, coolant=0)
    position.give(2, coolant=3).give(3, coolant=0).declaration("coolant")
    ticks = asked_ticks(by_orders(position), {0: "sell:x4:reserve"})
    assert ticks == [[200, 300], [200, 300], [], [200, 300]]


def test_an_offer_wakes_its_buyer_once_and_can_be_accepted():
    position = by_orders(Position().give(0, coolant=9).declaration("coolant"))
    assert asked_ticks(position, {0: "offer:next:mid:4"})[1:] == [[50], [], []]
    position = by_orders(Position().give(0, coolant=9).give(1, coolant=0).declaration("coolant"))
    for seat in range(4):
        position.game.play(seat, "offer:next:ask:4" if seat == 0 else "pass")
    assert seen(position, "market", "offer_price", seat=1) == [0, 0, 1]
    position.game.play(1, "accept:previous")
    assert position.events("contract", "buyer", "price", "quantity") == [(1, 45, 4)]


@pytest.mark.parametrize(("price", "is_heeded"), [(90, True), (91, False), (1250, False)])
def test_an_offer_above_twice_the_ask_is_not_shown_wakes_nobody_and_is_masked(price, is_heeded):
    position, accept = Position().give(0, coolant=9).market(), ORDER_NAMES.index("accept:previous")
    position.command(0, "propose", buyer=1, price=price, quantity=1).game.tick(50)
    by_orders(position)
    assert any(seen(position, "market", "offer_quantity", seat=1)) == is_heeded
    assert position.game.observe(1)["action_mask"][accept] == is_heeded
    assert position.game.play(1, accept) == is_heeded
    position = by_orders(Position().give(0, coolant=9).declaration("coolant"))
    for seat in range(4):
        position.game.play(seat, "pass", skip=False)
    position.game.tick(position.district.bell + 1)
    position.game.command(0, "propose", buyer=1, price=price, quantity=1)
    position.game.tick(50)
    assert (position.game.to_act == (1,)) == is_heeded


def test_a_ruinous_ask_looks_dearer_than_a_dear_one():
    prices = []
    for price in (450, 900, 5000):
        position = Position().give(0, coolant=9).market("coolant")
        position.command(0, "sell", price=price, quantity=1)
        prices.append(seen(by_orders(position), "market", "best_ask", seat=1))
    assert prices == pytest.approx([(price / 45) ** 0.5 for price in (450, 900, 5000)], abs=1e-3)
