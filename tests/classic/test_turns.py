"""Player events, the order and length of turns, and every job."""

import itertools
from collections import Counter

import pytest

from classic.helpers import ALL_EVENTS, MOUNTAINS, Position, cell, close_to
from district.helpers import refused
from gridfound_env.classic.jobs import pub_winnings
from gridfound_env.classic.player_events import (
    apply_player_event,
    draw_player_event,
    eligible_events,
)
from gridfound_env.classic.wampus import first_showing
from gridfound_env.classic.words import PlayerEvent
from gridfound_env.compiling.bits import members
from gridfound_env.core.board import LABELS
from gridfound_env.core.chance import mix
from gridfound_env.game.game import engine_of

# In stakes, for a player with two food mules, one energy mule and three mining mules.
STAKES = dict(  # noqa: C408
    mule_prize_1=2, mule_prize_2=4, food_grant=4, windfall_1=4, windfall_2=8, windfall_3=2,
    windfall_4=3, windfall_5=6, windfall_6=4, windfall_7=2, repair_mule=-3, repair_mining=-6,
    repair_energy=-1, expense_1=-6, expense_2=-4, expense_3=-4, expense_4=-4,
)  # fmt: skip
GOOD = {"gift_package", "gift_smithore", "plot_gift", *(n for n, s in STAKES.items() if s > 0)}
BAD = {"food_loss", "plot_loss", *(name for name, stakes in STAKES.items() if stakes < 0)}
TIERS = [(1, 1), (3, 1), (4, 2), (7, 2), (8, 3), (11, 3), (12, 4)]


def landlord(round_=1):
    position = Position("tournament", round_, eventful=True).own(1, "A5 B5", "food")
    return position.own(1, "B4", "energy").own(1, "A1 B1", "smithore").own(1, "E2", "crystite")


def befall(position, event, seat=1):
    apply_player_event(position.state, position.raw_log, seat, PlayerEvent[event.upper()])
    return position.run(0)


def eligible(position, seat):
    return {PlayerEvent(each).label for each in members(eligible_events(position.colony, seat))}


@pytest.mark.parametrize(("round_", "tier"), TIERS)
def test_events_pay_and_charge_by_tier(round_, tier):
    for event, stakes in STAKES.items():
        assert befall(landlord(round_), event).cash(1) == 1000 + 25 * tier * stakes, event


def test_events_that_move_goods_and_land():
    gifted = befall(befall(landlord(), "gift_package"), "gift_smithore")
    assert list(gifted.view["founders"][1]["stock"].values()) == [7, 4, 2, 0]
    assert befall(landlord().give(1, food=7), "food_loss").stock(1, "food") == 3
    assert befall(landlord().leave_free("C3"), "plot_gift").plot("C3")["owner"] == 1
    position = landlord()
    position.colony.listed = 1 << cell("E2")
    lost = befall(position, "plot_loss").plot("E2")
    assert (lost["owner"], lost["service"], position.view["listings"]) == (None, None, [])


def test_the_leader_has_no_good_luck_and_the_last_two_no_bad():
    assert (len(GOOD), len(BAD)) == (13, 9)
    for ranks, events in [((1, 0, 2, 3), BAD), ((0, 1, 2, 3), GOOD | BAD), ((0, 2, 1, 3), GOOD)]:
        assert eligible(landlord().rank(*ranks), 1) == events


def test_an_event_needs_its_condition_and_happens_once():
    needs_mule = {"mule_prize_1", "mule_prize_2", "repair_mule"}
    needs_kind = {"food_grant", "repair_mining", "repair_energy"}
    bare = Position(eventful=True)
    assert (GOOD | BAD) - eligible(bare, 1) == needs_mule | needs_kind | {"plot_loss"}
    assert (GOOD | BAD) - eligible(bare.own(1, "B4", "energy").leave_free(""), 1) == {
        "food_grant",
        "repair_mining",
        "plot_gift",
    }
    assert (GOOD | BAD) - eligible(befall(landlord(), "windfall_2"), 1) == {"windfall_2"}


def test_a_cost_that_cannot_be_paid_cancels_the_event():
    position = befall(landlord().give(1, cash=149), "expense_1")
    assert position.cash(1) == 149 and "expense_1" in eligible(position, 1)
    assert befall(landlord().give(1, cash=150), "expense_1").cash(1) == 0


