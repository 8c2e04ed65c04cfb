"""The grant and both kinds of land auction."""

from collections import Counter

import pytest

from classic.helpers import Position, close_to
from district.helpers import refused
from gridfound_env.classic.land import plots_for_sale
from gridfound_env.core.chance import mix


def claims(position, **targets):
    for seat, label in targets.items():
        position.game.command(int(seat[1]), "claim", parcel=label)
    position._pass()
    return position


def test_the_cursor_spends_a_ctu_on_each_free_plot_and_rests_after_a_claim():
    position = claims(Position().own(3, "A2").grant(), s0="A3", s1="A5")
    cursor = []
    for _ in range(9):
        cursor.append(position.view["grant"]["cursor"])
        position.run(1)
    assert cursor == ["A1", "A3", *["A4"] * 5, "A5", "A6"]
    assert position.events("grant", "seat", "parcel") == [(0, "A3"), (1, "A5")]
    assert position.cash(0) == 1000


def test_the_worst_rank_wins_a_plot_and_the_loser_is_asked_again_for_a_later_one():
    position = claims(Position().rank(0, 3, 1, 2).grant(), s1="E7", s3="E7")
    position.game.tick(None)
    assert position.events("grant", "seat", "parcel") == [(1, "E7")]
    assert position.game.to_act == (3,)
    assert position.legal(3) == {"pass", "parcel:E8", "parcel:E9"}
    with refused("cursor has passed"):
        position.command(3, "claim", parcel="A1")
    position.command(3, "claim", parcel="E9").run_to_bell()
    assert [player["parcels"] for player in position.view["founders"]] == [[], ["E7"], [], ["E9"]]


def test_a_player_gets_one_plot_and_may_claim_as_the_cursor_goes():
    position = Position().grant().run(3).command(2, "claim", parcel="A4").run(1)
    assert position.events("grant", "seat", "parcel") == [(2, "A4")]
    with refused("already have your plot"):
        position.command(2, "claim", parcel="B1")


def test_there_is_no_grant_without_free_plots():
    assert Position().leave_free("").run(1).phase == "handoff"


@pytest.mark.parametrize(
    ("level", "percents"),
    [
        (0, [100]),
        (1, [16.168, 67.664, 16.063, 0.105]),
        (2, [31.126, 37.748, 24.303, 6.248, 0.562, 0.013]),
    ],
)
def test_the_odds_of_the_number_of_plots_for_sale(level, percents):
    drawn = Counter(int(plots_for_sale(mix(level, word), level)) for word in range(20_000))
    assert set(drawn) <= set(range(len(percents)))
    assert all(close_to(drawn[n], 20_000, percent / 100) for n, percent in enumerate(percents))


def after_grant(position):
    return position.grant().finish_phase()


def test_the_colony_stops_at_the_first_unsold_plot_and_beginners_have_no_auction():
    lots = Counter()
    for position in Position("tournament").under_seeds(30):
        after_grant(position)
        while position.phase == "land_auction":
            position.finish_phase()
        lots[len(position.events("lot", "reserve"))] += 1
        assert position.events("lot", "reserve") in ([], [160])
    assert set(lots) == {0, 1}
    assert all(after_grant(each).phase == "handoff" for each in Position("beginner").under_seeds(9))


def test_each_opening_follows_the_last_closing_price_and_a_new_set_its_mean():
    position = Position().own(0, "A2 A3 A4").leave_free("", to=1)
    position.colony.listed = 0b1110
    position.run(1).command(1, "bid", price=400).finish_phase()  # opens at 160
    position.finish_phase()  # unsold: it closes at 340 // 2 + 52 = 222
    position.command(2, "bid", price=166).finish_phase()
    assert position.events("lot", "parcel", "reserve") == [("A2", 160), ("A3", 340), ("A4", 162)]
    assert position.events("land_sale", "buyer", "price") == [(1, 400), (2, 166)]
    assert position.plot("A3")["owner"] == 0
    position.colony.listed, position.colony.phase = 0b100, 7
    position.colony.active = -1
    assert position.run(1).view["lot"]["reserve"] == (400 + 222 + 166) // 3 - 60


