"""The timed shift (§4, G14–G17)."""

import pytest

from district.helpers import Position, refused


@pytest.mark.parametrize(("quarter", "units"), [(1, 3), (4, 3), (5, 4), (8, 4), (9, 5), (12, 5)])
def test_the_coolant_requirement_is_charged_as_the_shift_starts(quarter, units):
    position = Position(quarter, charter="full").give(0, coolant=9).shift()
    assert (position.stock(0, "coolant"), position.view["reliability"]) == (9 - units, 100)


@pytest.mark.parametrize(
    ("charter", "clocks", "seconds"),
    [
        ("full", "standard", [12, 30, 30, 45]),
        ("quick", "standard", [22, 40, 40, 55]),
        ("full", "relaxed", [18, 45, 45, 67]),
        ("quick", "relaxed", [33, 60, 60, 82]),
    ],
)
def test_coolant_sets_the_length_of_the_shift(charter, clocks, seconds):
    for coolant in range(4):
        position = Position(charter=charter, clocks=clocks).give(0, coolant=coolant).shift()
        assert position.view["seconds_left"] == seconds[coolant]
        assert position.view["reliability"] == 100 - 2 * (3 - coolant)
        assert position.stock(0, "coolant") == 0


def test_each_shift_starts_at_the_hub_and_only_its_founder_acts():
    position = Position().shift().drive("A1").run_until("shift")
    assert (position.game.to_act, position.view["rover"]["at"]) == ((1,), "C5")
    with refused("another founder's turn"):
        position.command(0, "pitch")


@pytest.mark.parametrize(
    ("label", "on_foot", "towing"),
    [
        ("C6", 13, 17),  # 1000 at 80, and at 60
        ("C7", 25, 34),
        ("B6", 18, 24),  # a diagonal, 1414
        ("B5", 7 + 8, 9 + 11),  # canal from half way: 560 + 440 at 60, and 540 + 460 at 45
        ("C9", 44 + 8, 59 + 11),  # brownfield from 3500
    ],
)
def test_travel_is_slowed_by_a_pod_and_by_rough_ground(label, on_foot, towing):
    walked = Position().shift().drive(label)
    assert (walked.tick, walked.view["rover"]["at"]) == (on_foot, label)
    assert Position().shift().job("pod", service="power").drive(label).tick == 10 + towing


def test_the_route_is_straight_crosses_any_land_and_can_change_mid_trip():
    position = Position().own(1, "C6 B6 B7 A8").shift().command(0, "drive", parcel="C8").run(10)
    rover = position.view["rover"]
    assert (rover["x"], rover["y"], rover["at"]) == (4.8, 2.0, None)
    position.command(0, "drive", parcel="A6").run(10)  # 0.2 across for 2 up; 0.8 covered
    rover = position.view["rover"]
    assert (rover["x"], rover["y"]) == pytest.approx((4.8 + 0.0796, 2 - 0.796), abs=0.002)
    assert position.run(16).view["rover"]["at"] == "A6"


@pytest.mark.parametrize(
    ("service", "fee"), [("coolant", 25), ("power", 50), ("hardware", 75), ("compute", 100)]
)
def test_a_pod_costs_the_chassis_and_its_outfit(service, fee):
    with refused("cash"):
        Position().give(0, cash=190 + fee - 1).shift().job("pod", service=service)
    position = Position().give(0, cash=190 + fee).shift().job("pod", service=service)
    view = position.view
    assert (position.cash(), view["depot"]["pods"], view["rover"]["towing"]) == (0, 15, service)
    assert (position.tick, view["chassis"]) == (10, 190)


def test_a_pod_is_bought_at_the_hub_from_stock():
    with refused("at the hub"):
        Position().shift(at="C6").job("pod", service="power")
    with refused("no pods"):
        Position().stock_depot(pods=0).shift().job("pod", service="power")


def test_a_job_takes_effect_at_once_and_keeps_the_rover_busy_for_a_second():
    position = Position().shift().command(0, "pod", service="power")
    assert position.view["rover"]["towing"] == "power"
    with refused("busy"):
        position.run(9).command(0, "return")
    assert position.drive("C6").tick == 10 + 17


def test_a_listing_on_the_way_parks_the_rover():
    position = Position().own(0, "A1").shift().command(0, "drive", parcel="C8").run(5)
    rover = position.job("list", parcel="A1", reserve=10).run(20).view["rover"]
    assert (rover["x"], rover["destination"]) == (4.4, None)


