"""`honest`, `cheat` and `enforcer` do what their page says, and talk matters among them."""

import functools

import numpy as np
import pytest

from district.founders.helpers import (
    assert_advice_is_fair,
    assert_advice_is_legal,
    own_positions,
    played,
    wins,
)
from district.helpers import Position
from gridfound_env.district.treaties.terms import Kind
from gridfound_env.game.settings import Settings
from properties.helpers import raw

SPEAKERS = ("honest", "cheat", "enforcer")
GAMES = 400


@functools.cache
def table(visitor, hosts, charter="quick"):
    return played((visitor, hosts, hosts, hosts), GAMES, charter=charter, treaties=True)


def of_visitor(values):
    return values[np.arange(len(values)), np.arange(len(values)) % 4]


def wealth(tables):
    return of_visitor(tables.lanes["account"]["standing"]["valuation"])


def is_clearly_positive(gaps):
    return gaps.mean() > 2 * gaps.std() / np.sqrt(len(gaps))


def test_a_cheat_gains_among_honest_founders():
    cheat, honest = table("cheat", "honest"), table("honest", "honest")
    assert is_clearly_positive(wealth(cheat) - wealth(honest))
    assert wins(cheat) > 0.4


def test_a_cheat_does_worse_than_an_honest_founder_among_enforcers():
    cheat, honest = table("cheat", "enforcer"), table("honest", "enforcer")
    assert is_clearly_positive(wealth(honest) - wealth(cheat))
    assert wins(cheat) < 0.18 < wins(honest)


@pytest.mark.parametrize("hosts", ["honest", "cheat", "random"])
@pytest.mark.parametrize("name", ["honest", "enforcer"])
def test_those_who_keep_their_word_never_break_the_peace_and_seldom_anything_else(name, hosts):
    record = of_visitor(table(name, hosts).games["talk"]["speakers"])
    kept, broken = record["kept"].sum(axis=0), record["broken"].sum(axis=0)
    assert broken[Kind.PEACE] == 0
    assert broken.sum() < 0.03 * kept.sum()


def test_a_cheat_keeps_some_pledges_and_breaks_some_of_each_kind_that_it_makes():
    record = of_visitor(table("cheat", "honest").games["talk"]["speakers"])
    for kind in (Kind.GRID, Kind.SUPPLY, Kind.PEACE):
        assert record["kept"][:, kind].any() and record["broken"][:, kind].any()


def test_without_pledges_each_is_a_veteran():
    speakers, veterans = played((*SPEAKERS, "honest"), 8), played(("veteran",) * 4, 8)
    assert (raw(speakers.games) == raw(veterans.games)).all()


def test_veterans_say_nothing_and_play_as_they_do_without_pledges():
    seats = ("veteran", "specialist", "veteran", "frontier")
    talking, plain = played(seats, 8, treaties=True), played(seats, 8)
    assert (talking.lanes["account"]["standing"] == plain.lanes["account"]["standing"]).all()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"beat": 10, "rules": {"contracts": False, "starting_cash": 0, "depot_coolant": 0}},
        {"beat": 1, "rules": {"quarters": 2, "starting_compute": 50, "starting_power": 99}},
    ],
    ids=["usual", "lean", "glutted"],
)
def test_their_advice_is_legal_wherever_other_play_leads(settings):
    assert_advice_is_legal(Settings(treaties=True, **settings), SPEAKERS)


def test_redealing_all_that_a_seat_cannot_know_never_changes_its_advice():
    positions = own_positions(Settings(treaties=True), (*SPEAKERS, "honest"))
    assert_advice_is_fair(positions, SPEAKERS)


def second_quarter(offender=None):
    """Everyone has kept a pledge, except an `offender`, who has broken one."""
    position = Position(treaties=True)
    for seat, speaker in enumerate(position.state.talk.speakers):
        (speaker.broken if seat == offender else speaker.kept)[Kind.GRID] = 1
    return position.next_quarter()


