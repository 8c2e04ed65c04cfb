"""The veterans are strong, play fair, and do what their page says."""

import pytest

from district.founders.helpers import (
    assert_advice_is_fair,
    assert_advice_is_legal,
    own_positions,
    played,
    wins,
)
from district.helpers import Position
from gridfound_env.core.yields import Good
from gridfound_env.game.settings import Settings
from properties.helpers import positions

PLAYERS = ("specialist", "veteran", "reeve", "huckster")
MIXED = ("systems", "broker", "frontier")
VETERANS = ("veteran",) * 3
both_charters = pytest.mark.parametrize("charter", ["quick", "full"])
both_players = pytest.mark.parametrize("name", PLAYERS)


@both_charters
@both_players
def test_each_wins_most_games_at_the_mixed_table(name, charter):
    # A huckster spends two decisions in five on deals that these founders refuse.
    least = 0.6 if (name, charter) == ("huckster", "quick") else 0.7
    assert wins(played((name, *MIXED), charter=charter)) >= least


@both_charters
@pytest.mark.parametrize("rival", ["specialist", "frontier", "gouger", "freerider", "cornerer"])
def test_three_veterans_hold_a_scripted_rival_below_par(rival, charter):
    assert wins(played((rival, *VETERANS), 80, charter=charter)) <= 0.2


@both_charters
def test_four_veterans_certify_and_lose_no_pod(charter):
    tables = played(("veteran",) * 4, charter=charter)
    assert tables.lanes["account"]["standing"]["certified"].mean() >= 0.9
    assert not tables.games["district"]["founders"]["tally"]["pods_lost"].any()


def test_a_specialist_builds_only_compute_and_pays_at_most_500_for_land():
    district = played(("specialist",) * 4, 40).games["district"]
    tally = district["founders"]["tally"]
    assert district["sites"][:, Good.COMPUTE].all()
    assert not district["sites"][:, : Good.COMPUTE].any()
    assert 0 < tally["land_spent"].sum() <= 500 * tally["land_bought"].sum()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"charter": "full", "beat": 10, "clocks": "relaxed"},
        {"beat": 1, "rules": {"quarters": 2, "contracts": False, "starting_cash": 10**6}},
        {
            "rules": {
                "starting_cash": 0,
                "starting_coolant": 0,
                "starting_power": 0,
                "depot_pods": 0,
            }
        },
        {"rules": {"quarters": 1, "reliability_penalty": 0, "depot_spread": 100}},
        {"rules": {"starting_compute": 50, "starting_hardware": 50, "depot_power": 999}},
    ],
    ids=["usual", "slow", "rich", "penniless", "brief", "glutted"],
)
def test_their_advice_is_legal_wherever_other_play_leads(settings):
    assert_advice_is_legal(Settings(**settings), PLAYERS)


def test_redealing_all_that_a_seat_cannot_know_never_changes_its_advice():
    assert_advice_is_fair(positions("quick", 2000), PLAYERS)
    # Veterans survey far more than the first founders do.
    assert_advice_is_fair(own_positions(Settings(), ("veteran",) * 4), PLAYERS)


def play_phase(position, rivals=lambda seat: "pass", player="veteran"):
    """Seat 0 is a veteran. A market runs from its declaration to its bell."""
    game, ends = position.game, ("market_closed", "land_sale", "unsold", "pitch", "shift")
    position.log.clear()
    while not any(event["event"] in ends for event in position.log):
        for seat, action in [(s, rivals(s) if s else game.suggest(0, player)) for s in game.to_act]:
            game.play(seat, action, skip=False)
        game.tick(None)
    return position


def test_a_veteran_refits_a_poor_site_on_good_fibre_to_compute():
    position = Position(quarter=2).own(0, "B2", "hardware").own(0, "C4 C6", "power")
    position.give(0, power=9, coolant=9).stock_depot(coolant=99, hardware=99).price(hardware=25)
    position.state.private[0].fibre[2] = position.district.founders[0].surveyed = 1 << 10
    play_phase(position.shift(0))
    assert position.district.sites[Good.COMPUTE] == 1 << 10


def test_a_veteran_buys_cheap_power_ahead_of_its_reserve_but_not_dear_power():
    def held(price):
        position = Position(quarter=2).own(0, "B2 B3", "compute").give(0, power=0)
        position.stock_depot(power=60).price(power=price).declaration("power")
        return play_phase(position).stock(0, "power")

    # Two sites and the one more that the reserve counts.
    assert held(120) == 3 < held(15)


@pytest.mark.parametrize(("rival", "price"), [("land:+250", 500), ("land:+375", 625)])
def test_a_veteran_bids_just_over_the_runner_up(rival, price):
    position = Position(quarter=2).give(0, cash=5000).give(2, cash=0).give(3, cash=0)
    play_phase(position.auction("B4"), lambda seat: rival)
    ((buyer, paid),) = position.events("land_sale", "buyer", "price")
    assert buyer == 0
    assert price < paid <= price + 200


