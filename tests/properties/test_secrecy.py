"""What a seat cannot know changes nothing that it sees, and a redeal forgets it (G26)."""

import copy
import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import gridfound_env
from district.helpers import Position
from gridfound_env.compiling.records import duplicate
from gridfound_env.core.board import LABELS
from gridfound_env.core.pilots import RANDOM
from gridfound_env.game.game import engine_of
from properties.helpers import (
    VARIANTS,
    every_variant,
    faults,
    game_at,
    mixed_action,
    positions,
    raw,
    record,
    take,
)

COUNT = 2000
every_seat = pytest.mark.parametrize("seat", range(4))


def assert_alike(lanes, twins, seat):
    """The records differ, but not in anything that `seat` is shown or advised."""
    assert (raw(lanes.games) != raw(twins.games)).any(axis=1).all()
    assert (lanes.games["turn"] == twins.games["turn"]).all()
    rows = np.arange(len(lanes.games)) * 4 + seat
    for ours, theirs in zip(lanes.observe(rows), twins.observe(rows), strict=True):
        assert (ours == theirs).all()
    for pilot in [RANDOM, *range(len(lanes.settings.ruleset.profiles))]:
        assert (lanes.suggest(rows, pilot) == twins.suggest(rows, pilot)).all()
    for index in range(60):
        game, twin = game_at(lanes, index), game_at(twins, index)
        assert game.view(seat) == twin.view(seat)
        assert game.result() == twin.result()


def redeal(lanes, seat, first_seed):
    lanes.kernels.redeal(lanes.games, seat, first_seed + np.arange(len(lanes.games)))
    return lanes


@every_variant
@every_seat
def test_a_redeal_is_a_possible_game_that_looks_the_same(variant, seat):
    twins = redeal(positions(variant, COUNT), seat, 10**6)
    assert not faults(twins.settings, twins.games)
    assert_alike(positions(variant, COUNT), twins, seat)


@every_variant
@every_seat
def test_a_redeal_does_not_depend_on_the_hidden_truth(variant, seat):
    direct = redeal(positions(variant, COUNT), seat, 5)
    by_way_of_another = redeal(redeal(positions(variant, COUNT), seat, 10**6), seat, 5)
    assert (raw(direct.games) == raw(by_way_of_another.games)).all()


@pytest.mark.parametrize("charter", ["quick", "full"])
@every_seat
def test_editing_the_hidden_part_of_the_record_shows_nowhere(charter, seat):
    twins = positions(charter, COUNT)
    games, strangers = twins.games, take(twins.games, np.roll(np.arange(COUNT), 1))
    known = games["district"]["founders"]["surveyed"][:, seat]
    known = known | np.bitwise_or.reduce(games["district"]["revealed"], axis=1)
    unknown = known[:, None] >> np.arange(45) & 1 == 0
    secrets = games["secrets"]
    secrets["fibre"][unknown] = (secrets["fibre"][unknown] + 1) % 4
    secrets["seed"], secrets["peaks"] = ~secrets["seed"], strangers["secrets"]["peaks"]
    for rival in {0, 1, 2, 3} - {seat}:
        # Whether a rival is part way through a listing seeds only that rival's random play.
        strangers["private"]["listing"][:, rival] = games["private"]["listing"][:, rival]
        games["private"][:, rival] = strangers["private"][:, rival]
    assert_alike(positions(charter, COUNT), twins, seat)


def shown(env):
    """All that the next agent gets, and all that it could search from."""
    agent = env.agent_selection
    observation, *rest = env.last()
    redealt = env.game.redeal(env.possible_agents.index(agent), 0)
    arrays = [array.tobytes() for array in observation.values()]
    return agent, arrays, rest, env.rewards, env.state().tobytes(), record(redealt)


@every_variant
def test_no_sealed_choice_leaks_in_aec(variant):
    rng, env, compared = np.random.default_rng(0), gridfound_env.env(**VARIANTS[variant]), 0
    env.reset(seed=0)
    while not env.game.is_over:
        seat = env.game.to_act[0]
        twin = copy.deepcopy(env) if len(env.game.to_act) > 1 and rng.random() < 0.05 else None
        env.step(mixed_action(env.game, seat))
        if twin:
            twin.step(rng.choice(twin.game.legal_actions(seat)))
            assert shown(twin) == shown(env)
            compared += record(twin.game) != record(env.game)
    assert compared >= 10


def test_a_redeal_forgets_rivals_orders_and_offers_to_others():
    def market(**hidden):
        position = Position().market().command(1, "buy", price=44, quantity=hidden["quantity"])
        position.command(2, "propose", buyer=0, price=9, quantity=1).run(130)
        position.command(3, "propose", buyer=0, price=8, quantity=2)
        if hidden["buyer"]:
            position.command(2, "propose", buyer=hidden["buyer"], price=50, quantity=1)
        return position.game.redeal(0, 7)

    redealt = market(quantity=1, buyer=None)
    assert record(redealt) == record(market(quantity=40, buyer=1))
    assert [offer["seller"] for offer in redealt.view(0)["founders"][0]["private"]["offers"]] == [3]


def test_a_redeal_draws_fibre_uniformly_among_the_maps_that_fit_the_known_grades():
    position = Position().own(3, "D8", "compute").production().shift()
    for label in ("A2", "B3", "C4", "D1"):
        position.drive(label).job("survey")
    known = {"A2": 3, "B3": 1, "C4": 0, "D1": 1, "D8": 2}

    maps = np.array(list(itertools.combinations(range(45), 4)))
    for label, grade in known.items():
        row, column = divmod(LABELS.index(label), 9)
        nearest = (abs(maps // 9 - row) + abs(maps % 9 - column)).min(axis=1)
        maps = maps[np.maximum(3 - nearest, 0) == grade]

    games = duplicate(engine_of(position.game).games, 20 * len(maps))
    engine_of(position.game).kernels.redeal(games, 0, np.arange(len(games)))
    for label, grade in known.items():
        assert (games["secrets"]["fibre"][:, LABELS.index(label)] == grade).all()
    drawn = Counter(games["secrets"]["peaks"].tolist())
    assert set(drawn) == set((1 << maps).sum(axis=1).tolist())
    assert chisquare(list(drawn.values())).pvalue > 1e-4


@every_variant
def test_a_redeal_keeps_neither_the_seed_nor_the_moves_and_leaves_the_game_alone(variant):
    game = gridfound_env.Game(123, **VARIANTS[variant])
    game.play(game.to_act[0], "pass")
    before = record(game)
    redealt = game.redeal(0, 77)
    assert (redealt.seed, engine_of(redealt).history(), record(game)) == (77, None, before)
