"""What befalls a founder before a shift (§5, G18)."""

from district.helpers import GOODS, Position

ALWAYS = {"event_percent": 100}


def outcomes(position):
    """Seat 1's cash and goods after each kind of event."""
    found = {}
    for dealt in position.under_seeds(80):
        (name,) = dealt.after_shift(0).events("personal_event", "personal_event")
        found[name] = (dealt.cash(1), *(dealt.stock(1, good) for good in GOODS[:3]))
    return found


def test_each_event_has_its_effect():
    position = Position(3, rules=ALWAYS).give(1, cash=1000, coolant=7, power=5, hardware=1)
    assert outcomes(position) == {  # m = 50 + 10 × 3
        "civic_grant": (1160, 7, 5, 1),
        "rebate": (1080, 7, 5, 1),
        "supply_gift": (1000, 10, 7, 1),
        "salvage_gift": (1000, 7, 5, 3),
        "permitting_cost": (840, 7, 5, 1),
        "inspection_fee": (920, 7, 5, 1),
        "coolant_fault": (1000, 4, 5, 1),
        "power_fault": (1000, 7, 3, 1),
    }


def test_a_loss_stops_at_zero_and_a_gift_can_exceed_capacity():
    position = Position(2, rules=ALWAYS).give(1, cash=30, coolant=99, power=99, hardware=50)
    found = outcomes(position)
    assert found["permitting_cost"][0] == found["inspection_fee"][0] == 0
    assert found["supply_gift"][1:3] == (102, 101)
    assert found["salvage_gift"][3] == 52


def test_there_are_none_in_the_first_quarter():
    assert Position(1, rules=ALWAYS).run_until("incident").events("personal_event") == []
    assert len(Position(2, rules=ALWAYS).run_until("incident").events("personal_event")) == 4


def test_the_event_comes_before_the_coolant_is_charged():
    seconds = {}
    for position in Position(2, rules=ALWAYS).give(1, coolant=0).under_seeds(80):
        view = position.after_shift(0).run(1).view
        seconds[view["personal_event"]] = view["seconds"]
    assert seconds.pop("supply_gift") == 55
    assert set(seconds.values()) == {22}