def draws(position, seat, count):
    found = (draw_player_event(each.state, seat) for each in position.under_seeds(count))
    return Counter(PlayerEvent(event).label for event in found)


def test_an_event_comes_in_27_5_percent_of_turns_and_each_is_as_likely():
    drawn = draws(landlord(), 1, 6000)
    assert close_to(6000 - drawn["none"], 6000, 0.275)
    assert all(close_to(drawn[event], 6000, 0.275 / 22) for event in GOOD | BAD)


def test_a_hungry_player_gets_the_package_even_if_it_is_used_unless_it_leads():
    position = befall(landlord(), "gift_package").give_all(food=0)
    assert set(draws(position, 1, 60)) == {"none", "gift_package"}
    assert set(draws(position, 0, 60)) - {"none"} <= BAD
    position.colony.used_events = ALL_EVENTS
    assert set(draws(position, 1, 60)) == {"none"}


@pytest.mark.parametrize(("mules", "order"), [(8, [2, 0, 3, 1]), (7, [1, 3, 0, 2])])
def test_turns_go_by_rank_or_in_reverse_when_mules_are_scarce(mules, order):
    position = Position().own(2, "B4").rank(2, 0, 3, 1).store(mules=mules).handoff().run(1)
    if mules == 8:
        position.job("install", "B4", service="food")  # which does not change this round's order
    assert position.run(8).events("shift", "seat") == order


def test_a_turns_length_follows_the_food_which_is_not_eaten_yet():
    turns = [Position().give(0, food=food).turn() for food in range(5)]
    assert [each.colony.bell for each in turns] == [10, 40, 70, 101, 101]
    assert turns[3].stock(0, "food") == 3


def test_installing_buys_a_mule_and_an_outfit_and_refitting_only_an_outfit():
    for good, fee in [("food", 25), ("energy", 50), ("smithore", 75), ("crystite", 100)]:
        position = Position("tournament").own(0, "C4").turn().job("install", "C4", service=good)
        assert (position.cash(), position.colony.mules) == (900 - fee, 13)
        assert position.plot("C4")["service"] == good
    position.store(mules=0).job("install", "C4", service="energy")
    assert (position.cash(), position.plot("C4")["service"]) == (750, "energy")


@pytest.mark.parametrize(
    ("job", "arguments", "reason"),
    [
        ("install", {"parcel": "A2", "service": "food"}, "not yours"),
        ("install", {"parcel": "B5", "service": "smithore"}, "on the river"),
        ("install", {"parcel": "B4", "service": "crystite"}, "at this level"),
        ("install", {"parcel": "A1", "service": "smithore"}, "already makes"),
        ("install", {"parcel": "B4", "service": "energy"}, "cash"),
        ("move", {"parcel": "A1", "destination": "B5"}, "on the river"),
        ("move", {"parcel": "B4", "destination": "A1"}, "no mule"),
        ("return", {"parcel": "B4"}, "no mule"),
        ("assay", {"parcel": "B4"}, "at this level"),
        ("hunt", {"parcel": "B4", "wait": 5}, "mountains"),
        ("hunt", {"parcel": "A1", "wait": 86}, "not enough time"),
        ("buy", {"price": 5, "quantity": 1}, "in this phase"),
    ],
)
def test_impossible_jobs_are_refused(job, arguments, reason):
    position = Position().own(0, "B4 B5").own(0, "A1", "smithore").give(0, cash=149).turn()
    with refused(reason):
        position.command(0, job, **arguments)


def test_a_mule_needs_stock_and_a_job_a_free_hand():
    position = Position().own(0, "B4 B6").store(mules=1).turn()
    position.command(0, "install", parcel="B4", service="food")
    with refused("not finished"):
        position.command(0, "pub")
    with refused("another player's turn"):
        position.command(1, "pub")
    position.game.tick(None)
    with refused("no mules left"):
        position.command(0, "install", parcel="B6", service="food")


def test_a_return_refunds_the_mules_present_price_but_no_outfit():
    position = Position().own(0, "B4", "energy")
    position.colony.mule_price = 240
    position.turn().job("return", "B4")
    assert (position.cash(), position.colony.mules, position.colony.tick) == (1240, 15, 18)


