"""Every legal order is carried out with legal actions, and reads only what its seat may know."""

import functools

import numpy as np
import pytest

from gridfound_env import Game
from gridfound_env.batch.arrays import GameArrays
from gridfound_env.batch.kernel import DEFERRED, LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import duplicate
from gridfound_env.core.board import DRY_LAND, MAX_GRADE
from gridfound_env.core.interface import observe_rows
from gridfound_env.core.orders import ASK
from gridfound_env.core.pilots import RANDOM
from gridfound_env.core.turn import FOREVER, PASS
from gridfound_env.district.fibre import likely_grade, locate_peaks
from gridfound_env.district.orders.spec import ORDERS
from gridfound_env.district.words import Phase
from gridfound_env.game.game import engine_of
from gridfound_env.game.settings import Settings
from properties.helpers import deciding_rows, faults, game_at, positions, raw, take

VARIANTS = {
    "quick": {},
    "full": {"charter": "full", "clocks": "relaxed", "beat": 2},
    "treaties": {"treaties": True},
    "poor": {
        "rules": {"starting_coolant": 0, "starting_cash": [200, 3000], "contracts": [True, False]}
    },
}
every_variant = pytest.mark.parametrize("variant", VARIANTS)


def walk(settings, count, table=(None,) * 4, choose=None):
    """Yields a batch and the rows that are asked, until all its games have ended."""
    tables = SeatedBatch(settings, count, table, rotate=True)
    tables.reset(range(count))
    for _ in range(2000):
        rows = np.flatnonzero(tables.deciding)
        yield tables, rows
        if not len(rows):
            return
        orders = tables.suggest(rows, RANDOM) if choose is None else choose(tables, rows)
        tables.chosen.ravel()[rows] = orders
        tables.run(DEFERRED, Autoreset.OFF.value)
    raise AssertionError("a game did not end")


