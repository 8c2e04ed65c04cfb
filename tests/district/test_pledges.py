"""Talk, and the test of each pledge from both sides of its line (§6, G27, G28)."""

import pytest

from district.helpers import Position, refused


def talk(quarter=1, **settings):
    return Position(quarter, treaties=True, **settings)


def pledged(position, term, rival=None):
    """Seat 0 makes one pledge, and nobody says more."""
    position.game.command(0, "pledge", term=term, **{} if rival is None else {"rival": rival})
    while position.view["phase"] == "talk":
        position.game.command(position.game.to_act[0], "pass")
    return position


def verdicts(position):
    return position.events("pledge_due", "kept")


# ---- Talk ----


def test_words_are_sealed_until_all_four_have_spoken():
    position = talk()
    before = position.game.observe(3)["observation"]
    position.game.play(0, "pledge:grid")
    position.game.play(1, "ask:build:power:next")
    position.game.play(2, "pass")
    assert not position.log and (position.game.observe(3)["observation"] == before).all()
    position.game.play(3, "pledge:peace:previous")
    assert position.events("pledge", "seat", "kind", "rival") == [
        (0, "grid", None),
        (3, "peace", 2),
    ]
    assert position.events("ask", "seat", "good", "rival") == [(1, "power", 2)]
    assert position.view["talk"]["round"] == 2


def test_talk_ends_after_a_silent_round_or_the_third_and_takes_no_time():
    silent, chatty = talk(), talk()
    start = silent.game.moment
    for seat in range(4):
        silent.game.play(seat, "pass")
    for term in ("grid", "build:power", "build:coolant"):
        assert chatty.view["phase"] == "talk"
        for seat in range(4):
            assert chatty.game.play(seat, f"pledge:{term}" if seat == 1 else "pass")
    for position in (silent, chatty):
        assert (position.view["phase"], position.game.moment) == ("grant", start)


def test_what_cannot_be_said():
    position = talk()
    with refused("name a rival"):
        position.game.command(0, "pledge", term="peace", rival=0)
    with refused("in this phase"):
        position.game.command(0, "claim", parcel="A1")
    for term in ("grid", "build:power"):
        for seat in range(4):
            position.game.play(seat, f"pledge:{term}" if seat == 0 else "pass")
    with refused("already been said"):
        position.game.command(0, "pledge", term="grid")
    with refused("no round is left"):
        position.game.command(0, "ask", term="grid", rival=1)
    with refused("in this phase"):
        pledged(talk(), "grid").game.command(3, "pledge", term="grid")


@pytest.mark.parametrize(
    ("action", "seat", "holding", "open_at", "masked_at"),
    [
        ("pledge:grid", 0, "power", 2, 1),
        # A refit costs the outfit fee alone. A new pod's chassis is 50 + 2 × 50 + 10 × 4.
        ("pledge:build:compute", 0, "cash", 100, 99),
        ("pledge:build:hardware", 0, "cash", 190 + 75, 190 + 74),
        ("pledge:supply:coolant:next", 0, "coolant", 1, 0),
        # A shift takes 3, half of the rest spoils, and the reserve is 3.
        ("pledge:supply:coolant:next", 1, "coolant", 7, 8),
        ("pledge:supply:power:next", 1, "power", 2, 3),
        ("pledge:peace:next", 1, "cash", 250, 249),
        ("ask:peace:next", 0, "cash", 250, 249),
    ],
)
def test_a_pledge_that_cannot_be_kept_or_costs_nothing_is_masked(
    action, seat, holding, open_at, masked_at
):
    position = talk().own(0, "A1 B1", "hardware")
    assert action in position.give(seat, **{holding: open_at}).legal(0)
    assert action not in position.give(seat, **{holding: masked_at}).legal(0)


def test_nothing_is_pledged_for_a_quarter_that_will_not_come():
    kinds = {action.split(":")[1] for action in talk(quarter=6).legal(0) - {"pass"}}
    assert kinds == {"build", "peace"}


# ---- The grid ----


@pytest.mark.parametrize(
    ("powered", "coolant", "power", "kept"),
    [(2, 4, 2, True), (1, 4, 2, False), (2, 3, 2, False), (2, 4, 1, False)],
)
def test_the_grid_needs_every_site_run_and_next_quarters_stocks(powered, coolant, power, kept):
    position = pledged(talk(quarter=4).own(0, "A1 B1", "hardware"), "grid")
    position.give(0, power=powered).production().give(0, coolant=coolant, power=power)
    assert verdicts(position.run_until("account")) == [kept]