def test_a_move_takes_a_mule_to_an_empty_plot_or_swaps_two():
    position = Position().own(0, "C4", "energy").own(0, "B4", "food").own(0, "C6").turn()
    assert position.job("move", "C4", destination="C6").colony.tick == 18
    position.job("move", "B4", destination="C6")
    services = [position.plot(label)["service"] for label in ("C4", "B4", "C6")]
    assert (services, position.cash()) == ([None, "energy", "food"], 1000)


def test_an_install_takes_29_to_45_ptu_and_an_assay_14_to_30():
    for label, install, assay in [("C4", 29, 14), ("B2", 37, 22), ("A5", 45, 30)]:
        position = Position("tournament").own(0, label).turn()
        assert position.job("install", label, service="food").colony.tick == install
        assert position.job("assay", label).colony.tick == install + assay


def test_at_most_three_installs_fit_in_a_turn():
    position = Position().own(0, "C4").turn()
    for good in ("food", "energy", "food"):
        position.job("install", "C4", service=good)
    with refused("not enough time"):
        position.job("install", "C4", service="energy")


@pytest.mark.parametrize(
    ("level", "species", "install", "hunt"),
    [
        ("standard", "flapper", 23, 13),
        ("standard", "humanoid", 41, 23),
        ("beginner", "regular", 23, 13),
        ("beginner", "flapper", 19, 11),
    ],
)
def test_a_persons_work_is_scaled_by_its_ptu_but_a_wait_is_not(level, species, install, hunt):
    position = Position(level, species=species).own(0, "C4").turn()
    assert position.job("install", "C4", service="food").colony.tick == install
    assert position.job("hunt", "A1", wait=10).colony.tick == install + hunt + 10


def test_an_assay_tells_only_its_maker_and_the_computers_whoever_owns_the_plot():
    position = Position("tournament").own(2, "A2").turn().job("assay", "A2").job("assay", "B5")
    assert position.events("finding", "fibre", "seen_by") == [(3, [0]), (0, [0])]
    assert [position.plot("A2", seat)["fibre"] for seat in (0, 2)] == [3, None]
    assert position.cash() == 1000
    # They infer nothing from a person's assay until the next round.
    assert position.state.secrets.minds.chart[1] == 1 << cell("A2")


def test_a_crystite_mule_shows_its_plots_grade_to_all():
    position = Position("tournament").own(0, "B2").turn().job("install", "B2", service="crystite")
    assert position.plot("B2", 3)["fibre"] == 2


def test_listing_takes_no_time_and_is_for_next_rounds_auction():
    position = Position().own(0, "B4 B6").turn().job("list", "B4").job("list", "B6")
    assert (position.colony.tick, position.game.to_act) == (0, (0,))
    assert [lot["parcel"] for lot in position.view["listings"]] == ["B4", "B6"]
    for other, reason in [
        (position, "already listed"),
        (Position("beginner").own(0, "B4").turn(), "at this level"),
        (Position(round_=12).own(0, "B4").turn(), "after the last round"),
    ]:
        with refused(reason):
            other.job("list", "B4")


@pytest.mark.parametrize(("round_", "tier"), TIERS)
def test_the_pub_ends_the_turn_and_pays_by_tier_and_time(round_, tier):
    paid = set()
    for position in Position(round_=round_).give(0, food=0).under_seeds(150):
        paid.add(position.turn().job("pub").cash() - 1000)
        assert position.colony.tick == position.colony.bell
    assert paid == set(range(50 * tier, 50 * tier + 20))


@pytest.mark.parametrize(("ptu", "top"), [(100, 199), (75, 149), (50, 99), (30, 59), (25, 49)])
def test_the_pubs_random_part_is_under_twice_the_time_left_and_the_whole_is_capped(ptu, top):
    words = [mix(ptu, index) for index in range(2500)]
    assert {pub_winnings(word, 1, ptu) for word in words} == set(range(50, 51 + top))
    assert max(pub_winnings(word, 4, ptu) for word in words) == min(250, 200 + top)