def play_until(position, seats, event):
    game, seen = position.game, len(position.events(event))
    while len(position.events(event)) == seen:
        for seat, action in [(each, game.suggest(each, seats[each])) for each in game.to_act]:
            game.play(seat, action, skip=False)
        game.tick(None)
    return position


def peace(position):
    said = position.events("pledge", "kind", "seat", "rival")
    return [(seat, rival) for kind, seat, rival in said if kind == "peace"]


def test_all_stand_aside_for_the_weakest_of_those_who_have_bought_fewest_lots():
    position = second_quarter()
    position.district.founders[3].tally.land_bought = 1
    play_until(position, ["honest"] * 4, "grant")
    assert peace(position) == [(0, 2), (1, 2), (3, 2)]
    play_until(position.auction("B4"), ["honest"] * 4, "land_sale")
    assert position.events("land_sale", "buyer", "price") == [(2, 250)]


def test_a_cheat_takes_the_lot_at_the_last_beat_for_one_step_more():
    seats = ["cheat", "honest", "honest", "honest"]
    position = play_until(second_quarter(), seats, "grant")
    play_until(position.auction("B4"), seats, "shift")
    assert position.events("land_sale", "buyer", "price")[0] == (0, 260)
    assert (0, "peace", False) in position.events("pledge_due", "seat", "kind", "kept")


def test_honest_founders_stand_aside_for_an_offender_and_enforcers_do_not():
    seats = ["honest", "enforcer", "honest", "cheat"]
    assert peace(play_until(second_quarter(offender=3), seats, "grant")) == [(0, 3), (2, 3)]


@pytest.mark.parametrize(("name", "kept"), [("honest", True), ("cheat", False)])
def test_a_pledge_of_supply_is_made_when_asked_and_then_kept_or_not(name, kept):
    position = Position(treaties=True).own(0, "C4 C6", "power").own(1, "A1 A2", "compute")
    position.give(0, power=20).give(1, power=2, cash=5000).give(2, power=9).give(3, power=9)
    position.state.talk.speakers[0].kept[Kind.GRID] = 1
    position.state.talk.speakers[1].kept[Kind.GRID] = 1
    seats = [name, "honest", "veteran", "veteran"]
    play_until(position.next_quarter(), seats, "grant")
    assert position.events("ask", "seat", "good", "rival") == [(1, "power", 0)]

    position.stock_depot(power=0).price(power=25).declaration("power")
    play_until(position, seats, "market_closed")
    assert position.events("pledge_due", "kind", "kept")[0] == ("supply", kept)
    # The depot would ask 25 + 15.
    assert (40 in position.events("trade", "price")) == kept


def offended(quarter):
    position = Position(quarter, treaties=True)
    position.state.talk.this_round = 0
    position.state.talk.speakers[1].broken[Kind.PEACE] = 1
    return position


@pytest.mark.parametrize(("name", "left_to_offender"), [("honest", True), ("enforcer", False)])
def test_an_enforcer_takes_the_depots_coolant_from_under_an_offender(name, left_to_offender):
    position = offended(3).give(1, coolant=0).stock_depot(coolant=3).declaration("coolant")
    position.give(0, coolant=3).give(2, coolant=3).give(3, coolant=3)
    play_until(position, [name, "veteran", "veteran", "veteran"], "market_closed")
    # The depot asks 30 + 15.
    assert ((1, 45) in position.events("trade", "buyer", "price")) == left_to_offender


@pytest.mark.parametrize(("name", "winner"), [("honest", 1), ("enforcer", 2)])
def test_an_enforcer_gives_away_just_enough_to_keep_an_offender_from_winning(name, winner):
    position = offended(6).give(0, cash=0, compute=20).give(1, cash=5700).give(2, cash=5000)
    play_until(position.declaration("compute"), [name, *["veteran"] * 3], "market_closed")
    assert position.game.result().winner == winner
    # Two gifts of four units at 100 close a gap of 700. A third may be on its way by then.
    assert position.stock(0, "compute") in ((20,) if name == "honest" else (8, 12))