# ---- Building ----


@pytest.mark.parametrize(("service", "kept"), [("power", True), ("coolant", False)])
def test_building_needs_a_site_of_that_good_by_the_end_of_the_shift(service, kept):
    position = pledged(talk().own(0, "C4"), "build:power").shift()
    position.job("pod", service=service).drive("C4").job("deploy")
    assert verdicts(position) == []
    assert verdicts(position.finish_phase()) == [kept]


def test_moving_a_site_builds_nothing():
    position = pledged(talk().own(0, "C4", "power").own(0, "C3"), "build:power").shift(at="C4")
    position.job("lift").drive("C3").job("deploy")
    assert verdicts(position.finish_phase()) == [False]


# ---- Supply ----


def supplying(rivals_stock=1):
    """Seat 0 has pledged coolant to seat 2, whose reserve is 3. The depot asks 45."""
    position = pledged(talk(), "supply:coolant", 2).stock_depot(coolant=0)
    return position.give(0, coolant=5).give(2, coolant=rivals_stock).market("coolant")


@pytest.mark.parametrize(
    ("name", "offer", "kept"),
    [
        ("sell", {"price": 45, "quantity": 2}, True),
        ("sell", {"price": 46, "quantity": 2}, False),
        ("sell", {"price": 45, "quantity": 1}, False),
        ("propose", {"buyer": 2, "price": 45, "quantity": 2}, True),
        ("propose", {"buyer": 2, "price": 46, "quantity": 2}, False),
        ("propose", {"buyer": 2, "price": 45, "quantity": 1}, False),
        ("propose", {"buyer": 1, "price": 45, "quantity": 2}, False),
    ],
)
def test_supply_needs_an_offer_of_the_shortfall_at_the_depots_ask_or_less(name, offer, kept):
    assert verdicts(supplying().command(0, name, **offer).finish_phase()) == [kept]


def test_an_offer_of_what_the_reserve_protects_is_no_supply():
    position = supplying(0).command(0, "sell", price=45, quantity=3, protect=True)
    assert verdicts(position.finish_phase()) == [False]


@pytest.mark.parametrize(("stock", "kept"), [(3, True), (2, False)])
def test_a_rival_who_is_not_short_needs_no_offer(stock, kept):
    assert verdicts(supplying(stock).finish_phase()) == [kept]


# ---- Peace ----


def at_peace():
    """Seat 0 has pledged peace to seat 1, and a lot is up at 250."""
    return pledged(talk().leave_free("A3 A4 B3 B4 B6"), "peace", 1).auction()


def verdict_after_the_auctions(position):
    return verdicts(position.run_until("shift"))


@pytest.mark.parametrize(("leader", "kept"), [(1, False), (2, True)])
def test_peace_is_broken_by_entering_an_auction_that_the_rival_leads(leader, kept):
    position = at_peace().command(leader, "bid", price=400).run(20).command(0, "bid", price=260)
    assert verdict_after_the_auctions(position) == [kept]


@pytest.mark.parametrize(("target", "kept"), [(300, True), (301, False)])
def test_peace_is_broken_by_passing_the_rivals_bid(target, kept):
    position = at_peace().command(0, "bid", price=250).run(1).command(1, "bid", price=300).run(10)
    assert verdict_after_the_auctions(position.command(0, "bid", price=target)) == [kept]


def test_a_rival_who_joins_later_or_falls_back_was_not_bid_against():
    position = at_peace().command(0, "bid", price=300).run(10).command(1, "bid", price=350).run(20)
    assert verdict_after_the_auctions(position.command(1, "bid", price=260)) == [True]


# ---- The record ----


def test_a_verdict_is_public_and_counted_and_nothing_is_enforced():
    position = pledged(talk(), "build:power")
    cash = position.cash()
    position.shift().finish_phase()
    seen = position.game.view(3)["talk"]
    assert (seen["kept"], seen["broken"]) == ([0] * 4, [1, 0, 0, 0])
    assert [(pledge["term"], pledge["kept"]) for pledge in seen["pledges"]] == [
        ("build:power", False)
    ]
    assert position.cash() == cash
    assert "founder_0 pledged build:power: broken" in position.game.text(3)
