"""Orders are carried out as they were given. The numbers come from docs/rules.md."""

import pytest

from text.helpers import Scripted

# Quarter 1: 50 + 2 × 50 for hardware + 10 × 4 for demand.
CHASSIS = 190


def at_its_shift(parcel="C4", **more):
    """The last to choose owns `parcel`, and is asked for its jobs."""
    table = Scripted(**more).until("grant", 0)
    assert not table.give(claim=parcel)
    return table.until("shift", 0)


def build(parcel, service):
    return {"job": "build", "parcel": parcel, "service": service}


def test_a_pod_is_built_refitted_and_scrapped():
    table, refit = at_its_shift(), {"job": "refit", "parcel": "C4", "service": "compute"}
    assert not table.give(jobs=[build("C4", "power"), refit, {"job": "scrap", "parcel": "C4"}])
    assert table.happened("deploy", "parcel", "service") == [("C4", "power"), ("C4", "compute")]
    bounties = sum(credits for (credits,) in table.happened("bounty", "credits"))
    assert table.founder(0)["cash"] - bounties == 1250 - CHASSIS - 50 - 100 + 100
    assert table.seat != 0


def test_a_pod_is_moved_and_a_parcel_is_listed():
    table = at_its_shift()
    table.give(jobs=[build("C4", "power")])
    table.until("grant", 0).give(claim="C6")
    jobs = [
        {"job": "move", "parcel": "C4", "to": "C6"},
        {"job": "list", "parcel": "C4", "reserve": 77},
    ]
    assert not table.until("shift", 0).give(jobs=jobs)
    assert table.happened("deploy", "parcel")[-1] == ("C6",)
    assert table.happened("listing", "parcel", "reserve") == [("C4", 77)]


def test_an_impossible_first_job_is_a_bad_reply():
    table = at_its_shift("B5")
    assert "cannot go on the canal" in table.give(jobs=[build("B5", "compute")])
    assert "first job" in table.give(jobs=[{"job": "ask"}])
    assert table.env.infos["founder_0"]["defaults"]["refused"] == 1
    assert not table.happened("buy_pod")


def test_a_job_that_would_fail_is_not_begun_and_the_seat_is_asked_again():
    table = at_its_shift()
    table.give(jobs=[{"job": "survey", "parcel": "C4"}, build("E9", "power"), {"job": "pitch"}])
    fibre = table.env.game.view(None)["parcels"][21]["fibre"]
    assert "build E9 power cannot be done: that parcel is not yours" in table.prompt
    assert f"You found fibre {fibre} at C4." in table.prompt
    assert "which new jobs replace: pitch." in table.prompt
    assert not table.happened("buy_pod")


@pytest.mark.parametrize(("seconds", "built"), [(11, 1), (8, 0)])
def test_no_pod_is_bought_that_the_clock_would_lose(seconds, built):
    # E9 is 4.5 widths away: 1 s to buy, and 7.5 s to tow, or 10 s if all the way were rough.
    table = at_its_shift("E9")
    while table.env.game.view(0)["seconds_left"] > seconds:
        table.env.game.play(0, "pass")
    problem = table.give(jobs=[build("E9", "power")])
    assert built or "there is not enough time left" in problem
    assert len(table.happened("buy_pod")) == len(table.happened("deploy")) == built


def test_the_packet_is_chased_and_the_shift_ends_with_a_pitch():
    table = at_its_shift()
    table.give(jobs=[{"job": "packet", "until": 6}, {"job": "pitch"}])
    assert table.happened("bounty", "seat") == table.happened("pitch", "seat") == [(0,)]


@pytest.mark.parametrize(
    ("second", "sale"),
    [
        ({"limit": 0}, (0, 250)),
        ({"limit": 400, "opening": 400}, (0, 450)),
        ({"limit": 700, "opening": 700}, (1, 700)),
    ],
)
def test_a_bid_rises_only_to_stay_ahead_and_never_past_its_limit(second, sale):
    table = Scripted().until("lot", 0)
    table.give(limit=600)
    table.give(**second)
    table.until("shift")
    assert table.happened("land_sale", "buyer", "price")[0] == sale


def test_a_limit_below_the_reserve_is_pointed_out():
    assert "at least the reserve, 250" in Scripted().until("lot").give(limit=249)