def test_there_is_no_limit_on_builds_but_time_cash_and_stock():
    position = Position().own(0, "C4 C6 B4 B6").shift()
    for label in ("C4", "C6", "B4", "B6"):
        position.job("pod", service="coolant").drive(label).job("deploy").drive("C5")
    assert position.view["founders"][0]["sites"]["coolant"] == 4
    assert position.cash() == 1250 - 4 * 215


@pytest.mark.parametrize(
    ("service", "label", "reason"),
    [
        ("power", "C4", "not yours"),
        ("power", "C3", "not yours"),
        ("power", "C7", "already has a pod"),
        ("hardware", "B5", "cannot go on the canal"),
        ("compute", "B5", "cannot go on the canal"),
    ],
)
def test_an_invalid_deployment_keeps_the_pod(service, label, reason):
    position = Position().own(0, "B5").own(0, "C7", "power").own(1, "C4").shift()
    position.job("pod", service=service).drive(label)
    with refused(reason):
        position.job("deploy")
    assert position.view["rover"]["towing"] == service


@pytest.mark.parametrize("service", ["coolant", "power"])
def test_utilities_can_go_on_the_canal(service):
    position = Position().own(0, "B5").shift().job("pod", service=service).drive("B5").job("deploy")
    assert (position.parcel("B5")["service"], position.view["rover"]["towing"]) == (service, None)
    assert position.tick == 10 + 20 + 10


def test_deploying_needs_a_pod_and_the_very_centre():
    with refused("not towing"):
        Position().own(0, "C6").shift(at="C6").job("deploy")
    position = Position().own(0, "C6").shift().job("pod", service="power")
    with refused("centre"):
        position.command(0, "drive", parcel="C6").run(16).command(0, "deploy")


def test_a_lifted_pod_can_be_moved():
    position = Position().own(0, "C6", "power").own(0, "C7").shift(at="C6").job("lift")
    assert (position.parcel("C6")["service"], position.tick) == (None, 10)
    position.drive("C7").job("deploy")
    assert (position.parcel("C7")["service"], position.cash()) == ("power", 1250)


def test_lifting_needs_your_own_installation_and_an_empty_hitch():
    position = Position().own(0, "C6 C7", "power").own(0, "C3").own(1, "C4", "power")
    with refused("no pod"):
        position.shift(at="C3").job("lift")
    with refused("not yours"):
        position.drive("C4").job("lift")
    with refused("must be empty"):
        position.drive("C6").job("lift").drive("C7").job("lift")


def test_a_refit_costs_the_new_outfit_and_needs_no_depot_stock():
    position = Position().stock_depot(pods=0).own(0, "C6", "compute").shift(at="C6").job("lift")
    with refused("already has that configuration"):
        position.drive("C5").job("pod", service="compute")
    position.job("pod", service="coolant")
    assert (position.cash(), position.view["depot"]["pods"]) == (1250 - 25, 0)
    assert position.view["rover"]["towing"] == "coolant"


def test_a_new_pod_refunds_its_chassis_but_no_outfit():
    position = Position().shift().job("pod", service="power").job("pod", service="hardware")
    position.job("return")
    assert (position.cash(), position.view["depot"]["pods"]) == (1250 - 50 - 75, 16)
    assert position.tick == 30


def test_a_pod_that_was_ever_deployed_refunds_100():
    position = Position().own(0, "C6").shift().job("pod", service="power").drive("C6")
    with refused("at the hub"):
        position.job("deploy").job("lift").job("return")
    assert position.drive("C5").job("return").cash() == 1250 - 240 + 100


def test_returned_pods_can_take_the_depot_above_sixteen():
    position = Position().own(0, "C6", "power").shift(at="C6").job("lift").drive("C5").job("return")
    assert position.view["depot"]["pods"] == 17


@pytest.mark.parametrize("end", [lambda p: p.job("end_shift"), lambda p: p])
def test_a_pod_in_tow_is_lost_when_the_shift_ends(end):
    position = end(Position().shift().job("pod", service="power")).run_until("shift")
    view = position.view
    assert position.events("lost_pod", "seat", "service") == [(0, "power")]
    assert (position.cash(), view["depot"]["pods"], view["rover"]["towing"]) == (1010, 15, None)
    assert view["founders"][0]["parts"]["pods"] == 0


def test_a_survey_takes_a_second_and_a_half_and_is_free_and_private():
    position = Position().own(1, "A3").shift(at="A3").command(0, "survey").run(14)
    assert position.parcel("A3", seat=0)["fibre"] is None
    position.run(1)
    assert [position.parcel("A3", seat)["fibre"] for seat in range(4)] == [2, None, None, None]
    assert position.game.view(1)["founders"][0]["surveyed"] == ["A3"]
    assert position.events("finding", "fibre", "seen_by") == [(2, [0])]
    assert (position.cash(), position.parcel("A3")["owner"]) == (1250, 1)