@functools.cache
def questions(variant):
    """Positions at which somebody is asked, from all stages of many games."""
    rng, settings, found = np.random.default_rng(0), Settings(orders=True, **VARIANTS[variant]), []
    for tables, rows in walk(settings, 40):
        lanes = np.unique(rows // 4)
        found.append(raw(tables.games)[lanes[rng.random(len(lanes)) < 0.1]])
    return settings, rng.permutation(np.concatenate(found)).view(settings.template.dtype).ravel()


def every_order(settings, games):
    """A copy of a game for each order of each deciding seat, its row, and whether it is legal."""
    rows = deciding_rows(games)
    masks = observe_rows(settings.interface, games, rows)[1]
    places, orders = np.indices(masks.shape).reshape(2, -1)
    copies = take(games, rows[places] // 4)
    return copies, np.arange(len(copies)) * 4 + rows[places] % 4, orders, masks.ravel() == 1


@every_variant
def test_the_mask_is_exact(variant):
    settings, games = questions(variant)
    copies, rows, orders, legal = every_order(settings, games[:120])
    assert (settings.interface.give(copies, rows, orders)[1] == ~legal).all()


def holdings(games):
    """All that a job can change, but for the cash that a packet brings."""
    district = games["district"]
    parts = district["sites"], district["founders"]["surveyed"], district["listed"][:, None]
    return np.concatenate(parts, axis=1)


def follow_to_the_end(settings, games, rows):
    """Play each row's order as actions, until its seat is asked again or its shift is over."""
    plain, orders = settings.with_orders(False), settings.interface
    lanes, going = GameArrays(plain, len(games), games), np.ones(len(games), bool)
    lanes.lanes["pilots"] = LEARNER
    seats, ended = rows % 4, np.zeros(len(games), bool)
    for _ in range(200):
        district = games["district"]
        ended |= going & ((district["phase"] != Phase.SHIFT) | (district["active"] != seats))
        actions = orders.follow(games, rows)
        going &= ~ended & (actions != ASK)
        if not going.any():
            return ended
        # The interface would turn an illegal action into `pass`, which only a moving rover needs.
        waits = (district["rover"]["destination"] < 0) & (actions == PASS)
        assert not (going & waits & (games["private"]["listing"].sum(axis=1) == 0)).any()
        lanes.chosen[:] = -1
        lanes.chosen.ravel()[rows[going]] = actions[going]
        lanes.run(DEFERRED, Autoreset.OFF.value)
        assert not lanes.lanes["illegal"].any()
    raise AssertionError("an order stalled")


def shifts(source):
    """From play by orders, or from play by actions, where the seat takes orders up in mid-job."""
    if source in VARIANTS:
        settings, games = questions(source)
    else:
        settings, games = Settings(orders=True), positions("quick", 2000).games
    return settings, take(games, np.flatnonzero(games["district"]["phase"] == Phase.SHIFT)[:150])


@pytest.mark.parametrize("source", [*VARIANTS, "taken over"])
def test_every_legal_job_is_finished_changes_something_and_loses_no_pod(source):
    settings, games = shifts(source)
    names, finished = np.array(settings.interface.action_names), set()
    for _ in range(3):
        copies, rows, orders, legal = every_order(settings, games)
        games, orders = take(copies, np.flatnonzero(legal)), orders[legal]
        rows, before = np.arange(len(games)) * 4 + rows[legal] % 4, duplicate(games)
        is_whole = settings.interface.give(games, rows, orders)[0] != ASK
        halves = take(games, np.flatnonzero(~is_whole)[::7][:150])
        ended = follow_to_the_end(settings, games, rows)
        lost = (games["district"]["founders"]["tally"]["pods_lost"]).sum(axis=1)
        lost -= before["district"]["founders"]["tally"]["pods_lost"].sum(axis=1)
        # `pass` is legal only where a pod that was already in tow could not be saved.
        assert not lost[orders != PASS].any()
        assert (ended | (holdings(games) != holdings(before)).any(axis=1))[is_whole].all()
        assert not faults(settings, games)
        finished |= {name.partition(":")[0] for name in names[orders[is_whole]]}
        games = halves
    assert finished >= {
        "build",
        "refit",
        "survey",
        "parcel",
        "reserve",
        "prospect",
        "packet",
        "pitch",
    }


@every_variant
def test_random_orders_are_never_refused_and_lose_no_pod(variant):
    *_, (tables, _) = walk(Settings(orders=True, **VARIANTS[variant]), 200)
    assert tables.games["turn"]["over"].all() and not faults(tables.settings, tables.games)
    assert not tables.lanes["illegal"].any()
    assert not tables.games["district"]["founders"]["tally"]["pods_lost"].any()


@pytest.mark.parametrize("treaties", [False, True])
def test_no_seat_is_asked_over_126_times_however_hard_all_try(treaties):
    settings = Settings(orders=True, treaties=treaties, beat=1, rules={"starting_cash": 50_000})
    rng, asked = np.random.default_rng(0), 0
    wanted = ("list", "reserve:10", "survey:at", "offer", "pledge", "ask")
    liking = np.array([name.startswith(wanted) for name in settings.interface.action_names]) * 2.0
    liking -= [
        name in ("pitch", "punt", "packet", "prospect") for name in settings.interface.action_names
    ]

    def pester(tables, rows):
        masks = tables.observe(rows)[1]
        return np.where(masks, liking + rng.random(masks.shape), -9).argmax(axis=1)

    for tables, _ in walk(settings, 60, choose=pester):
        asked = asked + tables.deciding
    assert 120 <= asked.max() <= 126


@every_variant
@pytest.mark.parametrize("seat", range(4))
def test_what_a_seat_may_not_know_changes_neither_its_question_nor_its_conduct(variant, seat):
    settings, games = questions(variant)
    games, twins, orders = duplicate(games), duplicate(games), settings.interface
    settings.ruleset.kernels.redeal(twins, seat, 10**6 + np.arange(len(games)))
    rows = np.arange(len(games)) * 4 + seat
    assert (raw(games) != raw(twins)).any(axis=1).all()
    assert not np.delete(orders.held(twins)["asked"], seat, axis=1).any()
    for _ in range(3):
        for ours, theirs in zip(
            *(observe_rows(orders, x, rows) for x in (games, twins)), strict=True
        ):
            assert (ours == theirs).all()
        chosen = GameArrays(settings, len(games), games).suggest(rows, RANDOM)
        assert (orders.give(games, rows, chosen)[0] == orders.give(twins, rows, chosen)[0]).all()
        assert (orders.held(games)[:, seat] == orders.held(twins)[:, seat]).all()


def test_an_order_under_way_is_carried_on_alike_in_a_redeal():
    game, checked = Game(5, orders=True, rules={"quarters": 2}), 0
    orders = engine_of(game).interface
    while not game.is_over:
        seat = game.to_act[0]
        game.play(seat, game.suggest(seat, "random"), skip=False)
        plain = game.copy()
        engine_of(plain).use_orders(False)
        plain.tick(FOREVER)
        for each in plain.to_act:
            rows, twin = np.array([each]), plain.redeal(each, checked)
            assert orders.follow(engine_of(plain).games, rows) == orders.follow(
                engine_of(twin).games, rows
            )
            checked += 1
        game.tick(None)
    assert checked > 100


@every_variant
def test_only_what_says_so_is_clipped(variant):
    settings, games = questions(variant)
    layout = settings.interface.state
    states = GameArrays(settings, len(games), games).states(np.arange(len(games) * 4))
    assert (states >= 0).all() and (states <= layout.high).all()
    # A value that sits at a bound above 1 might have been cut.
    cut = ((states == layout.high) & (layout.high > 2.5)).any(axis=0)
    assert {
        name
        for block, columns in layout.columns.items()
        for name in columns
        if layout.feature(cut, block, name).any()
    } <= {"pocket", "reserve"}


def test_the_expected_grade_is_near_the_mean_over_redeals():
    settings, games = questions("quick")
    errors = []
    for index in range(30):
        game, worlds = games[index], duplicate(games[index : index + 1], 400)
        settings.ruleset.kernels.redeal(worlds, 0, np.arange(400))
        peaks, mean = (
            locate_peaks(game.district, game.private[0]),
            worlds["secrets"]["fibre"].mean(0),
        )
        errors += [
            likely_grade(game.district, game.private[0], peaks, parcel) / 10 - mean[parcel]
            for parcel in range(45)
            if DRY_LAND >> parcel & 1
        ]
    assert np.abs(errors).mean() < 0.05 * MAX_GRADE


def test_the_uncompiled_rules_agree():
    settings, games = questions("quick")
    for index in range(25):
        game = game_at(GameArrays(settings, len(games), games), index)
        seat, record = game.to_act[0], engine_of(game).games[0]
        vector, mask = np.empty(ORDERS.observation.size, "f"), np.zeros(len(ORDERS.names), np.int8)
        mask[PASS] = 1
        ORDERS.rules.observe(record, seat, vector)
        ORDERS.rules.write_mask(record, seat, mask)
        assert vector == pytest.approx(game.observe(seat)["observation"], rel=1e-6)
        assert (mask == game.observe(seat)["action_mask"]).all()