def test_one_reply_serves_all_four_markets():
    table = Scripted(rules={"starting_compute": 9}).until("exchange", 0)
    prices = table.env.game.view(0)["prices"]
    hardware = {"side": "buy", "quantity": 3, "limit": prices["hardware"] + 15}
    power = {"side": "buy", "quantity": 3, "limit": prices["power"] + 14}
    compute = {"side": "sell", "quantity": 7, "limit": prices["compute"], "opening": 400}
    table.give(markets={"hardware": hardware, "power": power, "compute": compute})
    asked = table.env.infos["founder_0"]["prompts"]
    table.until("grant")
    assert table.env.infos["founder_0"]["prompts"] <= asked + 1
    bought = [(0, "depot", "hardware", prices["hardware"] + 15)] * 3
    sold = [("depot", 0, "compute", prices["compute"])] * 7
    assert table.happened("trade", "buyer", "seller", "good", "price") == bought + sold


def test_a_price_moves_from_its_opening_until_it_meets_a_buyer():
    table = Scripted(rules={"depot_hardware": 0, "starting_hardware": 5}).until("exchange", 0)
    table.give(markets={"hardware": {"side": "sell", "quantity": 2, "opening": 470, "limit": 300}})
    table.give(markets={"hardware": {"side": "buy", "quantity": 5, "limit": 350}})
    table.until("grant")
    trades = table.happened("trade", "buyer", "seller", "price")
    # The quote comes down 5 a tick, and locks as soon as it is within the buyer's limit.
    assert len(trades) == 2 and all(t[:2] == (1, 0) and 345 < t[2] <= 350 for t in trades)


def test_an_opening_beyond_the_limit_is_pointed_out():
    order = {"side": "buy", "quantity": 1, "opening": 50, "limit": 40}
    assert "must not be above" in Scripted().until("exchange").give(markets={"power": order})


def test_offers_are_made_in_turn_and_only_their_buyers_are_asked():
    table = Scripted().until("exchange", 0)
    offer = {"good": "power", "to": "founder_2", "quantity": 2, "price": 7}
    table.give(markets={}, offers=[offer, offer | {"to": "founder_3", "quantity": 1}])
    for _ in range(3):
        table.give(markets={})
    assert table.seat == 2 and "founder_0 offers you 2 power at 7 each" in table.prompt
    assert not table.give(accept="founder_0")
    assert table.seat == 3 and not table.give(markets={})
    assert table.prompt.question == "grant"
    assert table.happened("contract", "buyer", "seller", "quantity", "price") == [(2, 0, 2, 7)]


def test_pledges_are_said_one_a_round_and_a_request_is_put_to_its_rival():
    table = Scripted(treaties=True)
    ask = {"act": "ask", "term": "peace", "rival": "founder_2"}
    assert "name a rival" in table.give(talk=[{"act": "pledge", "term": "peace"}])
    table.give(talk=[ask, {"act": "pledge", "term": "build:power"}])
    for _ in range(3):
        table.give(talk=[])
    assert table.seat == 2 and "founder_0 asks you for peace" in table.prompt
    table.give(talk=[{"act": "pledge", "term": "peace", "rival": "founder_0"}])
    assert "founder_2 pledges peace to founder_0" in table.prompt
    assert "founder_0 broke a pledge of build:power" in table.until("shift", 1).prompt
    assert sorted(table.happened("pledge_due", "seat", "kept")) == [(0, False), (2, True)]


def test_a_bidder_that_asks_is_prompted_at_that_time_and_may_lower_its_bid():
    table = Scripted().until("lot", 0)
    assert "ask" not in table.prompt.schema["properties"]
    assert not table.give(limit=900, opening=900, ask=5)
    prompt = table.until("lot", 0).prompt
    assert (
        "The time that you named has come" in prompt and " 5 s left. Bids: founder_0 900" in prompt
    )
    assert not table.give(limit=600, opening=600, ask=99)
    assert table.happened("land_sale", "buyer", "price") == [(0, 600)]


def test_a_trader_that_asks_is_prompted_unless_its_order_is_filled():
    table = Scripted().until("exchange", 0)
    coolant, power = ({"side": "sell", "quantity": 1, "limit": limit} for limit in (1, 900))
    asks = {"coolant": 15, "power": 15}
    assert not table.give(markets={"coolant": coolant, "power": power}, ask=asks)
    prompt = table.until("exchange", 0).prompt
    assert "in this order:\npower:" in prompt and "The first has 15 s left" in prompt
    assert "Quarter 1 of" in prompt and "no key" in table.give(markets={}, ask={"coolant": 5})