def test_the_wampus_first_shows_by_the_wait_before_the_turn():
    assert first_showing(3 * 15, False) == 11
    assert first_showing(int(12.1 * 15), True) == 20
    assert (first_showing(999, False), first_showing(999, True)) == (63, 38)
    assert first_showing(0, True) == 0


def sightings(position):
    """Where the wampus is visible at each PTU of a long walk to no mountain."""
    position.turn().command(0, "hunt", parcel="A1", wait=80)
    position.colony.shift.plot = cell("B4")
    seen = []
    for _ in range(95):
        seen.append(int(position.colony.shift.wampus))
        position.game.tick(1)
    return seen


def test_the_wampus_shows_for_1_to_4_and_hides_in_place_for_4_to_7_or_moves_in_2():
    shown, hidden, lairs = Counter(), Counter(), Counter()
    for position in Position().under_seeds(60):
        runs = [(plot, len(list(run))) for plot, run in itertools.groupby(sightings(position))]
        lairs[runs[0][0]] += 1
        for (plot, length), (_, gap), (following, _) in zip(
            runs[::2], runs[1::2], runs[2::2], strict=False
        ):
            shown[length] += 1
            hidden[gap] += 1
            assert gap == 2 or following == plot
            lairs[following] += gap == 2
    assert all(close_to(shown[length], shown.total(), 1 / 4) for length in (1, 2, 3, 4))
    odds = {2: 1 / 2, 4: 1 / 8, 5: 1 / 8, 6: 1 / 8, 7: 1 / 8}
    assert set(hidden) == set(odds)
    assert all(close_to(hidden[gap], hidden.total(), chance) for gap, chance in odds.items())
    assert all(close_to(lairs[cell(at)], lairs.total(), n / 20) for at, n in MOUNTAINS.items())


def test_a_hunt_succeeds_just_if_the_wampus_shows_there_during_the_wait():
    outcomes = Counter()
    for seed, position in enumerate(Position().under_seeds(40)):
        start = position.game.copy()
        seen = sightings(position)
        engine_of(position.game).games[:] = engine_of(start).games
        # A1 and the rest are 4 away, so the walk out takes 8 PTU. C2 is 3 away.
        lair = LABELS[seen[0]]
        arrival, wait = 6 if lair == "C2" else 8, 1 + seed % 9
        position.turn().job("hunt", lair, wait=wait)
        caught = seen[0] in seen[arrival : arrival + wait]
        assert position.cash() == 1000 + 100 * caught
        outcomes[caught] += 1
    assert min(outcomes[True], outcomes[False]) >= 5


@pytest.mark.parametrize(("round_", "tier"), TIERS)
def test_the_wampus_pays_by_tier_once_a_turn(round_, tier):
    for position in Position(round_=round_).give(0, food=5).under_seeds(20):
        if position.turn().job("hunt", "A9", wait=60).events("wampus", "credits"):
            break
    assert position.events("wampus", "credits") == [100 * tier]
    with refused("already caught"):
        position.job("hunt", "A9", wait=1)


def test_the_wampus_hides_from_a_mule():
    position = Position().own(0, "A5").turn()
    assert position.view["turn"]["wampus"]["parcel"] in MOUNTAINS
    position.command(0, "install", parcel="A5", service="food")
    for _ in range(45):
        assert position.colony.shift.wampus == -1
        position.game.tick(1)


def test_actions_pick_a_plot_and_then_its_job():
    position = Position().own(0, "B4", "food").own(0, "B5").turn()
    game = position.game
    assert position.legal(0) == {"pass", *(f"parcel:{at}" for at in (*MOUNTAINS, "B4", "B5"))}
    game.play(0, "parcel:B4")
    assert position.legal(0) == {"pass", "mule:energy", "mule:smithore", "return", "move", "list"}
    game.play(0, "move")
    assert position.legal(0) == {"pass", "parcel:B5"}
    game.play(0, "parcel:B5")
    assert (position.plot("B5")["service"], position.colony.tick) == ("food", 30)
    game.play(0, "parcel:A1")
    assert position.legal(0) == {"pass", "hunt:4", "hunt:12", "hunt:30"}
    game.play(0, "pass")
    assert (position.colony.tick, game.to_act) == (31, (0,))
    game.play(0, "pass")
    assert position.events("pub", "seat") == [0]
