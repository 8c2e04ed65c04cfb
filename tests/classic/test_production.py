"""Output, the round events and the store."""

import itertools
from collections import Counter

import pytest

from classic.helpers import Position, cell, close_to
from gridfound_env.classic import production
from gridfound_env.classic.fortune import ODDS, variation
from gridfound_env.classic.round_events import draw_card
from gridfound_env.classic.store import mule_demand, mule_price, reprice
from gridfound_env.classic.words import Card, Good
from gridfound_env.core.chance import mix

PERCENTS = {1: [67.664, 16.063, 0.105, 0, 0], 2: [37.748, 24.303, 6.248, 0.562, 0.013]}
COPIES = dict(  # noqa: C408
    pest=3, pirates=2, acid_rain=3, quake=3, sunspots=3, meteor=2, radiation=2, store_fire=2
)


def calm(**settings):
    """Beginner mules yield exactly their capacity."""
    return Position("beginner", **settings).give_all(energy=20)


@pytest.mark.parametrize("amplitude", [1, 2])
def test_the_table_of_variation_is_that_of_a_sum_of_twelve_bytes(amplitude):
    ways = [1]
    for _ in range(12):
        running = [0, *itertools.accumulate(ways + [0] * 255)]
        ways = [running[top + 1] - running[max(top - 255, 0)] for top in range(len(ways) + 255)]
    exact = Counter()
    for total, count in enumerate(ways):
        # round(amplitude / 2 × (total − 1530) / 255), with halves going up
        exact[abs((amplitude * (total - 1530) + 255) // 510)] += 100 * count / 256**12
    percents = [exact[0], *(exact[size] / 2 for size in range(1, 5))]
    assert [round(percent, 3) for percent in percents] == PERCENTS[amplitude]
    assert (ODDS[amplitude] / 1000).tolist() == PERCENTS[amplitude][:0:-1] + PERCENTS[amplitude]


@pytest.mark.parametrize("amplitude", [1, 2])
def test_variation_is_drawn_by_its_table(amplitude):
    drawn = Counter(int(variation(mix(7, word), amplitude)) for word in range(20_000))
    for value in range(-4, 5):
        assert close_to(drawn[value], 20_000, PERCENTS[amplitude][abs(value)] / 100)
    # The smallest and the largest word give the ends: 5 + V(1) is 3 to 7, and 6 + V(2) 2 to 10.
    assert (variation(0, amplitude), variation(-1, amplitude)) == (-2 * amplitude, 2 * amplitude)
    assert variation(0, 0) == variation(-1, 0) == 0


@pytest.mark.parametrize(
    ("good", "outputs"),
    [
        ("food", dict(B4=2, B5=4, A1=1, A9=1)),  # noqa: C408
        ("energy", dict(B4=3, B5=2, A1=1, A9=1)),  # noqa: C408
        ("smithore", dict(B4=1, A1=2, B1=3, A9=4)),  # noqa: C408
        ("crystite", dict(B4=0, B1=1, B2=2, A2=3)),  # noqa: C408
    ],
)
def test_base_output(good, outputs):
    position = calm()
    for seat, label in enumerate(outputs):
        position.own(seat, label, good)
    assert position.production().output(" ".join(outputs)) == list(outputs.values())


def test_capacity_adds_one_for_a_neighbour_and_one_for_each_three_mules_up_to_8():
    position = calm().own(0, "B3 B4 D7", "food").own(0, "D8", "energy").own(1, "D6", "food")
    assert position.production().output("B3 B4 D7 D8 D6") == [4, 4, 3, 3, 2]
    twelve = "A2 A3 A4 A5 A6 A7 A8 B2 B3 B4 B5 B6"
    assert calm().own(0, twelve, "food").production().output("A4 A5") == [7, 8]


@pytest.mark.parametrize(("level", "amplitude"), [("standard", 1), ("tournament", 2)])
def test_each_mules_output_varies_by_level(level, amplitude):
    drawn, alike = Counter(), 0
    for position in Position(level).own(0, "B5 D5", "food").under_seeds(1000):
        production.run_mules(position.state)
        drawn.update(position.output("B5 D5"))
        alike += len(set(position.output("B5 D5"))) == 1
    odds = [PERCENTS[amplitude][abs(swing)] / 100 for swing in range(-4, 5)]
    assert all(close_to(drawn[output], 2000, chance) for output, chance in enumerate(odds))
    assert close_to(alike, 1000, sum(chance**2 for chance in odds))


def test_each_unit_of_energy_short_stops_one_random_mule_that_needs_it():
    stopped = Counter()
    start = calm().own(0, "A2 A4 A6", "food").own(0, "E4", "energy").give(0, energy=1)
    for position in start.under_seeds(150):
        outputs = position.production().output("A2 A4 A6 E4")
        assert sorted(outputs[:3]) == [0, 0, 3] and outputs[3] == 3
        stopped[outputs.index(3)] += 1
    assert all(close_to(stopped[place], 150, 1 / 3) for place in range(3))


def test_the_first_card_and_one_after_acid_rain_and_a_meteor():
    for gone in ((), ("acid_rain", "meteor")):
        position, left = Position(), Counter(COPIES) - Counter(gone)
        position.colony.deck[:] = [left[name] for name in COPIES]
        drawn = Counter(Card(draw_card(each.state)).label for each in position.under_seeds(3000))
        assert all(close_to(drawn[name], 3000, left[name] / (20 - len(gone))) for name in COPIES)


def test_how_often_each_card_comes_in_a_game_whose_last_round_has_only_the_ship():
    percents = {3: [7.37, 34.74, 43.42, 14.47], 2: [18.95, 52.105, 28.95]}
    times = {name: Counter() for name in COPIES}
    for position in Position().under_seeds(1000):
        cards = []
        for position.colony.round_number in range(1, 13):
            cards.append(Card(draw_card(position.state)).label)
        assert cards.index("ship_return") == 11
        for name in COPIES:
            times[name][cards.count(name)] += 1
    for name, copies in COPIES.items():
        assert max(times[name]) == copies
        assert all(close_to(times[name][n], 1000, p / 100) for n, p in enumerate(percents[copies]))
    assert draw_card(Position("beginner", 6).state) == Card.SHIP_RETURN


def test_a_pest_eats_one_growing_crop_of_the_two_leaders():
    start = calm().own(0, "A2", "food").own(1, "A4", "food").own(2, "A6", "food")
    eaten = {tuple(each.production("pest").output("A2 A4 A6")) for each in start.under_seeds(12)}
    assert eaten == {(0, 2, 2), (2, 0, 2)}
    barren = calm().own(0, "A2", "food").give(0, energy=0).production("pest")
    assert barren.view["ledger"]["struck"] is None


@pytest.mark.parametrize(
    ("level", "taken", "kept", "store"),
    [("standard", "smithore", "crystite", 0), ("tournament", "crystite", "smithore", 8)],
)
def test_pirates_take_the_levels_best_ore(level, taken, kept, store):
    position = Position(level).give_all(smithore=9, crystite=9)
    position.own(3, "A8" if taken == "crystite" else "A9", taken).production("pirates")
    assert [position.stock(3, taken), position.stock(3, kept)] == [0, 9]
    assert position.view["founders"][3]["output"][taken] == 0
    assert position.view["depot"]["stock"]["smithore"] == store


def test_acid_rain_is_heavy_on_one_row_and_reaches_unpowered_mules():
    start = (
        calm().own(0, "B2", "food").own(0, "B4", "energy").own(1, "B6", "food").give(1, energy=0)
    )
    seen = Counter(
        tuple(p.production("acid_rain").output("B2 B4 B6")) for p in start.under_seeds(200)
    )
    assert set(seen) == {(6, 1, 4), (3, 2, 1)} and close_to(seen[6, 1, 4], 200, 1 / 5)


def test_sunspots_add_three_energy_up_to_8():
    position = (
        calm().own(0, "B4", "energy").own(1, "D2 D3 D4 E2 E3 E4", "energy").own(2, "A5", "food")
    )
    assert position.production("sunspots").output("B4 D3 A5") == [6, 8, 4]


def test_a_quake_halves_ore_and_half_the_time_slides_a_mountain_over_two_mules():
    start = calm().own(0, "B1", "smithore").own(1, "C2", "smithore").own(2, "C1 C3", "energy")
    moved = Counter()
    for position in start.under_seeds(200):
        to = position.production("quake").events("incident", "destination")[0]
        moved[to] += 1
        assert position.output("B1 C2") == [1, 0 if to else 2]
        assert position.events("lost_mule", "parcel") == (["C2", to] if to else [])
        assert position.colony.mountains[cell("C2")] == (2 if to else 3)
        assert not to or position.colony.mountains[cell(to)] == 1
    assert close_to(moved[None], 200, 1 / 2) and close_to(moved["C1"], 200, 1 / 4)
    assert set(moved) == {None, "C1", "C3"}


def test_a_meteor_makes_one_poor_dry_plot_grade_4_for_all_to_see():
    struck = set()
    for position in calm().under_seeds(300):
        struck.update(position.production("meteor").events("incident", "parcel"))
    rich_or_wet = {"A2", "A8", "E2", "E8", "A5", "B5", "C5", "D5", "E5"}
    assert len(struck) == 36 and not struck & rich_or_wet
    label = position.view["ledger"]["struck"]
    again = calm().own(0, label, "food")
    again.state.secrets.seed = position.state.secrets.seed
    again.production("meteor")
    assert (again.plot(label, 2)["fibre"], again.plot(label)["service"]) == (4, None)
    assert again.state.secrets.minds.chart.tolist() == [1 << cell(label)] * 5
    assert again.own(0, label, "crystite").production().output(label) == [4]


def test_radiation_destroys_one_mule_of_the_two_leaders_which_then_needs_no_energy():
    start = calm().own(1, "A2", "food").own(2, "A4", "food")
    position = start.production("radiation")
    assert (position.plot("A2")["service"], position.output("A2 A4")) == (None, [0, 2])
    production.update_stocks(position.colony, position.raw_log, Good.ENERGY)
    assert position.colony.players["used"].tolist() == [0, 0, 1, 0]
    assert calm().production("radiation").events("incident", "parcel") == [None]


def test_a_store_fire_spares_the_mules():
    depot = Position().production("store_fire").view["depot"]
    assert (sum(depot["stock"].values()), depot["pods"]) == (0, 14)


def test_the_arithmetic_of_repricing():
    food = [(30, 12, 12), (30, 12, 6), (25, 8, 3), (30, 20, 0)]
    assert [reprice(Good.FOOD, *case) for case in food] == [29, 52, 54, 250]
    smithore = [(50, 4, 14), (50, 8, 4), (50, 8, 0)]
    assert [reprice(Good.SMITHORE, *case) for case in smithore] == [21, 87, 124]


def test_the_demand_for_mules():
    assert mule_demand(Position().colony) == 4
    assert mule_demand(Position().own(0, "A1 A2").own(1, "A3", "food").colony) == 6
    assert mule_demand(Position().leave_free("A1").colony) == 8
    full = Position().leave_free("A1 A2")
    full.colony.sites[0] = full.colony.players[0].land
    assert mule_demand(full.colony) == 2


def test_prices_follow_supply_and_demand_down_to_their_floors():
    position = calm(round_=4).give_all(food=6, energy=0).give(0, energy=9).own(0, "B4", "food")
    position.store(food=2, energy=0, smithore=3, mules=1).price(food=40, energy=100).production()
    # Food: 16 wanted, 2 + 4 × (3 // 2) + 2 there. Energy: 5 and 8 − 2. Mules: 4 and 2.
    assert position.reprice().colony.price[:3].tolist() == [70, 80, 87]
    assert calm().production().reprice().colony.price[:3].tolist() == [30, 25, 50]


def test_smithore_has_noise_after_its_floor_and_crystite_is_drawn_afresh():
    smithore, crystite = Counter(), set()
    for position in Position().under_seeds(2000):
        smithore[int(position.reprice().colony.price[2]) - 50] += 1
        crystite.add(int(position.colony.price[3]))
    assert set(smithore) <= set(range(-28, 29, 7)) and crystite == set(range(50, 150))
    assert all(close_to(smithore[7 * n], 2000, PERCENTS[2][abs(n)] / 100) for n in range(-4, 5))
    dear = Position().store(mules=0, smithore=0).price(smithore=240)
    assert max(each.reprice().colony.price[2] for each in dear.under_seeds(20)) == 250


@pytest.mark.parametrize(
    ("mules", "ore", "built"), [(10, 20, 4), (3, 7, 3), (14, 9, 0), (25, 9, 0), (0, 1, 0)]
)
def test_the_store_builds_mules_from_two_smithore_up_to_14(mules, ore, built):
    depot = Position().store(mules=mules, smithore=ore).summary().view["depot"]
    assert (depot["pods"], depot["stock"]["smithore"]) == (mules + built, ore - 2 * built)


def test_a_mule_costs_twice_the_smithore_price_rounded_down_to_ten():
    assert (mule_price(49), mule_price(50)) == (90, 100)
    assert Position().price(smithore=128).summary().view["chassis"] == 250


def test_a_beginners_store_is_reset_each_round():
    depot = Position("beginner").store(mules=3, smithore=40).run(1).view["depot"]
    assert (depot["pods"], depot["stock"]["smithore"]) == (25, 0)