def test_a_rival_who_runs_a_lot_up_does_not_learn_a_veterans_last_bid():
    position = Position(quarter=6).give(0, cash=5000).give(1, cash=5000)
    position.give(2, cash=0).give(3, cash=0)
    # It goes beyond a last quarter's worth of about 500, then comes down to 10 over the veteran.
    beats = iter(["land:+375", "land:+375", "land:outbid"])
    play_phase(position.auction("B4"), lambda seat: next(beats) if seat == 1 else "pass")
    assert position.events("land_sale", "buyer") == [0]


def test_a_veteran_pays_the_reserve_when_no_rival_can_bid():
    position = Position(quarter=2).give(1, cash=0).give(2, cash=0).give(3, cash=0)
    assert play_phase(position.auction("B4")).events("land_sale", "buyer", "price") == [(0, 250)]


def test_a_veteran_charges_a_dependent_rival_far_more_than_the_depot_asks():
    position = Position(quarter=3).own(0, "C4 C6", "power").own(1, "A1 A2 A3", "compute")
    position.give(0, power=12).give(1, power=0, cash=5000).stock_depot(power=0).price(power=25)

    def rivals(seat):
        return "buy:x8:reserve" if seat == 1 and position.stock(1, "power") < 4 else "pass"

    prices = play_phase(position.declaration("power"), rivals).events("trade", "price")
    # Each of the rival's sites usually makes 3 compute at about 100, and the depot would ask 40.
    assert len(prices) == 4
    assert min(prices) >= 150


def test_a_gift_at_every_beat_does_not_keep_a_veteran_from_selling():
    position = Position(quarter=3).give(0, compute=40).give(1, compute=10).price(compute=140)

    def rivals(seat):
        gift = "propose:previous:gift:1"
        return gift if seat == 1 and gift in position.legal(1) else "pass"

    play_phase(position.declaration("compute"), rivals)
    assert position.events("contract")
    assert position.events("trade", "seller").count(0) >= 40


@pytest.mark.parametrize(
    ("reliability", "cash", "coolant_site", "is_relieved"),
    # With three quarters left it is calm from 25 + 28 + 3 * 8 = 77.
    [(76, 500, "", True), (77, 500, "", False), (50, 20_000, "", False), (50, 500, "A5", False)],
    ids=["needy", "safe grid", "leading", "no free rider"],
)
def test_a_reeve_supplies_a_free_rider_who_trails(reliability, cash, coolant_site, is_relieved):
    position = Position(quarter=3).own(0, "C4 C6", "power").own(1, "A1 A2 A3", "compute")
    position.own(1, coolant_site, "coolant").give(0, power=20, cash=5000).give(
        1, power=0, cash=cash
    )
    position.stock_depot(power=0).price(power=25).district.reliability = reliability

    def rivals(seat):
        return "buy:low:reserve" if seat == 1 and position.stock(1, "power") < 4 else "pass"

    play_phase(position.declaration("power"), rivals, "reeve")
    # The rival bids a third of the way from the depot's 25 to its 40, which no veteran takes.
    assert (position.stock(1, "power") >= 4) == is_relieved


def test_a_huckster_offers_contracts_and_never_below_the_depots_bid():
    position = Position(quarter=3, beat=1).give(0, compute=30, cash=5000).price(compute=50)
    play_phase(position.declaration("compute"), player="huckster")
    # The depot bids 50 and asks 60: the terms are midway, the ask, and twice the ask.
    assert set(position.events("proposal", "price")) == {55, 60, 120}


def test_a_huckster_lists_its_land_in_some_shifts_and_never_below_800():
    reserves = []
    for quarter in range(1, 12):
        position = Position(quarter=quarter, charter="full").own(0, "B2 B3", "compute")
        reserves += play_phase(position.shift(0), player="huckster").events("listing", "reserve")
    assert 0 < len(reserves) < 11
    assert set(reserves) <= {800, 1200, 2000, 5000}


def test_a_huckster_runs_a_lot_up_and_leaves_it_to_whoever_followed():
    def most_paid(player):
        prices = [0]
        for label in ("A1", "A2", "A3", "A4", "B1", "B2", "B3", "B4", "D1", "D2", "D3", "D4"):
            position = Position(quarter=6, beat=1).give(0, cash=5000).give(1, cash=5000)

            def rivals(seat, position=position):
                follows = seat == 1 and "land:outbid" in position.legal(1)
                return "land:outbid" if follows else "pass"

            play_phase(position.auction(label), rivals, player)
            sales = position.events("land_sale", "buyer", "price")
            prices += [price for buyer, price in sales if buyer == 1]
        return max(prices)

    # Its least false bid is 450 over the reserve. In the last quarter a parcel is worth about 500.
    assert most_paid("veteran") < 700 <= most_paid("huckster")