def test_moving_cancels_a_survey():
    position = Position().shift(at="A3").command(0, "survey").run(14).drive("A4")
    assert position.view["founders"][0]["surveyed"] == []


@pytest.mark.parametrize(("ticks_left", "grade"), [(16, 2), (15, None)])
def test_a_survey_must_end_before_the_shift_does(ticks_left, grade):
    position = Position().shift(at="A3").run(550 - ticks_left).command(0, "survey").finish_phase()
    assert position.parcel("A3", seat=0)["fibre"] == grade


def test_what_cannot_be_surveyed():
    with refused("centre of a parcel"):
        Position().shift().job("survey")
    with refused("canal"):
        Position().shift(at="B5").job("survey")
    with refused("must be empty"):
        Position().shift().job("pod", service="power").drive("C6").job("survey")
    with refused("already know"):
        Position().own(1, "A3", "compute").production().shift(at="A3").job("survey")


def test_each_founder_surveys_a_site_once():
    position = Position().shift(at="C6").job("survey")
    with refused("already know"):
        position.job("survey")
    assert position.run_until("shift").drive("C6").job("survey").parcel("C6", seat=1)["fibre"] == 0


def showing(position, cell=26):
    """The packet shows on C9 for the next four seconds."""
    packet = position.district.packet
    packet.parcel, packet.hides_at, packet.caught = cell, position.tick + 40, 0
    return position


def test_the_packet_pays_once_a_shift():
    position = showing(Position(3).shift(at="C8")).drive("C9")
    ((label, credits),) = position.events("bounty", "parcel", "credits")
    assert (label, position.cash()) == ("C9", 1250 + credits)
    assert 60 <= credits <= 100
    assert position.run_to_bell().events("packet") == []


@pytest.mark.parametrize(("wait", "caught"), [(24, 1), (25, 0)])
def test_the_packet_must_be_reached_while_it_shows(wait, caught):
    position = showing(Position().shift(at="C8")).run(wait).drive("C9")  # 7 + 8 ticks
    assert len(position.events("bounty")) == caught


def test_a_pod_prevents_the_catch_but_being_busy_does_not():
    position = Position().own(0, "C9", "power").shift(at="C9").job("lift")
    assert showing(position).run(20).events("bounty") == []
    assert len(position.command(0, "deploy").run(1).events("bounty")) == 1


@pytest.mark.parametrize(("wait", "caught"), [(39, 1), (40, 0)])
def test_deploying_catches_the_packet_up_to_its_last_tick(wait, caught):
    position = showing(Position().own(0, "C9", "power").shift(at="C9").job("lift")).run(wait)
    assert len(position.job("deploy").events("bounty")) == caught


def test_the_packet_interrupts_a_trip_and_pass_drives_on():
    position = Position().shift(at="C2", packet=True)
    position.district.packet.earliest = position.district.packet.latest = 30
    rover = position.drive("C8").view["rover"]
    assert (position.tick, position.game.to_act, rover["destination"]) == (30, (0,), "C8")
    assert (position.job("pass").tick, position.view["rover"]["at"]) == (75, "C8")


def test_pass_waits_a_second_when_parked():
    assert Position().shift().job("pass").tick == 10


def test_the_pitch_pays_two_credits_for_each_whole_second_and_ends_the_shift():
    paid = {}
    for ticks in (0, 1, 10, 11, 549):
        position = Position().shift().run(ticks).job("pitch").run(1)
        assert position.view["active"] == 1
        paid[ticks] = position.cash() - 1250
    luck = paid[549]
    assert 20 <= luck <= 50
    assert paid == {0: 110 + luck, 1: 108 + luck, 10: 108 + luck, 11: 106 + luck, 549: luck}


@pytest.mark.parametrize("name", ["pitch", "punt"])
def test_pitching_and_punting_need_the_hub_and_an_empty_hitch(name):
    with refused("at the hub"):
        Position().shift(at="C6").job(name)
    with refused("must be empty"):
        Position().shift().job("pod", service="power").job(name)


def test_the_punt_needs_its_stake_and_ends_the_shift():
    with refused("cash"):
        Position().give(0, cash=59).shift().job("punt")
    position = Position().give(0, cash=60).shift().job("punt").run(1)
    assert position.cash() in (0, 30, 90, 180)
    assert position.view["active"] == 1