def test_no_opening_is_below_52():
    assert Position().auction(opening=20).view["lot"]["reserve"] == 52


def test_a_bid_climbs_4_a_step_from_12_notches_under_and_counts_from_the_opening():
    position = Position().auction().command(0, "bid", price=230).run(11)
    assert (position.view["founders"][0]["quote"]["price"], position.view["lot"]["leader"]) == (
        196,
        None,
    )
    assert position.run(1).view["lot"]["leader"] == 0
    position.finish_phase()
    assert position.events("land_sale", "parcel", "buyer", "price") == [("B4", 0, 228)]
    assert (position.cash(0), position.plot("B4")["owner"]) == (772, 0)


def test_a_bid_never_passes_the_bidders_cash():
    position = Position().give(0, cash=211).auction().command(0, "bid", price=900).finish_phase()
    assert position.events("land_sale", "price") == [208]


@pytest.mark.parametrize(
    ("level", "round_", "idle", "busy"),
    # 70 ATU, at 8 frames a step. An idle ATU is a quarter as long.
    [
        ("beginner", 1, 219, 875),
        ("beginner", 2, 105, 438),
        ("standard", 1, 62, 263),
        ("tournament", 1, 53, 219),
    ],
)
def test_the_clock_runs_fast_while_nobody_moves(level, round_, idle, busy):
    still = Position(level, round_).auction().run_to_bell()
    moving = Position(level, round_).give(0, cash=9000).auction().command(0, "bid", price=9000)
    assert (still.colony.steps, moving.run_to_bell().colony.steps) == (idle, busy)


def test_a_tie_goes_to_the_leader_or_else_the_worst_rank():
    together = Position().auction()
    for seat in (0, 2):
        together.game.command(seat, "bid", price=240)
    assert together.finish_phase().events("land_sale", "buyer") == [2]
    early = Position().auction().command(0, "bid", price=240).run(3).command(2, "bid", price=240)
    assert early.finish_phase().events("land_sale", "buyer") == [0]


def test_a_bidder_can_back_down():
    position = Position().auction().command(0, "bid", price=240).run(25).command(0, "withdraw")
    assert position.finish_phase().events("unsold", "parcel") == ["B4"]


def test_an_actions_bid_climbs_only_while_its_lead_is_in_danger():
    position = Position().auction()
    position.game.play(0, "land:+400", skip=False)
    position.command(1, "bid", price=300).finish_phase()
    assert position.events("land_sale", "buyer", "price") == [(0, 308)]


def test_bidders_are_asked_each_beat_if_they_could_pay():
    position, asked = Position().give(3, cash=199).auction(), []
    while position.phase == "land_auction":
        asked += [position.game.to_act] if position.game.to_act else []
        position.run(1)
    assert asked == [(0, 1, 2)] * 4


def test_a_resale_pays_the_seller_and_takes_the_mule_along():
    position = Position().own(1, "B4", "food").auction()
    with refused("own plot"):
        position.command(1, "bid", price=300)
    with refused("only the seller"):
        position.command(0, "opening", price=300)
    position.command(0, "bid", price=300).run_to_bell()
    # The clock runs at the full ATU, moving or not.
    assert position.colony.steps == 263
    position.run(1)
    assert (position.cash(0), position.cash(1)) == (700, 1300)
    assert (position.plot("B4")["owner"], position.plot("B4")["service"]) == (0, "food")


def test_the_seller_moves_the_opening_by_16_and_sends_bidders_back():
    position = Position().own(1, "B4").auction().command(0, "bid", price=300).run(20)
    position.command(1, "opening", price=240).run(2)
    assert (position.view["lot"]["reserve"], position.notches()[0]) == (232, -12)
    assert position.view["lot"]["leader"] is None
    assert position.run(1).notches()[0] == -11
    assert position.command(1, "opening", price=52).run(30).view["lot"]["reserve"] == 52
