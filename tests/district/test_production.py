"""Output, shortages, spoilage and incidents (§2, §5, G19)."""

import pytest

from district.helpers import GOODS, Position

SPRING, SUMMER, AUTUMN, WINTER = 1, 2, 3, 4


def expect_output(position, label, usual, incident=None):
    """The site yields `usual` plus its variation, held within 0–8, for every variation."""
    variations = set()
    for dealt in position.under_seeds(200):
        (site,) = [e for e in dealt.production(incident).events("site") if e["parcel"] == label]
        assert site["output"] == min(max(usual + site["variation"], 0), 8)
        variations.add(site["variation"])
        if variations == {-2, -1, 0, 1, 2}:
            return
    raise AssertionError(f"only the variations {variations} came up")


@pytest.mark.parametrize(
    ("label", "bases"),
    [
        ("C3", (2, 3, 1, 0)),
        ("B3", (2, 3, 1, 1)),
        ("A3", (2, 3, 1, 2)),
        ("A2", (2, 3, 1, 3)),
        ("B5", (4, 2)),
        ("A1", (1, 1, 2, 2)),
        ("B1", (1, 1, 3, 1)),
        ("C1", (1, 1, 4, 0)),
    ],
)
def test_the_terrain_table(label, bases):
    seasons_without_effect = (AUTUMN, SPRING, SPRING, SPRING)
    for service, base, quarter in zip(GOODS, bases, seasons_without_effect, strict=False):
        expect_output(Position(quarter).own(0, label, service), label, base)


def test_the_manuals_worked_example():
    """A canal coolant site in spring, with one matching neighbour and three sites in all."""
    expect_output(Position(SPRING).own(0, "B5 B4 E1", "coolant"), "B5", 4 + 1 + 1 + 1)


@pytest.mark.parametrize(
    ("seat", "label", "service", "bonus"),
    [
        (0, "B3", "power", 1),
        (0, "C4", "power", 1),
        (0, "B4", "power", 0),  # diagonal
        (0, "C4", "coolant", 0),
        (1, "C4", "power", 0),
        (0, "C4", None, 0),
    ],
)
def test_the_adjacent_bonus_needs_your_own_orthogonal_twin(seat, label, service, bonus):
    expect_output(Position().own(0, "C3", "power").own(seat, label, service), "C3", 3 + bonus)


def test_the_adjacent_bonus_is_not_one_per_neighbour():
    expect_output(Position().own(0, "C3 B3 D3 C2 C4", "power"), "C3", 3 + 1 + 1)


def test_the_ends_of_two_rows_are_not_neighbours():
    expect_output(Position().own(0, "A9 B1", "power"), "B1", 1)


@pytest.mark.parametrize(("sites", "bonus"), [(2, 0), (3, 1), (5, 1), (6, 2), (9, 3)])
def test_the_scale_bonus_is_one_for_every_three_sites(sites, bonus):
    apart = " ".join(["A1", "A3", "A7", "A9", "C3", "C7", "E1", "E3", "E7"][:sites])
    expect_output(Position().own(0, apart, "power").own(1, "D2 D4 D6", "power"), "A1", 1 + bonus)


def test_an_unpowered_site_yields_nothing_but_still_gives_bonuses():
    for position in Position().own(0, "C2 C3 C4", "hardware").give(0, power=1).under_seeds(10):
        sites = position.production().events("site")
        (running,) = [site for site in sites if site["powered"]]
        assert running["output"] == 1 + 1 + 1 + running["variation"]
        assert position.stock(0, "hardware") == running["output"]


@pytest.mark.parametrize(
    ("quarter", "modifiers"),
    [
        (SPRING, (1, 0, 0, 0)),
        (SUMMER, (-1, 1, 0, 0)),
        (AUTUMN, (0, 0, 1, 0)),
        (WINTER, (0, -1, 0, 1)),
        (4 + SPRING, (1, 0, 0, 0)),
    ],
)
def test_the_seasons(quarter, modifiers):
    for service, base, modifier in zip(GOODS, (2, 3, 1, 3), modifiers, strict=True):
        expect_output(Position(quarter).own(0, "A2", service), "A2", base + modifier)


@pytest.mark.parametrize(
    ("incident", "modifiers"),
    [
        ("heatwave", (-2, 1, 0, 0)),
        ("rain_recovery", (2, -1, 0, 0)),
        ("grid_congestion", (-2, 0, -2, -2)),
        ("compiler_breakthrough", (0, 0, 0, 2)),
        ("hardware_recall", (0, 0, -2, 0)),
        ("depot_fire", (0, 0, 0, 0)),
        ("controls_held", (0, 0, 0, 0)),
    ],
)
def test_an_incident_adds_to_the_season(incident, modifiers):
    in_summer = (2 - 1, 3 + 1, 1, 3)
    for service, usual, modifier in zip(GOODS, in_summer, modifiers, strict=True):
        expect_output(Position(SUMMER).own(0, "A2", service), "A2", usual + modifier, incident)


def test_output_is_at_most_eight():
    position = Position(4 + SPRING).own(0, "A5 B5 D5", "coolant")
    expect_output(position, "B5", 4 + 1 + 1 + 1 + 2, "rain_recovery")


