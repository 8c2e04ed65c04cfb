"""Private contracts (§6, G25)."""

import pytest

from district.helpers import Position, refused


def offered(price=20, quantity=5, after=0):
    """Seat 0, with five coolant, has made seat 1 an offer."""
    position = Position().market("coolant").run(after)
    return position.command(0, "propose", buyer=1, price=price, quantity=quantity)


def holdings(position):
    return [(position.cash(seat), position.stock(seat, "coolant")) for seat in (0, 1)]


def test_acceptance_settles_all_at_once_and_ignores_the_reserve():
    position = offered()
    assert holdings(position) == [(1250, 5), (1250, 5)]
    assert holdings(position.command(1, "accept", seller=0)) == [(1350, 0), (1150, 10)]
    with refused("no offer"):
        position.command(1, "accept", seller=0)


def test_a_gift_needs_no_cash():
    position = offered(price=0).give(1, cash=0).command(1, "accept", seller=0)
    assert holdings(position) == [(1250, 0), (0, 10)]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"quantity": 0}, "from 1 to 50"),
        ({"quantity": 51}, "from 1 to 50"),
        ({"price": -1}, "from 0 to 5,000"),
        ({"price": 5001}, "from 0 to 5,000"),
        ({"quantity": 6}, "do not hold"),
        ({"buyer": 0}, "yourself"),
    ],
)
def test_the_limits_of_a_proposal(terms, cause):
    with pytest.raises(ValueError, match=cause):
        Position().market().command(0, "propose", **{"buyer": 1, "price": 9, "quantity": 1} | terms)


def test_only_the_named_buyer_can_accept():
    with refused("no offer"):
        offered().command(2, "accept", seller=0)


def test_an_offer_stands_for_twelve_seconds():
    assert offered().run(119).command(1, "accept", seller=0).events("contract")
    with refused("no offer"):
        offered().run(120).command(1, "accept", seller=0)


def test_an_offer_ends_with_its_market():
    position = offered(after=340)
    assert position.game.view(1)["founders"][1]["private"]["offers"][0]["seconds_left"] == 1
    with refused("no offer"):
        position.finish_phase().finish_phase().command(1, "accept", seller=0)


def test_a_new_proposal_replaces_the_old():
    position = offered().command(0, "propose", buyer=2, price=7, quantity=1)
    with refused("no offer"):
        position.command(1, "accept", seller=0)
    position.command(2, "accept", seller=0)
    assert position.events("contract", "buyer", "price", "quantity") == [(2, 7, 1)]


@pytest.mark.parametrize(
    ("seat", "short", "enough", "cause"),
    [
        (0, {"coolant": 4}, {"coolant": 5}, "no longer holds"),
        (1, {"cash": 99}, {"cash": 100}, "cash"),
        (1, {"coolant": 95}, {"coolant": 94}, "no room"),
    ],
)
def test_acceptance_checks_the_whole_deal_again(seat, short, enough, cause):
    position = offered().give(seat, **short)
    with refused(cause):
        position.command(1, "accept", seller=0)
    assert position.give(seat, **enough).command(1, "accept", seller=0).events("contract")


def test_there_is_no_escrow():
    position = offered().command(0, "sell", price=30, quantity=1).run(10)
    with refused("no longer holds"):
        position.command(1, "accept", seller=0)


def test_contracts_exist_only_in_the_live_market():
    for position in (Position().declaration("coolant"), Position().auction(), Position().shift()):
        with refused("phase"):
            position.command(0, "propose", buyer=1, price=1, quantity=1)


def test_an_acceptance_goes_before_a_new_proposal_of_the_same_instant():
    position = offered().rank(3, 2, 1, 0).run(50)
    position.game.command(0, "propose", buyer=1, price=200, quantity=5)
    position.command(1, "accept", seller=0)
    assert position.events("contract", "price") == [20]


@pytest.mark.parametrize(("ranks", "settled"), [((0, 1, 2, 3), 2), ((0, 2, 1, 3), 1)])
def test_acceptances_of_one_instant_go_weakest_first(ranks, settled):
    position = offered().rank(*ranks).command(1, "propose", buyer=2, price=0, quantity=1).run(50)
    position.game.command(1, "accept", seller=0)
    position.command(2, "accept", seller=1)
    assert position.events("contract", "buyer") == [settled, 3 - settled]


def test_a_proposal_is_private_and_a_settlement_public():
    position = offered()
    private = [position.game.view(seat)["founders"][seat]["private"] for seat in range(4)]
    terms = {"seller": 0, "buyer": 1, "price": 20, "quantity": 5, "seconds_left": 12}
    assert [each["proposal"] for each in private] == [terms, None, None, None]
    assert [each["offers"] for each in private] == [[], [terms], [], []]
    assert position.game.view(2)["founders"][0]["private"] is None
    assert position.events("proposal", "seen_by") == [[0, 1]]
    assert position.command(1, "accept", seller=0).events("contract", "seen_by") == [[0, 1, 2, 3]]


def test_a_contract_leaves_the_quote_standing_and_never_moves_the_reference():
    position = offered(price=200).command(1, "buy", price=20, quantity=3)
    assert position.command(1, "accept", seller=0).quote(1) == 20
    assert position.finish_phase().view["prices"]["coolant"] == 30
