"""Every stated probability, by a chi-squared test on fixed seeds."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from district.helpers import BROWNFIELDS, Position
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.bits import members
from gridfound_env.game.settings import Settings

SAMPLES = 3000
INCIDENTS = [
    "heatwave", "rain_recovery", "grid_congestion", "compiler_breakthrough",
    "hardware_recall", "export_fraud", "depot_fire", "cooling_fire",
]  # fmt: skip
FAVOURABLE = ["civic_grant", "rebate", "supply_gift", "salvage_gift"]
UNFAVOURABLE = ["permitting_cost", "inspection_fee", "coolant_fault", "power_fault"]


def assert_odds(outcomes, odds):
    """`odds` maps each possible outcome to its weight, or lists equally likely entries."""
    seen, odds = Counter(outcomes), Counter(odds)
    assert set(seen) == set(odds)
    expected = [seen.total() * weight / odds.total() for weight in odds.values()]
    assert chisquare([seen[outcome] for outcome in odds], expected).pvalue > 1e-4, seen


def sample(position, outcome, count=SAMPLES):
    return [outcome(dealt) for dealt in position.under_seeds(count)]


def test_the_test_rejects_slightly_wrong_odds():
    with pytest.raises(AssertionError):
        assert_odds([True] * 1650 + [False] * 1350, {True: 60, False: 40})


@pytest.fixture(scope="module")
def deals():
    tables = SeatedBatch(Settings(), 8000, [None] * 4)
    tables.reset(range(8000))
    return tables.games


def test_brownfields_are_placed_uniformly_and_graded_5_6_5(deals):
    rows = deals["district"]["brownfield"].reshape(-1, 9)
    columns = zip(rows[:, :4].argmax(1).tolist(), rows[:, 5:].argmax(1).tolist(), strict=True)
    assert_odds(columns, [(left, right) for left in range(4) for right in range(4)])
    assert_odds(rows[:, :4].max(1).tolist(), {1: 5, 2: 6, 3: 5})


def test_any_of_the_45_cells_can_be_a_fibre_peak(deals):
    assert_odds([cell for peaks in deals["secrets"]["peaks"] for cell in members(peaks)], range(45))


def test_the_export_price_is_uniform_and_drawn_afresh_each_quarter(deals):
    first = deals["district"]["price"][:, 3]
    assert_odds(first.tolist(), range(50, 151))
    second = sample(Position(), lambda p: p.next_quarter().events("quarter", "export_price")[0])
    assert_odds(second, range(50, 151))
    assert abs(np.corrcoef(first[:SAMPLES], second)[0, 1]) < 4 / SAMPLES**0.5


def test_public_lots_number_none_one_or_two_at_1_2_1_and_are_uniform():
    position = Position(rules={"starting_cash": 0}).leave_free("A1 B5 C6 E9")
    lots = sample(position, lambda p: p.after_grants().run(303).events("lot", "parcel"))
    assert_odds(map(len, lots), {0: 1, 1: 2, 2: 1})
    free = ["A1", "B5", "C6", "E9"]
    assert_odds([each[0] for each in lots if each], free)
    pairs = [(first, second) for first in free for second in free if first != second]
    assert_odds([tuple(each) for each in lots if len(each) == 2], pairs)


@pytest.mark.parametrize("percent", [None, 30])
def test_the_incident_gate_opens_60_times_in_100_on_eight_equal_outcomes(percent):
    position = Position(2, calm=False, rules={"incident_percent": percent} if percent else {})
    drawn = sample(position, lambda p: p.production().events("incident", "incident")[0])
    percent = percent or 60
    assert_odds([each != "none" for each in drawn], {True: percent, False: 100 - percent})
    assert_odds([each for each in drawn if each != "none"], INCIDENTS)


def personal_events(position, count=SAMPLES):
    def befell(dealt):
        return dealt.after_shift(before).events("personal_event", "personal_event")

    before = position.district.by_rank[0]
    return sample(position, befell, count)


@pytest.mark.parametrize("percent", [None, 70])
def test_a_personal_event_has_one_chance_in_four(percent):
    position = Position(2, calm=False, rules={"event_percent": percent} if percent else {})
    percent = percent or 25
    assert_odds(map(len, personal_events(position)), {1: percent, 0: 100 - percent})


def test_the_strongest_only_suffers_the_weakest_only_gains_and_the_middle_flips_a_coin():
    def quarter(dealt):
        dealt.after_grants()
        for seat in (2, 0, 3):
            dealt.after_shift(seat)
        return dict(dealt.events("personal_event", "seat", "personal_event"))

    position = Position(2, rules={"event_percent": 100}).rank(2, 0, 3, 1).leave_free("")
    drawn = sample(position, quarter, 1500)
    either = FAVOURABLE + UNFAVOURABLE
    for seat, events in [(2, UNFAVOURABLE), (0, either), (3, either), (1, FAVOURABLE)]:
        assert_odds([each[seat] for each in drawn], events)
    assert_odds([(each[0], each[3]) for each in drawn], [(a, b) for a in either for b in either])


def test_variation_is_drawn_independently_for_each_site():
    entries = [-2, -1, 0, 0, 0, 1, 2]
    position = Position().own(0, "A3 A4", "power")
    pairs = sample(position, lambda p: tuple(p.production().events("site", "variation")))
    assert_odds([variation for pair in pairs for variation in pair], entries)
    assert_odds(pairs, [(first, second) for first in entries for second in entries])


def test_any_sites_are_as_likely_to_go_without_power():
    def powered(dealt):
        return "".join(map(str, dealt.production().events("site", "powered")))

    position = Position().own(0, "A1 A2", "coolant").own(0, "B2 E9", "compute").give(0, power=2)
    assert_odds(sample(position, powered), ["1100", "1010", "1001", "0110", "0101", "0011"])


def test_a_cooling_fire_picks_any_installed_pod():
    position = Position(2, rules={"incident_percent": 100})
    position.own(0, "A1 A2 A3", "power").own(3, "E9", "hardware").own(1, "B2")
    fires = sample(position, lambda p: p.production().events("cooling_fire", "parcel"))
    assert_odds([fire[0] for fire in fires if fire], ["A1", "A2", "A3", "E9"])


def test_the_pitch_adds_20_to_50():
    paid = sample(Position().shift(), lambda p: p.command(0, "pitch").cash() - 1250)
    assert_odds(paid, range(110 + 20, 110 + 51))


def test_the_punt_pays_back_its_stake_on_average():
    paid = sample(Position().shift(), lambda p: p.command(0, "punt").cash() - 1250 + 60)
    assert_odds(paid, [0, 0, 30, 90, 180])


@pytest.mark.parametrize("quarter", [1, 5])
def test_the_bounty_is_30_and_10_a_quarter_and_up_to_40_more(quarter):
    position = Position(quarter).shift(at="A1", packet=True)
    position.district.packet.parcel, position.district.packet.hides_at = 0, 40
    paid = sample(position, lambda p: p.run(1).cash() - 1250)
    assert_odds(paid, range(30 + 10 * quarter, 30 + 10 * quarter + 41))


def test_the_packet_shows_for_four_seconds_at_random_times_and_places():
    def watch(dealt):
        """Whether it shows, second by second."""
        packet, showing = dealt.district.packet, ""
        while len(dealt.events("packet")) < 2:
            showing += "." if packet.parcel < 0 else "#"
            dealt.game.play(0, "pass")
        return showing.partition("####"), dealt.events("packet", "parcel")

    shifts = sample(Position().shift(packet=True), watch, 1500)
    assert_odds([before for (before, _, _), _ in shifts], ["." * n for n in range(3, 11)])
    assert_odds([after for (_, _, after), _ in shifts], ["." * n for n in range(4, 9)])
    assert_odds([place for _, places in shifts for place in places], list(BROWNFIELDS))
    assert_odds([first == second for _, (first, second) in shifts], {True: 1, False: 9})