@pytest.mark.parametrize(("power", "dark"), [(3, 0), (2, 1), (0, 3)])
def test_each_other_site_needs_old_power_and_new_power_cannot_rescue_it(power, dark):
    position = Position().own(0, "A3 A4 B3", "power").give(0, power=power)
    position.own(0, "E2", "coolant").own(0, "E4", "hardware").own(0, "E8", "compute").production()
    sites = position.events("site")
    assert sum(not site["powered"] for site in sites) == dark
    assert position.view["reliability"] == 100 - 2 * dark
    generated = [site["output"] for site in sites if site["service"] == "power"]
    assert position.stock(0, "power") == sum(generated) >= 3 * 3


def test_reliability_stops_at_zero():
    position = Position().own(0, "A1 A3", "hardware").give(0, power=0)
    position.district.reliability = 3
    assert position.production().view["reliability"] == 0


@pytest.mark.parametrize(("held", "coolant", "power"), [(1, 1, 1), (3, 2, 3), (7, 4, 6), (8, 4, 6)])
def test_old_coolant_and_power_spoil(held, coolant, power):
    position = (
        Position().give(0, coolant=held, power=held, hardware=held, compute=held).production()
    )
    assert [position.stock(0, good) for good in GOODS] == [coolant, power, held, held]


def test_power_is_used_before_it_spoils_and_new_output_does_not_spoil():
    position = Position().own(0, "B5", "coolant").give(0, coolant=10, power=8).production()
    (output,) = position.events("site", "output")
    assert (position.stock(0, "coolant"), position.stock(0, "power")) == (5 + output, 7 - 1)


def test_stocks_are_cut_to_capacity():
    position = Position().give(0, coolant=99, power=99, hardware=52, compute=50)
    position.own(0, " ".join(f"{row}{column}" for row in "ABC" for column in "234"), "coolant")
    position.own(0, " ".join(f"{row}{column}" for row in "ABC" for column in "678"), "power")
    position.own(0, "E2 E3", "compute").production()
    assert [position.stock(0, good) for good in GOODS] == [99, 99, 50, 50]


def test_the_depots_stocks_neither_spoil_nor_have_a_limit():
    stock = Position().stock_depot(coolant=500, power=500).production().view["depot"]["stock"]
    assert (stock["coolant"], stock["power"]) == (500, 500)


@pytest.mark.parametrize(("power", "grade"), [(1, 2), (0, None)])
def test_a_compute_site_shows_its_fibre_to_all_once_it_runs(power, grade):
    position = Position().own(0, "A3", "compute").own(0, "A2", "power").give(0, power=power)
    position.production()
    for seat in range(4):
        assert position.parcel("A3", seat)["fibre"] == grade
        assert position.parcel("A2", seat)["fibre"] is None
    idle_or_running = position.game.view(1)["ledger"]["sites"][1]
    assert (idle_or_running["terms"] or {}).get("base") == grade
    assert position.events("site", "base")[1] == (grade or 0)


def test_export_fraud_erases_all_compute_including_the_new():
    position = Position(2).own(0, "A2", "compute").give(0, compute=9, hardware=5).give(3, compute=1)
    position.production("export_fraud")
    assert [position.stock(seat, "compute") for seat in range(4)] == [0] * 4
    assert position.stock(0, "hardware") == 5


def test_a_fraud_counts_even_if_it_erases_nothing():
    assert Position(2).production("export_fraud").view["frauds"] == 1


def test_after_two_frauds_controls_hold_and_nothing_is_rerolled():
    def incidents(frauds):
        position = Position(4, rules={"incident_percent": 100}).give(0, compute=3)
        position.district.frauds = frauds
        return [
            (dealt.production().events("incident", "incident")[0], dealt.stock(0, "compute"))
            for dealt in position.under_seeds(60)
        ]

    fraud = ("export_fraud", 0)
    assert fraud in incidents(1)
    assert incidents(2) == [
        ("controls_held", 3) if each == fraud else each for each in incidents(1)
    ]


@pytest.mark.parametrize(("pods", "left"), [(16, 14), (2, 0), (1, 0)])
def test_a_depot_fire_halves_its_stocks_and_burns_two_pods(pods, left):
    position = Position(2).stock_depot(pods, coolant=9, power=8, hardware=1)
    assert position.production("depot_fire").view["depot"] == {
        "stock": {"coolant": 4, "power": 4, "hardware": 0, "compute": 0},
        "pods": left,
    }


def test_a_cooling_fire_destroys_a_pod_before_it_draws_power_or_produces():
    position = Position(2).own(2, "A1", "hardware").give(2, power=0).production("cooling_fire")
    assert (position.parcel("A1")["owner"], position.parcel("A1")["service"]) == (2, None)
    assert (position.events("site"), position.view["reliability"]) == ([], 100)
    assert position.view["depot"]["pods"] == 16


def test_a_cooling_fire_with_no_pod_to_burn_does_nothing():
    assert Position(2).own(0, "A1").production("cooling_fire").events("cooling_fire") == []


def test_there_is_no_incident_in_the_first_quarter():
    for position in Position(1, rules={"incident_percent": 100}).under_seeds(20):
        assert position.production().events("incident", "incident") == ["none"]
