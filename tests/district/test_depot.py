"""The depot's pods and reference prices (§6, G9, G10, G20)."""

import math
from fractions import Fraction

import pytest

from district.helpers import Position
from gridfound_env.district.depot import repriced


@pytest.mark.parametrize(
    ("pods", "hardware", "pods_after", "hardware_after"),
    [(10, 7, 13, 1), (14, 9, 16, 5), (16, 9, 16, 9), (18, 9, 18, 9), (0, 1, 0, 1)],
)
def test_two_hardware_make_a_pod_up_to_sixteen(pods, hardware, pods_after, hardware_after):
    depot = Position().stock_depot(pods, hardware=hardware).next_quarter().view["depot"]
    assert (depot["pods"], depot["stock"]["hardware"]) == (pods_after, hardware_after)


def chassis(position):
    return position.next_quarter().view["chassis"]


def test_the_chassis_follows_hardware_scarcity_and_demand():
    assert chassis(Position().price(hardware=80)) == 50 + 160 + 0 + 40
    assert chassis(Position().stock_depot(pods=20)) == 50 + 100 + 0 + 40
    assert chassis(Position().stock_depot(pods=5, hardware=4)) == 50 + 100 + 10 * (16 - 7) + 40
    assert chassis(Position().own(0, "A1").own(1, "A2").own(1, "A3", "power")) == 150 + 10 * 6
    assert chassis(Position().own(0, "A1 A2 A3 A4 B1 B2")) == 150 + 10 * 8


def test_pod_demand_counts_the_free_parcels_that_are_left():
    position = Position()
    everything = [cell["label"] for cell in position.view["parcels"] if cell["terrain"] != "hub"]
    assert chassis(position.own(0, " ".join(everything[2:]), "power")) == 150 + 10 * 2


def test_the_chassis_costs_at_most_700():
    assert chassis(Position().price(hardware=250).stock_depot(pods=0, hardware=0)) == 700


def prices(position, **held):
    """After a production in which the founders hold only `held`, and nothing spoils."""
    for seat in range(4):
        position.give(seat, coolant=0, power=0)
    return position.give(0, **held).production().view["prices"]


@pytest.mark.parametrize(
    ("quarter", "depot", "reference"),
    [
        (1, 11, 40),  # demand 4 × 3 against 11 + 1
        (1, 7, 55),  # 40 × (1/4 + 3/4 × 12/8)
        (1, 0, 70),  # the ratio stops at 2
        (1, 99, 25),  # and at 1/2
        (4, 11, 50),  # next quarter's requirement is 4
    ],
)
def test_coolant_is_repriced(quarter, depot, reference):
    position = Position(quarter).price(coolant=40).stock_depot(coolant=depot)
    assert prices(position, coolant=1)["coolant"] == reference


def test_the_last_quarter_uses_its_own_coolant_requirement():
    position = Position(4, rules={"quarters": 4}).price(coolant=40).stock_depot(coolant=12)
    assert prices(position)["coolant"] == 40


def test_power_demand_is_the_other_installations_and_four():
    position = Position().price(power=40).stock_depot(power=4).own(1, "A1 A3", "coolant")
    assert prices(position)["power"] == 55  # 40 × (1/4 + 3/4 × 6/4)


def test_hardware_counts_pods_as_supply_and_empty_land_as_demand():
    position = Position().price(hardware=100).stock_depot(pods=5, hardware=4).own(1, "A1 A2")
    assert prices(position, hardware=6)["hardware"] == 130  # 16 + 2 × 6 against 4 + 6 + 2 × 5


def test_compute_keeps_its_export_price():
    assert prices(Position().price(compute=77), compute=50)["compute"] == 77


@pytest.mark.parametrize(("good", "low", "high"), [(0, 15, 200), (1, 15, 200), (2, 25, 250)])
def test_the_new_reference_is_exact_rounded_half_up_and_bounded(good, low, high):
    for reference in range(low, high + 1, 5):
        for demand in (4, 7, 12, 32):
            for supply in (0, 1, 3, 6, 8, 14, 15, 24, 70):
                ratio = min(max(Fraction(demand, max(1, supply)), Fraction(1, 2)), 2)
                exact = reference * (Fraction(1, 4) + Fraction(3, 4) * ratio)
                expected = min(max(math.floor(exact + Fraction(1, 2)), low), high)
                assert repriced(good, reference, demand, supply) == expected
