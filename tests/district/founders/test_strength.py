"""The scripted founders are real opponents, and each shows the style that §7 gives it."""

import functools
import itertools

import numpy as np
import pytest

from gridfound_env import Game
from gridfound_env.batch.kernel import Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.yields import Good
from gridfound_env.district.founders.styles import PROFILES
from gridfound_env.game.game import engine_of
from gridfound_env.game.settings import Settings

MANUAL = ("cooperative", "systems", "broker", "frontier")
GAMES = 2016


@functools.cache
def played(charter, players=MANUAL):
    seatings = list(itertools.permutations(players))
    tables = SeatedBatch(Settings(charter=charter), GAMES, players)
    for index, seating in enumerate(seatings):
        tables.seat(seating, slice(index, None, len(seatings)))
    tables.reset(range(GAMES))
    tables.step(Autoreset.OFF.value)
    return tables


def seats_of(tables, name):
    return tables.lanes["pilots"] == (-1 if name == "random" else PROFILES.index(name))


def win_rate(tables, name):
    leaders = tables.lanes["account"]["standing"]["leader"]
    return seats_of(tables, name)[np.arange(GAMES), leaders].mean()


def means(measure, players=MANUAL):
    tables = played("quick", players)
    values = measure(tables.games["district"])
    return {name: values[seats_of(tables, name)].mean() for name in players}


def sites(service):
    return lambda district: np.bitwise_count(
        district["founders"]["land"] & district["sites"][:, [service]]
    )


def most(by_name):
    return max(by_name, key=by_name.get)


@pytest.mark.parametrize(
    ("charter", "median", "certified"), [("quick", 29_000, 0.95), ("full", 62_000, 0.80)]
)
def test_four_founders_build_a_rich_and_reliable_district(charter, median, certified):
    standings = played(charter).lanes["account"]["standing"]
    assert np.median(standings["valuation"].sum(axis=1)) >= median
    assert standings["certified"].mean() >= certified


@pytest.mark.parametrize("charter", ["quick", "full"])
def test_every_profile_wins_a_share_and_random_does_not(charter):
    assert min(win_rate(played(charter), name) for name in MANUAL) >= 0.10
    assert win_rate(played(charter, ("random", *MANUAL[:3])), "random") < 0.01


def test_frontier_surveys_most_and_builds_most_compute():
    assert most(means(lambda d: np.bitwise_count(d["founders"]["surveyed"]))) == "frontier"
    assert most(means(sites(Good.COMPUTE))) == "frontier"


def test_systems_builds_most_power_and_lacks_it_least():
    assert most(means(sites(Good.POWER))) == "systems"
    assert most(means(lambda d: -d["founders"]["tally"]["power_shortage"])) == "systems"


def test_cooperative_lacks_coolant_least():
    assert most(means(lambda d: -d["founders"]["tally"]["coolant_shortage"])) == "cooperative"


def market(good, stock, quarter=2, export=100):
    """A declaration in which seat 0 holds `stock` and the others hold nothing."""
    game = Game(3, rules={"starting_compute": 1, "incident_percent": 0})
    district = engine_of(game).games[0].district
    while (district.quarter, district.phase, district.market.good) != (quarter, 3, good):
        game.play(game.to_act[0], "pass")
    for seat, founder in enumerate(district.founders):
        founder.cash, founder.stock[good] = 5000, stock if seat == 0 else 0
    district.depot[good], district.price[Good.COMPUTE] = 30, export
    return game


def asks(profile):
    """Seat 0's asking price at each decision of a coolant market that nobody else enters."""
    game, prices = market(Good.COOLANT, 12), []
    engine_of(game).games[0].district.price[Good.COOLANT] = 40
    while game.view(0)["market"]["good"] == "coolant":
        game.play(0, game.suggest(0, profile), skip=False)
        for seat in (1, 2, 3):
            game.play(seat, "pass", skip=False)
        order = game.view(0)["founders"][0]["private"]["order"]
        prices.append(order["target"] if order else 40)
        game.tick(None)
    return prices


def test_broker_opens_highest_and_cooperative_concedes_first():
    prices = {name: asks(name) for name in MANUAL}
    assert prices["broker"][0] > prices["systems"][0] > prices["cooperative"][0] > 40
    first_at_bid = {name: each.index(40) for name, each in prices.items()}
    assert first_at_bid["cooperative"] < first_at_bid["systems"] < first_at_bid["broker"]


def test_only_the_broker_buys_cheap_compute():
    game = market(Good.COMPUTE, 0, export=55)
    buys = {name for name in MANUAL if game.action_names[game.suggest(0, name)].startswith("buy")}
    assert buys == {"broker"}


@pytest.mark.parametrize("profile", MANUAL)
@pytest.mark.parametrize(("price", "accepted"), [(0, True), (20, True), (400, False)])
def test_a_founder_accepts_a_good_contract_only(profile, price, accepted):
    game = market(Good.COOLANT, 12)
    engine_of(game).games[0].district.price[Good.COOLANT] = 40
    for seat in range(4):
        game.play(seat, "pass")
    game.command(0, "propose", buyer=1, price=price, quantity=2)
    for seat in (1, 2, 3):
        game.play(seat, "pass")
    assert (game.action_names[game.suggest(1, profile)] == "accept:previous") == accepted


def test_a_founder_claims_the_best_fibre_that_it_knows_of():
    game = Game(5)
    record, seat = engine_of(game).games[0], game.to_act[0]
    blind = game.suggest(seat, "frontier")
    peak = next(cell for cell in range(45) if record.secrets.fibre[cell] == 3 and cell + 1 != blind)
    record.district.founders[seat].surveyed = record.private[seat].fibre[3] = 1 << peak
    record.district.depot[:2] = 200
    assert game.suggest(seat, "frontier") == 1 + peak


def test_held_out_profiles_each_stress_their_skill():
    def beside_the_manual(name, measure):
        return means(measure, (name, *MANUAL[:3]))

    hardware = beside_the_manual("cornerer", lambda d: d["founders"]["stock"][..., Good.HARDWARE])
    assert most(hardware) == "cornerer"
    assert beside_the_manual("freerider", sites(Good.COOLANT))["freerider"] == 0
    spent = beside_the_manual("overbidder", lambda d: d["founders"]["tally"]["land_spent"])
    assert most(spent) == "overbidder"
    game = market(Good.COOLANT, 12)
    engine_of(game).games[0].district.depot[Good.COOLANT] = 0
    assert game.action_names[game.suggest(0, "gouger")].startswith("sell:x4")
